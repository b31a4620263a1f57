package channel

import (
	"fmt"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"example.com/hubd/internal/format/yamldoc"
	"example.com/hubd/internal/model"
)

func found(value string) string {
	if value == "" {
		return "it is missing"
	}
	return fmt.Sprintf("%q is not valid here", model.OneLine(value, 60))
}

func (c *checker) checkHeader(f *File) {
	if !strings.EqualFold(f.APIVersion, APIVersion) {
		c.fail("apiVersion", found(f.APIVersion), "write apiVersion: "+APIVersion)
	}
	if !strings.EqualFold(f.Kind, Kind) {
		c.fail("kind", found(f.Kind), "write kind: "+Kind)
	}
	if f.Name = strings.TrimSpace(f.Name); !model.ValidName(f.Name) {
		c.fail("name", found(f.Name), model.NameRule)
	}
}

// dropBadFields reports what would otherwise be left out without a word.
func (c *checker) dropBadFields(f *File) {
	f.DefaultChannel = strings.TrimSpace(f.DefaultChannel)
	f.CRDs = slices.DeleteFunc(f.CRDs, func(crd CRD) bool {
		if strings.Contains(crd.Name, ".") {
			return false
		}
		c.warn("crds", "a name: "+found(crd.Name), "write it like widgets.example.com")
		return true
	})
	for _, link := range f.Links {
		if !model.IsWebURL(link.URL) {
			c.warn("links", "a url: "+found(link.URL), "use an http or https address")
		}
	}
	tidy := model.Metadata{Capability: f.Capability}
	if tidy.Tidy(); tidy.Capability == "" && f.Capability != "" {
		c.warn("capability", found(f.Capability), yamldoc.Suggest(f.Capability, model.CapabilityLevels))
	}
}

func (c *checker) checkRelease(r *Release, template Install) {
	if r.Version = strings.TrimSpace(r.Version); !model.ValidVersion(r.Version) {
		c.failWith(model.CodeInvalidVersion, "version", found(r.Version), "write a semantic version, like 1.2.3")
	}
	for i, name := range r.Channels {
		if r.Channels[i] = strings.TrimSpace(name); !model.ValidName(r.Channels[i]) {
			c.fail("channels", found(name), model.NameRule)
		}
	}
	if _, err := semver.NewConstraint(r.KubeVersion); err != nil && r.KubeVersion != "" {
		c.warn("kubeVersion", found(r.KubeVersion), `write a range, like ">=1.28.0-0"`)
		r.KubeVersion = ""
	}
	own := checker{path: c.path, node: yamldoc.Get(c.node, "install"), field: c.name("install")}
	own.checkInstall(r.Install)
	c.problems, c.warnings = append(c.problems, own.problems...), append(c.warnings, own.warnings...)
	if yamldoc.IsNull(own.node) {
		r.Install = template
	}
	if len(r.Install.Methods()) == 0 {
		c.fail("install", "there is no way to install this release", "add manifest, helm or olm")
	}
}

func (c *checker) checkInstall(i Install) {
	if m := i.Manifest; m != nil {
		if (m.URL == "") == (m.Path == "") {
			c.fail("manifest", "it needs either url or path", "")
		}
		if _, err := model.ParseDigest(m.SHA256); err != nil && m.SHA256 != "" {
			c.fail("manifest.sha256", err.Error(), "")
		}
	}
	if h := i.Helm; h != nil {
		if inFolder := h.Path != ""; inFolder == (h.Repository != "") || !inFolder && h.Chart == "" {
			c.fail("helm", "it needs either repository and chart, or path", "")
		}
		if len(h.Values) > 0 && h.Values[0] != '{' {
			c.warn("helm.values", "expected fields, as in values.yaml", "")
			h.Values = nil
		}
	}
	if o := i.OLM; o != nil && o.Bundle == "" && o.CatalogImage == "" {
		c.fail("olm", "it needs bundle or catalogImage", "")
	}
	for _, method := range i.Methods() {
		if pattern := i.Tags(method); pattern != "" && strings.Count(pattern, "*") != 1 {
			c.fail(string(method)+".tags", found(pattern), `write one star for the version, like "v*"`)
		}
		if i.Only(method).Expand("", "").NeedsVersion() {
			c.fail(string(method), "it holds an unknown placeholder", "use ${version} or ${tag}")
		}
	}
}

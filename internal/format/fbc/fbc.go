// Package fbc writes a package as a file-based catalog that OLM accepts,
// whatever the state of its publisher's upgrade graph.
package fbc

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/blang/semver/v4"
	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/property"
	"k8s.io/apimachinery/pkg/util/validation"

	"example.com/hubd/internal/format/icon"
	"example.com/hubd/internal/model"
)

// PackageName returns the name by which OLM knows a release's package.
func PackageName(r *model.Release) string { return cmp.Or(r.OLM.Package, r.Name) }

// Obstacle says why no catalog can hold an OLM release, or returns "".
func Obstacle(r *model.Release) string {
	isConstraint := func(d model.Dependency) bool { return d.Type == "constraint" }
	switch {
	case len(validation.IsDNS1123Label(PackageName(r))) > 0:
		return fmt.Sprintf("OLM refuses the package name %q: it takes up to 63 lower-case letters, digits and hyphens.", PackageName(r))
	case !validVersion(r.Version):
		return fmt.Sprintf("OLM refuses the version %q: it takes three numbers, with no v before them.", r.Version)
	case r.Bundle == "":
		return "The bundle has no name."
	case len(r.OLM.Files) > 0:
		return ""
	case !validImage(r.OLM.Image):
		return "The hub has neither the bundle's files nor the name of its image."
	case slices.ContainsFunc(r.Dependencies, isConstraint):
		return "The bundle has constraints, which the hub cannot repeat until it has read the bundle's image."
	}
	return ""
}

// WhyLeftOut is [Obstacle], and also says so if a release has no place among the others of p.
func WhyLeftOut(p *model.Package, r *model.Release) string {
	if obstacle := Obstacle(r); obstacle != "" {
		return obstacle
	}
	for _, c := range Channels(p.Channels, validVersion) {
		if slices.ContainsFunc(c.Entries, func(e model.ChannelEntry) bool { return e.Version == r.Version }) {
			return ""
		}
	}
	return "No channel can hold it: it is in none, it lies above the head with no upgrade path, or a higher version has the same bundle name."
}

func validVersion(version string) bool {
	_, err := semver.Parse(version)
	return err == nil
}

// A Package is what one catalog is written from.
type Package struct {
	*model.Package
	// Name is the one that OLM knows.
	Name string
	Icon []byte
	// Channels are the outcome of [Channels], for the versions in Bundles.
	Channels []model.Channel
	Bundles  map[string]Bundle
}

// Marshal returns the catalog, one JSON object a line. p must have a channel.
func (p *Package) Marshal() ([]byte, error) {
	objects := []any{p.header()}
	names := map[string]string{}
	for _, c := range p.Channels {
		channel := declcfg.Channel{Schema: declcfg.SchemaChannel, Package: p.Name, Name: c.Name}
		for _, e := range c.Entries {
			names[e.Version] = e.Bundle
			channel.Entries = append(channel.Entries, declcfg.ChannelEntry{Name: e.Bundle, Replaces: e.Replaces, Skips: e.Skips, SkipRange: e.SkipRange})
		}
		objects = append(objects, channel)
	}
	for _, r := range p.Releases {
		if name, held := names[r.Version]; held {
			objects = append(objects, p.bundle(name, r.Version))
		}
	}
	if notices := p.deprecations(names); len(notices) > 0 {
		objects = append(objects, declcfg.Deprecation{Schema: declcfg.SchemaDeprecation, Package: p.Name, Entries: notices})
	}

	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false) // ranges are full of < and >
	for _, object := range objects {
		if err := encoder.Encode(object); err != nil {
			return nil, err
		}
	}
	return out.Bytes(), nil
}

func (p *Package) header() declcfg.Package {
	header := declcfg.Package{Schema: declcfg.SchemaPackage, Name: p.Name, Description: p.Profile.Description, DefaultChannel: p.DefaultChannel}
	if !slices.ContainsFunc(p.Channels, func(c model.Channel) bool { return c.Name == p.DefaultChannel }) {
		header.DefaultChannel = p.Channels[0].Name
	}
	if mediaType := icon.MediaType(p.Icon); mediaType != "" {
		header.Icon = &declcfg.Icon{Data: p.Icon, MediaType: mediaType}
	}
	return header
}

func (p *Package) bundle(name, version string) declcfg.Bundle {
	b := p.Bundles[version]
	entry := declcfg.Bundle{
		Schema: declcfg.SchemaBundle, Package: p.Name, Name: name, Image: b.Image,
		Properties: append([]property.Property{property.MustBuildPackage(p.Name, version)}, b.Properties...),
	}
	for _, image := range append([]string{b.Image}, b.RelatedImages...) {
		entry.RelatedImages = append(entry.RelatedImages, declcfg.RelatedImage{Image: image})
	}
	return entry
}

func (p *Package) deprecations(bundles map[string]string) (notices []declcfg.DeprecationEntry) {
	add := func(schema, name, message string) {
		if message != "" {
			notices = append(notices, declcfg.DeprecationEntry{Reference: declcfg.PackageScopedReference{Schema: schema, Name: name}, Message: message})
		}
	}
	add(declcfg.SchemaPackage, "", p.Deprecation)
	for _, c := range p.Channels {
		add(declcfg.SchemaChannel, c.Name, c.Deprecation)
	}
	for _, r := range p.Releases {
		if name, held := bundles[r.Version]; held {
			add(declcfg.SchemaBundle, name, r.Deprecation)
		}
	}
	return notices
}

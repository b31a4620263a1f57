package bundler

import (
	"cmp"
	"encoding/base64"
	"regexp"
	"strings"
	"unicode"

	"github.com/Masterminds/semver/v3"
	"go.yaml.in/yaml/v3"

	"example.com/hubd/internal/author/workspace"
	"example.com/hubd/internal/format/icon"
	"example.com/hubd/internal/model"
)

// describe fills the fields for people that the CSV leaves empty, from the
// config file and then from the chart.
func (p *parts) describe(csv *yaml.Node) {
	c := p.config
	configured := model.Metadata{
		DisplayName: c.DisplayName, Description: c.Description, Keywords: c.Keywords, Categories: c.Categories,
		Maturity: c.Maturity, Capability: c.Capability, Provider: c.Provider, Maintainers: c.Maintainers, Links: c.Links,
	}
	configured.Tidy()
	fillMetadata(csv, configured, string(withLF(p.configuredFile(c.Readme))), p.configuredFile(c.Icon))
	if chart := p.input.chart; chart != nil {
		chart.Tidy()
		fillMetadata(csv, chart.Metadata, "", p.input.icon)
	}
	fill(csv, titleOf(p.Package), "spec", "displayName")
	fill(csv, model.CapabilityLevels[0], annotation("capabilities")...)
	fill(csv, p.suggestedNamespace(), annotation("operatorframework.io/suggested-namespace")...)
}

// configuredFile returns a file that the config names, unless that is by an address.
func (g *generator) configuredFile(ref string) []byte {
	if ref == "" || strings.Contains(ref, ":") {
		return nil
	}
	data, err := workspace.ReadFile(g.besideConfig(ref)[0])
	if err != nil {
		g.report(model.AsProblem(err, model.CodeNotFound, ref).AsWarning())
	}
	return data
}

func fillMetadata(csv *yaml.Node, m model.Metadata, readme string, image []byte) {
	fill(csv, m.DisplayName, "spec", "displayName")
	fill(csv, cmp.Or(strings.ToValidUTF8(readme, "\uFFFD"), m.Description), "spec", "description")
	fill(csv, m.Description, annotation("description")...)
	fill(csv, strings.Join(m.Categories, ","), annotation("categories")...)
	fill(csv, m.Capability, annotation("capabilities")...)
	fill(csv, m.Keywords, "spec", "keywords")
	fill(csv, m.Maturity, "spec", "maturity")
	fill(csv, m.Provider, "spec", "provider", "name")
	fill(csv, lowestVersion(m.KubeVersion), "spec", "minKubeVersion")
	var maintainers, links []fields
	for _, person := range m.Maintainers {
		entry := fields{"name": person.Name}
		if person.Email != "" {
			entry["email"] = person.Email
		}
		maintainers = append(maintainers, entry)
	}
	for _, link := range m.Links {
		links = append(links, fields{"name": cmp.Or(link.Name, link.URL), "url": link.URL})
	}
	fill(csv, maintainers, "spec", "maintainers")
	fill(csv, links, "spec", "links")
	if mediaType := icon.MediaType(image); mediaType != "" {
		fill(csv, []fields{{"mediatype": mediaType, "base64data": base64.StdEncoding.EncodeToString(image)}}, "spec", "icon")
	}
}

var lowerBound = regexp.MustCompile(`^\s*(?:>=|\^|~)\s*(v?\d+(?:\.\d+){0,2})`)

// lowestVersion returns where a range of Kubernetes versions starts, or "".
func lowestVersion(versions string) string {
	if match := lowerBound.FindStringSubmatch(versions); match != nil {
		if version, err := semver.NewVersion(match[1]); err == nil {
			return version.String()
		}
	}
	return ""
}

func titleOf(name string) string {
	words := strings.FieldsFunc(name, unicode.IsPunct)
	for i, word := range words {
		words[i] = strings.ToUpper(word[:1]) + word[1:]
	}
	return strings.Join(words, " ")
}

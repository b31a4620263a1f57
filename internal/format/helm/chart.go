package helm

import (
	"cmp"
	"regexp"
	"strings"

	"example.com/hubd/internal/format/yamldoc"
	"example.com/hubd/internal/model"
)

// maxDocument bounds what is parsed as one YAML tree, which takes many times
// the text's size. It is also Helm's limit for any file of a chart.
const maxDocument = 5 << 20

// A Chart is the content of Chart.yaml, with versions as they were written.
type Chart struct {
	Name, Version, AppVersion, KubeVersion string
	Type, Description, Home, Icon          string
	Sources, Keywords                      []string
	Maintainers                            []model.Maintainer
	Dependencies                           []Dependency
	Deprecated                             bool
	Annotations                            map[string]string
}

// A Dependency is a chart that another one includes.
type Dependency struct {
	Name, Version, Repository string
}

// ParseChart reads the Chart.yaml among files. A field that does not fit is a
// warning. The error is a [model.Problem] whose path lies within the chart.
func ParseChart(files Files) (*Chart, []model.Problem, error) {
	if _, ok := files[ChartFile]; !ok {
		return nil, nil, invalid("it holds no %s", ChartFile)
	}
	var chart Chart
	var warnings []model.Problem
	for _, name := range []string{ChartFile, RequirementsFile} {
		documents, err := parseBounded(files[name])
		if err != nil {
			return nil, nil, model.AsProblem(err, model.CodeInvalidYAML, name)
		}
		if len(documents) == 0 {
			continue
		}
		for _, p := range yamldoc.Decode(name, documents[0], &chart) {
			warnings = append(warnings, p.AsWarning())
		}
	}
	switch {
	case !model.ValidName(chart.Name):
		return nil, nil, model.Problemf(model.CodeInvalidChart, ChartFile, "%q cannot be a chart's name", model.OneLine(chart.Name, 200)).WithFix(model.NameRule)
	case !model.ValidVersion(chart.Version):
		return nil, nil, badVersion(ChartFile, chart.Name, chart.Version)
	}
	return &chart, warnings, nil
}

func parseBounded(data []byte) ([]*yamldoc.Node, error) {
	if len(data) > maxDocument {
		return nil, tooLarge("it", maxDocument)
	}
	return yamldoc.Parse(data)
}

func badVersion(path, chart, version string) model.Problem {
	return model.Problemf(model.CodeInvalidVersion, path, "%s: %q is not a semantic version", chart, model.OneLine(version, 200)).WithFix("write it like 1.2.3")
}

// IsLibrary reports whether the chart only serves others, and cannot be installed.
func (c *Chart) IsLibrary() bool { return strings.EqualFold(c.Type, "library") }

// Metadata returns what the chart and its annotations say in the hub's terms.
func (c *Chart) Metadata(a Annotations) model.Metadata {
	m := model.Metadata{
		Name:        c.Name,
		Version:     c.Version,
		DisplayName: a.DisplayName,
		Description: c.Description,
		Keywords:    c.Keywords,
		Categories:  a.Categories,
		Capability:  a.Capability,
		Maintainers: c.Maintainers,
		License:     a.License,
		AppVersion:  c.AppVersion,
		KubeVersion: c.KubeVersion,
		Prerelease:  a.Prerelease,
	}
	if len(a.Maintainers) > 0 {
		m.Maintainers = mergeMaintainers(c.Maintainers, a.Maintainers)
	}
	if c.Deprecated {
		m.Deprecation = "The publisher has deprecated this chart."
	}
	links := []model.Link{{Name: "Home", URL: c.Home}}
	for _, address := range c.Sources {
		links = append(links, model.Link{Name: "Source", URL: address})
	}
	seen := map[string]bool{"": true}
	for _, link := range append(links, a.Links...) {
		if !seen[link.URL] {
			seen[link.URL] = true
			m.Links = append(m.Links, model.Link{Name: cmp.Or(link.Name, "Link"), URL: link.URL})
		}
	}
	return m
}

// mergeMaintainers lets an annotated maintainer replace the one with its e-mail address.
func mergeMaintainers(listed, annotated []model.Maintainer) []model.Maintainer {
	replaced := map[string]bool{}
	for _, person := range annotated {
		replaced[person.Email] = person.Email != ""
	}
	var merged []model.Maintainer
	for _, person := range listed {
		if !replaced[person.Email] {
			merged = append(merged, person)
		}
	}
	return append(merged, annotated...)
}

var notInLabel = regexp.MustCompile(`[^a-z0-9]+`)

// ReleaseName returns the name, and the namespace, that a chart is rendered
// with. Since it follows the chart's name, all versions can be compared.
func ReleaseName(chart string) string {
	const helmsLimit = 53
	name := notInLabel.ReplaceAllString(strings.ToLower(chart), "-")
	return strings.Trim(name[:min(len(name), helmsLimit)], "-")
}

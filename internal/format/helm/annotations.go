package helm

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"example.com/hubd/internal/format/yamldoc"
	"example.com/hubd/internal/model"
)

const annotationPrefix = "artifacthub.io/"

// Annotations holds what a chart says for Artifact Hub.
type Annotations struct {
	DisplayName, License, Capability string
	Categories                       []string
	Prerelease                       bool
	Links                            []model.Link
	Maintainers                      []model.Maintainer
	Images                           []struct{ Image string }
	CRDs                             []DescribedCRD
	Examples                         json.RawMessage // an array of objects, or nil
	Changelog                        string          // Markdown
	SignKey                          SignKey
}

// A DescribedCRD is a CRD as its publisher presents it.
type DescribedCRD struct {
	Name, Kind, Version, DisplayName, Description string
}

// A SignKey says where the key is that signs a chart.
type SignKey struct {
	URL, Fingerprint string
}

// categoryNames holds the categories whose letters differ from the hub's.
var categoryNames = map[string][]string{
	"monitoring-logging": {"Monitoring", "Logging & Tracing"},
	"skip-prediction":    nil,
}

// ReadAnnotations returns c's annotations, and a warning for each bad one.
func (c *Chart) ReadAnnotations() (Annotations, []model.Problem) {
	r := annotationReader{values: c.Annotations}
	a := Annotations{
		DisplayName: cmp.Or(r.text("displayName"), c.Annotations["catalog.cattle.io/display-name"]),
		License:     cmp.Or(r.text("license"), c.Annotations["licenses"]),
		Capability:  r.text("operatorCapabilities"),
	}
	category := cmp.Or(r.text("category"), c.Annotations["category"])
	if names, renamed := categoryNames[category]; renamed {
		a.Categories = names
	} else if category != "" {
		a.Categories = []string{category}
	}
	var changes []*yamldoc.Node
	var examples []map[string]any
	r.decode("prerelease", &a.Prerelease)
	r.decode("links", &a.Links)
	r.decode("maintainers", &a.Maintainers)
	r.decode("images", &a.Images)
	r.decode("crds", &a.CRDs)
	r.decode("crdsExamples", &examples)
	r.decode("changes", &changes)
	r.decode("signKey", &a.SignKey)
	if len(examples) > 0 {
		var err error
		if a.Examples, err = json.Marshal(examples); err != nil {
			r.warn("crdsExamples", err.Error())
		}
	}
	a.Changelog = r.changelog(changes)
	return a, r.warnings
}

type annotationReader struct {
	values   map[string]string
	warnings []model.Problem
}

func (r *annotationReader) text(name string) string {
	return strings.TrimSpace(r.values[annotationPrefix+name])
}

func (r *annotationReader) warn(name, message string) {
	r.warnings = append(r.warnings, model.Warningf(model.CodeInvalidField, ChartFile, "annotation %s%s: %s", annotationPrefix, name, message))
}

// decode reads an annotation whose text is YAML.
func (r *annotationReader) decode(name string, target any) {
	if r.text(name) == "" {
		return
	}
	documents, err := yamldoc.Parse([]byte(r.values[annotationPrefix+name]))
	if err != nil {
		r.warn(name, model.AsProblem(err, model.CodeInvalidYAML, "").Message)
	} else if len(documents) > 0 {
		r.decodeNode(name, documents[0], target)
	}
}

func (r *annotationReader) decodeNode(name string, node *yamldoc.Node, target any) {
	if problems := yamldoc.Decode("", node, target); len(problems) > 0 {
		r.warn(name, problems[0].Message)
	}
}

// changelog writes changes, each plain text or a record, as a Markdown list.
func (r *annotationReader) changelog(changes []*yamldoc.Node) string {
	var list strings.Builder
	for _, node := range changes {
		var change struct {
			Kind, Description string
			Links             []model.Link
		}
		if change.Description = yamldoc.Text(node); change.Description == "" {
			r.decodeNode("changes", node, &change)
		}
		if change.Description == "" {
			// An unquoted "fix: this" is a mapping to YAML, and a sentence to its writer.
			for key, value := range yamldoc.Fields(node) {
				change.Description = key.Value + ": " + value.Value
			}
			change.Kind = ""
		}
		if change.Description == "" {
			continue
		}
		list.WriteString("- ")
		if change.Kind != "" {
			fmt.Fprintf(&list, "**%s**: ", model.OneLine(change.Kind, 40))
		}
		list.WriteString(model.OneLine(change.Description, 2000))
		for _, link := range change.Links {
			if model.IsWebURL(link.URL) {
				fmt.Fprintf(&list, " ([%s](<%s>))", model.OneLine(cmp.Or(link.Name, "link"), 120), link.URL)
			}
		}
		list.WriteByte('\n')
	}
	return list.String()
}

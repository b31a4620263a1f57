package olm

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"

	"example.com/hubd/internal/format/yamldoc"
	"example.com/hubd/internal/model"
)

// Metadata returns the common metadata, but for the package's name and the icon.
func (c *CSV) Metadata() model.Metadata {
	m := model.Metadata{
		Version:     c.Version,
		AppVersion:  c.Version,
		DisplayName: c.DisplayName,
		Description: plainText(strings.Fields(c.Annotations["description"])),
		Keywords:    c.Keywords,
		Categories:  splitList(c.Annotations["categories"]),
		Maturity:    c.Maturity,
		Capability:  c.Annotations["capabilities"],
		Provider:    c.Provider.Name,
		KubeVersion: c.kubeRange(),
		Published:   parseDate(c.Annotations["createdAt"]),
	}
	if m.Description == "" {
		m.Description = firstParagraph(c.Description)
	}
	for _, p := range c.Maintainers {
		m.Maintainers = append(m.Maintainers, model.Maintainer{Name: p.Name, Email: p.Email})
	}
	for _, link := range c.Links {
		m.Links = append(m.Links, model.Link{Name: link.Name, URL: strings.TrimSpace(link.URL)})
	}
	repository := strings.TrimSpace(c.Annotations["repository"])
	if repository != "" && !slices.ContainsFunc(m.Links, func(l model.Link) bool { return l.URL == repository }) {
		m.Links = append(m.Links, model.Link{Name: "Source", URL: repository})
	}
	return m
}

// kubeRange ends its bounds in "-0", without which a range shuts out the
// versions of hosted clusters, such as 1.30.2-gke.1.
func (c *CSV) kubeRange() string {
	var bounds []string
	if v, err := semver.NewVersion(strings.TrimSpace(c.MinKubeVersion)); err == nil {
		bounds = append(bounds, fmt.Sprintf(">=%d.%d.%d-0", v.Major(), v.Minor(), v.Patch()))
	}
	if v, err := semver.NewVersion(strings.TrimSpace(c.Annotations["operatorhub.io/ui-metadata-max-k8s-version"])); err == nil {
		bounds = append(bounds, fmt.Sprintf("<%d.%d.0-0", v.Major(), v.Minor()+1))
	}
	return strings.Join(bounds, " ")
}

// Examples returns the example resources as a JSON array, or nil if there are none.
func (c *CSV) Examples() ([]byte, error) {
	text := []byte(strings.TrimSpace(c.Annotations["alm-examples"]))
	if len(text) == 0 {
		return nil, nil
	}
	var compact bytes.Buffer
	if err := json.Compact(&compact, text); err != nil {
		return nil, fmt.Errorf("alm-examples is not valid JSON: %w", err)
	}
	switch examples := compact.Bytes(); {
	case string(examples) == "[]" || string(examples) == "null":
		return nil, nil
	case examples[0] == '{':
		return slices.Concat([]byte("["), examples, []byte("]")), nil
	case examples[0] == '[':
		return examples, nil
	}
	return nil, fmt.Errorf("alm-examples holds %s, not a list of objects", model.OneLine(compact.String(), 40))
}

// Dependencies returns the APIs that the CSV requires, and what its
// olm.properties annotation adds.
func (c *CSV) Dependencies() []model.Dependency {
	var needs []model.Dependency
	for _, api := range c.CustomResourceDefinitions.Required {
		_, group, _ := strings.Cut(api.Name, ".")
		needs = append(needs, apiDependency(group, api.Version, api.Kind))
	}
	for _, api := range c.APIServiceDefinitions.Required {
		needs = append(needs, apiDependency(api.Group, api.Version, api.Kind))
	}
	if list, err := yamldoc.ParseOne([]byte(c.Annotations["olm.properties"])); err == nil {
		needs = append(needs, requiredBy(list)...)
	}
	return needs
}

// dateLayouts are the ways in which createdAt is written. Those that could be
// either day-first or month-first are left out.
var dateLayouts = []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02 15:04:05Z07:00", time.DateTime, time.UnixDate}

func parseDate(text string) time.Time {
	text = strings.TrimSpace(text)
	for _, layout := range dateLayouts {
		if date, err := time.Parse(layout, text); err == nil {
			return date.UTC()
		}
	}
	// Whatever follows it, a date at the start is clear.
	date, _ := time.Parse(time.DateOnly, text[:min(len(text), len(time.DateOnly))])
	return date
}

var (
	markdownLink = regexp.MustCompile(`\[([^\]]*)\]\([^)]*\)`)
	emphasis     = strings.NewReplacer("**", "", "`", "")
)

// firstParagraph returns the first prose of a Markdown text, as plain text.
func firstParagraph(markdown string) string {
	var prose []string
	for line := range strings.Lines(markdown) {
		line = strings.TrimSpace(line)
		switch {
		case strings.HasPrefix(line, "===") || strings.HasPrefix(line, "---"):
			prose = nil // that was a heading
		case line != "" && !strings.ContainsAny(line[:1], "#!<|>") && !strings.HasPrefix(line, "[!"):
			prose = append(prose, line)
		case len(prose) > 0:
			return plainText(prose)
		}
	}
	return plainText(prose)
}

func plainText(lines []string) string {
	return emphasis.Replace(markdownLink.ReplaceAllString(strings.Join(lines, " "), "$1"))
}

// splitList reads a comma-separated list.
func splitList(text string) []string {
	var list []string
	for entry := range strings.SplitSeq(text, ",") {
		if entry = strings.TrimSpace(entry); entry != "" && !slices.Contains(list, entry) {
			list = append(list, entry)
		}
	}
	return list
}

func apiDependency(group, version, kind string) model.Dependency {
	return model.Dependency{Type: "api", Name: cmp.Or(group, "core") + "/" + version + "/" + kind}
}

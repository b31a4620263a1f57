package channel

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"example.com/hubd/internal/model"
)

// MatchTag returns the version in tag. The star of pattern stands for it, as in
// "widget/v*". With no pattern, the tag must itself be a version of all three
// numbers, since "v1" and "v1.2" are usually pointers that move.
func MatchTag(pattern, tag string) (version string, ok bool) {
	if pattern == "" {
		numbers, _, _ := strings.Cut(tag, "-")
		return tag, strings.Count(numbers, ".") >= 2 && model.ValidVersion(tag)
	}
	prefix, suffix, _ := strings.Cut(pattern, "*")
	version, hasPrefix := strings.CutPrefix(tag, prefix)
	version, hasSuffix := strings.CutSuffix(version, suffix)
	return version, hasPrefix && hasSuffix && model.ValidVersion(version)
}

var versionPrefix = regexp.MustCompile(`(^|[/_@-])v?$`)

// NameInTags returns the project that a tag pattern picks from a monorepo, such
// as widget for "operators/widget-v*", or "".
func NameInTags(pattern string) string {
	prefix, _, _ := strings.Cut(pattern, "*")
	name := path.Base(versionPrefix.ReplaceAllString(prefix, ""))
	if !model.ValidName(name) || slices.Contains([]string{"release", "releases", "version", "operator"}, name) {
		return ""
	}
	return name
}

// Expand fills in ${version} and ${tag}.
func Expand(template, version, tag string) string {
	return strings.ReplaceAll(strings.ReplaceAll(template, "${version}", version), "${tag}", tag)
}

// Expand returns a copy of i with ${version} and ${tag} filled in.
func (i Install) Expand(version, tag string) Install {
	i = Install{Manifest: clone(i.Manifest), Helm: clone(i.Helm), OLM: clone(i.OLM)}
	for _, field := range i.templates() {
		*field = Expand(*field, version, tag)
	}
	return i
}

// NeedsVersion reports whether i holds a placeholder.
func (i Install) NeedsVersion() bool {
	for _, field := range i.templates() {
		if strings.Contains(*field, "${") {
			return true
		}
	}
	return false
}

// templates returns the fields that may hold placeholders.
func (i Install) templates() []*string {
	var fields []*string
	if m := i.Manifest; m != nil {
		fields = append(fields, &m.URL, &m.Path)
	}
	if h := i.Helm; h != nil {
		fields = append(fields, &h.Repository, &h.Chart, &h.Version, &h.Path)
	}
	if o := i.OLM; o != nil {
		fields = append(fields, &o.Bundle, &o.CatalogImage)
	}
	return fields
}

func clone[T any](p *T) *T {
	if p == nil {
		return nil
	}
	return new(*p)
}

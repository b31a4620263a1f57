package site

import (
	"errors"
	"net/http"
	"regexp"
	"strings"

	"example.com/hubd/internal/catalog"
	"example.com/hubd/internal/model"
)

type lookupView struct {
	Text     string
	Total    int
	Shown    int
	Packages []foundPackage
}

type foundPackage struct {
	Operator *model.Operator
	Package  *model.PackageSummary
	Matches  []model.Match
}

// An image's path has no capitals, and a kind starts with one.
var kindPattern = regexp.MustCompile(`^[^/:@]+(/[^/:@]+)?/[A-Z]\w*$`)

// readings returns what text may be, the likeliest first.
func readings(text string) []catalog.LookupQuery {
	if _, err := model.ParseDigest(text); err == nil {
		return []catalog.LookupQuery{{Digest: text}}
	}
	if kindPattern.MatchString(text) {
		return []catalog.LookupQuery{{GVK: text}}
	}
	return []catalog.LookupQuery{{Image: text}, {Name: text}}
}

func (s *Site) serveLookup(r *http.Request) (*page, error) {
	v := &lookupView{Text: strings.TrimSpace(r.URL.Query().Get("what"))}
	p := &page{template: "lookup", Title: "Look up", Description: "Find the operator and version behind an image, a digest or a kind.", Data: v}
	if v.Text == "" {
		p.Path = "/lookup"
		return p, nil
	}
	var matches []model.Match
	for _, q := range readings(v.Text) {
		found, err := s.catalog.Lookup(r.Context(), q)
		if err != nil {
			return nil, err
		}
		matches = append(matches, found...)
	}
	v.Total, v.Shown = len(matches), min(len(matches), maxRows)
	view := s.catalog.View()
	for _, match := range matches[:v.Shown] {
		if n := len(v.Packages); n > 0 && v.Packages[n-1].Package.Ref == match.Ref {
			v.Packages[n-1].Matches = append(v.Packages[n-1].Matches, match)
			continue
		}
		found, err := view.Package(match.Ref)
		if errors.Is(err, model.ErrNotFound) { // unlisted this very moment
			continue
		}
		operator, err := view.Operator(found.Operator)
		if err != nil {
			return nil, err
		}
		v.Packages = append(v.Packages, foundPackage{operator, found, []model.Match{match}})
	}
	return p, nil
}

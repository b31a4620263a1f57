package site

import (
	"context"
	"net/http"
	"slices"

	"github.com/go-chi/chi/v5"

	"example.com/hubd/internal/catalog"
	"example.com/hubd/internal/model"
)

// maxRows bounds each list on a source's page, and the matches of a look-up.
const maxRows = 500

type sourceView struct {
	*model.SourceStatus
	Shown    []model.Problem
	Listed   []*model.PackageSummary
	Warnings int
}

func (s *Site) serveSources(*http.Request) (*page, error) { return sourcesPage(s.catalog.View()), nil }

func sourcesPage(view *catalog.View) *page {
	return &page{template: "sources", Title: "Sources", Description: "Where this hub gets its operators.", Path: "/sources", Data: view.Sources()}
}

func (s *Site) serveSource(r *http.Request) (*page, error) {
	view, name := s.catalog.View(), chi.URLParam(r, "source")
	if source, err := view.Source(name); err == nil && source.Name != name {
		return nil, redirect{model.SourcePage(source.Name), http.StatusFound}
	}
	return s.sourcePage(r.Context(), view, name)
}

func (s *Site) sourcePage(ctx context.Context, view *catalog.View, name string) (*page, error) {
	status, err := s.catalog.SourceStatus(ctx, name)
	if err != nil {
		return nil, err
	}
	v := sourceView{SourceStatus: status}
	var warnings []model.Problem
	for _, p := range status.Problems {
		if p.Warning {
			warnings = append(warnings, p)
		} else {
			v.Shown = append(v.Shown, p)
		}
	}
	v.Shown, v.Warnings = slices.Concat(v.Shown, warnings)[:min(len(status.Problems), maxRows)], len(warnings)
	for _, p := range view.Packages() {
		if p.Source == name && len(v.Listed) < maxRows {
			v.Listed = append(v.Listed, p)
		}
	}
	return &page{
		template: "source", Title: "Source " + name, Path: model.SourcePage(name), Feed: model.SourceFeedPath(name), Data: v, volatile: true,
	}, nil
}

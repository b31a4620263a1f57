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
	name := chi.URLParam(r, "source")
	if source, err := s.catalog.View().Source(name); err == nil && source.Name != name {
		return nil, redirect{sourcePath(source.Name), http.StatusFound}
	}
	return s.sourcePage(r.Context(), name)
}

func (s *Site) sourcePage(ctx context.Context, name string) (*page, error) {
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
	for _, p := range s.catalog.View().Packages() {
		if p.Source == name && len(v.Listed) < maxRows {
			v.Listed = append(v.Listed, p)
		}
	}
	return &page{template: "source", Title: "Source " + name, Path: sourcePath(name), Data: v, volatile: true}, nil
}

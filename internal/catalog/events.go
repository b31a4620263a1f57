package catalog

import (
	"context"
	"slices"

	"example.com/hubd/internal/model"
	"example.com/hubd/internal/store"
)

// A Scope narrows events to a source, an operator or both. The zero Scope is the whole hub.
type Scope struct {
	Source, Operator string
}

// A selection is what a view shows of a scope.
type selection struct {
	view     *View
	packages []*store.ListedPackage
	sources  map[int64]*Source
	filter   store.EventFilter
}

func (v *View) selection(scope Scope) (*selection, error) {
	s := &selection{view: v, sources: map[int64]*Source{}}
	sources, packages := v.sources, v.packages
	if scope.Source != "" {
		source, err := v.Source(scope.Source)
		if err != nil {
			return nil, err
		}
		sources = []*Source{source}
	}
	if scope.Operator != "" {
		operator, err := v.Operator(scope.Operator)
		if err != nil {
			return nil, err
		}
		packages = operator.Packages
	}
	for _, source := range sources {
		if s.sources[source.id] = source; scope.Operator == "" {
			s.filter.Sources = append(s.filter.Sources, source.id)
		}
	}
	for _, summary := range packages {
		if p := v.byRef[summary.Ref]; s.sources[p.SourceID] != nil {
			s.packages, s.filter.Packages = append(s.packages, p), append(s.filter.Packages, p.ID)
		}
	}
	return s, nil
}

func (s *selection) name(stored []store.Event) []model.Event {
	events := slices.Grow([]model.Event{}, len(stored))
	for _, e := range stored {
		e.Source, e.Time = s.sources[e.SourceID].Name, e.Time.UTC()
		if p := s.view.byID[e.PackageID]; p != nil {
			e.Ref = p.Ref
		}
		events = append(events, e.Event)
	}
	return events
}

// Events returns those that follow the one with an id, oldest first. A reader
// who goes on from the last one misses none.
func (c *Catalog) Events(ctx context.Context, scope Scope, after int64, limit int) ([]model.Event, error) {
	s, err := c.View().selection(scope)
	if err != nil {
		return nil, err
	}
	stored, err := c.store.EventsAfter(ctx, s.filter, s.view.Generation, after, limit)
	return s.name(stored), err
}

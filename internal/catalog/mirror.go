package catalog

import (
	"cmp"

	"example.com/hubd/internal/model"
	"example.com/hubd/internal/store"
)

// A mirror holds the rows that views are made of, shown or not. A row is
// replaced when it changes and never modified, so views can share it.
type mirror struct {
	generation int64
	rules      model.Rules
	sources    map[int64]*store.Source
	packages   map[int64]*store.ListedPackage
}

func (m *mirror) apply(changes *store.Changes) {
	m.generation, m.rules = changes.Generation, changes.Rules
	if changes.Whole {
		m.sources, m.packages = map[int64]*store.Source{}, map[int64]*store.ListedPackage{}
	}
	for _, s := range changes.Sources {
		m.sources[s.ID] = &s
	}
	for _, p := range changes.Packages {
		p.Source = m.sources[p.SourceID].Config.Name
		p.Ref = model.Ref{Source: p.Source, Method: p.Method, Name: p.Name}
		p.Profile.Deprecation = cmp.Or(m.sources[p.SourceID].Deprecation, p.Profile.Deprecation)
		m.packages[p.ID] = &p
	}
}

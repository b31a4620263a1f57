package catalog

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"example.com/hubd/internal/model"
	"example.com/hubd/internal/search"
	"example.com/hubd/internal/store"
)

// A View is the catalog at one generation. Neither it nor anything that it
// returns may be modified.
type View struct {
	Generation int64

	sources   []*Source
	byName    map[string]*Source // former names too
	packages  []*model.PackageSummary
	byRef     map[model.Ref]*store.ListedPackage
	byID      map[int64]*store.ListedPackage
	operators []*model.Operator
	bySlug    map[string]*model.Operator // former slugs too
	index     *search.Index
}

// A Source is a source that is shown, with the outcome of its last sync.
type Source struct {
	model.SourceInfo
	State    model.SourceState `json:"state"`
	Packages int               `json:"packages"`
	Problems int               `json:"problemCount"`

	id int64
}

func newView(m *mirror, previous *View, private bool) *View {
	v := &View{
		Generation: m.generation,
		byName:     make(map[string]*Source, len(m.sources)),
		byRef:      make(map[model.Ref]*store.ListedPackage, len(m.packages)),
		byID:       make(map[int64]*store.ListedPackage, len(m.packages)),
		bySlug:     make(map[string]*model.Operator, len(m.packages)),
	}
	shown := v.addSources(m, private)

	var rows []*store.ListedPackage
	for _, p := range m.packages {
		if source := shown[p.SourceID]; source != nil && m.sources[p.SourceID].Config.Admits(p.Name) {
			source.Packages++
			rows = append(rows, p)
		}
	}
	slices.SortFunc(rows, func(a, b *store.ListedPackage) int {
		return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(a.Method, b.Method), cmp.Compare(a.Name, b.Name))
	})
	members := map[string][]*store.ListedPackage{}
	for _, p := range rows {
		v.packages, v.byRef[p.Ref], v.byID[p.ID] = append(v.packages, &p.PackageSummary), p, p
		members[p.Operator] = append(members[p.Operator], p)
	}

	var offered []*model.Operator
	for _, slug := range slices.Sorted(maps.Keys(members)) {
		operator := newOperator(slug, members[slug], shown, m.rules.Feature)
		v.operators, v.bySlug[slug] = append(v.operators, operator), operator
		for _, p := range members[slug] {
			v.bySlug[p.OwnSlug] = operator
		}
		if operator.Packages[0].Latest != "" {
			offered = append(offered, operator)
		}
	}
	v.index = search.New(offered, previous.index)
	return v
}

// addSources returns the sources that are shown, by id.
func (v *View) addSources(m *mirror, private bool) map[int64]*Source {
	shown := make(map[int64]*Source, len(m.sources))
	for id, s := range m.sources {
		if !s.Listed || s.Config.Restricted() && !private {
			continue
		}
		source := &Source{SourceInfo: s.Info(), State: s.Outcome, Problems: s.Problems, id: id}
		shown[id], v.sources, v.byName[source.Name] = source, append(v.sources, source), source
		for _, former := range s.FormerNames {
			if v.byName[former] == nil {
				v.byName[former] = source
			}
		}
	}
	slices.SortFunc(v.sources, func(a, b *Source) int { return cmp.Compare(a.Name, b.Name) })
	return shown
}

// Sources returns the sources, by name.
func (v *View) Sources() []*Source { return v.sources }

// Source returns the source that has, or once had, a name.
func (v *View) Source(name string) (*Source, error) {
	if source := v.byName[name]; source != nil {
		return source, nil
	}
	return nil, model.Errorf(model.ErrNotFound, "there is no source named %q", name)
}

// Packages returns the packages, by ref.
func (v *View) Packages() []*model.PackageSummary { return v.packages }

// Package returns the package that has, or once had, a ref.
func (v *View) Package(ref model.Ref) (*model.PackageSummary, error) {
	p, err := v.find(ref)
	if err != nil {
		return nil, err
	}
	return &p.PackageSummary, nil
}

func (v *View) find(ref model.Ref) (*store.ListedPackage, error) {
	if source := v.byName[ref.Source]; source != nil {
		if p := v.byRef[model.Ref{Source: source.Name, Method: ref.Method, Name: ref.Name}]; p != nil {
			return p, nil
		}
	}
	return nil, model.Errorf(model.ErrNotFound, "there is no package %q", ref)
}

// Revision changes whenever anything that is stored of a package does.
func (v *View) Revision(ref model.Ref) int64 {
	if p := v.byRef[ref]; p != nil {
		return p.Generation
	}
	return 0
}

// LargestFirst returns the packages by how much they have stored.
func (v *View) LargestFirst() []*model.PackageSummary {
	return slices.SortedStableFunc(slices.Values(v.packages), func(a, b *model.PackageSummary) int {
		return cmp.Compare(v.byRef[b.Ref].Bytes, v.byRef[a.Ref].Bytes)
	})
}

// Operators returns the operators by slug, even those with nothing on offer.
func (v *View) Operators() []*model.Operator { return v.operators }

// Operator returns the operator that has, or once had, a slug.
func (v *View) Operator(slug string) (*model.Operator, error) {
	if operator := v.bySlug[strings.ToLower(slug)]; operator != nil {
		return operator, nil
	}
	return nil, model.Errorf(model.ErrNotFound, "there is no operator %q", slug)
}

// Index returns the search index, which holds the operators with a release on offer.
func (v *View) Index() *search.Index { return v.index }

// Search answers a query.
func (v *View) Search(q search.Query) search.Result { return v.index.Search(q) }

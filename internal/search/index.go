// Package search finds, ranks and counts operators, in memory.
//
// A query is always text, never syntax. Case, accents, hyphens and spaces do
// not matter; a word may be cut short and may have one typo.
package search

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"

	"example.com/hubd/internal/model"
)

// An Index searches one state of the catalog. It never changes, and is safe
// for concurrent use.
type Index struct {
	// operators are in the order in which equal matches rank. An operator's
	// place in it is its id.
	operators  []*model.Operator
	ids        map[string]uint32 // by slug
	curated    uint32            // the ids below it are curated
	deprecated []bool            // by id, so that ranking need not visit each operator
	dictionary *dictionary
	facets     facetIndex
	places     map[Sort][]uint32 // each id's place in an order other than relevance
}

// A Result is one page of what a query found.
type Result struct {
	Total  int               `json:"total"`
	Items  []*model.Operator `json:"items"`
	Facets Facets            `json:"facets"`
}

// New indexes operators, which must not be changed afterwards. It takes over
// from previous, which may be nil and stays usable, the work done for each
// operator whose text and package pointers are the same.
func New(operators []*model.Operator, previous *Index) *Index {
	if previous == nil {
		previous = &Index{dictionary: &dictionary{}}
	}
	x := &Index{operators: slices.Clone(operators), ids: make(map[string]uint32, len(operators)), deprecated: make([]bool, len(operators))}
	slices.SortFunc(x.operators, func(a, b *model.Operator) int {
		if order := cmp.Compare(standing(a), standing(b)); order != 0 {
			return order
		}
		return strings.Compare(a.Slug, b.Slug)
	})
	names := make([]string, len(operators))
	for id, op := range x.operators {
		names[id] = lower(withoutAccents(cmp.Or(op.DisplayName, op.Name)))
		x.ids[op.Slug], x.deprecated[id] = uint32(id), op.Deprecated
		if op.Curated {
			x.curated++
		}
	}
	x.dictionary = previous.dictionaryFor(x.operators)
	x.facets = newFacetIndex(x.operators)
	x.places = map[Sort][]uint32{
		SortName:    x.placesBy(func(a, b int) int { return strings.Compare(names[a], names[b]) }),
		SortUpdated: x.placesBy(func(a, b int) int { return x.operators[b].Updated.Compare(x.operators[a].Updated) }),
	}
	return x
}

// standing orders operators that match equally well, lowest first.
func standing(op *model.Operator) int {
	rank := 0
	for _, behind := range [...]bool{!op.Curated, op.Deprecated, !op.Featured, !op.Verified} {
		if rank *= 2; behind {
			rank++
		}
	}
	return rank
}

// dictionaryFor returns the dictionary of operators, analysing only those that x lacks.
func (x *Index) dictionaryFor(operators []*model.Operator) *dictionary {
	renumbered := slices.Repeat([]uint32{gone}, len(x.operators))
	added := map[string][]posting{}
	for id, op := range operators {
		if old, ok := x.ids[op.Slug]; ok && sameText(x.operators[old], op) {
			renumbered[old] = uint32(id)
			continue
		}
		for term, weight := range termsOf(op) {
			added[term] = append(added[term], posting{id: uint32(id), weight: weight})
		}
	}
	return x.dictionary.merged(renumbered, added)
}

func (x *Index) placesBy(compare func(a, b int) int) []uint32 {
	ids := make([]int, len(x.operators))
	for id := range ids {
		ids[id] = id
	}
	slices.SortFunc(ids, func(a, b int) int { return cmp.Or(compare(a, b), a-b) })
	places := make([]uint32, len(ids))
	for place, id := range ids {
		places[id] = uint32(place)
	}
	return places
}

// Search returns the page that q asks for. By relevance, every curated
// operator that matches comes before every other, since anyone can publish
// any name.
func (x *Index) Search(q Query) Result {
	var scores []float32
	matches := roaring.New()
	if q.Text == "" {
		matches.AddRange(0, uint64(len(x.operators)))
	} else {
		scores = x.scores(q.Text)
		if id, ok := x.ids[strings.ToLower(q.Text)]; ok && !x.deprecated[id] {
			scores[id] *= 2 // of "kube-green" and "kubegreen", the one that was typed
		}
		ids := make([]uint32, 0, len(scores))
		for id, score := range scores {
			if score > 0 {
				ids = append(ids, uint32(id))
			}
		}
		matches.AddMany(ids)
	}
	matches, facets := x.facets.apply(matches, q.Filters)

	// Sorting plain numbers is several times faster than comparing operators.
	keys := make([]uint64, 0, matches.GetCardinality())
	places := x.places[q.Sort]
	for id := range roaring.Values(matches) {
		var place uint32
		switch {
		case places != nil:
			place = places[id]
		case scores != nil:
			place = x.placeByRelevance(id, scores[id])
		}
		keys = append(keys, uint64(place)<<32|uint64(id))
	}
	slices.Sort(keys)

	page := keys[min(max(q.Offset, 0), len(keys)):]
	page = page[:min(max(cmp.Or(q.Limit, DefaultLimit), 0), len(page))]
	items := make([]*model.Operator, len(page))
	for i, key := range page {
		items[i] = x.operators[uint32(key)]
	}
	return Result{Total: len(keys), Items: items, Facets: facets}
}

// placeByRelevance is lower for a better match.
func (x *Index) placeByRelevance(id uint32, score float32) uint32 {
	if x.deprecated[id] {
		score *= deprecatedWorth
	}
	// Positive floats order as their bits do, and leave the top bit free.
	place := math.MaxInt32 - math.Float32bits(score)
	if id >= x.curated {
		place |= 1 << 31
	}
	return place
}

package search

import "github.com/RoaringBitmap/roaring/v2"

// An Export is an index as data, for searching in a browser. A script splits
// the query into words and matches them against the terms; docs/search.md says how.
type Export struct {
	// Operators are in the order in which equal matches rank.
	Operators []ExportedOperator `json:"operators"`
	Rules     Rules              `json:"rules"`
}

// An ExportedOperator is what it takes to match, filter and sort one operator.
type ExportedOperator struct {
	Slug       string `json:"slug"`
	Curated    bool   `json:"curated,omitempty"`
	Deprecated bool   `json:"deprecated,omitempty"`
	// Terms maps each term to its weight.
	Terms map[string]uint16 `json:"terms"`
	// Facets maps a facet's name to the values that the operator has.
	Facets map[string][]string `json:"facets"`
	// Places holds the operator's place in each order other than relevance.
	Places map[Sort]uint32 `json:"places"`
}

// Rules are the constants of matching, so that a script need not repeat them.
type Rules struct {
	PrefixWorth         float64  `json:"prefixWorth"`
	TypoWorth           float64  `json:"typoWorth"`
	SingularWorth       float64  `json:"singularWorth"`
	OptionalWorth       float64  `json:"optionalWorth"`
	WordsWorth          float64  `json:"wordsWorth"`
	DeprecatedWorth     float64  `json:"deprecatedWorth"`
	MinTypoLength       int      `json:"minTypoLength"`
	MinTypoPrefixLength int      `json:"minTypoPrefixLength"`
	MinPluralLength     int      `json:"minPluralLength"`
	OptionalWords       []string `json:"optionalWords"`
}

// Export returns the index as data. The same catalog gives the same JSON.
func (x *Index) Export() Export {
	operators := make([]ExportedOperator, len(x.operators))
	for id, op := range x.operators {
		operators[id] = ExportedOperator{
			Slug: op.Slug, Curated: op.Curated, Deprecated: op.Deprecated,
			Terms:  map[string]uint16{},
			Facets: map[string][]string{},
			Places: map[Sort]uint32{SortName: x.places[SortName][id], SortUpdated: x.places[SortUpdated][id]},
		}
	}
	for i, term := range x.dictionary.terms {
		for _, p := range x.dictionary.postingsOf(i) {
			operators[p.id].Terms[term] = p.weight
		}
	}
	for name, f := range x.facets.byName {
		for i, value := range f.values {
			for id := range roaring.Values(f.holders[i]) {
				operators[id].Facets[name] = append(operators[id].Facets[name], value)
			}
		}
	}
	return Export{Operators: operators, Rules: Rules{
		PrefixWorth: prefixWorth, TypoWorth: typoWorth, WordsWorth: wordsWorth, DeprecatedWorth: deprecatedWorth,
		SingularWorth: singularWorth, OptionalWorth: optionalWorth, MinPluralLength: minPluralLength,
		MinTypoLength: minTypoLength, MinTypoPrefixLength: minTypoPrefixLength, OptionalWords: optionalWords,
	}}
}

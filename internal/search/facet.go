package search

import (
	"cmp"
	"slices"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"

	"example.com/hubd/internal/model"
)

// The names of the facets, which are also their query parameters.
const (
	FacetMethod      = "method"
	FacetCategory    = "category"
	FacetMaturity    = "maturity"
	FacetCapability  = "capability"
	FacetLicense     = "license"
	FacetSource      = "source"
	FacetVerified    = "verified"    // its one value is "true"
	FacetKubeVersion = "kubeVersion" // no declared range rules the version out
	FacetNamespaced  = "namespaced"  // its one value is "true"
)

// FacetNames lists every facet, in the order in which they are shown.
var FacetNames = []string{
	FacetMethod, FacetCategory, FacetMaturity, FacetCapability, FacetLicense,
	FacetSource, FacetVerified, FacetKubeVersion, FacetNamespaced,
}

// maxFacetValues bounds a reply: a hub may have thousands of sources.
const maxFacetValues = 30

// Facets maps each of [FacetNames] to its values: the most frequent first,
// except for capability levels and Kubernetes versions, which keep their order.
type Facets map[string][]FacetValue

// A FacetValue counts the operators that have a value, among those that the
// text and the other facets let through.
type FacetValue struct {
	Value    string `json:"value"`
	Count    int    `json:"count"`
	Selected bool   `json:"selected,omitempty"`
}

// A facet knows who has each of its values.
type facet struct {
	values  []string
	holders []*roaring.Bitmap
	ordered bool           // the order of values holds whatever the counts
	byKey   map[string]int // from a value in lower case
}

func (f *facet) holdersOf(value string) *roaring.Bitmap {
	key := strings.ToLower(value)
	i, ok := f.byKey[key]
	if !ok {
		i = len(f.values)
		f.byKey[key] = i
		f.values, f.holders = append(f.values, value), append(f.holders, roaring.New())
	}
	return f.holders[i]
}

type facetIndex struct {
	byName map[string]*facet
	ranges kubeRanges
}

func newFacetIndex(operators []*model.Operator) facetIndex {
	x := facetIndex{byName: map[string]*facet{}, ranges: newKubeRanges(operators)}
	for _, name := range FacetNames {
		x.byName[name] = &facet{byKey: map[string]int{}, ordered: name == FacetCapability || name == FacetKubeVersion}
	}
	for _, level := range model.CapabilityLevels {
		x.byName[FacetCapability].holdersOf(level)
	}
	for _, minor := range recentMinors() {
		x.byName[FacetKubeVersion].holdersOf(minor).Or(x.ranges.fitting(minor))
	}
	for id, op := range operators {
		add := func(name, value string) {
			if value != "" {
				x.byName[name].holdersOf(value).AddInt(id)
			}
		}
		add(FacetVerified, flagValue(op.Verified))
		for _, category := range op.Categories {
			add(FacetCategory, category)
		}
		for _, pkg := range op.Packages {
			add(FacetMethod, string(pkg.Method))
			add(FacetMaturity, pkg.Profile.Maturity)
			add(FacetCapability, pkg.Profile.Capability)
			add(FacetLicense, pkg.Profile.License)
			add(FacetSource, pkg.Source)
			add(FacetNamespaced, flagValue(pkg.Profile.Namespaced))
		}
	}
	for _, f := range x.byName {
		for _, holders := range f.holders {
			holders.RunOptimize()
		}
	}
	return x
}

func flagValue(on bool) string {
	if on {
		return "true"
	}
	return ""
}

// apply returns the matches that pass filters, and the facets' counts.
func (x facetIndex) apply(matches *roaring.Bitmap, filters map[string][]string) (*roaring.Bitmap, Facets) {
	passing := map[string]*roaring.Bitmap{}
	for _, name := range FacetNames {
		if selected := filters[name]; len(selected) > 0 {
			passing[name] = roaring.New()
			for _, value := range selected {
				passing[name].Or(x.holders(name, value))
			}
		}
	}
	filtered := func(except string) *roaring.Bitmap {
		left := matches
		for name, pass := range passing {
			if name != except {
				left = roaring.And(left, pass)
			}
		}
		return left
	}
	result := filtered("")
	facets := make(Facets, len(FacetNames))
	for _, name := range FacetNames {
		among := result
		if passing[name] != nil {
			among = filtered(name)
		}
		facets[name] = x.count(name, among, filters[name])
	}
	return result, facets
}

func (x facetIndex) holders(name, value string) *roaring.Bitmap {
	f := x.byName[name]
	if i, ok := f.byKey[strings.ToLower(value)]; ok {
		return f.holders[i]
	}
	if name == FacetKubeVersion {
		return x.ranges.fitting(value)
	}
	return roaring.New()
}

// count always lists the selected values, so that they can be taken back.
func (x facetIndex) count(name string, among *roaring.Bitmap, selected []string) []FacetValue {
	f := x.byName[name]
	counts := make([]FacetValue, 0, min(len(f.values), maxFacetValues))
	for i, value := range f.values {
		v := FacetValue{Value: value, Count: int(among.AndCardinality(f.holders[i])), Selected: containsFold(selected, value)}
		if v.Count > 0 || v.Selected {
			counts = append(counts, v)
		}
	}
	for _, value := range selected {
		if _, listed := f.byKey[strings.ToLower(value)]; !listed {
			counts = append(counts, FacetValue{Value: value, Count: int(among.AndCardinality(x.holders(name, value))), Selected: true})
		}
	}
	if !f.ordered {
		slices.SortFunc(counts, func(a, b FacetValue) int {
			if a.Count != b.Count {
				return cmp.Compare(b.Count, a.Count)
			}
			return strings.Compare(a.Value, b.Value)
		})
	}
	shown := min(len(counts), maxFacetValues)
	return append(counts[:shown], slices.DeleteFunc(counts[shown:], func(v FacetValue) bool { return !v.Selected })...)
}

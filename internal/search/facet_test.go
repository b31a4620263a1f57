package search

import (
	"fmt"
	"net/url"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/hubd/internal/model"
)

func mustParse(t testing.TB, raw string) Query {
	t.Helper()
	params, err := url.ParseQuery(raw)
	if err != nil {
		t.Fatal(err)
	}
	q, err := ParseQuery(params)
	if err != nil {
		t.Fatal(err)
	}
	return q
}

func facetedIndex() *Index {
	return New([]*model.Operator{
		listing("a", func(op *model.Operator, p *model.Profile) {
			op.Categories, op.Verified = []string{"Database", "Storage"}, true
			p.KubeVersion, p.License, p.Capability = ">=1.30.2-0", "MIT", "Auto Pilot"
			op.Packages = append(op.Packages, &model.PackageSummary{Source: "other", Method: model.MethodOLM, Profile: *p})
		}),
		listing("b", func(op *model.Operator, p *model.Profile) {
			op.Categories = []string{"Database"}
			p.KubeVersion, p.License, p.Namespaced, p.Capability = "<1.25.0", "mit", true, "Basic Install"
		}),
		listing("c", func(op *model.Operator, p *model.Profile) {
			op.Packages[0].Method, p.Maturity = model.MethodOLM, "stable"
		}),
		listing("d", func(_ *model.Operator, p *model.Profile) { p.KubeVersion = "recent" }),
	}, nil)
}

func TestFilters(t *testing.T) {
	x := facetedIndex()
	for raw, want := range map[string][]string{
		"method=olm":                      {"a", "c"},
		"method=olm&method=HELM":          {"a", "b", "c", "d"},
		"method=olm&category=database":    {"a"},
		"category=Nothing":                {},
		"license=MIT":                     {"a", "b"},
		"maturity=stable":                 {"c"},
		"capability=basic+install":        {"b"},
		"source=other":                    {"a"},
		"verified=true":                   {"a"},
		"verified=false&method=":          {"a", "b", "c", "d"},
		"namespaced=1":                    {"b"},
		"kubeVersion=1.30":                {"a", "c"},
		"kubeVersion=1.30.1":              {"c"},
		"kubeVersion=v1.24.3-vendor.1200": {"b", "c"},
	} {
		if diff := cmp.Diff(want, slugs(x.Search(mustParse(t, raw)))); diff != "" {
			t.Errorf("%s:\n%s", raw, diff)
		}
	}
}

func TestAFacetIsCountedWithoutItsOwnFilter(t *testing.T) {
	facets := facetedIndex().Search(mustParse(t, "method=olm&category=Database&category=Nothing")).Facets
	for name, want := range (Facets{
		FacetMethod:   {{"helm", 2, false}, {"olm", 1, true}},
		FacetCategory: {{"Database", 1, true}, {"Storage", 1, false}, {"Nothing", 0, true}},
		FacetLicense:  {{"MIT", 1, false}},
		FacetMaturity: {},
	}) {
		if diff := cmp.Diff(want, facets[name]); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestASelectedValueSurvivesTheCut(t *testing.T) {
	var operators []*model.Operator
	for i := range 2 * maxFacetValues {
		operators = append(operators, listing(fmt.Sprint("op", i), func(_ *model.Operator, p *model.Profile) { p.License = fmt.Sprint("L", 100+i) }))
	}
	values := New(operators, nil).Search(mustParse(t, "license=L159")).Facets[FacetLicense]
	if len(values) != maxFacetValues+1 || values[maxFacetValues] != (FacetValue{"L159", 1, true}) {
		t.Errorf("got %v", values)
	}
}

// Each count is the total that a click on its value leads to.
func TestCountsKeepTheirPromise(t *testing.T) {
	x := New(newGenerator(1).operators(200), nil)
	for _, raw := range []string{"", "q=operator", "method=olm", "q=ba&kubeVersion=1.30&category=Database"} {
		q := mustParse(t, raw)
		for name, values := range x.Search(q).Facets {
			for _, v := range values {
				if len(q.Filters[name]) > 0 {
					continue
				}
				if total := x.Search(q.Toggle(name, v.Value)).Total; total != v.Count {
					t.Errorf("%s: %s=%s counts %d, but finds %d", raw, name, v.Value, v.Count, total)
				}
			}
		}
	}
}

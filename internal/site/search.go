package site

import (
	"cmp"
	"net/http"

	"example.com/hubd/internal/model"
	"example.com/hubd/internal/search"
)

// pageSize fills rows of two, three and four cards.
const pageSize = 24

type resultsView struct {
	search.Result
	Groups         []facetGroup
	Sorts          []option
	Previous, Next string
}

type facetGroup struct {
	Name, Title string
	Open        bool
	Options     []option
}

// An option is a link that selects a facet's value, or an order.
type option struct {
	search.FacetValue
	Label, Path string
}

var (
	facetTitles = map[string]string{
		search.FacetMethod: "Install method", search.FacetCategory: "Category", search.FacetMaturity: "Maturity",
		search.FacetCapability: "Capability level", search.FacetLicense: "Licence", search.FacetSource: "Source",
		search.FacetVerified: "Publisher", search.FacetKubeVersion: "Fits Kubernetes", search.FacetNamespaced: "Rights",
	}
	flagLabels = map[string]string{search.FacetVerified: "Verified", search.FacetNamespaced: "None cluster-wide"}
	sortLabels = map[search.Sort]string{search.SortRelevance: "Relevance", search.SortName: "Name", search.SortUpdated: "Last release"}
)

func (s *Site) serveSearch(r *http.Request) (*page, error) {
	q, err := search.ParseQuery(r.URL.Query())
	if err != nil {
		return nil, err
	}
	q.Limit = pageSize
	return &page{
		template: "home", OwnSearch: true, Title: cmp.Or(q.Text, "Operators"),
		Data: homeView{Text: q.Text, Results: newResults(q, s.catalog.View().Search(q))},
	}, nil
}

func searchPath(q search.Query) string {
	q.Limit = 0
	if params := q.Values(); len(params) > 0 {
		return withQuery("/", params)
	}
	return "/operators"
}

func newResults(q search.Query, result search.Result) *resultsView {
	v := &resultsView{Result: result}
	for _, name := range search.FacetNames {
		values := result.Facets[name]
		if len(values) == 0 {
			continue
		}
		group := facetGroup{Name: name, Title: facetTitles[name], Open: len(values) <= 3 || name == search.FacetCategory}
		for _, value := range values {
			label := cmp.Or(flagLabels[name], value.Value)
			if name == search.FacetMethod {
				label = methodTitle(model.Method(value.Value))
			}
			group.Open = group.Open || value.Selected
			group.Options = append(group.Options, option{value, label, searchPath(q.Toggle(name, value.Value))})
		}
		v.Groups = append(v.Groups, group)
	}
	for _, sort := range search.Sorts {
		sorted := search.Query{Text: q.Text, Filters: q.Filters, Sort: sort}
		v.Sorts = append(v.Sorts, option{search.FacetValue{Value: string(sort), Selected: sort == q.Sort}, sortLabels[sort], searchPath(sorted)})
	}
	at := func(offset int) string {
		moved := q
		moved.Offset = offset
		return searchPath(moved)
	}
	if q.Offset > 0 {
		v.Previous = at(max(min(q.Offset, result.Total)-q.Limit, 0))
	}
	if q.Offset < result.Total-q.Limit {
		v.Next = at(q.Offset + q.Limit)
	}
	return v
}

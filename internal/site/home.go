package site

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"example.com/hubd/internal/catalog"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/search"
)

const (
	homeCards      = 9
	homeCategories = 15
)

// homeView is the home page, which shows Results in place of the rest once there is a query.
type homeView struct {
	Text             string
	Results          *resultsView
	Total            int
	Categories       []option
	Featured, Recent []*model.Operator
}

func (s *Site) serveHome(r *http.Request) (*page, error) {
	if q, err := search.ParseQuery(r.URL.Query()); err != nil || len(q.Values()) > 0 {
		return s.serveSearch(r)
	}
	return homePage(s.catalog.View(), categorySearch), nil
}

func categorySearch(category string) string {
	return withQuery("/", url.Values{search.FacetCategory: {category}})
}

func homePage(view *catalog.View, categoryPath func(string) string) *page {
	all := view.Search(search.Query{Sort: search.SortUpdated, Limit: len(view.Operators())})
	v := homeView{Total: all.Total}
	for _, category := range topCategories(all) {
		v.Categories = append(v.Categories, option{FacetValue: category, Label: category.Value, Path: categoryPath(category.Value)})
	}
	// Anyone can publish at any time, so strangers get only the places that are
	// left. So do operators that may be old, however lately the hub found them.
	var undated, strangers []*model.Operator
	for _, operator := range all.Items {
		switch {
		case operator.Featured:
			v.Featured = append(v.Featured, operator)
		case operator.Deprecated:
		case !operator.Curated && !operator.Verified:
			strangers = append(strangers, operator)
		case operator.Packages[0].Profile.Undated:
			undated = append(undated, operator)
		default:
			v.Recent = append(v.Recent, operator)
		}
	}
	v.Recent = slices.Concat(v.Recent, undated, strangers)
	v.Recent = v.Recent[:min(len(v.Recent), homeCards)]
	return &page{
		template: "home", Path: "/", Feed: model.HubFeedPath, OwnSearch: true, Data: v, Title: "Kubernetes operators",
		Description: "Find a Kubernetes operator, see what it puts in your cluster, and install it with Helm, OLM or kubectl.",
	}
}

func topCategories(all search.Result) []search.FacetValue {
	categories := all.Facets[search.FacetCategory]
	return slices.SortedFunc(slices.Values(categories[:min(len(categories), homeCategories)]), func(a, b search.FacetValue) int {
		return strings.Compare(a.Value, b.Value)
	})
}

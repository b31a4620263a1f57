package api

import (
	"net/http"

	"example.com/hubd/internal/model"
	"example.com/hubd/internal/reply"
	"example.com/hubd/internal/search"
)

// A hit is an operator with only the refs of its packages.
type hit struct {
	*model.Operator
	Packages []model.Ref `json:"packages"`
}

func (a *API) operators(w http.ResponseWriter, r *http.Request) error {
	query, err := search.ParseQuery(r.URL.Query())
	if err != nil {
		return err
	}
	result := a.Catalog.View().Search(query)
	hits := make([]hit, len(result.Items))
	for i, operator := range result.Items {
		hits[i].Operator = operator
		for _, p := range operator.Packages {
			hits[i].Packages = append(hits[i].Packages, p.Ref)
		}
	}
	return reply.JSON(w, http.StatusOK, struct {
		list[hit]
		Facets search.Facets `json:"facets"`
	}{list[hit]{result.Total, hits}, result.Facets})
}

func (a *API) operator(w http.ResponseWriter, r *http.Request) error {
	slug := reply.Param(r, "slug")
	operator, err := a.Catalog.View().Operator(slug)
	if err != nil {
		return err
	}
	if operator.Slug != slug {
		return a.moved(w, r, "/operators/"+operator.Slug)
	}
	return reply.JSON(w, http.StatusOK, operator)
}

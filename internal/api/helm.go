package api

import (
	"net/http"
	"net/url"

	"github.com/go-chi/chi/v5"

	"example.com/hubd/internal/model"
	"example.com/hubd/internal/reply"
	"example.com/hubd/internal/search"
)

// HelmRoutes adds what `helm search hub` asks for to the root of the hub.
func (a *API) HelmRoutes(r chi.Router) {
	r.Get("/api/chartsvc/v1/charts/search", reply.Handler(a.searchCharts).ServeHTTP)
}

func (a *API) searchCharts(w http.ResponseWriter, r *http.Request) error {
	query, err := search.ParseQuery(url.Values{"q": r.URL.Query()["q"], search.FacetMethod: {string(model.MethodHelm)}})
	if err != nil {
		return err
	}
	query.Limit = search.MaxLimit // Helm asks for no further pages

	type object = map[string]any
	base, charts := reply.BaseURL(r, a.BaseURL), []object{}
	for _, operator := range a.Catalog.View().Search(query).Items {
		for _, p := range operator.Packages {
			if p.Method != model.MethodHelm || p.Latest == "" {
				continue
			}
			release, err := a.Catalog.Release(r.Context(), p.Ref, p.Latest)
			if err != nil {
				return err
			}
			chart := release.Helm
			charts = append(charts, object{
				"id":          p.Source + "/" + chart.Chart,
				"artifactHub": object{"packageUrl": base + p.Page()},
				"attributes":  object{"name": chart.Chart, "description": p.Profile.Description, "repo": object{"name": p.Source, "url": chart.Repository}},
				"relationships": object{
					"latestChartVersion": object{"data": object{"version": chart.Version, "app_version": p.Profile.AppVersion}},
				},
			})
		}
	}
	return reply.JSON(w, http.StatusOK, object{"data": charts})
}

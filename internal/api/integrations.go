package api

import (
	"net/http"
	"strings"

	"github.com/go-chi/chi/v5"

	"example.com/hubd/internal/model"
	"example.com/hubd/internal/reply"
)

// IntegrationRoutes adds what other tools read to r, which serves [model.APIPrefix].
func (a *API) IntegrationRoutes(r chi.Router) {
	get := func(pattern string, h reply.Handler) { r.Get(pattern, h.ServeHTTP) }
	const pkg = "/packages/{source}/{method}/{name}"

	get("/events", a.events)
	get("/feeds/all.atom", a.hubFeed)
	get("/feeds/operators/{file}", a.operatorFeed)
	get("/feeds/sources/{file}", a.sourceFeed)
	get("/schemas/{group}/{file}", a.latestSchema)
	get(pkg+"/releases/{version}/schemas/{group}/{file}", a.inPackage(a.releaseSchema))
	get(pkg+"/renovate.json", a.inPackage(a.renovate))
	get(pkg+"/badge.svg", a.inPackage(a.badgeImage))
	get(pkg+"/badge.json", a.inPackage(a.badgeJSON))
}

// stem returns the path's file without its extension. The router cannot take
// that off, since it would cut the name at its first dot.
func stem(r *http.Request, extension string) (string, error) {
	name, found := strings.CutSuffix(reply.Param(r, "file"), extension)
	if !found || name == "" {
		return "", model.Errorf(model.ErrNotFound, "the path must end in a name and %s", extension)
	}
	return name, nil
}

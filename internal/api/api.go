// Package api serves the hub's JSON API, which openapi.yaml describes.
package api

import (
	"net/http"
	"net/url"
	"strconv"

	"github.com/go-chi/chi/v5"

	"example.com/hubd"
	"example.com/hubd/internal/catalog"
	"example.com/hubd/internal/format/channel"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/reply"
	"example.com/hubd/internal/search"
)

// An API answers from a catalog.
type API struct {
	Catalog *catalog.Catalog
	// BaseURL is the hub's address. If empty, each request's own is used.
	BaseURL string
}

// Routes adds the read API to r, which serves [model.APIPrefix].
func (a *API) Routes(r chi.Router) {
	get := func(pattern string, h reply.Handler) { r.Get(pattern, h.ServeHTTP) }
	const pkg = "/packages/{source}/{method}/{name}"

	get("/operators", a.operators)
	get("/operators/{slug}", a.operator)
	get("/packages", a.packages)
	get(pkg, a.inPackage(a.pkg))
	get(pkg+"/releases/{version}", a.inPackage(a.release))
	get(pkg+"/releases/{version}/install", a.inPackage(a.install))
	get(pkg+"/releases/{version}/manifests/{namespace}.yaml", a.inPackage(a.manifests))
	get(pkg+"/releases/{version}/upgrade-path", a.inPackage(a.upgradePath))
	get(pkg+"/compare/{from}/{to}", a.inPackage(a.compare))
	get("/lookup", a.lookup)
	get("/files/{digest}/{name}", a.file)
	get("/sources", a.sources)
	get("/sources/{name}", a.source)
	get("/openapi.yaml", document("application/yaml", hubd.OpenAPI))
	get("/schemas/hubd.json", document("application/schema+json", channel.Schema))
	r.Post("/check", reply.Handler(check).ServeHTTP)

	r.NotFound(func(w http.ResponseWriter, _ *http.Request) {
		reply.Problem(w, http.StatusNotFound, "the API has no such path; see "+model.APIPrefix+"/openapi.yaml")
	})
	r.MethodNotAllowed(func(w http.ResponseWriter, r *http.Request) {
		reply.Problem(w, http.StatusMethodNotAllowed, "this path does not take "+r.Method)
	})
}

func document(mediaType string, content []byte) reply.Handler {
	return func(w http.ResponseWriter, _ *http.Request) error {
		reply.Bytes(w, http.StatusOK, mediaType, content)
		return nil
	}
}

// moved redirects to a path below the API's prefix.
func (a *API) moved(w http.ResponseWriter, r *http.Request, path string) error {
	if r.URL.RawQuery != "" {
		path += "?" + r.URL.RawQuery
	}
	http.Redirect(w, r, a.BaseURL+model.APIPrefix+path, http.StatusMovedPermanently)
	return nil
}

// A list is one page of items.
type list[T any] struct {
	Total int `json:"total"`
	Items []T `json:"items"`
}

const defaultLimit = 100

// page answers with the part of items that limit and offset ask for.
func page[T any](w http.ResponseWriter, r *http.Request, items []T) error {
	query := r.URL.Query()
	limit, err := number(query, "limit", defaultLimit, 1, search.MaxLimit)
	if err != nil {
		return err
	}
	offset, err := number(query, "offset", 0, 0, 1<<31-1)
	if err != nil {
		return err
	}
	rest := items[min(offset, len(items)):]
	return reply.JSON(w, http.StatusOK, list[T]{Total: len(items), Items: append([]T{}, rest[:min(limit, len(rest))]...)})
}

func number(query url.Values, name string, fallback, least, most int) (int, error) {
	if query.Get(name) == "" {
		return fallback, nil
	}
	n, err := strconv.Atoi(query.Get(name))
	if err != nil || n < least || n > most {
		return 0, model.Errorf(model.ErrInvalid, "%s must be a whole number from %d to %d", name, least, most)
	}
	return n, nil
}

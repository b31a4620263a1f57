package export

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"

	"github.com/go-chi/chi/v5"

	"example.com/hubd"
	"example.com/hubd/internal/api"
	"example.com/hubd/internal/catalog"
	"example.com/hubd/internal/export/folder"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/search"
	"example.com/hubd/internal/site"
)

// An apiClient asks the API's own handlers, without a network.
type apiClient struct{ handler http.Handler }

func newAPIClient(c *catalog.Catalog) apiClient {
	router := chi.NewRouter()
	router.Route(model.APIPrefix, (&api.API{Catalog: c}).Routes)
	return apiClient{router}
}

func (c apiClient) get(ctx context.Context, path string) ([]byte, error) {
	answer := httptest.NewRecorder()
	c.handler.ServeHTTP(answer, httptest.NewRequestWithContext(ctx, http.MethodGet, path, nil))
	if answer.Code != http.StatusOK {
		return nil, fmt.Errorf("GET %s: %s", path, answer.Body)
	}
	return answer.Body.Bytes(), nil
}

// copyReply writes the API's reply for a path.
func (c apiClient) copyReply(ctx context.Context, j *folder.Job, path string) error {
	body, err := c.get(ctx, path)
	if err != nil {
		return err
	}
	return put(j, site.APIFile(path), body)
}

// copyList writes all pages of a list as one.
func (c apiClient) copyList(ctx context.Context, j *folder.Job, path string) error {
	var list struct {
		Total  int               `json:"total"`
		Items  []json.RawMessage `json:"items"`
		Facets json.RawMessage   `json:"facets,omitempty"`
	}
	items := []json.RawMessage{}
	for offset := 0; offset == 0 || offset < list.Total; offset += search.MaxLimit {
		body, err := c.get(ctx, fmt.Sprintf("%s?limit=%d&offset=%d", path, search.MaxLimit, offset))
		if err != nil {
			return err
		}
		list.Items = nil
		if err := json.Unmarshal(body, &list); err != nil {
			return err
		}
		items = append(items, list.Items...)
	}
	list.Items = items
	return putJSON(j, path, list)
}

// put writes the file that a static host serves for an escaped path.
func put(j *folder.Job, escaped string, data []byte) error {
	path, err := url.PathUnescape(escaped)
	if err != nil {
		return err
	}
	return j.Put(path, data)
}

func putJSON(j *folder.Job, path string, value any) error {
	body, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return put(j, site.APIFile(path), append(body, '\n'))
}

// writeLists writes the part of the API that is not below a package.
func (e *exporter) writeLists(ctx context.Context, j *folder.Job) error {
	for _, list := range []string{"/operators", "/packages", "/sources"} {
		if err := e.api.copyList(ctx, j, model.APIPrefix+list); err != nil {
			return err
		}
	}
	for _, operator := range e.view.Operators() {
		if err := putJSON(j, model.APIPrefix+"/operators/"+operator.Slug, operator); err != nil {
			return err
		}
	}
	for _, source := range e.view.Sources() {
		if err := e.api.copyReply(ctx, j, model.APIPrefix+"/sources/"+source.Name); err != nil {
			return err
		}
	}
	return j.Put(model.APIPrefix+"/openapi.yaml", hubd.OpenAPI)
}

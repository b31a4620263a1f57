package api

import (
	"encoding/json"
	"net/http"
	"strings"

	"example.com/hubd/internal/catalog"
	"example.com/hubd/internal/format/crdschema"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/reply"
)

func (a *API) latestSchema(w http.ResponseWriter, r *http.Request) error {
	return sendSchema(w, r, func(kind catalog.Kind) (crdschema.Schema, error) { return a.Catalog.LatestSchema(r.Context(), kind) })
}

func (a *API) releaseSchema(w http.ResponseWriter, r *http.Request, ref model.Ref) error {
	p, err := a.Catalog.View().Package(ref)
	if err != nil {
		return err
	}
	version := reply.Param(r, "version")
	if version == "latest" && p.Latest != "" {
		version = p.Latest
	}
	return sendSchema(w, r, func(kind catalog.Kind) (crdschema.Schema, error) {
		return a.Catalog.Schema(r.Context(), ref, version, kind)
	})
}

// sendSchema answers any path that names no schema with 404: at another status,
// kubeconform gives up instead of trying its next location.
func sendSchema(w http.ResponseWriter, r *http.Request, find func(catalog.Kind) (crdschema.Schema, error)) error {
	name, err := stem(r, ".json")
	if err != nil {
		return err
	}
	kind, version, found := strings.Cut(name, "_")
	if !found {
		return model.Errorf(model.ErrNotFound, "a schema is named by its kind and version, as in widget_v1.json")
	}
	schema, err := find(catalog.Kind{Group: reply.Param(r, "group"), Version: version, Kind: kind})
	if err != nil {
		return err
	}
	text, err := json.Marshal(schema)
	if err != nil {
		return err
	}
	reply.Bytes(w, http.StatusOK, "application/schema+json", text)
	return nil
}

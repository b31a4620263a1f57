package api

import (
	"net/http"

	"example.com/hubd/internal/reply"
)

func (a *API) sources(w http.ResponseWriter, r *http.Request) error {
	return page(w, r, a.Catalog.View().Sources())
}

func (a *API) source(w http.ResponseWriter, r *http.Request) error {
	name := reply.Param(r, "name")
	status, err := a.Catalog.SourceStatus(r.Context(), name)
	if err != nil {
		return err
	}
	if status.Name != name {
		return a.moved(w, r, "/sources/"+status.Name)
	}
	reply.NoStore(w)
	return reply.JSON(w, http.StatusOK, status)
}

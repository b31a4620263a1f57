package registry

import (
	"archive/tar"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/go-chi/chi/v5"
	"github.com/klauspost/compress/gzhttp"

	"example.com/hubd/internal/model"
	"example.com/hubd/internal/reply"
)

// APIRoutes adds the catalogs as streams of JSON, below [model.APIPrefix].
func (r *Registry) APIRoutes(router chi.Router) {
	// Compressed as it is written, so that a large catalog is never whole in memory.
	get := func(pattern string, h reply.Handler) { router.Get(pattern, gzhttp.GzipHandler(h)) }
	get("/sources/{name}/catalog.json", func(w http.ResponseWriter, req *http.Request) error {
		return r.stream(w, req, reply.Param(req, "name"), "")
	})
	get("/packages/{source}/{method}/{name}/catalog.json", func(w http.ResponseWriter, req *http.Request) error {
		if reply.Param(req, "method") != string(model.MethodOLM) || reply.Param(req, "name") == "" {
			return model.Errorf(model.ErrNotFound, "only OLM packages have a catalog")
		}
		return r.stream(w, req, reply.Param(req, "source"), reply.Param(req, "name"))
	})
}

// stream answers with the files of the catalog's image, one after another.
func (r *Registry) stream(w http.ResponseWriter, req *http.Request, source, name string) error {
	repo, err := r.open(req, source, name, false)
	if err != nil {
		return err
	}
	digest, err := repo.resolve(req.Context(), model.CatalogTag)
	if err != nil {
		return err
	}
	w.Header().Set("ETag", `W/"`+string(digest)+`"`)
	if strings.Contains(req.Header.Get("If-None-Match"), string(digest)) {
		w.WriteHeader(http.StatusNotModified)
		return nil
	}
	image, err := repo.image(req.Context(), digest)
	if err != nil {
		return err
	}
	files, err := r.filesOf(req.Context(), image.Content.Layer)
	if err != nil {
		return err
	}
	layer, err := unpackLayer(image.Content, files)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/jsonl")
	for archive := tar.NewReader(layer); err == nil; {
		if _, err = archive.Next(); err == nil {
			_, err = io.Copy(w, archive) //nolint:gosec // the hub wrote the archive itself
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

package api

import (
	"net/http"
	"slices"
	"strings"

	"example.com/hubd/internal/catalog"
	"example.com/hubd/internal/install"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/reply"
)

func (a *API) packages(w http.ResponseWriter, r *http.Request) error {
	view := a.Catalog.View()
	packages := view.Packages()
	if name := r.URL.Query().Get("source"); name != "" {
		if source, err := view.Source(name); err == nil {
			name = source.Name
		}
		packages = slices.DeleteFunc(slices.Clone(packages), func(p *model.PackageSummary) bool { return p.Source != name })
	}
	return page(w, r, packages)
}

// inPackage finds the package in the path, and redirects from a former ref.
func (a *API) inPackage(h func(http.ResponseWriter, *http.Request, model.Ref) error) reply.Handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		ref := model.Ref{Source: reply.Param(r, "source"), Method: model.Method(reply.Param(r, "method")), Name: reply.Param(r, "name")}
		p, err := a.Catalog.View().Package(ref)
		if err != nil {
			return err
		}
		if p.Ref != ref {
			_, rest, _ := strings.Cut(r.URL.EscapedPath(), "/packages/"+ref.Source)
			return a.moved(w, r, "/packages/"+p.Source+rest)
		}
		return h(w, r, ref)
	}
}

func (a *API) pkg(w http.ResponseWriter, r *http.Request, ref model.Ref) error {
	p, err := a.Catalog.Package(r.Context(), ref)
	if err != nil {
		return err
	}
	return reply.JSON(w, http.StatusOK, p)
}

func (a *API) release(w http.ResponseWriter, r *http.Request, ref model.Ref) error {
	release, err := a.Catalog.Release(r.Context(), ref, reply.Param(r, "version"))
	if err != nil {
		return err
	}
	return reply.JSON(w, http.StatusOK, release)
}

func (a *API) install(w http.ResponseWriter, r *http.Request, ref model.Ref) error {
	query := r.URL.Query()
	options, err := a.Catalog.Install(r.Context(), ref, reply.Param(r, "version"),
		catalog.InstallChoice{Channel: query.Get("channel"), Namespace: query.Get("namespace"), HubURL: reply.BaseURL(r, a.BaseURL)})
	if err != nil {
		return err
	}
	return reply.JSON(w, http.StatusOK, map[string][]install.Option{"options": options})
}

func (a *API) manifests(w http.ResponseWriter, r *http.Request, ref model.Ref) error {
	manifests, err := a.Catalog.Manifests(r.Context(), ref, reply.Param(r, "version"), reply.Param(r, "namespace"))
	if err != nil {
		return err
	}
	reply.Bytes(w, http.StatusOK, "application/yaml", manifests)
	return nil
}

// file never names a type that a browser would run: the content is a publisher's.
func (a *API) file(w http.ResponseWriter, r *http.Request) error {
	digest, err := model.ParseDigest(reply.Param(r, "digest"))
	if err != nil {
		return err
	}
	data, err := a.Catalog.File(r.Context(), digest)
	if err != nil {
		return err
	}
	mediaType := "application/octet-stream"
	if strings.HasPrefix(http.DetectContentType(data), "text/") {
		mediaType = "text/plain; charset=utf-8"
	}
	reply.Bytes(w, http.StatusOK, mediaType, data)
	return nil
}

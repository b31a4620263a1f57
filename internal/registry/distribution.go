package registry

import (
	"bytes"
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-chi/chi/v5"
	oci "github.com/opencontainers/image-spec/specs-go/v1"

	"example.com/hubd/internal/model"
	"example.com/hubd/internal/reply"
)

// Routes adds the pull side of the OCI distribution API to the root of a host.
func (r *Registry) Routes(router chi.Router) {
	serve := func(w http.ResponseWriter, req *http.Request) {
		w.Header().Set("Docker-Distribution-API-Version", "registry/2.0")
		if err := r.serve(w, req); err != nil {
			fail(w, req, err)
		}
	}
	router.HandleFunc("/v2", serve)
	router.HandleFunc("/v2/*", serve)
}

// A refusal is an error with one of the specification's codes.
type refusal struct {
	status  int
	Code    string `json:"code"`
	Message string `json:"message"`
}

func (e *refusal) Error() string { return e.Message }

// unknownAs gives a code to err, if it says that something does not exist.
func unknownAs(code string, err error) error {
	if errors.Is(err, model.ErrNotFound) {
		return &refusal{http.StatusNotFound, code, err.Error()}
	}
	return err
}

func fail(w http.ResponseWriter, req *http.Request, err error) {
	refused, ok := errors.AsType[*refusal](err)
	if !ok {
		refused = &refusal{Code: "UNKNOWN"}
		refused.status, refused.Message = reply.Explain(req, err)
	}
	reply.NoStore(w)
	_ = reply.JSON(w, refused.status, map[string][]*refusal{"errors": {refused}}) // text cannot fail
}

func (r *Registry) serve(w http.ResponseWriter, req *http.Request) error {
	if req.Method != http.MethodGet && req.Method != http.MethodHead {
		w.Header().Set("Allow", "GET, HEAD")
		return &refusal{http.StatusMethodNotAllowed, "UNSUPPORTED", "this registry is read-only: its images come from the hub's sources"}
	}
	path := strings.Split(reply.Param(req, "*"), "/")
	switch last := len(path) - 1; {
	case last == 0 && path[0] == "":
		return reply.JSON(w, http.StatusOK, struct{}{})
	case last == 0 && path[0] == "_catalog":
		return list(w, req, map[string]any{}, "repositories", r.names())
	case last < 2:
	case path[last-1] == "manifests" || path[last-1] == "blobs" || path[last-1] == "tags" && path[last] == "list":
		repo, err := r.find(req, path[:last-1])
		if err != nil {
			return unknownAs("NAME_UNKNOWN", err)
		}
		return repo.serve(w, req, strings.Join(path[:last-1], "/"), path[last-1], path[last])
	}
	return &refusal{http.StatusNotFound, "UNSUPPORTED", "this registry serves only manifests, blobs and lists of tags"}
}

func (r *Registry) find(req *http.Request, parts []string) (*repository, error) {
	names := make([]string, len(parts))
	for i, part := range parts {
		var valid bool
		if names[i], valid = model.NameIn(part); !valid || names[i] == "" {
			return nil, &refusal{http.StatusBadRequest, "NAME_INVALID", "a repository's name has lower-case letters and digits, with dots, hyphens, underscores or slashes between them"}
		}
	}
	switch folder := parts[0]; {
	case folder == model.CatalogsFolder && len(names) == 2:
		return r.open(req, names[1], "", false)
	case (folder == model.CatalogsFolder || folder == model.BundlesFolder) && len(names) == 3:
		return r.open(req, names[1], names[2], folder == model.BundlesFolder)
	}
	return nil, model.Errorf(model.ErrNotFound, "the repositories are catalogs/SOURCE, catalogs/SOURCE/PACKAGE and bundles/SOURCE/PACKAGE")
}

func (r *Registry) names() (names []string) {
	for _, p := range olmPackages(r.catalog.View(), "") {
		names = append(names, model.RepositoryName(model.CatalogsFolder, p.Source),
			model.RepositoryName(model.CatalogsFolder, p.Source, p.Name), model.RepositoryName(model.BundlesFolder, p.Source, p.Name))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (r *repository) serve(w http.ResponseWriter, req *http.Request, name, kind, reference string) error {
	switch kind {
	case "manifests":
		return unknownAs("MANIFEST_UNKNOWN", r.serveManifest(w, req, reference))
	case "blobs":
		return unknownAs("BLOB_UNKNOWN", r.serveBlob(w, req, reference))
	}
	tags, err := r.tags(req.Context())
	if err != nil {
		return err
	}
	return list(w, req, map[string]any{"name": name}, "tags", tags)
}

func parseDigest(text string) (model.Digest, error) {
	digest, err := model.ParseDigest(text)
	if err != nil || string(digest) != text {
		return "", &refusal{http.StatusBadRequest, "DIGEST_INVALID", "a digest is sha256: and 64 lower-case hex digits"}
	}
	return digest, nil
}

func (r *repository) serveManifest(w http.ResponseWriter, req *http.Request, reference string) (err error) {
	var digest model.Digest
	if strings.Contains(reference, ":") {
		digest, err = parseDigest(reference)
	} else {
		digest, err = r.resolve(req.Context(), reference)
	}
	if err != nil {
		return err
	}
	image, err := r.image(req.Context(), digest)
	if err != nil {
		return err
	}
	if image.Digest != digest {
		return errUnknown(digest)
	}
	send(w, req, oci.MediaTypeImageManifest, digest, image.Content.Manifest)
	return nil
}

func (r *repository) serveBlob(w http.ResponseWriter, req *http.Request, reference string) error {
	digest, err := parseDigest(reference)
	if err != nil {
		return err
	}
	image, err := r.image(req.Context(), digest)
	if err != nil {
		return err
	}
	blob := image.Content.Config
	switch digest {
	case image.Digest:
		return errUnknown(digest)
	case image.Content.LayerDigest:
		files, err := r.filesOf(req.Context(), image.Content.Layer)
		if err != nil {
			return err
		}
		var layer bytes.Buffer
		if err := writeLayer(&layer, image.Content, files); err != nil {
			return err
		}
		blob = layer.Bytes()
	}
	send(w, req, "application/octet-stream", digest, blob)
	return nil
}

func send(w http.ResponseWriter, req *http.Request, mediaType string, digest model.Digest, content []byte) {
	w.Header().Set("Content-Type", mediaType)
	w.Header().Set("Docker-Content-Digest", string(digest))
	w.Header().Set("ETag", `"`+string(digest)+`"`)
	http.ServeContent(w, req, "", time.Time{}, bytes.NewReader(content))
}

// list answers with body, and in its field the page of sorted items that n and last ask for.
func list(w http.ResponseWriter, req *http.Request, body map[string]any, field string, items []string) error {
	query := req.URL.Query()
	n, err := strconv.Atoi(cmp.Or(query.Get("n"), strconv.Itoa(len(items))))
	if err != nil || n < 0 {
		return &refusal{http.StatusBadRequest, "UNSUPPORTED", "n must be a whole number from 0 up"}
	}
	start, found := slices.BinarySearch(items, query.Get("last"))
	if found {
		start++
	}
	if items = items[start:]; n > 0 && n < len(items) {
		next := url.URL{Path: req.URL.Path, RawQuery: url.Values{"n": {strconv.Itoa(n)}, "last": {items[n-1]}}.Encode()}
		w.Header().Set("Link", "<"+next.String()+`>; rel="next"`)
	}
	body[field] = append([]string{}, items[:min(n, len(items))]...)
	return reply.JSON(w, http.StatusOK, body)
}

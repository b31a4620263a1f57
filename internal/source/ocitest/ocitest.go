// Package ocitest runs an OCI registry on loopback, and pushes charts, bundle
// images, catalog images and signatures to it.
package ocitest

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"example.com/hubd/internal/model"
)

// A Registry is go-containerregistry's. Its methods take references without the
// host, such as "charts/widget:1.0.0".
type Registry struct {
	// Host is the registry's address and port.
	Host string

	t        testing.TB
	handler  http.Handler
	mu       sync.Mutex
	requests []string
}

// A Middleware stands before the registry, for its clients. Pushes through a
// [Registry]'s methods pass it by.
type Middleware func(http.Handler) http.Handler

// Serve starts a registry with the referrers API, and stops it when the test ends.
func Serve(t testing.TB, middleware ...Middleware) *Registry {
	t.Helper()
	r := &Registry{t: t, handler: registry.New(registry.Logger(log.New(io.Discard, "", 0)), registry.WithReferrersSupport(true))}
	front := r.handler
	for _, wrap := range middleware {
		front = wrap(front)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		r.mu.Lock()
		r.requests = append(r.requests, req.Method+" "+req.URL.Path)
		r.mu.Unlock()
		front.ServeHTTP(w, req)
	}))
	t.Cleanup(server.Close)
	r.Host = server.Listener.Addr().String()
	return r
}

// URL returns the oci:// address of ref.
func (r *Registry) URL(ref string) string { return "oci://" + r.Host + "/" + ref }

// Requests returns the method and path of each request since the last call.
func (r *Registry) Requests() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	requests := r.requests
	r.requests = nil
	return requests
}

// A Blob is a layer or a configuration.
type Blob struct {
	MediaType   types.MediaType
	Data        []byte
	Annotations map[string]string
}

// PushChart pushes an archive as helm push does, and returns the manifest's digest.
func (r *Registry) PushChart(ref string, archive []byte, more ...Blob) model.Digest {
	r.t.Helper()
	config := Blob{MediaType: "application/vnd.cncf.helm.config.v1+json", Data: []byte("{}")}
	chart := Blob{MediaType: "application/vnd.cncf.helm.chart.content.v1.tar+gzip", Data: archive}
	return r.push(ref, v1.Manifest{}, config, append([]Blob{chart}, more...))
}

// PushImage pushes an image with the given files in each layer, lowest first.
func (r *Registry) PushImage(ref string, labels map[string]string, layers ...map[string]string) model.Digest {
	r.t.Helper()
	blobs := make([]Blob, len(layers))
	for i, files := range layers {
		blobs[i] = Blob{MediaType: types.OCILayer, Data: r.layer(files)}
	}
	config := r.encode(v1.ConfigFile{OS: "linux", Architecture: "amd64", Config: v1.Config{Labels: labels}})
	return r.push(ref, v1.Manifest{}, Blob{MediaType: types.OCIConfigJSON, Data: config}, blobs)
}

// PushCatalog pushes an image that holds files as its file-based catalog.
func (r *Registry) PushCatalog(ref string, files map[string]string) model.Digest {
	r.t.Helper()
	layer := map[string]string{}
	for name, content := range files {
		layer["configs/"+name] = content
	}
	return r.PushImage(ref, map[string]string{"operators.operatorframework.io.index.configs.v1": "/configs"}, layer)
}

// PushManifest pushes any manifest. Where ref has no tag, only its digest names it.
func (r *Registry) PushManifest(ref string, mediaType types.MediaType, manifest any) model.Digest {
	r.t.Helper()
	data := r.encode(manifest)
	repository, tag, tagged := strings.Cut(ref, ":")
	if !tagged {
		tag = string(model.DigestOf(data))
	}
	r.send(http.MethodPut, "/v2/"+repository+"/manifests/"+tag, string(mediaType), data)
	return model.DigestOf(data)
}

// Untag removes a tag.
func (r *Registry) Untag(ref string) {
	r.t.Helper()
	r.send(http.MethodDelete, "/v2/"+strings.Replace(ref, ":", "/manifests/", 1), "", nil)
}

func (r *Registry) push(ref string, manifest v1.Manifest, config Blob, layers []Blob) model.Digest {
	r.t.Helper()
	repository, _, _ := strings.Cut(ref, ":")
	upload := func(b Blob) v1.Descriptor {
		digest := model.DigestOf(b.Data)
		r.send(http.MethodPost, "/v2/"+repository+"/blobs/uploads/?digest="+string(digest), "", b.Data)
		return v1.Descriptor{MediaType: b.MediaType, Size: int64(len(b.Data)), Digest: Hash(digest), Annotations: b.Annotations}
	}
	manifest.SchemaVersion, manifest.MediaType, manifest.Config = 2, types.OCIManifestSchema1, upload(config)
	for _, layer := range layers {
		manifest.Layers = append(manifest.Layers, upload(layer))
	}
	return r.PushManifest(ref, manifest.MediaType, manifest)
}

// Hash returns digest as go-containerregistry writes one.
func Hash(digest model.Digest) v1.Hash { return v1.Hash{Algorithm: "sha256", Hex: digest.Hex()} }

func (r *Registry) send(method, target, contentType string, body []byte) {
	r.t.Helper()
	req, reply := httptest.NewRequestWithContext(r.t.Context(), method, target, bytes.NewReader(body)), httptest.NewRecorder()
	req.Header.Set("Content-Type", contentType)
	if r.handler.ServeHTTP(reply, req); reply.Code >= http.StatusBadRequest {
		r.t.Fatalf("%s %s: %d %s", method, target, reply.Code, reply.Body)
	}
}

func (r *Registry) layer(files map[string]string) []byte {
	r.t.Helper()
	var layer bytes.Buffer
	zipped := gzip.NewWriter(&layer)
	entries := tar.NewWriter(zipped)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		check(r.t, entries.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(files[name]))}))
		_, err := io.WriteString(entries, files[name])
		check(r.t, err)
	}
	check(r.t, entries.Close())
	check(r.t, zipped.Close())
	return layer.Bytes()
}

func (r *Registry) encode(value any) []byte {
	r.t.Helper()
	data, err := json.Marshal(value)
	check(r.t, err)
	return data
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

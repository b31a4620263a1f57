// Package charttest builds Helm charts, and serves them as a repository on loopback.
package charttest

import (
	"bytes"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/hubd/internal/format/helm"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
	"example.com/hubd/internal/source/sourcetest"
)

// A Chart is a chart's files, by their path below its folder.
type Chart struct {
	Name, Version string
	Files         map[string]string
}

const deployment = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  selector:
    matchLabels: {app: {{ .Chart.Name }}}
  template:
    metadata:
      labels: {app: {{ .Chart.Name }}}
    spec:
      containers:
        - name: manager
          image: {{ .Values.image }}:{{ .Chart.AppVersion | replace "+" "_" }}
`

// New returns a chart with a README and one Deployment, which runs the image
// registry.example.com/name:version.
func New(name, version string) Chart {
	return Chart{Name: name, Version: version, Files: map[string]string{
		helm.ChartFile:              fmt.Sprintf("apiVersion: v2\nname: %s\nversion: %q\nappVersion: %[2]q\ndescription: Runs %[1]s.\n", name, version),
		helm.ValuesFile:             "image: registry.example.com/" + name + "\n",
		"README.md":                 "# " + name + "\n",
		"templates/deployment.yaml": deployment,
	}}
}

// With returns c with a file added or replaced.
func (c Chart) With(name, content string) Chart {
	c.Files = maps.Clone(c.Files)
	c.Files[name] = content
	return c
}

// WithMetadata returns c with lines added to its Chart.yaml.
func (c Chart) WithMetadata(lines string) Chart {
	return c.With(helm.ChartFile, c.Files[helm.ChartFile]+lines+"\n")
}

// CRD returns the definition of kind, in the group example.com.
func CRD(kind string) string {
	return fmt.Sprintf(`apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: %[1]ss.example.com
spec:
  group: example.com
  names: {kind: %[2]s, plural: %[1]ss}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
`, strings.ToLower(kind), kind)
}

// Archive returns c, packed.
func (c Chart) Archive(t testing.TB) []byte {
	t.Helper()
	files := helm.Files{}
	for name, content := range c.Files {
		files[name] = []byte(content)
	}
	archive, err := helm.Pack(c.Name, files)
	if err != nil {
		t.Fatal(err)
	}
	return archive
}

// Env is [sourcetest.Env] with a renderer. TestMain must call [helm.ServeIfWorker].
func Env(t testing.TB, src model.Source) *source.Env {
	t.Helper()
	env := sourcetest.Env(t, src)
	renderer := helm.NewRenderer(env.Limits)
	t.Cleanup(renderer.Close)
	env.Charts = renderer
	return env
}

// A Repository is a Helm repository that may change while it is served.
type Repository struct {
	// URL has a sub-path, and no trailing slash.
	URL string

	t        testing.TB
	mu       sync.Mutex
	files    map[string][]byte
	entries  map[string]map[string]model.Digest // by chart and version
	requests []string
}

const subPath = "/charts"

// Serve starts a repository that holds charts, and stops it when the test ends.
func Serve(t testing.TB, charts ...Chart) *Repository {
	t.Helper()
	r := &Repository{t: t, files: map[string][]byte{}, entries: map[string]map[string]model.Digest{}}
	server := httptest.NewServer(r)
	t.Cleanup(server.Close)
	r.URL = server.URL + subPath
	r.Publish(charts...)
	return r
}

// ServeHTTP serves the files, with ETags.
func (r *Repository) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	name := strings.TrimPrefix(req.URL.Path, subPath+"/")
	r.mu.Lock()
	r.requests = append(r.requests, name)
	data, ok := r.files[name]
	r.mu.Unlock()
	if !ok {
		http.NotFound(w, req)
		return
	}
	w.Header().Set("ETag", `"`+model.DigestOf(data).Hex()+`"`)
	http.ServeContent(w, req, name, time.Time{}, bytes.NewReader(data))
}

// Publish adds or replaces charts, at name-version.tgz, and writes the index again.
func (r *Repository) Publish(charts ...Chart) {
	r.t.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, c := range charts {
		archive := c.Archive(r.t)
		r.files[c.Name+"-"+c.Version+".tgz"] = archive
		if r.entries[c.Name] == nil {
			r.entries[c.Name] = map[string]model.Digest{}
		}
		r.entries[c.Name][c.Version] = model.DigestOf(archive)
	}
	r.writeIndex()
}

// Remove takes a version out of the index.
func (r *Repository) Remove(chart, version string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if delete(r.entries[chart], version); len(r.entries[chart]) == 0 {
		delete(r.entries, chart)
	}
	r.writeIndex()
}

func (r *Repository) writeIndex() {
	index := []byte("apiVersion: v1\nentries:")
	if len(r.entries) == 0 {
		index = append(index, " {}"...)
	}
	for _, chart := range slices.Sorted(maps.Keys(r.entries)) {
		index = fmt.Appendf(index, "\n  %s:", chart)
		for _, version := range slices.Sorted(maps.Keys(r.entries[chart])) {
			index = fmt.Appendf(index, "\n  - apiVersion: v2\n    created: \"2024-01-01T00:00:00Z\"\n    digest: %[3]s\n    name: %[1]s\n    urls:\n    - %[1]s-%[2]s.tgz\n    version: %[2]s",
				chart, version, r.entries[chart][version].Hex())
		}
	}
	r.files["index.yaml"] = append(index, "\ngenerated: \"2024-01-01T00:00:00Z\"\n"...)
}

// File returns what is served under name, such as "index.yaml".
func (r *Repository) File(name string) []byte {
	r.mu.Lock()
	defer r.mu.Unlock()
	return bytes.Clone(r.files[name])
}

// SetFile serves data under name, or nothing if it is nil. It leaves the index alone.
func (r *Repository) SetFile(name string, data []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.files[name] = data; data == nil {
		delete(r.files, name)
	}
}

// Requests returns the names that were asked for since the last call.
func (r *Repository) Requests() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	requests := r.requests
	r.requests = nil
	return requests
}

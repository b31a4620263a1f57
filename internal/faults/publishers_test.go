//go:build faults

package faults

import (
	"fmt"
	"io"
	"net/http"
	"path"
	"strings"
	"sync/atomic"
	"testing"

	"example.com/hubd/internal/hubtest/generate"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source/chart/charttest"
	"example.com/hubd/internal/source/git/gittest"
	"example.com/hubd/internal/source/ocitest"
)

// A publisher offers the package "widget" as one kind of source, under any host name.
type publisher struct {
	http.Handler
	name    string
	kind    model.SourceKind
	method  model.Method
	address string // with %s for the host
	// artifacts is in the path of each request but those that list the source.
	artifacts string
	// publish adds the nth version.
	publish func(n int)
}

func publishers(t *testing.T) []publisher {
	return []publisher{helmPublisher(t), gitPublisher(t), registryPublisher(t), catalogPublisher(t), channelPublisher(), gitHubPublisher()}
}

func helmPublisher(t *testing.T) publisher {
	repo := charttest.Serve(t)
	return publisher{repo, "helm", model.KindHelm, model.MethodHelm, "http://%s/charts", ".tgz", func(n int) { repo.Publish(generate.Chart("widget", n)) }}
}

func gitPublisher(t *testing.T) publisher {
	repo := gittest.New(t)
	return publisher{repo.Handler, "git", model.KindGit, model.MethodOLM, "http://%s/repo.git", "/git-upload-pack", func(n int) { repo.Commit(generate.Bundle("widget", n)) }}
}

func newRegistry(t *testing.T) (registry *ocitest.Registry, handler http.Handler) {
	registry = ocitest.Serve(t, func(h http.Handler) http.Handler {
		handler = h
		return h
	})
	return registry, handler
}

func registryPublisher(t *testing.T) publisher {
	registry, handler := newRegistry(t)
	return publisher{handler, "oci", model.KindHelm, model.MethodHelm, "oci://%s/charts/widget", "/blobs/", func(n int) {
		registry.PushChart("charts/widget:"+generate.Version(n), generate.Chart("widget", n).Archive(t))
	}}
}

func catalogPublisher(t *testing.T) publisher {
	var versions atomic.Int32
	registry, images := newRegistry(t)
	mux := http.NewServeMux()
	mux.Handle("/v2/", images)
	mux.HandleFunc("/catalog.json", func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, catalog(r.Host, int(versions.Load())))
	})
	return publisher{mux, "catalog", model.KindOLMCatalog, model.MethodOLM, "http://%s/catalog.json", "/v2/", func(n int) {
		registry.PushImage("bundle:"+generate.Version(n), nil, bundleImage("widget", n))
		versions.Store(int32(n + 1))
	}}
}

func bundleImage(name string, n int) map[string]string {
	files := map[string]string{}
	for file, content := range generate.Bundle(name, n) {
		files[strings.TrimPrefix(file, "operators/"+name+"/"+generate.Version(n)+"/")] = content
	}
	return files
}

// catalog is in the order that opm render writes.
func catalog(registry string, versions int) string {
	var entries []string
	var bundles, previous string
	for n := range versions {
		version := generate.Version(n)
		entries = append(entries, fmt.Sprintf(`{"name": "widget.v%s", "replaces": %q}`, version, previous))
		previous = "widget.v" + version
		bundles += fmt.Sprintf(`{"schema": "olm.bundle", "package": "widget", "name": %q, "image": "%s/bundle:%s", `+
			`"properties": [{"type": "olm.package", "value": {"packageName": "widget", "version": %[3]q}}]}`+"\n", previous, registry, version)
	}
	return `{"schema": "olm.package", "name": "widget", "defaultChannel": "stable"}` + "\n" +
		`{"schema": "olm.channel", "package": "widget", "name": "stable", "entries": [` + strings.Join(entries, ", ") + "]}\n" + bundles
}

func manifest(version string) string {
	return charttest.CRD("Widget") + `---
apiVersion: apps/v1
kind: Deployment
metadata: {name: widget}
spec: {template: {spec: {containers: [{name: manager, image: "registry.example.com/widget:` + version + `"}]}}}
`
}

func serveManifest(w http.ResponseWriter, r *http.Request) {
	_, _ = io.WriteString(w, manifest(path.Base(path.Dir(r.URL.Path))))
}

func channelPublisher() publisher {
	var versions atomic.Int32
	mux := http.NewServeMux()
	mux.HandleFunc("/download/", serveManifest)
	mux.HandleFunc("/hubd.yaml", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "apiVersion: hubd/v1\nkind: Operator\nname: widget\nreleases:\n")
		for n := range int(versions.Load()) {
			fmt.Fprintf(w, "  - {version: %s, install: {manifest: {url: download/%[1]s/install.yaml}}}\n", generate.Version(n))
		}
	})
	return publisher{mux, "channel", model.KindChannel, model.MethodManifest, "http://%s/hubd.yaml", "/download/", func(n int) { versions.Store(int32(n + 1)) }}
}

func gitHubPublisher() publisher {
	var versions atomic.Int32
	mux := http.NewServeMux()
	mux.HandleFunc("/download/", serveManifest)
	mux.HandleFunc("/api/v3/repos/team/widget", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"name": "widget"}`) })
	mux.HandleFunc("/api/v3/repos/team/widget/releases", func(w http.ResponseWriter, r *http.Request) {
		var releases []string
		for n := range int(versions.Load()) {
			version := generate.Version(n)
			releases = append(releases, fmt.Sprintf(`{"tag_name": %q, "assets": [{"id": %d, "name": "install.yaml", "size": %d, "state": "uploaded", `+
				`"browser_download_url": "http://%s/download/%[1]s/install.yaml"}]}`, version, n+1, len(manifest(version)), r.Host))
		}
		fmt.Fprint(w, "["+strings.Join(releases, ",")+"]")
	})
	return publisher{mux, "github", model.KindGitHubReleases, model.MethodManifest, "http://%s/api/v3/repos/team/widget", "/download/", func(n int) { versions.Store(int32(n + 1)) }}
}

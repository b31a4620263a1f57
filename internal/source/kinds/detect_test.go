package kinds_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source/chart/charttest"
	"example.com/hubd/internal/source/git/gittest"
	"example.com/hubd/internal/source/github/githubtest"
	"example.com/hubd/internal/source/kinds"
	"example.com/hubd/internal/source/ocitest"
	"example.com/hubd/internal/source/sourcetest"
)

func TestDetect(t *testing.T) {
	const (
		channelFile = "# Our operator\napiVersion: hubd/v1\nkind: Operator\n"
		catalog     = `{"schema": "olm.package", "name": "widget"}`
	)
	folder := sourcetest.Write(t, t.TempDir(), sourcetest.Files{
		"widget/hubd.yaml": channelFile, "typo/hubd.yaml": "apiVersoin: hub/v1\nkind: Operator\n", "releases.yaml": channelFile,
		"catalog.json": catalog, "api/v1/all": catalog, "page/index.html": "<html>", "install.yaml": sourcetest.Manifest("widget", "1"),
	})
	web := httptest.NewServer(http.FileServer(http.Dir(folder)))
	defer web.Close()
	locked := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) }))
	defer locked.Close()
	repo := gittest.New(t)
	chart := charttest.New("widget", "1.0.0")
	charts := charttest.Serve(t, chart).URL
	registry := ocitest.Serve(t)
	registry.PushChart("widget:1.0.0", chart.Archive(t))
	registry.PushCatalog("catalog:latest", sourcetest.Files{"catalog.json": catalog})
	releases := githubtest.Serve(t).Publish("widget")

	// A failure is given by its code.
	for address, want := range map[string]string{
		folder: "dir", folder + "/widget/hubd.yaml": "channel", folder + "/releases.yaml": "channel", folder + "/catalog.json": "olm-catalog",
		folder + "/gone": "not-found", folder + "/install.yaml": "invalid-source",

		repo.URL: "git", strings.TrimSuffix(repo.URL, ".git"): "git", repo.FileURL(): "git",
		charts: "helm", charts + "/": "helm", charts + "/index.yaml": "helm", registry.URL("widget"): "helm",
		web.URL + "/widget": "channel", web.URL + "/typo/": "channel", web.URL + "/releases.yaml": "channel",
		web.URL + "/catalog.json": "olm-catalog", web.URL + "/api/v1/all": "olm-catalog", registry.URL("catalog:latest"): "olm-catalog",
		releases: "github-releases", "https://github.com/example/widget/releases": "github-releases",

		web.URL + "/page/": "invalid-source", web.URL + "/gone.yaml": "not-found", locked.URL + "/example/widget": "unauthorized",
	} {
		kind, err := kinds.Detect(t.Context(), sourcetest.Env(t, model.Source{URL: address}))
		got := string(kind)
		if err != nil {
			got = string(model.AsProblem(err, "", "").Code)
		}
		if got != want {
			t.Errorf("%s: got %q and %v, want %s", address, kind, err, want)
		}
	}
}

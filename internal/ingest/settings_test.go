package ingest_test

import (
	"net/http"
	"strings"
	"testing"

	"example.com/hubd/internal/format/settings"
	"example.com/hubd/internal/hub"
	"example.com/hubd/internal/hubtest"
	"example.com/hubd/internal/hubtest/generate"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source/chart/charttest"
)

func wantStatus(t *testing.T, h *hubtest.Hub, want int, paths ...string) {
	t.Helper()
	for _, path := range paths {
		if got, body := h.Get(model.APIPrefix + strings.TrimPrefix(path, model.APIPrefix)); got != want {
			t.Errorf("GET %s: %d %s; want %d", path, got, body, want)
		}
	}
}

func readmePath(h *hubtest.Hub, release string) string {
	return model.FilePath(hubtest.JSON[model.ReleaseDetail](h, release).Readme, "README.md")
}

func TestASourceThatLeavesTheFileKeepsItsHistory(t *testing.T) {
	h, repository := helmHub(t, widgets(2)...)
	readme := readmePath(h, "/packages/s/helm/widget/releases/1.0.0")
	repository.Remove("widget", "1.1.0")
	h.Sync()

	h.Apply(settings.File{})
	wantStatus(t, h, http.StatusNotFound, "/operators/widget", "/packages/s/helm/widget", "/sources/s", readme)
	if reports := h.Sync(); len(reports) != 0 || lookup(h, "name=widget") != "[]" {
		t.Errorf("the source is still polled or found: %v", reports)
	}

	h.Apply(settings.File{Sources: []model.Source{{Name: "renamed", URL: repository.URL}}})
	h.Sync()
	wantHistory(t, h, "renamed/helm/widget", "1.1.0(withdrawn) 1.0.0(latest)")
	if p := hubtest.JSON[model.ReleaseDetail](h, "/packages/s/helm/widget/releases/1.0.0"); p.Ref.Source != "renamed" {
		t.Errorf("the former ref leads to %s", p.Ref)
	}
}

func TestExcludeAndCredentialsHide(t *testing.T) {
	h, repository := helmHub(t, charttest.New("widget", "1.0.0"), charttest.New("gadget", "1.0.0"))
	source := model.Source{Name: "s", URL: repository.URL, Exclude: []string{"g*"}}
	apply := func() {
		h.Apply(settings.File{Sources: []model.Source{source}})
		h.Sync()
	}
	apply()
	wantStatus(t, h, http.StatusNotFound, "/operators/gadget")
	wantStatus(t, h, http.StatusOK, "/operators/widget")

	t.Setenv("TEST_TOKEN", "secret")
	source.Exclude, source.Auth = nil, &model.Auth{Token: "env:TEST_TOKEN"}
	apply()
	wantStatus(t, h, http.StatusNotFound, "/operators/widget", "/sources/s")
	source.Public = true
	apply()
	wantHistory(t, h, "s/helm/gadget", "1.0.0(latest)")
}

func TestTheHostJoinsSplitsAndFeatures(t *testing.T) {
	widget := charttest.New("widget", "1.0.0").With("crds/w.yaml", charttest.CRD("Widget"))
	twin := charttest.New("twin", "1.0.0").With("crds/w.yaml", charttest.CRD("Widget")).With("values.yaml", widget.Files["values.yaml"])
	file := settings.File{Sources: []model.Source{
		{Name: "a", URL: charttest.Serve(t, widget).URL},
		{Name: "b", URL: charttest.Serve(t, twin, charttest.New("widget", "9.0.0")).URL},
	}}
	h := hubtest.New(t, file.Sources...)
	slugs := func() (list string) {
		for _, p := range hubtest.JSON[struct{ Items []model.PackageSummary }](h, "/packages").Items {
			list += p.Operator + " "
		}
		return list
	}
	if got := slugs(); got != "widget widget widget--b " {
		t.Errorf("by evidence: %s", got)
	}
	if o := hubtest.JSON[model.Operator](h, "/operators/twin"); o.Slug != "widget" || !strings.Contains(o.Packages[0].JoinReason, "widgets.example.com") {
		t.Errorf("the joined package's own slug leads to %+v", o)
	}

	first := model.Ref{Source: "a", Method: model.MethodHelm, Name: "widget"}
	file.Split = []model.Ref{{Source: "b", Method: model.MethodHelm, Name: "twin"}}
	file.Join = [][]model.Ref{{first, {Source: "b", Method: model.MethodHelm, Name: "widget"}}}
	file.Feature = []model.Ref{first}
	h.Apply(file)
	if got := slugs(); got != "widget twin widget " {
		t.Errorf("by hand: %s", got)
	}
	if o := hubtest.JSON[model.Operator](h, "/operators/widget--b"); o.Slug != "widget" || !o.Featured {
		t.Errorf("the former slug leads to %+v", o)
	}
}

func TestATakedownPurgesAndKeepsOut(t *testing.T) {
	bad := charttest.New("widget", "1.1.0").With("README.md", "to be purged")
	h, repository := helmHub(t, charttest.New("widget", "1.0.0"), bad, charttest.New("gadget", "1.0.0"))
	readme := readmePath(h, "/packages/s/helm/widget/releases/1.1.0")
	file := settings.File{
		Sources: []model.Source{{Name: "s", URL: repository.URL, Kind: model.KindHelm}},
		Takedown: []model.Takedown{
			{Ref: model.Ref{Source: "s", Method: model.MethodHelm, Name: "widget"}, Version: "v1.1.0"},
			{Ref: model.Ref{Source: "s", Method: model.MethodHelm, Name: "gadget"}},
		},
	}
	h.Apply(file)
	for range 2 {
		wantHistory(t, h, "s/helm/widget", "1.0.0(latest)")
		wantStatus(t, h, http.StatusNotFound, readme, "/operators/gadget", "/packages/s/helm/widget/releases/1.1.0")
		repository.Publish(bad.With("values.yaml", "image: again\n"), charttest.New("gadget", "2.0.0"))
		h.Sync()
	}
	if data, _, err := h.Store.File(t.Context(), model.DigestOf([]byte("to be purged"))); data != nil || err != nil {
		t.Errorf("the file is still stored: %q, %v", data, err)
	}
	wantStatus(t, h, http.StatusOK, readmePath(h, "/packages/s/helm/widget/releases/1.0.0"))

	file.Takedown = nil
	h.Apply(file)
	h.Sync()
	wantHistory(t, h, "s/helm/widget", "1.1.0(latest) 1.0.0")
	wantHistory(t, h, "s/helm/gadget", "2.0.0(latest) 1.0.0")
}

func TestAJoinedListingSaysWhatTheOperatorDoes(t *testing.T) {
	h, repository := helmHub(t, charttest.New("gadget", "1.0.0").WithMetadata("description: A Helm chart for Kubernetes"))
	dir := t.TempDir()
	hubtest.WriteFiles(t, dir, generate.Bundle("widget", 0))
	chart, typo := model.Ref{Source: "s", Method: model.MethodHelm, Name: "gadget"}, model.Ref{Source: "typo", Method: model.MethodHelm, Name: "gadget"}
	h.Apply(settings.File{
		Sources: []model.Source{{Name: "s", URL: repository.URL}, {Name: "bundles", URL: dir}},
		Join:    [][]model.Ref{{chart, {Source: "bundles", Method: model.MethodOLM, Name: "widget"}}},
		Feature: []model.Ref{chart, typo}, Takedown: []model.Takedown{{Ref: typo}, {Ref: chart, Version: "0.1.0"}},
	})
	var summary strings.Builder
	if err := h.SyncOnce(t.Context(), hub.SyncOptions{Summary: &summary}); err != nil {
		t.Fatal(err)
	}
	if got := summary.String(); strings.Count(got, "the sources file") != 2 || strings.Count(got, "typo/helm/gadget") != 2 {
		t.Errorf("want a warning for each rule with the typo, got:\n%s", got)
	}
	h.Sync()
	if o := hubtest.JSON[model.Operator](h, "/operators/gadget"); len(o.Packages) != 2 || o.Summary != "Runs widget." {
		t.Errorf("%d packages, summed up as %q", len(o.Packages), o.Summary)
	}
}

package chart_test

import (
	"encoding/base64"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"example.com/hubd/internal/format/helm"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
	"example.com/hubd/internal/source/chart"
	"example.com/hubd/internal/source/chart/charttest"
	"example.com/hubd/internal/source/tree"
)

func TestMain(m *testing.M) {
	helm.ServeIfWorker()
	os.Exit(m.Run())
}

var widget = charttest.New("widget", "1.0.0")

func read(t *testing.T, env *source.Env, c charttest.Chart) source.Result {
	t.Helper()
	got, err := chart.Read(t.Context(), env, "widget.tgz", c.Archive(t))
	if err != nil {
		t.Fatal(err)
	}
	return got.Result
}

func stored(t *testing.T, env *source.Env, digest model.Digest) string {
	t.Helper()
	data, err := env.Files.(*source.MemoryFiles).Open(t.Context(), digest)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func crdNames(r *model.Release) string {
	var names []string
	for _, crd := range r.CRDs {
		names = append(names, crd.Name)
	}
	return strings.Join(names, ",")
}

func TestReadFillsTheRelease(t *testing.T) {
	const icon = "<svg/>"
	c := widget.With("crds/widget.yaml", charttest.CRD("Widget")).With(helm.SchemaFile, "{}").
		With("charts/base/Chart.yaml", "{apiVersion: v2, name: base, version: 1.0.0}").
		With("templates/test.yaml", "{apiVersion: v1, kind: Pod, metadata: {name: t, annotations: {helm.sh/hook: test}}}").
		With("templates/account.yaml", "{apiVersion: v1, kind: ServiceAccount, metadata: {name: a, namespace: {{ .Release.Namespace }} }}").
		With(helm.ChartFile, `apiVersion: v2
name: widget
version: v1.2.0
appVersion: 1.10
kubeVersion: ">=1.25"
description: Runs widgets.
deprecated: true
home: https://example.com
sources: [https://git.example.com/team/charts/tree/main/widget]
keywords: [widget]
maintainers: [{name: old, email: team@example.com}, {name: Other}]
dependencies: [{name: base, version: 1.x, repository: https://charts.example.com}]
icon: data:image/svg+xml;base64,`+base64.StdEncoding.EncodeToString([]byte(icon))+`
annotations:
  artifacthub.io/displayName: Widget
  artifacthub.io/license: MIT
  artifacthub.io/category: monitoring-logging
  artifacthub.io/operatorCapabilities: Auto Pilot
  artifacthub.io/prerelease: "true"
  artifacthub.io/links: "[{name: Docs, url: 'https://example.com/docs'}]"
  artifacthub.io/maintainers: "[{name: Team, email: team@example.com}]"
  artifacthub.io/images: "[{name: agent, image: registry.example.com/agent:2}]"
  artifacthub.io/crds: "[{kind: Widget, name: widget, displayName: A widget}, {kind: Stale, name: stales.example.com}]"
  artifacthub.io/crdsExamples: "[{kind: Widget}]"
  artifacthub.io/changes: |
    - Plain
    - fix: a colon
    - {kind: added, description: More, links: [{name: PR, url: "https://example.com/1"}]}
`)
	env := charttest.Env(t, model.Source{})
	got := read(t, env, c)
	digest := func(text string) model.Digest { return model.DigestOf([]byte(text)) }
	want := source.Result{Release: &model.Release{
		Method: model.MethodHelm,
		Name:   "widget", Version: "v1.2.0", AppVersion: "1.10", KubeVersion: ">=1.25", DisplayName: "Widget", Description: "Runs widgets.",
		Keywords: []string{"widget"}, Categories: []string{"Monitoring", "Logging & Tracing"}, Capability: "Auto Pilot", License: "MIT",
		Maintainers: []model.Maintainer{{Name: "Other"}, {Name: "Team", Email: "team@example.com"}},
		Links: []model.Link{
			{Name: "Home", URL: "https://example.com"},
			{Name: "Source", URL: "https://git.example.com/team/charts/tree/main/widget"},
			{Name: "Docs", URL: "https://example.com/docs"},
		},
		Icon: digest(icon), Deprecation: "The publisher has deprecated this chart.", Prerelease: true,
		CRDs: []model.CRD{{
			Name: "widgets.example.com", Group: "example.com", Kind: "Widget", Scope: "Namespaced", DisplayName: "A widget",
			Versions: []model.CRDVersion{{Name: "v1", Served: true, Storage: true}}, File: digest(charttest.CRD("Widget")),
		}},
		Images: []string{"registry.example.com/agent:2", "registry.example.com/widget:1.1"}, // Helm itself reads the appVersion as a number
		Workloads: []model.Workload{{
			Kind: "Deployment", Name: "widget", ServiceAccount: "default",
			Containers: []model.Container{{Name: "manager", Image: "registry.example.com/widget:1.1"}},
		}},
		APIs: []model.API{
			{APIVersion: "apiextensions.k8s.io/v1", Kind: "CustomResourceDefinition"}, {APIVersion: "v1", Kind: "ServiceAccount"}, {APIVersion: "apps/v1", Kind: "Deployment"},
		},
		Digest: model.DigestOf(c.Archive(t)), Readme: digest("# widget\n"), ReadmeBase: "https://git.example.com/team/charts/tree/main/widget/",
		Changelog:    "- Plain\n- fix: a colon\n- **added**: More ([PR](<https://example.com/1>))\n",
		Examples:     digest(`[{"kind":"Widget"}]`),
		Dependencies: []model.Dependency{{Type: "chart", Name: "base", Version: "1.x", Repository: "https://charts.example.com"}},
		Helm:         &model.HelmChart{Chart: "widget", Version: "v1.2.0", Values: digest(c.Files[helm.ValuesFile]), Schema: digest("{}"), HasCRDsDir: true},
	}}
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Error(diff)
	}
	for _, file := range got.Release.StoredFiles() {
		stored(t, env, file)
	}
}

func TestFaultsLeaveTheChartListed(t *testing.T) {
	env := charttest.Env(t, model.Source{})
	withCRD := widget.With("crds/widget.yaml", charttest.CRD("Widget"))
	templated := strings.Replace(charttest.CRD("Widget"), "spec:\n", "  {{- with .Values.labels }}\n  {{- end }}\nspec:\n", 1)
	for name, test := range map[string]struct {
		chart   charttest.Chart
		code    model.Code
		unknown int
	}{
		"a bad annotation":     {withCRD.WithMetadata(`annotations: {artifacthub.io/links: "[a: :"}`), model.CodeInvalidField, 0},
		"a bad icon":           {withCRD.WithMetadata(`icon: "data:,text"`), model.CodeInvalidIcon, 0},
		"it cannot render":     {withCRD.With("templates/a.yaml", `{{ fail "no" }}`), model.CodeRenderFailed, len(model.Areas)},
		"it renders no YAML":   {withCRD.With("templates/a.yaml", `a: [`), model.CodeInvalidYAML, len(model.Areas)},
		"a template in crds/":  {widget.With("crds/widget.yaml", templated), model.CodeInvalidYAML, 1},
		"a missing dependency": {withCRD.WithMetadata("dependencies: [{name: base}]"), model.CodeRenderFailed, len(model.Areas)},
	} {
		t.Run(name, func(t *testing.T) {
			got := read(t, env, test.chart)
			if len(got.Problems) != 1 || got.Problems[0].Code != test.code || !got.Problems[0].Warning || got.Problems[0].Path != "widget.tgz" {
				t.Errorf("want one warning %s, got %+v", test.code, got.Problems)
			}
			if r := got.Release; len(r.Unknown) != test.unknown || crdNames(r) != "widgets.example.com" || r.Description != "Runs widget." {
				t.Errorf("got %+v", r)
			}
		})
	}
}

func TestLibraryGivesNoRelease(t *testing.T) {
	if got := read(t, charttest.Env(t, model.Source{}), widget.WithMetadata("type: library")); got.Release != nil || got.Problems != nil {
		t.Errorf("got %+v", got)
	}
}

func TestGeneratedSecretsAreNotStored(t *testing.T) {
	env := charttest.Env(t, model.Source{})
	c := widget.With("templates/all.yaml", charttest.CRD("Widget")+`---
kind: Secret
stringData: {password: {{ randAlphaNum 8 | quote }}, key: {{ (genCA "ca" 1).Key | quote }} }`)
	first, second := read(t, env, c), read(t, env, c)
	if diff := cmp.Diff(first, second); diff != "" {
		t.Error(diff)
	}
	if text := stored(t, env, first.Release.CRDs[0].File); !strings.HasSuffix(text, `{password: "00000000", key: "generated" }`) || first.Release.Helm.HasCRDsDir {
		t.Errorf("stored %s", text)
	}
}

func treeOf(charts map[string]charttest.Chart) *tree.Tree {
	contents := map[string][]byte{}
	for dir, c := range charts {
		for name, text := range c.Files {
			contents[path.Join(dir, name)] = []byte(text)
		}
	}
	return tree.FromMemory(contents)
}

func TestFolderIsPacked(t *testing.T) {
	env := charttest.Env(t, model.Source{})
	main := widget.With(".helmignore", "*.bak\nci/\n").With("a.bak", "").With("ci/deep/values.yaml", "").With("templates/.hidden", "{{").
		WithMetadata("dependencies: [{name: crds, version: 1.0.0, repository: 'file://../crds'}]")
	crds := func(kind string) charttest.Chart {
		return charttest.Chart{Files: map[string]string{helm.ChartFile: "{apiVersion: v2, name: crds, version: 1.0.0}", "crds/a.yaml": charttest.CRD(kind)}}
	}
	files := treeOf(map[string]charttest.Chart{"deploy/widget": main, "deploy/crds": crds("Widget")})
	files.WebURL = "https://git.example.com/tree/main/"
	item := chart.FolderItem(env, files, "deploy/widget")
	got, err := item.Read(t.Context())
	if err != nil || len(got.Problems) > 0 {
		t.Fatal(err, got.Problems)
	}
	r := got.Release
	if r.Digest != r.Helm.Archive || crdNames(r) != "widgets.example.com" || !r.Helm.HasCRDsDir || r.ReadmeBase != files.WebURL+"deploy/widget/" {
		t.Errorf("got %+v", r)
	}
	packed, err := helm.Unpack([]byte(stored(t, env, r.Helm.Archive)), env.Limits, func(string) bool { return true })
	want := []string{".helmignore", "Chart.yaml", "README.md", "charts/crds/Chart.yaml", "charts/crds/crds/a.yaml", "templates/deployment.yaml", "values.yaml"}
	if diff := cmp.Diff(want, slices.Sorted(maps.Keys(packed))); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
	changed := treeOf(map[string]charttest.Chart{"deploy/widget": main, "deploy/crds": crds("Gadget")})
	if chart.FolderItem(env, changed, "deploy/widget").Stamp == item.Stamp {
		t.Error("the stamp ignores a dependency's folder")
	}
}

func TestFolderThatHelmCannotInstallHasNoArchive(t *testing.T) {
	env := charttest.Env(t, model.Source{})
	for _, repository := range []string{"https://charts.example.com", "file://../outside", "file://."} {
		c := widget.WithMetadata("dependencies: [{name: widget, repository: '" + repository + "'}]")
		got, err := chart.FolderItem(env, treeOf(map[string]charttest.Chart{".": c}), "").Read(t.Context())
		if err != nil || got.Release.Helm.Archive != "" || !strings.Contains(fmt.Sprint(got.Problems), "Helm cannot install it") {
			t.Errorf("%s: got %+v, %v", repository, got, err)
		}
	}
}

func TestFolderProblemNamesTheFile(t *testing.T) {
	files := treeOf(map[string]charttest.Chart{"deploy": charttest.New("widget", "latest")})
	_, err := chart.FolderItem(charttest.Env(t, model.Source{}), files, "deploy").Read(t.Context())
	if p := model.AsProblem(err, "", ""); p.Code != model.CodeInvalidVersion || p.Path != "deploy/Chart.yaml" {
		t.Errorf("got %+v", p)
	}
}

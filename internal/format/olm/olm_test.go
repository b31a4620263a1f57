package olm

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"example.com/hubd/internal/format/manifest"
	"example.com/hubd/internal/model"
)

const sampleCSV = `kind: ClusterServiceVersion
metadata:
  name: widget.v1.10
  annotations:
    categories: "Database, Storage,"
    certified: false
    createdAt: 2024-05-01 10:00:00
    olm.skipRange: " <1.10"
    operatorhub.io/ui-metadata-max-k8s-version: 1.30
    olm.properties: '[{"type": "olm.package.required", "value": {"packageName": "gadget", "versionRange": ">1.0.0"}}]'
    alm-examples: '{"kind": "Widget"}'
spec:
  version: 1.10
  minKubeVersion: v1.25.0
  description: |
    # Widget
    [![badge](b.svg)](x)

    Runs **[widgets](https://example.com)**
    well.

    More.
  keywords: not a list
  customresourcedefinitions:
    required: [{name: gizmos.example.com, version: v1, kind: Gizmo}]
`

func TestCSV(t *testing.T) {
	objects, _ := manifest.Parse("csv.yaml", []byte(sampleCSV))
	csv, warnings := ReadCSV(objects[0])
	if len(warnings) != 1 || warnings[0].Line != 23 || !warnings[0].Warning {
		t.Errorf("warnings: %v", warnings)
	}
	want := model.Metadata{
		Version: "1.10", AppVersion: "1.10", Description: "Runs widgets well.", Categories: []string{"Database", "Storage"},
		KubeVersion: ">=1.25.0-0 <1.31.0-0", Published: time.Date(2024, 5, 1, 10, 0, 0, 0, time.UTC),
	}
	if diff := cmp.Diff(want, csv.Metadata()); diff != "" {
		t.Error(diff)
	}
	needs := []model.Dependency{{Type: "api", Name: "example.com/v1/Gizmo"}, {Type: "package", Name: "gadget", Version: ">1.0.0"}}
	if diff := cmp.Diff(needs, csv.Dependencies()); diff != "" {
		t.Error(diff)
	}
	if examples, err := csv.Examples(); string(examples) != `[{"kind":"Widget"}]` || err != nil || csv.Edges().SkipRange != "<1.10" {
		t.Errorf("examples %s, %v; edges %v", examples, err, csv.Edges())
	}
}

const sampleAnnotations = `annotations:
  operators.operatorframework.io.bundle.package.v1: widget
  operators.operatorframework.io.bundle.channels.v1: "stable, 3.10"
  operators.operatorframework.io.bundle.channel.default.v1: 3.10
`

func TestAnnotations(t *testing.T) {
	got, err := ParseAnnotations([]byte(sampleAnnotations))
	if diff := cmp.Diff(Annotations{"widget", []string{"stable", "3.10"}, "3.10"}, got); diff != "" || err != nil {
		t.Error(err, diff)
	}
	for _, bad := range []string{"", "annotations: [", sampleAnnotations + "  " + annotationPrefix + "mediatype.v1: helm+v3"} {
		if _, err := ParseAnnotations([]byte(bad)); err == nil {
			t.Errorf("%q is accepted", bad)
		}
	}
}

const sampleConfig = `catalog_templates:
  - {channels: [fast], replaces: widget.v1, skips: [b]}
  - {channels: [stable], replaces: widget.v0, skips: [a], defaultChannel: stable}
`

func TestReleaseConfig(t *testing.T) {
	got := model.Edges{SkipRange: "<2"}
	err := ApplyReleaseConfig([]byte(sampleConfig), &got)
	want := model.Edges{Replaces: "widget.v1", Skips: []string{"a", "b"}, SkipRange: "<2"}
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Error(err, diff)
	}
}

func TestSemverMode(t *testing.T) {
	for ci, want := range map[string]bool{
		"": false, "updateGraph: replaces-mode": false, "updateGraph: semver-mode": true,
		"fbc: {catalog_mapping: [{type: olm.semver}]}":                             true,
		"fbc: {catalog_mapping: [{type: olm.semver}, {type: olm.template.basic}]}": false,
	} {
		if got, err := IsSemverMode([]byte(ci)); got != want || err != nil {
			t.Errorf("%q: %t, %v", ci, got, err)
		}
	}
}

// FuzzFiles holds that no file makes a parser panic, or accept a package with no name.
func FuzzFiles(f *testing.F) {
	for _, seed := range []string{
		sampleCSV, sampleAnnotations, sampleConfig, "updateGraph: semver-mode",
		"packageName: widget\nchannels: [{name: alpha, currentCSV: widget.v1}]",
		"dependencies: [{type: olm.gvk, value: {group: g, kind: K, version: v1}}]",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if a, err := ParseAnnotations(data); err == nil && a.Package == "" {
			t.Error("annotations with no package")
		}
		if d, err := ParsePackage(data); err == nil && d.Name == "" {
			t.Error("a package file with no name")
		}
		_, _ = ParseDependencies(data)
		_, _ = IsSemverMode(data)
		_ = ApplyReleaseConfig(data, &model.Edges{})
		objects, _ := manifest.Parse("", data)
		for _, o := range objects {
			csv, _ := ReadCSV(o)
			_, _ = csv.Examples()
			_, _, _, _ = csv.Metadata(), csv.Dependencies(), csv.OwnedCRDs(), csv.Bundle()
		}
	})
}

func TestOnlyAClearDateIsRead(t *testing.T) {
	for text, want := range map[string]string{
		"2021-06-30": "2021-06-30", "2021-06-30:03:11:00": "2021-06-30", "2021-06-30 10:21:24 CET": "2021-06-30",
		"04-07-2022": "0001-01-01", "2021-004-23": "0001-01-01", "": "0001-01-01",
	} {
		if got := parseDate(text).Format(time.DateOnly); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

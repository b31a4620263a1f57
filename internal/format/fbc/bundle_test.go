package fbc

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/operator-framework/operator-registry/alpha/property"

	"example.com/hubd/internal/model"
)

func releaseOf(contents map[string]string) (*model.Release, Files) {
	r := &model.Release{Name: "widget", Version: "1.0.0", Bundle: "widget.v1", OLM: &model.OLMBundle{}}
	files := Files{}
	for _, path := range slices.Sorted(maps.Keys(contents)) {
		digest := model.DigestOf([]byte(contents[path]))
		r.OLM.Files, files[digest] = append(r.OLM.Files, model.File{Path: path, Digest: digest}), []byte(contents[path])
	}
	return r, files
}

const csvWithProperties = `kind: ClusterServiceVersion
metadata:
  annotations:
    olm.properties: '[{"type": "olm.maxOpenShiftVersion", "value": 4.10}, {"type": "olm.package", "value": {"packageName": "other"}}]'
spec:
  apiservicedefinitions:
    owned: [{group: metrics.example.com, version: v1, kind: Meter}]
`

func TestProperties(t *testing.T) {
	r, files := releaseOf(map[string]string{
		"manifests/csv.yaml": csvWithProperties,
		"metadata/dependencies.yaml": `dependencies:
- {type: olm.package, value: {packageName: store, version: ">1.0.0"}}
- {type: olm.gvk, value: {group: example.com, version: v1, kind: Store}}
- {type: olm.label, value: {label: fast}}
- {type: olm.constraint, value: {cel: {rule: "true"}}}`,
		"metadata/properties.yaml": `properties: [{type: olm.gvk, value: nonsense}, {type: "", value: 1}, {type: empty}, {type: tier, value: gold}]`,
	})
	r.CRDs = []model.CRD{{Group: "example.com", Kind: "Widget", Versions: []model.CRDVersion{{Name: "v1"}}}}
	r.Dependencies = []model.Dependency{{Type: "package", Name: "store", Version: ">1.0.0"}, {Type: "api", Name: "example.com/v1/Store"}, {Type: "constraint"}}
	r.Images = []string{"example.com/widget:1", "$(IMAGE)"}

	b := NewBundle(r, files)
	var got []string
	for _, p := range b.Properties {
		got = append(got, p.Type+" "+string(p.Value))
	}
	want := []string{
		`olm.gvk {"group":"example.com","kind":"Widget","version":"v1"}`,
		`olm.package.required {"packageName":"store","versionRange":">1.0.0"}`,
		`olm.gvk.required {"group":"example.com","kind":"Store","version":"v1"}`,
		`olm.label.required {"label":"fast"}`,
		`olm.constraint {"cel":{"rule":"true"}}`,
		`tier "gold"`,
		`olm.maxOpenShiftVersion "4.10"`,
		`olm.gvk {"group":"metrics.example.com","kind":"Meter","version":"v1"}`,
	}
	if diff := cmp.Diff(want, got); diff != "" || !slices.Equal(b.RelatedImages, r.Images[:1]) {
		t.Errorf("images %v, properties:\n%s", b.RelatedImages, diff)
	}
}

func TestLayoutRewritesOnlyAnnotationsThatOLMCannotUse(t *testing.T) {
	sound := strings.ReplaceAll(`annotations: # by hand
  $mediatype.v1: registry+v1
  $manifests.v1: manifests/
  $metadata.v1: metadata/
  $package.v1: widget
  $channels.v1: "4.10"
`, "$", "operators.operatorframework.io.bundle.")
	for annotations, kept := range map[string]bool{
		sound: true,
		"\uFEFF" + strings.ReplaceAll(sound, "\n", "\r\n"):   true,
		strings.ReplaceAll(sound, `"`, ""):                   false,
		strings.Replace(sound, "registry+v1", `""`, 1):       false,
		strings.Replace(sound, ": widget", ": ' widget'", 1): false,
	} {
		layout, labels, err := Layout(releaseOf(map[string]string{"metadata/Annotations.yml": annotations}))
		if err != nil || len(layout) != 1 || layout[0].Path != AnnotationsPath || (string(layout[0].Content) == annotations) != kept || len(labels) != 5 {
			t.Fatalf("%s gives %s, %v, %v", annotations, layout, labels, err)
		}
		if !strings.Contains(string(layout[0].Content), `channels.v1: "4.10"`) {
			t.Errorf("the channel is lost in %s", layout[0].Content)
		}
	}
}

func TestLayoutIsFlat(t *testing.T) {
	layout, _, err := Layout(releaseOf(map[string]string{"manifests/a/b.yaml": "1", "manifests/a-b.yaml": "2", "manifests/../../c": "3"}))
	var got []string
	for _, file := range layout {
		got = append(got, file.Path)
	}
	if want := []string{"manifests/-..-c", "manifests/a-b.yaml", "manifests/2-a-b.yaml", AnnotationsPath}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestObstacles(t *testing.T) {
	for want, change := range map[string]func(*model.Release){
		"package name": func(r *model.Release) { r.Name = "Widget" },
		"version":      func(r *model.Release) { r.Version = "v1.0.0" },
		"no name":      func(r *model.Release) { r.Bundle = "" },
		"neither":      func(r *model.Release) { r.OLM.Image = "" },
		"constraints":  func(r *model.Release) { r.Dependencies = []model.Dependency{{Type: "constraint"}} },
	} {
		r, _ := releaseOf(nil)
		if r.OLM.Image = "example.com/bundle:1"; Obstacle(r) != "" {
			t.Fatal(Obstacle(r))
		}
		if change(r); !strings.Contains(Obstacle(r), want) {
			t.Errorf("got %q, want %q", Obstacle(r), want)
		}
	}
}

func FuzzAnyFilesGiveValidProperties(f *testing.F) {
	f.Add(csvWithProperties, "properties: [{type: olm.gvk, value: {kind: A}}]")
	f.Add("kind: ClusterServiceVersion\nspec: {customresourcedefinitions: {owned: [{specDescriptors: [{value: .inf}]}]}}", "annotations: {a: [1]}")
	f.Fuzz(func(t *testing.T, csv, metadata string) {
		r, files := releaseOf(map[string]string{"manifests/csv.yaml": csv, "metadata/properties.yaml": metadata, AnnotationsPath: metadata})
		parsed, err := property.Parse(append(NewBundle(r, files).Properties, Metadata(r, files)))
		if err != nil || len(parsed.Packages) > 0 || len(parsed.CSVMetadatas) != 1 {
			t.Errorf("%+v, %v", parsed, err)
		}
		if _, labels, err := Layout(r, files); err != nil || len(labels) < 5 {
			t.Errorf("%v, %v", labels, err)
		}
	})
}

package bundle_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source/bundle"
	"example.com/hubd/internal/source/sourcetest"
	"example.com/hubd/internal/source/tree"
)

const rest = `      clusterPermissions: [{serviceAccountName: sa, rules: [{apiGroups: [""], resources: [secrets], verbs: [get]}]}]
      permissions: [{rules: [{resources: [leases], verbs: ["*"]}]}]
  replaces: widget.v0.9.0
  relatedImages: [{image: "registry.example.com/agent:2"}]
  webhookdefinitions: [{type: MutatingAdmissionWebhook, generateName: m.example.com, rules: [{resources: [pods], operations: [CREATE]}]}]
`

func treeOf(files sourcetest.Files) *tree.Tree {
	contents := map[string][]byte{}
	for name, content := range files {
		contents[name] = []byte(content)
	}
	return tree.FromMemory(contents)
}

func read(t *testing.T, changes sourcetest.Files) *model.Release {
	t.Helper()
	files := treeOf(sourcetest.Merge(sourcetest.Bundle("w/1", "widget", "1.0.0"), changes))
	result, err := bundle.NewReader(sourcetest.Env(t, model.Source{})).Read(files, "w/1")
	if err != nil {
		t.Fatal(err)
	}
	return result.Release
}

func TestFootprintAndPlacement(t *testing.T) {
	r := read(t, sourcetest.Files{
		"w/1/manifests/csv.yaml":         sourcetest.CSV("widget", "1.0.0") + rest,
		"w/1/metadata/dependencies.yaml": "dependencies: [{type: olm.package, value: {packageName: gadget, version: '>1.0.0'}}]",
		"w/ci.yaml":                      "updateGraph: semver-mode",
	})
	want := []any{
		[]model.Permission{
			{Subject: "sa", ClusterWide: true, Rules: []model.Rule{{APIGroups: []string{""}, Resources: []string{"secrets"}, Verbs: []string{"get"}}}},
			{Subject: "default", Rules: []model.Rule{{Resources: []string{"leases"}, Verbs: []string{"*"}}}},
		},
		[]string{"registry.example.com/agent:2", "registry.example.com/widget:1.0.0"},
		[]model.Webhook{{Name: "m.example.com", Type: "mutating", FailurePolicy: "Fail", Rules: []model.Rule{{Resources: []string{"pods"}, Verbs: []string{"CREATE"}}}}},
		model.Placement{Bundle: "widget.v1.0.0", Channels: []string{"stable"}, SemverMode: true, Replaces: "widget.v0.9.0"},
		[]model.Dependency{{Type: "package", Name: "gadget", Version: ">1.0.0"}},
		model.DigestOf([]byte(sourcetest.CRD("widget"))),
	}
	if diff := cmp.Diff(want, []any{r.Permissions, r.Images, r.Webhooks, r.Placement, r.Dependencies, r.CRDs[0].File}); diff != "" || len(r.Unknown) > 0 {
		t.Error(r.Unknown, diff)
	}
}

func TestWhatCannotBeReadIsUnknown(t *testing.T) {
	r := read(t, sourcetest.Files{"w/1/manifests/csv.yaml": sourcetest.CSV("widget", "1.0.0") + "      permissions: all\n", "w/1/manifests/crd.yaml": ""})
	if r.WhyUnknown(model.AreaPermissions) == "" || r.WhyUnknown(model.AreaCRDs) == "" || len(r.Unknown) != 2 {
		t.Error(r.Unknown)
	}
}

func TestDigestIsTheBundlesOwn(t *testing.T) {
	plain := read(t, nil).Digest
	if read(t, sourcetest.Files{"w/ci.yaml": "reviewers: [a]", "w/1/tests/scorecard.yaml": "a: b"}).Digest != plain {
		t.Error("files beside the bundle change its digest")
	}
	if read(t, sourcetest.Files{"w/1/manifests/crd.yaml": sourcetest.CRD("widget") + "          nullable: true\n"}).Digest == plain {
		t.Error("a change to a schema does not")
	}
}

func FuzzCSV(f *testing.F) {
	f.Add(sourcetest.CSV("widget", "1.0.0") + rest)
	env := sourcetest.Env(f, model.Source{})
	f.Fuzz(func(t *testing.T, csv string) {
		files := treeOf(sourcetest.Merge(sourcetest.Bundle(".", "widget", "1.0.0"), sourcetest.Files{"manifests/csv.yaml": csv}))
		if result, err := bundle.NewReader(env).Read(files, "."); err == nil && (result.Release.Version == "" || result.Release.Digest == "") {
			t.Errorf("accepted %+v", result.Release)
		}
	})
}

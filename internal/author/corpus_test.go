//go:build corpus

package author_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/hubd/internal/author/bundler"
	"example.com/hubd/internal/author/lint"
	"example.com/hubd/internal/format/manifest"
	"example.com/hubd/internal/format/yamldoc"
	olminstall "example.com/hubd/internal/install"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
	"example.com/hubd/internal/testenv"
)

func glob(t *testing.T, elements ...string) []string {
	t.Helper()
	names, err := filepath.Glob(filepath.Join(elements...))
	check(t, err)
	equal(t, true, len(names) > 0)
	return names
}

// newest returns the folder of each operator's highest version.
func newest(t *testing.T, root string) (dirs []string) {
	t.Helper()
	for _, operator := range glob(t, root, "*") {
		if versions, _ := filepath.Glob(filepath.Join(operator, "*.*.*")); len(versions) > 0 {
			dirs = append(dirs, slices.MaxFunc(versions, func(a, b string) int { return model.CompareVersions(filepath.Base(a), filepath.Base(b)) }))
		}
	}
	return dirs
}

func TestCorpusManifestsBecomeBundles(t *testing.T) {
	for _, name := range glob(t, testenv.Corpus(t, "manifests"), "*", "*", "install.yaml") {
		version := filepath.Base(filepath.Dir(name))
		t.Run(filepath.Base(filepath.Dir(filepath.Dir(name)))+"/"+version, func(t *testing.T) {
			t.Parallel()
			dir, text := t.TempDir(), read(t, name)
			// No bundle can hold a DaemonSet.
			args := []string{name, "--to", dir, "--version", version, "--exclude", "DaemonSet"}
			bundle(t, args...)
			bundle(t, append(args, "--check")...)
			accepted(t, dir)
			equal(t, facts(footprintOf(t, text, "DaemonSet")), facts(releaseIn(t, dir).Footprint))

			objects, _ := manifest.Parse(name, []byte(text))
			for _, crd := range slices.DeleteFunc(objects, func(o manifest.Object) bool { return o.Kind != manifest.KindCRD }) {
				shipped, err := manifest.FindCRD([]byte(read(t, filepath.Join(dir, "manifests", crd.Name+".crd.yaml"))), crd.Name)
				check(t, err)
				sameValue(t, crd.Node, shipped.Node, "spec", "versions")
			}
			rendersBack(t, dir)
		})
	}
}

func sameValue(t *testing.T, want, got *yamldoc.Node, keys ...string) {
	t.Helper()
	if a, b := yamldoc.Value(yamldoc.Get(want, keys...)), yamldoc.Value(yamldoc.Get(got, keys...)); !reflect.DeepEqual(a, b) {
		equal(t, a, b)
	}
}

// rendersBack checks that the hub can install the bundle without OLM.
func rendersBack(t *testing.T, dir string) {
	t.Helper()
	var stored source.MemoryFiles
	for _, text := range snapshot(t, dir) {
		stored.Put([]byte(text))
	}
	r := releaseIn(t, dir)
	rendered, err := olminstall.RenderBundle(t.Context(), r, "operators", stored.Open)
	check(t, err)
	back := footprintOf(t, string(rendered))
	equal(t, r.Workloads, back.Workloads)
	equal(t, len(r.CRDs)+len(r.Webhooks), len(back.CRDs)+len(back.Webhooks))
}

func TestCorpusChartsBecomeBundles(t *testing.T) {
	dirs, made := newest(t, testenv.Corpus(t, "helm-charts")), 0
	for _, dir := range dirs {
		options := bundler.Options{}
		options.From, options.To, options.Exclude = []string{dir}, t.TempDir(), []string{"DaemonSet"}
		if errors := told(bundler.Generate(t.Context(), options).Problems, false); errors != "" {
			if !regexp.MustCompile("crds/.*not valid YAML|v1beta1").MatchString(errors) {
				t.Errorf("%s is refused: %s", dir, errors)
			}
			continue
		}
		made++
		equal(t, nil, bundler.Generate(t.Context(), options).Written)
		equal(t, len(releaseIn(t, dir).CRDs), len(releaseIn(t, options.To).CRDs))
	}
	equal(t, len(dirs)-2, made)
}

// Real CSVs are regenerated from their own Deployments, and keep people's fields.
func TestCorpusCSVsSurvive(t *testing.T) {
	generated := strings.Fields("version release replaces skips install webhookdefinitions relatedImages customresourcedefinitions")
	survived := 0
	for i, dir := range newest(t, filepath.Join(testenv.Corpus(t, "olm-bundles-1"), "operators")) {
		found, _ := filepath.Glob(filepath.Join(dir, "manifests", "*clusterserviceversion.yaml"))
		if i%4 != 0 || len(found) != 1 {
			continue
		}
		to := t.TempDir()
		check(t, os.CopyFS(to, os.DirFS(dir)))
		before, err := yamldoc.ParseOne([]byte(read(t, found[0])))
		check(t, err)
		var input []any
		for _, d := range yamldoc.Items(yamldoc.Get(before, "spec", "install", "spec", "deployments")) {
			input = append(input, map[string]any{
				"apiVersion": "apps/v1", "kind": "Deployment", "metadata": map[string]any{"name": yamldoc.Text(d, "name")}, "spec": yamldoc.Value(yamldoc.Get(d, "spec")),
			})
		}
		list, err := json.Marshal(map[string]any{"kind": "List", "items": input})
		check(t, err)
		options := bundler.Options{Version: "999.0.0", Force: true, Stdin: bytes.NewReader(list)}
		options.From, options.To = []string{"-"}, to
		if errors := told(bundler.Generate(t.Context(), options).Problems, false); errors != "" {
			// The bundle was invalid before.
			if _, err := run(t, "", "lint", dir); err == nil {
				t.Errorf("%s is refused: %s", dir, errors)
			}
			continue
		}
		after, err := yamldoc.ParseOne([]byte(read(t, filepath.Join(to, "manifests", filepath.Base(found[0])))))
		check(t, err)
		for key := range yamldoc.Fields(yamldoc.Get(before, "spec")) {
			if !slices.Contains(generated, key.Value) {
				sameValue(t, before, after, "spec", key.Value)
			}
		}
		survived++
	}
	equal(t, true, survived > 60)
}

func TestCorpusInitListsTheOperator(t *testing.T) {
	for _, dir := range slices.Concat(newest(t, testenv.Corpus(t, "helm-charts")), glob(t, testenv.Corpus(t, "manifests"), "*")) {
		copied := filepath.Join(t.TempDir(), "repository")
		check(t, os.CopyFS(copied, os.DirFS(dir)))
		report := runJSON[lint.Report](t, true, "init", copied)
		if len(report.Packages) != 1 || told(report.Problems, false) != "" {
			t.Errorf("%s lists %v, with %v", dir, listed(report.Packages), report.Problems)
		}
	}
}

//go:build corpus

package compare

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	v1 "k8s.io/apiextensions-api/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/crdify/pkg/config"
	"sigs.k8s.io/crdify/pkg/runner"
	"sigs.k8s.io/yaml"

	"example.com/hubd/internal/format/helm"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
	"example.com/hubd/internal/source/bundle"
	"example.com/hubd/internal/source/chart"
	"example.com/hubd/internal/source/sourcetest"
	"example.com/hubd/internal/source/tree"
	"example.com/hubd/internal/testenv"
)

func TestMain(m *testing.M) {
	helm.ServeIfWorker()
	m.Run()
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A shelved release is one of the corpus, not yet read.
type shelved struct{ version, path string }

// shelf groups the rows of a truth table by package, oldest version first.
func shelf(t *testing.T, archive, table, column string) map[string][]shelved {
	t.Helper()
	packages, root := map[string][]shelved{}, testenv.Corpus(t, archive)
	for _, row := range testenv.Truth(t, table) {
		packages[row[column]] = append(packages[row[column]], shelved{row["version"], filepath.Join(root, row["path"])})
	}
	return packages
}

func TestEveryConsecutivePairOfTheCorpus(t *testing.T) {
	renderer := helm.NewRenderer(model.DefaultLimits())
	defer renderer.Close()
	manifests := map[string][]shelved{}
	paths, err := filepath.Glob(filepath.Join(testenv.Corpus(t, "manifests"), "*", "*"))
	check(t, err)
	for _, path := range paths {
		manifests[filepath.Dir(path)] = append(manifests[filepath.Dir(path)], shelved{filepath.Base(path), path})
	}

	for method, packages := range map[model.Method]map[string][]shelved{
		model.MethodOLM:      shelf(t, "olm-bundles-1", "olm-bundles.tsv", "package"),
		model.MethodHelm:     shelf(t, "helm-charts", "helm.tsv", "chart"),
		model.MethodManifest: manifests,
	} {
		counts := map[Verdict]int{}
		for _, name := range slices.Sorted(maps.Keys(packages)) {
			env, files := sourcetest.Env(t, model.Source{}), &source.MemoryFiles{}
			env.Files, env.Charts = files, renderer
			slices.SortStableFunc(packages[name], func(a, b shelved) int { return model.CompareVersions(a.version, b.version) })
			var from *model.Release
			for _, s := range packages[name] {
				to := readShelved(t, env, files, method, s)
				if from != nil && to != nil {
					report, err := Releases(t.Context(), from, to, files.Open)
					check(t, err)
					if counts[report.Verdict]++; report.Verdict == Unknown {
						t.Logf("%s, from %s: %v", s.path, from.Version, report.Changes[0])
					}
					if report.Verdict == Safe && len(from.Unknown)+len(to.Unknown) > 0 && from.Digest != to.Digest {
						t.Errorf("%s: safe, though %v %v", s.path, from.Unknown, to.Unknown)
					}
				}
				if to != nil {
					from = to
				}
			}
		}
		t.Logf("%s: %v", method, counts)
		if counts[Safe]+counts[Review] == 0 || counts[Breaking] == 0 {
			t.Errorf("%s: the verdicts do not tell pairs apart: %v", method, counts)
		}
	}
}

func readShelved(t *testing.T, env *source.Env, files *source.MemoryFiles, method model.Method, s shelved) *model.Release {
	t.Helper()
	folder, err := tree.FromDir(s.path, env.Limits.File)
	check(t, err)
	var result source.Result
	switch method {
	case model.MethodOLM:
		result, err = bundle.NewReader(env).Read(folder, ".")
	case model.MethodHelm:
		result, err = chart.FolderItem(env, folder, ".").Read(t.Context())
	case model.MethodManifest:
		data, err := folder.Read(folder.Files[0])
		check(t, err)
		return releaseOf(t, files, string(data))
	}
	if err != nil {
		t.Logf("left out %s: %v", s.path, err)
	}
	return result.Release
}

// crdify, which OLM v1 runs before an upgrade, is too slow to answer requests
// and passes over removed versions, but is a second opinion on schemas.
func TestNothingThatCrdifyRefusesIsSafe(t *testing.T) {
	settings := &config.Config{UnhandledEnforcement: config.EnforcementPolicyNone, Conversion: config.ConversionPolicyIgnore}
	for _, name := range []string{"description", "pattern", "nullable", "oneOf"} {
		settings.Validations = append(settings.Validations, config.ValidationConfig{Name: name, Enforcement: config.EnforcementPolicyNone})
	}
	settings.Validations = append(settings.Validations, config.ValidationConfig{
		Name: "enum", Enforcement: config.EnforcementPolicyError, Configuration: map[string]any{"additionPolicy": "Allow"},
	})
	crdify, err := runner.New(settings, runner.DefaultRegistry())
	check(t, err)

	refused := 0
	for _, releases := range shelf(t, "olm-bundles-1", "olm-bundles.tsv", "package") {
		slices.SortStableFunc(releases, func(a, b shelved) int { return model.CompareVersions(a.version, b.version) })
		oldest, newest := releases[0].path, releases[len(releases)-1].path
		paths, err := filepath.Glob(filepath.Join(oldest, "manifests", "*"))
		check(t, err)
		for _, path := range paths {
			before, a := typedCRD(path)
			after, b := typedCRD(filepath.Join(newest, "manifests", filepath.Base(path)))
			if a == nil || b == nil {
				continue
			}
			results := crdify.Run(a, b)
			results.ServedVersionValidation = nil
			if !results.HasFailures() {
				continue
			}
			refused++
			if report, err := CRDs(before, after); err != nil || report.Verdict == Safe {
				t.Errorf("%s to %s: %v %v, but crdify says:\n%s", path, newest, report.Verdict, err, results.RenderPlainText())
			}
		}
	}
	if t.Logf("crdify refused %d", refused); refused == 0 {
		t.Error("crdify refused nothing")
	}
}

// typedCRD returns nil for what crdify cannot take, or takes long over.
func typedCRD(path string) ([]byte, *v1.CustomResourceDefinition) {
	var crd v1.CustomResourceDefinition
	data, err := os.ReadFile(path)
	if err != nil || len(data) > 200<<10 || yaml.Unmarshal(data, &crd) != nil || crd.APIVersion != "apiextensions.k8s.io/v1" ||
		slices.ContainsFunc(crd.Spec.Versions, func(v v1.CustomResourceDefinitionVersion) bool { return v.Schema == nil }) {
		return nil, nil
	}
	return data, &crd
}

func BenchmarkLargestCRD(b *testing.B) {
	before := testenv.LargestManifest(b)
	after := bytes.ReplaceAll(before, []byte("type: boolean"), []byte("type: string"))
	asJSON := func(data []byte) []byte {
		data, err := yaml.YAMLToJSON(data)
		check(b, err)
		return data
	}
	for name, files := range map[string][2][]byte{"yaml": {before, after}, "json": {asJSON(before), asJSON(after)}} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if report, err := CRDs(files[0], files[1]); err != nil || report.Verdict != Breaking {
					b.Fatal(report.Verdict, err)
				}
			}
		})
	}
}

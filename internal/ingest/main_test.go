package ingest_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"example.com/hubd/internal/hubtest"
	"example.com/hubd/internal/model"
)

func TestMain(m *testing.M) { os.Exit(hubtest.Main(m)) }

// bundle returns the files of an OLM bundle in dir, which runs image.
func bundle(dir, version, image string) map[string]string {
	const name = "widget"
	return map[string]string{
		dir + "/metadata/annotations.yaml": `annotations:
  operators.operatorframework.io.bundle.package.v1: ` + name + `
  operators.operatorframework.io.bundle.channels.v1: stable
`,
		dir + "/manifests/csv.yaml": fmt.Sprintf(`apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata: {name: %[1]s.v%[2]s}
spec:
  version: %[2]s
  installModes: [{type: AllNamespaces, supported: true}]
  install:
    strategy: deployment
    spec:
      deployments: [{name: %[1]s, spec: {template: {spec: {containers: [{name: manager, image: "%[3]s"}]}}}}]
`, name, version, image),
	}
}

// history describes a package's releases, highest first, with their marks.
func history(h *hubtest.Hub, ref string) string {
	p := hubtest.JSON[model.Package](h, "/packages/"+ref)
	var words []string
	for _, r := range p.Releases {
		word := r.Version
		if r.Version == p.Latest {
			word += "(latest)"
		}
		if r.Withdrawn {
			word += "(withdrawn)"
		}
		if r.Republished {
			word += "(republished)"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func wantHistory(t *testing.T, h *hubtest.Hub, ref, want string) {
	t.Helper()
	if got := history(h, ref); got != want {
		t.Fatalf("%s:\n got %s\nwant %s", ref, got, want)
	}
}

// wantState checks a source's state, and the codes of its problems but for
// those about upgrade graphs, which these bundles do not have.
func wantState(t *testing.T, h *hubtest.Hub, state model.SourceState, codes ...model.Code) {
	t.Helper()
	const source = "s"
	status := hubtest.JSON[model.SourceStatus](h, "/sources/"+source)
	var got []model.Code
	for _, p := range status.Problems {
		if p.Code != model.CodeInvalidGraph {
			got = append(got, p.Code)
		}
	}
	if status.State != state || fmt.Sprint(got) != fmt.Sprint(codes) {
		t.Fatalf("%s is %s with %v; want %s with %v", source, status.State, status.Problems, state, codes)
	}
}

func lookup(h *hubtest.Hub, query string) string {
	return fmt.Sprint(hubtest.JSON[struct{ Items []model.Match }](h, "/lookup?"+query).Items)
}

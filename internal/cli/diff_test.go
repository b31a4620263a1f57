package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/hubd/internal/format/helm"
)

func TestMain(m *testing.M) {
	helm.ServeIfWorker()
	m.Run()
}

// writeWidget writes one version of an operator in each form that diff reads.
func writeWidget(t *testing.T, dir, version, sizeType string) {
	t.Helper()
	crd := `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.example.com},
  spec: {versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {properties: {size: {type: ` + sizeType + `}}}}}]}}`
	csv := "{apiVersion: operators.coreos.com/v1alpha1, kind: ClusterServiceVersion, metadata: {name: widget}, spec: {version: " + version + "}}"
	chart := helm.Files{
		"Chart.yaml":         []byte("{apiVersion: v2, name: widget, version: " + version + "}"),
		"templates/crd.yaml": []byte("# {{ .Chart.Name }}\n" + crd),
	}
	archive, err := helm.Pack("widget", chart)
	if err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string]string{
		"crd.yaml":                         "\uFEFF" + strings.ReplaceAll(crd, "\n", "\r\n"),
		"manifests/nested/CRD.YML":         crd,
		"chart.tgz":                        string(archive),
		"chart/Chart.yaml":                 string(chart["Chart.yaml"]),
		"chart/templates/crd.yaml":         string(chart["templates/crd.yaml"]),
		"bundle/manifests/crd.yaml":        crd,
		"bundle/manifests/csv.yaml":        csv,
		"bundle/metadata/annotations.yaml": "annotations: {operators.operatorframework.io.bundle.package.v1: widget, operators.operatorframework.io.bundle.channels.v1: stable}",
		"broken.yaml":                      crd + "\n---\nkind: [",
		"notes.txt":                        "Widgets.",
	} {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
}

func TestDiff(t *testing.T) {
	hub := widgetHub(t)
	t.Chdir(t.TempDir())
	writeWidget(t, "old", "1.0.0", "integer")
	writeWidget(t, "new", "2.0.0", "string")
	const retyped = "v1: size changed type from integer to string"
	type run struct {
		args   string
		status int
		says   string
	}
	runs := []run{
		{"old/crd.yaml new/crd.yaml --fail-on never", 0, "Verdict: breaking"},
		{"old/crd.yaml new/crd.yaml -o json", 2, `"path": "v1/size"`},
		{"old/crd.yaml old/broken.yaml", 2, "Verdict: unknown"},
		{"old/crd.yaml old/broken.yaml --fail-on breaking", 0, "broken.yaml:4: not valid YAML"},
		{"old/crd.yaml new/crd.yaml --fail-on safe", 1, "--fail-on takes"},
		{"old/crd.yaml absent.yaml", 1, "absent.yaml: no such file"},
		{"old/crd.yaml old/notes.txt", 1, "no Kubernetes objects"},
		{"old/bundle .", 1, "several bundles"},
		{"HUB widget 1.0.0", 1, "give --method"},
		{"HUB widget 1.0.0 latest", 1, "several packages"},
		{"HUB widget 1.0.0 9.0.0 --method olm", 1, "it has v2.0.0, v1.0.0"},
		{"HUB main/helm/widget@1.0.0 new/chart", 2, "it registers its own"},
	}
	for _, form := range []string{"crd.yaml", "manifests", "chart", "chart.tgz", "bundle", "bundle/manifests"} {
		runs = append(runs, run{fmt.Sprintf("old/%s new/%[1]s", form), 2, retyped}, run{"old/crd.yaml old/" + form, 0, "No changes."})
	}
	for _, r := range runs {
		stdout, stderr, err := execute(t, hub, "diff "+r.args)
		status := 0
		if verdict, ok := errors.AsType[verdictError](err); ok {
			status = verdict.ExitCode()
		} else if err != nil {
			status = 1
		}
		if status != r.status || !strings.Contains(stdout+stderr, r.says) {
			t.Errorf("diff %s: want status %d and %q; got %d\n%s%s", r.args, r.status, r.says, status, stdout, stderr)
		}
	}
}

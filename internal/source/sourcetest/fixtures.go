package sourcetest

import (
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/hubd/internal/source"
)

// Files holds content by path.
type Files = map[string]string

// Merge returns all of the files. The last of one path wins.
func Merge(sets ...Files) Files {
	merged := Files{}
	for _, files := range sets {
		maps.Copy(merged, files)
	}
	return merged
}

// Write puts files below dir, and returns dir.
func Write(t testing.TB, dir string, files Files) string {
	t.Helper()
	for name, content := range files {
		name = filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// CRD returns the definition of names.example.com.
func CRD(name string) string {
	return fmt.Sprintf(`apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[1]ss.example.com}
spec:
  group: example.com
  names: {kind: %[2]s, plural: %[1]ss}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
`, name, strings.ToUpper(name[:1])+name[1:])
}

// Controller returns a Deployment that runs registry.example.com/name:version, with its permissions.
func Controller(name, version string) string {
	return fmt.Sprintf(`apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: %[1]s}
roleRef: {kind: ClusterRole, name: view}
subjects: [{kind: ServiceAccount, name: %[1]s, namespace: default}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: %[1]s}
spec:
  template:
    spec:
      containers: [{name: manager, image: "registry.example.com/%[1]s:%[2]s"}]
`, name, version)
}

// Manifest returns one file that installs an operator.
func Manifest(name, version string) string { return CRD(name) + "---\n" + Controller(name, version) }

// Chart returns a chart's files, in dir.
func Chart(dir, name, version string) Files {
	return Files{
		path.Join(dir, "Chart.yaml"):              fmt.Sprintf("apiVersion: v2\nname: %s\nversion: %s\n", name, version),
		path.Join(dir, "templates/operator.yaml"): Manifest(name, version),
	}
}

// CSV returns a ClusterServiceVersion that ends in its spec, so that fields can be added.
func CSV(name, version string) string {
	return fmt.Sprintf(`apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: %[1]s.v%[2]s
spec:
  version: %[2]s
  customresourcedefinitions:
    owned: [{name: %[1]ss.example.com, version: v1}]
  install:
    spec:
      deployments:
        - name: %[1]s
          spec: {template: {spec: {containers: [{name: manager, image: "registry.example.com/%[1]s:%[2]s"}]}}}
`, name, version)
}

// Bundle returns a bundle of the channel "stable", in dir. Its CSV is manifests/csv.yaml.
func Bundle(dir, name, version string) Files {
	const prefix = "\n  operators.operatorframework.io.bundle."
	return Files{
		path.Join(dir, "manifests/csv.yaml"):        CSV(name, version),
		path.Join(dir, "manifests/crd.yaml"):        CRD(name),
		path.Join(dir, "metadata/annotations.yaml"): "annotations:" + prefix + "package.v1: " + name + prefix + "channels.v1: stable\n",
	}
}

// Expect fails the test unless c holds just what want lists, in any order: a
// release as "method/name version", a problem as "code path", and "partial".
func Expect(t testing.TB, c *source.Contents, want ...string) {
	t.Helper()
	var got []string
	for _, r := range c.Releases {
		got = append(got, fmt.Sprint(r.Method, "/", r.Name, " ", r.Version))
	}
	for _, p := range c.Problems {
		got = append(got, strings.TrimSpace(fmt.Sprint(p.Code, " ", p.Path)))
	}
	if c.Partial {
		got = append(got, "partial")
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got))); diff != "" {
		t.Fatalf("the source's contents (-want +got):\n%sproblems: %v", diff, c.Problems)
	}
}

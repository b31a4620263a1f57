// Package generate makes any number of small operators, as OLM bundles and as
// Helm charts. No two releases have the same content, and the same arguments
// always give the same bytes.
package generate

import (
	"fmt"
	"maps"
	"strings"

	"example.com/hubd/internal/source/chart/charttest"
)

// Name is the name of the nth package with a prefix, which must be lower-case letters.
func Name(prefix string, n int) string { return fmt.Sprintf("%s-%d", prefix, n) }

// Version is a package's nth version, counting from 0.
func Version(n int) string { return fmt.Sprintf("1.%d.0", n) }

// Bundles returns the files, by path, of a repository of packages with versions bundles each.
func Bundles(prefix string, packages, versions int) map[string]string {
	files := map[string]string{}
	for p := range packages {
		for v := range versions {
			maps.Copy(files, Bundle(Name(prefix, p), v))
		}
	}
	return files
}

// Bundle returns the files, by path, of a package's nth bundle, which replaces
// the one before it. They lie in operators/name/version.
func Bundle(name string, n int) map[string]string {
	var replaces string
	if n > 0 {
		replaces = "  replaces: " + name + ".v" + Version(n-1) + "\n"
	}
	dir := "operators/" + name + "/" + Version(n) + "/"
	return map[string]string{
		dir + "manifests/csv.yaml":        fill(csv, name, n) + replaces,
		dir + "manifests/crd.yaml":        fill(crd, name, n),
		dir + "metadata/annotations.yaml": fill(annotations, name, n),
	}
}

// Charts returns packages charts in versions versions each, for [charttest.Serve].
func Charts(prefix string, packages, versions int) (charts []charttest.Chart) {
	for p := range packages {
		for v := range versions {
			charts = append(charts, Chart(Name(prefix, p), v))
		}
	}
	return charts
}

// Chart returns a package's nth chart. It has the CRD and the image of the nth bundle.
func Chart(name string, n int) charttest.Chart {
	return charttest.New(name, Version(n)).With("crds/crd.yaml", fill(crd, name, n)).With("templates/rbac.yaml", fill(role, name, n))
}

func fill(template, name string, n int) string {
	lower := strings.ReplaceAll(name, "-", "")
	return strings.NewReplacer(
		"$name", name, "$version", Version(n), "$plural", lower+"s", "$kind", strings.ToUpper(lower[:1])+lower[1:],
	).Replace(template)
}

const annotations = `annotations:
  operators.operatorframework.io.bundle.mediatype.v1: registry+v1
  operators.operatorframework.io.bundle.manifests.v1: manifests/
  operators.operatorframework.io.bundle.metadata.v1: metadata/
  operators.operatorframework.io.bundle.package.v1: $name
  operators.operatorframework.io.bundle.channels.v1: stable
  operators.operatorframework.io.bundle.channel.default.v1: stable
`

const crd = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: $plural.example.com
spec:
  group: example.com
  names: {kind: $kind, plural: $plural}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          description: A $kind, as of $version.
          properties:
            spec:
              type: object
              properties:
                replicas: {type: integer, minimum: 1}
`

const role = `apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: $name
rules:
  - apiGroups: [example.com]
    resources: [$plural]
    verbs: [get, list, watch, update]
`

const csv = `apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: $name.v$version
  annotations:
    categories: Database
    description: Runs $name.
spec:
  displayName: $kind Operator
  description: Runs and upgrades $name on Kubernetes.
  version: $version
  maturity: stable
  keywords: [$name, generated]
  provider: {name: Example}
  maintainers: [{name: The $name team, email: team@example.com}]
  installModes:
    - {type: OwnNamespace, supported: true}
    - {type: AllNamespaces, supported: true}
  customresourcedefinitions:
    owned:
      - {name: $plural.example.com, kind: $kind, version: v1}
  install:
    strategy: deployment
    spec:
      clusterPermissions:
        - serviceAccountName: $name
          rules:
            - apiGroups: [example.com]
              resources: [$plural]
              verbs: [get, list, watch, update]
      deployments:
        - name: $name
          spec:
            selector:
              matchLabels: {app: $name}
            template:
              metadata:
                labels: {app: $name}
              spec:
                serviceAccountName: $name
                containers:
                  - name: manager
                    image: registry.example.com/$name:$version
`

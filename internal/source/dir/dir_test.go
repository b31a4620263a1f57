package dir_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/hubd/internal/format/helm"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source/chart/charttest"
	"example.com/hubd/internal/source/dir"
	"example.com/hubd/internal/source/sourcetest"
)

type files = sourcetest.Files

var (
	bundle, chart, csv        = sourcetest.Bundle, sourcetest.Chart, sourcetest.CSV
	manifest, crd, controller = sourcetest.Manifest, sourcetest.CRD, sourcetest.Controller
	merge                     = sourcetest.Merge
)

func TestMain(m *testing.M) {
	helm.ServeIfWorker()
	m.Run()
}

const legacyPackage = "packageName: widget\nchannels: [{name: alpha, currentCSV: widget.v1.1.0}]\n"

const catalog = `schema: olm.package
name: awl
defaultChannel: stable
---
schema: olm.channel
package: awl
name: stable
entries: [{name: awl.v1.1.0}]
---
schema: olm.bundle
package: awl
name: awl.v1.1.0
image: registry.example.com/awl:1.1.0
properties: [{type: olm.package, value: {packageName: awl, version: 1.1.0}}]
`

func TestLayouts(t *testing.T) {
	widget := func(dir string) files { return bundle(dir, "widget", "1.0.0") }
	for name, c := range map[string]struct {
		files files
		path  string
		want  string
	}{
		"nothing":              {files: files{"README.md": "", "config.yaml": "a: b"}, want: "nothing-found ."},
		"a bundle at the root": {files: widget("."), want: "olm/widget 1.0.0"},
		"tests and examples": {
			files: merge(widget("bundle"), bundle("test/bundle", "a", "1.0.0"), chart("examples/b", "b", "1.0.0"), chart(".github/c", "c", "1.0.0")),
			want:  "olm/widget 1.0.0",
		},
		"examples, when asked for":  {files: widget("examples/a"), path: "examples", want: "olm/widget 1.0.0"},
		"a package called like one": {files: merge(widget("operators/sample/1.0.0"), files{"operators/sample/ci.yaml": ""}), want: "olm/widget 1.0.0"},
		"a Helm-based operator":     {files: merge(widget("bundle"), chart("helm-charts/app", "app", "0.1.0"), files{"watches.yaml": "[]"}), want: "olm/widget 1.0.0"},
		"subcharts":                 {files: merge(chart("a", "a", "1.0.0"), chart("a/charts/b", "b", "1.0.0")), want: "helm/a 1.0.0"},
		"Kubebuilder": {
			files: merge(widget("bundle"), files{
				"dist/install.yaml":           manifest("widget", "1.0.0"),
				"config/manager/manager.yaml": controller("widget", "latest"), "config/manager/kustomization.yaml": "resources: []",
				"config/manifests/bases/widget.clusterserviceversion.yaml": csv("widget", "0.0.0"),
			}),
			want: "olm/widget 1.0.0, manifest/widget 1.0.0",
		},
		"a manifest beside a chart": {
			files: merge(chart("charts/widget", "widget", "0.3.0"), files{
				"deploy/all.yaml": manifest("widget-operator", "1.0.0"), "deploy/ca.yaml": manifest("issuer", "7.0.0"),
				"config/manager.yaml": controller("widget", "latest"),
			}),
			want: "helm/widget 0.3.0, manifest/widget-operator 1.0.0",
		},
		"a manifest beside a bundle": {
			files: merge(widget("bundle"), files{"config/deploy/manifests.yaml": manifest("widget", "1.0.0")}),
			want:  "olm/widget 1.0.0, manifest/widget 1.0.0",
		},

		"two copies that differ": {
			files: merge(widget("a"), widget("b"), widget("c"), files{"c/manifests/extra.yaml": "kind: Service"}),
			want:  "olm/widget 1.0.0, duplicate-version c",
		},
		"broken bundles": {
			files: merge(widget("a"), widget("b"), widget("c"), widget("d"), widget("e"), files{
				"b/manifests/csv.yaml": "", "c/manifests/second.yaml": csv("widget", "2.0.0"), "d/metadata/annotations.yaml": "annotations: {}",
				"e/manifests/csv.yaml": csv("widget", "latest"), "f/manifests/csv.yaml": csv("widget", "3.0.0"),
			}),
			want: "olm/widget 1.0.0, invalid-bundle b, invalid-bundle c/manifests/second.yaml, invalid-bundle d/metadata/annotations.yaml, invalid-version e, invalid-bundle f",
		},
		"bad cosmetics": {
			files: merge(widget("w/1"), files{
				"w/1/manifests/csv.yaml":         csv("widget", "1.0.0") + "  icon: [{base64data: '!'}]\n  keywords: {}\n",
				"w/1/metadata/dependencies.yaml": "[", "w/ci.yaml": "[",
			}),
			want: "olm/widget 1.0.0, invalid-icon w/1/manifests/csv.yaml, invalid-field w/1/manifests/csv.yaml, invalid-yaml w/1/metadata/dependencies.yaml, invalid-yaml w/ci.yaml",
		},

		"legacy, flat": {
			files: files{"w/p.yaml": legacyPackage, "w/a.yaml": csv("widget", "1.0.0"), "w/b.yaml": csv("widget", "1.1.0"), "w/crd.yaml": crd("widget")},
			want:  "olm/widget 1.0.0, olm/widget 1.1.0",
		},
		"legacy, its package file broken": {
			files: files{"w/w.package.yaml": "[", "w/1.0.0/a.yaml": csv("widget", "1.0.0")},
			want:  "invalid-yaml w/w.package.yaml, partial",
		},
		"a bundle wins over its catalog's copy": {
			files: merge(bundle("bundle", "awl", "1.1.0"), files{"catalog/index.yaml": catalog}),
			want:  "olm/awl 1.1.0",
		},

		"manifests in version folders": {
			files: files{"gizmo/v1.0.0/install.yaml": manifest("a", "9"), "gizmo/1.10/all.yml": manifest("a", "9"), "gizmo/latest/install.yaml": manifest("a", "1.10")},
			want:  "manifest/gizmo v1.0.0, manifest/gizmo 1.10",
		},
		"manifests with versions in their names": {
			files: files{"gizmo/releases/g-1.0.0.yaml": manifest("a", "9"), "gizmo/releases/g-1.1.0-rc.1.yaml": manifest("a", "9")},
			want:  "manifest/gizmo 1.0.0, manifest/gizmo 1.1.0-rc.1",
		},
		"a manifest in parts":        {files: files{"deploy/operator.yaml": controller("widget", "v1.0.0"), "deploy/crds/w.yaml": crd("widget")}, want: "manifest/widget v1.0.0"},
		"one of two manifests":       {files: files{"a.yaml": manifest("a", "1.0.0"), "bb.yaml": manifest("b", "1.0.0")}, path: "bb.yaml", want: "manifest/b 1.0.0"},
		"a manifest with no version": {files: files{"install.yaml": manifest("widget", "latest")}, want: "invalid-version install.yaml"},
		"a manifest that is broken":  {files: files{"w/1.0.0/install.yaml": "<html>"}, want: "invalid-manifest w/1.0.0/install.yaml"},
		"a controller with no name of its own": {
			files: files{"all.yaml": strings.ReplaceAll(manifest("controller", "1.0.0"), "{name: controller}", "{name: controller, namespace: widget-system}")},
			want:  "manifest/widget 1.0.0",
		},
		"a channel file rules its folder": {
			files: merge(widget("w/bundle"), bundle("w/old", "widget", "0.1.0"), bundle("g", "gadget", "1.0.0"),
				files{"w/hubd.yaml": "{apiVersion: hubd/v1, kind: Operator, name: w, install: {olm: {bundle: bundle}}}"}),
			want: "olm/w 1.0.0, olm/gadget 1.0.0",
		},
	} {
		t.Run(name, func(t *testing.T) {
			for _, save := range []func(string) string{strings.Clone, func(s string) string { return "\uFEFF" + strings.ReplaceAll(s, "\n", "\r\n") }} {
				saved := files{}
				for path, content := range c.files {
					saved[path] = save(content)
				}
				env := charttest.Env(t, model.Source{URL: sourcetest.Write(t, t.TempDir(), saved), Path: c.path})
				sourcetest.Expect(t, sourcetest.ReadAll(t, dir.List, env), strings.Split(c.want, ", ")...)
			}
		})
	}
}

func TestRewriteIsSeenAtOnce(t *testing.T) {
	root := sourcetest.Write(t, t.TempDir(), bundle(".", "widget", "1.0.0"))
	env := sourcetest.Env(t, model.Source{URL: "file://" + root})
	first := sourcetest.ReadAll(t, dir.List, env)
	sourcetest.Write(t, root, bundle(".", "widget", "1.0.1")) // the same size, and perhaps the same time
	if listing, err := dir.List(t.Context(), env, first.Cursor); err != nil || listing.Unchanged {
		t.Error(listing, err)
	}
}

func TestLinks(t *testing.T) {
	outside := sourcetest.Write(t, t.TempDir(), bundle("secret", "secret", "1.0.0"))
	root := sourcetest.Write(t, t.TempDir(), merge(bundle("w/1.0.0", "widget", "1.0.0"), files{"mount/..2026/install.yaml": manifest("gadget", "2.0.0")}))
	escape, _ := filepath.Rel(root, outside)
	for link, target := range map[string]string{
		"absolute": outside, "relative": escape, "w/latest": "1.0.0", "w/up": "..", "a": "b", "b": "a",
		"mount/..data": "..2026", "mount/install.yaml": "..data/install.yaml", // as the kubelet mounts a ConfigMap
	} {
		if err := os.Symlink(target, filepath.Join(root, link)); err != nil {
			t.Fatal(err)
		}
	}
	sourcetest.Expect(t, sourcetest.ReadAll(t, dir.List, sourcetest.Env(t, model.Source{URL: root})),
		"link-refused absolute", "link-refused relative", "olm/widget 1.0.0", "manifest/gadget 2.0.0")
}

func TestMissingFolderIsNotAnEmptyOne(t *testing.T) {
	root := filepath.Join(t.TempDir(), "gone")
	_, err := dir.List(t.Context(), sourcetest.Env(t, model.Source{URL: root}), "")
	if err == nil || !model.AsProblem(err, "", "").Transient || strings.Contains(err.Error(), root) {
		t.Error(err)
	}
}

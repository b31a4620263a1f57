package author_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/hubd/internal/format/helm"
	"example.com/hubd/internal/testenv"
)

const header = "apiVersion: hubd/v1\nkind: Operator\nname: widget\n"

func lineOf(t *testing.T, name, text string) string {
	t.Helper()
	before, _, found := strings.Cut(read(t, name), text)
	equal(t, true, found)
	return fmt.Sprint(name, ":", strings.Count(before, "\n")+1, ": ")
}

func TestLintListsWhatTheHubDoes(t *testing.T) {
	for _, name := range slices.Concat(testenv.Cases(t, "dir"), testenv.Cases(t, "olm-catalog")) {
		input, expect := testenv.Case(t, name)
		output, _ := run(t, "", "lint", input)
		for _, p := range expect.Packages {
			contains(t, strings.Join(strings.Fields(output), " "), fmt.Sprintf("%s %s %s %d ", p.Name, p.Method, p.Latest, len(p.Versions)))
		}
	}
}

func TestLintTakesEachKindOfPath(t *testing.T) {
	inFolder(t, chart("chart", "widget", "0.3.0"))
	packed := helm.Files{}
	for name, text := range snapshot(t, "chart") {
		packed[name] = []byte(text)
	}
	archive, err := helm.Pack("widget", packed)
	check(t, err)
	channel := header + "releases: [{version: 2.0, install: {manifest: {path: ../deploy/install.yaml}}}]\n"
	write(t, files{"deploy/install.yaml": install, "widget.tgz": string(archive), "other.yaml": strings.ReplaceAll(channel, "../", "")})
	bundle(t, "deploy")
	for want, paths := range map[string][]string{
		"helm widget 0.3.0":              {"chart", "chart/Chart.yaml", "widget.tgz"},
		"olm widget-operator 1.0.0":      {"bundle", "bundle/manifests", csvFile, "bundle/metadata/annotations.yaml"},
		"manifest widget-operator 1.0.0": {"deploy", "deploy/install.yaml"},
		"manifest widget 2.0":            {"other.yaml"},
	} {
		for _, path := range paths {
			equal(t, []string{want}, listed(linted(t, true, path).Packages))
		}
	}
	equal(t, []string{"helm widget 0.3.0", "manifest widget-operator 1.0.0", "olm widget-operator 1.0.0"}, listed(linted(t, true).Packages))
	linted(t, true, "chart", "--strict")
	linted(t, false, "bundle", "--strict")
}

func TestLintPointsAtTheLine(t *testing.T) {
	const crdFile = "bundle/manifests/widgets.example.com.crd.yaml"
	for _, c := range []struct{ file, old, with, at, want string }{
		{csvFile, "  version: 1.0.0\n", "  version: 1.0.0\n  minKubeVersion: soon\n", "minKubeVersion", "csv.Spec.MinKubeVersion has an invalid value"},
		{csvFile, "  version: 1.0.0\n", "  version: 1.0.0\n  keywords: widget\n", "keywords", "spec.keywords: OLM expects slice"},
		{csvFile, "  version: 1.0.0\n", "  version: 1.0.0\n  replaces: widget-operator.v1.0.0\n", "replaces", "the bundle replaces itself"},
		{csvFile, "alm-examples: '[]'", "alm-examples: '[{'", "alm-examples", "invalid example"},
		{csvFile, "      kind: Widget", "      kind: Wodget", "owned:", "owned CRD"},
		{csvFile, "deploymentName: widget-operator", "deploymentName: absent", "- admissionReviewVersions", "webhook check.example.com: the bundle has no deployment"},
		{crdFile, "scope: Namespaced", "scope: Everywhere", "scope", "spec.scope: Unsupported value"},
		{crdFile, "    storage: true\n", "    storage: true\n---\nkind: Secret\n", "kind: Secret", "OLM reads only the first object"},
		{"bundle/manifests/widget-webhook.service.yaml", "kind: Service", "kind: Ingress", "kind:", "OLM cannot install the kind Ingress"},
	} {
		inFolder(t, files{"install.yaml": install})
		bundle(t, "install.yaml")
		edit(t, c.file, c.old, c.with)
		contains(t, told(linted(t, false).Problems, false), lineOf(t, c.file, c.at)+c.want)
	}
}

func TestLintFailsOnNothing(t *testing.T) {
	inFolder(t, files{"empty/README.md": "", "notes.yaml": "a: b\n", "crd.yaml": gadgetCRD, "bad/hubd.yaml": header + "instal: {}\n"})
	for path, want := range map[string]string{"empty": "was found", "notes.yaml": "no Kubernetes object", "crd.yaml": "runs no controller", "bad": "bad/hubd.yaml:"} {
		contains(t, told(linted(t, false, path).Problems, false), want)
	}
	_, err := run(t, "", "lint", "absent")
	contains(t, fmt.Sprint(err), "absent: there is no such file")
}

func TestLintLeavesAddressesUnchecked(t *testing.T) {
	inFolder(t, files{"hubd.yaml": header + "releases: [{version: 1.0.0, install: {manifest: {url: 'https://example.com/install.yaml'}}}]\n"})
	equal(t, []string{"https://example.com/install.yaml"}, linted(t, true, "--strict").Unchecked)
}

func TestLintReadsTagsAndTheNextOne(t *testing.T) {
	inFolder(t, chart("chart", "widget", "0.1.0"))
	git(t, "init")
	write(t, files{"install.yaml": "kind: [", ".gitignore": "dist/\n"})
	release(t, "v0.9.0")
	write(t, chart("chart", "widget", "0.2.0"))
	write(t, files{"install.yaml": install})
	release(t, "v1.0.0")
	write(t, files{"hubd.yaml": header + "install:\n  manifest: {path: install.yaml}\n  helm: {path: chart}\n"})

	report := linted(t, true)
	equal(t, []string{"helm widget 0.2.0 0.1.0", "manifest widget 1.0.0"}, listed(report.Packages))
	equal(t, nil, report.Unreleased)
	contains(t, told(report.Problems, true), "v0.9.0:install.yaml:1: not valid YAML")

	write(t, chart("chart", "widget", "0.3.0"))
	edit(t, "install.yaml", "operator:1.0.0", "operator:latest")
	equal(t, []string{"helm widget 0.3.0", "manifest widget"}, listed(linted(t, true, "hubd.yaml").Unreleased))

	write(t, files{"install.yaml": "a: b\nkind: ["})
	release(t, "v1.1.0")
	errors := told(linted(t, false).Problems, false)
	equal(t, 1, strings.Count(errors, "\n"))
	equal(t, true, strings.HasPrefix(errors, "install.yaml:2: "))

	check(t, os.Remove("install.yaml"))
	write(t, files{"dist/install.yaml": install, "hubd.yaml": header + "install:\n  manifest: {path: dist/install.yaml}\n"})
	contains(t, told(linted(t, false).Problems, false), "hubd.yaml:5: install.manifest.path: the next tag would not hold dist/install.yaml")
}

func TestLintValidatesTheUntaggedBundle(t *testing.T) {
	inFolder(t, files{"hack/input.yaml": install})
	git(t, "init")
	bundle(t, "hack")
	release(t, "v1.0.0")
	bundle(t, "hack", "--version", "1.1.0")
	report := linted(t, true)
	equal(t, []string{"olm widget-operator 1.0.0", "olm widget-operator 1.1.0"}, slices.Concat(listed(report.Packages), listed(report.Unreleased)))
	edit(t, csvFile, "  displayName: Widget Operator\n", "")
	contains(t, told(linted(t, false).Problems, false), csvFile, "DisplayName")
}

func TestLintPassesOverSupersededBundles(t *testing.T) {
	inFolder(t, files{"hack/input.yaml": install})
	for _, version := range []string{"1.0.0", "1.1.0"} {
		bundle(t, "hack", "--to", "${version}", "--version", version)
	}
	edit(t, "1.0.0/manifests/widgets.example.com.crd.yaml", "Namespaced", "Everywhere")
	linted(t, true)
	linted(t, false, "--every-bundle")
	linted(t, false, "1.0.0")
}

func TestLintPrintsOnlyItsReport(t *testing.T) {
	inFolder(t, files{"install.yaml": install})
	bundle(t, "install.yaml")
	edit(t, csvFile, "displayName: Widget Operator", "displayName: 2048")
	stray, err := os.Create(filepath.Join(t.TempDir(), "stdout"))
	check(t, err)
	defer func(stdout *os.File) { os.Stdout = stdout }(os.Stdout)
	os.Stdout = stray
	contains(t, told(linted(t, true, "bundle").Problems, true), "spec.displayName: OLM expects string, and finds number")
	check(t, stray.Close())
	equal(t, "", read(t, stray.Name()))
}

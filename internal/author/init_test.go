package author_test

import (
	"fmt"
	"strings"
	"testing"

	"example.com/hubd/internal/author/lint"
)

func initialized(t *testing.T, args ...string) lint.Report {
	t.Helper()
	report := runJSON[lint.Report](t, true, append([]string{"init"}, args...)...)
	equal(t, "", told(report.Problems, false))
	return report
}

func TestInitFindsEachMethod(t *testing.T) {
	inFolder(t, chart("charts/widget-operator", "widget-operator", "0.1.0"))
	git(t, "init")
	git(t, "remote", "add", "origin", "https://user:secret@git.example.com/team/widgets.git")
	write(t, files{
		"charts/dashboard/Chart.yaml": "apiVersion: v2\nname: dashboard\nversion: 1.0.0\n",
		"dist/install.yaml":           edited(t, install, "operator:1.0.0", "operator:latest"),
		"test/install.yaml":           install,
		"README.md":                   "# Widgets\n",
		"LICENSE":                     "\n   Apache License\n   Version 2.0, January 2004\n",
		"docs/logo.svg":               `<svg xmlns="http://www.w3.org/2000/svg"/>`,
	})
	bundle(t, "dist", "--version", "1.0.0")
	report := initialized(t)
	equal(t, []string{"helm widget-operator 0.1.0", "manifest widget-operator", "olm widget-operator 1.0.0"}, listed(report.Unreleased))
	contains(t, told(report.Problems, true), "charts/dashboard: the helm package dashboard is not in the file")
	contains(t, read(t, "hubd.yaml"), "name: widget-operator\n", "description: Runs widgets.\n", "license: Apache-2.0\n", "icon: docs/logo.svg\n",
		"url: https://git.example.com/team/widgets\n", "path: dist/install.yaml\n", "bundle: bundle\n", "# maintainers:")

	release(t, "v1.0.0")
	equal(t, []string{"helm widget-operator 0.1.0", "manifest widget-operator 1.0.0", "olm widget-operator 1.0.0"}, listed(linted(t, true).Packages))
}

func TestInitListsVersionsThatLieSideBySide(t *testing.T) {
	for _, layout := range []string{"releases/%s/install.yaml", "releases/widget-%s.yaml"} {
		inFolder(t, files{fmt.Sprintf(layout, "1.9.0"): install, fmt.Sprintf(layout, "1.10.0"): edited(t, install, ":1.0.0", ":1.10.0")})
		git(t, "init")
		equal(t, []string{"manifest widget 1.10.0 1.9.0"}, listed(initialized(t, "--name", "widget").Packages))
	}
}

func TestInitFindsTagPatterns(t *testing.T) {
	inFolder(t, chart("widget/chart", "widget", "0.1.0"))
	write(t, files{"widget/deploy/operator.yaml": edited(t, install, "operator:1.0.0", "operator:latest")})
	git(t, "init")
	release(t, "helm-chart-0.1.0")
	release(t, "widget/v1.0.0")
	equal(t, []string{"helm widget 0.1.0", "manifest widget 1.0.0"}, listed(initialized(t, "widget").Packages))
	contains(t, read(t, "widget/hubd.yaml"), "tags: helm-chart-*", "tags: widget/*", "path: chart\n")
}

func TestInitWithoutGit(t *testing.T) {
	documents := strings.Split(edited(t, install, "operator:1.0.0", "operator:latest"), "---\n")
	inFolder(t, files{"deploy/crds/widget.yaml": documents[1], "deploy/operator.yaml": strings.Join(documents[2:], "---\n")})
	_, err := run(t, "", "init")
	contains(t, fmt.Sprint(err), "--version")
	report := initialized(t, "--version", "v1.10")
	equal(t, []string{"manifest widget-operator 1.10"}, listed(report.Packages))
	equal(t, []string{"widgets.example.com"}, report.Packages[0].CRDs)
}

func TestInitOverwritesNothingUnasked(t *testing.T) {
	inFolder(t, files{"install.yaml": install, "hubd.yaml": "mine"})
	_, err := run(t, "", "init")
	contains(t, fmt.Sprint(err), "--force")
	draft, err := run(t, "", "init", "--dry-run")
	check(t, err)
	equal(t, "mine", read(t, "hubd.yaml"))
	initialized(t, "--force")
	equal(t, draft, read(t, "hubd.yaml"))
}

func TestInitSaysWhyItFindsNothing(t *testing.T) {
	for want, content := range map[string]files{
		"no chart, bundle or install manifest": {"README.md": "# Widgets"},
		"is not a semantic version":            chart("chart", "widget", "soon"),
	} {
		inFolder(t, content)
		_, err := run(t, "", "init")
		contains(t, fmt.Sprint(err), want)
		equal(t, content, snapshot(t, "."))
	}
}

func TestInitWritesWordsAsText(t *testing.T) {
	inFolder(t, files{"install.yaml": install})
	initialized(t, "--name", "on")
	contains(t, read(t, "hubd.yaml"), `name: "on"`)
}

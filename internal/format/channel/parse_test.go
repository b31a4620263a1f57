package channel

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/hubd/internal/model"
)

const (
	header = "apiVersion: hubd/v1\nkind: Operator\nname: widget\n"
	// A release follows this on line 6.
	oneRelease = header + "releases:\n  - {version: 1.0.0, install: {manifest: {url: a.yaml}}}\n"

	everything = header + `displayName: Widget
description: Runs widgets.
keywords: [widget, 3]
categories: [Database]
maturity: stable
capability: Auto Pilot
license: MIT
provider: Example
maintainers: [{name: Team, email: team@example.com, url: "https://example.com"}]
links: [{name: Docs, url: "https://example.com/docs"}]
icon: icon.svg
readme: README.md
deprecation: Use gadget.
crds: [{name: widgets.example.com, kind: Widget, displayName: W, description: A widget., selfRegistered: true, url: crd.yaml}]
defaultChannel: 3.0
install:
  helm: {path: "charts/${version}", tags: "chart-*"}
releases:
  - version: 1.10
  - version: v1.2.0
    channels: [stable, 3.0]
    changelog: News.
    kubeVersion: ">=1.28.0-0"
    deprecation: Old.
    install:
      manifest: {url: install.yaml, sha256: 0000000000000000000000000000000000000000000000000000000000000e00, description: All.}
      helm: {repository: "https://charts.example.com", chart: widget, version: 0.10, values: {replicas: 2}, valuesNote: Two.}
      olm: {bundle: bundle/, catalogImage: registry.example.com/catalog, package: w}
`
)

func TestNumbersStayAsWritten(t *testing.T) {
	f, problems := Parse(FileName, []byte(everything))
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	first, second := f.Releases[0], f.Releases[1]
	got := fmt.Sprintln(first.Version, first.Install.Helm.Path, f.DefaultChannel, second.Channels, second.Install.Helm.Version, second.Install.Manifest.SHA256[60:])
	if want := "1.10 charts/${version} 3.0 [stable 3.0] 0.10 0e00\n"; got != want {
		t.Errorf("got %swant %s", got, want)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	want, _ := Parse(FileName, []byte(everything))
	for name, text := range map[string]string{
		"CRLF and BOM": "\uFEFF" + strings.ReplaceAll(everything, "\n", "\r\n"),
		"letter case":  strings.NewReplacer("displayName", "DisplayName", "releases", "Releases", "sha256", "SHA256").Replace(everything),
		"end markers":  everything + "  -\n---\n",
	} {
		got, problems := Parse(FileName, []byte(text))
		if diff := cmp.Diff(want, got); diff != "" || len(problems) > 0 {
			t.Errorf("%s: %v\n%s", name, problems, diff)
		}
	}
}

// A cost is what a mistake leaves out.
type cost int

const (
	theField cost = iota
	theRelease
	theFile
)

func second(fields string) string { return oneRelease + "  - {version: 2.0.0, " + fields + "}\n" }

const manifest = "install: {manifest: {url: b.yaml}}"

var mistakes = []struct {
	text string
	cost cost
	want string // the first problem, after the file's name
	// beyondSchema marks a mistake that JSON Schema cannot express.
	beyondSchema bool
}{
	{text: "", cost: theFile, want: `: the file is empty`},
	{text: "<html>", cost: theFile, want: `:1: the document: expected fields, found text`},
	{text: header, cost: theFile, want: `:1: there is no way to install the operator (add releases, or a top-level install)`},
	{text: strings.Replace(oneRelease, "v1", "v2", 1), cost: theFile, want: `:1: apiVersion: "hubd/v2" is not valid here (write apiVersion: hubd/v1)`},
	{text: "descripton: a\n" + strings.Replace(oneRelease, "name", "nmae", 1), cost: theFile, want: `:4: nmae: unknown field (did you mean "name"?)`},
	{text: header + manifest + "\nrelases: []", cost: theFile, want: `:5: relases: unknown field (did you mean "releases"?)`},
	{text: header + "releases: 1.0.0", cost: theFile, want: `:4: releases: expected a list, found "1.0.0"`},
	{text: header + "install:\n  olm: {bundel: b}", cost: theFile, want: `:5: install.olm.bundel: unknown field (did you mean "bundle"?)`},
	{text: header + "install:\n  olm: {bundle: b, tags: v}", cost: theFile, want: `:5: install.olm.tags: "v" is not valid here (write one star for the version, like "v*")`},
	{
		text: header + "install:\n  olm:\n    bundle: ${name}", cost: theFile, beyondSchema: true,
		want: `:6: install.olm: it holds an unknown placeholder (use ${version} or ${tag})`,
	},

	{text: second("chanels: [beta], " + manifest), cost: theRelease, want: `:6: releases[1].chanels: unknown field (did you mean "channels"?)`},
	{text: second("channels: beta, " + manifest), cost: theRelease, want: `:6: releases[1].channels: expected a list, found "beta"`},
	{text: second("install: {manifest: {url: b, sha265: c}}"), cost: theRelease, want: `:6: releases[1].install.manifest.sha265: unknown field (did you mean "sha256"?)`},
	{text: second("install: {manifest: {url: b, sha256: c}}"), cost: theRelease, want: `:6: releases[1].install.manifest.sha256: "c" is not a SHA-256 digest: it needs 64 hex digits`},
	{text: second("install: {manifest: b.yaml}"), cost: theRelease, want: `:6: releases[1].install.manifest: expected fields, found text`},
	{text: second("install: {helm: {chart: b}}"), cost: theRelease, want: `:6: releases[1].install.helm: it needs either repository and chart, or path`},
	{text: second("install: {}"), cost: theRelease, want: `:6: releases[1].install: there is no way to install this release (add manifest, helm or olm)`},
	{
		text: strings.Replace(second(manifest), "2.0.0", "latest", 1), cost: theRelease,
		want: `:6: releases[1].version: "latest" is not valid here (write a semantic version, like 1.2.3)`,
	},
	{
		text: strings.Replace(second(manifest), "2.0.0", "1.0.0", 1), cost: theRelease, beyondSchema: true,
		want: `:6: releases[1].version: 1.0.0 is already listed on line 5 (list each version once)`,
	},

	{text: second(manifest) + "keyword: [a]", want: `:7: keyword: unknown field (did you mean "keywords"?)`},
	{text: second(manifest) + "home: a", want: `:7: home: unknown field`},
	{text: second(manifest) + "keywords: a, b", want: `:7: keywords: expected a list, found "a, b"`},
	{text: second(manifest) + "capability: Autopilt", want: `:7: capability: "Autopilt" is not valid here (did you mean "Auto Pilot"?)`},
	{text: second(manifest) + "crds: [{name: widgets}]", want: `:7: crds: a name: "widgets" is not valid here (write it like widgets.example.com)`},
	{text: second("date: 2026-01-01, " + manifest), want: `:6: releases[1].date: unknown field (use one of: version, channels,`},
	{text: second("install: {manifest: {url: b, descripton: c}}"), want: `:6: releases[1].install.manifest.descripton: unknown field (did you mean "description"?)`},
	{text: second("install: {helm: {path: b, values: c}}"), want: `:6: releases[1].install.helm.values: expected fields, as in values.yaml`},
	{text: second("kubeVersion: new, " + manifest), beyondSchema: true, want: `:6: releases[1].kubeVersion: "new" is not valid here`},
}

func TestMistakes(t *testing.T) {
	for _, m := range mistakes {
		f, problems := Parse(FileName, []byte(m.text))
		got := theFile
		if f != nil {
			got = theField + cost(2-len(f.Releases))
		}
		if len(problems) == 0 || !strings.HasPrefix(problems[0].Error(), FileName+m.want) || got != m.cost || problems[0].Warning != (got == theField) {
			t.Errorf("%s\ngot cost %d and %v\nwant cost %d and %s", m.text, got, problems, m.cost, m.want)
		}
	}
}

func TestTags(t *testing.T) {
	for _, c := range [][4]string{ // pattern, tag, version, name
		{"", "v1.2.3-rc.1", "v1.2.3-rc.1", ""},
		{"", "v1.2", "", ""},
		{"", "widget/v1.2.3", "", ""},
		{"v*", "v1.2", "1.2", ""},
		{"release-*", "release-1.2.3", "1.2.3", ""},
		{"operators/widget/v*", "operators/widget/v1.2.3", "1.2.3", "widget"},
		{"widget-*", "widget-chart-1.2.3", "", "widget"},
		{"csv-v*-ga", "csv-v1.2.3-ga", "1.2.3", "csv"},
		{"csv*", "csv1.2.3", "1.2.3", "csv"},
	} {
		version, ok := MatchTag(c[0], c[1])
		if name := NameInTags(c[0]); ok != (c[2] != "") || ok && version != c[2] || name != c[3] {
			t.Errorf("%q: got %q, %t and %q", c, version, ok, name)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(everything))
	for _, m := range mistakes {
		f.Add([]byte(m.text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		file, problems := Parse(FileName, data)
		if file == nil {
			if len(problems) == 0 || problems[0].Warning {
				t.Fatalf("refused with %v", problems)
			}
			return
		}
		for _, r := range file.Releases {
			if !model.ValidVersion(r.Version) || len(r.Install.Methods()) == 0 || r.Install.Expand("1", "v1").NeedsVersion() {
				t.Errorf("accepted %+v", r)
			}
		}
	})
}

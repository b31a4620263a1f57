package catalog_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/hubd/internal/format/catalog"
	"example.com/hubd/internal/model"
)

func read(text string, limit int64) *catalog.Catalog {
	c := catalog.New(func(string) bool { return true }, limit)
	c.Add("catalog", strings.NewReader(text))
	return c
}

const (
	jsonA, jsonB = `{"schema": "olm.package", "name": "a"}`, "{\n\t\"schema\": \"olm.package\",\n\t\"name\": \"b\"\n}"
	yamlA, yamlB = "schema: olm.package\nname: a\n", "---\nname: b\nschema: olm.package\n"
)

func TestOneObjectCostsOnlyItself(t *testing.T) {
	long := strings.Repeat("x", 200<<10)
	for name, test := range map[string]struct {
		text string
		line int // of the only problem, or 0
	}{
		"JSON lines":       {jsonA + "\n" + jsonB + "\n", 0},
		"JSON, no breaks":  {jsonA + jsonB, 0},
		"JSON with a BOM":  {"\uFEFF\r\n" + jsonA + "\r\n" + jsonB, 0},
		"YAML with CRLF":   {"\uFEFF# note\r\n---\r\n" + strings.ReplaceAll(yamlA+"---\n"+yamlB+"...\n", "\n", "\r\n"), 0},
		"a long line":      {yamlA + "description: " + long[:80<<10] + "\n" + yamlB, 0},
		"unknown schema":   {yamlA + "---\nschema: example.other\n" + yamlB, 0},
		"broken JSON":      {jsonA + "\n\n{\"schema\": [1,\n" + jsonB, 3},
		"JSON cut short":   {jsonA + "\n" + jsonB + "\n{\"sch", 6},
		"large JSON":       {jsonA + "\n{\"a\": \"" + long + "\"}\n" + jsonB, 2},
		"nameless in JSON": {jsonB + "\n{\"schema\": \"olm.bundle\"}\n" + jsonA, 5},
		"broken YAML":      {yamlA + "---\na: b: c\n" + yamlB, 4},
		"large YAML":       {yamlA + "---\na: " + long + "\n" + yamlB, 3},
		"YAML cut short":   {yamlA + yamlB + "---\nname: c\n", 7},
	} {
		t.Run(name, func(t *testing.T) {
			c := read(test.text, 100<<10)
			if diff := cmp.Diff([]string{"a", "b"}, slices.Sorted(maps.Keys(c.Packages))); diff != "" {
				t.Error(diff)
			}
			if c.Partial != (test.line > 0) || len(c.Problems) != min(test.line, 1) || c.Partial && c.Problems[0].Line != test.line {
				t.Errorf("want a problem on line %d, got %v", test.line, c.Problems)
			}
		})
	}
}

func TestDeclaration(t *testing.T) {
	c := read(`schema: olm.deprecations
package: a
entries:
  - {reference: {schema: olm.package}, message: "Use b.\n"}
  - {reference: {schema: olm.channel, name: 4.10}, message: Old.}
  - {reference: {schema: olm.bundle, name: a.v1}}
---
{schema: olm.bundle, package: a, name: a.v1, properties: [{type: olm.package, value: {version: 1.10}}]}
---
{schema: olm.channel, package: a, name: 4.10, entries: [{name: a.v1, replaces: a.v0, skips: [x], skipRange: <1.0.0}]}
---
{schema: olm.package, name: a, defaultChannel: 4.10}
`, 1<<20)
	p := c.Packages["a"]
	c.Join(p)
	want := model.Declaration{
		Method: model.MethodOLM, Name: "a", DefaultChannel: "4.10", Deprecation: "Use b.",
		DeprecatedBundles: map[string]string{"a.v1": "The catalog marks this as deprecated."},
		Channels: []model.DeclaredChannel{{Name: "4.10", Deprecation: "Old.", Entries: []model.ChannelEntry{
			{Bundle: "a.v1", Replaces: "a.v0", Skips: []string{"x"}, SkipRange: "<1.0.0"},
		}}},
	}
	if diff := cmp.Diff(want, p.Declaration); diff != "" || len(c.Problems) > 0 || p.Bundles["a.v1"].Version != "1.10" {
		t.Errorf("%v, version %s\n%s", c.Problems, p.Bundles["a.v1"].Version, diff)
	}
}

func TestHolds(t *testing.T) {
	for head, want := range map[string]bool{
		yamlA:                                 true,
		jsonB[:30]:                            true,
		`{"schema": "example.other"}` + jsonA: true,
		"---\ndefaultChannel: stable\nicon:\n  base64data: iVBOR":   true,
		`{"defaultChannel": "stable", "icon": {"base64data": "iVB`:  true,
		"image: x\nname: a.v1\npackage: a\nproperties:\n- type: ol": true,
		"entries:\n- name: a\n  schema: olm.package\n- image: x":    false,
		`{"schema": "olm.template.basic", "entries": [` + jsonA:     false,
		"packageName: a\ndefaultChannel: b\nchannels:\n- name: b":   false,
		"apiVersion: hubd/v1\ndefaultChannel: b\nicon: icon.svg":    false,
		"apiVersion: v1\nentries:\n  a:\n  - version: 1.0.0":        false,
		"": false,
	} {
		if got := catalog.Holds([]byte(head)); got != want {
			t.Errorf("%q: got %t", head, got)
		}
	}
}

func TestIgnored(t *testing.T) {
	ignored := catalog.Ignored(map[string][]byte{".indexignore": []byte("# note\r\n*.md\r\n/drafts/\r\n"), "a/.indexignore": []byte("!keep.md\nown.yaml")})
	for name, want := range map[string]bool{
		"README.md": true, "a/README.md": true, "drafts/x/c.yaml": true, "a/own.yaml": true, "a/.indexignore": true,
		"a/keep.md": false, "own.yaml": false, "a/drafts/c.yaml": false,
	} {
		if ignored(name) != want {
			t.Errorf("%s: want %t", name, want)
		}
	}
}

func FuzzAdd(f *testing.F) {
	f.Add(jsonA + "\n{]\n" + jsonB)
	f.Add(yamlA + "---\n{schema: olm.bundle, package: a, name: b, properties: [{type: olm.csv.metadata, value: {keywords: 1}}]}")
	f.Fuzz(func(t *testing.T, text string) {
		catalog.Holds([]byte(text))
		c := read(text, 1<<10)
		for _, p := range c.Packages {
			c.Join(p)
			for _, b := range p.Bundles {
				b.Details()
			}
		}
		if c.Partial && len(c.Problems) == 0 {
			t.Error("the catalog is partial for no stated reason")
		}
	})
}

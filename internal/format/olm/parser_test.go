package olm

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/hubd/internal/format/manifest"
	"example.com/hubd/internal/format/yamldoc"
)

// sameAsWhole fails unless the parser gives what a parse of the whole text does.
func sameAsWhole(t *testing.T, p *Parser, data []byte) {
	t.Helper()
	want, problems := manifest.Skim("csv.yaml", data)
	if len(problems) > 0 {
		p.Skim("csv.yaml", data)
		return
	}
	got, problems := p.Skim("csv.yaml", data)
	if len(got) != len(want) || len(problems) > 0 {
		t.Fatalf("got %d objects and %v, want %d", len(got), problems, len(want))
	}
	for i := range want {
		if diff := cmp.Diff(want[i].Unstructured(), got[i].Unstructured()); diff != "" {
			t.Fatalf("%s\n%s", diff, data)
		}
	}
}

var trickyCSVs = func() (texts []string) {
	long := strings.Repeat("word ", minBlock/4) + "end"
	for _, spec := range []string{
		"  description: |\n    LONG\n\n    rules:\n    - a\n  # a comment\n  version: 1.10\n",
		"  description: |+\n    LONG\n\n\n  version: 1\n",
		"  description: |2\n      LONG\n    b",
		"  description: LONG\n    goes on\n  rules:\n  - LONG\n  - b\n  version: 1\n",
		"  description: \"LONG\n  rules: less indented\"\n",
		"  notes: |\n    rules:\n    - LONG\n",
		"  notes: \"a\n    rules: LONG\n    b\"\n",
		"  icon:\n  - base64data: LONG\n    mediatype: image/png\n  - base64data: LONG\n",
		"  a: &x first\n  rules:\n  - &x LONG\n  b: *x\n",
		"  a: &x first\n  rules:\n  - *x\n  - LONG\n",
		"  a: [\n    description: LONG, b\n  ]\n",
		"  description: LONG\r  version: 2\n",
		"  rules: [LONG]\n  rules: [b]\n---\nkind: Service\n",
	} {
		text := "kind: ClusterServiceVersion\nspec:\n" + strings.ReplaceAll(spec, "LONG", long)
		texts = append(texts, text, strings.ReplaceAll(text, "\n", "\r\n"), "\uFEFF# A comment\n---\n"+text)
	}
	return texts
}()

func FuzzParser(f *testing.F) {
	for _, text := range trickyCSVs {
		f.Add([]byte(text))
	}
	var p Parser
	f.Fuzz(func(t *testing.T, data []byte) { sameAsWhole(t, &p, data) })
}

func TestParserSharesBlocksAndKeepsLines(t *testing.T) {
	var p Parser
	spec := func(version string) *yamldoc.Node {
		text := fmt.Sprintf("kind: ClusterServiceVersion\nspec:\n  rules:\n%s  version: %s\n", strings.Repeat("  - verbs: [get]\n", 50), version)
		objects, _ := p.Skim("", []byte(text))
		return yamldoc.Get(objects[0].Node, "spec")
	}
	first, second := spec("1.0.0"), spec("1.1.0")
	if rules := yamldoc.Get(first, "rules"); len(rules.Content) != 50 || rules != yamldoc.Get(second, "rules") {
		t.Error("the rules were parsed twice")
	}
	if version := yamldoc.Get(second, "version"); version.Value != "1.1.0" || version.Line != 54 {
		t.Errorf("the version is %s, on line %d", version.Value, version.Line)
	}
}

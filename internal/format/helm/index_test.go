package helm

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/hubd/internal/model"
)

const cleanIndex = `apiVersion: v1
entries:
  anvil:
  - annotations:
      note: |
        - version: 9.9.9

        entries:
    description: A line that
      is folded.
    urls:
    - a-1.10.tgz
    version: 1.10
  - urls: [a-1.9.0.tgz, mirror.tgz]
    version: 1.9.0
  base:
  - type: library
    urls: [base.tgz]
    version: 1.0.0
  "3.0":
  - urls:
    - b.tgz
    version: v2.0.0+b1
generated: "2024-01-01T00:00:00Z"
`

var cleanEntries = []string{"anvil 1.10 a-1.10.tgz", "anvil 1.9.0 a-1.9.0.tgz", "3.0 v2.0.0+b1 b.tgz"}

func entriesOf(index *Index) (entries []string) {
	for _, e := range index.Entries {
		entries = append(entries, fmt.Sprint(e.Chart, " ", e.Version, " ", e.URL))
	}
	return entries
}

func TestIndexAsPeopleSaveIt(t *testing.T) {
	const asJSON = `{"generated": "x", "entries": {"anvil": [{"version": 1.10, "urls": ["a-1.10.tgz"]},
	{"version": "1.9.0", "urls": ["a-1.9.0.tgz"]}], "3.0": [{"version": "v2.0.0\u002bb1", "urls": ["b.tgz"]}]}}`
	for name, text := range map[string]string{
		"clean":          cleanIndex,
		"BOM and CRLF":   byteOrderMark + strings.ReplaceAll(cleanIndex, "\n", "\r\n"),
		"markers":        "%YAML 1.1\n---\n" + cleanIndex + "...\n",
		"comments":       "# top\n" + strings.NewReplacer("  anvil:", "\n# a\n  anvil: # b", "  - urls", "# c\n\n  - urls").Replace(cleanIndex),
		"indented lists": strings.NewReplacer("\n  - ", "\n    - ", "\n    ", "\n      ").Replace(cleanIndex),
		"vendor fields":  "serverInfo:\n  entries:\n    x: 1\n" + cleanIndex + "publicKeys:\n- a\n",
		"anchors":        strings.NewReplacer("- a-1.10.tgz", "- a-1.10.tgz\n    - &b b.tgz", "    - b.tgz", "    - *b").Replace(cleanIndex),
		"JSON":           asJSON,
		"flow style":     strings.ReplaceAll(asJSON, `"entries"`, "entries"),
	} {
		t.Run(name, func(t *testing.T) {
			index, err := ParseIndex([]byte(text), all)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(cleanEntries, entriesOf(index)); diff != "" || index.Partial || !index.Generated || len(index.Problems) > 0 {
				t.Errorf("%+v\n%s", index, diff)
			}
		})
	}
}

func TestBrokenEntryCostsOnlyItself(t *testing.T) {
	for name, test := range map[string]struct {
		entry   string
		partial bool
	}{
		"not YAML":    {"  - version: \"1.0.0\n", true},
		"null":        {"  - null\n", true},
		"no version":  {"  - urls: [x]\n", true},
		"not a list":  {"  other: 7\n  anvil:\n", true},
		"bad version": {"  - version: nightly\n", false},
	} {
		t.Run(name, func(t *testing.T) {
			const next = "  - urls: [a-1.9.0"
			index, err := ParseIndex([]byte(strings.Replace(cleanIndex, next, test.entry+next, 1)), all)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(cleanEntries, entriesOf(index)); diff != "" || index.Partial != test.partial {
				t.Errorf("partial is %t\n%s", index.Partial, diff)
			}
			if len(index.Problems) != 1 || index.Problems[0].Line < 14 || index.Problems[0].Line > 15 {
				t.Errorf("want one problem at the entry, got %+v", index.Problems)
			}
		})
	}
}

func TestWhatIsNoIndex(t *testing.T) {
	for text, says := range map[string]string{
		" \n":                        "empty",
		"<!DOCTYPE html>":            "web page",
		"Service unavailable":        "no entries",
		"apiVersion: v1\nentries:\n": "no entries",
		`{"apiVersion": "v1", "entr`: "cut short",
	} {
		_, err := ParseIndex([]byte(text), all)
		wantProblem(t, err, model.CodeInvalidIndex, says)
	}
	if index, err := ParseIndex([]byte("entries: {}\n"), all); err != nil || index.Partial {
		t.Errorf("an index without charts gives %+v, %v", index, err)
	}
}

func FuzzParseIndex(f *testing.F) {
	f.Add([]byte(cleanIndex))
	f.Add([]byte(`{"entries": {"a": [null, {"version": "1"}]}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		index, err := ParseIndex(data, all)
		if err != nil {
			return
		}
		for _, e := range index.Entries {
			if !model.ValidVersion(e.Version) {
				t.Errorf("accepted the version %q", e.Version)
			}
		}
	})
}

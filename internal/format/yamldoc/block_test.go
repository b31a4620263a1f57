package yamldoc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

// agreesWithLibrary reports whether parseBlock took data, and fails the test
// if the library reads it in another way.
func agreesWithLibrary(t *testing.T, data []byte) bool {
	t.Helper()
	got := parseBlock(data)
	if got == nil {
		return false
	}
	var want Node
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	if err := decoder.Decode(&want); err != nil {
		t.Fatalf("took %.2000q, which the library refuses: %v", data, err)
	}
	if err := decoder.Decode(&Node{}); !errors.Is(err, io.EOF) {
		t.Fatalf("took %.2000q, where the library finds more: %v", data, err)
	}
	if difference := differenceOf(got, want.Content[0]); difference != "" {
		t.Fatalf("in %.2000q: %s", data, difference)
	}
	return true
}

func differenceOf(got, want *Node) string {
	if got.Kind != want.Kind || got.Tag != want.Tag || got.Style != want.Style || got.Value != want.Value || got.Line != want.Line || len(got.Content) != len(want.Content) {
		return fmt.Sprintf("got %#v, want %#v", *got, *want)
	}
	for i, child := range got.Content {
		if difference := differenceOf(child, want.Content[i]); difference != "" {
			return difference
		}
	}
	return ""
}

var blockSamples = []string{
	"# head\n---\na: 1\nb:\n  c: true # why\n  d: ~\n  e:\nf: {}\ng: []\n",
	"list:\n- a\n-   b: 1.10\n    c:\n    - - x\n      - y\n-\n- # none\n  d: -1\nnext: a:b#c\n",
	"a: one\n  two  \n\n\n  - three\nb:\n  on a line\n  of its own\n\"c d\": 'it''s\n\n  so  \n  long'\n",
	"a: \"tab\\t \\\"q\\\" \\u00e9\\x41 \\\n  \\ joined \n\n  é\"\n'<<': x\n<<: {}",
	"a: |\n  one\n\n    two\t!\n\nb: |-\n\n  x\nc: |+\n  y\n\n\nd: >\n  p\n  q\n\n  r\n   s\n  t\n# end\ne: |2-\n    in\n  out\nf: |\ng: >-\n z",
}

func TestGeneratedStylesTakeTheFastPath(t *testing.T) {
	for _, sample := range blockSamples {
		if !agreesWithLibrary(t, []byte(sample)) {
			t.Errorf("left to the library: %q", sample)
		}
	}
}

func TestDeepBlocksAreLeftToTheLibrary(t *testing.T) {
	if parseBlock([]byte(strings.Repeat("- ", MaxDepth)+"a")) != nil {
		t.Error("took a document that is too deep")
	}
}

func TestEditedBlocksAgreeWithTheLibrary(t *testing.T) {
	pieces := []string{
		" ", "  ", "\n", "\n ", "\n  ", "\n\n", "\t", "\r", "-", "- ", ":", ": ", "#", " #", "'", `"`, `\`, "|", ">", "+", "1", "k: ", "x",
		"---", "...", "{}", "[", "&a ", "*a", "!", "? ", "%", "null", "\u2028", "\u00a0", "",
	}
	random, taken := rand.New(rand.NewPCG(1, 2)), 0
	const rounds = 40_000
	for range rounds {
		text := blockSamples[random.IntN(len(blockSamples))]
		for range 1 + random.IntN(3) {
			at := random.IntN(len(text))
			text = text[:at] + pieces[random.IntN(len(pieces))] + text[min(at+random.IntN(3), len(text)):]
		}
		if agreesWithLibrary(t, []byte(text)) {
			taken++
		}
	}
	if taken < rounds/10 {
		t.Errorf("only %d edited documents were compared", taken)
	}
}

func FuzzParseBlock(f *testing.F) {
	for _, sample := range blockSamples {
		f.Add([]byte(sample))
	}
	f.Fuzz(func(t *testing.T, data []byte) { agreesWithLibrary(t, data) })
}

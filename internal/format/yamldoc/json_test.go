package yamldoc

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"go.yaml.in/yaml/v3"
)

func TestParseJSON(t *testing.T) {
	if got := Text(parseJSON([]byte("\uFEFF" + `{"a": "\/\ud83d\ude00"}`))[0], "a"); got != "/😀" {
		t.Errorf("JSON's own escapes give %q", got)
	}
	if stream := parseJSON([]byte("{}\n[1]\n")); len(stream) != 2 || stream[1].Line != 2 {
		t.Errorf("a stream gives %v", stream)
	}
	for _, text := range []string{"", "1", "{a: 1}", `{"a": 1} 2`, `{"a": 1,}`, `[1`, strings.Repeat("[", MaxDepth+1) + strings.Repeat("]", MaxDepth+1)} {
		if parseJSON([]byte(text)) != nil {
			t.Errorf("%.20q is not left to the YAML parser", text)
		}
	}
}

func FuzzJSONGivesTheNodesThatYAMLWould(f *testing.F) {
	f.Add([]byte("\n{\"a\": [1, 1.10, -2e3, true, null, \"null\", {}],\r\n\n \"a\":\n{\"<<\": \"x\\n\\u00e9\"}}"))
	f.Fuzz(func(t *testing.T, data []byte) {
		got := parseJSON(data)
		if len(got) == 1 && !json.Valid(bytes.TrimPrefix(data, []byte("\uFEFF"))) {
			t.Fatal("it is no JSON")
		}
		var document Node
		// YAML knows more kinds of line break than JSON.
		if len(got) != 1 || yaml.Unmarshal(data, &document) != nil || strings.ContainsAny(strings.ReplaceAll(string(data), "\r\n", ""), "\r\u0085\u2028\u2029") {
			return
		}
		if diff := cmp.Diff(document.Content[0], got[0], cmpopts.IgnoreFields(Node{}, "Column")); diff != "" {
			t.Error(diff)
		}
	})
}

package yamldoc

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	sigs "sigs.k8s.io/yaml"

	"example.com/hubd/internal/model"
)

type sample struct {
	Name     string            `json:"name"`
	Version  string            `json:"version"`
	Replicas *int32            `json:"replicas"`
	Enabled  bool              `json:"enabled"`
	Keywords []string          `json:"keywords"`
	Labels   map[string]string `json:"labels"`
	Every    model.Duration    `json:"every"`
	Raw      json.RawMessage   `json:"raw"`
}

func decode(t *testing.T, text string, how func(string, *Node, any) []model.Problem) (s sample, problems []string) {
	t.Helper()
	root, err := ParseOne([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range how("f.yaml", root, &s) {
		problems = append(problems, p.Error())
	}
	return s, problems
}

func TestEverySpellingGivesOneResult(t *testing.T) {
	const clean = "name: a/b 🙂\nversion: 1.10\nreplicas: 2\nenabled: true\nlabels: {commit: 4821e3, on: yes}\n"
	want := sample{Name: "a/b 🙂", Version: "1.10", Replicas: new(int32(2)), Enabled: true, Labels: map[string]string{"commit": "4821e3", "on": "yes"}}
	for name, text := range map[string]string{
		"clean":        clean,
		"CRLF and BOM": "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"empty parts":  "# note\n---\n---\n" + clean + "---\n# end\n",
		"letter case":  strings.NewReplacer("name", "Name", "true", "Yes").Replace(clean),
		"repeated key": "name: first\n" + clean,
		"quoted":       strings.NewReplacer(": 2", `: "2"`, "true", "'true'").Replace(clean),
		"merged":       "base: &base {name: other, replicas: 2}\n" + strings.Replace(clean, "replicas: 2", "<<: *base", 1),
		"JSON":         "{\n\t\"name\": \"a\\/b \\ud83d\\ude42\", \"version\": 1.10, \"replicas\": 2, \"enabled\": true, \"labels\": {\"commit\": 4821e3, \"on\": \"yes\"}}",
	} {
		got, problems := decode(t, text, Decode)
		if diff := cmp.Diff(want, got); diff != "" || problems != nil {
			t.Errorf("%s: %v\n%s", name, problems, diff)
		}
	}
}

func TestABadFieldCostsOnlyItself(t *testing.T) {
	got, problems := decode(t, "name: w\nreplicas: many\nkeywords: [a, [b], c]\nevery: soon\nraw: {a: 1}\n", Decode)
	if diff := cmp.Diff(sample{Name: "w", Keywords: []string{"a", "c"}, Raw: json.RawMessage(`{"a":1}`)}, got); diff != "" {
		t.Error(diff)
	}
	want := []string{
		`f.yaml:2: replicas: expected a number, found "many"`,
		`f.yaml:3: keywords[1]: expected text, found a list`,
		`f.yaml:4: every: "soon" is not a duration such as 30s, 10m or 2h`,
	}
	if diff := cmp.Diff(want, problems); diff != "" {
		t.Error(diff)
	}
}

func TestStrictSuggestsTheField(t *testing.T) {
	_, problems := decode(t, "name: w\nverison: 1\nname: x\n", DecodeStrict)
	want := []string{`f.yaml:2: verison: unknown field (did you mean "version"?)`, `f.yaml:3: name: already set on line 1`}
	if diff := cmp.Diff(want, problems); diff != "" {
		t.Error(diff)
	}
}

func TestLimits(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	if _, err := Parse([]byte(nested(MaxDepth))); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	var growth strings.Builder
	growth.WriteString("a0: &a0 [x, x]\n")
	for i := 1; i < 40; i++ {
		fmt.Fprintf(&growth, "a%d: &a%d [*a%d, *a%d]\n", i, i, i-1, i-1)
	}
	long := "a: &a " + strings.Repeat("x", 100_000) + "\nb: [" + strings.Repeat("*a,", 1000) + "]"
	for name, text := range map[string]string{"depth": nested(MaxDepth + 1), "growth": growth.String(), "cycle": "&a [*a]", "long scalar": long} {
		if _, err := Parse([]byte(text)); err == nil || model.AsProblem(err, "", "").Code != model.CodeTooLarge {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestValueIsWhatKubectlWouldSend(t *testing.T) {
	const text = "a: [yes, 'yes', No, ~, 0644, 0x10, 1.50, 1e3, 2020-01-02, '1', 9007199254740993]\nb: |\n  on\n"
	root, err := ParseOne([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	got, _ := json.Marshal(Value(root))
	if want, _ := sigs.YAMLToJSON([]byte(text)); string(got) != string(want) {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"name: w\nlabels: &l {a: b}\nraw: *l", `{"name":"\ud83d\ude42"}`, "<<: [{name: a}, 1]\nraw: .inf", "? [a]\n: b"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		documents, _ := Parse(data)
		for _, root := range documents {
			DecodeStrict("", root, new(sample))
			if _, err := json.Marshal(Value(root)); err != nil {
				t.Errorf("not JSON: %v", err)
			}
		}
	})
}

func TestSyntaxErrorsNameWhatIsHardToSee(t *testing.T) {
	for text, fix := range map[string]string{
		"a:\n  b: 1\nc:\n\td: 2\n": "not tabs",
		"a: 1\nb:\u00a02\nc: 3\n":  "no-break space",
		"```yaml\na: 1\n```\n":     "Markdown fence",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), fix) {
			t.Errorf("%q: got %v, want %q", text, err, fix)
		}
	}
}

func TestWhatKubectlAcceptsIsRead(t *testing.T) {
	for _, text := range []string{"args: [apply, -f, -]", "a: 'x'#note", "a: [x]#note"} {
		root, err := ParseOne([]byte(text))
		got, _ := json.Marshal(Value(root))
		if want, _ := sigs.YAMLToJSON([]byte(text)); err != nil || string(got) != string(want) {
			t.Errorf("%q: got %s, %v; want %s", text, got, err, want)
		}
	}
}

package install

import (
	"encoding/json"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"example.com/hubd/internal/model"
)

// awkward holds what means something to a shell or to YAML. Those that would
// run, if they escaped, only create the file "ran".
var awkward = []string{
	"'", `"`, `\`, " ", "\t", "\n", "\r", "$(touch ran)", "`touch ran`", "; touch ran;", "\nEOF\ntouch ran\n", "> ran", "$HOME", "*", "~", "!", "#",
	": ", "- ", "---", "...", "{", "}", "[", ",", "&a", "|", "%", "<<", "=", "yes", "N", "null", "1.10", "0x1f", "1e3", "12:30", "2020-01-01",
	"a", "é", "数", "😀", "\x1b[2J", "\x00", "\x7f", "\u0085", "\u2028", "\u202e", "\ufeff",
}

func awkwardText(random *rand.Rand) string {
	var text strings.Builder
	for range 1 + random.IntN(4) {
		text.WriteString(awkward[random.IntN(len(awkward))])
	}
	return text.String()
}

// echoingTools stand in for the real ones: each prints its arguments and its
// input, each ended by a zero byte.
const echoingTools = `
echoing() { printf '%s\0' "$@"; cat; printf '\0'; }
for tool in helm kubectl git curl argocd xargs; do eval "$tool() { echoing \"\$@\"; }"; done
alias operator-sdk=echoing
`

// received runs a script in a real shell, and returns what the tools got.
func received(t *testing.T, script string) []string {
	t.Helper()
	if i := strings.IndexFunc(script, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }); i >= 0 {
		t.Fatalf("a character that cannot be seen, at %q", script[i:])
	}
	cmd := exec.CommandContext(t.Context(), "sh", "-c", echoingTools+"mkdir -p charts/widget\n"+script)
	cmd.Dir = t.TempDir()
	cmd.Env = append(cmd.Environ(), "TMPDIR="+cmd.Dir)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if ran, _ := filepath.Glob(filepath.Join(cmd.Dir, "ran*")); err != nil || stderr.Len() > 0 || ran != nil {
		t.Fatalf("%v, %s, created %v, from:\n%s", err, &stderr, ran, script)
	}
	return strings.Split(string(out), "\x00")
}

func TestPublishersTextStaysText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 25 {
		text := awkwardText(random)
		var requests []Request
		for _, repository := range []string{"", "https://charts.example.com/?" + text, "oci://registry.example.com/" + text} {
			r := chartRequest(repository)
			r.Release.Helm.Version = text
			r.Release.Helm.SuggestedValues, _ = json.Marshal(object{text: text})
			requests = append(requests, r)
		}
		plain := manifestRequest(t, "kind: Secret")
		plain.Release.Namespaces = []model.Namespace{{Name: text}}
		plain.Release.Manifest.Files = []model.ManifestFile{{URL: "https://example.com/?" + text}, {Path: text}}
		inCatalog, _ := bundleRequest(t)
		inCatalog.Source.CatalogImage, inCatalog.Release.Bundle, inCatalog.Package.Channels[0].Name, inCatalog.Channel = text, text, text, text
		inCatalog.Release.OLM.Package, inCatalog.Release.OLM.Namespace = text, text
		imageOnly, _ := bundleRequest(t)
		imageOnly.Source.CatalogImage, imageOnly.Release.OLM.Image = "", text

		var steps []Step
		for _, r := range append(requests, plain, inCatalog, imageOnly) {
			for _, o := range Options(r) {
				steps = slices.Concat(steps, o.Steps, o.Upgrade.Steps, o.Uninstall.Steps)
			}
		}
		visible := !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) })
		if got := received(t, scriptOf(steps)); visible && !slices.Contains(got, text) {
			t.Errorf("helm did not get the version %q as one argument", text)
		}
	}
}

func TestSuggestedValuesReachHelmUnchanged(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	want := object{"number": 1.5, "large": 1e21, "nothing": nil, "empty": object{}, "on": true}
	for _, text := range awkward {
		want["a"+text] = text
	}
	for range 1500 {
		want["a"+awkwardText(random)] = []any{"a" + awkwardText(random), object{"b" + awkwardText(random): awkwardText(random)}}
	}
	r := chartRequest("https://charts.example.com")
	var err error
	r.Release.Helm.SuggestedValues, err = json.Marshal(want)
	check(t, err)

	parts := received(t, scriptOf(optionFor(t, r, Helm).Steps))
	var got object
	check(t, yaml.Unmarshal([]byte(parts[len(parts)-2]), &got)) // as Helm reads values
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

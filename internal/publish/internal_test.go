package publish

import (
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"example.com/hubd/internal/fetch"
	"example.com/hubd/internal/model"
)

func TestSpellingsOfOnePlace(t *testing.T) {
	places := [][]string{
		{"https://git.example.com/team/widget", "http://GIT.example.com.:80/Team/Widget.git/", "https://git.example.com:443//team/x/../widget/.git", "https://git.example.com/team/%77idget", "https://ｇit.example.com:0443/team/widget"},
		{"https://git.example.com/team/widget/releases", "https://git.example.com/team/widget/releases/"},
		{"https://git.example.com:8443/team/widget", "https://git.example.com.:8443/team/widget"},
		{"https://charts.example.com", "https://charts.example.com/index.yaml"},
		{"oci://registry.example.com/catalog:v1"},
		{"oci://registry.example.com/catalog:v2"},
	}
	for i, spellings := range places {
		want := placeOf(model.Source{URL: spellings[0]})
		for j, others := range places {
			for _, url := range others {
				if got := placeOf(model.Source{URL: url}); (got == want) != (i == j) {
					t.Errorf("%s is %v, and %s is %v", spellings[0], want, url, got)
				}
			}
		}
	}
}

func TestNamesFor(t *testing.T) {
	for url, want := range map[string][]string{
		"https://git.example.com/Acme/Widget_Operator.git": {"acme", "acme-widget-operator"},
		"https://git.example.com/acme/widget/releases":     {"acme", "acme-widget"},
		"oci://registry.example.com/acme/charts/widget:1":  {"acme", "acme-widget"},
		"https://charts.example.com/stable/index.yaml":     {"example", "example-stable"},
		"https://charts.example.com":                       {"example"},
		"http://127.0.0.1:8080/repo.git":                   {"repo"},
		"http://[::1]:8080":                                {"source"},
	} {
		if got := namesFor(model.Source{URL: url}); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", url, got, want)
		}
	}
}

func TestWhereTheProofLies(t *testing.T) {
	for want, sources := range map[string][]model.Source{
		"https://example.com/widget/hubd-owner.txt": {
			{Kind: model.KindHelm, URL: "https://example.com/widget"},
			{Kind: model.KindHelm, URL: "https://example.com/widget/index.yaml?signed", Path: "uploads"},
			{Kind: model.KindChannel, URL: "https://example.com", Path: "widget"},
			{Kind: model.KindOLMCatalog, URL: "https://example.com/widget/catalog.json"},
		},
		"https://git.example.com/acme/widget/raw/HEAD/hubd-owner.txt": {
			{Kind: model.KindGitHubReleases, URL: "https://git.example.com/acme/widget/releases"},
			{Kind: model.KindGitHubReleases, URL: "https://git.example.com/api/v3/repos/acme/widget"},
		},
	} {
		for _, src := range sources {
			if got := proofURL(src); got != want {
				t.Errorf("%+v: got %s", src, got)
			}
		}
	}
}

func TestAProofFileAsPeopleSaveIt(t *testing.T) {
	proof := newProof()
	var wide []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + proof + "\r\n")) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for _, file := range []string{proof, "\ufeff" + proof + "\r\n", "\n# ours\r\t" + strings.ToUpper(proof) + " \n\n", `"` + proof + `" `, string(wide)} {
		if got := parseProofs([]byte(file)); !slices.Equal(got, []string{proof}) {
			t.Errorf("%q: got %q", file, got)
		}
	}
	for _, file := range []string{"", "<p>" + proof + "</p>", "# " + proof, proof + "x"} {
		if slices.Contains(parseProofs([]byte(file)), proof) {
			t.Errorf("%q counts as the proof", file)
		}
	}
}

// The example is that of GitHub's documentation.
func TestGitHubsExample(t *testing.T) {
	d := delivery{
		header: http.Header{"X-Hub-Signature-256": {"sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"}},
		body:   strings.NewReader("Hello, World!"),
	}
	if signed, err := d.signedWith("It's a Secret to Everybody", time.Now()); !signed || err != nil {
		t.Error(signed, err)
	}
}

// Whatever is accepted names nothing on the hub's machine, and can be stored.
func checkAccepted(t *testing.T, s model.SourceSettings) {
	src, err := checkSettings(fetch.Policy{}, "", s)
	if err != nil {
		return
	}
	place := placeOf(src)
	switch {
	case src.Local() || src.Curated || fetch.IsReference(src.SigningKey):
		t.Fatalf("%+v is accepted", src)
	case place.Address == "" || strings.Contains(place.Address+place.Part+describe(src), "\x00"):
		t.Fatalf("%+v has the place %q", src, place)
	case slices.ContainsFunc(namesFor(src), func(name string) bool { return !model.ValidName(name) }):
		t.Fatalf("%+v is named %q", src, namesFor(src))
	}
	if again, err := checkSettings(fetch.Policy{}, "", src.Settings()); err != nil || changedFields(src, again) != "" {
		t.Fatalf("%+v becomes %+v, %v", src, again, err)
	}
}

func TestAcceptedSettingsAreHarmless(t *testing.T) {
	pieces := []string{"https://", "OCI://", "file://", "file:", "env:", "example.com", "/", "/", "..", ".", ":", ":443", "@", "%00", "?", "#", " ", "é", ".git", "a"}
	random := rand.New(rand.NewPCG(1, 2))
	text := func(most int) (s string) {
		for range random.IntN(most) {
			s += pieces[random.IntN(len(pieces))]
		}
		return s
	}
	for range 20_000 {
		checkAccepted(t, model.SourceSettings{URL: pieces[random.IntN(3)] + text(7), Path: text(3), SigningKey: text(2)})
	}
}

func FuzzSettings(f *testing.F) {
	f.Add("https://git.example.com/team/widget.git", "charts", "https://example.com/key.pub")
	f.Fuzz(func(t *testing.T, url, path, key string) {
		checkAccepted(t, model.SourceSettings{URL: url, Path: path, SigningKey: key})
	})
}

package model

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestVersionsSortTheSameFromAnyOrder(t *testing.T) {
	want := []string{"nightly", "0.1.0-rc.2", "0.1.0-rc.10", "0.1.0", "1.0.0", "1.0.0+9", "1.0.0+10", "v1.9.0", "1.9.5", "1.10", "v1.10.0", "2.0.0-rc.1"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		got := slices.Clone(want)
		random.Shuffle(len(got), func(i, j int) { got[i], got[j] = got[j], got[i] })
		slices.SortFunc(got, CompareVersions)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatal(diff)
		}
	}
	if IsPrerelease("0.4.0+up2.1-final") {
		t.Error("a hyphen after the plus made a pre-release")
	}
}

func TestParseImage(t *testing.T) {
	digest := DigestOf(nil)
	for reference, want := range map[string]Image{
		"nginx":                               {Repository: "docker.io/library/nginx", Tag: "latest"},
		"index.docker.io/acme/widget:v1":      {Repository: "docker.io/acme/widget", Tag: "v1"},
		"localhost:5000/widget":               {Repository: "localhost:5000/widget", Tag: "latest"},
		"Example.com/w:RC1@" + string(digest): {Repository: "example.com/w", Tag: "RC1", Digest: digest},
		"example.com:443/w@" + string(digest): {Repository: "example.com:443/w", Digest: digest},
	} {
		if got := ParseImage(reference); got != want {
			t.Errorf("ParseImage(%q) = %+v, want %+v", reference, got, want)
		}
	}
}

func TestParseRefRefusesWhatIsNotSafeInAPath(t *testing.T) {
	for _, s := range []string{"", "a/helm", "a/npm/b", "../helm/b", "a/helm/b/c", "a/helm/-b", "a/helm/b c", "a/helm/b\n"} {
		if ref, err := ParseRef(s); err == nil {
			t.Errorf("ParseRef(%q) = %v", s, ref)
		}
	}
}

func TestTidy(t *testing.T) {
	m := Metadata{
		DisplayName: " Widget\n\x1b[0m Operator ",
		Description: strings.Repeat("é", 400),
		Capability:  "auto pilot",
		Categories:  []string{"streaming-messaging", " database", "Database", "", "Edge"},
		Links:       []Link{{URL: "javascript:alert(1)"}, {Name: "Docs", URL: "https://example.com"}},
		Maintainers: []Maintainer{{}, {Name: "Team", URL: "data:x"}},
	}
	m.Tidy()
	want := Metadata{
		DisplayName: "Widget [0m Operator",
		Description: strings.Repeat("é", 299) + "…",
		Capability:  "Auto Pilot",
		Categories:  []string{"Streaming & Messaging", "Database", "Edge"},
		Links:       []Link{{Name: "Docs", URL: "https://example.com"}},
		Maintainers: []Maintainer{{Name: "Team"}},
	}
	if diff := cmp.Diff(want, m); diff != "" {
		t.Error(diff)
	}
}

func TestFillListsLeavesNoNull(t *testing.T) {
	r := Release{Helm: &HelmChart{}, Permissions: []Permission{{}}}
	FillLists(&r)
	data, err := json.Marshal(r)
	if err != nil || strings.Contains(string(data), "null") {
		t.Errorf("got %s, %v", data, err)
	}
}

package graph

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/hubd/internal/model"
)

// releases reads lines of a version and words: "in:stable,beta", "default:x",
// "replaces:1.0.0", "skips:…", "semver" and "withdrawn". A bundle is named by its version.
func releases(lines ...string) (list []Release) {
	for _, line := range lines {
		words := strings.Fields(line)
		r := Release{Version: words[0], Bundle: words[0]}
		for _, word := range words[1:] {
			switch key, value, _ := strings.Cut(word, ":"); key {
			case "in":
				r.Channels = strings.Split(value, ",")
			case "default":
				r.DefaultChannel = value
			case "replaces":
				r.Replaces = value
			case "skips":
				r.Skips = strings.Split(value, ",")
			case "semver":
				r.SemverMode = true
			case "withdrawn":
				r.Withdrawn = true
			}
		}
		list = append(list, r)
	}
	return list
}

func describe(g Graph) string {
	var heads []string
	for _, c := range g.Channels {
		heads = append(heads, c.Name+"="+c.Head)
	}
	return fmt.Sprintf("latest %s, default %s, heads %v, %d problems", g.Latest, g.DefaultChannel, heads, len(g.Problems))
}

var olm = model.Declaration{Method: model.MethodOLM, Name: "w"}

func TestResolve(t *testing.T) {
	legacy := olm
	legacy.DefaultChannel, legacy.Channels = "lts", []model.DeclaredChannel{{Name: "lts", HeadBundle: "1.1.0"}, {Name: "new", HeadBundle: "2.0.0"}}
	helm := model.Declaration{Method: model.MethodHelm}
	for name, c := range map[string]struct {
		declared model.Declaration
		releases []Release
		want     string
	}{
		"highest stable":    {helm, releases("v1.10.0", "1.9.0", "2.0.0-rc.1"), "latest v1.10.0, default , heads [], 0 problems"},
		"nothing stable":    {helm, releases("1.0.0-rc.2", "1.0.0-rc.10"), "latest 1.0.0-rc.10, default , heads [], 0 problems"},
		"all withdrawn":     {olm, releases("1.0.0 in:a withdrawn"), "latest , default , heads [], 0 problems"},
		"a roll-back heads": {olm, releases("1.4.0 in:a", "1.5.0 in:a replaces:1.4.0", "1.4.1 in:a replaces:1.5.0"), "latest 1.4.1, default a, heads [a=1.4.1], 0 problems"},
		"skips and dangling": {
			olm, releases("1.0.0 in:a replaces:0.9.0", "1.1.0 in:a replaces:1.0.0", "1.2.0 in:a replaces:1.0.0 skips:1.1.0"),
			"latest 1.2.0, default a, heads [a=1.2.0], 0 problems",
		},
		"several heads": {olm, releases("1.0.0 in:a", "1.1.0 in:a"), "latest 1.1.0, default a, heads [a=1.1.0], 1 problems"},
		"semver mode":   {olm, releases("1.0.0 in:a semver", "1.1.0 in:a semver"), "latest 1.1.0, default a, heads [a=1.1.0], 0 problems"},
		"a cycle":       {olm, releases("1.0.0 in:a replaces:1.1.0", "1.1.0 in:a replaces:1.0.0"), "latest 1.1.0, default a, heads [a=1.1.0], 1 problems"},
		"through a withdrawn one": {
			olm, releases("1.0.0 in:a", "1.1.0 in:a replaces:1.0.0 withdrawn", "1.2.0 in:a replaces:1.1.0", "1.3.0 in:a replaces:1.2.0 withdrawn"),
			"latest 1.2.0, default a, heads [a=1.2.0], 0 problems",
		},
		"the highest version names the default": {
			olm, releases("1.0.0 in:a default:a", "1.1.0 in:b", "1.2.0 in:a default:b replaces:1.0.0"),
			"latest 1.1.0, default b, heads [a=1.2.0 b=1.1.0], 0 problems",
		},
		"no default":     {olm, releases("1.0.0 in:stable", "2.0.0 in:fast"), "latest 1.0.0, default stable, heads [fast=2.0.0 stable=1.0.0], 1 problems"},
		"legacy package": {legacy, releases("1.0.0", "1.1.0 replaces:1.0.0", "2.0.0 replaces:1.1.0"), "latest 1.1.0, default lts, heads [lts=1.1.0 new=2.0.0], 0 problems"},
	} {
		if got := describe(Resolve(c.declared, c.releases, nil)); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func TestAReleaseThatLeavesACatalogKeepsItsEdges(t *testing.T) {
	catalog := olm
	catalog.Channels = []model.DeclaredChannel{{Name: "a", Entries: []model.ChannelEntry{{Bundle: "1.0.0"}, {Bundle: "1.1.0", Replaces: "1.0.0"}}}}
	before := Resolve(catalog, releases("1.0.0", "1.1.0"), nil)
	catalog.Channels[0].Entries = catalog.Channels[0].Entries[:1]
	got := Resolve(catalog, releases("1.0.0", "1.1.0 withdrawn"), before.Channels)
	want := []model.Channel{{Name: "a", Head: "1.0.0", Entries: []model.ChannelEntry{
		{Version: "1.1.0", Bundle: "1.1.0", Replaces: "1.0.0", Withdrawn: true},
		{Version: "1.0.0", Bundle: "1.0.0"},
	}}}
	if diff := cmp.Diff(want, got.Channels); diff != "" {
		t.Error(diff)
	}
}

func TestAnyGraphHasAnOfferedLatestWhateverTheOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 500 {
		lines := []string{"0.0.1 in:a"}
		for i := range random.IntN(8) {
			lines = append(lines, fmt.Sprintf("1.%d.0 in:%c default:%c replaces:1.%d.0 skips:1.%d.0 %s",
				i, 'a'+random.IntN(3), 'a'+random.IntN(4), random.IntN(8), random.IntN(8), []string{"", "", "withdrawn", "semver"}[random.IntN(4)]))
		}
		list := releases(lines...)
		want := Resolve(olm, list, nil)
		random.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
		if diff := cmp.Diff(want, Resolve(olm, list, nil)); diff != "" || want.Latest == "" {
			t.Fatalf("%q: latest %q\n%s", lines, want.Latest, diff)
		}
		for _, r := range list {
			if r.Withdrawn && r.Version == want.Latest {
				t.Fatalf("%q: the latest is withdrawn", lines)
			}
		}
	}
}

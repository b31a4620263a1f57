package fbc

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"example.com/hubd/internal/graph"
	"example.com/hubd/internal/model"
)

// entries reads words such as "3<2~1", for 3 replaces 2 and skips 1. A leading
// minus marks a withdrawn release.
func entries(text string) (list []model.ChannelEntry) {
	for word := range strings.FieldsSeq(text) {
		word, withdrawn := strings.CutPrefix(word, "-")
		skips := strings.Split(word, "~")
		name, replaces, _ := strings.Cut(skips[0], "<")
		list = append(list, model.ChannelEntry{
			Version: name + ".0.0", Bundle: name, Withdrawn: withdrawn, Replaces: replaces, Skips: skips[1:],
		})
	}
	return list
}

func words(list []model.ChannelEntry) string {
	var all []string
	for _, e := range list {
		all = append(all, strings.Join(append([]string{strings.TrimSuffix(e.Bundle+"<"+e.Replaces, "<")}, e.Skips...), "~"))
	}
	return strings.Join(all, " ")
}

// validate fails the test unless `opm validate` would pass a catalog of the channels.
func validate(t *testing.T, channels []model.Channel) {
	t.Helper()
	p := Package{Package: &model.Package{}, Name: "widget", Channels: channels, Bundles: map[string]Bundle{}}
	for _, c := range channels {
		for _, e := range c.Entries {
			if _, listed := p.Bundles[e.Version]; !listed {
				p.Bundles[e.Version], p.Releases = Bundle{Image: "example.com/bundle"}, append(p.Releases, model.ReleaseSummary{Version: e.Version})
			}
		}
	}
	text, err := p.Marshal()
	if err != nil {
		t.Fatal(err)
	}
	config, err := declcfg.LoadReader(bytes.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	valid, err := declcfg.ConvertToModel(*config)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	for _, c := range channels {
		if head, _ := valid["widget"].Channels[c.Name].Head(); head.Version.String() != c.Head {
			t.Fatalf("OLM finds the head %s, not %s:\n%s", head.Version, c.Head, text)
		}
	}
}

func TestChannels(t *testing.T) {
	for _, test := range []struct{ name, head, stable, other, want string }{
		{"a sound channel is left alone", "4", "4<2~3 3<2 2<1", "", "4<2~3 3<2 2<1"},
		{"a head below the highest version", "2", "3<1 2<3 1", "", "3<1 2<3 1"},
		{"a withdrawn release is bridged", "3", "3<2 -2<1 1", "", "3<1~2 1"},
		{"so are several, with their skips", "5", "5<4 -4<3 -3<1~2 2<1 1", "", "5<1~4~3~2 2<1 1"},
		{"the oldest is withdrawn", "2", "2<1 -1", "", "2~1"},
		{"the newest is withdrawn", "2", "-3<2 2<1 1", "", "2<1 1"},
		{"the publisher routed around a withdrawn release", "3", "3<1 -2<1 1", "", "3<1~2 1"},
		{"no edges at all", "3", "3 2 1", "", "3<2 2<1 1"},
		{"a gap in the chain", "4", "4<3 2<1 1", "", "4<2~3 2<1 1"},
		{"a side branch", "3", "3<1 2<1 1", "", "3<1~2 2<1 1"},
		{"replaced and skipped at once", "3", "3<2~2 2<1 1", "", "3<1~2 2<1 1"},
		{"a cycle", "3", "3<2 2<1 1<3", "", "3<2 2<1 1"},
		{"an entry that replaces itself", "1", "1<1~1", "", "1"},
		{"the way leads through another channel", "3", "3<2 1", "2<1 1", "3<2 2<1 1"},
		{"another channel that is not needed", "3", "3<2~1 1", "2<1 1", "3<2~1 1"},
		{"nothing leads down to the head", "2", "3 2<1 1", "", "2<1 1"},
	} {
		t.Run(test.name, func(t *testing.T) {
			got := Channels([]model.Channel{
				{Name: "stable", Head: test.head + ".0.0", Entries: entries(test.stable)},
				{Name: "other", Entries: entries(test.other)},
			}, validVersion)
			if words(got[0].Entries) != test.want {
				t.Errorf("got %s, want %s", words(got[0].Entries), test.want)
			}
			validate(t, got)
		})
	}
}

func TestSkipRanges(t *testing.T) {
	list := entries("5<4 -4<3 3<2 2<1 1")
	for i, text := range []string{">=4.0.0 <5.0.0", "<4.0.0", "^2.0", "<1.0.0 || || <2.0.0"} {
		list[i].SkipRange = text
	}
	var got []string
	for _, e := range Channels([]model.Channel{{Name: "stable", Entries: list}}, validVersion)[0].Entries {
		got = append(got, e.SkipRange)
	}
	if want := []string{">=4.0.0 <5.0.0 || <4.0.0", "", "", ""}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOfVersionsWithOneNameTheHighestIsHeld(t *testing.T) {
	list := entries("3 2<1 1")
	list[0].Bundle = "2"
	got := Channels([]model.Channel{{Name: "stable", Head: "3.0.0", Entries: list}}, validVersion)
	if words(got[0].Entries) != "2<1 1" || got[0].Entries[0].Version != "3.0.0" {
		t.Errorf("got %+v", got)
	}
	release := &model.Release{Bundle: "2", OLM: &model.OLMBundle{Image: "example.com/bundle"}}
	release.Name, release.Version = "widget", "2.0.0"
	if reason := WhyLeftOut(&model.Package{Channels: []model.Channel{{Entries: list}}}, release); !strings.Contains(reason, "same bundle name") {
		t.Errorf("the lower version is left out because: %q", reason)
	}
}

// randomChannels has only edges that lead upwards, unless wild.
func randomChannels(random *rand.Rand, wild bool) []model.Channel {
	releases := make([]graph.Release, 1+random.IntN(9))
	for i := range releases {
		name := func() string {
			if wild {
				return fmt.Sprint(random.IntN(len(releases) + 2))
			}
			return fmt.Sprint(random.IntN(i + 1))
		}
		r := graph.Release{Version: fmt.Sprint(i+1, ".0.0"), Withdrawn: random.IntN(4) == 0}
		r.Bundle, r.Channels = fmt.Sprint(i+1), [][]string{{"a"}, {"a"}, {"b"}, {"a", "b"}}[random.IntN(4)]
		if wild && random.IntN(8) == 0 {
			r.Bundle = name()
		}
		r.Replaces = []string{"", name(), fmt.Sprint(i), fmt.Sprint(i)}[random.IntN(4)]
		for random.IntN(4) == 0 {
			r.Skips = append(r.Skips, name())
		}
		releases[i] = r
	}
	return graph.Resolve(model.Declaration{Method: model.MethodOLM}, releases, nil).Channels
}

func TestAnyGraphGivesAValidCatalog(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		if channels := Channels(randomChannels(random, true), validVersion); len(channels) > 0 {
			validate(t, channels)
		}
	}
}

func TestEveryReleaseBelowTheHeadCanReachIt(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 3000 {
		before := randomChannels(random, false)
		for i, c := range Channels(before, validVersion) {
			leadsTo := map[string][]string{}
			for _, e := range c.Entries {
				for _, older := range append([]string{e.Replaces}, e.Skips...) {
					if leadsTo[older] = append(leadsTo[older], e.Bundle); older >= e.Bundle {
						t.Fatalf("%s became %s, with a downgrade", words(before[i].Entries), words(c.Entries))
					}
				}
			}
			for _, e := range before[i].Entries {
				held := slices.ContainsFunc(c.Entries, func(kept model.ChannelEntry) bool { return kept.Version == e.Version })
				// All edges lead upwards, so a way out of each is a way to the head.
				if c.Head != before[i].Head || held == e.Withdrawn || e.Version < c.Head && leadsTo[e.Bundle] == nil {
					t.Fatalf("%+v became %s, which fails %s", before[i], words(c.Entries), e.Bundle)
				}
			}
		}
	}
}

func BenchmarkChannelsAtTheLimit(b *testing.B) {
	var list []model.ChannelEntry
	for i := 20000; i > 0; i-- {
		list = append(list, entries(fmt.Sprint([]string{"", "-", ""}[i%3], i, "<", i/2))...)
	}
	for b.Loop() {
		Channels([]model.Channel{{Name: "stable", Entries: list}}, validVersion)
	}
}

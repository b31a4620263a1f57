// Package graph works out a package's channels, their heads and its latest
// release, from what its releases and its source say.
package graph

import (
	"cmp"
	"maps"
	"slices"

	"example.com/hubd/internal/model"
)

// A Release is what the graph needs to know of one.
type Release struct {
	Version string
	model.Placement
	Prerelease bool
	Withdrawn  bool
}

// A Graph is the outcome for one package.
type Graph struct {
	Channels       []model.Channel // by name; each has a release on offer
	DefaultChannel string
	Latest         string // empty when every release is withdrawn
	Problems       []model.Problem
}

// Resolve returns the graph of a package. previous is its last graph's
// channels: a withdrawn release keeps the edges that it had there.
func Resolve(declared model.Declaration, releases []Release, previous []model.Channel) Graph {
	releases = slices.Clone(releases)
	slices.SortFunc(releases, func(a, b Release) int { return model.CompareVersions(b.Version, a.Version) })

	var g Graph
	members := membership(declared, releases, previous)
	for _, name := range slices.Sorted(maps.Keys(members)) {
		channel := model.Channel{Name: name, Entries: members[name]}
		var named model.DeclaredChannel
		if i := slices.IndexFunc(declared.Channels, func(c model.DeclaredChannel) bool { return c.Name == name }); i >= 0 {
			named = declared.Channels[i]
		}
		channel.Deprecation = named.Deprecation
		if channel.Head = g.head(declared, channel, named.HeadBundle, releases); channel.Head != "" {
			g.Channels = append(g.Channels, channel)
		}
	}
	g.chooseLatest(declared, releases)
	return g
}

func (g *Graph) warn(declared model.Declaration, fix, format string, args ...any) {
	g.Problems = append(g.Problems, model.Warningf(model.CodeInvalidGraph, declared.Name, format, args...).WithFix("%s", fix))
}

func (g *Graph) channel(name string) (model.Channel, bool) {
	i := slices.IndexFunc(g.Channels, func(c model.Channel) bool { return c.Name == name })
	if i < 0 {
		return model.Channel{}, false
	}
	return g.Channels[i], true
}

func (g *Graph) chooseLatest(declared model.Declaration, releases []Release) {
	offered := slices.DeleteFunc(slices.Clone(releases), func(r Release) bool { return r.Withdrawn })
	if len(offered) == 0 {
		return
	}
	stable := slices.IndexFunc(offered, func(r Release) bool { return !r.Prerelease && !model.IsPrerelease(r.Version) })
	g.Latest = offered[max(stable, 0)].Version
	if len(g.Channels) == 0 {
		return
	}

	wishes := []string{declared.DefaultChannel}
	for _, r := range offered {
		wishes = append(wishes, r.DefaultChannel)
	}
	for _, wish := range wishes {
		if _, exists := g.channel(wish); exists {
			g.DefaultChannel = wish
			break
		}
	}
	wanted := cmp.Or(wishes...)
	if g.DefaultChannel == "" {
		g.DefaultChannel = g.likelyDefault()
		if wanted == "" && len(g.Channels) > 1 {
			g.warn(declared, "name a default channel", "none of the channels is the default, so %s is used", g.DefaultChannel)
		}
	}
	if wanted != "" && wanted != g.DefaultChannel {
		g.warn(declared, "name a channel that has releases", "the default channel %s offers no release, so %s is used", wanted, g.DefaultChannel)
	}
	chosen, _ := g.channel(g.DefaultChannel)
	g.Latest = chosen.Head
}

// likelyDefault prefers "stable", then a channel that offers the highest stable version.
func (g *Graph) likelyDefault() string {
	if _, exists := g.channel("stable"); exists {
		return "stable"
	}
	for _, c := range g.Channels {
		if c.Head == g.Latest {
			return c.Name
		}
	}
	return g.Channels[0].Name
}

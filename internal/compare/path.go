package compare

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/blang/semver/v4"

	"example.com/hubd/internal/model"
)

// Paths holds the upgrades that each generation of OLM would make.
type Paths struct {
	V0 Path `json:"v0"`
	V1 Path `json:"v1"`
}

// Same reports whether both generations take the same steps.
func (p Paths) Same() bool { return slices.Equal(p.V0.Steps, p.V1.Steps) }

// A Path is a run of upgrades within a channel.
type Path struct {
	// Steps are the versions installed in turn, after the one started from.
	Steps       []string `json:"steps"`
	ReachesHead bool     `json:"reachesHead"`
	// Reason says why the head is not reached.
	Reason string `json:"reason,omitempty"`
}

// A Route tells how a release is upgraded to the head of a channel.
type Route struct {
	Channel string `json:"channel"`
	Head    string `json:"head"`
	Paths
}

// RouteIn returns the route from a version of p. An empty channel is the default one.
func RouteIn(p *model.Package, channel, version string) (Route, error) {
	channel = cmp.Or(channel, p.DefaultChannel)
	i := slices.IndexFunc(p.Channels, func(c model.Channel) bool { return c.Name == channel })
	if i < 0 {
		return Route{}, model.Errorf(model.ErrNotFound, "%s has no channel %q", p.Ref, channel)
	}
	return Route{channel, p.Channels[i].Head, UpgradePath(p.Channels[i], version, p.Channels...)}, nil
}

// UpgradePath follows a channel's graph from a version towards its head. Give
// the package's other channels too if the version may be in one of those alone:
// edges name bundles, and only an entry tells a version's bundle.
func UpgradePath(channel model.Channel, fromVersion string, others ...model.Channel) Paths {
	start := model.ChannelEntry{Version: fromVersion}
	for _, c := range append([]model.Channel{channel}, others...) {
		if i := slices.IndexFunc(c.Entries, func(e model.ChannelEntry) bool { return e.Version == fromVersion }); i >= 0 {
			start = c.Entries[i]
			break
		}
	}
	highestFirst := slices.SortedFunc(slices.Values(channel.Entries), func(a, b model.ChannelEntry) int {
		return model.CompareVersions(b.Version, a.Version)
	})
	return Paths{
		V0: follow(channel, start, successors(replacesChain(channel)), false),
		V1: follow(channel, start, successors(highestFirst), true),
	}
}

// replacesChain is the order in which OLM v0 prefers entries: from the head
// along replaces, without those that another entry skips.
func replacesChain(channel model.Channel) []model.ChannelEntry {
	unvisited, skipped, next := map[string]model.ChannelEntry{}, map[string]bool{}, ""
	for _, entry := range channel.Entries {
		if entry.Bundle != "" {
			unvisited[entry.Bundle] = entry
		}
		if entry.Version == channel.Head {
			next = entry.Bundle
		}
		for _, name := range entry.Skips {
			skipped[name] = skipped[name] || !entry.Withdrawn
		}
	}
	var chain []model.ChannelEntry
	for entry, ok := unvisited[next]; ok; entry, ok = unvisited[entry.Replaces] {
		delete(unvisited, entry.Bundle)
		if !skipped[entry.Bundle] || entry.Version == channel.Head {
			chain = append(chain, entry)
		}
	}
	return chain
}

// A successor is an entry that can be installed, with its skipRange parsed.
type successor struct {
	model.ChannelEntry
	inRange semver.Range
}

func successors(entries []model.ChannelEntry) []successor {
	var all []successor
	for _, entry := range entries {
		if entry.Withdrawn {
			continue
		}
		s := successor{ChannelEntry: entry}
		// A range that does not parse skips nothing.
		if inRange, err := semver.ParseRange(entry.SkipRange); entry.SkipRange != "" && err == nil {
			s.inRange = inRange
		}
		all = append(all, s)
	}
	return all
}

// follow takes, at each step, the first of preferred that may follow the
// installed entry. OLM v1 also counts the installed one, so never goes down.
func follow(channel model.Channel, at model.ChannelEntry, preferred []successor, onlyUp bool) Path {
	path := Path{Steps: []string{}}
	for visited := map[string]bool{}; at.Version != channel.Head; {
		visited[at.Version] = true
		version, err := semver.ParseTolerant(at.Version)
		i := slices.IndexFunc(preferred, func(s successor) bool {
			byName := at.Bundle != "" && (s.Replaces == at.Bundle || slices.Contains(s.Skips, at.Bundle))
			byRange := err == nil && s.inRange != nil && s.inRange(version)
			return (byName || byRange) && !visited[s.Version]
		})
		if i < 0 || onlyUp && model.CompareVersions(preferred[i].Version, at.Version) < 0 {
			path.Reason = fmt.Sprintf("nothing that OLM would take from the channel %s replaces or skips %s", channel.Name, at.Version)
			return path
		}
		at = preferred[i].ChannelEntry
		path.Steps = append(path.Steps, at.Version)
	}
	path.ReachesHead = true
	return path
}

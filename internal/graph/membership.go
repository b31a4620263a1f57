package graph

import (
	"slices"

	"example.com/hubd/internal/model"
)

func entryOf(r Release, edges model.Edges) model.ChannelEntry {
	return model.ChannelEntry{Version: r.Version, Bundle: r.Bundle, Edges: edges, Withdrawn: r.Withdrawn}
}

// membership returns each channel's entries. releases and entries both have
// the highest version first.
func membership(declared model.Declaration, releases []Release, previous []model.Channel) map[string][]model.ChannelEntry {
	members := map[string][]model.ChannelEntry{}
	placed := map[string]bool{}
	own := ownEdges(releases)
	for _, c := range declared.Channels {
		listed := map[string]model.Edges{}
		for _, entry := range c.Entries {
			listed[entry.Bundle] = entry.Edges
		}
		var chain map[string]bool
		if len(c.Entries) == 0 && c.HeadBundle != "" {
			chain = ancestors([]string{c.HeadBundle}, own)
		}
		for _, r := range releases {
			if edges, ok := listed[r.Bundle]; ok {
				members[c.Name] = append(members[c.Name], entryOf(r, edges))
			} else if chain[r.Bundle] {
				members[c.Name] = append(members[c.Name], entryOf(r, r.Edges))
			} else {
				continue
			}
			placed[r.Version] = true
		}
	}
	if len(placed) == 0 {
		return selfDeclared(releases)
	}

	withdrawn := map[string]bool{}
	for _, r := range releases {
		withdrawn[r.Version] = r.Withdrawn
	}
	for _, c := range previous {
		for _, entry := range c.Entries {
			// What a catalog no longer places is withdrawn, or soon will be.
			if isWithdrawn, exists := withdrawn[entry.Version]; exists && !placed[entry.Version] {
				entry.Withdrawn = isWithdrawn
				members[c.Name] = append(members[c.Name], entry)
			}
		}
		slices.SortFunc(members[c.Name], func(a, b model.ChannelEntry) int { return model.CompareVersions(b.Version, a.Version) })
	}
	return members
}

// selfDeclared puts each release in the channels that it names itself.
func selfDeclared(releases []Release) map[string][]model.ChannelEntry {
	members := map[string][]model.ChannelEntry{}
	for _, r := range releases {
		for _, name := range slices.Compact(slices.Sorted(slices.Values(r.Channels))) {
			members[name] = append(members[name], entryOf(r, r.Edges))
		}
	}
	if newest := slices.IndexFunc(releases, func(r Release) bool { return !r.Withdrawn }); newest >= 0 && releases[newest].SemverMode {
		for _, entries := range members {
			for i := range entries {
				entries[i].Replaces = ""
				if i+1 < len(entries) {
					entries[i].Replaces = entries[i+1].Bundle
				}
			}
		}
	}
	return members
}

package graph

import (
	"slices"
	"strings"

	"example.com/hubd/internal/model"
)

// predecessors maps a bundle's name to those that it replaces or skips.
type predecessors map[string][]string

func (p predecessors) add(bundle string, edges model.Edges) {
	for _, older := range append([]string{edges.Replaces}, edges.Skips...) {
		if older != "" && older != bundle {
			p[bundle] = append(p[bundle], older)
		}
	}
}

func ownEdges(releases []Release) predecessors {
	p := predecessors{}
	for _, r := range releases {
		p.add(r.Bundle, r.Edges)
	}
	return p
}

// ancestors returns the given bundles and all that they lead back to.
func ancestors(bundles []string, edges predecessors) map[string]bool {
	found := map[string]bool{}
	for len(bundles) > 0 {
		bundle := bundles[len(bundles)-1]
		if bundles = bundles[:len(bundles)-1]; !found[bundle] {
			found[bundle] = true
			bundles = append(bundles, edges[bundle]...)
		}
	}
	return found
}

// head returns the version at the head of a channel, or "" if it offers none.
func (g *Graph) head(declared model.Declaration, channel model.Channel, named string, releases []Release) string {
	offered := slices.DeleteFunc(slices.Clone(channel.Entries), func(e model.ChannelEntry) bool { return e.Withdrawn })
	if len(offered) == 0 {
		return ""
	}
	if declared.Method != model.MethodOLM {
		return offered[0].Version
	}
	if i := slices.IndexFunc(offered, func(e model.ChannelEntry) bool { return e.Bundle == named }); i >= 0 && named != "" {
		return offered[i].Version
	}

	// A chain may pass through bundles that are withdrawn or in another channel.
	edges := ownEdges(releases)
	for _, entry := range channel.Entries {
		delete(edges, entry.Bundle)
	}
	for _, entry := range channel.Entries {
		edges.add(entry.Bundle, entry.Edges)
	}
	var older []string
	for _, entry := range offered {
		older = append(older, edges[entry.Bundle]...)
	}
	superseded := ancestors(older, edges)
	var heads []string
	for _, entry := range offered {
		if !superseded[entry.Bundle] {
			heads = append(heads, entry.Version)
		}
	}
	switch len(heads) {
	case 0:
		g.warn(declared, "remove the edge that points at a newer bundle",
			"channel %s has no head, because its upgrade edges form a cycle; %s is used", channel.Name, offered[0].Version)
		return offered[0].Version
	case 1:
	default:
		g.warn(declared, "make each bundle replace or skip the one before it, or set updateGraph: semver-mode in ci.yaml",
			"channel %s has %d heads (%s); the highest is used", channel.Name, len(heads), model.OneLine(strings.Join(heads, ", "), 80))
	}
	return heads[0]
}

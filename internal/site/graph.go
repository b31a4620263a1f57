package site

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/blang/semver/v4"

	"example.com/hubd/internal/model"
)

// The measures of a graph, in pixels.
const (
	letterWidth = 7.3
	labelGap    = 26
	nodeRadius  = 6
	margin      = 16
	maxRise     = 110
	// maxEdges bounds the picture where every release skips all before it.
	maxEdges = 1500
)

// A graph is a channel's releases in a row, lowest first, with arcs for upgrades.
type graph struct {
	Top, Width, Height int // the row lies at y = 0
	Nodes              []graphNode
	Edges              []graphEdge
	Omitted            int
	HasOutsiders       bool
}

type graphNode struct {
	X                    int
	Version, Path, Class string
}

type graphEdge struct{ Shape, Class, Title string }

// outsiders returns the releases of other channels from which the graph's edges
// start: those that its entries name, the lowest in each range, and any in taken.
func outsiders(channel *model.Channel, all []model.Channel, taken []string) (found []model.ChannelEntry) {
	seen, named := map[string]bool{}, map[string]bool{}
	ranges := map[string]semver.Range{}
	for _, entry := range channel.Entries {
		seen[entry.Version], named[entry.Replaces] = true, true
		for _, skipped := range entry.Skips {
			named[skipped] = true
		}
		if inRange, err := semver.ParseRange(entry.SkipRange); entry.SkipRange != "" && err == nil {
			ranges[entry.SkipRange] = inRange
		}
	}
	delete(named, "")
	var entries []model.ChannelEntry
	for _, c := range all {
		entries = append(entries, c.Entries...)
	}
	slices.SortFunc(entries, lowestFirst)
	for _, entry := range entries {
		version, _ := semver.ParseTolerant(entry.Version)
		open := len(ranges)
		maps.DeleteFunc(ranges, func(_ string, inRange semver.Range) bool { return inRange(version) })
		if !seen[entry.Version] && (len(ranges) < open || named[entry.Bundle] || slices.Contains(taken, entry.Version)) {
			seen[entry.Version], found = true, append(found, model.ChannelEntry{Version: entry.Version, Bundle: entry.Bundle})
		}
	}
	return found
}

func lowestFirst(a, b model.ChannelEntry) int { return model.CompareVersions(a.Version, b.Version) }

// drawGraph draws one of all the channels. It marks the versions in taken, and links each to pathOf it.
func drawGraph(channel *model.Channel, all []model.Channel, taken []string, pathOf func(version string) string) *graph {
	outside := outsiders(channel, all, taken)
	entries := slices.SortedFunc(slices.Values(slices.Concat(channel.Entries, outside)), lowestFirst)
	g := &graph{Top: -margin, HasOutsiders: len(outside) > 0}
	byBundle := map[string]int{}
	versions := make([]semver.Version, len(entries))
	for i, entry := range entries {
		width := int(letterWidth*float64(len(entry.Version))) + labelGap
		node := graphNode{X: g.Width + width/2, Version: entry.Version, Path: pathOf(entry.Version)}
		switch {
		case entry.Version == channel.Head:
			node.Class = "head"
		case slices.Contains(taken, entry.Version):
			node.Class = "taken"
		case entry.Withdrawn:
			node.Class = "gone"
		}
		if slices.ContainsFunc(outside, func(e model.ChannelEntry) bool { return e.Version == entry.Version }) {
			node.Class += " outside"
		}
		g.Nodes, g.Width, byBundle[entry.Bundle] = append(g.Nodes, node), g.Width+width, i
		versions[i], _ = semver.ParseTolerant(entry.Version) // as OLM does, take the rest for 0.0.0
	}
	delete(byBundle, "")
	// From the head down, so that the edges left out are the oldest.
	for to, entry := range slices.Backward(entries) {
		if from, ok := byBundle[entry.Replaces]; ok {
			g.connect(from, to, "replaces", "replaces "+entries[from].Version)
		}
		for _, skipped := range entry.Skips {
			if from, ok := byBundle[skipped]; ok {
				g.connect(from, to, "skips", "skips "+entries[from].Version)
			}
		}
		// One arc from the lowest version in a range stands for all of them.
		if inRange, err := semver.ParseRange(entry.SkipRange); entry.SkipRange != "" && err == nil {
			if from := slices.IndexFunc(versions, inRange); from >= 0 {
				g.connect(from, to, "range", "upgrades from "+entry.SkipRange)
			}
		}
	}
	g.Height = 2*margin - g.Top
	return g
}

func (g *graph) connect(from, to int, class, title string) {
	if from == to {
		return
	}
	if len(g.Edges) == maxEdges {
		g.Omitted++
		return
	}
	x1, x2 := g.Nodes[from].X, g.Nodes[to].X
	shape := fmt.Sprintf("M%d 0H%d", x1+nodeRadius+2, x2-nodeRadius-3)
	if to != from+1 || class != "replaces" {
		span := float64(x2 - x1)
		rise := int(min(3*math.Sqrt(math.Abs(span)), maxRise))
		lean := int(math.Copysign(min(math.Abs(span)/4, maxRise), span))
		const foot = -nodeRadius - 3
		shape = fmt.Sprintf("M%d %dC%d %d %d %d %d %d", x1, foot, x1+lean, foot-rise, x2-lean, foot-rise, x2, foot)
		g.Top = min(g.Top, -margin-rise*3/4) // such a curve gets three quarters of the way to its handles
	}
	g.Edges = append(g.Edges, graphEdge{Shape: shape, Class: class, Title: g.Nodes[to].Version + " " + title})
}

package fbc

import (
	"slices"
	"sort"
	"strings"

	"github.com/blang/semver/v4"

	"example.com/hubd/internal/model"
)

// Channels returns a package's channels as a catalog must have them: only with
// releases on offer that the catalog can hold, and each with one head and one
// chain. A sound channel comes back as it was. In any other, the edges that are
// added lead only to higher versions.
func Channels(channels []model.Channel, canHold func(version string) bool) (sound []model.Channel) {
	// Where versions share a bundle's name, OLM can have only one.
	held := map[string]model.ChannelEntry{}
	for _, c := range channels {
		for _, e := range c.Entries {
			if other, taken := held[e.Bundle]; !e.Withdrawn && canHold(e.Version) && (!taken || higher(e, other)) {
				held[e.Bundle] = e
			}
		}
	}
	for _, c := range channels {
		m := newMender(c, held)
		if len(m.entries) == 0 {
			continue
		}
		m.bridge()
		m.borrow(held)
		chain := m.chain(c.Head)
		m.leadOut(chain)

		c.Head, c.Entries = chain[0].Version, nil
		for _, e := range m.entries {
			e.Skips = distinct(e.Skips)
			c.Entries = append(c.Entries, *e)
		}
		sound = append(sound, c)
	}
	return sound
}

func higher(a, b model.ChannelEntry) bool { return model.CompareVersions(a.Version, b.Version) > 0 }

// A mender works on the entries of one channel.
type mender struct {
	entries []*model.ChannelEntry // highest version first
	byName  map[string]*model.ChannelEntry
	// gone are those that the catalog leaves out, though clusters may run them.
	gone []model.ChannelEntry
}

func newMender(c model.Channel, held map[string]model.ChannelEntry) *mender {
	m := &mender{byName: map[string]*model.ChannelEntry{}}
	for _, e := range c.Entries {
		if held[e.Bundle].Version == e.Version {
			m.add(e)
		} else {
			m.gone = append(m.gone, tidy(e))
		}
	}
	return m
}

func (m *mender) add(e model.ChannelEntry) {
	e = tidy(e)
	m.entries, m.byName[e.Bundle] = append(m.entries, &e), &e
}

// tidy returns a copy of e without the edges that OLM would refuse.
func tidy(e model.ChannelEntry) model.ChannelEntry {
	e.Skips = distinct(e.Skips)
	cut(&e, e.Bundle)
	// Each alternative too: the parser lets an empty one through, and fails on it later.
	for _, text := range append(strings.Split(e.SkipRange, "||"), e.SkipRange) {
		if _, err := semver.ParseRange(text); err != nil {
			e.SkipRange = ""
		}
	}
	return e
}

// cut removes the edges from a bundle to e.
func cut(e *model.ChannelEntry, bundle string) {
	e.Skips = slices.DeleteFunc(e.Skips, func(name string) bool { return name == bundle })
	if e.Replaces == bundle {
		e.Replaces = ""
	}
}

// distinct returns texts in their order, without repeats and empty ones.
func distinct(texts []string) (once []string) {
	seen := map[string]bool{"": true}
	for _, text := range texts {
		if !seen[text] {
			once, seen[text] = append(once, text), true
		}
	}
	return once
}

// bridge hands the edges of each release that is gone to the one that replaces
// it, or that has taken its name.
func (m *mender) bridge() {
	gone := map[string]*model.ChannelEntry{}
	for _, old := range m.gone {
		gone[old.Bundle] = &old
	}
	for _, e := range m.entries {
		ranges := []string{e.SkipRange}
		for _, name := range []string{e.Bundle, e.Replaces} {
			for gone[name] != nil && higher(*e, *gone[name]) && (name == e.Bundle || m.byName[name] == nil) {
				old := gone[name]
				delete(gone, name)
				e.Skips, ranges = append(append(e.Skips, name), old.Skips...), append(ranges, old.SkipRange)
				if e.Replaces == name || e.Replaces == "" {
					e.Replaces = old.Replaces
				}
				name = old.Replaces
			}
		}
		e.SkipRange = strings.Join(distinct(ranges), " || ")
		cut(e, e.Bundle)
	}
}

// borrow takes in the releases of other channels through which the publisher's
// only way from one entry to another leads.
func (m *mender) borrow(held map[string]model.ChannelEntry) {
	led, seen := m.ledOut(), map[string]bool{}
	for _, e := range m.entries {
		var between []model.ChannelEntry
		next := e.Replaces
		for ; m.byName[next] == nil && held[next].Bundle != "" && !seen[next]; next = held[next].Replaces {
			between, seen[next] = append(between, held[next]), true
		}
		if older := m.byName[next]; older != nil && !led[next] && !inRange(e.SkipRange, older.Version) {
			for _, other := range between {
				m.add(other)
			}
		}
	}
	slices.SortStableFunc(m.entries, func(a, b *model.ChannelEntry) int { return model.CompareVersions(b.Version, a.Version) })
}

func inRange(skipRange, version string) bool {
	v, err := semver.Parse(version)
	if err != nil || skipRange == "" {
		return false
	}
	return semver.MustParseRange(skipRange)(v) // tidy has parsed it
}

func (m *mender) skipped() map[string]bool {
	names := map[string]bool{}
	for _, e := range m.entries {
		for _, name := range e.Skips {
			names[name] = true
		}
	}
	return names
}

// ledOut returns the bundles that some entry replaces or skips.
func (m *mender) ledOut() map[string]bool {
	names := m.skipped()
	for _, e := range m.entries {
		names[e.Replaces] = true
	}
	return names
}

// chain returns the entries that the head replaces in turn, once every other
// entry is skipped, as OLM demands.
func (m *mender) chain(headVersion string) []*model.ChannelEntry {
	head := m.entries[max(0, slices.IndexFunc(m.entries, func(e *model.ChannelEntry) bool { return e.Version == headVersion }))]
	for _, e := range m.entries {
		cut(e, head.Bundle)
	}
	skipped, linked := m.skipped(), map[string]bool{}
	loose := func(e *model.ChannelEntry) bool { return e != nil && !linked[e.Bundle] && !skipped[e.Bundle] }

	var chain []*model.ChannelEntry
	for e := head; e != nil; {
		chain, linked[e.Bundle] = append(chain, e), true
		if linked[e.Replaces] {
			e.Replaces = ""
		}
		next := m.byName[e.Replaces]
		if !loose(next) {
			next = nil
			lower := m.entries[sort.Search(len(m.entries), func(i int) bool { return higher(*e, *m.entries[i]) }):]
			if i := slices.IndexFunc(lower, loose); i >= 0 {
				if !skipped[e.Replaces] {
					e.Skips = append(e.Skips, e.Replaces)
				}
				next, e.Replaces = lower[i], lower[i].Bundle
			}
		}
		e = next
	}

	// A branch that ends above the whole chain could only join it by a downgrade.
	if top := slices.IndexFunc(m.entries, func(e *model.ChannelEntry) bool { return linked[e.Bundle] }); slices.ContainsFunc(m.entries[:top], loose) {
		for _, e := range m.entries[:top] {
			delete(m.byName, e.Bundle)
		}
		m.entries = m.entries[top:]
		return m.chain(head.Version)
	}
	var above *model.ChannelEntry
	for _, e := range m.entries {
		if linked[e.Bundle] {
			above = e
		} else if loose(e) {
			above.Skips = append(above.Skips, e.Bundle)
		}
	}
	return chain
}

// leadOut has the next higher release skip each one that is gone and has no way out.
func (m *mender) leadOut(chain []*model.ChannelEntry) {
	led := m.ledOut()
	rising := slices.SortedFunc(slices.Values(chain), func(a, b *model.ChannelEntry) int { return model.CompareVersions(a.Version, b.Version) })
	for _, old := range m.gone {
		i := sort.Search(len(rising), func(i int) bool { return higher(*rising[i], old) })
		if i < len(rising) && !led[old.Bundle] && m.byName[old.Bundle] == nil {
			rising[i].Skips = append(rising[i].Skips, old.Bundle)
		}
	}
}

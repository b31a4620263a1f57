// Package identity decides which packages are one operator, and what its slug
// is. A name proves nothing: packages are joined only by their publisher's or
// the host's word, or by strong evidence from sources that are trusted together.
package identity

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/hubd/internal/model"
)

// A Package is what identity needs to know of one.
type Package struct {
	Ref     model.Ref
	Curated bool
	// Circle is equal for packages whose sources are trusted together.
	Circle string
	// Operator is the name in the channel file that declares the package.
	Operator string
	Evidence Evidence
	// Slug is the one that the package was given before, if any.
	Slug string
}

// A Listing places one package.
type Listing struct {
	// Slug is the operator's; all packages of one operator have the same.
	Slug string
	// Own is the package's slug for life. It leads to the operator, whatever
	// that is joined to or split from later.
	Own    string
	Reason string // why it is joined; empty for a package on its own
}

// Resolve places each of packages, which come oldest first. An operator keeps
// the slug of its oldest package, a curated one if it has any.
func Resolve(packages []Package, rules model.Rules) []Listing {
	g := newGroups(packages, rules.Split)
	g.joinByHost(rules.Join)
	g.joinEqual(func(p Package) (key, reason string) {
		if p.Operator == "" {
			return "", ""
		}
		return p.Operator, fmt.Sprintf("One channel file declares them as %s.", p.Operator)
	})
	g.joinByEvidence()
	g.joinEqual(func(p Package) (key, reason string) {
		return p.Ref.Name, fmt.Sprintf("The source %s publishes them under one name.", p.Ref.Source)
	})
	return g.listings()
}

// groups is a disjoint-set forest over the indexes of packages.
type groups struct {
	packages []Package
	parent   []int
	reasons  []string
	split    map[model.Ref]bool
}

func newGroups(packages []Package, split []model.Ref) *groups {
	g := &groups{packages: packages, parent: make([]int, len(packages)), reasons: make([]string, len(packages)), split: map[model.Ref]bool{}}
	for i := range packages {
		g.parent[i] = i
	}
	for _, ref := range split {
		g.split[ref] = true
	}
	return g
}

// leader returns the package that gives i's operator its slug.
func (g *groups) leader(i int) int {
	for g.parent[i] != i {
		g.parent[i] = g.parent[g.parent[i]]
		i = g.parent[i]
	}
	return i
}

func (g *groups) join(i, j int, reason string) {
	g.reasons[i], g.reasons[j] = cmp.Or(g.reasons[i], reason), cmp.Or(g.reasons[j], reason)
	a, b := g.leader(i), g.leader(j)
	first, second := min(a, b), max(a, b)
	if g.packages[second].Curated && !g.packages[first].Curated {
		first, second = second, first
	}
	g.parent[second] = first
}

func (g *groups) joinByHost(sets [][]model.Ref) {
	for _, set := range sets {
		first := -1
		for i, p := range g.packages {
			switch {
			case !slices.Contains(set, p.Ref):
			case first < 0:
				first = i
			default:
				g.join(first, i, "The hub's host joined them.")
			}
		}
	}
}

// joinEqual joins the packages of one source that have the same key.
func (g *groups) joinEqual(keyOf func(Package) (key, reason string)) {
	firsts := map[[2]string]int{}
	for i, p := range g.packages {
		key, reason := keyOf(p)
		if key == "" || g.split[p.Ref] {
			continue
		}
		if first, ok := firsts[[2]string{p.Ref.Source, key}]; ok {
			g.join(first, i, reason)
		} else {
			firsts[[2]string{p.Ref.Source, key}] = i
		}
	}
}

func (g *groups) joinByEvidence() {
	type clue struct{ circle, controller, crd string }
	firsts := map[clue]int{}
	users := map[clue]int{}
	for _, p := range g.packages {
		for _, controller := range p.Evidence.Controllers {
			users[clue{p.Circle, controller, ""}]++
		}
	}
	for i, p := range g.packages {
		for _, controller := range p.Evidence.Controllers {
			if g.split[p.Ref] || users[clue{p.Circle, controller, ""}] < 2 {
				continue
			}
			for _, crd := range p.Evidence.CRDs {
				if first, ok := firsts[clue{p.Circle, controller, crd}]; !ok {
					firsts[clue{p.Circle, controller, crd}] = i
				} else if g.leader(first) != g.leader(i) {
					g.join(first, i, fmt.Sprintf("They own the same CRD, %s, and run the same controller image, %s.", crd, controller))
				}
			}
		}
	}
}

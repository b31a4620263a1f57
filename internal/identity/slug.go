package identity

import (
	"strconv"
	"strings"
)

// qualifier sets a source's name apart from a package's in a slug.
const qualifier = "--"

func (g *groups) listings() []Listing {
	listings := make([]Listing, len(g.packages))
	taken := map[string]bool{}
	for i, p := range g.packages {
		if p.Slug != "" && !taken[p.Slug] {
			listings[i].Own, taken[p.Slug] = p.Slug, true
		}
	}
	// Leaders choose first, so that a name goes to a slug that is shown.
	for _, leading := range []bool{true, false} {
		for i, p := range g.packages {
			if listings[i].Own == "" && (g.leader(i) == i) == leading {
				listings[i].Own = freeSlug(p, taken)
				taken[listings[i].Own] = true
			}
		}
	}
	for i := range listings {
		listings[i].Slug, listings[i].Reason = listings[g.leader(i)].Own, g.reasons[i]
	}
	return listings
}

// freeSlug gives a bare name to curated packages only, so that none can be squatted.
func freeSlug(p Package, taken map[string]bool) string {
	name := strings.ToLower(p.Ref.Name)
	if p.Curated && !taken[name] {
		return name
	}
	qualified := name + qualifier + strings.ToLower(p.Ref.Source)
	slug := qualified
	for n := 1; taken[slug]; n++ {
		slug = qualified + qualifier + string(p.Ref.Method)
		if n > 1 {
			slug += "-" + strconv.Itoa(n)
		}
	}
	return slug
}

package catalog

import (
	"fmt"
	"slices"
)

// IdleRules says which of the host's rules name nothing that is shown, as after a typo.
func (c *Catalog) IdleRules() (notes []string) {
	c.refreshing.Lock()
	defer c.refreshing.Unlock()
	view, rules := c.View(), c.mirror.rules
	for _, ref := range slices.Concat(slices.Concat(rules.Join...), rules.Split, rules.Feature) {
		if _, err := view.find(ref); err != nil {
			notes = append(notes, fmt.Sprintf("the sources file names %s, but no such package is listed", ref))
		}
	}
	for _, takedown := range rules.Takedown { // its package is gone if it has worked
		if _, err := view.Source(takedown.Ref.Source); err != nil {
			notes = append(notes, fmt.Sprintf("the sources file takes down %s, but no such source is listed", takedown))
		}
	}
	return notes
}

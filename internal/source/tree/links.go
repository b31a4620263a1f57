package tree

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"example.com/hubd/internal/model"
)

const (
	maxHops = 8
	// Links may multiply a tree's files by linkFactor, and add linkAllowance more.
	linkFactor    = 3
	linkAllowance = 1000
)

// Follow lists what symbolic links lead to, under the links' own paths, as Helm
// does for a chart. targets holds each link's text by its path. One to a folder
// above or beside it is passed over: that is another name, such as "latest", for
// what is listed already.
func (t *Tree) Follow(targets map[string]string) {
	var linked []File
	for _, link := range slices.Sorted(maps.Keys(targets)) {
		target := resolve(link, targets)
		if !filepath.IsLocal(target) {
			t.Escapes = append(t.Escapes, model.Warningf(model.CodeLinkRefused, link, "this link leads outside the source, so it is not followed").
				WithFix("put a copy in its place"))
			continue
		}
		if f, ok := t.Find(target); ok {
			linked = append(linked, File{Path: link, ID: f.ID})
		}
		if target == "." || path.Dir(target) == path.Dir(link) || strings.HasPrefix(link, target+"/") {
			continue
		}
		if len(linked)+len(t.Under(target)) > linkFactor*len(t.Files)+linkAllowance {
			t.Gaps = append(t.Gaps, model.Problemf(model.CodeTooLarge, link, "symbolic links add over %d times the source's files", linkFactor))
			break
		}
		for _, f := range t.Under(target) {
			linked = append(linked, File{Path: link + f.Path[len(target):], ID: f.ID})
		}
	}
	if len(linked) > 0 {
		t.Files = New(append(t.Files, linked...), t.Read).Files
	}
}

// resolve returns name with no link left in it, or "." if it goes round in a circle.
func resolve(name string, targets map[string]string) string {
	done, rest := ".", strings.Split(name, "/")
	for hops := 0; len(rest) > 0; {
		next := path.Join(done, rest[0])
		target, isLink := targets[next]
		if rest = rest[1:]; !isLink {
			done = next
			continue
		}
		if path.IsAbs(target) {
			return target
		} else if hops++; hops > maxHops {
			return "."
		}
		rest = append(strings.Split(target, "/"), rest...)
	}
	return done
}

// Package source says what a reader of a source does: list what is there, and
// read one item when asked. Readers know nothing of the database; each kind
// lives in a package below this one.
package source

import (
	"context"

	"example.com/hubd/internal/fetch"
	"example.com/hubd/internal/model"
)

// A Reader lists one source, for one sync.
//
// cursor is that of the last listing that was stored in full, or empty. An
// error means that nothing can be said about the source; a [model.Problem]
// within it is shown as it is.
type Reader func(ctx context.Context, env *Env, cursor string) (*Listing, error)

// Env is what a reader works with during one sync.
type Env struct {
	Source model.Source
	Limits model.Limits
	Client *fetch.Client
	Files  model.FileSink
	Charts ChartRenderer
	// CacheDir is the source's own folder. It outlives the sync, but may be
	// missing or emptied at any time between two.
	CacheDir string

	icons Memo[string, model.Digest]
}

// A ChartRenderer renders a chart archive with its default values, and returns
// its manifests, those in crds/ too, by their path in the chart.
type ChartRenderer interface {
	Render(ctx context.Context, archive []byte) (map[string][]byte, error)
}

// A Listing is what a source holds now.
type Listing struct {
	// Unchanged is true when the cursor still holds. Nothing else is then set.
	Unchanged bool
	// Cursor lets the next poll tell cheaply that nothing has changed.
	Cursor string
	// Partial is true when items may be missing, so that none is withdrawn.
	Partial      bool
	Items        []Item
	Declarations []model.Declaration
	Problems     []model.Problem
	// Kept holds the keys of places that are still there but no longer read.
	// What they yielded before stays offered.
	Kept []string
	// Close, if set, releases what the items need for reading.
	Close func()
}

// Add appends what other holds.
func (l *Listing) Add(other *Listing) {
	l.Partial = l.Partial || other.Partial
	l.Items = append(l.Items, other.Items...)
	l.Declarations = append(l.Declarations, other.Declarations...)
	l.Problems = append(l.Problems, other.Problems...)
}

// An Item is one place in a source that yields one release.
type Item struct {
	// Key names the place, for as long as it exists: a folder, or an index
	// entry's name and version. A release is withdrawn when its key leaves the
	// listing; a key that comes to yield a new version keeps the old ones. Of
	// two items with one version, the lower key wins.
	Key string
	// Stamp changes whenever Read could give another result. An item is read
	// only when its stamp is new, or a problem from its last read was transient.
	Stamp string
	// Group and Version are guesses at the package and the version. They only
	// order the work: the highest version of each group is read first.
	Group, Version string
	// Preview, if set, returns a provisional release from the listing alone.
	// It is offered until Read succeeds.
	Preview func() Result
	// Read reads the artifact. Items are read concurrently. After an error,
	// what the item gave before stays offered, unless the error is a problem
	// with [model.CodeDigestMismatch].
	Read func(ctx context.Context) (Result, error)
}

// A Result is what an item holds.
type Result struct {
	// Release is nil for what is rightly not listed, such as a library chart.
	Release  *model.Release
	Problems []model.Problem
}

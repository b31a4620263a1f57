package olmcatalog

import (
	"context"
	"io"
	"maps"
	"slices"
	"sync"

	"example.com/hubd/internal/fetch"
	"example.com/hubd/internal/format/catalog"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
	"example.com/hubd/internal/source/bundle"
	"example.com/hubd/internal/source/signed"
)

// headsFirst starts the version that is guessed for a channel's head, so that it
// sorts above any other. The rest of the guess keeps the heads in order.
const headsFirst = "999999999.0.0-"

// A reader reads one catalog, in one sync.
type reader struct {
	env     *source.Env
	catalog *catalog.Catalog
	room    io.LimitedReader // what is left of the catalog's size limit
	image   string           // the catalog's own, if it is one

	registry   func() (*fetch.Registry, error)
	bundles    *bundle.Reader
	signatures *signed.Checker
}

func newReader(env *source.Env) *reader {
	return &reader{
		env:        env,
		catalog:    catalog.New(env.Source.Admits, env.Limits.File),
		room:       io.LimitedReader{N: env.Limits.Index + 1},
		registry:   sync.OnceValues(env.Client.Registry),
		bundles:    bundle.NewReader(env),
		signatures: signed.NewChecker(env),
	}
}

func (r *reader) listing() *source.Listing {
	listing := &source.Listing{}
	for _, name := range slices.Sorted(maps.Keys(r.catalog.Packages)) {
		p := r.catalog.Packages[name]
		r.catalog.Join(p)
		if len(p.Channels) > 0 { // or else what was declared before stands
			listing.Declarations = append(listing.Declarations, p.Declaration)
		}
		listing.Items = append(listing.Items, r.items(p)...)
	}
	listing.Partial, listing.Problems = r.catalog.Partial, r.catalog.Problems
	return listing
}

func (r *reader) items(p *catalog.Package) []source.Item {
	shared := &operator{reader: r, Package: p}
	shared.icon = sync.OnceValues(func() (model.Digest, error) { return r.env.StoreBase64Icon(p.Path, p.Icon) })
	stamp, heads := source.Stamp(p.Icon, p.Description, r.image), p.Heads()
	items := make([]source.Item, 0, len(p.Bundles))
	for _, name := range slices.Sorted(maps.Keys(p.Bundles)) {
		b := p.Bundles[name]
		item := source.Item{
			Key: p.Name + "/" + name, Stamp: source.Stamp(stamp, string(b.Digest)), Group: p.Name, Version: b.Version,
			Read: func(ctx context.Context) (source.Result, error) { return shared.read(ctx, b) },
		}
		if b.Version != "" {
			item.Preview = func() source.Result { return shared.preview(b) }
		}
		if heads[name] {
			item.Version = headsFirst + b.Version
		}
		if b.Image != "" && (shared.newest == nil || model.CompareVersions(b.Version, shared.newest.Version) > 0) {
			shared.newest = b
		}
		items = append(items, item)
	}
	return items
}

package ingest

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
	"example.com/hubd/internal/store"
)

// An update brings the store in line with one listing.
type update struct {
	*run
	listing *source.Listing

	listed       map[string]*source.Item // by key
	known        map[string]store.Item   // by key; kept current as items are stored
	declarations map[store.PackageName]model.Declaration

	problems        []model.Problem // of the listing as a whole
	nothingReadable bool
	failures        int
	done, total     int
	nextRelist      time.Time
	started         time.Time
}

func (u *update) apply(ctx context.Context) error {
	u.started = time.Now()
	if err := u.load(ctx); err != nil {
		return err
	}
	var fresh, previews []*source.Item
	for key, item := range u.listed {
		known, seen := u.known[key]
		changed := !seen || known.Stamp != item.Stamp
		if changed && item.Preview != nil {
			previews = append(previews, item)
		}
		if changed || known.Retry {
			fresh = append(fresh, item)
		}
	}
	u.total = len(previews) + len(fresh)
	if err := u.store(ctx, byGroup(previews), u.preview); err != nil {
		return err
	}
	if err := u.store(ctx, newestFirst(fresh), u.read); err != nil {
		return err
	}
	holdings, err := u.settleDuplicates(ctx)
	if err != nil {
		return err
	}
	if err := u.withdraw(ctx, holdings); err != nil {
		return err
	}
	if err := u.redeclare(ctx); err != nil {
		return err
	}
	return u.Store.Relist(ctx)
}

func (u *update) load(ctx context.Context) error {
	items := u.listing.Items
	if limit := u.Policy.Limits.SourceReleases; len(items) > limit && !u.lease.Config.Curated {
		return model.Problemf(model.CodeTooLarge, "", "the source has %d releases, over the quota of %d", len(items), limit).
			WithFix("narrow it with path, include or exclude")
	}
	u.problems = u.listing.Problems
	u.listed = make(map[string]*source.Item, len(items))
	for i := range items {
		item := &items[i]
		item.Key, item.Stamp = storableKey(item.Key), source.Stamp(u.lease.Memory.Settings, item.Stamp)
		if u.listed[item.Key] == nil {
			u.listed[item.Key] = item
		}
	}
	u.declarations = map[store.PackageName]model.Declaration{}
	for _, d := range slices.Backward(u.listing.Declarations) {
		u.declarations[store.PackageName{Method: d.Method, Name: d.Name}] = d
	}
	known, err := u.lease.Items(ctx)
	if err != nil {
		return fmt.Errorf("read what the source held: %w", err)
	}
	u.known = make(map[string]store.Item, max(len(known), len(items)))
	for _, item := range known {
		u.known[item.Key] = item
	}
	return nil
}

// storableKey returns key, or a stand-in for one that Postgres cannot index.
func storableKey(key string) string {
	const maxKey = 1000
	clean := strings.ToValidUTF8(strings.ReplaceAll(key[:min(len(key), maxKey)], "\x00", "?"), "?")
	if clean == key {
		return key
	}
	return clean + "#" + source.Stamp(key)
}

func (u *update) needsRetry() bool {
	for key := range u.listed {
		if u.known[key].Retry {
			return true
		}
	}
	return anyTransient(u.listing.Problems)
}

// changePackage applies change to a package, under its current declaration.
func (u *update) changePackage(ctx context.Context, name store.PackageName, change func(*store.Package)) error {
	return u.lease.ChangePackage(ctx, name, func(p *store.Package) {
		if declared, ok := u.declarations[name]; ok {
			p.Declaration = declared
		}
		change(p)
	})
}

// redeclare updates the packages whose declaration changed though no release did.
func (u *update) redeclare(ctx context.Context) error {
	stored, err := u.lease.Declarations(ctx)
	if err != nil {
		return fmt.Errorf("read the source's packages: %w", err)
	}
	present := map[store.PackageName]bool{}
	for key := range u.listed {
		present[u.known[key].Package] = true
	}
	for _, old := range stored {
		name := store.PackageName{Method: old.Method, Name: old.Name}
		declared, ok := u.declarations[name]
		if !ok {
			if u.listing.Partial || !present[name] {
				continue
			}
			declared = model.Declaration{Method: old.Method, Name: old.Name}
		}
		if stampOf(declared) != stampOf(old) {
			if err := u.lease.ChangePackage(ctx, name, func(p *store.Package) { p.Declaration = declared }); err != nil {
				return err
			}
		}
	}
	return nil
}

// byGroup returns a batch for each group, with its highest version first.
func byGroup(items []*source.Item) [][]*source.Item {
	groups := map[string][]*source.Item{}
	for _, item := range items {
		groups[item.Group] = append(groups[item.Group], item)
	}
	var batches [][]*source.Item
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		group := groups[name]
		slices.SortFunc(group, func(a, b *source.Item) int {
			return cmp.Or(model.CompareVersions(b.Version, a.Version), cmp.Compare(a.Key, b.Key))
		})
		batches = slices.AppendSeq(batches, slices.Chunk(group, maxBatch))
	}
	return batches
}

// newestFirst is byGroup, but a large source first gets each group's newest
// release, so that all of its packages can be found early.
func newestFirst(items []*source.Item) [][]*source.Item {
	batches := byGroup(items)
	if len(items) <= largeSource {
		return batches
	}
	var newest, rest [][]*source.Item
	for i, batch := range batches {
		if i == 0 || batches[i-1][0].Group != batch[0].Group {
			newest, batch = append(newest, batch[:1]), batch[1:]
		}
		rest = append(rest, batch)
	}
	return append(newest, rest...)
}

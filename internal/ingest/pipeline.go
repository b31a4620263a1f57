package ingest

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/hubd/internal/fetch"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
	"example.com/hubd/internal/store"
)

const (
	readers = 6 // of one source, at once
	// maxBatch bounds a transaction; batchesAhead bounds what is read but not stored.
	maxBatch     = 250
	batchesAhead = 6
	largeSource  = 2000 // items
	// maxItemProblems keeps one file of nonsense from drowning a source's status.
	maxItemProblems = 20
)

// A reading is the result of one item, ready to be stored.
type reading struct {
	item     store.Item
	content  *store.Content // nil where the item yields no release
	failed   bool
	mismatch bool
}

func (u *update) read(ctx context.Context, item *source.Item) reading {
	result, err := item.Load(ctx, u.lease.Config)
	return newReading(item, result, err)
}

func (u *update) preview(_ context.Context, item *source.Item) reading {
	result, err := item.LoadPreview(u.lease.Config)
	r := newReading(item, result, err)
	r.item.Retry = true // the artifact is still to be read
	return r
}

func newReading(item *source.Item, result source.Result, err error) reading {
	r := reading{item: store.Item{Key: item.Key, Stamp: item.Stamp, Problems: result.Problems}}
	if release := result.Release; err == nil && release != nil {
		r.content, err = store.NewContent(release)
		r.item.Package = store.PackageName{Method: release.Method, Name: release.Name}
		r.item.Version, r.item.Digest = release.Version, release.Digest
	}
	if err != nil {
		problem := model.AsProblem(err, model.CodeInternal, item.Key)
		r.content, r.failed, r.mismatch = nil, true, problem.Code == model.CodeDigestMismatch
		r.item.Problems = append([]model.Problem{problem}, r.item.Problems...)
	}
	r.item.Retry = anyTransient(r.item.Problems)
	if extra := len(r.item.Problems) - maxItemProblems; extra > 0 {
		r.item.Problems = append(r.item.Problems[:maxItemProblems:maxItemProblems],
			model.Warningf(model.CodeTooLarge, item.Key, "%d more problems are not shown", extra))
	}
	return r
}

// store reads items in parallel, and stores them batch by batch, in order.
func (u *update) store(ctx context.Context, batches [][]*source.Item, read func(context.Context, *source.Item) reading) error {
	type batch struct {
		readings []reading
		ready    sync.WaitGroup
	}
	queue := make(chan *batch, batchesAhead)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(readers + 1)
	group.Go(func() error {
		for b := range queue {
			b.ready.Wait()
			if err := u.storeBatch(ctx, b.readings); err != nil {
				return err
			}
		}
		return nil
	})
	for _, items := range batches {
		b := &batch{readings: make([]reading, len(items))}
		for i, item := range items {
			if ctx.Err() != nil {
				break
			}
			b.ready.Add(1)
			group.Go(func() error {
				defer b.ready.Done()
				b.readings[i] = read(ctx, item)
				return nil
			})
		}
		select {
		case queue <- b:
		case <-ctx.Done():
		}
	}
	close(queue)
	interrupted := ctx.Err()
	if err := group.Wait(); err != nil {
		return err
	}
	return interrupted
}

func (u *update) storeBatch(ctx context.Context, readings []reading) error {
	if ctx.Err() != nil {
		return ctx.Err() // the readings may be failures that are no fault of the source
	}
	if err := u.checkQuota(ctx); err != nil {
		return err
	}
	var (
		names     []store.PackageName
		byPackage = map[store.PackageName][]reading{}
		loose     []store.Item
	)
	for _, r := range readings {
		if r.failed {
			u.failures++
			before := u.known[r.item.Key]
			r.item.Package, r.item.Version, r.item.Digest = before.Package, before.Version, before.Digest
		}
		u.known[r.item.Key] = r.item
		if r.content == nil && (!r.mismatch || r.item.Version == "") {
			loose = append(loose, r.item)
			continue
		}
		if byPackage[r.item.Package] == nil {
			names = append(names, r.item.Package)
		}
		byPackage[r.item.Package] = append(byPackage[r.item.Package], r)
	}
	for _, name := range names {
		if err := u.changePackage(ctx, name, func(p *store.Package) { u.record(p, byPackage[name]) }); err != nil {
			return err
		}
	}
	if err := u.lease.SaveItems(ctx, loose); err != nil {
		return fmt.Errorf("save the source's problems: %w", err)
	}
	if u.done += len(readings); u.progress != nil {
		u.progress(u.done, u.total)
	}
	return u.relistSometimes(ctx)
}

func (u *update) checkQuota(ctx context.Context) error {
	if u.lease.Config.Curated {
		return nil
	}
	stored, err := u.lease.StoredBytes(ctx)
	if limit := u.Policy.Limits.SourceBytes; err == nil && stored > limit {
		return model.Problemf(model.CodeTooLarge, "", "the source's history is over its quota of %s", fetch.Size(limit))
	}
	return err
}

// relistSometimes shows new packages as a long sync goes on. The work grows
// with the whole hub, so it gets a fixed share of the time.
func (u *update) relistSometimes(ctx context.Context) error {
	const share = 30
	start := time.Now()
	if start.Before(u.nextRelist) {
		return nil
	}
	err := u.Store.Relist(ctx)
	u.nextRelist = time.Now().Add(max(share*time.Since(start), 250*time.Millisecond))
	return err
}

// stampOf condenses plain data.
func stampOf(values ...any) string {
	encoded, _ := json.Marshal(values) // plain data cannot fail
	return source.Stamp(string(encoded))
}

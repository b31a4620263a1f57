// Package catalog is the read side of the hub, shared by the API, the site and
// the export. What lists and searches need is kept in memory, and follows
// Postgres; a package's history and a release's content are read when asked for.
package catalog

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"example.com/hubd/internal/store"
)

const (
	// slowPoll covers a notification that was lost.
	slowPoll = 15 * time.Second
	// A refresh is followed by a rest, so that a long sync cannot keep a replica
	// busy with them: restFactor times what it took, but no more than longestRest.
	restFactor  = 20
	longestRest = 400 * time.Millisecond
)

// Options says what a catalog shows.
type Options struct {
	// Private is true if every reader has signed in, so that sources with
	// credentials may be shown.
	Private bool
	// BaseURL is the hub's configured address, which says whether clusters can pull from it.
	BaseURL string
	Log     zerolog.Logger
}

// A Catalog answers readers' questions. It is safe for concurrent use.
type Catalog struct {
	store   *store.Store
	options Options

	view       atomic.Pointer[View]
	refreshing sync.Mutex
	mirror     mirror

	judge judge
}

// New returns the catalog as it is now. See Follow.
func New(ctx context.Context, s *store.Store, options Options) (*Catalog, error) {
	c := &Catalog{store: s, options: options}
	c.view.Store(&View{})
	c.judge.start(ctx)
	return c, c.Refresh(ctx)
}

// View returns the current snapshot.
func (c *Catalog) View() *View { return c.view.Load() }

// Refresh brings the snapshot up to date.
func (c *Catalog) Refresh(ctx context.Context) error {
	c.refreshing.Lock()
	defer c.refreshing.Unlock()
	current := c.View()
	changes, err := c.store.ChangesSince(ctx, current.Generation)
	if err != nil || changes.Generation == current.Generation {
		return err
	}
	c.mirror.apply(changes)
	c.view.Store(newView(&c.mirror, current, c.options.Private))
	return nil
}

// Follow keeps the snapshot current until ctx ends.
func (c *Catalog) Follow(ctx context.Context) {
	changed := make(chan struct{}, 1)
	notify := func() {
		select {
		case changed <- struct{}{}:
		default:
		}
	}
	var listener sync.WaitGroup
	defer listener.Wait()
	listener.Go(func() {
		for {
			err := c.store.Listen(ctx, slowPoll, notify)
			if !rest(ctx, longestRest) {
				return
			}
			c.options.Log.Warn().Err(err).Msg("lost the database; serving what is in memory")
		}
	})
	for {
		select {
		case <-ctx.Done():
			return
		case <-changed:
		}
		start := time.Now()
		if err := c.Refresh(ctx); err != nil && rest(ctx, longestRest) {
			c.options.Log.Warn().Err(err).Msg("could not refresh the catalog")
			notify()
		}
		rest(ctx, min(restFactor*time.Since(start), longestRest))
	}
}

// rest waits, and reports whether ctx is still live.
func rest(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

// Package ingest is the write side of the hub: it schedules syncs, and turns
// what a source's reader lists into history.
package ingest

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"time"

	"github.com/rs/zerolog"

	"example.com/hubd/internal/fetch"
	"example.com/hubd/internal/format/helm"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
	"example.com/hubd/internal/store"
)

const (
	// DefaultInterval is how often a source is polled, unless it says otherwise.
	DefaultInterval = 10 * time.Minute
	longestBackOff  = 6 * time.Hour
	// readerEdition is raised when readers get more out of the same artifacts,
	// so that each source is read once more. That makes no new revisions.
	readerEdition = "1"
)

// A Syncer syncs sources.
type Syncer struct {
	Store  *store.Store
	Policy fetch.Policy
	Charts *helm.Renderer
	List   source.Reader
	Detect func(context.Context, *source.Env) (model.SourceKind, error)
	// CacheDir holds a folder for each source.
	CacheDir string
	Log      zerolog.Logger
	// Warden, if set, watches over the syncs of registered sources.
	Warden Warden
	// Observe, if set, is told of each sync that ends.
	Observe func(Report)
}

// A Warden has a say in the syncs of registered sources.
type Warden interface {
	// Admit is asked before a source is read. Its error fails the sync.
	Admit(ctx context.Context, lease *store.Lease) error
	// Record is told how the sync ended.
	Record(ctx context.Context, lease *store.Lease, report Report) error
}

// A Report says what one sync did.
type Report struct {
	Source                        string
	State                         model.SourceState
	Failure                       *model.Problem
	Unchanged                     bool
	Added, Republished, Withdrawn int
	Duration                      time.Duration
}

// Progress is told how many of a sync's items have been stored.
type Progress func(done, total int)

// Sync syncs one source now, once any sync of it that is running has ended. An
// error is the hub's own; a source's failure is in the report.
func (s *Syncer) Sync(ctx context.Context, sourceID int64, progress Progress) (Report, error) {
	lease, err := s.Store.Lease(ctx, sourceID)
	if err != nil {
		return Report{}, err
	}
	defer lease.Release(ctx)
	report, _, err := s.sync(ctx, lease, progress)
	return report, err
}

// sync records its outcome however it ends, unless it is interrupted: the
// source then stays due. again is true if another sync has been asked for.
func (s *Syncer) sync(ctx context.Context, lease *store.Lease, progress Progress) (_ Report, again bool, _ error) {
	started := time.Now()
	r := &run{Syncer: s, lease: lease, progress: progress, report: Report{Source: lease.Config.Name}}
	err := r.runInTime(ctx)
	if ctx.Err() != nil {
		return Report{}, false, ctx.Err()
	}
	if _, ofSource := errors.AsType[model.Problem](err); !ofSource && store.Unreachable(err) {
		return Report{}, false, err // no fault of the source, which stays due
	}
	memory := &lease.Memory
	if err != nil {
		r.outcome.Failure = new(model.AsProblem(err, model.CodeInternal, ""))
		memory.Failures++
	} else {
		memory.Failures = 0
	}
	r.outcome.Next = max(nextPoll(r.interval(), memory.Failures), time.Until(r.pausedUntil))
	if again, err = lease.Finish(ctx, r.outcome); err != nil {
		return Report{}, false, err
	}
	r.report.State, r.report.Failure, r.report.Duration = r.outcome.State(*memory), r.outcome.Failure, time.Since(started)
	s.announce(r.report)
	if r.watched() {
		err = s.Warden.Record(ctx, lease, r.report)
	}
	return r.report, again, err
}

func (s *Syncer) announce(r Report) {
	event := s.Log.Info()
	switch {
	case r.Failure != nil:
		event = s.Log.Warn().Err(r.Failure)
	case r.Unchanged:
		event = s.Log.Debug()
	}
	event.Str("source", r.Source).Str("state", string(r.State)).Int("added", r.Added).Int("republished", r.Republished).
		Int("withdrawn", r.Withdrawn).Dur("ms", r.Duration.Round(time.Millisecond)).Msg("synced")
	if s.Observe != nil {
		s.Observe(r)
	}
}

// nextPoll retries a failure soon, then ever less often. The jitter keeps
// sources that were added together from being polled together for ever.
func nextPoll(interval time.Duration, failures int) time.Duration {
	wait := interval
	if failures > 0 {
		ceiling := max(interval, min(4*interval, longestBackOff))
		wait = min(min(interval, 15*time.Second)<<min(failures-1, 16), ceiling)
	}
	return wait - time.Duration(rand.Int64N(int64(wait)/10+1))
}

// A run is one sync of one source.
type run struct {
	*Syncer
	lease    *store.Lease
	progress Progress

	report      Report
	outcome     store.Outcome
	pausedUntil time.Time
}

func (r *run) watched() bool { return r.Warden != nil && !r.lease.Config.Curated }

func (r *run) interval() time.Duration {
	return cmp.Or(time.Duration(r.lease.Config.Interval), DefaultInterval)
}

// runInTime keeps a stranger's server, by sending just fast enough, from holding a worker for good.
func (r *run) runInTime(ctx context.Context) error {
	if r.lease.Config.Curated {
		return r.run(ctx)
	}
	ctx, cancel := context.WithTimeout(ctx, r.Policy.Limits.SourceTime)
	defer cancel()
	err := r.run(ctx)
	if err != nil && ctx.Err() != nil {
		return model.Problemf(model.CodeTooLarge, "", "the sync took longer than the limit of %s; the next goes on from what was stored", r.Policy.Limits.SourceTime).AsTransient()
	}
	return err
}

func (r *run) run(ctx context.Context) error {
	r.dropStaleCursor()
	if r.watched() {
		if err := r.Warden.Admit(ctx, r.lease); err != nil {
			return err
		}
	}
	client, err := fetch.NewClient(r.Policy, r.lease.Config)
	if err != nil {
		return model.AsProblem(err, model.CodeInvalidSource, "")
	}
	defer func() {
		r.pausedUntil = client.PausedUntil()
		client.Close()
	}()
	env := &source.Env{
		Source: r.lease.Config, Limits: r.Policy.Limits, Client: client, Files: &r.lease.Files, Charts: r.Charts.Share(),
		CacheDir: filepath.Join(r.CacheDir, strconv.FormatInt(r.lease.ID, 10)),
	}
	listing, err := r.list(ctx, env)
	if err != nil {
		return model.AsProblem(err, model.CodeInvalidSource, "")
	}
	if listing.Close != nil {
		defer listing.Close()
	}
	return r.absorb(ctx, listing)
}

func (r *run) absorb(ctx context.Context, listing *source.Listing) error {
	memory := &r.lease.Memory
	if listing.Unchanged {
		r.report.Unchanged = true
		if listing.Cursor != "" {
			memory.Cursor = []byte(listing.Cursor)
		}
		return nil
	}

	memory.Cursor = nil // until the whole listing is stored
	u := &update{run: r, listing: listing}
	if err := u.apply(ctx); err != nil {
		return err
	}
	r.outcome.Listed, r.outcome.Problems = true, u.problems
	r.planRetry(u.needsRetry())
	if u.nothingReadable {
		return model.Problemf(model.CodeInvalidSource, "", "none of the source's releases can be read").WithFix("see its other problems")
	}
	memory.Cursor = []byte(listing.Cursor)
	return nil
}

// dropStaleCursor makes the sync list the source in full, changed or not,
// where there is more to do than to follow it.
func (r *run) dropStaleCursor() {
	memory := &r.lease.Memory
	config := r.lease.Config
	config.Name, config.Interval, config.Public = "", 0, false
	if settings := stampOf(readerEdition, config, r.Policy.Limits); settings != memory.Settings {
		memory.Settings, memory.Cursor, r.lease.Kind = settings, nil, config.Kind
	}
	retry := memory.Retries > 0 && (r.lease.Requested || !time.Now().Before(memory.RetryAt))
	if retry || r.lease.Stale || r.lease.Confirmed != "" {
		memory.Cursor = nil
	}
}

// planRetry tries failed items again at the next few polls, then ever less
// often, so that one dead link does not cost a full listing each time.
func (r *run) planRetry(needed bool) {
	const promptRetries = 3
	memory := &r.lease.Memory
	if !needed {
		memory.Retries, memory.RetryAt = 0, time.Time{}
		return
	}
	if memory.Retries++; memory.Retries > promptRetries {
		wait := min(r.interval(), longestBackOff) << min(memory.Retries-promptRetries, 16)
		memory.RetryAt = time.Now().Add(min(wait, longestBackOff))
	}
}

func (r *run) list(ctx context.Context, env *source.Env) (_ *source.Listing, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			r.Log.Error().Str("source", env.Source.Name).Any("panic", cause).Bytes("stack", debug.Stack()).Msg("a reader failed")
			err = model.Problemf(model.CodeInternal, "", "the hub failed while listing the source: %v", cause)
		}
	}()
	if r.lease.Kind == "" {
		if r.lease.Kind, err = r.Detect(ctx, env); err != nil {
			return nil, err
		}
	}
	env.Source.Kind = r.lease.Kind
	return r.List(ctx, env, string(r.lease.Memory.Cursor))
}

func anyTransient(problems []model.Problem) bool {
	return slices.ContainsFunc(problems, func(p model.Problem) bool { return p.Transient })
}

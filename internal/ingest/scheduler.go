package ingest

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/riverqueue/river"
	"github.com/rs/zerolog"

	"example.com/hubd/internal/store"
)

const (
	// tick is how soon a due source, or a dead worker's, is noticed.
	tick = time.Second
	// breather is the least time between the starts of two syncs that were
	// asked for, so that a burst of requests becomes one or two.
	breather   = 500 * time.Millisecond
	sweepEvery = time.Hour
	// longestSync frees a worker; the next sync goes on from what was stored.
	longestSync = time.Hour
)

// A Scheduler runs syncs in the background, sharing them with other replicas.
type Scheduler struct {
	*store.Jobs
	syncer *Syncer
}

// NewScheduler returns a scheduler that does nothing until it is run. workers
// may hold those of other jobs, which use River's default queue.
func NewScheduler(syncer *Syncer, workers *river.Workers) (*Scheduler, error) {
	s := &Scheduler{syncer: syncer}
	river.AddWorker(workers, &syncWorker{syncer: syncer})
	var err error
	s.Jobs, err = syncer.Store.NewJobs(&river.Config{
		Queues: map[string]river.QueueConfig{
			store.QueuePolls:    {MaxWorkers: 8},
			store.QueueRequests: {MaxWorkers: 4},
			store.QueueRetries:  {MaxWorkers: 4},
			river.QueueDefault:  {MaxWorkers: 4},
		},
		Workers:                     workers,
		FetchCooldown:               10 * time.Millisecond,
		FetchPollInterval:           5 * time.Second,
		JobTimeout:                  time.Minute,
		RescueStuckJobsAfter:        time.Minute,
		CompletedJobRetentionPeriod: time.Minute,
		Logger:                      slog.New(zerolog.NewSlogHandler(syncer.Log.Level(zerolog.WarnLevel))),
	})
	return s, err
}

// Run works until ctx ends. Syncs that are cut short stay due.
func (s *Scheduler) Run(ctx context.Context) error {
	if err := s.Start(ctx); err != nil {
		if ctx.Err() != nil {
			return nil
		}
		return fmt.Errorf("start the job queue: %w", err)
	}
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for swept := (time.Time{}); ; {
		err := s.EnqueueDue(ctx)
		if time.Since(swept) > sweepEvery {
			err, swept = errors.Join(err, s.sweepCache(ctx)), time.Now()
		}
		if err != nil && ctx.Err() == nil {
			s.syncer.Log.Error().Err(err).Msg("scheduling failed, and will be tried again")
		}
		select {
		case <-ticker.C:
		case <-ctx.Done():
			<-s.Stopped()
			return nil
		}
	}
}

type syncWorker struct {
	river.WorkerDefaults[store.SyncJob]
	syncer *Syncer
}

func (*syncWorker) Timeout(*river.Job[store.SyncJob]) time.Duration { return longestSync }

func (w *syncWorker) Work(ctx context.Context, job *river.Job[store.SyncJob]) error {
	for {
		again, err := w.syncIfDue(ctx, job.Args.SourceID)
		if errors.Is(err, store.ErrNoLease) || ctx.Err() != nil {
			return nil
		}
		if err != nil || !again {
			return err
		}
	}
}

func (w *syncWorker) syncIfDue(ctx context.Context, sourceID int64) (again bool, err error) {
	lease, err := w.syncer.Store.LeaseIfDue(ctx, sourceID, breather)
	if err != nil {
		return false, err
	}
	defer lease.Release(ctx)
	_, again, err = w.syncer.sync(ctx, lease, nil)
	return again, err
}

// sweepCache removes the folders of sources that are no longer polled.
func (s *Scheduler) sweepCache(ctx context.Context) error {
	entries, err := os.ReadDir(s.syncer.CacheDir)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	sources, err := s.syncer.Store.PolledSources(ctx)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		id, notOurs := strconv.ParseInt(entry.Name(), 10, 64)
		if notOurs == nil && !slices.ContainsFunc(sources, func(s store.Source) bool { return s.ID == id }) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(s.syncer.CacheDir, entry.Name())))
		}
	}
	return err
}

package store

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
)

// The queues. Syncs that someone asked for have their own, so that they never
// wait behind polls or first syncs. So have sources that failed, which may hang again.
const (
	QueuePolls    = "polls"
	QueueRequests = "requests"
	QueueRetries  = "retries"
)

// A SyncJob syncs one source, if it is still due and free. The source's row
// says what is owed, so a job that is repeated or lost does no harm.
type SyncJob struct {
	SourceID int64 `json:"sourceId"`
}

// Kind implements [river.JobArgs].
func (SyncJob) Kind() string { return "sync" }

// Jobs is the job queue.
type Jobs struct {
	*river.Client[pgx.Tx]
	store *Store
}

// NewJobs returns a client of the job queue.
func (s *Store) NewJobs(config *river.Config) (*Jobs, error) {
	client, err := river.NewClient(riverpgxv5.New(s.pool), config)
	return &Jobs{Client: client, store: s}, err
}

// RequestSync makes a source due now. Requests that come before its sync starts
// count as one; a request during a sync causes one more.
func (j *Jobs) RequestSync(ctx context.Context, sourceID int64) error {
	return j.enqueue(ctx, `
		UPDATE sources SET requested = true, due_at = now() WHERE id = $1 AND polled AND NOT requested
		RETURNING id, true, false`, sourceID)
}

// EnqueueDue queues a job for each due source that has none waiting and no live
// worker, which also takes over the work of a dead one.
func (j *Jobs) EnqueueDue(ctx context.Context) error {
	return j.enqueue(ctx, `
		SELECT id, requested AND last_success IS NOT NULL, outcome = 'failed' AND NOT requested FROM sources
		WHERE polled AND due_at <= now()
			AND id NOT IN (
				SELECT objid::bigint FROM pg_locks WHERE locktype = 'advisory' AND classid = $1
					AND database = (SELECT oid FROM pg_database WHERE datname = current_database()))
			AND id NOT IN (SELECT (args->>'sourceId')::bigint FROM river_job WHERE state = 'available' AND kind = 'sync')
		ORDER BY due_at, id`, uint32(lockSource))
}

// enqueue queues a sync for each row of a query, in the query's transaction.
func (j *Jobs) enqueue(ctx context.Context, query string, args ...any) error {
	type due struct {
		id              int64
		urgent, failing bool
	}
	err := pgx.BeginFunc(ctx, j.store.pool, func(tx pgx.Tx) error {
		sources, err := collect(ctx, tx, func(d *due) []any { return []any{&d.id, &d.urgent, &d.failing} }, query, args...)
		if err != nil || len(sources) == 0 {
			return err
		}
		_, err = j.InsertManyFastTx(ctx, tx, column(sources, func(d due) river.InsertManyParams {
			options := &river.InsertOpts{Queue: QueuePolls, MaxAttempts: 1}
			if d.urgent {
				options.Queue = QueueRequests
			} else if d.failing {
				options.Queue = QueueRetries
			}
			return river.InsertManyParams{Args: SyncJob{SourceID: d.id}, InsertOpts: options}
		}))
		return err
	})
	if err != nil {
		return fmt.Errorf("queue a sync: %w", err)
	}
	return nil
}

// QueueDepth returns how many jobs wait for a worker.
func (s *Store) QueueDepth(ctx context.Context) (depth int, err error) {
	err = s.pool.QueryRow(ctx, `SELECT count(*) FROM river_job WHERE state = 'available'`).Scan(&depth)
	return depth, err
}

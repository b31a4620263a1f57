package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"example.com/hubd/internal/model"
)

// A Lease is the sole right to sync one source. It is an advisory lock on the
// connection that carries all of the sync's writes, so a worker that dies or is
// cut off frees the source and can write no more.
type Lease struct {
	conn *pgxpool.Conn

	Source
	// Requested is true if someone asked for this sync, and false for a poll.
	Requested bool
	// Stale is true if the cursor cannot be trusted, as after a sync that was cut short.
	Stale bool
	// Confirmed names the held removal that may now be made.
	Confirmed   string
	LastSuccess *time.Time
	Memory      Memory
	// Files receives the files of the releases that will be saved.
	Files Files
}

// Memory is what one sync tells the next.
type Memory struct {
	// Settings stamps the settings under which Cursor and the kind hold.
	Settings string `json:"settings,omitempty"`
	Cursor   []byte `json:"cursor,omitempty"`
	// Held names the removal that waits for confirmation.
	Held     string    `json:"held,omitempty"`
	Failures int       `json:"failures,omitempty"` // of the whole source, in a row
	Retries  int       `json:"retries,omitempty"`  // syncs in a row that left something to retry
	RetryAt  time.Time `json:"retryAt,omitzero"`
}

// ErrNoLease means that the source is being synced, or needs no sync.
var ErrNoLease = errors.New("the source is not free to sync")

// LeaseIfDue returns the lease on a source that is due and free. It first waits
// until the last sync that was asked for started a breather ago.
func (s *Store) LeaseIfDue(ctx context.Context, id int64, breather time.Duration) (*Lease, error) {
	return s.lease(ctx, id, false, `
		SELECT pg_try_advisory_lock($1, $2::int)
		FROM pg_sleep((SELECT coalesce(extract(epoch FROM answered_at + $3 - now()), 0) FROM sources WHERE id = $2::int))`, breather)
}

// Lease waits for any running sync of a source, and returns its lease.
func (s *Store) Lease(ctx context.Context, id int64) (*Lease, error) {
	return s.lease(ctx, id, true, `SELECT true FROM pg_advisory_lock($1, $2)`)
}

func (s *Store) lease(ctx context.Context, id int64, force bool, lock string, args ...any) (*Lease, error) {
	conn, err := s.pool.Acquire(ctx)
	if err != nil {
		return nil, err
	}
	l := &Lease{conn: conn}
	var locked bool
	if err = conn.QueryRow(ctx, lock, append([]any{lockSource, id}, args...)...).Scan(&locked); err == nil && locked {
		err = conn.QueryRow(ctx, `
			UPDATE sources s SET syncing = true, requested = false, stale = false, due_at = least(due_at, now()),
				answered_at = CASE WHEN before.requested THEN now() ELSE answered_at END
			FROM (SELECT requested, stale OR syncing AS stale FROM sources WHERE id = $1 FOR NO KEY UPDATE) before
			WHERE s.id = $1 AND s.polled AND (s.due_at <= now() OR $2)
			RETURNING `+sourceColumns+`, before.requested OR $2, before.stale, s.confirmed, s.last_success, s.memory`, id, force,
		).Scan(append(l.fields(), &l.Requested, &l.Stale, &l.Confirmed, &l.LastSuccess, &l.Memory)...)
	}
	if err == nil && !locked || errors.Is(err, pgx.ErrNoRows) {
		err = ErrNoLease
	}
	if err != nil {
		l.Release(ctx)
		return nil, err
	}
	return l, nil
}

// Release gives the lease up. Unless Finish came first, the source stays due.
func (l *Lease) Release(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	if _, err := l.conn.Exec(ctx, `SELECT pg_advisory_unlock_all()`); err != nil {
		_ = l.conn.Conn().Close(ctx) // the lock must not go back into the pool
	}
	l.conn.Release()
}

// An Outcome is how a sync ended. The lease's Kind and Memory are saved with it.
type Outcome struct {
	// Failure is set when the source as a whole could not be read.
	Failure *model.Problem
	// Listed is true when a listing was processed; Problems are then its own.
	Listed   bool
	Problems []model.Problem
	// Next is how long until the next poll.
	Next time.Duration
}

// State returns the source's state after o, given the lease's memory.
func (o Outcome) State(m Memory) model.SourceState {
	switch {
	case o.Failure != nil:
		return model.StateFailed
	case m.Held != "":
		return model.StateHeld
	}
	return model.StateOK
}

// Finish records the outcome, and reports whether another sync was asked for
// in the meantime.
func (l *Lease) Finish(ctx context.Context, o Outcome) (again bool, err error) {
	state := o.State(l.Memory)
	var batch pgx.Batch
	batch.Queue(`
		UPDATE sources SET syncing = false, last_sync = now(), kind = $2, outcome = $3, failure = $4, memory = $5,
			last_success = CASE WHEN $3 = 'failed' THEN last_success ELSE now() END,
			due_at = CASE WHEN requested THEN now() ELSE now() + $6 END
		WHERE id = $1 RETURNING requested`, l.ID, l.Kind, state, o.Failure, l.Memory, o.Next,
	).QueryRow(func(row pgx.Row) error { return row.Scan(&again) })
	if o.Listed {
		batch.Queue(`UPDATE sources SET problems = coalesce($2::json, '[]'), confirmed = CASE confirmed WHEN $3 THEN '' ELSE confirmed END WHERE id = $1`,
			l.ID, problemsOrNull(o.Problems), l.Confirmed)
	}
	if o.Listed || state != l.Outcome {
		batch.Queue(`
			UPDATE sources SET problem_count = json_array_length(problems) + (failure IS NOT NULL)::int
				+ (SELECT coalesce(sum(json_array_length(problems)), 0) FROM items WHERE source_id = $1 AND problems IS NOT NULL)
				+ (SELECT coalesce(sum(json_array_length(problems)), 0) FROM packages WHERE source_id = $1)
			WHERE id = $1`, l.ID)
		batch.Queue(bumpSource, l.ID)
		batch.Queue(notifyChange)
	}
	if o.Failure != nil && l.Outcome != model.StateFailed {
		batch.Queue(`INSERT INTO events (type, source_id, message) VALUES ($1, $2, $3)`, model.EventSourceFailing, l.ID, jsonText(o.Failure.Error()))
	}
	if err := l.conn.SendBatch(ctx, &batch).Close(); err != nil {
		return false, fmt.Errorf("record the sync of %s: %w", l.Config.Name, err)
	}
	return again, nil
}

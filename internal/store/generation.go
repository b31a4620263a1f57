package store

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
)

// The statements that end a transaction with a visible change. The hub's row is
// always the last lock that a sync takes.
const (
	notifyChange = `SELECT pg_notify('hubd_generation', '')`
	// bumpSource marks the source $1 as changed.
	bumpSource = `
		WITH next AS (UPDATE hub SET generation = generation + 1 RETURNING generation)
		UPDATE sources SET generation = next.generation FROM next WHERE id = $1`
	// bumpAll makes readers load everything again, and listings be worked out again.
	bumpAll = `UPDATE hub SET generation = generation + 1, reload_at = generation + 1, relist = true`
)

// changeAll runs change in a transaction after which nothing that was read
// before can be relied on. It suits the host's rare decisions, not syncs.
func (s *Store) changeAll(ctx context.Context, change func(pgx.Tx) (changed bool, err error)) error {
	err := pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock($1, 0)`, lockPackages); err != nil {
			return err
		}
		if changed, err := change(tx); err != nil || !changed {
			return err
		}
		_, err := tx.Exec(ctx, bumpAll+";"+notifyChange)
		return err
	})
	if err != nil {
		return err
	}
	return s.Relist(ctx)
}

// Listen calls changed once it is listening, after each visible change, and at
// least once every poll, until ctx ends or the connection fails.
func (s *Store) Listen(ctx context.Context, poll time.Duration, changed func()) error {
	pooled, err := s.pool.Acquire(ctx)
	if err != nil {
		return err
	}
	conn := pooled.Hijack()
	defer conn.Close(context.WithoutCancel(ctx))
	if _, err := conn.Exec(ctx, `LISTEN hubd_generation`); err != nil {
		return err
	}
	for ctx.Err() == nil {
		changed()
		waiting, stop := context.WithTimeout(ctx, poll)
		_, err := conn.WaitForNotification(waiting)
		stop()
		if err != nil && !errors.Is(err, context.DeadlineExceeded) {
			s.pool.Reset() // after a restart, each dead connection would fail a request
			return err
		}
	}
	return ctx.Err()
}

package store

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"example.com/hubd/internal/model"
)

const (
	// QueueDeliveries is apart from the others, so that a slow endpoint delays no sync.
	QueueDeliveries = "deliveries"
	// deliveryAttempts takes about three days, since River waits n⁴ seconds after the nth.
	deliveryAttempts = 17
	eventsAtOnce     = 500
)

// A DeliveryJob tells one subscriber of one event.
type DeliveryJob struct {
	Subscription string `json:"subscription"`
	EventID      int64  `json:"eventId"`
}

// Kind implements [river.JobArgs].
func (DeliveryJob) Kind() string { return "delivery" }

// InsertOpts implements [river.JobArgsWithInsertOpts].
func (DeliveryJob) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: QueueDeliveries, MaxAttempts: deliveryAttempts}
}

// applySubscriptions makes wanted the subscriptions. A new one starts after the last event.
func applySubscriptions(ctx context.Context, tx pgx.Tx, wanted []model.Subscription) error {
	var batch pgx.Batch
	batch.Queue(`DELETE FROM subscriptions WHERE name <> ALL ($1)`, column(wanted, func(s model.Subscription) string { return s.Name }))
	for _, s := range wanted {
		batch.Queue(`
			INSERT INTO subscriptions SELECT $1, $2::text::json, coalesce(max(id), 0) FROM events
			ON CONFLICT (name) DO UPDATE SET config = excluded.config`, s.Name, jsonText(s))
	}
	return tx.SendBatch(ctx, &batch).Close()
}

// Subscriptions returns the subscriptions, by name.
func (s *Store) Subscriptions(ctx context.Context) ([]model.Subscription, error) {
	return collect(ctx, s.pool, itself[model.Subscription], `SELECT config FROM subscriptions ORDER BY name`)
}

// A Notice is an event, seen by one subscription.
type Notice struct {
	model.Event
	Subscription model.Subscription

	source model.Source
	listed bool
}

func (n *Notice) wanted() bool { return n.listed && n.Subscription.Wants(n.Event, n.source) }

// notices returns those of the named subscription that meet a condition on it, n, and the event, e.
func notices(ctx context.Context, db querier, subscription, where string, args ...any) ([]Notice, error) {
	found, err := collect(ctx, db, func(n *Notice) []any {
		return []any{&n.Subscription, &n.source, &n.listed, &n.ID, &n.Type, &n.Time, &n.Source, &n.Ref.Method, &n.Ref.Name, &n.Version, (*jsonString)(&n.Message)}
	}, `
		SELECT n.config, s.config, s.listed, e.id, e.type, e.at, s.name,
			coalesce(p.method, ''), coalesce(p.name, ''), coalesce(e.version, ''), coalesce(e.message, '""')
		FROM subscriptions n, events e JOIN sources s ON s.id = e.source_id LEFT JOIN packages p ON p.id = e.package_id
		WHERE n.name = $1 AND `+where, append([]any{subscription}, args...)...)
	for i := range found {
		if n := &found[i]; n.Ref.Name != "" {
			n.Ref.Source = n.Source
		}
	}
	return found, err
}

// Notice returns what a job is to deliver. It is [model.ErrNotFound] if the
// subscription, the event or the right to hear of it has gone in the meantime.
func (s *Store) Notice(ctx context.Context, job DeliveryJob) (Notice, error) {
	found, err := notices(ctx, s.pool, job.Subscription, `e.id = $2`, job.EventID)
	if err != nil {
		return Notice{}, fmt.Errorf("read event %d: %w", job.EventID, err)
	}
	if len(found) == 0 || !found[0].wanted() {
		return Notice{}, model.Errorf(model.ErrNotFound, "event %d is no longer for %s", job.EventID, job.Subscription)
	}
	return found[0], nil
}

// EnqueueDeliveries queues a job for each event that a subscription wants and
// has not had. Replicas may call it at once: each job is queued by one of them.
func (j *Jobs) EnqueueDeliveries(ctx context.Context) error {
	for {
		behind, err := collect(ctx, j.store.pool, itself[string], `SELECT name FROM subscriptions WHERE last_event < (SELECT max(id) FROM events)`)
		if err != nil || len(behind) == 0 {
			return err
		}
		for _, name := range behind {
			if err := pgx.BeginFunc(ctx, j.store.pool, func(tx pgx.Tx) error { return j.advance(ctx, tx, name) }); err != nil {
				return fmt.Errorf("queue the deliveries to %s: %w", name, err)
			}
		}
	}
}

// advance queues jobs and moves the subscription past their events, all or nothing.
func (j *Jobs) advance(ctx context.Context, tx pgx.Tx, name string) error {
	if _, err := tx.Exec(ctx, `SELECT FROM subscriptions WHERE name = $1 FOR UPDATE`, name); err != nil {
		return err
	}
	next, err := notices(ctx, tx, name, `e.id > n.last_event ORDER BY e.id LIMIT $2`, eventsAtOnce)
	if err != nil || len(next) == 0 {
		return err
	}
	var jobs []river.InsertManyParams
	for _, n := range next {
		if n.wanted() {
			jobs = append(jobs, river.InsertManyParams{Args: DeliveryJob{Subscription: name, EventID: n.ID}})
		}
	}
	if len(jobs) > 0 {
		if _, err := j.InsertManyFastTx(ctx, tx, jobs); err != nil {
			return err
		}
	}
	_, err = tx.Exec(ctx, `UPDATE subscriptions SET last_event = $2 WHERE name = $1`, name, next[len(next)-1].ID)
	return err
}

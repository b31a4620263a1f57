// Package notify tells the host's endpoints of events, as Standard Webhooks.
package notify

import (
	"context"
	"errors"
	"time"

	"github.com/riverqueue/river"
	"github.com/rs/zerolog"

	"example.com/hubd/internal/catalog"
	"example.com/hubd/internal/fetch"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/store"
)

const (
	tick             = 250 * time.Millisecond
	deliveriesAtOnce = 8
)

// A Notifier queues a delivery for each event and subscription, and works them off.
type Notifier struct {
	river.WorkerDefaults[store.DeliveryJob]

	Store   *store.Store
	Jobs    *store.Jobs
	Catalog *catalog.Catalog
	Policy  fetch.Policy
	// BaseURL starts the links in messages. Without it they have none.
	BaseURL string
	Log     zerolog.Logger
}

// Register makes n a worker of its job queue, which must not have started. It
// logs what is wrong with an endpoint now, since the first event may be weeks away.
func (n *Notifier) Register(ctx context.Context, workers *river.Workers) error {
	subscriptions, err := n.Store.Subscriptions(ctx)
	if err != nil {
		return err
	}
	for _, s := range subscriptions {
		if _, err := resolve(s); err != nil {
			n.Log.Error().Err(err).Str("endpoint", s.Name).Msg("notifications cannot be sent")
		}
	}
	river.AddWorker(workers, n)
	return n.Jobs.Queues().Add(store.QueueDeliveries, river.QueueConfig{MaxWorkers: deliveriesAtOnce})
}

// Run queues deliveries until ctx ends. Each event comes with a new generation
// of the catalog, so an idle hub asks the database nothing.
func (n *Notifier) Run(ctx context.Context) {
	for handled, pause := int64(0), tick; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
		generation := n.Catalog.View().Generation
		if generation == handled {
			continue
		}
		if err := n.Jobs.EnqueueDeliveries(ctx); err == nil {
			handled, pause = generation, tick
		} else if ctx.Err() == nil {
			n.Log.Error().Err(err).Msg("notifications could not be queued, and will be tried again")
			pause = 20 * tick
		}
	}
}

// Timeout implements [river.Worker].
func (*Notifier) Timeout(*river.Job[store.DeliveryJob]) time.Duration {
	return verdictWait + 2*replyWait
}

// Work implements [river.Worker].
func (n *Notifier) Work(ctx context.Context, job *river.Job[store.DeliveryJob]) error {
	notice, err := n.Store.Notice(ctx, job.Args)
	if errors.Is(err, model.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	if err = n.deliver(ctx, notice); err == nil {
		return nil
	}
	log := n.Log.With().Err(err).Str("endpoint", job.Args.Subscription).Int64("event", notice.ID).Int("attempt", job.Attempt).Logger()
	if errors.Is(err, errGone) || job.Attempt >= job.MaxAttempts {
		log.Error().Msg("a notification is given up")
		return river.JobCancel(err)
	}
	log.Warn().Msg("a notification failed, and will be sent again")
	return err
}

func (n *Notifier) deliver(ctx context.Context, notice store.Notice) error {
	to, err := resolve(notice.Subscription)
	if err != nil {
		return err
	}
	m, err := n.compose(ctx, notice.Event)
	if err != nil {
		return err
	}
	return to.post(ctx, n.Policy, m)
}

package publish

import (
	"context"
	"errors"
	"time"

	"example.com/hubd/internal/model"
	"example.com/hubd/internal/store"
)

const (
	// grace is how long a source has to yield a package, and a claim to be proved.
	grace = 7 * 24 * time.Hour
	// approvalGrace is how long the host has to approve a source.
	approvalGrace = 30 * 24 * time.Hour
	expireEvery   = time.Hour
)

// expiry returns when r lapses; zero, for never.
func expiry(r *store.Registration) time.Time {
	switch {
	case r.Config.Curated || r.Yielded:
		return time.Time{}
	case r.Standing == model.StandingWaiting:
		return r.Since.Add(approvalGrace)
	}
	return r.Since.Add(grace)
}

// Expire deletes the registrations and claims that have come to nothing by now.
func (p *Publisher) Expire(ctx context.Context, now time.Time) error {
	err := p.amend(ctx, func(a *store.Amendment) error {
		barren, err := a.Barren(ctx)
		for _, r := range barren {
			if err == nil && expiry(&r).Before(now) {
				err = purge(ctx, a, &r, model.AuditEntry{Actor: model.ActorHub, Action: "expire", Detail: describe(r.Config)})
			}
		}
		return err
	})
	return errors.Join(err, p.store.ExpireClaims(ctx, now.Add(-grace)), p.store.ExpireAllowances(ctx))
}

// Run expires what is due, until ctx ends.
func (p *Publisher) Run(ctx context.Context) {
	for {
		if err := p.Expire(ctx, time.Now()); err != nil && ctx.Err() == nil {
			p.syncer.Log.Error().Err(err).Msg("expiring registrations failed, and will be tried again")
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(expireEvery):
		}
	}
}

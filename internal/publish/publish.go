// Package publish lets anyone register a source and look after it, with no
// account, and lets the host keep order among them.
package publish

import (
	"bytes"
	"context"
	"errors"
	"strings"

	"github.com/rs/zerolog"

	"example.com/hubd/internal/ingest"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/store"
)

// A Mode says who may register a source.
type Mode string

// The modes. The host may register in any of them.
const (
	ModeOpen     Mode = "open"
	ModeApproval Mode = "approval"
	ModeClosed   Mode = "closed"
)

// Set implements pflag.Value.
func (m *Mode) Set(text string) error {
	switch mode := Mode(strings.ToLower(text)); mode {
	case ModeOpen, ModeApproval, ModeClosed:
		*m = mode
		return nil
	}
	return errors.New("use open, approval or closed")
}

func (m *Mode) String() string { return string(*m) }

// Type implements pflag.Value.
func (m *Mode) Type() string { return "mode" }

// Config is the host's say over publishing.
type Config struct {
	// Mode is open if empty; but approval where strangers could reach a private network.
	Mode Mode
	// AdminToken is the host's. If empty, nobody acts as the host.
	AdminToken string
	// PerHour is how many sources one client may register or claim. Zero lifts
	// it, and the limits that follow from it.
	PerHour int
	// Budget is the space for all registered sources, in bytes. Zero lifts it.
	Budget int64
}

// A Publisher carries out what publishers and the host ask for.
type Publisher struct {
	config  Config
	syncer  *ingest.Syncer
	store   *store.Store
	jobs    *store.Jobs
	refresh func(context.Context) error
	// looking has room for the sources that are read while a request waits.
	looking chan struct{}
}

// New returns a publisher that reads sources as syncer does. refresh makes this
// replica show a change.
func New(config Config, syncer *ingest.Syncer, jobs *store.Jobs, refresh func(context.Context) error) *Publisher {
	if config.Mode == "" {
		if config.Mode = ModeOpen; len(syncer.Policy.AllowNet) > 0 {
			config.Mode = ModeApproval
		}
	}
	return &Publisher{config: config, syncer: syncer, store: syncer.Store, jobs: jobs, refresh: refresh, looking: make(chan struct{}, looksAtOnce)}
}

// Mode returns the mode that is in force.
func (p *Publisher) Mode() Mode { return p.config.Mode }

// amend changes the ledger, and has the change take effect at once.
func (p *Publisher) amend(ctx context.Context, change func(*store.Amendment) error) error {
	if err := p.store.Amend(ctx, change); err != nil {
		return err
	}
	// Both happen by themselves soon, so a failure must not cost the caller its secrets.
	if err := errors.Join(p.jobs.EnqueueDue(ctx), p.refresh(ctx)); err != nil {
		zerolog.Ctx(ctx).Warn().Err(err).Msg("a change is stored, but not yet in effect")
	}
	return nil
}

// An edit changes r, which is then saved, and returns a detail for the audit log.
type edit func(a *store.Amendment, r *store.Registration) (detail string, err error)

// change makes and records one change to a source that c may manage.
func (p *Publisher) change(ctx context.Context, c Caller, name, action string, apply edit) error {
	seen, err := p.manage(ctx, c, name)
	if err != nil {
		return err
	}
	if err := p.spend(ctx, c, changes); err != nil {
		return err
	}
	return p.amend(ctx, func(a *store.Amendment) error {
		r, err := reload(ctx, a, seen)
		if err != nil {
			return err
		}
		detail, err := apply(a, r)
		if err != nil {
			return err
		}
		return save(ctx, a, r, p.entry(c, model.ActorOwner, action, detail))
	})
}

// reload returns seen as it is now, unless it has changed hands since.
func reload(ctx context.Context, a *store.Amendment, seen *store.Registration) (*store.Registration, error) {
	r, err := a.ByID(ctx, seen.ID)
	if err == nil && (r == nil || !bytes.Equal(r.TokenHash, seen.TokenHash)) {
		return nil, errOvertaken
	}
	return r, err
}

var errOvertaken = model.Errorf(model.ErrConflict, "the source was changed by someone else just now; look at it again")

func save(ctx context.Context, a *store.Amendment, r *store.Registration, entry model.AuditEntry) error {
	if err := a.Save(ctx, r); err != nil {
		return err
	}
	entry.Source = r.Config.Name
	return a.Audit(ctx, r.ID, entry)
}

// entry describes a change by c, who is actor unless the host.
func (p *Publisher) entry(c Caller, actor model.Actor, action, detail string) model.AuditEntry {
	if p.isHost(c) {
		actor = model.ActorHost
	}
	return model.AuditEntry{Actor: actor, Client: c.Client, Action: action, Detail: detail}
}

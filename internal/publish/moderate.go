package publish

import (
	"context"
	"os"
	"slices"
	"strings"
	"time"

	"example.com/hubd/internal/model"
	"example.com/hubd/internal/store"
)

// Registrations returns all registered sources, oldest first.
func (p *Publisher) Registrations(ctx context.Context, c Caller) ([]model.Registration, error) {
	if err := p.requireHost(c); err != nil {
		return nil, err
	}
	registered, err := p.store.Ledger().Registered(ctx)
	if err != nil {
		return nil, err
	}
	claims, err := p.store.Ledger().ProvedClaims(ctx)
	summaries := make([]model.Registration, len(registered))
	for i := range registered {
		summaries[i] = summarize(&registered[i], claims)
	}
	return summaries, err
}

// Approve lets the hub read and list a source that waits.
func (p *Publisher) Approve(ctx context.Context, c Caller, name string) error {
	if err := p.requireHost(c); err != nil {
		return err
	}
	return p.change(ctx, c, name, "approve", func(_ *store.Amendment, r *store.Registration) (string, error) {
		if standing := standingOf(r); standing != model.StandingWaiting {
			return "", model.Errorf(model.ErrConflict, "%s is %s, and does not wait for approval", r.Config.Name, standing)
		}
		r.Standing, r.Since = model.StandingApproved, time.Now()
		return describe(r.Config), nil
	})
}

// decree makes and records a change that only the host can.
func (p *Publisher) decree(ctx context.Context, c Caller, action string, apply func(*store.Amendment, *model.AuditEntry) (sourceID int64, err error)) error {
	if err := p.requireHost(c); err != nil {
		return err
	}
	return p.amend(ctx, func(a *store.Amendment) error {
		entry := p.entry(c, model.ActorHost, action, "")
		sourceID, err := apply(a, &entry)
		if err != nil {
			return err
		}
		return a.Audit(ctx, sourceID, entry)
	})
}

func checkReason(reason string) (string, error) {
	if reason == "" {
		return "no reason was given", nil
	}
	return checkText("reason", reason)
}

// Block unlists the registered sources at or below an address, and bars new
// ones. target may also be a registered source's name, which stands for its address.
func (p *Publisher) Block(ctx context.Context, c Caller, target, reason string) (*model.Block, error) {
	block := &model.Block{Since: time.Now().UTC()}
	return block, p.decree(ctx, c, "block", func(a *store.Amendment, entry *model.AuditEntry) (sourceID int64, err error) {
		if block.Reason, err = checkReason(reason); err != nil {
			return 0, err
		}
		if block.Address, sourceID, err = resolveTarget(ctx, a, target, entry); err != nil {
			return 0, err
		}
		entry.Detail = block.Address + ": " + block.Reason
		return sourceID, a.Block(ctx, block.Address, block.Reason)
	})
}

// Unblock lifts a block, and lists again what it unlisted.
func (p *Publisher) Unblock(ctx context.Context, c Caller, target string) error {
	return p.decree(ctx, c, "unblock", func(a *store.Amendment, entry *model.AuditEntry) (sourceID int64, err error) {
		if entry.Detail, sourceID, err = resolveTarget(ctx, a, target, entry); err != nil {
			return 0, err
		}
		return sourceID, a.Unblock(ctx, entry.Detail)
	})
}

// resolveTarget takes what has a dot, a colon or a slash for an address, and
// anything else for a name. A source named like a host cannot draw its block.
func resolveTarget(ctx context.Context, a *store.Amendment, target string, entry *model.AuditEntry) (address string, sourceID int64, err error) {
	if strings.ContainsAny(target, ".:/") {
		address, err = addressOf(target)
		return address, 0, err
	}
	r, err := a.ByName(ctx, target)
	switch {
	case err != nil:
		return "", 0, err
	case r == nil:
		return "", 0, errNoSource(target)
	case r.Config.Curated:
		return "", 0, requireRegistered(r)
	}
	entry.Source = r.Config.Name
	return r.Address, r.ID, nil
}

// Blocks returns the host's blocks.
func (p *Publisher) Blocks(ctx context.Context, c Caller) ([]model.Block, error) {
	if err := p.requireHost(c); err != nil {
		return nil, err
	}
	return p.store.Ledger().Blocks(ctx)
}

// TakeDown deletes what target names, and keeps it from coming back. That is a
// source, "source/method/name", or that with "@version".
func (p *Publisher) TakeDown(ctx context.Context, c Caller, target, reason string) error {
	var purged int64
	err := p.decree(ctx, c, "take down", func(a *store.Amendment, entry *model.AuditEntry) (_ int64, err error) {
		if reason, err = checkReason(reason); err != nil {
			return 0, err
		}
		r, takedown, err := resolveTakedown(ctx, a, target, entry)
		if err != nil {
			return 0, err
		}
		if entry.Detail += ": " + reason; takedown != nil {
			return r.ID, a.TakeDown(ctx, *takedown)
		}
		purged = r.ID
		return r.ID, takeDownSource(ctx, a, r, reason)
	})
	if err != nil || purged == 0 {
		return err
	}
	return os.RemoveAll(cacheDir(p.syncer, purged)) // other replicas sweep their own
}

func takeDownSource(ctx context.Context, a *store.Amendment, r *store.Registration, reason string) error {
	if r.Config.Curated && r.Polled {
		return model.Errorf(model.ErrConflict, "%s is curated: take it out of the sources file first", r.Config.Name)
	}
	if address := placeOf(r.Config).Address; address != "" {
		if err := spareVerified(ctx, a.Ledger, r, address); err != nil {
			return err
		}
		if err := a.Block(ctx, address, reason, append(slices.Clone(r.FormerNames), r.Config.Name)...); err != nil {
			return err
		}
	}
	return a.Purge(ctx, r)
}

// spareVerified refuses to block the address of r where another owner has proved
// theirs: anyone can register a folder of someone else's repository.
func spareVerified(ctx context.Context, ledger store.Ledger, r *store.Registration, address string) error {
	covered, err := ledger.Covered(ctx, address)
	for _, other := range covered {
		if other.Owner != "" && other.Owner != r.Owner && other.BlockReason == nil {
			return model.Errorf(model.ErrConflict, "that would also unlist the verified source %s: remove %s or take down its packages instead, or block %s first",
				other.Config.Name, r.Config.Name, address)
		}
	}
	return err
}

// resolveTakedown returns no takedown where target is a whole source.
func resolveTakedown(ctx context.Context, a *store.Amendment, target string, entry *model.AuditEntry) (*store.Registration, *model.Takedown, error) {
	var takedown *model.Takedown
	name, _, partial := strings.Cut(target, "/")
	if partial {
		takedown = &model.Takedown{}
		if err := takedown.UnmarshalText([]byte(target)); err != nil {
			return nil, nil, err
		}
	}
	r, err := a.ByName(ctx, name)
	if err != nil {
		return nil, nil, err
	} else if r == nil {
		return nil, nil, errNoSource(name)
	}
	entry.Source, entry.Detail = r.Config.Name, describe(r.Config)
	if partial {
		takedown.Ref.Source = r.Config.Name
		entry.Detail = takedown.String()
	}
	return r, takedown, nil
}

// LiftTakedown lets the next sync list a package or a release again.
func (p *Publisher) LiftTakedown(ctx context.Context, c Caller, target string) error {
	return p.decree(ctx, c, "lift takedown", func(a *store.Amendment, entry *model.AuditEntry) (int64, error) {
		if !strings.Contains(target, "/") {
			return 0, model.Errorf(model.ErrInvalid, "give source/method/name; for a whole source, unblock its address and register it again")
		}
		r, takedown, err := resolveTakedown(ctx, a, target, entry)
		if err != nil {
			return 0, err
		}
		return r.ID, a.LiftTakedown(ctx, *takedown)
	})
}

// Takedowns returns the packages and releases that are kept out.
func (p *Publisher) Takedowns(ctx context.Context, c Caller) ([]model.Takedown, error) {
	if err := p.requireHost(c); err != nil {
		return nil, err
	}
	return p.store.Ledger().Takedowns(ctx)
}

// AuditLog returns a page of all changes, or of one source's, newest first.
func (p *Publisher) AuditLog(ctx context.Context, c Caller, source string, limit, offset int) (_ []model.AuditEntry, total int, _ error) {
	if err := p.requireHost(c); err != nil {
		return nil, 0, err
	}
	if source != "" && !model.ValidName(source) {
		return nil, 0, errNoSource(source)
	}
	return p.store.Ledger().AuditLog(ctx, source, limit, offset)
}

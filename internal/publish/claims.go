package publish

import (
	"context"
	"fmt"
	"slices"

	"example.com/hubd/internal/model"
	"example.com/hubd/internal/store"
)

// Claim starts the takeover of a registered source. The secrets that it returns
// replace the source's own once the proof is found there; where the source has
// ever been verified, once the host agrees too.
func (p *Publisher) Claim(ctx context.Context, c Caller, name string) (*model.Grant, error) {
	if _, err := claimable(ctx, p.store.Ledger(), name); err != nil {
		return nil, err
	}
	if err := p.spend(ctx, c, registrations); err != nil {
		return nil, err
	}
	grant := &model.Grant{Standing: model.StandingClaimed, Token: newToken(), WebhookSecret: newWebhookSecret()}
	return grant, p.amend(ctx, func(a *store.Amendment) error {
		r, err := claimable(ctx, a.Ledger, name)
		if err != nil {
			return err
		}
		proof := newProof()
		grant.Name, grant.WebhookURL, grant.Proof = r.Config.Name, c.webhookURL(r.Config.Name), proofOf(r, proof)
		claim := store.Claim{Proof: proof, SourceID: r.ID, TokenHash: hash(grant.Token), WebhookSecret: grant.WebhookSecret}
		if err := a.AddClaim(ctx, claim); err != nil {
			return err
		}
		entry := p.entry(c, model.ActorVisitor, "claim", "")
		entry.Source = r.Config.Name
		return a.Audit(ctx, r.ID, entry)
	})
}

func claimable(ctx context.Context, ledger store.Ledger, name string) (*store.Registration, error) {
	r, err := ledger.ByName(ctx, name)
	switch {
	case err != nil:
		return nil, err
	case r == nil || r.Config.Curated:
		return nil, model.Errorf(model.ErrNotFound, "there is no registered source named %.130q", name)
	}
	return r, requirePolled(r)
}

// settleClaim follows up a claim whose proof has just appeared in the source, or left it.
func settleClaim(ctx context.Context, a *store.Amendment, r *store.Registration, claim store.Claim) error {
	entry := model.AuditEntry{Actor: model.ActorHub, Source: r.Config.Name}
	switch {
	case claim.Proved:
		return a.MarkClaim(ctx, claim.ID, false)
	case !r.EverProved:
		entry.Action, entry.Detail = "take over", fmt.Sprintf("by claim %d", claim.ID)
		if err := handOver(ctx, a, r, claim); err != nil {
			return err
		}
		return save(ctx, a, r, entry)
	}
	entry.Action, entry.Detail = "contest", fmt.Sprintf("claim %d is proved, and waits for the host", claim.ID)
	if err := a.MarkClaim(ctx, claim.ID, true); err != nil {
		return err
	}
	return a.Audit(ctx, r.ID, entry)
}

// handOver gives r to a claimant, without what its last holder said in the owner's name.
func handOver(ctx context.Context, a *store.Amendment, r *store.Registration, claim store.Claim) error {
	if !r.EverProved {
		r.Deprecation, r.Config.SigningKey = "", ""
	}
	r.TokenHash, r.WebhookSecret = claim.TokenHash, claim.WebhookSecret
	r.Proof, r.Owner, r.EverProved = claim.Proof, claim.Proof, true
	return a.DropClaim(ctx, claim.ID)
}

// Decide grants or denies a proved claim.
func (p *Publisher) Decide(ctx context.Context, c Caller, name string, claimID int64, grant bool) error {
	if err := p.requireHost(c); err != nil {
		return err
	}
	action := "deny claim"
	if grant {
		action = "take over"
	}
	return p.change(ctx, c, name, action, func(a *store.Amendment, r *store.Registration) (string, error) {
		claims, err := a.Claims(ctx, r.ID)
		if err != nil {
			return "", err
		}
		switch i := slices.IndexFunc(claims, func(c store.Claim) bool { return c.ID == claimID && c.Proved }); {
		case i < 0:
			return "", model.Errorf(model.ErrNotFound, "%s has no proved claim %d", r.Config.Name, claimID)
		case grant:
			return fmt.Sprintf("by claim %d", claimID), handOver(ctx, a, r, claims[i])
		}
		return fmt.Sprintf("claim %d", claimID), a.DropClaim(ctx, claimID)
	})
}

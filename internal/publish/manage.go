package publish

import (
	"context"
	"strings"
	"time"

	"example.com/hubd/internal/model"
	"example.com/hubd/internal/store"
)

const (
	maxNotice = 500
	// A secret that the host chooses must still be hard to guess.
	minSecret = 16
)

// Show returns a source as c may see it. A claimant sees only the claim.
func (p *Publisher) Show(ctx context.Context, c Caller, name string) (*model.RegistrationDetail, error) {
	r, claim, err := p.open(ctx, c, name)
	if err != nil {
		return nil, err
	}
	d := &model.RegistrationDetail{WebhookURL: c.webhookURL(r.Config.Name)}
	if claim != nil {
		d.Registration = summarizeClaim(r, claim)
	} else if err := p.fillDetail(ctx, c, r, d); err != nil {
		return nil, err
	}
	model.FillLists(d)
	return d, nil
}

func (p *Publisher) fillDetail(ctx context.Context, c Caller, r *store.Registration, d *model.RegistrationDetail) error {
	ledger := p.store.Ledger()
	claims, err := ledger.Claims(ctx, r.ID)
	if err != nil {
		return err
	}
	d.Registration = summarize(r, claims)
	if d.Status, _, err = p.store.SourceStatus(ctx, r.ID); err != nil {
		return err
	}
	if d.Syncs, err = ledger.Syncs(ctx, r.ID); err != nil {
		return err
	}
	if d.Changes, err = ledger.Changes(ctx, r.ID); !p.isHost(c) {
		for i := range d.Changes {
			d.Changes[i].Client = ""
		}
	}
	return err
}

func summarize(r *store.Registration, claims []store.Claim) model.Registration {
	s := model.Registration{
		Name: r.Config.Name, Standing: standingOf(r), Settings: r.Config.Settings(), Verified: r.Owner != "",
		Deprecation: r.Deprecation, Packages: r.Packages, Bytes: r.Bytes, Expires: expiry(r), Claims: []model.Claim{},
	}
	if r.BlockReason != nil {
		s.BlockReason = *r.BlockReason
	}
	if r.Proof != "" {
		s.Proof = proofOf(r, r.Proof)
	}
	for _, claim := range claims {
		if claim.Proved && claim.SourceID == r.ID {
			s.Claims = append(s.Claims, claim.Claim)
		}
	}
	return s
}

func summarizeClaim(r *store.Registration, claim *store.Claim) model.Registration {
	s := model.Registration{
		Name: r.Config.Name, Standing: model.StandingContested, Settings: model.SourceSettings{URL: r.Info().URL},
		Verified: r.Owner != "", Proof: proofOf(r, claim.Proof),
	}
	if !claim.Proved {
		s.Standing, s.Expires = model.StandingClaimed, claim.Made.Add(grace)
	}
	return s
}

// Sync asks for a sync now. A claimant may too, to have the proof looked for.
func (p *Publisher) Sync(ctx context.Context, c Caller, name string) error {
	r, claim, err := p.open(ctx, c, name)
	if err == nil && claim != nil {
		err = p.spend(ctx, c, looks)
	}
	if err != nil {
		return err
	}
	return p.requestSync(ctx, r)
}

func (p *Publisher) requestSync(ctx context.Context, r *store.Registration) error {
	if err := requirePolled(r); err != nil {
		return err
	}
	return p.jobs.RequestSync(ctx, r.ID)
}

// Confirm makes the removal that is held.
func (p *Publisher) Confirm(ctx context.Context, c Caller, name string) error {
	err := p.change(ctx, c, name, "confirm removal", func(_ *store.Amendment, r *store.Registration) (string, error) {
		if err := requirePolled(r); err != nil {
			return "", err
		}
		return "", p.store.ConfirmRemoval(ctx, r.ID)
	})
	if err != nil {
		return err
	}
	return p.Sync(ctx, c, name)
}

// Deprecate puts a notice on all of a source's packages. An empty one takes it off.
func (p *Publisher) Deprecate(ctx context.Context, c Caller, name, notice string) error {
	notice, action := strings.TrimSpace(notice), "deprecate"
	if notice == "" {
		action = "undeprecate"
	}
	return p.change(ctx, c, name, action, func(_ *store.Amendment, r *store.Registration) (_ string, err error) {
		if r.Deprecation, err = checkText("notice", notice); err != nil {
			return "", err
		}
		return r.Deprecation, requireRegistered(r)
	})
}

// checkText returns what someone wrote as one line.
func checkText(field, text string) (string, error) {
	if text = model.OneLine(strings.ToValidUTF8(text, "?"), 2*maxNotice); len([]rune(text)) > maxNotice {
		return "", model.Errorf(model.ErrInvalid, "%s: keep it to %d characters", field, maxNotice)
	}
	return text, nil
}

// Remove unlists a source, stops its polling and voids its secrets. Its history
// is kept, for whoever registers the same place again.
func (p *Publisher) Remove(ctx context.Context, c Caller, name string) error {
	seen, err := p.manage(ctx, c, name)
	if err != nil {
		return err
	}
	return p.amend(ctx, func(a *store.Amendment) error {
		r, err := reload(ctx, a, seen)
		if err != nil {
			return err
		}
		if err := requireRegistered(r); err != nil {
			return err
		}
		entry := p.entry(c, model.ActorOwner, "remove", describe(r.Config))
		if !r.Yielded {
			return purge(ctx, a, r, entry)
		}
		// Other claims stay, or a squatter could shake them off by registering again.
		if r.EverProved {
			if err := a.DropClaims(ctx, r.ID); err != nil {
				return err
			}
		}
		r.Standing, r.Since = model.StandingRemoved, time.Now()
		r.TokenHash, r.WebhookSecret, r.Proof, r.Owner, r.EverProved, r.Deprecation = nil, "", "", "", false, ""
		return save(ctx, a, r, entry)
	})
}

func purge(ctx context.Context, a *store.Amendment, r *store.Registration, entry model.AuditEntry) error {
	if err := a.Purge(ctx, r); err != nil {
		return err
	}
	entry.Source = r.Config.Name
	return a.Audit(ctx, r.ID, entry)
}

// What can be rotated.
const (
	SecretToken   = "token"
	SecretWebhook = "webhook-secret"
	SecretProof   = "proof"
)

// Rotate replaces one of a source's secrets, at once. A webhook secret can be
// given, and is the only one that a curated source has.
func (p *Publisher) Rotate(ctx context.Context, c Caller, name, which, value string) (*model.Grant, error) {
	grant := &model.Grant{}
	return grant, p.change(ctx, c, name, "rotate", func(_ *store.Amendment, r *store.Registration) (string, error) {
		grant.Name, grant.Standing = r.Config.Name, standingOf(r)
		switch {
		case value != "" && (which != SecretWebhook || len(value) < minSecret || !isLine(value) || strings.Contains(value, " ")):
			return "", model.Errorf(model.ErrInvalid, "value: only a webhook secret can be chosen, of %d to %d characters and no spaces", minSecret, maxField)
		case which == SecretToken:
			grant.Token = newToken()
			r.TokenHash = hash(grant.Token)
		case which == SecretProof:
			r.Proof, r.Owner = newProof(), ""
			grant.Proof = proofOf(r, r.Proof)
		case which == SecretWebhook:
			if r.WebhookSecret = value; value == "" {
				r.WebhookSecret = newWebhookSecret()
			}
			grant.WebhookURL, grant.WebhookSecret = c.webhookURL(r.Config.Name), r.WebhookSecret
			if r.Config.Curated {
				return which, nil
			}
		default:
			return "", model.Errorf(model.ErrInvalid, "rotate one of %s, %s and %s", SecretToken, SecretWebhook, SecretProof)
		}
		return which, requireRegistered(r)
	})
}

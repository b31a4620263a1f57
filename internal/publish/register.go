package publish

import (
	"context"
	"slices"
	"strings"
	"time"

	"example.com/hubd/internal/fetch"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/store"
)

// A TakenError says that a place already has a registered source, which its
// real owner may claim.
type TakenError struct{ Name string }

func (e TakenError) Error() string {
	return "this URL is already registered, as " + e.Name + "; if it is yours, take it over with: hubd source claim " + e.Name
}

// Unwrap returns [model.ErrConflict].
func (TakenError) Unwrap() error { return model.ErrConflict }

// Register adds a source. If c has the token of another source, both get the
// same proof, which makes them one owner's.
func (p *Publisher) Register(ctx context.Context, c Caller, application model.Application) (*model.Grant, error) {
	src, err := p.vet(ctx, c, application)
	if err != nil {
		return nil, err
	}
	proof, err := p.proofFor(ctx, c)
	if err != nil {
		return nil, err
	}
	kind, err := p.probe(ctx, c, src)
	if err != nil {
		return nil, err
	}
	src.URL = readURL(src.URL, kind)
	if err := p.spend(ctx, c, registrations); err != nil {
		return nil, err
	}

	token, r := newToken(), &store.Registration{}
	err = p.amend(ctx, func(a *store.Amendment) error {
		if r, err = draft(ctx, a.Ledger, src); err != nil {
			return err
		}
		r.Standing, r.Since = model.StandingWaiting, time.Now()
		if p.trusts(c) {
			r.Standing = model.StandingApproved
		}
		r.Kind, r.TokenHash, r.WebhookSecret, r.Proof = kind, hash(token), newWebhookSecret(), proof
		return save(ctx, a, r, p.entry(c, model.ActorVisitor, "register", describe(r.Config)))
	})
	if err != nil {
		return nil, err
	}
	name := r.Config.Name
	return &model.Grant{
		Name: name, Standing: r.Standing, Token: token, WebhookURL: c.webhookURL(name), WebhookSecret: r.WebhookSecret, Proof: proofOf(r, proof),
	}, nil
}

// trusts reports whether the hub reads what c names without asking the host.
func (p *Publisher) trusts(c Caller) bool { return p.config.Mode == ModeOpen || p.isHost(c) }

// vet finds what is wrong with an application without reading the source.
func (p *Publisher) vet(ctx context.Context, c Caller, application model.Application) (model.Source, error) {
	if p.config.Mode == ModeClosed && !p.isHost(c) {
		return model.Source{}, model.Errorf(model.ErrForbidden, "this hub takes no registrations; ask its host to add the source")
	}
	src, err := checkSettings(p.syncer.Policy, application.Name, application.SourceSettings)
	if err != nil {
		return src, err
	}
	if src.CatalogImage != "" && !p.isHost(c) {
		return src, errCatalogImage
	}
	if _, err := draft(ctx, p.store.Ledger(), src); err != nil {
		return src, err
	}
	if full, err := overBudget(ctx, p.store.Ledger(), p.config.Budget); err != nil || !full {
		return src, err
	}
	return src, model.Errorf(model.ErrForbidden, "the hub has no room for more sources; ask its host")
}

// The image goes into install commands, so a stranger must not set it for another's URL.
var errCatalogImage = model.Errorf(model.ErrInvalid, "catalogImage: it can be set once the source is verified")

func (p *Publisher) proofFor(ctx context.Context, c Caller) (string, error) {
	if p.isHost(c) || !strings.HasPrefix(c.Token, tokenPrefix) { // a reader's token, on a private hub
		return newProof(), nil
	}
	sibling, claim, err := holder(ctx, p.store.Ledger(), c.Token)
	switch {
	case err != nil:
		return "", err
	case claim != nil:
		return claim.Proof, nil
	}
	return sibling.Proof, nil
}

// draft returns the registration that src would be, with its name. A source
// that was removed from the same place comes back, with its history.
func draft(ctx context.Context, ledger store.Ledger, src model.Source) (*store.Registration, error) {
	place := placeOf(src)
	r, err := vacancy(ctx, ledger, place)
	if err != nil {
		return nil, err
	}
	if r == nil {
		r = &store.Registration{Place: place}
	}
	switch old := r.Config.Name; {
	case src.Name == "" && old != "":
		src.Name = old
	case src.Name == "":
		src.Name, err = freeName(ctx, ledger, namesFor(src))
	case src.Name != old:
		if err = requireFree(ctx, ledger, src.Name); old != "" {
			r.FormerNames = append(r.FormerNames, old)
		}
	}
	r.Config = src
	return r, err
}

// vacancy refuses a place that is blocked or has a source. It returns the source
// that was removed from it, if any.
func vacancy(ctx context.Context, ledger store.Ledger, place store.Place) (*store.Registration, error) {
	if block, err := ledger.BlockOn(ctx, place.Address); err != nil {
		return nil, err
	} else if block != nil {
		return nil, errBlocked(block.Reason)
	}
	curated, err := ledger.Curated(ctx)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(curated, func(s store.Source) bool { return !s.Config.Restricted() && placeOf(s.Config) == place }); i >= 0 {
		return nil, model.Errorf(model.ErrConflict, "the hub already lists this URL, as the curated source %s", curated[i].Config.Name)
	}
	r, err := ledger.At(ctx, place)
	if r != nil && r.Standing != model.StandingRemoved {
		return nil, TakenError{r.Config.Name}
	}
	return r, err
}

func requireFree(ctx context.Context, ledger store.Ledger, name string) error {
	taken, err := ledger.NameTaken(ctx, name)
	if taken {
		return model.Errorf(model.ErrConflict, "name: %s is taken; choose another, or leave it out", name)
	}
	return err
}

func freeName(ctx context.Context, ledger store.Ledger, wishes []string) (string, error) {
	for _, name := range wishes {
		if taken, err := ledger.NameTaken(ctx, name); err != nil || !taken {
			return name, err
		}
	}
	return ledger.NumberedName(ctx, wishes[len(wishes)-1])
}

// describe names a source's place for the audit log.
func describe(src model.Source) string {
	if src.Path == "" {
		return fetch.Redact(src.URL)
	}
	return fetch.Redact(src.URL) + " at " + src.Path
}

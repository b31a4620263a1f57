package publish

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/base64"
	"errors"
	"net/http"
	"strings"

	"example.com/hubd/internal/model"
	"example.com/hubd/internal/reply"
	"example.com/hubd/internal/store"
)

// Prefixes tell people, and secret scanners, what a value is.
const (
	tokenPrefix  = "hubd_source_" //nolint:gosec // no secret
	secretPrefix = "whsec_"
	proofPrefix  = "hubd-owner-"
)

// A Caller is whoever asks for something.
type Caller struct {
	Token  string
	Client string // see [reply.Client]
	// BaseURL is the hub's address, as the caller reaches it.
	BaseURL string
}

// CallerOf returns the sender of r, with its bearer token. baseURL may be empty.
func CallerOf(r *http.Request, baseURL string) Caller {
	c := Caller{Client: reply.Client(r), BaseURL: reply.BaseURL(r, baseURL)}
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		c.Token = strings.TrimSpace(token)
	}
	return c
}

var sameOrigin = http.NewCrossOriginProtection()

// CheckOrigin refuses a change that another site's page has a browser ask for.
func CheckOrigin(r *http.Request) error {
	if sameOrigin.Check(r) != nil {
		return model.Errorf(model.ErrForbidden, "the request came from another site's page")
	}
	return nil
}

func (c Caller) webhookURL(name string) string { return c.BaseURL + model.APIPrefix + "/hooks/" + name }

func newToken() string { return tokenPrefix + strings.ToLower(rand.Text()) }
func newProof() string { return proofPrefix + strings.ToLower(rand.Text()) }

// newWebhookSecret returns a Standard Webhooks key that needs no escaping in a query.
func newWebhookSecret() string {
	for key := make([]byte, 32); ; {
		_, _ = rand.Read(key) // it never fails
		if text := base64.StdEncoding.EncodeToString(key); !strings.ContainsAny(text, "+/") {
			return secretPrefix + text
		}
	}
}

// hash need not be slow: a token has 130 random bits.
func hash(token string) []byte {
	sum := sha256.Sum256([]byte(token))
	return sum[:]
}

// matches takes the same time wherever given and a secret differ, in length too.
func matches(given, secret string) bool { return secret != "" && matchesHash(given, hash(secret)) }

func matchesHash(given string, hashed []byte) bool {
	return subtle.ConstantTimeCompare(hash(given), hashed) == 1
}

func (p *Publisher) isHost(c Caller) bool { return matches(c.Token, p.config.AdminToken) }

func (p *Publisher) requireHost(c Caller) error {
	switch {
	case p.isHost(c):
		return nil
	case p.config.AdminToken == "":
		return model.Errorf(model.ErrUnauthorized, "this is for the hub's host, and the hub was started without HUBD_ADMIN_TOKEN")
	}
	return model.Errorf(model.ErrUnauthorized, "this needs the host's token")
}

var errUnknownToken = model.Errorf(model.ErrUnauthorized, "the token is not valid: it is mistyped, or was rotated, or its source was removed, taken over or has expired")

// holder returns the source that a token is for. For a claim's token, it returns the claim too.
func holder(ctx context.Context, ledger store.Ledger, token string) (*store.Registration, *store.Claim, error) {
	if token == "" {
		return nil, nil, model.Errorf(model.ErrUnauthorized, "this needs the source's token, or the host's")
	}
	r, err := ledger.ByToken(ctx, hash(token))
	if err != nil || r != nil {
		return r, nil, err
	}
	claim, err := ledger.ClaimByToken(ctx, hash(token))
	if claim != nil {
		r, err = ledger.ByID(ctx, claim.SourceID)
	}
	if err == nil && r == nil {
		err = errUnknownToken
	}
	return r, claim, err
}

// NameOf returns the name of the source that a token is for.
func (p *Publisher) NameOf(ctx context.Context, token string) (string, error) {
	r, _, err := holder(ctx, p.store.Ledger(), token)
	if err != nil {
		return "", err
	}
	return r.Config.Name, nil
}

// Opens reports whether a token is that of the named source, or of a claim on it.
func Opens(ctx context.Context, ledger store.Ledger, token, name string) (bool, error) {
	r, _, err := holder(ctx, ledger, token)
	if errors.Is(err, model.ErrUnauthorized) {
		return false, nil
	}
	return err == nil && r.Config.Name == name, err
}

// open returns a source to the host, its owner or a claimant. Nobody else learns
// whether it exists.
func (p *Publisher) open(ctx context.Context, c Caller, name string) (*store.Registration, *store.Claim, error) {
	named, err := p.store.Ledger().ByName(ctx, name)
	if err != nil {
		return nil, nil, err
	}
	if p.isHost(c) {
		if named == nil {
			return nil, nil, errNoSource(name)
		}
		return named, nil, nil
	}
	r, claim, err := holder(ctx, p.store.Ledger(), c.Token)
	if err == nil && (named == nil || named.ID != r.ID) {
		err = model.Errorf(model.ErrForbidden, "the token is that of another source, %s", r.Config.Name)
	}
	return r, claim, err
}

// manage is open for the host and the owner alone.
func (p *Publisher) manage(ctx context.Context, c Caller, name string) (*store.Registration, error) {
	r, claim, err := p.open(ctx, c, name)
	if err == nil && claim != nil {
		err = model.Errorf(model.ErrForbidden, "the token is that of a claim, which has not been granted yet")
	}
	return r, err
}

func errNoSource(name string) error {
	return model.Errorf(model.ErrNotFound, "there is no source named %.130q", name)
}

func standingOf(r *store.Registration) model.Standing {
	switch {
	case r.BlockReason != nil:
		return model.StandingBlocked
	case r.Config.Curated && !r.Polled:
		return model.StandingRemoved
	}
	return r.Standing
}

// requirePolled says why the hub does not read r, if it does not.
func requirePolled(r *store.Registration) error {
	switch standingOf(r) {
	case model.StandingBlocked:
		return errBlocked(*r.BlockReason)
	case model.StandingWaiting:
		return model.Errorf(model.ErrConflict, "%s waits for the host's approval, and is not read until then", r.Config.Name)
	case model.StandingRemoved:
		return model.Errorf(model.ErrConflict, "%s has been removed", r.Config.Name)
	}
	return nil
}

// requireRegistered refuses a source whose settings are not the ledger's to change.
func requireRegistered(r *store.Registration) error {
	switch {
	case r.Config.Curated:
		return model.Errorf(model.ErrConflict, "%s is curated: change it in the sources file", r.Config.Name)
	case r.Standing == model.StandingRemoved:
		return model.Errorf(model.ErrConflict, "%s has been removed: register its URL again", r.Config.Name)
	}
	return nil
}

func errBlocked(reason string) error {
	return model.Errorf(model.ErrForbidden, "the hub's host has blocked this address: %s", reason)
}

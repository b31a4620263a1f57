package access

import (
	"context"
	"crypto/rand"
	"strings"
	"sync"
	"time"

	"example.com/hubd/internal/model"
	"example.com/hubd/internal/store"
)

// The prefixes keep one kind of secret from serving as the other, and let a
// scanner find one that has leaked.
const (
	tokenPrefix   = "hubd_read_" //nolint:gosec // not a secret, only how one starts
	sessionPrefix = "hubd_session_"
)

const (
	// recheck is how long a replica believes a pass without asking Postgres.
	recheck = 2 * time.Second
	maxName = 80
)

// NewToken stores a read token and returns its secret. A lifetime of zero has no end.
func NewToken(ctx context.Context, s *store.Store, name string, holder store.Holder, lifetime time.Duration) (string, error) {
	if name = model.OneLine(strings.ToValidUTF8(name, ""), maxName); name == "" {
		return "", model.Errorf(model.ErrInvalid, "a token needs a name that says what it is for")
	}
	return issue(ctx, s, tokenPrefix, store.Pass{Name: name, Holder: holder}, lifetime)
}

func issue(ctx context.Context, s *store.Store, prefix string, pass store.Pass, lifetime time.Duration) (string, error) {
	if lifetime != 0 {
		pass.Expires = new(time.Now().Add(lifetime))
	}
	secret := prefix + rand.Text()
	return secret, s.AddPass(ctx, secret, pass)
}

// passes spares Postgres a query for each request. It holds valid passes only,
// so strangers cannot fill it.
type passes struct {
	store *store.Store

	mu     sync.Mutex
	recent *sync.Map // by secret
	since  time.Time
}

// find returns the valid pass that has a secret, or nil.
func (p *passes) find(ctx context.Context, prefix, secret string) (*store.Pass, error) {
	if !strings.HasPrefix(secret, prefix) {
		return nil, nil
	}
	recent := p.current()
	if pass, ok := recent.Load(secret); ok {
		return pass.(*store.Pass), nil
	}
	pass, err := p.store.Pass(ctx, secret)
	if pass != nil {
		recent.Store(secret, pass)
	}
	return pass, err
}

func (p *passes) current() *sync.Map {
	p.mu.Lock()
	defer p.mu.Unlock()
	if time.Since(p.since) > recheck {
		p.recent, p.since = new(sync.Map), time.Now()
	}
	return p.recent
}

// revoke takes effect at once on this replica.
func (p *passes) revoke(ctx context.Context, id int64) error {
	err := p.store.RevokePass(ctx, id)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.since = time.Time{}
	return err
}

package store

import (
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	"example.com/hubd/internal/model"
)

// A Pass lets its bearer read a private hub: a browser's session, or a read token.
type Pass struct {
	ID      int64
	Session bool
	Name    string
	Holder
	Created time.Time
	Expires *time.Time // nil for never
}

// A Holder is someone who signed in. The host's tokens have the zero Holder.
type Holder struct {
	// Subject identifies them for good, and Person is what people call them.
	Subject, Person string
	// Rule is the one that let them in.
	Rule string
}

func hashPass(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}

// AddPass stores a pass under a random secret, and clears away expired ones.
func (s *Store) AddPass(ctx context.Context, secret string, p Pass) error {
	_, err := s.pool.Exec(ctx, `
		WITH cleared AS (DELETE FROM passes WHERE id IN (SELECT id FROM passes WHERE expires_at < now() FOR UPDATE SKIP LOCKED))
		INSERT INTO passes (hash, session, name, subject, person, rule, expires_at) VALUES ($1, $2, $3, $4, $5, $6, $7)`,
		hashPass(secret), p.Session, p.Name, p.Subject, p.Person, p.Rule, p.Expires)
	if err != nil {
		return fmt.Errorf("store a pass: %w", err)
	}
	return nil
}

// Pass returns the valid pass that has a secret, or nil.
func (s *Store) Pass(ctx context.Context, secret string) (*Pass, error) {
	found, err := s.passes(ctx, `hash = $1`, hashPass(secret))
	if len(found) == 0 {
		return nil, err
	}
	return &found[0], nil
}

// Passes returns all valid passes, oldest first.
func (s *Store) Passes(ctx context.Context) ([]Pass, error) { return s.passes(ctx, `true`) }

// TokensOf returns the valid read tokens of someone who signed in, oldest first.
func (s *Store) TokensOf(ctx context.Context, subject string) ([]Pass, error) {
	return s.passes(ctx, `subject = $1 AND NOT session`, subject)
}

func (s *Store) passes(ctx context.Context, where string, args ...any) ([]Pass, error) {
	found, err := collect(ctx, s.pool, func(p *Pass) []any {
		return []any{&p.ID, &p.Session, &p.Name, &p.Subject, &p.Person, &p.Rule, &p.Created, &p.Expires}
	}, `SELECT id, session, name, subject, person, rule, created_at, expires_at FROM passes
		WHERE coalesce(expires_at > now(), true) AND `+where+` ORDER BY id`, args...)
	if err != nil {
		return nil, fmt.Errorf("read passes: %w", err)
	}
	return found, nil
}

// RevokePass deletes a pass.
func (s *Store) RevokePass(ctx context.Context, id int64) error {
	tag, err := s.pool.Exec(ctx, `DELETE FROM passes WHERE id = $1`, id)
	if err != nil {
		return fmt.Errorf("revoke a pass: %w", err)
	}
	if tag.RowsAffected() == 0 {
		return model.Errorf(model.ErrNotFound, "no token or session has the id %d", id)
	}
	return nil
}

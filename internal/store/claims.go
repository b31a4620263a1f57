package store

import (
	"context"
	"time"

	"example.com/hubd/internal/model"
)

// A Claim holds the secrets that a source gets if the claim is granted.
type Claim struct {
	model.Claim
	SourceID      int64
	TokenHash     []byte
	WebhookSecret string
	// Proved is true if its proof was in the source when that was last read.
	Proved bool
}

func (l Ledger) claims(ctx context.Context, where string, args ...any) ([]Claim, error) {
	return collect(ctx, l.db, func(c *Claim) []any {
		return []any{&c.ID, &c.SourceID, &c.Made, &c.TokenHash, &c.WebhookSecret, &c.Proof, &c.Proved}
	}, `SELECT id, source_id, made, token_hash, webhook_secret, proof, proved FROM claims WHERE `+where+` ORDER BY id`, args...)
}

// Claims returns the claims on a source, oldest first.
func (l Ledger) Claims(ctx context.Context, sourceID int64) ([]Claim, error) {
	return l.claims(ctx, `source_id = $1`, sourceID)
}

// ProvedClaims returns the claims that wait for the host, oldest first.
func (l Ledger) ProvedClaims(ctx context.Context) ([]Claim, error) { return l.claims(ctx, `proved`) }

// ClaimByToken returns the claim with a token of that hash, or nil.
func (l Ledger) ClaimByToken(ctx context.Context, hash []byte) (*Claim, error) {
	return first(l.claims(ctx, `token_hash = $1`, hash))
}

// AddClaim stores a new claim.
func (a *Amendment) AddClaim(ctx context.Context, c Claim) error {
	_, err := a.tx.Exec(ctx, `INSERT INTO claims (source_id, token_hash, webhook_secret, proof) VALUES ($1, $2, $3, $4)`,
		c.SourceID, c.TokenHash, c.WebhookSecret, c.Proof)
	return err
}

// MarkClaim records whether a claim's proof is in the source.
func (a *Amendment) MarkClaim(ctx context.Context, id int64, proved bool) error {
	_, err := a.tx.Exec(ctx, `UPDATE claims SET proved = $2 WHERE id = $1`, id, proved)
	return err
}

// DropClaim deletes one claim.
func (a *Amendment) DropClaim(ctx context.Context, id int64) error {
	_, err := a.tx.Exec(ctx, `DELETE FROM claims WHERE id = $1`, id)
	return err
}

// DropClaims deletes all claims on a source.
func (a *Amendment) DropClaims(ctx context.Context, sourceID int64) error {
	_, err := a.tx.Exec(ctx, `DELETE FROM claims WHERE source_id = $1`, sourceID)
	return err
}

// ExpireClaims deletes the unproved claims that were made before a time.
func (s *Store) ExpireClaims(ctx context.Context, before time.Time) error {
	_, err := s.pool.Exec(ctx, `DELETE FROM claims WHERE NOT proved AND made < $1`, before)
	return err
}

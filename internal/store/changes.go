package store

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"example.com/hubd/internal/model"
)

// Changes brings a reader's copy of the catalog up to a generation.
type Changes struct {
	Generation int64
	// Whole is true when the changes replace the copy instead of adding to it.
	Whole    bool
	Rules    model.Rules
	Sources  []Source
	Packages []ListedPackage
}

// A ListedPackage is a package's summary, but for its source's name.
type ListedPackage struct {
	model.PackageSummary
	ID, SourceID int64
	OwnSlug      string
	Generation   int64 // of its last change
	Bytes        int64 // that it has stored
}

// changedSources includes those of changed packages, so that none arrives without its source.
const changedSources = `s.generation > $1 OR s.id IN (SELECT source_id FROM packages WHERE id IN (SELECT package_id FROM listings WHERE generation > $1))`

// ChangesSince returns what has changed after a generation; all, for zero.
func (s *Store) ChangesSince(ctx context.Context, since int64) (*Changes, error) {
	var c Changes
	err := pgx.BeginTxFunc(ctx, s.pool, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, func(tx pgx.Tx) error {
		// A generation from the future means that the database was restored.
		err := tx.QueryRow(ctx, `SELECT generation, $1 < reload_at OR $1 > generation, rules FROM hub`, since).Scan(&c.Generation, &c.Whole, &c.Rules)
		if err != nil || c.Generation == since {
			return err
		}
		if c.Whole {
			since = -1
		}
		if c.Sources, err = listSources(ctx, tx, changedSources, since); err != nil {
			return err
		}
		c.Packages, err = collect(ctx, tx, func(p *ListedPackage) []any {
			return []any{&p.ID, &p.SourceID, &p.Method, &p.Name, &p.Latest, &p.Profile, &p.Operator, &p.OwnSlug, (*jsonString)(&p.JoinReason), &p.Generation, &p.Bytes}
		}, `SELECT p.id, p.source_id, p.method, p.name, p.latest, p.profile, l.slug, l.own_slug, l.reason, greatest(p.generation, l.generation), p.bytes
			FROM packages p JOIN listings l ON l.package_id = p.id
			WHERE p.id IN (SELECT id FROM packages WHERE generation > $1 UNION SELECT package_id FROM listings WHERE generation > $1)`, since)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("read the catalog's changes: %w", err)
	}
	return &c, nil
}

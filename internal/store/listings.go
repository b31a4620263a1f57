package store

import (
	"context"
	"fmt"
	"strconv"

	"github.com/jackc/pgx/v5"

	"example.com/hubd/internal/identity"
	"example.com/hubd/internal/model"
)

type listedPackage struct {
	identity.Package
	id, sourceID int64
	listing      identity.Listing
}

// Relist groups packages into operators, if anything that bears on that has changed.
func (s *Store) Relist(ctx context.Context) error {
	err := pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		rules, err := collect(ctx, tx, itself[model.Rules], `UPDATE hub SET relist = false, generation = generation + 1 WHERE relist RETURNING rules`)
		if err != nil || len(rules) == 0 {
			return err
		}
		packages, err := listedPackages(ctx, tx)
		if err != nil {
			return err
		}
		var batch pgx.Batch
		for i, listing := range identity.Resolve(column(packages, func(p listedPackage) identity.Package { return p.Package }), rules[0]) {
			if listing != packages[i].listing {
				batch.Queue(`
					INSERT INTO listings SELECT $1, $2, $3, $4, generation FROM hub
					ON CONFLICT (package_id) DO UPDATE SET (slug, own_slug, reason, generation) =
						(excluded.slug, excluded.own_slug, excluded.reason, excluded.generation)`,
					packages[i].id, listing.Slug, listing.Own, jsonText(listing.Reason))
			}
		}
		// An unlisted package gives up its slug once a listed one has taken it.
		batch.Queue(`DELETE FROM listings WHERE package_id <> ALL ($1) AND own_slug IN (SELECT own_slug FROM listings GROUP BY 1 HAVING count(*) > 1)`,
			column(packages, func(p listedPackage) int64 { return p.id }))
		batch.Queue(notifyChange)
		return tx.SendBatch(ctx, &batch).Close()
	})
	if err != nil {
		return fmt.Errorf("group packages into operators: %w", err)
	}
	return nil
}

func listedPackages(ctx context.Context, tx pgx.Tx) ([]listedPackage, error) {
	sources, err := listSources(ctx, tx, `s.listed`)
	if err != nil {
		return nil, err
	}
	byID := map[int64]Source{}
	for _, s := range sources {
		byID[s.ID] = s
	}
	type declaration struct{ Operator string }
	type row struct {
		listedPackage
		declared declaration
		reason   jsonString
	}
	rows, err := collect(ctx, tx, func(r *row) []any {
		return []any{&r.id, &r.sourceID, &r.Ref.Method, &r.Ref.Name, &r.declared, &r.Evidence, &r.listing.Slug, &r.listing.Own, &r.reason}
	}, `SELECT p.id, p.source_id, p.method, p.name, p.declaration, p.evidence, coalesce(l.slug, ''), coalesce(l.own_slug, ''), coalesce(l.reason, '""')
		FROM packages p LEFT JOIN listings l ON l.package_id = p.id ORDER BY p.id`)
	if err != nil {
		return nil, err
	}
	var packages []listedPackage
	for _, r := range rows {
		if source, listed := byID[r.sourceID]; listed && source.Config.Admits(r.Ref.Name) {
			r.Ref.Source, r.Curated, r.Circle = source.Config.Name, source.Config.Curated, source.circle()
			r.Operator, r.Slug, r.listing.Reason = r.declared.Operator, r.listing.Own, string(r.reason)
			packages = append(packages, r.listedPackage)
		}
	}
	return packages, nil
}

// circle is equal for sources that are trusted together. Restricted sources
// keep to themselves, or a public page could show something of them.
func (s *Source) circle() string {
	switch {
	case s.Config.Curated && s.Config.Restricted():
		return "restricted"
	case s.Config.Curated:
		return "curated"
	case s.Owner != "":
		return "owner " + s.Owner
	}
	return "source " + strconv.FormatInt(s.ID, 10)
}

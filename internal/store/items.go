package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"example.com/hubd/internal/model"
)

// A PackageName names a package within its source.
type PackageName struct {
	Method model.Method
	Name   string
}

// An Item is what is remembered of one place in a source.
type Item struct {
	Key, Stamp string
	Retry      bool
	// Package, Version and Digest say what it last yielded, if anything.
	Package  PackageName
	Version  string
	Digest   model.Digest
	Problems []model.Problem // saved, but not loaded by Items
}

// Items returns the source's items, in no order.
func (l *Lease) Items(ctx context.Context) ([]Item, error) {
	return collect(ctx, l.conn, func(i *Item) []any {
		return []any{&i.Key, &i.Stamp, &i.Retry, (*string)(&i.Package.Method), &i.Package.Name, &i.Version, (*string)(&i.Digest)}
	}, `SELECT key, stamp, retry, method, name, version, digest FROM items WHERE source_id = $1`, l.ID)
}

// SaveItems remembers items that changed no package.
func (l *Lease) SaveItems(ctx context.Context, items []Item) error {
	var batch pgx.Batch
	queueItems(&batch, l.ID, items)
	return l.conn.SendBatch(ctx, &batch).Close()
}

func queueItems(batch *pgx.Batch, sourceID int64, items []Item) {
	if len(items) == 0 {
		return
	}
	batch.Queue(`
		INSERT INTO items (source_id, key, stamp, retry, method, name, version, digest, problems)
		SELECT $1, key, stamp, retry, method, name, version, digest, problems::json
		FROM unnest($2::text[], $3::text[], $4::bool[], $5::text[], $6::text[], $7::text[], $8::text[], $9::text[])
			AS i (key, stamp, retry, method, name, version, digest, problems)
		ON CONFLICT (source_id, key) DO UPDATE SET (stamp, retry, method, name, version, digest, problems) =
			(excluded.stamp, excluded.retry, excluded.method, excluded.name, excluded.version, excluded.digest, excluded.problems)`,
		sourceID,
		column(items, func(i Item) string { return i.Key }),
		column(items, func(i Item) string { return i.Stamp }),
		column(items, func(i Item) bool { return i.Retry }),
		column(items, func(i Item) string { return string(i.Package.Method) }),
		column(items, func(i Item) string { return i.Package.Name }),
		column(items, func(i Item) string { return i.Version }),
		column(items, func(i Item) string { return string(i.Digest) }),
		column(items, func(i Item) *string { return problemsOrNull(i.Problems) }))
}

// ForgetItems drops the items that have left the source.
func (l *Lease) ForgetItems(ctx context.Context, keys []string) error {
	_, err := l.conn.Exec(ctx, `DELETE FROM items WHERE source_id = $1 AND key = ANY ($2)`, l.ID, keys)
	return err
}

// A Holding says which item a release came from.
type Holding struct {
	Package   PackageName
	Version   string
	ItemKey   string
	Withdrawn Withdrawal
}

// Holdings returns every release of the source, in no order.
func (l *Lease) Holdings(ctx context.Context) ([]Holding, error) {
	return collect(ctx, l.conn, func(h *Holding) []any {
		return []any{(*string)(&h.Package.Method), &h.Package.Name, &h.Version, &h.ItemKey, (*string)(&h.Withdrawn)}
	}, `SELECT p.method, p.name, r.version, r.item_key, r.withdrawn FROM packages p JOIN releases r ON r.package_id = p.id WHERE p.source_id = $1`, l.ID)
}

// Declarations returns what is declared of each of the source's packages.
func (l *Lease) Declarations(ctx context.Context) ([]model.Declaration, error) {
	return collect(ctx, l.conn, itself[model.Declaration], `SELECT declaration FROM packages WHERE source_id = $1`, l.ID)
}

// StoredBytes returns the space that the source's packages take.
func (l *Lease) StoredBytes(ctx context.Context) (bytes int64, err error) {
	err = l.conn.QueryRow(ctx, `SELECT coalesce(sum(bytes), 0) FROM packages WHERE source_id = $1`, l.ID).Scan(&bytes)
	return bytes, err
}

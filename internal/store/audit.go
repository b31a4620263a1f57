package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"example.com/hubd/internal/model"
)

// Audit records a change, in the transaction that makes it. sourceID may be zero.
func (a *Amendment) Audit(ctx context.Context, sourceID int64, e model.AuditEntry) error {
	_, err := a.tx.Exec(ctx, `INSERT INTO audit (actor, client, action, source_id, source, detail) VALUES ($1, $2, $3, $4, $5, $6)`,
		e.Actor, e.Client, e.Action, sourceID, e.Source, e.Detail)
	return err
}

func (l Ledger) audit(ctx context.Context, where string, key any, limit, offset int) ([]model.AuditEntry, error) {
	return collect(ctx, l.db, func(e *model.AuditEntry) []any {
		return []any{&e.At, &e.Actor, &e.Client, &e.Action, &e.Source, &e.Detail}
	}, `SELECT at, actor, client, action, source, detail FROM audit WHERE `+where+` ORDER BY id DESC LIMIT $2 OFFSET $3`, key, limit, offset)
}

// AuditLog returns a page of the changes, newest first: all, or those made
// under one source's name.
func (l Ledger) AuditLog(ctx context.Context, source string, limit, offset int) (entries []model.AuditEntry, total int, err error) {
	const where = `$1 IN ('', source)`
	if err := l.db.QueryRow(ctx, `SELECT count(*) FROM audit WHERE `+where, source).Scan(&total); err != nil {
		return nil, 0, err
	}
	entries, err = l.audit(ctx, where, source, limit, offset)
	return entries, total, err
}

// historyLength is how many of its syncs and changes an owner sees.
const historyLength = 50

// Changes returns the latest changes to a source, newest first.
func (l Ledger) Changes(ctx context.Context, sourceID int64) ([]model.AuditEntry, error) {
	return l.audit(ctx, `source_id = $1`, sourceID, historyLength, 0)
}

// Syncs returns the latest syncs of a registered source, newest first.
func (l Ledger) Syncs(ctx context.Context, sourceID int64) ([]model.SyncRecord, error) {
	return collect(ctx, l.db, itself[model.SyncRecord], `SELECT report FROM syncs WHERE source_id = $1 ORDER BY id DESC`, sourceID)
}

// RecordSync adds to the source's history. An idle sync gives way to the next
// one, so that polls do not push out what matters.
func (l *Lease) RecordSync(ctx context.Context, record model.SyncRecord, idle bool, cacheBytes int64) error {
	var batch pgx.Batch
	batch.Queue(`
		DELETE FROM syncs WHERE source_id = $1
			AND id NOT IN (SELECT id FROM syncs WHERE source_id = $1 AND NOT idle ORDER BY id DESC LIMIT $2)`, l.ID, historyLength-1)
	batch.Queue(`INSERT INTO syncs (source_id, idle, report) SELECT id, $2, $3 FROM sources WHERE id = $1`, l.ID, idle, record)
	batch.Queue(`UPDATE registrations SET cache_bytes = $2 WHERE source_id = $1 AND cache_bytes <> $2`, l.ID, cacheBytes)
	return l.conn.SendBatch(ctx, &batch).Close()
}

package store

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"example.com/hubd/internal/model"
)

// A Registration is a source with what publishing keeps of it. A curated source
// has only the webhook secret.
type Registration struct {
	Source
	Place
	// Standing is never blocked: a block lies over it, and may be lifted.
	Standing      model.Standing
	Since         time.Time // of its standing
	BlockReason   *string   // nil unless blocked
	TokenHash     []byte
	WebhookSecret string
	Proof         string
	EverProved    bool
	// Yielded is true if it has packages, or had some that were taken down.
	Yielded  bool
	Packages int
	Bytes    int64
}

// A Place is where a source is, in one spelling. It has one source at most.
type Place struct {
	Address string // the host and the path of the URL
	Part    string // what is read there
}

// A Ledger reads the registrations, and what goes with them.
type Ledger struct {
	db interface {
		querier
		Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error)
	}
}

// Ledger returns the registrations as they are now.
func (s *Store) Ledger() Ledger { return Ledger{s.pool} }

const yielded = `(EXISTS (SELECT FROM packages WHERE source_id = s.id) OR s.name IN (SELECT source FROM takedowns))`

func (l Ledger) list(ctx context.Context, where string, args ...any) ([]Registration, error) {
	found, err := collect(ctx, l.db, func(r *Registration) []any {
		return append(r.fields(), &r.WebhookSecret, &r.Address, &r.Part, &r.Standing, &r.Since,
			&r.TokenHash, &r.Proof, &r.EverProved, &r.BlockReason, &r.Yielded, &r.Packages, &r.Bytes)
	}, `SELECT `+sourceColumns+`, s.webhook_secret, coalesce(r.address, ''), coalesce(r.part, ''),
			coalesce(r.standing, 'curated'), coalesce(r.since, now()), r.token_hash, coalesce(r.proof, ''), coalesce(r.ever_proved, false),
			(SELECT min(reason) FROM blocks b WHERE covers(b.address, r.address)), `+yielded+`, p.count, p.bytes + coalesce(r.cache_bytes, 0)
		FROM sources s LEFT JOIN registrations r ON r.source_id = s.id,
			LATERAL (SELECT count(*), coalesce(sum(bytes), 0) AS bytes FROM packages WHERE source_id = s.id) p
		WHERE `+where+` ORDER BY s.id`, args...)
	if err != nil {
		return nil, fmt.Errorf("read the registrations: %w", err)
	}
	return found, nil
}

// first returns nil where there is none.
func first[T any](found []T, err error) (*T, error) {
	if len(found) == 0 {
		return nil, err
	}
	return &found[0], err
}

// ByName returns the source that has, or else once had, a name; or nil.
func (l Ledger) ByName(ctx context.Context, name string) (*Registration, error) {
	if !model.ValidName(name) {
		return nil, nil
	}
	return first(l.list(ctx, `s.id = coalesce((SELECT id FROM sources WHERE name = $1), (SELECT min(id) FROM sources WHERE $1 = ANY (former_names)))`, name))
}

// ByID returns a source, or nil.
func (l Ledger) ByID(ctx context.Context, id int64) (*Registration, error) {
	return first(l.list(ctx, `s.id = $1`, id))
}

// ByToken returns the source with a token of that hash, or nil.
func (l Ledger) ByToken(ctx context.Context, hash []byte) (*Registration, error) {
	return first(l.list(ctx, `r.token_hash = $1`, hash))
}

// At returns the source that is, or was, registered at a place; or nil.
func (l Ledger) At(ctx context.Context, place Place) (*Registration, error) {
	return first(l.list(ctx, `r.address = $1 AND r.part = $2`, place.Address, place.Part))
}

// Registered returns the sources that are not curated, oldest first.
func (l Ledger) Registered(ctx context.Context) ([]Registration, error) {
	return l.list(ctx, `NOT s.curated`)
}

// Barren returns the registered sources that have never yielded a package.
func (l Ledger) Barren(ctx context.Context) ([]Registration, error) {
	return l.list(ctx, `NOT s.curated AND NOT `+yielded)
}

// Curated returns the sources in the host's sources file.
func (l Ledger) Curated(ctx context.Context) ([]Source, error) {
	return listSources(ctx, l.db, `s.curated AND s.polled`)
}

const takenNames = `SELECT lower(unnest(former_names || name)) FROM sources UNION ALL SELECT lower(unnest(names)) FROM blocks`

// NameTaken reports whether a source has or had the name, in any letter case.
func (l Ledger) NameTaken(ctx context.Context, name string) (taken bool, err error) {
	err = l.db.QueryRow(ctx, `SELECT lower($1) IN (`+takenNames+`)`, name).Scan(&taken)
	return taken, err
}

// NumberedName returns the first of name-2, name-3 and so on that is neither taken nor reserved.
func (l Ledger) NumberedName(ctx context.Context, name string, reserved ...string) (numbered string, err error) {
	err = l.db.QueryRow(ctx, `
		WITH taken AS (`+takenNames+` UNION ALL SELECT lower(unnest($2::text[])))
		SELECT name FROM generate_series(2, (SELECT count(*) + 2 FROM taken)) n, concat(left($1, 100), '-', n) name
		WHERE lower(name) NOT IN (TABLE taken) ORDER BY n LIMIT 1`, name, reserved).Scan(&numbered)
	return numbered, err
}

// RegisteredBytes returns the space that registered sources take, clones included.
func (l Ledger) RegisteredBytes(ctx context.Context) (bytes int64, err error) {
	err = l.db.QueryRow(ctx, `
		SELECT (SELECT coalesce(sum(bytes), 0) FROM packages JOIN registrations USING (source_id))
			+ (SELECT coalesce(sum(cache_bytes), 0) FROM registrations JOIN sources ON id = source_id WHERE polled)`).Scan(&bytes)
	return bytes, err
}

// An Amendment is a transaction that changes the ledger.
type Amendment struct {
	Ledger
	tx pgx.Tx
	// touched holds the sources that readers must load again; whole asks for everything.
	touched []int64
	whole   bool
}

// Amend runs change in a transaction. One runs at a time, and never beside the
// sources file being applied or a package being saved.
func (s *Store) Amend(ctx context.Context, change func(*Amendment) error) error {
	return s.changeAll(ctx, func(tx pgx.Tx) (bool, error) {
		a := &Amendment{Ledger: Ledger{tx}, tx: tx}
		if err := change(a); err != nil || len(a.touched) == 0 {
			return a.whole, err
		}
		_, err := tx.Exec(ctx, `
			WITH next AS (UPDATE hub SET generation = generation + 1, relist = true RETURNING generation)
			UPDATE sources SET generation = next.generation FROM next WHERE id = ANY ($1)`, a.touched)
		return a.whole, err
	})
}

// Save stores r, as a new source if it has no ID. A source whose settings have
// changed becomes due.
func (a *Amendment) Save(ctx context.Context, r *Registration) error {
	if r.Config.Curated {
		_, err := a.tx.Exec(ctx, `UPDATE sources SET webhook_secret = $2 WHERE id = $1`, r.ID, r.WebhookSecret)
		return err
	}
	config := jsonText(r.Config)
	if r.ID == 0 {
		err := a.tx.QueryRow(ctx, `INSERT INTO sources (name, config, curated) VALUES ($1, $2, false) RETURNING id`, r.Config.Name, config).Scan(&r.ID)
		if err != nil {
			return fmt.Errorf("add the source %s: %w", r.Config.Name, err)
		}
	}
	var batch pgx.Batch
	batch.Queue(`SELECT name <> $2 OR deprecation <> $3 FROM sources WHERE id = $1`, r.ID, r.Config.Name, r.Deprecation).QueryRow(func(row pgx.Row) error {
		var everyPackageChanges bool
		err := row.Scan(&everyPackageChanges)
		a.whole = a.whole || everyPackageChanges
		return err
	})
	batch.Queue(`UPDATE takedowns SET source = $2 WHERE source = (SELECT name FROM sources WHERE id = $1 AND name <> $2) AND NOT by_file`, r.ID, r.Config.Name)
	batch.Queue(`UPDATE sources SET requested = true, due_at = now() WHERE id = $1 AND config::text <> $2`, r.ID, config)
	batch.Queue(`
		UPDATE sources SET name = $2, former_names = coalesce($3::text[], '{}'), config = $4, owner = $5, webhook_secret = $6, deprecation = $7 WHERE id = $1`,
		r.ID, r.Config.Name, r.FormerNames, config, r.Owner, r.WebhookSecret, r.Deprecation)
	// What was taken down must not come back as another part of the same address.
	batch.Queue(`
		INSERT INTO takedowns SELECT $1, t.method, t.name, t.version, false
		FROM takedowns t JOIN sources s ON s.name = t.source JOIN registrations r ON r.source_id = s.id
		WHERE r.address = $2 AND NOT EXISTS (SELECT FROM registrations WHERE source_id = $3 AND address = $2)
		ON CONFLICT DO NOTHING`, r.Config.Name, r.Address, r.ID)
	batch.Queue(`
		INSERT INTO registrations VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
		ON CONFLICT (source_id) DO UPDATE SET (address, part, standing, since, token_hash, proof, ever_proved) = ($2, $3, $4, $5, $6, $7, $8)`,
		r.ID, r.Address, r.Part, r.Standing, r.Since, r.TokenHash, r.Proof, r.EverProved)
	if err := a.tx.SendBatch(ctx, &batch).Close(); err != nil {
		return fmt.Errorf("save the source %s: %w", r.Config.Name, err)
	}
	a.touched = append(a.touched, r.ID)
	return a.applyStandings(ctx)
}

// applyStandings lists and polls the registered sources that are approved and
// not blocked, and no others.
func (a *Amendment) applyStandings(ctx context.Context) error {
	changed, err := collect(ctx, a.tx, itself[int64], `
		UPDATE sources s SET listed = r.shown, polled = r.shown, requested = r.shown, due_at = now()
		FROM (
			SELECT source_id, standing = 'approved' AND NOT EXISTS (SELECT FROM blocks b WHERE covers(b.address, r.address)) AS shown
			FROM registrations r
		) r
		WHERE r.source_id = s.id AND s.listed <> r.shown RETURNING s.id`)
	a.touched = append(a.touched, changed...)
	return err
}

// yieldNames makes way for the sources file. A registered source with the name
// of a curated one becomes that source if it is the same, and is renamed if not.
func yieldNames(ctx context.Context, tx pgx.Tx, curated []model.Source) error {
	a := &Amendment{Ledger: Ledger{tx}, tx: tx}
	names := column(curated, func(s model.Source) string { return s.Name })
	rivals, err := a.list(ctx, `NOT s.curated AND lower(s.name) IN (SELECT lower(unnest($1::text[])))`, names)
	for _, r := range rivals {
		entry := model.AuditEntry{Actor: model.ActorHub, Action: "curate", Source: r.Config.Name}
		if slices.ContainsFunc(curated, func(s model.Source) bool { return s.Name == r.Config.Name && samePlace(s, r.Config) }) {
			_, err = tx.Exec(ctx, `
				WITH gone AS (DELETE FROM registrations WHERE source_id = $1)
				UPDATE sources SET owner = '', webhook_secret = '', deprecation = '' WHERE id = $1`, r.ID)
		} else if r.Config.Name, err = a.NumberedName(ctx, r.Config.Name, names...); err == nil {
			entry.Action, entry.Detail = "rename", "now "+r.Config.Name+", since a curated source has its name"
			err = a.Save(ctx, &r)
		}
		if err == nil {
			err = a.Audit(ctx, r.ID, entry)
		}
		if err != nil {
			break
		}
	}
	return err
}

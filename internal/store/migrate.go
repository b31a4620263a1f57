package store

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"example.com/hubd/migrations"
)

// A schemaVersion is the last of the hub's migrations, and of the job queue's.
type schemaVersion struct {
	Hub  int64 `json:"hub"`
	Jobs int   `json:"jobs"`
}

func (v schemaVersion) String() string { return fmt.Sprintf("%d.%d", v.Hub, v.Jobs) }

func (v schemaVersion) exceeds(known schemaVersion) bool {
	return v.Hub > known.Hub || v.Jobs > known.Jobs
}

// migrate brings the schema up to date, once however many replicas start.
func (s *Store) migrate(ctx context.Context) error {
	conn, err := lockSchema(ctx, s.pool)
	if err != nil {
		return err
	}
	defer conn.Close(context.WithoutCancel(ctx))
	m, err := newMigrator(s.pool)
	if err != nil {
		return err
	}
	defer m.close()
	stored, err := storedVersion(ctx, conn)
	if err != nil {
		return err
	}
	if stored.exceeds(m.newest) {
		return fmt.Errorf("the database has schema %s and this hubd knows only up to %s: "+
			"run the newer hubd that wrote it, or go back to a backup from before the upgrade with hubd restore --replace", stored, m.newest)
	}
	return m.upTo(ctx, m.newest)
}

// lockSchema returns a connection that has the sole right to change the schema
// until it is closed.
func lockSchema(ctx context.Context, pool *pgxpool.Pool) (*pgx.Conn, error) {
	pooled, err := pool.Acquire(ctx)
	if err != nil {
		return nil, fmt.Errorf("connect to Postgres: %w", err)
	}
	if _, err := pooled.Exec(ctx, `SELECT pg_advisory_lock($1, 0)`, lockMigration); err != nil {
		pooled.Release()
		return nil, fmt.Errorf("wait for a migration or a restore to end: %w", err)
	}
	return pooled.Hijack(), nil
}

// storedVersion is zero for a database that no hub has used.
func storedVersion(ctx context.Context, db querier) (v schemaVersion, err error) {
	var hasHub, hasJobs bool
	err = db.QueryRow(ctx, `SELECT to_regclass('goose_db_version') IS NOT NULL, to_regclass('river_migration') IS NOT NULL`).Scan(&hasHub, &hasJobs)
	if err == nil && hasHub {
		err = db.QueryRow(ctx, `SELECT coalesce(max(version_id), 0) FROM goose_db_version`).Scan(&v.Hub)
	}
	if err == nil && hasJobs {
		err = db.QueryRow(ctx, `SELECT coalesce(max(version), 0) FROM river_migration`).Scan(&v.Jobs)
	}
	if err != nil {
		return v, fmt.Errorf("read the schema's version: %w", err)
	}
	return v, nil
}

type migrator struct {
	hub    *goose.Provider
	jobs   *rivermigrate.Migrator[pgx.Tx]
	newest schemaVersion
}

func newMigrator(pool *pgxpool.Pool) (*migrator, error) {
	jobs, err := rivermigrate.New(riverpgxv5.New(pool), &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return nil, err
	}
	hub, err := goose.NewProvider(goose.DialectPostgres, stdlib.OpenDBFromPool(pool), migrations.FS)
	if err != nil {
		return nil, err
	}
	ours, theirs := hub.ListSources(), jobs.AllVersions()
	return &migrator{hub: hub, jobs: jobs, newest: schemaVersion{ours[len(ours)-1].Version, theirs[len(theirs)-1].Version}}, nil
}

func (m *migrator) close() { _ = m.hub.Close() } // only hands connections back to the pool

func (m *migrator) upTo(ctx context.Context, v schemaVersion) error {
	if _, err := m.hub.UpTo(ctx, v.Hub); err != nil {
		return fmt.Errorf("migrate the database: %w", err)
	}
	if _, err := m.jobs.Migrate(ctx, rivermigrate.DirectionUp, &rivermigrate.MigrateOpts{TargetVersion: v.Jobs}); err != nil {
		return fmt.Errorf("migrate the job tables: %w", err)
	}
	return nil
}

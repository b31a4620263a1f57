package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// Backup writes all tables as they are at one moment, without holding up a
// running hub. It does not migrate, so it suits a hub of any version.
func Backup(ctx context.Context, url string, w io.Writer) (*Manifest, error) {
	config, err := copyConfig(url, "hubd backup")
	if err != nil {
		return nil, err
	}
	conn, err := pgx.ConnectConfig(ctx, config.ConnConfig)
	if err != nil {
		return nil, fmt.Errorf("connect to Postgres: %w", err)
	}
	defer conn.Close(context.WithoutCancel(ctx))
	manifest, err := snapshot(ctx, conn)
	if err != nil {
		return nil, err
	}
	return manifest, writeArchive(w, manifest, func(t table, part io.Writer) error {
		if _, err := conn.PgConn().CopyTo(ctx, part, `COPY `+t.target()+` TO STDOUT`); err != nil {
			return fmt.Errorf("copy the table %s: %w", t.Name, err)
		}
		return nil
	})
}

// copyConfig makes the text of values the same whatever a server's settings,
// and lets a copy take its time.
func copyConfig(url, name string) (*pgxpool.Config, error) {
	config, err := parseURL(url, name)
	if err != nil {
		return nil, err
	}
	maps.Copy(config.ConnConfig.RuntimeParams, map[string]string{
		"client_encoding": "UTF8", "DateStyle": "ISO", "IntervalStyle": "postgres", "bytea_output": "hex", "extra_float_digits": "3",
		"statement_timeout": "0", "idle_in_transaction_session_timeout": "0", "idle_session_timeout": "0",
	})
	return config, nil
}

// snapshot leaves conn in a transaction that sees one moment between migrations.
func snapshot(ctx context.Context, conn *pgx.Conn) (*Manifest, error) {
	if _, err := conn.Exec(ctx, `SELECT pg_advisory_lock_shared($1, 0)`, lockMigration); err != nil {
		return nil, err
	}
	tx, err := conn.BeginTx(ctx, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly})
	if err != nil {
		return nil, err
	}
	var m Manifest
	if m.Schema, err = storedVersion(ctx, tx); err != nil {
		return nil, err
	}
	if m.Schema.Hub == 0 || m.Schema.Jobs == 0 {
		return nil, errors.New("the database holds no hub")
	}
	if m.Tables, err = listTables(ctx, tx); err != nil {
		return nil, err
	}
	// Sequences know no snapshots. Read after it, they are past every id that it holds.
	m.Sequences, err = collect(ctx, tx, func(s *sequence) []any { return []any{&s.Name, &s.Last} },
		`SELECT sequencename, last_value FROM pg_sequences WHERE schemaname = current_schema() AND last_value IS NOT NULL ORDER BY 1`)
	if err != nil {
		return nil, err
	}
	// The tables' own locks keep their shape from here on, so replicas may start again.
	if _, err := tx.Exec(ctx, `LOCK `+quoteAll(tableNames(m.Tables))+` IN ACCESS SHARE MODE; SELECT pg_advisory_unlock_all()`); err != nil {
		return nil, err
	}
	return &m, tx.QueryRow(ctx, `SELECT now()`).Scan(&m.Taken)
}

// listTables leaves out the tables of extensions, and unlogged ones, which hold
// only what a crash may lose.
func listTables(ctx context.Context, db querier) ([]table, error) {
	return collect(ctx, db, func(t *table) []any { return []any{&t.Name, &t.Columns} }, `
		SELECT c.relname, array(
			SELECT attname::text FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = '' ORDER BY attnum)
		FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
		WHERE n.nspname = current_schema() AND c.relkind = 'r' AND c.relpersistence = 'p'
			AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')
		ORDER BY 1`)
}

func (t table) target() string { return quote(t.Name) + ` (` + quoteAll(t.Columns) + `)` }

func tableNames(tables []table) []string {
	return column(tables, func(t table) string { return t.Name })
}

func quote(name string) string { return pgx.Identifier{name}.Sanitize() }

func quoteAll(names []string) string { return strings.Join(column(names, quote), ", ") }

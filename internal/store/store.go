// Package store holds all of the hub's SQL.
package store

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// maxConns leaves room for reads while each sync worker holds a connection.
const maxConns = 24

// Advisory locks take two numbers: one of these, and an id.
const (
	lockMigration = 0x68756200 + iota
	lockSource
	lockPackages // shared by syncs as they save; exclusive for the host's changes
)

// A Store is the hub's database.
type Store struct {
	pool *pgxpool.Pool
	// probe has one connection, so that a busy pool does not look like a dead database.
	probe *pgxpool.Pool
}

// Open connects to Postgres and brings its schema up to date.
func Open(ctx context.Context, url string) (*Store, error) {
	config, err := parseURL(url, application)
	if err != nil {
		return nil, err
	}
	config.MaxConns = max(config.MaxConns, maxConns)
	config.MaxConnIdleTime = 5 * time.Minute
	config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		// A machine that vanishes must lose its locks within seconds, and a
		// process that is frozen must not keep the hub's row from all the others.
		_, err := conn.Exec(ctx, `SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 3; SET tcp_keepalives_count = 3;
			SET tcp_user_timeout = '20s'; SET idle_in_transaction_session_timeout = '1min'; SET jit = off`)
		return err
	}
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, fmt.Errorf("connect to Postgres: %w", err)
	}
	single := config.Copy()
	single.MaxConns, single.MinConns, single.MinIdleConns = 1, 0, 0
	probe, err := pgxpool.NewWithConfig(ctx, single)
	if err != nil {
		pool.Close()
		return nil, fmt.Errorf("connect to Postgres: %w", err)
	}
	s := &Store{pool: pool, probe: probe}
	if err := s.migrate(ctx); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Close waits for running queries and disconnects.
func (s *Store) Close() {
	s.probe.Close()
	s.pool.Close()
}

// Ping reports whether Postgres answers.
func (s *Store) Ping(ctx context.Context) error { return s.probe.Ping(ctx) }

// A querier is a pool, a connection or a transaction.
type querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
	QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
}

// collect returns a T for each row, which fields says how to scan.
func collect[T any](ctx context.Context, db querier, fields func(*T) []any, sql string, args ...any) ([]T, error) {
	rows, err := db.Query(ctx, sql, args...)
	if err != nil {
		return nil, err
	}
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (T, error) {
		var value T
		err := row.Scan(fields(&value)...)
		return value, err
	})
}

// itself is the fields of a value that fills one column.
func itself[T any](value *T) []any { return []any{value} }

// column returns one field of each row, for a statement that unnests arrays.
func column[T, F any](rows []T, field func(T) F) []F {
	values := make([]F, len(rows))
	for i, row := range rows {
		values[i] = field(row)
	}
	return values
}

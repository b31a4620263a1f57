package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// staging is the schema in which a backup is loaded and migrated, before one
// transaction puts it in the place of what was there.
const staging = "hubd_restore"

// Restore makes the database what a backup holds, in the newest schema. Unless
// replace is set, it refuses a hub that has data. If it fails, nothing has changed.
func Restore(ctx context.Context, url string, archive *Archive, replace bool) error {
	config, err := copyConfig(url, "hubd restore")
	if err != nil {
		return err
	}
	pool, err := pgxpool.NewWithConfig(ctx, config.Copy())
	if err != nil {
		return err
	}
	defer pool.Close()
	conn, err := lockSchema(ctx, pool) // so a hub that starts now waits for the end
	if err != nil {
		return err
	}
	defer conn.Close(context.WithoutCancel(ctx))
	if err := checkTarget(ctx, conn, replace); err != nil {
		return err
	}

	const drop = `DROP SCHEMA IF EXISTS ` + staging + ` CASCADE`
	if _, err := conn.Exec(ctx, drop+`; CREATE SCHEMA `+staging); err != nil {
		return fmt.Errorf("make room for the backup: %w", err)
	}
	defer conn.Exec(context.WithoutCancel(ctx), drop) //nolint:errcheck // else the next restore drops it
	config.ConnConfig.RuntimeParams["search_path"] = staging
	if err := stage(ctx, config, archive); err != nil {
		return err
	}
	return pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error { return swap(ctx, tx) })
}

func checkTarget(ctx context.Context, conn *pgx.Conn, replace bool) error {
	tables, err := listTables(ctx, conn)
	if err != nil || len(tables) == 0 {
		return err
	}
	names := tableNames(tables)
	if !slices.Contains(names, "hub") {
		return fmt.Errorf("the database has tables that are not a hub's, such as %s: give hubd a database of its own", names[0])
	}
	for _, name := range names {
		// Merely starting a hub puts rows in these.
		if replace || name == "hub" || name == "goose_db_version" || strings.HasPrefix(name, "river_") {
			continue
		}
		var filled bool
		if err := conn.QueryRow(ctx, `SELECT EXISTS (SELECT FROM `+quote(name)+`)`).Scan(&filled); err != nil {
			return err
		}
		if filled {
			return errors.New("the database holds a hub that has data: give --replace to put the backup in its place")
		}
	}
	return checkStopped(ctx, conn)
}

// checkStopped fails under a running hub, whose syncs would go on to write to
// whichever restored source has their id.
func checkStopped(ctx context.Context, conn *pgx.Conn) error {
	// The connections of a hub that has just stopped take a moment to go.
	for range 20 {
		var running bool
		err := conn.QueryRow(ctx, `SELECT EXISTS (SELECT FROM pg_stat_activity WHERE datname = current_database() AND application_name = $1)`, application).Scan(&running)
		if err != nil || !running {
			return err
		}
		time.Sleep(100 * time.Millisecond)
	}
	return errors.New("a hub is running on this database: stop all of its replicas first")
}

// stage builds the backup's own schema, fills it, and migrates it.
func stage(ctx context.Context, config *pgxpool.Config, archive *Archive) error {
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return err
	}
	defer pool.Close()
	m, err := newMigrator(pool)
	if err != nil {
		return err
	}
	defer m.close()
	if archive.Schema.exceeds(m.newest) {
		return fmt.Errorf("the backup has schema %s and this hubd knows only up to %s: restore it with a newer hubd", archive.Schema, m.newest)
	}
	if err := m.upTo(ctx, archive.Schema); err != nil {
		return err
	}
	if err := pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error { return load(ctx, tx, archive) }); err != nil {
		return err
	}
	return m.upTo(ctx, m.newest)
}

func load(ctx context.Context, tx pgx.Tx, archive *Archive) error {
	tables, err := listTables(ctx, tx)
	if err != nil {
		return err
	}
	names := tableNames(tables)
	if held := tableNames(archive.Tables); !slices.Equal(held, names) {
		return fmt.Errorf("the backup has the tables %s, but a hub with schema %s has %s", strings.Join(held, ", "), archive.Schema, strings.Join(names, ", "))
	}
	// Without foreign keys and triggers, the tables can be filled in any order.
	type pause struct{ before, after string }
	pauses, err := collect(ctx, tx, func(p *pause) []any { return []any{&p.before, &p.after} }, `
		SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname),
			format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid))
		FROM pg_constraint WHERE contype = 'f' AND connamespace = current_schema()::regnamespace
		UNION ALL
		SELECT format('ALTER TABLE %I DISABLE TRIGGER USER', name), format('ALTER TABLE %I ENABLE TRIGGER USER', name)
		FROM unnest($1::text[]) name`, names)
	if err != nil {
		return err
	}
	if err := execAll(ctx, tx, append(column(pauses, func(p pause) string { return p.before }), `TRUNCATE `+quoteAll(names))); err != nil {
		return err
	}
	err = archive.read(func(t table, rows io.Reader) error {
		if _, err := tx.Conn().PgConn().CopyFrom(ctx, rows, `COPY `+t.target()+` FROM STDIN`); err != nil {
			return fmt.Errorf("fill the table %s: %w", t.Name, err)
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, s := range archive.Sequences {
		if _, err := tx.Exec(ctx, `SELECT setval($1::text::regclass, $2)`, quote(s.Name), s.Last); err != nil {
			return err
		}
	}
	return execAll(ctx, tx, append(column(pauses, func(p pause) string { return p.after }), `ANALYZE `+quoteAll(names)))
}

// swap moves objects instead of renaming the schema, which its owner alone may
// do, and which would lose its grants and extensions.
func swap(ctx context.Context, tx pgx.Tx) error {
	// What belongs to another object, as a table's sequence does, goes with that one.
	// Types go last, since they are part of functions' names.
	statements, err := collect(ctx, tx, itself[string], `
		SELECT CASE n.nspname
			WHEN $1 THEN format('ALTER %s %s SET SCHEMA %I', o.type, o.identity, current_schema())
			ELSE format('DROP %s IF EXISTS %s CASCADE', o.type, o.identity) END
		FROM pg_namespace n
			JOIN pg_depend d ON d.refclassid = 'pg_namespace'::regclass AND d.refobjid = n.oid,
			pg_identify_object(d.classid, d.objid, 0) o
		WHERE n.nspname IN ($1, current_schema()) AND o.type IN ('table', 'view', 'materialized view', 'sequence', 'type', 'function')
			AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = d.classid AND objid = d.objid AND objsubid = 0 AND deptype IN ('a', 'i', 'e'))
		ORDER BY n.nspname = $1, o.type = 'type', d.objid`, staging)
	if err == nil {
		err = execAll(ctx, tx, statements)
	}
	if err != nil {
		return fmt.Errorf("put the backup in place: %w", err)
	}
	return nil
}

func execAll(ctx context.Context, tx pgx.Tx, statements []string) error {
	_, err := tx.Exec(ctx, strings.Join(statements, ";\n"))
	return err
}

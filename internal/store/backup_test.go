package store

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	mathrand "math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"example.com/hubd/internal/store/pgtest"
)

// A database is looked at as an administrator would, not through a Store.
type database struct {
	t    *testing.T
	url  string
	pool *pgxpool.Pool
}

func emptyDatabase(t *testing.T) *database { return databaseAt(t, pgtest.URL(t)) }

func databaseAt(t *testing.T, url string) *database {
	t.Helper()
	pool, err := pgxpool.New(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(pool.Close)
	return &database{t, url, pool}
}

func (d *database) must(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}

func (d *database) exec(sql string, args ...any) {
	d.t.Helper()
	_, err := d.pool.Exec(d.t.Context(), sql, args...)
	d.must(err)
}

func (d *database) strings(sql string) []string {
	d.t.Helper()
	rows, err := collect(d.t.Context(), d.pool, itself[string], sql)
	d.must(err)
	return rows
}

func (d *database) migrated() *database {
	d.t.Helper()
	s, err := Open(d.t.Context(), d.url)
	d.must(err)
	s.Close()
	return d
}

// filled adds rows with all that COPY or the archive could mistake for its own.
func (d *database) filled(source string) *database {
	d.t.Helper()
	awkward := "\\.\n\\N\t\r\n--" + archiveFormat + "\r\n'\"é✓"
	d.exec(`INSERT INTO sources (name, config, curated, former_names, owner) VALUES ($1, '{"a": "\u0000"}', true, ARRAY[$2, NULL], $2)`, source, awkward)
	d.exec(`INSERT INTO packages (source_id, method, name, declaration, evidence, latest, profile, content)
		SELECT id, 'helm', 'widget', '{}', '{}', '', '{}', $2 FROM sources WHERE name = $1`, source, []byte("\x00\xff"+awkward))
	d.exec(`INSERT INTO files SELECT $1 || n, sha512(n::text::bytea) FROM generate_series(1, 50) n`, source)
	d.exec(`INSERT INTO river_job (kind, args, max_attempts, errors) VALUES ('sync', '{}', 1, ARRAY['{"a": 1}'::jsonb])`)
	d.exec(`UPDATE hub SET generation = generation + 1`)
	return d
}

// shape describes all that migrations make, and any other schema.
func (d *database) shape() []string {
	return d.strings(`
		SELECT pg_describe_object(classid, objid, 0) FROM pg_depend WHERE refclassid = 'pg_namespace'::regclass AND refobjid = 'public'::regnamespace
		UNION ALL SELECT indexdef FROM pg_indexes WHERE schemaname = 'public'
		UNION ALL SELECT conrelid::regclass || ' ' || conname || ' ' || pg_get_constraintdef(oid) FROM pg_constraint WHERE connamespace = 'public'::regnamespace
		UNION ALL SELECT concat_ws(' ', table_name, column_name, udt_name, column_default, is_identity) FROM information_schema.columns WHERE table_schema = 'public'
		UNION ALL SELECT tgname || tgenabled::text FROM pg_trigger WHERE NOT tgisinternal
		UNION ALL SELECT nspname::text FROM pg_namespace WHERE nspname !~ '^pg_'
		ORDER BY 1`)
}

// content is the shape, each row of each table, and each sequence.
func (d *database) content() []string {
	content := append(d.shape(), d.strings(`SELECT concat(sequencename, ' ', last_value) FROM pg_sequences ORDER BY 1`)...)
	for _, name := range d.strings(`SELECT quote_ident(tablename) FROM pg_tables WHERE schemaname = 'public' ORDER BY 1`) {
		content = append(content, d.strings(fmt.Sprintf(`SELECT '%s ' || left(r::text, 400) || md5(r::text) FROM %[1]s r ORDER BY 1`, name))...)
	}
	return content
}

func (d *database) backup() []byte {
	d.t.Helper()
	var file bytes.Buffer
	_, err := Backup(d.t.Context(), d.url, &file)
	d.must(err)
	return file.Bytes()
}

func (d *database) restore(file []byte, replace bool) error {
	archive, err := OpenArchive(bytes.NewReader(file))
	if err != nil {
		return err
	}
	defer archive.Close()
	return Restore(d.t.Context(), d.url, archive, replace)
}

func (d *database) holds(want []string) {
	d.t.Helper()
	if diff := cmp.Diff(want, d.content()); diff != "" {
		d.t.Errorf("the database differs (-want +got):\n%s", diff)
	}
}

func (d *database) refuses(file []byte, replace bool, why string) {
	d.t.Helper()
	before := d.content()
	if err := d.restore(file, replace); err == nil || !strings.Contains(err.Error(), why) {
		d.t.Errorf("got %v, want an error with %q", err, why)
	}
	d.holds(before)
}

func TestRestoreGivesBackEverything(t *testing.T) {
	from := emptyDatabase(t).migrated().filled("one").filled("two")
	file, want := from.backup(), from.content()

	to := emptyDatabase(t)
	to.must(to.restore(file, false))
	to.holds(want)
	to.migrated().filled("three") // no id is given twice

	to.refuses(file, false, "--replace")
	to.must(to.restore(file, true))
	to.holds(want)

	unused := emptyDatabase(t).migrated()
	unused.must(unused.restore(file, false))
	unused.holds(want)
}

func TestRestoreNeedsNoSuperuserNorDefaultSettings(t *testing.T) {
	from := emptyDatabase(t).migrated().filled("one")
	want := from.content()
	from.exec(`ALTER DATABASE ` + from.strings(`SELECT current_database()::text`)[0] + ` SET DateStyle = 'SQL, DMY'`)

	to, role := emptyDatabase(t), "owner_"+strings.ToLower(rand.Text())
	to.exec(fmt.Sprintf(`CREATE ROLE %s LOGIN PASSWORD 'x'; ALTER DATABASE %s OWNER TO %[1]s`, role, to.strings(`SELECT current_database()::text`)[0]))
	address, err := url.Parse(to.url)
	to.must(err)
	query := address.Query()
	query["user"], query["password"] = []string{role}, []string{"x"}
	address.RawQuery = query.Encode()
	owner := databaseAt(t, address.String())
	if got := owner.strings(`SELECT current_user::text`)[0]; got != role {
		t.Fatalf("connected as %s", got)
	}
	owner.migrated().must(owner.restore(from.backup(), false))
	to.holds(want)
}

func TestAnOlderBackupIsMigrated(t *testing.T) {
	old := emptyDatabase(t)
	m, err := newMigrator(old.pool)
	old.must(err)
	defer m.close()
	old.must(m.upTo(t.Context(), schemaVersion{Hub: 1, Jobs: 3})) // whose job table has a trigger
	before := old.filled("one").content()
	file := old.backup()
	old.holds(before)

	to := emptyDatabase(t)
	to.must(to.restore(file, false))
	if diff := cmp.Diff(old.migrated().shape(), to.shape()); diff != "" {
		t.Errorf("restoring and upgrading in place differ:\n%s", diff)
	}
	if got := to.strings(`SELECT s.name || '/' || p.name FROM packages p JOIN sources s ON s.id = source_id`); !slices.Equal(got, []string{"one/widget"}) {
		t.Errorf("the packages are %v", got)
	}
}

func TestANewerSchemaIsRefusedWithTheWayOut(t *testing.T) {
	for name, upgrade := range map[string]string{
		"the hub's":   `INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, true); CREATE TABLE novelties (id serial, source bigint REFERENCES sources)`,
		"the queue's": `INSERT INTO river_migration (line, version) VALUES ('main', 9999)`,
	} {
		t.Run(name, func(t *testing.T) {
			d := emptyDatabase(t).migrated().filled("one")
			earlier, want := d.backup(), d.content()
			d.exec(upgrade)
			if _, err := Open(t.Context(), d.url); err == nil || !strings.Contains(err.Error(), "hubd restore --replace") {
				t.Errorf("Open: %v", err)
			}
			emptyDatabase(t).refuses(d.backup(), true, "newer hubd")

			d.must(d.restore(earlier, true))
			d.migrated().holds(want)
		})
	}
}

func TestADamagedBackupChangesNothing(t *testing.T) {
	from := emptyDatabase(t).migrated().filled("one")
	// Several blocks, so that some damage is met only once rows have been loaded.
	from.exec(`INSERT INTO files SELECT n, sha512(n::text::bytea) FROM generate_series(1, 3000) n`)
	file, to := from.backup(), emptyDatabase(t).migrated().filled("other")

	random := mathrand.New(mathrand.NewPCG(1, 1))
	for _, size := range []int{20, len(file) / 2, len(file) - 4, len(file) - 1} {
		to.refuses(file[:size], true, "cut short")
	}
	for range 3 {
		changed := bytes.Clone(file)
		changed[len(file)/2+random.IntN(len(file)/2)] ^= 1 << random.IntN(8)
		to.refuses(changed, true, "damaged")
	}
	to.refuses(append(bytes.Clone(file), "pod deleted\n"...), true, "damaged")
	to.refuses(nil, true, "not a file from hubd backup")
	to.refuses([]byte("-- PostgreSQL database dump\n"), true, "not a file from hubd backup")
}

func TestRestoreKeepsOffWhatIsInUse(t *testing.T) {
	file := emptyDatabase(t).migrated().filled("one").backup()

	foreign := emptyDatabase(t)
	foreign.exec(`CREATE TABLE invoices (id int)`)
	foreign.refuses(file, true, "invoices")
	if _, err := Backup(t.Context(), foreign.url, io.Discard); err == nil {
		t.Error("a database without a hub was backed up")
	}

	live := emptyDatabase(t)
	s, err := Open(t.Context(), live.url)
	live.must(err)
	defer s.Close()
	live.refuses(file, true, "a hub is running")
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func TestBackupSeesOneMomentAndHoldsNothingUp(t *testing.T) {
	d := emptyDatabase(t).migrated().filled("one")
	// More than any buffer holds, in a table that is copied before sources and packages.
	d.exec(`INSERT INTO files SELECT n, sha512(n::text::bytea) FROM generate_series(1, 20000) n`)

	var file bytes.Buffer
	meanwhile := sync.OnceValue(func() error {
		replica, err := Open(t.Context(), d.url)
		if err != nil {
			return err
		}
		defer replica.Close()
		return pgx.BeginFunc(t.Context(), replica.pool, func(tx pgx.Tx) error {
			return execAll(t.Context(), tx, []string{`DELETE FROM sources`, `DELETE FROM files`, `UPDATE hub SET generation = 99`})
		})
	})
	want := d.content()
	_, err := Backup(t.Context(), d.url, writerFunc(func(p []byte) (int, error) {
		if err := meanwhile(); err != nil {
			return 0, err
		}
		return file.Write(p)
	}))
	d.must(err)
	to := emptyDatabase(t)
	to.must(to.restore(file.Bytes(), false))
	to.holds(want)
}

type cancelling struct {
	io.Reader
	cancel context.CancelFunc
}

func (c cancelling) Read(p []byte) (int, error) {
	c.cancel()
	return c.Reader.Read(p)
}

func TestAnInterruptedRestoreChangesNothing(t *testing.T) {
	from := emptyDatabase(t).migrated().filled("one")
	from.exec(`INSERT INTO files SELECT n, sha512(n::text::bytea) FROM generate_series(1, 20000) n`)
	file, to := from.backup(), emptyDatabase(t).migrated().filled("other")
	before := to.content()

	ctx, cancel := context.WithCancel(t.Context())
	late := len(file) * 9 / 10
	archive, err := OpenArchive(io.MultiReader(bytes.NewReader(file[:late]), cancelling{bytes.NewReader(file[late:]), cancel}))
	to.must(err)
	defer archive.Close()
	if err := Restore(ctx, to.url, archive, true); err == nil {
		t.Error("the restore went on")
	}
	to.holds(before)
}

func FuzzArchive(f *testing.F) {
	var file bytes.Buffer
	err := writeArchive(&file, &Manifest{Tables: []table{{"a", []string{"b"}}}}, func(_ table, w io.Writer) error {
		_, err := io.WriteString(w, "row\n")
		return err
	})
	if err != nil {
		f.Fatal(err)
	}
	f.Add(file.Bytes())
	f.Fuzz(func(t *testing.T, data []byte) {
		archive, err := OpenArchive(bytes.NewReader(data))
		if err != nil {
			return
		}
		defer archive.Close()
		parts := 0
		if archive.read(func(table, io.Reader) error { parts++; return nil }) == nil && parts != len(archive.Tables) {
			t.Errorf("read %d of %d tables without an error", parts, len(archive.Tables))
		}
	})
}

func TestAPartCannotBeReadOnceItsCopyHasEnded(t *testing.T) {
	var file bytes.Buffer
	if err := writeArchive(&file, &Manifest{Tables: []table{{"a", []string{"b"}}}}, func(table, io.Writer) error { return nil }); err != nil {
		t.Fatal(err)
	}
	archive, err := OpenArchive(&file)
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	var kept io.Reader
	if err := archive.read(func(_ table, part io.Reader) error { kept = part; return nil }); err != nil {
		t.Fatal(err)
	}
	if _, err := io.ReadAll(kept); err == nil {
		t.Error("a late reader still reaches the archive")
	}
}

package pgserver

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
)

const childDirVariable = "PGSERVER_TEST_DIR"

// TestMain doubles as a hubd that tests can kill: it prints its URL, and holds
// the server until its input ends.
func TestMain(m *testing.M) {
	dir := os.Getenv(childDirVariable)
	if dir == "" {
		m.Run()
		return
	}
	s, err := Start(context.Background(), Options{DataDir: dir})
	if err == nil {
		fmt.Println(s.URL())
		_, _ = io.Copy(io.Discard, os.Stdin)
		err = s.Close()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		check(t, err)
		return value
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t *testing.T, dir string) (*Server, *pgxpool.Pool) {
	t.Helper()
	s := must(Start(t.Context(), Options{DataDir: dir}))(t)
	t.Cleanup(func() { check(t, s.Close()) })
	return s, connect(t, s.URL())
}

func connect(t *testing.T, url string) *pgxpool.Pool {
	t.Helper()
	pool := must(pgxpool.New(t.Context(), url))(t)
	t.Cleanup(pool.Close)
	return pool
}

type child struct {
	*exec.Cmd
	stdin  io.Closer
	stdout *bufio.Reader
}

func startChild(t *testing.T, program, dir string, as *syscall.Credential) child {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program)
	cmd.Env = append(os.Environ(), childDirVariable+"="+dir)
	cmd.Dir, cmd.Stderr = "/", os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: as}
	c := child{cmd, must(cmd.StdinPipe())(t), bufio.NewReader(must(cmd.StdoutPipe())(t))}
	check(t, cmd.Start())
	return c
}

func (c child) url(t *testing.T) string {
	t.Helper()
	return strings.TrimSpace(must(c.stdout.ReadString('\n'))(t))
}

func (c child) kill(t *testing.T) {
	t.Helper()
	check(t, c.Process.Kill())
	_ = c.Wait() // reports the signal
}

func eventually(t *testing.T, try func() error) {
	t.Helper()
	deadline := time.Now().Add(2 * time.Minute)
	for err := try(); err != nil; err = try() {
		if time.Now().After(deadline) {
			t.Fatal(err)
		}
		time.Sleep(5 * time.Millisecond)
	}
}

func writeRow(t *testing.T, pool *pgxpool.Pool) {
	t.Helper()
	must(pool.Exec(t.Context(), "CREATE TABLE kept AS SELECT 1 AS n"))(t)
}

func readRow(t *testing.T, pool *pgxpool.Pool) error {
	return pool.QueryRow(t.Context(), "SELECT n FROM kept").Scan(new(int))
}

func serverPID(dir string) (pid int, err error) {
	text, err := os.ReadFile(filepath.Join(dir, "postgres", dataFolder, pidFile))
	if err == nil {
		_, err = fmt.Sscan(string(text), &pid)
	}
	return pid, err
}

// awaitNewServer waits until the row is served by another process than old.
func awaitNewServer(t *testing.T, dir string, old int, pool *pgxpool.Pool) {
	t.Helper()
	eventually(t, func() error {
		if pid, err := serverPID(dir); err != nil || pid == old {
			return fmt.Errorf("no new server: pid %d, %w", pid, err)
		}
		return readRow(t, pool)
	})
}

func TestSettingsAndPrivacy(t *testing.T) {
	t.Setenv("PGPORT", "1")
	t.Setenv("PGDATA", "/nowhere")
	dir := t.TempDir()
	check(t, os.Mkdir(filepath.Join(dir, "postgres"), 0o755))
	s, pool := start(t, dir)
	for name, want := range map[string]string{
		"fsync": "on", "synchronous_commit": "on", "listen_addresses": "", "server_encoding": "UTF8",
		"max_connections": "100", "jit": "off", "max_wal_size": "1GB",
	} {
		var got string
		check(t, pool.QueryRow(t.Context(), "SELECT current_setting($1)", name).Scan(&got))
		if got != want {
			t.Errorf("%s = %q, want %q", name, got, want)
		}
	}
	var bytewise bool
	check(t, pool.QueryRow(t.Context(), "SELECT 'B' < 'a'").Scan(&bytewise))
	if !bytewise {
		t.Error("text is not ordered by bytes")
	}
	if mode := must(os.Stat(filepath.Join(dir, "postgres")))(t).Mode().Perm(); mode != 0o700 {
		t.Errorf("the folder's mode is %o", mode)
	}
	check(t, s.Close())
	if pid, err := serverPID(dir); err == nil {
		t.Errorf("Postgres %d was not shut down cleanly", pid)
	}
}

func TestAwkwardPaths(t *testing.T) {
	for name, path := range map[string]string{
		"long": strings.Repeat("a-long-folder-name/", 30),
		"odd":  "a b&c='é%+",
		"list": "a,b",
	} {
		t.Run(name, func(t *testing.T) {
			_, pool := start(t, filepath.Join(t.TempDir(), path))
			writeRow(t, pool)
		})
	}
}

// Run by root, as in CI, this test is the one for a normal user; all others are for root.
func TestNormalUser(t *testing.T) {
	dir := must(os.MkdirTemp("", "pgserver"))(t)
	t.Cleanup(func() { check(t, os.RemoveAll(dir)) })
	program := filepath.Join(dir, "hubd")
	check(t, os.WriteFile(program, must(os.ReadFile(os.Args[0]))(t), 0o755))
	var user *syscall.Credential
	if os.Geteuid() == 0 {
		user = &syscall.Credential{Uid: 65534, Gid: 65534}
		check(t, os.Chown(dir, 65534, 65534))
	}
	c := startChild(t, program, dir, user)
	writeRow(t, connect(t, c.url(t)))
	check(t, c.stdin.Close())
	check(t, c.Wait())

	_, pool := start(t, dir)
	check(t, readRow(t, pool))
}

func TestStartedTogetherShareOneServerAndTakeOver(t *testing.T) {
	dir := t.TempDir()
	servers := make([]*Server, 3)
	var group sync.WaitGroup
	for i := range servers {
		group.Go(func() {
			var err error
			if servers[i], err = Start(t.Context(), Options{DataDir: dir}); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if t.Failed() {
		return
	}
	writeRow(t, connect(t, servers[0].URL()))
	for _, s := range servers {
		pool := connect(t, s.URL())
		eventually(t, func() error { return readRow(t, pool) })
		check(t, s.Close())
	}
}

func TestTakeoverFromKilledOwner(t *testing.T) {
	dir := t.TempDir()
	owner := startChild(t, must(os.Executable())(t), dir, nil)
	owner.url(t)
	_, pool := start(t, dir)
	writeRow(t, pool)
	old := must(serverPID(dir))(t)
	owner.kill(t)
	awaitNewServer(t, dir, old, pool)
}

func TestDeadPostgresIsRestarted(t *testing.T) {
	dir := t.TempDir()
	_, pool := start(t, dir)
	writeRow(t, pool)
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGINT} {
		old := must(serverPID(dir))(t)
		check(t, syscall.Kill(old, signal))
		awaitNewServer(t, dir, old, pool)
	}
}

func TestRestartAfterKill(t *testing.T) {
	dir, self := t.TempDir(), must(os.Executable())(t)
	duringInitdb := startChild(t, self, dir, nil)
	eventually(t, func() error {
		_, err := os.Stat(filepath.Join(dir, "postgres", initFolder, "global", "pg_control"))
		return err
	})
	duringInitdb.kill(t)

	serving := startChild(t, self, dir, nil)
	writeRow(t, connect(t, serving.url(t)))
	serving.kill(t)

	_, pool := start(t, dir)
	check(t, readRow(t, pool))
}

func TestCopyOfALiveFolderStarts(t *testing.T) {
	dir, backup := t.TempDir(), t.TempDir()
	s, pool := start(t, dir)
	writeRow(t, pool)
	lockFile := filepath.Join("postgres", dataFolder, pidFile)
	lock := string(must(os.ReadFile(filepath.Join(dir, lockFile)))(t))
	check(t, s.Close())
	check(t, os.CopyFS(backup, os.DirFS(dir)))

	// The lock file names a process that lives, and is no Postgres of this folder.
	start(t, dir)
	_, rest, _ := strings.Cut(strings.ReplaceAll(lock, dir, backup), "\n")
	check(t, os.WriteFile(filepath.Join(backup, lockFile), fmt.Appendf(nil, "%d\n%s", must(serverPID(dir))(t), rest), 0o600))
	_, pool = start(t, backup)
	check(t, readRow(t, pool))
}

func TestRefusals(t *testing.T) {
	refused := func(t *testing.T, opts Options, wants ...string) {
		t.Helper()
		_, err := Start(t.Context(), opts)
		for _, want := range wants {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want an error with %q", err, want)
			}
		}
	}
	t.Run("another major version", func(t *testing.T) {
		dir := t.TempDir()
		version := filepath.Join(dir, "postgres", dataFolder, "PG_VERSION")
		check(t, os.MkdirAll(filepath.Dir(version), 0o700))
		check(t, os.WriteFile(version, []byte("99\n"), 0o600))
		refused(t, Options{DataDir: dir}, "install Postgres 99", "hubd backup")
		must(os.Stat(version))(t)
	})
	t.Run("wrong program folder", func(t *testing.T) {
		refused(t, Options{DataDir: t.TempDir(), BinDir: t.TempDir()}, "does not hold Postgres")
	})
	t.Run("not installed", func(t *testing.T) {
		t.Setenv("PATH", "")
		places := usualPlaces
		usualPlaces = nil
		defer func() { usualPlaces = places }()
		refused(t, Options{DataDir: t.TempDir()}, "install postgresql", "--database-url")
	})
}

func TestProgramsMatchTheData(t *testing.T) {
	dirs := map[int]string{}
	for _, major := range []int{9, 98, 99} {
		dirs[major] = t.TempDir()
		for _, name := range []string{"initdb", "postgres"} {
			script := fmt.Appendf(nil, "#!/bin/sh\necho 'postgres (PostgreSQL) %d.1'\n", major)
			check(t, os.WriteFile(filepath.Join(dirs[major], name), script, 0o755))
		}
	}
	t.Setenv("PATH", dirs[9]+":"+dirs[99]+":"+dirs[98])
	for data, want := range map[int]int{0: 99, 98: 98} {
		if got := must(findPrograms(t.Context(), "", data))(t); got != dirs[want] {
			t.Errorf("for data of version %d: got %s, want %s", data, got, dirs[want])
		}
	}
}

// Package pgtest gives tests an empty database on a real Postgres: hubd's own,
// or one in a container when HUBD_TEST_POSTGRES is "docker".
package pgtest

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/rs/zerolog"
	"github.com/testcontainers/testcontainers-go"
	"github.com/testcontainers/testcontainers-go/modules/postgres"

	"example.com/hubd/internal/store/pgserver"
)

var (
	// server starts the test binary's Postgres on first use. Main sets it.
	server    func() (string, error)
	databases atomic.Int64
)

// Main runs a package's tests, removes their Postgres, and returns the exit code:
//
//	func TestMain(m *testing.M) { pgtest.Main(m) }
func Main(m *testing.M) int {
	var stop func() error
	server = sync.OnceValues(func() (address string, err error) {
		switch kind := os.Getenv("HUBD_TEST_POSTGRES"); kind {
		case "":
			address, stop, err = startOwn(context.Background())
		case "docker":
			address, stop, err = startContainer(context.Background())
		default:
			err = fmt.Errorf("HUBD_TEST_POSTGRES is %q; set it to docker, or leave it unset", kind)
		}
		return address, err
	})
	code := m.Run()
	if stop != nil {
		if err := stop(); err != nil {
			fmt.Fprintln(os.Stderr, "pgtest: remove Postgres:", err)
		}
	}
	return code
}

// URL creates an empty database that lasts as long as the test, and returns its
// connection string.
func URL(t testing.TB) string {
	t.Helper()
	if server == nil {
		t.Fatal("pgtest: call pgtest.Main from this package's TestMain")
	}
	admin, err := server()
	if err != nil {
		t.Fatalf("pgtest: %v", err)
	}
	address, err := url.Parse(admin)
	if err != nil {
		t.Fatalf("pgtest: %v", err)
	}
	name := fmt.Sprintf("test_%d", databases.Add(1))
	if err := execute(t.Context(), admin, "CREATE DATABASE "+name); err != nil {
		t.Fatalf("pgtest: %v", err)
	}
	t.Cleanup(func() {
		if err := execute(context.Background(), admin, "DROP DATABASE "+name+" WITH (FORCE)"); err != nil {
			t.Errorf("pgtest: %v", err)
		}
	})
	address.Path = "/" + name
	return address.String()
}

func startOwn(ctx context.Context) (address string, stop func() error, err error) {
	dir, err := os.MkdirTemp("", "hubd-pgtest")
	if err != nil {
		return "", nil, err
	}
	own, err := pgserver.Start(ctx, pgserver.Options{DataDir: dir, Log: zerolog.Nop()})
	if err != nil {
		return "", nil, errors.Join(err, os.RemoveAll(dir))
	}
	stop = func() error { return errors.Join(own.Close(), os.RemoveAll(dir)) }
	// The data is thrown away, so no test needs to wait for the disk.
	return own.URL(), stop, execute(ctx, own.URL(), "ALTER SYSTEM SET fsync = off", "SELECT pg_reload_conf()")
}

func startContainer(ctx context.Context) (address string, stop func() error, err error) {
	container, err := postgres.Run(ctx, "postgres:17-alpine",
		testcontainers.WithEnv(map[string]string{"POSTGRES_INITDB_ARGS": "--encoding=UTF8 --locale=C"}),
		postgres.BasicWaitStrategies())
	stop = func() error { return testcontainers.TerminateContainer(container) }
	if err != nil {
		return "", stop, err
	}
	address, err = container.ConnectionString(ctx, "sslmode=disable")
	return address, stop, err
}

func execute(ctx context.Context, address string, statements ...string) error {
	conn, err := pgx.Connect(ctx, address)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	for _, statement := range statements {
		if _, err := conn.Exec(ctx, statement); err != nil {
			return fmt.Errorf("%s: %w", statement, err)
		}
	}
	return nil
}

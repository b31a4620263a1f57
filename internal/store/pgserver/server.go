// Package pgserver runs hubd's own Postgres: an installed server, started as a
// child on a folder inside the data folder and reached through a Unix socket.
//
// Any number of processes may open one folder. Whichever holds the folder's
// lock runs the server; the others use it, and take over when the lock is free.
package pgserver

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/rs/zerolog"
)

const (
	superuser  = "hubd"
	port       = "5432"
	socketName = ".s.PGSQL." + port

	// maxSocketPath is the lower of Linux's and macOS's limits.
	maxSocketPath = 103

	startPoll    = 10 * time.Millisecond
	takeoverPoll = 100 * time.Millisecond
	maxBackoff   = 10 * time.Second
)

// Options says where the data and the Postgres programs are.
type Options struct {
	// DataDir is hubd's data folder. The database lives in its "postgres" folder.
	DataDir string
	// BinDir holds initdb and postgres. If empty, PATH and the usual places are searched.
	BinDir string
	Log    zerolog.Logger
}

// Server is one process's handle on the Postgres of a data folder.
type Server struct {
	cluster cluster
	home    *os.File // its lock elects the process that runs Postgres
	url     string
	unalias func() error
	stop    context.CancelFunc
	stopped chan struct{}
}

// Start returns once the data folder's Postgres takes connections, creating
// and starting it if need be. The context bounds only that wait: the server is
// kept running until Close.
func Start(ctx context.Context, opts Options) (*Server, error) {
	s, err := open(opts)
	if err != nil {
		return nil, fmt.Errorf("open the database folder: %w", err)
	}
	life, stop := context.WithCancel(context.WithoutCancel(ctx))
	s.stop = stop
	started := make(chan error, 1)
	go s.supervise(life, started)

	select {
	case err = <-started:
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("start Postgres in %s: %w", s.home.Name(), err), s.Close())
	}
	return s, nil
}

// Exists reports whether a data folder has a database, or may have one that
// cannot be looked at.
func Exists(dataDir string) bool {
	_, err := os.Stat(filepath.Join(dataDir, homeFolder, dataFolder))
	return !errors.Is(err, os.ErrNotExist)
}

func open(opts Options) (*Server, error) {
	if opts.DataDir == "" {
		return nil, errors.New("no data folder was given")
	}
	path, err := filepath.Abs(filepath.Join(opts.DataDir, homeFolder))
	if err != nil {
		return nil, err
	}
	// Postgres trusts whoever reaches its socket, so this mode is the access control.
	if err := errors.Join(os.MkdirAll(path, 0o700), os.Chmod(path, 0o700)); err != nil {
		return nil, err
	}
	home, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	s := &Server{
		cluster: cluster{home: path, binDir: opts.BinDir, log: opts.Log},
		home:    home,
		unalias: func() error { return nil },
		stopped: make(chan struct{}),
	}
	// Clients read a comma as the start of a second host.
	if len(filepath.Join(path, dataFolder, socketName)) > maxSocketPath || strings.Contains(path, ",") {
		if path, s.unalias, err = shortAlias(home); err != nil {
			return nil, errors.Join(err, home.Close())
		}
	}
	host := strings.ReplaceAll(url.QueryEscape(filepath.Join(path, dataFolder)), "+", "%20")
	s.url = fmt.Sprintf("postgres:///postgres?host=%s&port=%s&user=%s&sslmode=disable", host, port, superuser)
	return s, nil
}

// URL is the connection string. It holds until Close, across restarts and takeovers.
func (s *Server) URL() string { return s.url }

// Close stops Postgres if this process runs it, and leaves the folder to any
// other process that has it open. Closing again does nothing.
func (s *Server) Close() error {
	s.stop()
	<-s.stopped
	err := s.home.Close()
	if errors.Is(err, os.ErrClosed) {
		return nil
	}
	return errors.Join(err, s.unalias())
}

// supervise sends the outcome of the first start, then keeps Postgres running
// until the context ends.
func (s *Server) supervise(ctx context.Context, started chan<- error) {
	defer close(s.stopped)
	// The signal that stops Postgres when hubd dies follows the thread that started it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	up := false
	ready := func() bool {
		if !s.answers(ctx) {
			return false
		}
		if !up {
			up = true
			started <- nil
		}
		return true
	}
	for backoff := startPoll; ; backoff = min(2*backoff, maxBackoff) {
		began := time.Now()
		err := waitForLock(ctx, s.home, func() time.Duration {
			if up || ready() {
				return takeoverPoll
			}
			return startPoll
		})
		if err == nil {
			err = s.cluster.run(ctx, ready)
		}
		if ctx.Err() != nil {
			return
		}
		if !up {
			started <- err
			return
		}
		if time.Since(began) > maxBackoff {
			backoff = startPoll
		}
		s.cluster.log.Error().Err(err).Msg("Postgres stopped; starting it again")
		if sleep(ctx, backoff) != nil {
			return
		}
	}
}

func (s *Server) answers(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	conn, err := pgconn.Connect(ctx, s.url)
	return err == nil && conn.Close(ctx) == nil
}

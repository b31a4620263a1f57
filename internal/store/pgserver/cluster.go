package pgserver

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/rs/zerolog"
)

const (
	homeFolder = "postgres"
	dataFolder = "data"
	// initFolder becomes dataFolder once initdb has finished, so that a data
	// folder is never half made.
	initFolder = "init"
	pidFile    = "postmaster.pid"

	// shutdownGrace is how long the last checkpoint may take.
	shutdownGrace = time.Minute
)

// settings leave durability at Postgres's defaults: every commit is synced.
var settings = []string{
	"listen_addresses=",
	"port=" + port,
	"unix_socket_directories=.", // relative to the data, so that no path is too long to bind
	"unix_socket_permissions=0700",
	"max_connections=100",
	"shared_buffers=64MB",
	"work_mem=8MB",
	"max_wal_size=1GB",
	"jit=off",
	"log_checkpoints=off",
	"log_min_error_statement=panic",
	"log_line_prefix=",
}

// cluster is the database's files and the programs that work on them. Only the
// process that holds the lock on home may use it.
type cluster struct {
	home   string
	binDir string
	log    zerolog.Logger
}

// run runs Postgres until it dies or the context ends, and says why it ended.
// It calls ready until that first reports true.
func (c cluster) run(ctx context.Context, ready func() bool) error {
	data := filepath.Join(c.home, dataFolder)
	major, err := dataVersion(data)
	if err != nil {
		return err
	}
	binDir, err := findPrograms(ctx, c.binDir, major)
	if err != nil {
		return err
	}
	if major == 0 {
		if err := c.create(ctx, binDir, data); err != nil {
			return err
		}
	}

	dir, err := c.claim(ctx, data)
	if err != nil {
		return err
	}
	defer dir.Close()
	if err := removeStaleLocks(dir); err != nil {
		return err
	}
	var args []string
	for _, setting := range settings {
		args = append(args, "-c", setting)
	}
	exited, err := c.spawn(ctx, dir, filepath.Join(binDir, "postgres"), args...)
	if err != nil {
		return err
	}
	for !ready() {
		select {
		case err := <-exited:
			return unexpected(err)
		case <-time.After(startPoll):
		}
	}
	c.log.Debug().Str("programs", binDir).Str("data", data).Msg("Postgres is running")
	return unexpected(<-exited)
}

func unexpected(exit error) error {
	if exit == nil {
		return errors.New("postgres was shut down by another program")
	}
	return exit
}

func (c cluster) create(ctx context.Context, binDir, data string) error {
	staging := filepath.Join(c.home, initFolder)
	if err := os.MkdirAll(staging, 0o700); err != nil {
		return err
	}
	dir, err := c.claim(ctx, staging)
	if err != nil {
		return err
	}
	defer dir.Close()
	leftovers, err := dir.Readdirnames(0)
	for _, name := range leftovers {
		err = errors.Join(err, os.RemoveAll(filepath.Join(staging, name)))
	}
	if err != nil {
		return fmt.Errorf("clear an interrupted initdb: %w", err)
	}
	exited, err := c.spawn(ctx, dir, filepath.Join(binDir, "initdb"),
		"--username="+superuser, "--auth-local=trust", "--auth-host=reject",
		"--encoding=UTF8", "--locale=C", "--data-checksums")
	if err != nil {
		return err
	}
	if err := <-exited; err != nil {
		return err
	}
	return os.Rename(staging, data)
}

// claim opens and locks a folder. Programs inherit the lock, so this waits out
// every process that a killed hubd, or a killed Postgres, left working there.
func (c cluster) claim(ctx context.Context, path string) (*os.File, error) {
	dir, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	waiting := false
	err = waitForLock(ctx, dir, func() time.Duration {
		if !waiting {
			waiting = true
			c.log.Info().Msg("waiting for the previous Postgres to stop")
			stopOrphan(dir)
		}
		return startPoll
	})
	if err == nil {
		err = dir.Chmod(0o700)
	}
	if err != nil {
		return nil, errors.Join(err, dir.Close())
	}
	return dir, nil
}

// removeStaleLocks deletes the lock files of a killed Postgres from a claimed
// folder. Postgres would refuse to start if their process id is in use again,
// as it often is in a restarted container. Those of a server that was started
// by hand name the folder differently, and stay.
func removeStaleLocks(dir *os.File) error {
	for _, name := range []string{pidFile, socketName + ".lock"} {
		path := filepath.Join(dir.Name(), name)
		text, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err == nil && (len(text) == 0 || strings.Contains(string(text), "\n"+childPath(dir)+"\n")) {
			err = os.Remove(path)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// spawn starts a program on a claimed folder. The channel gives its outcome.
func (c cluster) spawn(ctx context.Context, dir *os.File, program string, args ...string) (<-chan error, error) {
	attr, err := processAttributes(dir)
	if err != nil {
		return nil, err
	}
	out := &output{log: c.log}
	cmd := exec.CommandContext(ctx, program, append([]string{"-D", childPath(dir)}, args...)...)
	cmd.Dir = "/"
	// Neither hubd's secrets nor the user's PG* variables are passed on.
	cmd.Env = []string{"LC_ALL=C", "TZ=UTC", "PATH=" + os.Getenv("PATH"), "LD_LIBRARY_PATH=" + os.Getenv("LD_LIBRARY_PATH")}
	cmd.Stdout, cmd.Stderr = out, out
	cmd.ExtraFiles = []*os.File{dir}
	cmd.SysProcAttr = attr
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGINT) }
	cmd.WaitDelay = shutdownGrace
	if err := cmd.Start(); err != nil {
		if attr.Credential != nil {
			return nil, fmt.Errorf("%w (Postgres refuses to run as root, so user %d must be able to run it)", err, attr.Credential.Uid)
		}
		return nil, err
	}
	exited := make(chan error, 1)
	go func() {
		err := cmd.Wait()
		if err != nil {
			err = fmt.Errorf("%s: %w\n%s", filepath.Base(program), err, out.tail())
		}
		exited <- err
	}()
	return exited, nil
}

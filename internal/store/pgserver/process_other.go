//go:build !linux

package pgserver

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
)

func childPath(dir *os.File) string { return dir.Name() }

// shortAlias is a link to dir from a private temporary folder.
func shortAlias(dir *os.File) (path string, remove func() error, err error) {
	temp, err := os.MkdirTemp("", "hubd")
	if err != nil {
		return "", nil, err
	}
	path = filepath.Join(temp, "pg")
	if err := os.Symlink(dir.Name(), path); err != nil {
		return "", nil, errors.Join(err, os.Remove(temp))
	}
	return path, func() error { return os.RemoveAll(temp) }, nil
}

// stopOrphan shuts down the Postgres that a killed hubd left running in dir.
// Where there is none to signal, what holds the folder is ending by itself.
func stopOrphan(dir *os.File) {
	text, err := os.ReadFile(filepath.Join(dir.Name(), pidFile))
	if err != nil {
		return
	}
	var pid int
	if _, err := fmt.Sscan(string(text), &pid); err == nil && pid > 1 {
		_ = syscall.Kill(pid, syscall.SIGINT)
	}
}

func processAttributes(*os.File) (*syscall.SysProcAttr, error) {
	if os.Geteuid() == 0 {
		return nil, errors.New("on this system Postgres cannot be started by root; run hubd as a normal user, or give --database-url")
	}
	// In a group of its own, Postgres outlasts a Ctrl-C until hubd has finished with it.
	return &syscall.SysProcAttr{Setpgid: true}, nil
}

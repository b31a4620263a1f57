// Package testenv gives tests what lies outside the code: real client programs,
// a Kubernetes API server, the built hubd, the corpus and the ingestion cases.
// Whatever is missing fails the test; nothing is skipped.
package testenv

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
)

// Found at start-up, since a test may change the working directory.
var checkout, checkoutErr = findCheckout()

func findCheckout() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "internal", "testenv")); err == nil {
			return dir, nil
		}
	}
	return "", errors.New("the test does not run inside hubd's checkout")
}

// Root is the checkout's top folder.
func Root(t testing.TB) string {
	t.Helper()
	check(t, checkoutErr)
	return checkout
}

// Tool is the path of a program, from the checkout's .tools or else from PATH.
// "helm" is Helm 3 and "helm4" is Helm 4.
func Tool(t testing.TB, name string) string {
	t.Helper()
	for _, candidate := range []string{filepath.Join(Root(t), ".tools", "bin", name), name} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	t.Fatalf("testenv: %s is not installed; run `make tools`", name)
	return ""
}

// NodeModule is the path of a file of an installed npm package, such as "axe-core/axe.min.js".
func NodeModule(t testing.TB, file string) string {
	t.Helper()
	path := filepath.Join(Root(t), ".tools", "node_modules", filepath.FromSlash(file))
	if _, err := os.Stat(path); err != nil {
		t.Fatalf("testenv: %v; run `make tools`", err)
	}
	return path
}

// Binary is the path of hubd: HUBD_TEST_BINARY, or else a build of the checkout.
func Binary(t testing.TB) string {
	t.Helper()
	if path := os.Getenv("HUBD_TEST_BINARY"); path != "" {
		return path
	}
	check(t, checkoutErr)
	path, err := build()
	check(t, err)
	return path
}

// build uses one path for all test binaries, so that only the first has to link.
var build = sync.OnceValues(func() (string, error) {
	path := filepath.Join(checkout, "bin", "test", "hubd")
	return path, exclusively(filepath.Dir(path), func() error {
		cmd := exec.Command("go", "build", "-buildvcs=false", "-o", path, "./cmd/hubd")
		cmd.Dir = checkout
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("build hubd: %w\n%s", err, out)
		}
		return nil
	})
})

// exclusively creates dir, and runs work while no other test binary works there.
func exclusively(dir string, work func() error) error {
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return err
	}
	lock, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return err
	}
	return work()
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("testenv: %v", err)
	}
}

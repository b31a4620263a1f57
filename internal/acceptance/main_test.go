// Package acceptance tests the built hubd, and the files that deploy it, as a host uses them.
package acceptance

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"example.com/hubd/internal/hubtest/binary"
	"example.com/hubd/internal/store/pgtest"
	"example.com/hubd/internal/testenv"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func inCheckout(t *testing.T, path string) string {
	return filepath.Join(testenv.Root(t), filepath.FromSlash(path))
}

func hubd(t *testing.T, args ...string) *exec.Cmd {
	return exec.CommandContext(t.Context(), testenv.Binary(t), args...)
}

// succeeds returns a command's standard output.
func succeeds(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%.2000s%s", cmd.Args, err, out, &stderr)
	}
	return string(out)
}

func fails(t *testing.T, cmd *exec.Cmd, saying ...string) {
	t.Helper()
	out, err := cmd.CombinedOutput()
	if err == nil {
		t.Fatalf("%v did not fail:\n%s", cmd.Args, out)
	}
	contains(t, string(out), saying...)
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%.3000s", part, text)
		}
	}
}

// serveExamples returns a running hub that has synced the examples.
func serveExamples(t *testing.T, options binary.Options) *binary.Server {
	t.Helper()
	if options.DataDir == "" {
		options.DataDir = t.TempDir()
	}
	syncing := binary.Options{DataDir: options.DataDir, DatabaseURL: options.DatabaseURL, SourcesFile: inCheckout(t, "examples/sources.yaml")}
	if run := binary.Sync(t, syncing); run.ExitCode != 0 {
		t.Fatal(run.Output)
	}
	return binary.Serve(t, options)
}

func newReadToken(t *testing.T, s *binary.Server) string {
	t.Helper()
	return strings.TrimSpace(succeeds(t, hubd(t, "token", "create", "test", "--data-dir", s.DataDir, "--database-url", s.DatabaseURL)))
}

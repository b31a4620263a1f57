package acceptance

import (
	"bytes"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/hubd/internal/hubtest/binary"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/store/pgtest"
)

// answerAlike compares two hubs' operators, and all releases of all their packages.
func answerAlike(t *testing.T, want, got *binary.Server) {
	t.Helper()
	paths := []string{model.APIPrefix + "/operators", model.APIPrefix + "/sources", model.APIPrefix + "/operators?q=cache"}
	for _, p := range binary.JSON[struct{ Items []model.PackageSummary }](want, "/packages").Items {
		paths = append(paths, p.Ref.PackagePath())
		for _, r := range binary.JSON[model.Package](want, "/packages/"+p.Ref.String()).Releases {
			paths = append(paths, p.Ref.ReleasePath(r.Version), p.Ref.ReleasePath(r.Version)+"/install")
		}
	}
	if len(paths) < 20 {
		t.Fatalf("there is little to compare: %v", paths)
	}
	for _, path := range paths {
		a, b := want.Get(path), got.Get(path)
		if a.Status != http.StatusOK || strings.ReplaceAll(string(a.Body), want.URL, got.URL) != string(b.Body) {
			t.Errorf("%s differs:\n%d %.500s\n%d %.500s", path, a.Status, a.Body, b.Status, b.Body)
		}
	}
}

func TestMovingToAnOutsidePostgres(t *testing.T) {
	t.Parallel()
	old, outside := serveExamples(t, binary.Options{}), pgtest.URL(t)
	newReadToken(t, old)
	file := filepath.Join(t.TempDir(), "hub.backup")
	succeeds(t, hubd(t, "backup", file, "--data-dir", old.DataDir))
	backup, err := os.ReadFile(file)
	must(t, err)
	if info, err := os.Stat(file); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the backup is open to others: %v (%v)", info, err)
	}

	fails(t, hubd(t, "backup", file, "--data-dir", filepath.Join(old.DataDir, "typo")), "there is no hub in")
	fails(t, hubd(t, "backup", filepath.Dir(file), "--data-dir", old.DataDir), "not a plain file")
	files, _ := os.ReadDir(filepath.Dir(file))
	if after, _ := os.ReadFile(file); !bytes.Equal(after, backup) || len(files) != 1 {
		t.Errorf("a failed backup touched the earlier one, or left a file: %v", files)
	}

	cut := hubd(t, "restore", "-", "--database-url", outside)
	cut.Stdin = bytes.NewReader(backup[:len(backup)-10])
	fails(t, cut, "nothing was restored", "cut short")
	contains(t, succeeds(t, hubd(t, "restore", file, "--database-url", outside)), "Restored")
	fails(t, hubd(t, "restore", file, "--database-url", outside), "--replace")

	moved := binary.Serve(t, binary.Options{DatabaseURL: outside})
	answerAlike(t, old, moved)
	contains(t, succeeds(t, hubd(t, "token", "list", "--database-url", outside)), "test")
	fails(t, hubd(t, "restore", file, "--database-url", outside, "--replace"), "a hub is running")

	// The restored hub knows what it has read, and goes on from there.
	run := binary.Sync(t, binary.Options{DatabaseURL: outside})
	if run.ExitCode != 0 || !strings.Contains(run.Output, " 0 new releases") {
		t.Errorf("the next sync:\n%s", run.Output)
	}
}

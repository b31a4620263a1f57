// Package gittest makes git repositories for tests, and serves them on loopback
// through git's own HTTP back end.
package gittest

import (
	"io"
	"net/http"
	"net/http/cgi" //nolint:gosec // the flaw that this rule means was fixed in Go 1.6.3
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

var environment = []string{
	"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull,
	"GIT_AUTHOR_NAME=Test", "GIT_AUTHOR_EMAIL=test@example.com",
	"GIT_COMMITTER_NAME=Test", "GIT_COMMITTER_EMAIL=test@example.com",
}

// A Repo is a repository on the branch main. Its methods fail the test on any error.
type Repo struct {
	// Dir is the work tree.
	Dir string
	// URL is where the repository is served. It ends in /repo.git.
	URL string
	// Handler is what serves URL, for tests that put a server of their own before it.
	Handler http.Handler
	// Requests counts the requests to Handler.
	Requests atomic.Int64

	t      testing.TB
	gitDir string
}

// New returns a repository with no commit.
func New(t testing.TB) *Repo {
	t.Helper()
	return Over(t, t.TempDir())
}

// Over is New with dir as the work tree. The repository itself lies elsewhere,
// so only Write and Remove change dir.
func Over(t testing.TB, dir string) *Repo {
	t.Helper()
	program, err := exec.LookPath("git")
	if err != nil {
		t.Fatal(err)
	}
	root := t.TempDir()
	r := &Repo{Dir: dir, t: t, gitDir: filepath.Join(root, "repo.git")}
	r.Git("init", "--quiet", "--initial-branch=main")
	r.Git("config", "gc.auto", "0")
	r.Git("config", "maintenance.auto", "false")
	backend := &cgi.Handler{
		Path:   program,
		Args:   []string{"http-backend"},
		Env:    append([]string{"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1"}, environment...),
		Stderr: io.Discard,
	}
	r.Handler = http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		r.Requests.Add(1)
		backend.ServeHTTP(w, req)
	})
	server := httptest.NewServer(r.Handler)
	t.Cleanup(server.Close)
	r.URL = server.URL + "/repo.git"
	return r
}

// FileURL returns the repository's file:// address.
func (r *Repo) FileURL() string { return "file://" + r.gitDir }

// Git runs a command in the repository and returns its output, trimmed.
func (r *Repo) Git(args ...string) string {
	r.t.Helper()
	cmd := exec.CommandContext(r.t.Context(), "git", args...)
	cmd.Dir = r.Dir
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "GIT_DIR=" + r.gitDir, "GIT_WORK_TREE=" + r.Dir}, environment...)
	output, err := cmd.CombinedOutput()
	if err != nil {
		r.t.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, output)
	}
	return strings.TrimSpace(string(output))
}

// Write puts files, by path, in the work tree.
func (r *Repo) Write(files map[string]string) {
	r.t.Helper()
	for name, content := range files {
		name = filepath.Join(r.Dir, name)
		r.check(os.MkdirAll(filepath.Dir(name), 0o755))
		r.check(os.WriteFile(name, []byte(content), 0o644))
	}
}

// Remove takes files or folders out of the work tree.
func (r *Repo) Remove(paths ...string) {
	r.t.Helper()
	for _, name := range paths {
		r.check(os.RemoveAll(filepath.Join(r.Dir, name)))
	}
}

// Commit writes files, which may be nil, and commits the whole work tree.
func (r *Repo) Commit(files map[string]string) {
	r.t.Helper()
	r.Write(files)
	r.Git("add", "--all", "--force")
	r.Git("commit", "--quiet", "--allow-empty", "--message=Change")
}

// Tag puts an annotated tag on the last commit, or moves it there.
func (r *Repo) Tag(name string) {
	r.t.Helper()
	r.Git("tag", "--force", "--message=Release", name)
}

// AllowFilter lets clients fetch commits without their files, as the large hosts do.
func (r *Repo) AllowFilter() {
	r.t.Helper()
	r.Git("config", "uploadpack.allowFilter", "true")
}

func (r *Repo) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

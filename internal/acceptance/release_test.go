//go:build e2e

package acceptance

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"example.com/hubd/internal/hubtest/binary"
	"example.com/hubd/internal/testenv"
)

func TestTheArchiveRunsOutsideTheCheckout(t *testing.T) {
	dir, name := t.TempDir(), "hubd-v1.2.3-"+runtime.GOOS+"-"+runtime.GOARCH
	build := exec.Command(inCheckout(t, "scripts/dist.sh"), runtime.GOOS+"/"+runtime.GOARCH)
	build.Env = append(os.Environ(), "VERSION=v1.2.3", "DIST="+dir, "TRIMPATH=false")
	succeeds(t, build)
	t.Chdir(dir)
	archive, err := os.ReadFile(name + ".tar.gz")
	must(t, err)
	sums, err := os.ReadFile("SHA256SUMS")
	must(t, err)
	contains(t, string(sums), fmt.Sprintf("%x  %s.tar.gz\n", sha256.Sum256(archive), name))

	succeeds(t, exec.Command("tar", "-xzf", name+".tar.gz"))
	program := filepath.Join(dir, name, "hubd")
	contains(t, succeeds(t, exec.Command(program, "version")), "hubd v1.2.3 (")
	s := binary.Serve(t, binary.Options{Program: program, SourcesFile: filepath.Join(name, "examples", "sources.yaml")})
	s.AwaitSync("charts")
	contains(t, string(s.Get("/operators/backup-operator").Body), "helm ")
}

func TestMovingToANewMajorVersionOfPostgres(t *testing.T) {
	program, err := filepath.EvalSymlinks(testenv.Tool(t, "postgres18"))
	must(t, err)
	postgres18, old, dir := filepath.Dir(program), serveExamples(t, binary.Options{}), t.TempDir()
	version, err := os.ReadFile(filepath.Join(old.DataDir, "postgres", "data", "PG_VERSION"))
	must(t, err)

	restore := hubd(t, "restore", "-", "--data-dir", dir, "--postgres-bin", postgres18)
	restore.Stdin = strings.NewReader(succeeds(t, hubd(t, "backup", "-", "--data-dir", old.DataDir)))
	succeeds(t, restore)
	answerAlike(t, old, binary.Serve(t, binary.Options{DataDir: dir, Flags: []string{"--postgres-bin", postgres18}}))

	old.Stop()
	if installed := strings.TrimSpace(string(version)); installed != "18" {
		fails(t, hubd(t, "serve", "--offline", "--listen=127.0.0.1:0", "--data-dir", old.DataDir, "--postgres-bin", postgres18),
			"written by Postgres "+installed, "left untouched", "hubd backup", "hubd restore")
	}
}

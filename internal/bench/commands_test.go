//go:build bench

package bench

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/hubd/internal/testenv"
)

// timed runs hubd to its end.
func (h *corpusHub) timed(b *testing.B, args ...string) float64 {
	b.Helper()
	cmd := exec.Command(h.Program, args...)
	cmd.Env = append(cmd.Environ(), "HUBD_HUB="+h.URL)
	start := time.Now()
	if output, err := cmd.CombinedOutput(); err != nil {
		b.Fatalf("hubd %s: %v\n%s", strings.Join(args, " "), err, output)
	}
	return time.Since(start).Seconds()
}

func (h *corpusHub) export(b *testing.B) {
	args := []string{"export", filepath.Join(b.TempDir(), "site"), "--data-dir", h.DataDir}
	report(figure{"Static export of the corpus", "s", h.timed(b, args...), 60, 0})
	h.publish(b)
	report(figure{"  again, after one new release", "s", h.timed(b, args...), 3, 0})
}

// commands takes each operator of the corpus that has plain manifests, and reports the slowest.
func (h *corpusHub) commands(b *testing.B) {
	manifests := must(filepath.Glob(filepath.Join(testenv.Corpus(b, "manifests"), "*", "*", "install.yaml")))(b)
	times := map[string][]float64{}
	for versions := range slices.Chunk(manifests, 3) {
		old, manifest, bundle := versions[1], versions[2], filepath.Join(b.TempDir(), "bundle")
		for _, args := range [][]string{
			{"bundle", manifest, "--package", "example", "--version", "1.0.0", "--to", bundle, "--exclude", "DaemonSet"},
			{"lint", bundle},
			{"diff", old, manifest, "--fail-on", "never"},
			{"status", "--file", manifest},
		} {
			times[args[0]] = append(times[args[0]], h.timed(b, args...))
		}
	}
	for _, command := range []string{"lint", "bundle", "diff", "status"} {
		report(figure{"hubd " + command, "s", slices.Max(times[command]), 1, 0})
	}
}

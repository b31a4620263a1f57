//go:build bench

package bench

import (
	"bytes"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"

	"example.com/hubd/internal/hubtest/binary"
	"example.com/hubd/internal/hubtest/generate"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source/git/gittest"
)

const (
	grownPackages = 3050
	grownVersions = 18
)

// generated imports its files, since git takes minutes to add so many from disk.
func generated(b *testing.B, prefix string, packages int) model.Source {
	stream := bytes.NewBufferString("commit refs/heads/main\ncommitter Test <test@example.com> 0 +0000\ndata 0\n")
	files := generate.Bundles(prefix, packages, grownVersions)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		fmt.Fprintf(stream, "M 644 inline %s\ndata %d\n%s\n", name, len(files[name]), files[name])
	}
	repo := gittest.New(b)
	load := exec.Command("git", "--git-dir", repo.Git("rev-parse", "--absolute-git-dir"), "fast-import", "--quiet")
	load.Stdin = stream
	check(b, load.Run())
	repo.Git("repack", "-adq")
	return model.Source{Name: prefix, URL: repo.URL, Path: "operators"}
}

// BenchmarkGrowth compares a catalog of ten times the corpus with a tenth of itself.
func BenchmarkGrowth(b *testing.B) {
	tenth, whole := generated(b, "tenth", grownPackages/10), generated(b, "whole", grownPackages)
	s := emptyHub(b)
	small := syncInto(b, s, tenth, grownPackages/10)
	s.Stop()
	s = emptyHub(b)
	large := syncInto(b, s, whole, grownPackages)
	report(figure{"Sync of 3,050 operators and 54,900 releases", "s", large.took.Seconds(), 0, 0})
	report(figure{"  peak memory", "MiB", mebibytes(large.peak), 0, 0})
	report(figure{"  time, against a tenth of it", "times", large.took.Seconds() / small.took.Seconds(), 10, 0})
	report(figure{"  CPU, against a tenth of it", "times", large.cpu.Seconds() / small.cpu.Seconds(), 0, 0})
	report(figure{"  memory, against a tenth of it", "times", mebibytes(large.peak) / mebibytes(small.peak), 2, 0})

	// Every operator has the first few words, which is the worst case for ranking and facets.
	words := []string{"generated", "kubernetes", "upgrades", "database"}
	for p := 0; p < grownPackages; p += 200 {
		words = append(words, generate.Name(whole.Name, p))
	}
	queries := newQueries(words)
	quiet := must(drive(s, queries, false, forAWhile()))(b)
	report(figure{"Search in it, each query new", "CPU-ms", quiet.cpuPerRequest(), 0, 0})
	report(figure{"  p99", "ms", milliseconds(quiet.p99), 20, 0})

	var synced atomic.Bool
	var busy load
	var searching errgroup.Group
	setSources(b, s, whole, tenth)
	searching.Go(func() (err error) {
		busy, err = drive(s, queries, false, func() bool { return !synced.Load() })
		return err
	})
	awaitSyncs(s, 2)
	synced.Store(true)
	check(b, searching.Wait())
	report(figure{"  p99 during a sync", "ms", milliseconds(busy.p99), 20, 0})

	second := binary.Serve(b, s.Options)
	var both errgroup.Group
	var loads [2]load
	for i, replica := range []*binary.Server{s, second} {
		both.Go(func() (err error) {
			loads[i], err = drive(replica, queries, false, forAWhile())
			return err
		})
	}
	check(b, both.Wait())
	report(figure{"  with two replicas: the first", "CPU-ms", loads[0].cpuPerRequest(), 0, 0})
	report(figure{"  with two replicas: the second", "CPU-ms", loads[1].cpuPerRequest(), 0, 0})
	report(figure{"  memory of a replica that only reads", "MiB", mebibytes(second.Memory()), 0, 0})
}

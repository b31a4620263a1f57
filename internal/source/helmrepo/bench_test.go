package helmrepo_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"syscall"
	"testing"
	"time"

	"example.com/hubd/internal/format/helm"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source/chart/charttest"
	"example.com/hubd/internal/source/helmrepo"
	"example.com/hubd/internal/source/sourcetest"
)

func cpuOf(b *testing.B, who int) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(who, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkSmallCharts reads 50 charts of 20 versions. The server is counted with the reader.
func BenchmarkSmallCharts(b *testing.B) {
	var charts []charttest.Chart
	for i := range 1000 {
		charts = append(charts, charttest.New(fmt.Sprint("chart", i/20), fmt.Sprintf("1.%d.0", i%20)).With("README.md", strings.Repeat("A line of the README.\n", 93)))
	}
	repo := charttest.Serve(b, charts...)
	self, workers := cpuOf(b, syscall.RUSAGE_SELF), cpuOf(b, syscall.RUSAGE_CHILDREN)
	for b.Loop() {
		env := sourcetest.Env(b, model.Source{URL: repo.URL})
		renderer := helm.NewRenderer(env.Limits)
		env.Charts = renderer
		if got := sourcetest.ReadAll(b, helmrepo.List, env); len(got.Releases) != len(charts) {
			b.Fatal(got.Problems)
		}
		renderer.Close()
	}
	b.ReportMetric((cpuOf(b, syscall.RUSAGE_SELF)-self).Seconds()/float64(b.N), "reader-CPU-s")
	b.ReportMetric((cpuOf(b, syscall.RUSAGE_CHILDREN)-workers).Seconds()/float64(b.N), "worker-CPU-s")
}

// BenchmarkLargeIndex lists an index of 100 MB. Run it alone, and read the process's peak memory.
func BenchmarkLargeIndex(b *testing.B) {
	const charts, versions = 500, 200
	padding := strings.Repeat("    - a keyword that stands for the rest of an entry\n", 15)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "apiVersion: v1\nentries:\n")
		for i := range charts * versions {
			if i%versions == 0 {
				fmt.Fprintf(w, "  chart%d:\n", i)
			}
			fmt.Fprintf(w, "  - created: \"2024-01-01T00:00:00Z\"\n    digest: %064d\n    keywords:\n%s    urls:\n    - https://charts.example.com/chart-%[1]d.tgz\n    version: 1.%[1]d.0\n", i, padding)
		}
		fmt.Fprint(w, "generated: \"2024-01-01T00:00:00Z\"\n")
	}))
	defer server.Close()
	for b.Loop() {
		listing, err := helmrepo.List(b.Context(), sourcetest.Env(b, model.Source{URL: server.URL}), "")
		if err != nil || len(listing.Items) != charts*versions {
			b.Fatal(err)
		}
	}
}

//go:build bench

package bench

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"example.com/hubd/internal/hubtest/binary"
	"example.com/hubd/internal/hubtest/generate"
	"example.com/hubd/internal/ingest"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source/chart/charttest"
	"example.com/hubd/internal/source/git/gittest"
)

// A cost is that of a source's first sync, on a hub that was already running.
type cost struct {
	cpu, took time.Duration
	peak      binary.Memory
}

var syncTime = regexp.MustCompile(`"ms":(\d+).*"message":"synced"`)

// syncInto gives a running hub its first source, and waits for that many packages.
func syncInto(b *testing.B, s *binary.Server, source model.Source, packages int) cost {
	b.Helper()
	before, peak := s.CPU(), s.WatchMemory()
	setSources(b, s, source)
	awaitSyncs(s, 1)
	// By the hub's own clock, which leaves out the wait for it to notice the sources file.
	took := must(time.ParseDuration(syncTime.FindStringSubmatch(s.Output())[1] + "ms"))(b)
	c := cost{s.CPU().Total - before.Total, took, peak()}
	b.Logf("%s: CPU from %+v to %+v", source.Name, before, s.CPU())
	if status := s.AwaitSync(source.Name); status.State != model.StateOK || status.Packages != packages {
		b.Fatalf("%s is %s with %d packages: %v", source.Name, status.State, status.Packages, status.Problems[:min(3, len(status.Problems))])
	}
	return c
}

func emptyHub(b *testing.B, flags ...string) *binary.Server {
	return binary.Serve(b, binary.Options{SourcesFile: binary.SourcesFile(b), Flags: flags})
}

func setSources(b *testing.B, s *binary.Server, sources ...model.Source) {
	check(b, os.Rename(binary.SourcesFile(b, sources...), s.SourcesFile))
}

// prose returns about size bytes of text that differs with its subject.
func prose(subject string, size int) string {
	sentence := "This line tells how " + subject + " is run, watched and upgraded. "
	return strings.Repeat(sentence, size/len(sentence))
}

func BenchmarkHelmRepository(b *testing.B) {
	const charts, versions = 50, 20
	var all []charttest.Chart
	for i := range charts * versions {
		chart := charttest.New(generate.Name("chart", i/versions), generate.Version(i%versions))
		all = append(all, chart.With("README.md", prose(chart.Name+" "+chart.Version, 2000)))
	}
	c := syncInto(b, emptyHub(b), model.Source{Name: "charts", URL: charttest.Serve(b, all...).URL}, charts)
	reportCPU(b, figure{"Helm repository, 50 charts of 20 versions", "CPU-s", c.cpu.Seconds(), 0.8, 1.6})
}

func BenchmarkLargeIndex(b *testing.B) {
	const charts, versions = 250, 200
	var index bytes.Buffer
	archives := map[string][]byte{}
	index.WriteString("apiVersion: v1\nentries:\n")
	for i := range charts * versions {
		chart := charttest.New(generate.Name("chart", i/versions), generate.Version(i%versions))
		if i%versions == 0 {
			fmt.Fprintf(&index, "  %s:\n", chart.Name)
		}
		name := chart.Name + "-" + chart.Version + ".tgz"
		archives["/"+name] = chart.Archive(b)
		fmt.Fprintf(&index, "  - name: %s\n    version: %s\n    digest: %s\n    urls: [%s]\n    description: %s\n",
			chart.Name, chart.Version, model.DigestOf(archives["/"+name]).Hex(), name, prose(name, 1900))
	}
	archives["/index.yaml"] = index.Bytes()
	c := syncInto(b, emptyHub(b), model.Source{Name: "charts", Kind: model.KindHelm, URL: serveFiles(b, archives)}, charts)
	report(figure{fmt.Sprintf("Helm index of %d MB, 50,000 charts: peak memory", index.Len()/1e6), "MiB", mebibytes(c.peak), 512, 0})
	report(figure{"  time", "s", c.took.Seconds(), 0, 0})
}

func BenchmarkLargeCatalog(b *testing.B) {
	const packages, versions = 500, 20
	var catalog bytes.Buffer
	for p := range packages {
		name := generate.Name("operator", p)
		var entries []string
		previous := "0.1.0"
		for v := range versions {
			version := generate.Version(v)
			entries = append(entries, fmt.Sprintf(`{"name": "%s.v%s", "replaces": "%[1]s.v%[3]s"}`, name, version, previous))
			previous = version
			fmt.Fprintf(&catalog, `{"schema": "olm.bundle", "package": %q, "name": "%[1]s.v%[2]s", "image": "registry.example.com/%[1]s-bundle:%[2]s", "properties": [
				{"type": "olm.package", "value": {"packageName": %[1]q, "version": %[2]q}},
				{"type": "olm.csv.metadata", "value": {"description": %[3]q}}]}`, name, version, prose(name+" "+version, 20_000))
		}
		fmt.Fprintf(&catalog, `{"schema": "olm.package", "name": %q, "defaultChannel": "stable"}
			{"schema": "olm.channel", "package": %[1]q, "name": "stable", "entries": [%s]}`, name, strings.Join(entries, ","))
	}
	address := serveFiles(b, map[string][]byte{"/all.json": catalog.Bytes()}) + "/all.json"
	c := syncInto(b, emptyHub(b), model.Source{Name: "catalog", URL: address}, packages)
	report(figure{fmt.Sprintf("Catalog of %d MB, 10,000 bundles: peak memory", catalog.Len()/1e6), "MiB", mebibytes(c.peak), 512, 0})
	report(figure{"  time", "s", c.took.Seconds(), 0, 0})
}

func serveFiles(b *testing.B, files map[string][]byte) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if files[r.URL.Path] == nil {
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = w.Write(files[r.URL.Path])
	}))
	b.Cleanup(server.Close)
	return server.URL
}

// BenchmarkIdle lasts one default interval, in which each source is polled once.
func BenchmarkIdle(b *testing.B) {
	const servers, each = 50, 10 // of either kind
	var sources []model.Source
	for n := range servers {
		prefix := "idle" + string(rune('a'+n/26)) + string(rune('a'+n%26))
		repo, charts := gittest.New(b), charttest.Serve(b, generate.Charts(prefix, each, 2)...)
		repo.Commit(generate.Bundles(prefix, each, 2))
		for p := range each {
			name := generate.Name(prefix, p)
			sources = append(sources,
				model.Source{Name: name + "-git", URL: repo.URL, Path: "operators/" + name},
				model.Source{Name: name + "-helm", URL: charts.URL, Include: []string{name}})
		}
	}
	s := emptyHub(b, "--log-level=debug")
	setSources(b, s, sources...)
	awaitSyncs(s, len(sources))
	before := s.CPU().Total
	time.Sleep(ingest.DefaultInterval)
	if polls := syncsLogged(s) - len(sources); polls < len(sources) {
		b.Errorf("only %d polls", polls)
	}
	b.Logf("%v, then %+v", before, s.CPU())
	report(figure{"Idle, with 1,000 unchanged sources", "% of a core", 100 * (s.CPU().Total - before).Seconds() / ingest.DefaultInterval.Seconds(), 2, 0})
}

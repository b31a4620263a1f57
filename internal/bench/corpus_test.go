//go:build bench

package bench

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"example.com/hubd/internal/hubtest/binary"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source/git/gittest"
	"example.com/hubd/internal/testenv"
)

// A corpusHub serves the corpus's bundles, which it reads from one git repository.
type corpusHub struct {
	*binary.Server
	repo    *gittest.Repo
	source  model.Source
	bundles []map[string]string // the truth table
	added   int
}

// BenchmarkCorpus runs its parts in order, on one hub.
func BenchmarkCorpus(b *testing.B) {
	measureYardstick(b)
	h := &corpusHub{repo: gittest.Over(b, testenv.Corpus(b, "olm-bundles-1")), bundles: testenv.Truth(b, "olm-bundles.tsv")}
	h.repo.Commit(nil)
	h.repo.Git("repack", "-adq")
	h.source = model.Source{Name: "community", URL: h.repo.URL, Path: "operators"}
	h.Server = binary.New(b, binary.Options{SourcesFile: binary.SourcesFile(b, h.source)})

	h.firstSync(b)
	b.Run("Polls", h.polls)
	b.Run("NewBundle", h.newBundle)
	b.Run("Reads", h.reads)
	h.restartWithCharts(b)
	b.Run("FirstRequests", h.firstRequests)
	b.Run("Export", h.export)
	b.Run("Commands", h.commands)
}

func (h *corpusHub) firstSync(b *testing.B) {
	packages := len(testenv.Truth(b, "olm-packages.tsv"))
	start := time.Now()
	h.Start()
	peak := h.WatchMemory()
	h.AwaitReady()
	h.Await("every package is searchable", func() bool {
		time.Sleep(80 * time.Millisecond)
		return total(h.Server, "/packages?limit=1") >= packages
	})
	searchable := time.Since(start)
	awaitSyncs(h.Server, 1)
	cpu := h.CPU()
	b.Logf("CPU of the first sync: %+v", cpu)
	reportCPU(b, figure{"First sync of the corpus", "CPU-s", cpu.Total.Seconds(), 27.5, 55})
	report(figure{"  peak memory", "MiB", mebibytes(peak()), 370, 740})
	report(figure{"  until every package is searchable", "s", searchable.Seconds(), 10, 0})
	report(figure{"  until it ends", "s", time.Since(start).Seconds(), 0, 52})
}

func (h *corpusHub) polls(b *testing.B) {
	const polls = 20
	time.Sleep(3 * time.Second) // for what follows the first sync to settle
	before := h.CPU().Total
	for range polls {
		requestSync(b, h.Server, h.source.Name)
		time.Sleep(600 * time.Millisecond)
		h.AwaitSync(h.source.Name)
	}
	reportCPU(b, figure{"Poll with no change", "CPU-s", (h.CPU().Total - before).Seconds() / polls, 0.02, 0.18})
}

func (h *corpusHub) newBundle(b *testing.B) {
	const releases = 5
	var cpu, slowest time.Duration
	for range releases {
		before := h.CPU().Total
		slowest = max(slowest, h.publish(b))
		time.Sleep(time.Second)
		cpu += h.CPU().Total - before
	}
	reportCPU(b, figure{"One new bundle in that repository", "CPU-s", cpu.Seconds() / releases, 0.5, 55})
	report(figure{"  from the request until it is listed", "s", slowest.Seconds(), 1, 1800})
}

// publish commits a copy of some bundle as a new version, asks for a sync, and
// returns how long it then took to be listed.
func (h *corpusHub) publish(b *testing.B) time.Duration {
	h.added++
	bundle := h.bundles[h.added*997%len(h.bundles)]
	version := "999." + strings.Repeat("1", h.added) + ".0"
	from := filepath.Join(testenv.Corpus(b, "olm-bundles-1"), bundle["path"])
	files := map[string]string{}
	for _, name := range must(filepath.Glob(filepath.Join(from, "m*", "*")))(b) {
		to := path.Join(path.Dir(bundle["path"]), version, strings.TrimPrefix(name, from))
		files[to] = strings.ReplaceAll(string(must(os.ReadFile(name))(b)), bundle["version"], version)
	}
	h.repo.Dir = b.TempDir() // the corpus is not ours to change
	h.repo.Write(files)
	h.repo.Git("add", "--ignore-removal", ".")
	h.repo.Git("commit", "--quiet", "--message=Release")

	start := time.Now()
	requestSync(b, h.Server, h.source.Name)
	ref := model.Ref{Source: h.source.Name, Method: model.MethodOLM, Name: bundle["package"]}
	h.Await(ref.String()+" has "+version, func() bool { return h.Get(ref.ReleasePath(version)).Status == http.StatusOK })
	return time.Since(start)
}

var word = regexp.MustCompile(`[a-z]{4,}`)

func (h *corpusHub) reads(b *testing.B) {
	counts := map[string]int{}
	var details, pages []string
	for _, o := range binary.JSON[struct {
		Items []struct {
			Slug, Name, Summary string
			Packages            []model.Ref
		}
	}](h.Server, "/operators?limit=500").Items {
		for _, w := range word.FindAllString(strings.ToLower(o.Name+" "+o.Summary), -1) {
			counts[w]++
		}
		details, pages = append(details, o.Packages[0].PackagePath()), append(pages, model.OperatorPage(o.Slug))
	}
	words := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	var common []string
	for _, w := range words[:50] {
		common = append(common, searchFor(url.Values{"q": {w}}))
	}

	run := func(paths mix, gzip bool) load { return must(drive(h.Server, paths, gzip, forAWhile()))(b) }
	repeating := run(rotation(common), false)
	reportCPU(b, figure{"Search, 50 common words in rotation", "CPU-ms", repeating.cpuPerRequest(), 0.09, 0.9})
	report(figure{"  p99", "ms", milliseconds(repeating.p99), 0, 20})
	reportCPU(b, figure{"Search, each query new", "CPU-ms", run(newQueries(words), false).cpuPerRequest(), 0.3, 0.9})
	reportCPU(b, figure{"  of the 50 common words only", "CPU-ms", run(newQueries(words[:50]), false).cpuPerRequest(), 0.3, 0.9})
	report(figure{"  compressed", "CPU-ms", run(newQueries(words), true).cpuPerRequest(), 0, 0})
	reportCPU(b, figure{"Package detail, 50 in rotation", "CPU-ms", run(rotation(details[:50]), false).cpuPerRequest(), 0.097, 0.97})
	uncached := func(paths []string) mix {
		return func(n int) string { return paths[n%len(paths)] + "?n=" + strconv.Itoa(n) }
	}
	report(figure{"  of any package, never from the cache", "CPU-ms", run(uncached(details), true).cpuPerRequest(), 0, 0})
	report(figure{"An operator's page, never from the cache", "CPU-ms", run(uncached(pages), true).cpuPerRequest(), 0, 0})
}

// restartWithCharts adds the corpus's charts, and leaves a hub that has cached nothing.
func (h *corpusHub) restartWithCharts(b *testing.B) {
	h.Stop()
	h.SourcesFile = binary.SourcesFile(b, h.source, model.Source{Name: "charts", URL: testenv.Corpus(b, "helm-charts")})
	if run := binary.Sync(b, h.Options); run.ExitCode != 0 {
		b.Fatal(run.Output)
	}
	start := time.Now()
	h.Start()
	h.AwaitReady()
	report(figure{"hubd serve until ready, on a full data folder", "s", time.Since(start).Seconds(), 2, 0})
}

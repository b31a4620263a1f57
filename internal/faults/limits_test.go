//go:build faults

package faults

import (
	"archive/tar"
	"bytes"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/gzip"

	"example.com/hubd/internal/format/yamldoc"
	"example.com/hubd/internal/hubtest"
	"example.com/hubd/internal/hubtest/binary"
	"example.com/hubd/internal/hubtest/generate"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source/chart/charttest"
	"example.com/hubd/internal/source/git/gittest"
	"example.com/hubd/internal/store/pgtest"
)

const (
	mib       = 1 << 20
	memoryCap = 768 * mib
	// secret lies outside each source, where links point.
	secret = "kept-outside-the-source"
)

var limits = model.DefaultLimits()

// An excess is a source with something wrong in it. Unless that spoils the whole
// source, it also holds the package "good".
type excess struct {
	name   string
	source func(*testing.T) model.Source
	code   model.Code
	says   string
	// whole is true where nothing of the source can be read.
	whole bool
	flags []string
	// slow leaves it out of a short run.
	slow bool
}

func excesses() []excess {
	renderTime := size(2*time.Second, limits.RenderTime)
	return []excess{
		{name: "index", source: document(model.KindHelm, filler(limits.Index+1, false)), code: model.CodeTooLarge, says: "256 MiB", whole: true, slow: true},
		{name: "compressed index", source: document(model.KindHelm, filler(limits.Index+1, true)), code: model.CodeTooLarge, says: "256 MiB", whole: true},
		{name: "compressed catalog", source: document(model.KindOLMCatalog, filler(limits.Index+1, true)), code: model.CodeTooLarge, says: "256 MiB", whole: true, slow: true},
		{name: "hubd.yaml", source: document(model.KindChannel, filler(limits.File+1, true)), code: model.CodeTooLarge, says: "limit", whole: true},
		{name: "index of nonsense", source: indexWith("  bad:\n" + strings.Repeat("  - x\n", 20_000)), code: model.CodeInvalidIndex, says: "no version"},
		{name: "index entries", source: indexWith("  bad:\n" + strings.Repeat("  - x\n", 500_000)), code: model.CodeTooLarge, says: "entries", whole: true, slow: true},
		{name: "redirects", source: document(model.KindHelm, hops(limits.Redirects+1)), code: model.CodeUnreachable, says: "more than 5 redirects", whole: true},

		{name: "file in a folder", source: folder(bundleFile(blank(limits.File + 1))), code: model.CodeTooLarge, says: "32 MiB"},
		{name: "file in git", source: repository(bundleFile(blank(limits.File + 1))), code: model.CodeTooLarge, says: "32 MiB"},
		{name: "file in an archive", source: archive(entry("bad/large", limits.File+1)), code: model.CodeTooLarge, says: "32 MiB"},
		{name: "packed archive", source: rawArchive(func() []byte { return make([]byte, limits.Archive+1) }), code: model.CodeTooLarge, says: "64 MiB"},
		{name: "unpacked archive", source: archive(bomb("bad")...), code: model.CodeTooLarge, says: "256 MiB"},
		{name: "archive in an archive", source: nestedBomb, code: model.CodeRenderFailed, says: "maximum decompressed size", slow: true},
		{name: "image layer", source: layerBomb, code: model.CodeTooLarge, says: "256 MiB", slow: true},
		{name: "path that climbs", source: archive(entry("bad/../../escaped", 1)), code: model.CodeInvalidChart, says: "outside"},
		{name: "absolute path", source: archive(entry("/escaped", 1)), code: model.CodeInvalidChart, says: "outside"},
		{name: "icon", source: largeIcon, code: model.CodeInvalidIcon, says: "2.0 MiB"},

		{name: "YAML depth", source: folder(bundleFile(text("kind: ConfigMap\ndata: " + strings.Repeat("[", 200) + strings.Repeat("]", 200)))), code: model.CodeTooLarge, says: "200 levels"},
		{name: "YAML aliases in a bundle", source: folder(bundleFile(text("kind: ConfigMap\n" + aliases(9)))), code: model.CodeTooLarge, says: "aliases"},
		{name: "YAML aliases in Chart.yaml", source: charts(generate.Chart("bad", 0).WithMetadata(aliases(9))), code: model.CodeTooLarge, says: "aliases"},
		{name: "YAML aliases in values", source: charts(generate.Chart("bad", 0).With("values.yaml", aliases(9))), code: model.CodeRenderFailed, says: "alias"},
		{name: "YAML aliases in an index", source: indexWith("  bad:\n  - " + strings.ReplaceAll(aliases(9), "\n", "\n    ") + "\n"), code: model.CodeInvalidIndex, says: "aliases"},
		{name: "YAML of tiny values", source: folder(bundleFile(func() string { return dense(limits.File) })), code: model.CodeTooLarge, says: "values"},
		{name: "YAML of tiny documents", source: folder(bundleFile(func() string { return strings.Repeat("---\nkind: A\n", int(limits.File/12)) })), code: model.CodeTooLarge, says: "values"},
		{name: "YAML aliases in many documents", source: folder(bundleFile(text(strings.Repeat("---\nkind: A\n"+aliases(5)+"\n", 5000)))), code: model.CodeTooLarge, says: "aliases"},

		{name: "endless template", source: charts(template(0, endless)), code: model.CodeRenderFailed, says: "longer than the limit", flags: []string{"--max-render-time=" + renderTime.String()}},
		{name: "template that includes itself", source: charts(template(0, `{{ define "a" }}{{ include "a" . }}{{ end }}{{ include "a" . }}`)), code: model.CodeRenderFailed, says: "nested"},
		{name: "template's memory", source: charts(template(0, `{{ $s := repeat 1100000000 "x" }}`)), code: model.CodeRenderFailed, says: "more memory than the limit of 1.0 GiB"},
		{name: "template's output", source: charts(template(0, fmt.Sprintf(`{{ repeat %d "#" }}`, limits.File+1))), code: model.CodeRenderFailed, says: "32 MiB"},
	}
}

// Each excess gets a hub of its own, so that the time and the memory are its own too.
func TestSourcesJustPastALimit(t *testing.T) {
	for _, e := range excesses() {
		if e.slow && testing.Short() {
			continue
		}
		t.Run(e.name, func(t *testing.T) {
			source := e.source(t)
			source.Name = "s"
			hub := capped(t, binary.Options{SourcesFile: binary.SourcesFile(t, source), Flags: e.flags})
			start := time.Now()
			got := hub.AwaitSync("s")
			figure(t, "%s: %s, %s", e.name, since(start), hub.HighWater())
			wantProblem(t, got, e.code, e.says)
			if sound := offers(hub, "s/helm/good", "1.0.0") || offers(hub, "s/olm/good", "1.0.0"); sound == e.whole || e.whole != (got.State == model.StateFailed) {
				t.Errorf("the source is %s, and offers its good package: %t", got.State, sound)
			}
			if size := len(encode(got)); size > mib {
				t.Errorf("the source's status takes %d bytes", size)
			}
			hub.Stop()
		})
	}
}

func capped(t *testing.T, options binary.Options) *binary.Server {
	options.DatabaseURL, options.MemoryCap = pgtest.URL(t), memoryCap
	return binary.Serve(t, options)
}

func wantProblem(t *testing.T, s model.SourceStatus, code model.Code, says string) {
	t.Helper()
	if !slices.ContainsFunc(s.Problems, func(p model.Problem) bool { return p.Code == code && strings.Contains(p.Message, says) }) {
		t.Errorf("no problem is %s and says %q: %.2000s", code, says, encode(s))
	}
}

func TestLinksAreNotFollowed(t *testing.T) {
	outside := t.TempDir()
	hubtest.WriteFiles(t, outside, generate.Bundle(secret, 0))
	hubtest.WriteFiles(t, outside, map[string]string{"crd.yaml": strings.ReplaceAll(charttest.CRD("Widget"), "widgets", secret)})
	target := filepath.Join(outside, "crd.yaml")

	repo := gittest.New(t)
	repo.Write(generate.Bundle("good", 0))
	for name, content := range generate.Chart("chart", 0).Files {
		repo.Write(map[string]string{"chart/" + name: content})
	}
	for link, to := range map[string]string{
		"operators/good/1.0.0/manifests/link.yaml": target, "chart/crds/link.yaml": target, "operators/elsewhere": outside, "operators/loop": "..",
	} {
		check(t, os.Symlink(to, filepath.Join(repo.Dir, link)))
	}
	repo.Commit(nil)
	packed := archive(&tar.Header{Name: "bad/crds/link.yaml", Typeflag: tar.TypeSymlink, Linkname: target},
		&tar.Header{Name: "bad/crds/hard.yaml", Typeflag: tar.TypeLink, Linkname: target})(t)
	packed.Name = "archive"
	sources := []model.Source{{Name: "folder", URL: repo.Dir}, {Name: "git", URL: repo.URL}, packed}

	hub := capped(t, binary.Options{SourcesFile: binary.SourcesFile(t, sources...)})
	for _, source := range sources {
		got := hub.AwaitSync(source.Name)
		if wantProblem(t, got, model.CodeLinkRefused, "link"); got.Packages != 2 || strings.Contains(encode(got), outside) {
			t.Errorf("%s", encode(got))
		}
	}
	for path, body := range catalogOf(t, hub) {
		if strings.Contains(body, secret) {
			t.Errorf("%s shows what lies outside the source", path)
		}
	}
}

func TestRegisteredSourcesJustPastTheirQuota(t *testing.T) {
	index := func(count int) string {
		var text strings.Builder
		text.WriteString("apiVersion: v1\nentries:\n  widget:\n")
		for n := range count {
			fmt.Fprintf(&text, "  - {name: widget, version: 1.%d.0, urls: [%[1]d.tgz]}\n", n)
		}
		return text.String()
	}
	quota := size(128*mib, limits.SourceBytes)
	const each = 8 * mib
	hub := capped(t, binary.Options{Flags: []string{allowLoopback, fmt.Sprint("--max-source-size=", quota)}})
	for name, count := range map[string]int{"releases": limits.SourceReleases + 1, "bytes": int(quota / each)} {
		mux := http.NewServeMux()
		mux.HandleFunc("/index.yaml", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, index(count)) })
		mux.HandleFunc("/{archive}", filler(each, true))
		register(t, hub, name, "http://"+serve(t, mux.ServeHTTP)+"/index.yaml")
		start := time.Now()
		wantProblem(t, hub.AwaitSync(name), model.CodeTooLarge, "quota")
		figure(t, "%s: %s, %s", name, since(start), hub.HighWater())
	}
}

// The upstream sends enough not to count as stalled.
func TestARegisteredSourceThatNeverEnds(t *testing.T) {
	hub := capped(t, binary.Options{Flags: []string{allowLoopback, "--max-source-time=2s"}})
	repo := charttest.Serve(t, generate.Chart("widget", 0))
	register(t, hub, "s", "http://"+serve(t, func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasSuffix(r.URL.Path, ".tgz") {
			repo.ServeHTTP(w, r)
			return
		}
		for r.Context().Err() == nil {
			_, _ = io.CopyN(w, spaces{}, 32<<10)
			time.Sleep(500 * time.Millisecond)
		}
	})+"/charts")
	wantProblem(t, hub.AwaitSync("s"), model.CodeTooLarge, "longer than the limit of 2s")
}

func TestFilesJustWithinTheLimitOnValues(t *testing.T) {
	count := size(3, 12)
	source := folder(func() map[string]string {
		files := generate.Bundles("heavy", count, 1)
		for n := range count {
			files["operators/"+generate.Name("heavy", n)+"/1.0.0/manifests/heavy.yaml"] = dense(2*yamldoc.MaxValues - int64(2*n))
		}
		return files
	})(t)
	source.Name = "s"
	hub := capped(t, binary.Options{SourcesFile: binary.SourcesFile(t, source)})
	start := time.Now()
	if got := hub.AwaitSync("s"); got.Packages != count || len(got.Problems) > 0 {
		t.Errorf("%.2000s", encode(got))
	}
	figure(t, "%d such files: %s, %s", count, since(start), hub.HighWater())
}

// Renderers are few and shared, so one source must not be able to keep them all.
func TestEndlessTemplatesHoldUpNoOtherSource(t *testing.T) {
	var bad []charttest.Chart
	for n := range 200 {
		bad = append(bad, template(n, endless))
	}
	endless, sound := charttest.Serve(t, bad...), charttest.Serve(t)
	hub := capped(t, binary.Options{Flags: []string{"--max-render-time=" + size("2s", "20s")}, SourcesFile: binary.SourcesFile(t,
		model.Source{Name: "endless", URL: endless.URL}, model.Source{Name: "sound", URL: sound.URL, Kind: model.KindHelm, Interval: model.Duration(time.Second)})})
	hub.Await("the endless charts are being read", func() bool {
		return slices.ContainsFunc(endless.Requests(), func(name string) bool { return strings.HasSuffix(name, ".tgz") })
	})
	endless.Requests()
	start := time.Now()
	sound.Publish(generate.Charts("sound", 1, 100)...)
	hub.Await("the sound source is read", func() bool { return offers(hub, "sound/helm/sound-0", "1.0.0") })
	figure(t, "100 charts were listed after %s, beside 200 that never end", since(start))
	// In turns, six for six, they would have got half-way by now.
	if read := len(endless.Requests()); read > 50 {
		t.Errorf("the sound source waited while %d of the endless one's files were fetched", read)
	}
}

const endless = `{{ range until 100000 }}{{ range until 100000 }}{{ end }}{{ end }}`

func template(n int, text string) charttest.Chart {
	return generate.Chart("bad", n).With("templates/bad.yaml", text)
}

// aliases returns a few lines of YAML that stand for ten to the power of digits values.
func aliases(digits int) string {
	lines := "a0: &a0 [x]"
	for n := 1; n <= digits; n++ {
		lines += fmt.Sprintf("\na%d: &a%[1]d [%s]", n, strings.Repeat(fmt.Sprintf("*a%d, ", n-1), 10))
	}
	return lines
}

// dense returns valid YAML, of just under so many bytes, with a value for every two.
func dense(bytes int64) string {
	return "kind: ConfigMap\ndata: [" + strings.Repeat("a,", int(bytes/2)-20) + "]\n"
}

// Large contents are functions, so that only the running test holds its own.
func text(s string) func() string { return func() string { return s } }

func blank(bytes int64) func() string {
	return func() string { return strings.Repeat(" ", int(bytes)) }
}

func bundleFile(content func() string) func() map[string]string {
	return func() map[string]string {
		files := generate.Bundle("good", 0)
		maps.Copy(files, generate.Bundle("bad", 0))
		files["operators/bad/1.0.0/manifests/bad.yaml"] = content()
		return files
	}
}

func folder(files func() map[string]string) func(*testing.T) model.Source {
	return func(t *testing.T) model.Source {
		dir := t.TempDir()
		hubtest.WriteFiles(t, dir, files())
		return model.Source{URL: dir}
	}
}

func repository(files func() map[string]string) func(*testing.T) model.Source {
	return func(t *testing.T) model.Source {
		repo := gittest.New(t)
		repo.Commit(files())
		return model.Source{URL: repo.URL}
	}
}

func document(kind model.SourceKind, handler http.HandlerFunc) func(*testing.T) model.Source {
	return func(t *testing.T) model.Source {
		return model.Source{Kind: kind, URL: "http://" + serve(t, handler) + map[model.SourceKind]string{model.KindChannel: "/hubd.yaml"}[kind]}
	}
}

type spaces struct{}

func (spaces) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = ' '
	}
	return len(p), nil
}

// filler answers with so many bytes, and does not say how many beforehand.
func filler(bytes int64, compressed bool) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		var out io.Writer = w
		if compressed {
			w.Header().Set("Content-Encoding", "gzip")
			packer := gzip.NewWriter(w)
			defer packer.Close()
			out = packer
		}
		_, _ = io.CopyN(out, spaces{}, bytes)
	}
}

func hops(count int) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if made, _ := strconv.Atoi(r.URL.RawQuery); made < count {
			http.Redirect(w, r, "?"+strconv.Itoa(made+1), http.StatusFound)
			return
		}
		fmt.Fprint(w, "apiVersion: v1\nentries: {}\n")
	}
}

func charts(bad ...charttest.Chart) func(*testing.T) model.Source {
	return func(t *testing.T) model.Source {
		return model.Source{URL: charttest.Serve(t, append(bad, generate.Chart("good", 0))...).URL}
	}
}

func indexWith(entries string) func(*testing.T) model.Source {
	return func(t *testing.T) model.Source {
		repo := charttest.Serve(t, generate.Chart("good", 0))
		repo.SetFile("index.yaml", bytes.Replace(repo.File("index.yaml"), []byte("entries:\n"), []byte("entries:\n"+entries), 1))
		return model.Source{URL: repo.URL}
	}
}

func rawArchive(content func() []byte) func(*testing.T) model.Source {
	return func(t *testing.T) model.Source {
		repo := charttest.Serve(t, generate.Chart("good", 0), generate.Chart("bad", 0))
		repo.SetFile("bad-1.0.0.tgz", content())
		return model.Source{URL: repo.URL}
	}
}

// archive serves a sound chart with more entries.
func archive(more ...*tar.Header) func(*testing.T) model.Source {
	return func(t *testing.T) model.Source {
		return rawArchive(func() []byte { return pack(t, generate.Chart("bad", 0), more) })(t)
	}
}

func entry(name string, bytes int64) *tar.Header { return &tar.Header{Name: name, Size: bytes} }

// bomb returns files that are each within the limit, and together just past it.
func bomb(dir string) []*tar.Header {
	files := []*tar.Header{entry(dir+"/last", 1)}
	for n := range limits.Unpacked / limits.File {
		files = append(files, entry(fmt.Sprintf("%s/part-%d", dir, n), limits.File))
	}
	return files
}

func pack(t *testing.T, chart charttest.Chart, more []*tar.Header) []byte {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	entries := tar.NewWriter(zipped)
	add := func(header *tar.Header, content io.Reader) {
		check(t, entries.WriteHeader(header))
		_, err := io.CopyN(entries, content, header.Size)
		check(t, err)
	}
	for name, content := range chart.Files {
		add(entry(chart.Name+"/"+name, int64(len(content))), strings.NewReader(content))
	}
	for _, header := range more {
		add(header, spaces{})
	}
	check(t, entries.Close())
	check(t, zipped.Close())
	return packed.Bytes()
}

func nestedBomb(t *testing.T) model.Source {
	return charts(generate.Chart("bad", 0).With("charts/inner-1.0.0.tgz", string(pack(t, generate.Chart("inner", 0), bomb("inner")))))(t)
}

func layerBomb(t *testing.T) model.Source {
	registry, _ := newRegistry(t)
	files, part := map[string]string{"last": " "}, blank(limits.File)()
	for n := range limits.Unpacked / limits.File {
		files[fmt.Sprintf("part-%d", n)] = part
	}
	registry.PushImage("bundle:1.0.0", nil, files)
	registry.PushImage("good:1.0.0", nil, bundleImage("good", 0))
	good := strings.NewReplacer("widget", "good", "/bundle:", "/good:").Replace(catalog(registry.Host, 1))
	return document(model.KindOLMCatalog, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, catalog(registry.Host, 1), good) })(t)
}

func largeIcon(t *testing.T) model.Source {
	return charts(generate.Chart("bad", 0).WithMetadata("icon: http://" + serve(t, filler(limits.Icon+1, false)) + "/icon.svg"))(t)
}

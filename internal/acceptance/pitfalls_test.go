package acceptance

import (
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"io/fs"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"example.com/hubd/internal/hubtest"
	"example.com/hubd/internal/hubtest/binary"
	"example.com/hubd/internal/hubtest/generate"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source/chart/charttest"
	"example.com/hubd/internal/source/ocitest"
	"example.com/hubd/internal/store/pgtest"
)

// A pitfall is a kind of input that other hubs have got wrong. It adds its
// sources, and returns its check. The kinds that the ingestion cases hold are
// tested in internal/ingest; docs/reliability.md says which is where.
type pitfall func(t *testing.T, add func(model.Source)) (check func(*testing.T, *binary.Server))

const pitfallToken = "a-token-that-must-not-travel"

func TestPitfalls(t *testing.T) {
	var sources []model.Source
	checks := map[string]func(*testing.T, *binary.Server){}
	for name, p := range map[string]pitfall{
		"YAML guesses types":                  guessedTypes,
		"parsing is too strict":               looseIndexes,
		"cosmetic data hides a release":       badCosmetics,
		"an index names a registry":           registryInAnIndex,
		"credentials leak and errors mislead": credentialsAndCertificates,
		"names are trusted over content":      oneFileForEverything,
		"the wrong channel or head":           oddGraphs,
		"deprecated content is ranked last":   deprecatedCharts,
		"a sync wears out the host":           politeness,
	} {
		checks[name] = p(t, func(s model.Source) { sources = append(sources, s) })
	}
	hub := binary.Serve(t, binary.Options{
		DatabaseURL: pgtest.URL(t), SourcesFile: binary.SourcesFile(t, sources...), Flags: []string{"--log-level=debug"},
		Env: []string{"TOKEN=" + pitfallToken, "TMPDIR=" + t.TempDir()},
	})
	for _, source := range sources {
		hub.AwaitSync(source.Name)
	}
	for name, check := range checks {
		t.Run(name, func(t *testing.T) { check(t, hub) })
	}
}

func folderOf(t *testing.T, sets ...map[string]string) string {
	dir := t.TempDir()
	for _, files := range sets {
		hubtest.WriteFiles(t, dir, files)
	}
	return dir
}

// edited returns files with each old text replaced by the new one after it.
func edited(files map[string]string, oldNew ...string) map[string]string {
	for name, content := range files {
		files[name] = strings.NewReplacer(oldNew...).Replace(content)
	}
	return files
}

func serveHTTP(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// wantOutline compares a package, as "versions; latest; default channel; heads".
func wantOutline(t *testing.T, hub *binary.Server, ref, want string) {
	t.Helper()
	p := binary.JSON[model.Package](hub, "/packages/"+ref)
	var versions, heads []string
	for _, r := range p.Releases {
		versions = append(versions, r.Version)
	}
	for _, c := range p.Channels {
		heads = append(heads, c.Name+"="+c.Head)
	}
	slices.Sort(heads)
	if got := strings.Trim(strings.Join([]string{strings.Join(versions, " "), p.Latest, p.DefaultChannel, strings.Join(heads, " ")}, "; "), "; "); got != want {
		t.Errorf("%s is %q, want %q", ref, got, want)
	}
}

// wantCodes compares the codes of a source's problems, in any order and without repeats.
func wantCodes(t *testing.T, hub *binary.Server, source string, want ...model.Code) []model.Problem {
	t.Helper()
	problems := hub.AwaitSync(source).Problems
	codes := map[model.Code]bool{}
	for _, p := range problems {
		codes[p.Code] = true
	}
	if slices.Sort(want); !slices.Equal(slices.Sorted(maps.Keys(codes)), want) {
		t.Errorf("%s has the problems %+v, want the codes %v", source, problems, want)
	}
	return problems
}

func guessedTypes(t *testing.T, add func(model.Source)) func(*testing.T, *binary.Server) {
	chart := charttest.New("types", "1.10").With("Chart.yaml", "apiVersion: v2\nname: types\nversion: 1.10\nappVersion: 4821e3\nkeywords: [3.0, no]\n")
	add(model.Source{Name: "types-helm", URL: charttest.Serve(t, chart).URL})
	add(model.Source{Name: "types-olm", URL: folderOf(t, edited(generate.Bundle("types", 0), ".v1: stable", ".v1: 3.0"))})
	return func(t *testing.T, hub *binary.Server) {
		wantOutline(t, hub, "types-helm/helm/types", "1.10; 1.10")
		wantOutline(t, hub, "types-olm/olm/types", "1.0.0; 1.0.0; 3.0; 3.0=1.0.0")
		if r := binary.JSON[model.ReleaseDetail](hub, "/packages/types-helm/helm/types/releases/1.10"); r.AppVersion != "4821e3" || !slices.Equal(r.Keywords, []string{"3.0", "no"}) {
			t.Errorf("the appVersion is %q, and the keywords are %q", r.AppVersion, r.Keywords)
		}
	}
}

func looseIndexes(t *testing.T, add func(model.Source)) func(*testing.T, *binary.Server) {
	again := func(digest string) func(string) string {
		return func(index string) string {
			entry := index[strings.LastIndex(index, "  - apiVersion"):strings.Index(index, "generated:")]
			return strings.Replace(index, entry, entry+strings.Replace(entry, "digest: ", "digest: "+digest, 1), 1)
		}
	}
	forms := map[string]func(string) string{
		"vendor":    strings.NewReplacer("    name:", "    x-vendor: {tier: [1]}\n    name:", "entries:", "serverInfo: {contextPath: /}\nentries:").Replace,
		"bare":      strings.NewReplacer("- apiVersion: v2\n   ", "-").Replace,
		"json":      func(index string) string { return asJSON(t, index) },
		"windows":   func(index string) string { return "\uFEFF" + strings.ReplaceAll(index, "\n", "\r\n") },
		"repeated":  again(""),
		"different": again("00"),
	}
	for name, rewrite := range forms {
		repo := charttest.Serve(t, generate.Chart("loose", 0), generate.Chart("loose", 1))
		repo.SetFile("index.yaml", []byte(rewrite(string(repo.File("index.yaml")))))
		add(model.Source{Name: "loose-" + name, URL: repo.URL})
	}
	return func(t *testing.T, hub *binary.Server) {
		for name := range forms {
			wantOutline(t, hub, "loose-"+name+"/helm/loose", "1.1.0 1.0.0; 1.1.0")
			wantCodes(t, hub, "loose-"+name, map[string][]model.Code{"different": {model.CodeDuplicateVersion}}[name]...)
		}
	}
}

func asJSON(t *testing.T, document string) string {
	compact, err := yaml.YAMLToJSON([]byte(document))
	must(t, err)
	indented, err := json.MarshalIndent(json.RawMessage(compact), "", "\t")
	must(t, err)
	return string(indented) + "\n"
}

func badCosmetics(t *testing.T, add func(model.Source)) func(*testing.T, *binary.Server) {
	chart := generate.Chart("shabby-chart", 0).With("README.md", "Read [the guide](docs/guide.md).\n").WithMetadata(
		"icon: " + serveHTTP(t, http.NotFound) + "/icon.png\nmaintainers: [{email: team@example.com}, {name: Team}]\nannotations: {artifacthub.io/links: '[', artifacthub.io/license: MIT}")
	add(model.Source{Name: "shabby-helm", URL: charttest.Serve(t, chart).URL})
	add(model.Source{Name: "shabby-olm", URL: folderOf(t, edited(generate.Bundle("shabby", 0),
		"    categories:", "    alm-examples: '[{'\n    categories:", "  maturity:", "  icon: [{base64data: '!', mediatype: image/png}]\n  links: 7\n  maturity:"))})
	return func(t *testing.T, hub *binary.Server) {
		for _, source := range []string{"shabby-helm", "shabby-olm"} {
			if problems := wantCodes(t, hub, source, model.CodeInvalidField, model.CodeInvalidIcon); slices.ContainsFunc(problems, func(p model.Problem) bool { return !p.Warning }) {
				t.Errorf("%s has more than warnings: %+v", source, problems)
			}
		}
		fromChart := binary.JSON[model.ReleaseDetail](hub, "/packages/shabby-helm/helm/shabby-chart/releases/1.0.0")
		if fromChart.License != "MIT" || !slices.Contains(fromChart.Maintainers, model.Maintainer{Name: "Team"}) || len(fromChart.CRDs) != 1 {
			t.Errorf("the chart lost good fields: %+v", fromChart)
		}
		if r := binary.JSON[model.ReleaseDetail](hub, "/packages/shabby-olm/olm/shabby/releases/1.0.0"); r.Maturity != "stable" || r.Icon != "" || len(r.Images) != 1 {
			t.Errorf("the bundle is %+v", r)
		}
		if page := string(hub.Get("/operators/shabby-chart").Body); !strings.Contains(page, "the guide") || strings.Contains(page, `href="docs/guide.md"`) {
			t.Error("a README's link that leads nowhere must stay as text")
		}
	}
}

func registryInAnIndex(t *testing.T, add func(model.Source)) func(*testing.T, *binary.Server) {
	registry, repo := ocitest.Serve(t), charttest.Serve(t)
	registry.PushChart("charts/tagged:v1.2.0_build-7", charttest.New("tagged", "v1.2.0+build-7").Archive(t))
	registry.PushChart("charts/tagged:1.3.0-rc.1", charttest.New("tagged", "1.3.0-rc.1").Archive(t))
	repo.SetFile("index.yaml", fmt.Appendf(nil, "apiVersion: v1\nentries:\n  tagged:\n  - {name: tagged, version: v1.2.0+build-7, urls: [%q]}\n", registry.URL("charts/tagged:v1.2.0_build-7")))
	add(model.Source{Name: "pointer", URL: repo.URL})
	add(model.Source{Name: "registry", URL: registry.URL("charts/tagged")})
	return func(t *testing.T, hub *binary.Server) {
		wantOutline(t, hub, "pointer/helm/tagged", "v1.2.0+build-7; v1.2.0+build-7")
		wantOutline(t, hub, "registry/helm/tagged", "1.3.0-rc.1 v1.2.0+build-7; v1.2.0+build-7")
		contains(t, string(hub.Get(model.APIPrefix+"/packages/registry/helm/tagged/releases/v1.2.0+build-7/install").Body), "--version v1.2.0+build-7")
	}
}

func credentialsAndCertificates(t *testing.T, add func(model.Source)) func(*testing.T, *binary.Server) {
	var leaked atomic.Bool
	repo := charttest.Serve(t, generate.Chart("guarded", 0), generate.Chart("guarded", 1))
	elsewhere := serveHTTP(t, func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(fmt.Sprint(r.URL, r.Header), pitfallToken) {
			leaked.Store(true)
		}
		repo.ServeHTTP(w, r)
	})
	// The index names one archive on another host, and the server redirects the other there.
	repo.SetFile("index.yaml", []byte(strings.Replace(string(repo.File("index.yaml")), "- guarded-1.0.0", "- "+elsewhere+"/charts/guarded-1.0.0", 1)))
	own := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Authorization") != "Bearer "+pitfallToken:
			w.WriteHeader(http.StatusUnauthorized)
		case strings.HasSuffix(r.URL.Path, "/index.yaml"):
			repo.ServeHTTP(w, r)
		default:
			http.Redirect(w, r, elsewhere+r.URL.Path, http.StatusFound)
		}
	}))
	own.Config.ErrorLog = log.New(io.Discard, "", 0)
	own.StartTLS()
	t.Cleanup(own.Close)
	caFile := filepath.Join(folderOf(t, map[string]string{"ca.pem": string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: own.Certificate().Raw}))}), "ca.pem")
	url, auth := own.URL+"/charts", &model.Auth{Token: "env:TOKEN"}
	add(model.Source{Name: "guarded", URL: url, CAFile: caFile, Auth: auth, Public: true})
	add(model.Source{Name: "no-authority", URL: url, Auth: auth, Public: true})
	add(model.Source{Name: "no-login", URL: url + "?token=" + pitfallToken, CAFile: caFile})
	return func(t *testing.T, hub *binary.Server) {
		wantOutline(t, hub, "guarded/helm/guarded", "1.1.0 1.0.0; 1.1.0")
		wantCodes(t, hub, "no-authority", model.CodeCertificate)
		wantCodes(t, hub, "no-login", model.CodeUnauthorized)
		if leaked.Load() || strings.Contains(hub.Output(), pitfallToken) {
			t.Errorf("the token is in the log, or reached another host (%t)", leaked.Load())
		}
		for _, path := range []string{"/sources", "/sources/no-login", "/sources/guarded", "/operators/guarded"} {
			for _, prefix := range []string{"", model.APIPrefix} {
				if reply := hub.Get(prefix + path); reply.Status != http.StatusOK || strings.Contains(string(reply.Body), pitfallToken) {
					t.Errorf("%s%s answers %d, or shows the token", prefix, path, reply.Status)
				}
			}
		}
	}
}

func oneFileForEverything(t *testing.T, add func(model.Source)) func(*testing.T, *binary.Server) {
	const dir = "operators/hidden/1.0.0/"
	bundle := generate.Bundle("hidden", 0)
	add(model.Source{Name: "one-file", URL: folderOf(t, map[string]string{
		"a/b/c/9.9.9/manifests/widget.crd.yml":  bundle[dir+"manifests/crd.yaml"] + "---\n" + bundle[dir+"manifests/csv.yaml"],
		"a/b/c/9.9.9/metadata/annotations.yaml": bundle[dir+"metadata/annotations.yaml"],
	})})
	return func(t *testing.T, hub *binary.Server) {
		wantOutline(t, hub, "one-file/olm/hidden", "1.0.0; 1.0.0; stable; stable=1.0.0")
		if crds := binary.JSON[model.ReleaseDetail](hub, "/packages/one-file/olm/hidden/releases/1.0.0").CRDs; len(crds) != 1 || crds[0].File == "" {
			t.Errorf("the CRDs are %+v", crds)
		}
	}
}

func oddGraphs(t *testing.T, add func(model.Source)) func(*testing.T, *binary.Server) {
	const noDefault = "  operators.operatorframework.io.bundle.channel.default.v1: stable\n"
	bundle := generate.Bundle
	graphs := []struct {
		name    string
		bundles []map[string]string
		outline string
		codes   []model.Code
	}{
		{"sole", []map[string]string{edited(bundle("g", 0), noDefault, "", ".v1: stable", ".v1: ' only '")}, "1.0.0; 1.0.0; only; only=1.0.0", nil},
		{"outside", []map[string]string{
			edited(bundle("g", 0), "default.v1: stable", "default.v1: fast"), edited(bundle("g", 1), "channels.v1: stable", "channels.v1: fast"),
		}, "1.1.0 1.0.0; 1.0.0; stable; fast=1.1.0 stable=1.0.0", nil},
		{"absent", []map[string]string{bundle("g", 4), bundle("g", 5)}, "1.5.0 1.4.0; 1.5.0; stable; stable=1.5.0", nil},
		{"range", []map[string]string{
			bundle("g", 0), edited(bundle("g", 2), "    categories:", "    olm.skipRange: <1.2.0\n    categories:"),
		}, "1.2.0 1.0.0; 1.2.0; stable; stable=1.2.0", []model.Code{model.CodeInvalidGraph}},
		{"cycle", []map[string]string{
			edited(bundle("g", 0), "  maturity:", "  replaces: g.v1.1.0\n  maturity:"), bundle("g", 1),
		}, "1.1.0 1.0.0; 1.1.0; stable; stable=1.1.0", []model.Code{model.CodeInvalidGraph}},
	}
	for _, g := range graphs {
		add(model.Source{Name: "graph-" + g.name, URL: folderOf(t, g.bundles...)})
	}
	return func(t *testing.T, hub *binary.Server) {
		for _, g := range graphs {
			wantOutline(t, hub, "graph-"+g.name+"/olm/g", g.outline)
			wantCodes(t, hub, "graph-"+g.name, g.codes...)
		}
	}
}

func deprecatedCharts(t *testing.T, add func(model.Source)) func(*testing.T, *binary.Server) {
	add(model.Source{Name: "retiring", URL: charttest.Serve(t, generate.Chart("queue-a", 0).WithMetadata("deprecated: true"), generate.Chart("queue-b", 0)).URL})
	return func(t *testing.T, hub *binary.Server) {
		found := binary.JSON[struct {
			Items []struct {
				Slug       string
				Deprecated bool
			}
		}](hub, "/operators?q=queue").Items
		if got := fmt.Sprint(found); got != "[{queue-b false} {queue-a true}]" {
			t.Errorf("a search finds %s", got)
		}
	}
}

func politeness(t *testing.T, add func(model.Source)) func(*testing.T, *binary.Server) {
	var icons, running, most atomic.Int32
	icon := serveHTTP(t, func(w http.ResponseWriter, _ *http.Request) {
		icons.Add(1)
		fmt.Fprint(w, `<svg xmlns="http://www.w3.org/2000/svg"/>`)
	})
	repo := charttest.Serve(t)
	for n := range 30 {
		repo.Publish(generate.Chart("many", n).WithMetadata("icon: " + icon))
	}
	add(model.Source{Name: "many", URL: serveHTTP(t, func(w http.ResponseWriter, r *http.Request) {
		if now := running.Add(1); now > most.Load() {
			most.Store(now)
		}
		time.Sleep(10 * time.Millisecond)
		running.Add(-1)
		repo.ServeHTTP(w, r)
	}) + "/charts"})
	add(model.Source{Name: "broken-off", Kind: model.KindHelm, URL: serveHTTP(t, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write(make([]byte, 8<<20))
		panic(http.ErrAbortHandler)
	})})
	return func(t *testing.T, hub *binary.Server) {
		if icons.Load() != 1 || most.Load() > 6 {
			t.Errorf("the icon was fetched %d times, and the host had %d requests at once", icons.Load(), most.Load())
		}
		repo.Requests()
		before := *hub.AwaitSync("many").LastSync
		reply, err := hub.Try(http.MethodPost, model.APIPrefix+"/sources/many/sync", "", binary.Bearer(binary.AdminToken))
		if err != nil || reply.Status != http.StatusAccepted {
			t.Fatal(reply.Status, err)
		}
		hub.Await("it has synced again", func() bool { return hub.AwaitSync("many").LastSync.After(before) })
		if asked := repo.Requests(); !slices.Equal(asked, []string{"index.yaml"}) {
			t.Errorf("with nothing changed, the hub asked for %v", asked)
		}

		wantCodes(t, hub, "broken-off", model.CodeUnreachable)
		for _, dir := range []string{hub.DataDir, strings.TrimPrefix(hub.Env[1], "TMPDIR=")} {
			must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
				if err == nil && !entry.IsDir() {
					t.Errorf("%s was left behind", path)
				}
				return err
			}))
		}
	}
}

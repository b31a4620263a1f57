package registry_test

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"example.com/hubd/internal/format/settings"
	"example.com/hubd/internal/hub"
	"example.com/hubd/internal/hubtest"
	"example.com/hubd/internal/hubtest/generate"
	"example.com/hubd/internal/install"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source/git/gittest"
	"example.com/hubd/internal/store/pgtest"
	"example.com/hubd/internal/testenv"
)

// A shop is a source, s, with three versions each of op-0 and op-1.
type shop struct {
	*hubtest.Hub
	source model.Source
}

func newShop(t *testing.T, options hubtest.Options) shop {
	t.Helper()
	s := shop{hubtest.Start(t, options), model.Source{Name: "s", URL: t.TempDir()}}
	hubtest.WriteFiles(t, s.source.URL, generate.Bundles("op", 2, 3))
	s.Apply(settings.File{Sources: []model.Source{s.source}})
	s.Sync()
	return s
}

func at(baseURL string) hubtest.Options {
	return hubtest.Options{Configure: func(_ *hub.Config, serving *hub.ServeConfig, _ string) { serving.BaseURL = baseURL }}
}

// pathsOf returns those of an image's manifest, configuration and layer, all by digest.
func pathsOf(t *testing.T, h *hubtest.Hub, repository, tag string) []string {
	t.Helper()
	pulled, _ := pull(t, on(h, repository+":"+tag))
	manifest, root := must(pulled.Manifest())(t), "/v2/"+repository
	return []string{
		root + "/manifests/" + must(pulled.Digest())(t).String(), root + "/blobs/" + manifest.Config.Digest.String(), root + "/blobs/" + manifest.Layers[0].Digest.String(),
	}
}

func wantStatus(t *testing.T, h *hubtest.Hub, want int, paths ...string) {
	t.Helper()
	for _, path := range paths {
		status, body := h.Get(path)
		if _, digest, pinned := strings.Cut(path, "/sha256:"); status != want || pinned && want == http.StatusOK && model.DigestOf(body).Hex() != digest {
			t.Errorf("GET %s: %d %.200q, want %d", path, status, body, want)
		}
	}
}

func TestOLMInstallsWhatWasPushedToGit(t *testing.T) {
	files := generate.Bundles("op", 2, 3)
	repository := gittest.New(t)
	repository.Commit(files)
	h := hubtest.New(t, model.Source{Name: "s", URL: repository.URL, Kind: model.KindGit})

	whole := pullCatalog(t, on(h, "catalogs/s"))
	if len(whole) != 2 || len(pullCatalog(t, on(h, "catalogs/s/op-1"))) != 1 || edges(whole["op-1"].DefaultChannel) != "1.0.0 1.1.0<1.0.0 1.2.0<1.1.0" {
		t.Fatalf("the catalog has %d packages, and op-1 has %s", len(whole), edges(whole["op-1"].DefaultChannel))
	}
	entry := whole["op-1"].DefaultChannel.Bundles["op-1.v1.1.0"]
	pulled, dir := pull(t, entry.Image)
	if b := must(readBundle(dir))(t); b.Name != entry.Name || b.Package != "op-1" || entry.PropertiesP.GVKs[0].Kind != "Op1" {
		t.Errorf("the bundle is %s of %s, with %v", b.Name, b.Package, entry.PropertiesP.GVKs)
	}
	for path, want := range generate.Bundle("op-1", 1) {
		if got := must(os.ReadFile(filepath.Join(dir, strings.TrimPrefix(path, "operators/op-1/1.1.0"))))(t); string(got) != want {
			t.Errorf("%s is not the publisher's: %s", path, got)
		}
	}
	if labels := must(pulled.ConfigFile())(t).Config.Labels; labels["operators.operatorframework.io.bundle.package.v1"] != "op-1" {
		t.Errorf("labels: %v", labels)
	}
	if byTag := pathsOf(t, h, "bundles/s/op-1", "1.1.0")[0]; !strings.HasSuffix(byTag, must(pulled.Digest())(t).String()) {
		t.Errorf("the tag stands for %s, and the catalog names %s", byTag, entry.Image)
	}
	if found := hubtest.JSON[struct{ Items []model.Match }](h, "/lookup?image="+entry.Image).Items; len(found) != 1 || found[0].Version != "1.1.0" {
		t.Errorf("a look-up of %s finds %v", entry.Image, found)
	}

	repository.Commit(generate.Bundle("op-1", 3))
	h.Sync()
	for _, path := range []string{"/sources/s/catalog.json", "/packages/s/olm/op-1/catalog.json"} {
		_, stream := h.Get(model.APIPrefix + path)
		if head := must(parseCatalog(t, stream)["op-1"].DefaultChannel.Head())(t); head.Name != "op-1.v1.3.0" {
			t.Errorf("%s has the head %s", path, head.Name)
		}
	}
}

func TestHubsWithEqualContentServeEqualDigests(t *testing.T) {
	first, second := newShop(t, at("https://hub.example.com")), newShop(t, at("https://hub.example.com"))
	for repository, tag := range map[string]string{"catalogs/s": "latest", "catalogs/s/op-0": "latest", "bundles/s/op-0": "1.1.0"} {
		if a, b := pathsOf(t, first.Hub, repository, tag), pathsOf(t, second.Hub, repository, tag); !slices.Equal(a, b) {
			t.Errorf("%v differ from %v", a, b)
		}
	}
}

func TestADigestOutlivesAllButATakedown(t *testing.T) {
	database := pgtest.URL(t)
	options := hubtest.Options{Configure: func(config *hub.Config, _ *hub.ServeConfig, _ string) { config.DatabaseURL = database }}
	s := newShop(t, options)
	doomed := slices.Concat(pathsOf(t, s.Hub, "catalogs/s", "latest"), pathsOf(t, s.Hub, "catalogs/s/op-0", "latest"), pathsOf(t, s.Hub, "bundles/s/op-0", "1.1.0"))
	spared := slices.Concat(pathsOf(t, s.Hub, "catalogs/s/op-1", "latest"), pathsOf(t, s.Hub, "bundles/s/op-0", "1.2.0"))

	republished := generate.Bundle("op-0", 2)
	republished["operators/op-0/1.2.0/manifests/crd.yaml"] += "# changed\n"
	hubtest.WriteFiles(t, s.source.URL, republished)
	hubtest.WriteFiles(t, s.source.URL, generate.Bundle("op-1", 3))
	if err := os.RemoveAll(filepath.Join(s.source.URL, "operators/op-0/1.1.0")); err != nil {
		t.Fatal(err)
	}
	s.Sync()
	replica := hubtest.Start(t, options)
	wantStatus(t, replica, http.StatusOK, slices.Concat(doomed, spared)...)
	if got := edges(pullCatalog(t, on(replica, "catalogs/s"))["op-0"].DefaultChannel); got != "1.0.0 1.2.0<1.0.0~1.1.0" {
		t.Errorf("after the withdrawal, the channel is %s", got)
	}
	if now := pathsOf(t, replica, "bundles/s/op-0", "1.2.0"); now[0] == spared[3] {
		t.Error("the tag does not follow the republished content")
	}
	if tags := must(remote.List(must(name.NewRepository(on(replica, "bundles/s/op-0")))(t), remote.WithPageSize(1)))(t); fmt.Sprint(tags) != "[1.0.0 1.2.0]" {
		t.Errorf("tags: %v", tags)
	}

	ref := model.Ref{Source: "s", Method: model.MethodOLM, Name: "op-0"}
	replica.Apply(settings.File{Sources: []model.Source{s.source}, Takedown: []model.Takedown{{Ref: ref, Version: "1.1.0"}}})
	wantStatus(t, replica, http.StatusNotFound, append(doomed, "/v2/bundles/s/op-0/manifests/1.1.0")...)
	wantStatus(t, replica, http.StatusOK, spared...)
	if channel := pullCatalog(t, on(replica, "catalogs/s"))["op-0"].DefaultChannel; len(channel.Bundles) != 2 {
		t.Errorf("after the takedown, the channel is %s", edges(channel))
	}
}

func TestWhatIsNotShownCannotBePulled(t *testing.T) {
	s := newShop(t, hubtest.Options{})
	hidden := slices.Concat(pathsOf(t, s.Hub, "catalogs/s", "latest"), pathsOf(t, s.Hub, "catalogs/s/op-0", "latest"), pathsOf(t, s.Hub, "bundles/s/op-0", "1.0.0"))
	for _, path := range hidden[3:] { // through the name of a package that stays
		wantStatus(t, s.Hub, http.StatusNotFound, strings.Replace(path, "op-0", "op-1", 1))
	}
	narrowed, restricted := s.source, s.source
	narrowed.Exclude, restricted.Auth = []string{"op-0"}, &model.Auth{Token: "env:TOKEN"}
	for _, sources := range [][]model.Source{{narrowed}, {restricted}, {}} {
		s.Apply(settings.File{Sources: sources})
		wantStatus(t, s.Hub, http.StatusNotFound, append(hidden, model.APIPrefix+"/packages/s/olm/op-0/catalog.json")...)
		for _, path := range []string{"/v2/_catalog", model.APIPrefix + "/sources/s/catalog.json"} {
			if _, body := s.Get(path); strings.Contains(string(body), "op-0") {
				t.Errorf("%s has %.200s", path, body)
			}
		}
	}
	s.Apply(settings.File{Sources: []model.Source{s.source}})
	wantStatus(t, s.Hub, http.StatusOK, hidden...)
}

func request(t *testing.T, method, address string, header http.Header) (*http.Response, []byte) {
	t.Helper()
	req := must(http.NewRequest(method, address, http.NoBody))(t)
	maps.Copy(req.Header, header)
	resp := must(http.DefaultClient.Do(req))(t)
	defer resp.Body.Close()
	return resp, must(io.ReadAll(resp.Body))(t)
}

func TestRefusalsHaveTheSpecificationsCodes(t *testing.T) {
	s := newShop(t, hubtest.Options{})
	paths, zeros := pathsOf(t, s.Hub, "bundles/s/op-0", "1.0.0"), "sha256:"+strings.Repeat("0", 64)
	for line, want := range map[string]string{
		"POST /v2/bundles/s/op-0/blobs/uploads/":                    "405 UNSUPPORTED",
		"PUT /v2/bundles/s/op-0/manifests/1.0.0":                    "405 UNSUPPORTED",
		"DELETE " + paths[0]:                                        "405 UNSUPPORTED",
		"GET /v2/library/nginx/manifests/latest":                    "404 NAME_UNKNOWN",
		"GET /v2/bundles/s/manifests/latest":                        "404 NAME_UNKNOWN",
		"GET /v2/catalogs/none/tags/list":                           "404 NAME_UNKNOWN",
		"GET /v2/catalogs/s/none/blobs/" + zeros:                    "404 NAME_UNKNOWN",
		"GET /v2/catalogs/S/manifests/latest":                       "400 NAME_INVALID",
		"GET /v2/bundles/s/0x/manifests/latest":                     "400 NAME_INVALID",
		"GET /v2/bundles/s/0x00/manifests/latest":                   "404 NAME_UNKNOWN",
		"GET /v2/catalogs/s/manifests/old":                          "404 MANIFEST_UNKNOWN",
		"GET /v2/bundles/s/op-0/manifests/%00":                      "404 MANIFEST_UNKNOWN",
		"GET /v2/catalogs/s/manifests/" + zeros:                     "404 MANIFEST_UNKNOWN",
		"GET " + strings.Replace(paths[2], "blobs", "manifests", 1): "404 MANIFEST_UNKNOWN",
		"GET " + strings.Replace(paths[0], "manifests", "blobs", 1): "404 BLOB_UNKNOWN",
		"GET /v2/catalogs/s/blobs/sha256:12":                        "400 DIGEST_INVALID",
		"GET /v2/catalogs/s/referrers/" + zeros:                     "404 UNSUPPORTED",
		"GET /v2/_catalog?n=-1":                                     "400 UNSUPPORTED",
	} {
		method, path, _ := strings.Cut(line, " ")
		resp, body := request(t, method, s.URL+path, nil) //nolint:bodyclose // request does
		var refusal struct {
			Errors [1]struct{ Code, Message string }
		}
		if err := json.Unmarshal(body, &refusal); err != nil || fmt.Sprint(resp.StatusCode, " ", refusal.Errors[0].Code) != want || refusal.Errors[0].Message == "" {
			t.Errorf("%s: %d %s, want %s", line, resp.StatusCode, body, want)
		}
	}
}

//nolint:bodyclose // request does
func TestPartialAndConditionalRequests(t *testing.T) {
	s := newShop(t, hubtest.Options{})
	paths := pathsOf(t, s.Hub, "catalogs/s", "latest")
	_, manifest := s.Get(paths[0])
	head, _ := request(t, http.MethodHead, s.URL+"/v2/catalogs/s/manifests/latest", nil)
	if head.Header.Get("Docker-Content-Digest") != string(model.DigestOf(manifest)) || head.ContentLength != int64(len(manifest)) {
		t.Errorf("HEAD gives %v", head.Header)
	}
	_, layer := s.Get(paths[2])
	if _, rest := request(t, http.MethodGet, s.URL+paths[2], http.Header{"Range": {"bytes=100-"}}); !slices.Equal(rest, layer[100:]) {
		t.Error("a broken pull cannot be resumed")
	}
	stream := s.URL + model.APIPrefix + "/sources/s/catalog.json"
	first, _ := request(t, http.MethodGet, stream, nil)
	if again, _ := request(t, http.MethodGet, stream, http.Header{"If-None-Match": first.Header["Etag"]}); again.StatusCode != http.StatusNotModified {
		t.Errorf("an unchanged catalog gives %s", again.Status)
	}
}

func TestPullsAtOnceAgree(t *testing.T) {
	s := newShop(t, hubtest.Options{})
	var pulls sync.WaitGroup
	manifests := make([]string, 12)
	for i := range manifests {
		pulls.Go(func() {
			status, body := s.Get([]string{"/v2/catalogs/s/manifests/latest", "/v2/catalogs/s/op-0/manifests/latest", "/v2/bundles/s/op-0/manifests/1.0.0"}[i%3])
			manifests[i] = fmt.Sprint(status, string(body))
		})
	}
	pulls.Wait()
	for i, manifest := range manifests {
		if manifest != manifests[i%3] || !strings.HasPrefix(manifest, "200") {
			t.Errorf("%s differs from %s", manifest, manifests[i%3])
		}
	}
}

func TestEveryCaseGivesACatalogWithTheSameHeads(t *testing.T) {
	var sources []model.Source
	for _, c := range slices.Concat(testenv.Cases(t, "dir"), testenv.Cases(t, "olm-catalog")) {
		input, expect := testenv.Case(t, c)
		sources = append(sources, model.Source{Name: "Case." + c, URL: input, Kind: model.SourceKind(expect.Kind)})
	}
	h := hubtest.New(t, sources...)
	for _, p := range h.Catalog.View().Packages() {
		head := must(pullCatalog(t, on(h, model.RepositoryName(model.CatalogsFolder, p.Source)))[p.Name].DefaultChannel.Head())(t)
		if head.Version.String() != p.Latest {
			t.Errorf("%s has the head %s, not %s", p.Ref, head.Name, p.Latest)
		}
		if strings.Contains(p.Source, "legacy") {
			if _, dir := pull(t, head.Image); must(readBundle(dir))(t).Package != p.Name {
				t.Errorf("%s lacks annotations", head.Image)
			}
		}
	}
}

func TestDeprecationsAreKept(t *testing.T) {
	dir := t.TempDir()
	hubtest.WriteFiles(t, dir, map[string]string{"catalog.yaml": `---
{schema: olm.package, name: old, defaultChannel: stable}
---
{schema: olm.channel, package: old, name: stable, entries: [{name: old.v1}]}
---
{schema: olm.bundle, package: old, name: old.v1, image: "example.com/old:1", properties: [{type: olm.package, value: {packageName: old, version: 1.0.0}}]}
---
schema: olm.deprecations
package: old
entries:
- {reference: {schema: olm.package}, message: P}
- {reference: {schema: olm.channel, name: stable}, message: C}
- {reference: {schema: olm.bundle, name: old.v1}, message: B}
`})
	h := hubtest.New(t, model.Source{Name: "s", URL: dir, Kind: model.KindOLMCatalog})
	b := pullCatalog(t, on(h, "catalogs/s/old"))["old"].DefaultChannel.Bundles["old.v1"]
	if got := fmt.Sprint(b.Package.Deprecation, b.Channel.Deprecation, b.Deprecation, b.Image); got != "&{P} &{C} &{B}example.com/old:1" {
		t.Errorf("got %s", got)
	}
}

func TestInstallStepsUseTheCatalogOnlyWhereAClusterCanPullIt(t *testing.T) {
	const image = "hub.example.com:8443/catalogs/s/op-0:latest"
	for baseURL, pullable := range map[string]bool{
		"https://hub.example.com:8443": true, "https://hub.example.com:8443/hub": false, "http://hub.example.com:8443": false, "": false,
	} {
		s := newShop(t, at(baseURL))
		options := hubtest.JSON[struct{ Options []install.Option }](s.Hub, "/packages/s/olm/op-0/releases/1.1.0/install").Options
		for _, option := range options[:2] {
			if strings.Contains(fmt.Sprint(option.Steps), image) != pullable || (option.Unavailable == "") != pullable {
				t.Errorf("at %q, %s has %+v", baseURL, option.Tool, option)
			}
		}
	}
}

func TestOneReleaseThatOLMRefusesCostsOnlyItself(t *testing.T) {
	s := newShop(t, at("https://hub.example.com"))
	files := generate.Bundle("op-0", 3)
	csv := "operators/op-0/1.3.0/manifests/csv.yaml"
	files[csv] = strings.Replace(files[csv], "version: 1.3.0", "version: v1.3", 1)
	hubtest.WriteFiles(t, s.source.URL, files)
	hubtest.WriteFiles(t, s.source.URL, generate.Bundle("Capital", 0))
	s.Sync()
	if whole := pullCatalog(t, on(s.Hub, "catalogs/s")); len(whole) != 2 || len(whole["op-0"].DefaultChannel.Bundles) != 3 {
		t.Errorf("the catalog has %v", whole)
	}
	options := hubtest.JSON[struct{ Options []install.Option }](s.Hub, "/packages/s/olm/op-0/releases/v1.3/install").Options
	if !strings.Contains(options[0].Unavailable, `OLM refuses the version "v1.3"`) {
		t.Errorf("the steps are %+v", options[0])
	}
}

func TestBundlesAreMadeAheadWhereClustersCanPull(t *testing.T) {
	options := at("https://hub.example.com")
	byDigest := pathsOf(t, newShop(t, options).Hub, "bundles/s/op-1", "1.2.0")[0] // asking by digest makes nothing
	options.Background = true
	h, dir := hubtest.Start(t, options), t.TempDir()
	hubtest.WriteFiles(t, dir, generate.Bundles("op", 2, 3))
	h.Apply(settings.File{Sources: []model.Source{{Name: "s", URL: dir}}})
	hubtest.Eventually(t, "the image is there", func() bool {
		resp, _ := request(t, http.MethodHead, h.URL+byDigest, nil) //nolint:bodyclose // request does
		return resp.StatusCode == http.StatusOK
	})
}

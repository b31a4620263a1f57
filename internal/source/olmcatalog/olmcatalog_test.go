package olmcatalog_test

import (
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"example.com/hubd/internal/graph"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
	"example.com/hubd/internal/source/chart/charttest"
	"example.com/hubd/internal/source/ocitest"
	"example.com/hubd/internal/source/olmcatalog"
	"example.com/hubd/internal/source/sourcetest"
	"example.com/hubd/internal/source/tree"
	"example.com/hubd/internal/testenv"
)

const icon = "<svg/>"

func encoded(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

// widget returns a catalog, as JSON lines, whose one channel ends in the last of versions.
func widget(image func(version string) string, properties string, versions ...string) string {
	var entries []string
	var bundles strings.Builder
	previous := ""
	for _, version := range versions {
		entries = append(entries, fmt.Sprintf(`{"name": "widget.v%s", "replaces": %q}`, version, previous))
		previous = "widget.v" + version
		fmt.Fprintf(&bundles, `{"schema": "olm.bundle", "package": "widget", "name": %q, "image": %q, "relatedImages": [{"image": %[2]q}, {"image": "registry.example.com/related:1"}], `+
			`"properties": [{"type": "olm.package", "value": {"version": %q}}, {"type": "olm.package.required", "value": {"packageName": "base", "versionRange": ">1.0.0"}}, %s]}`+"\n",
			previous, image(version), version, properties)
	}
	return fmt.Sprintf(`{"schema": "olm.package", "name": "widget", "defaultChannel": "stable", "icon": {"base64data": %q}}
{"schema": "olm.channel", "package": "widget", "name": "stable", "entries": [%s]}
%s`, encoded(icon), strings.Join(entries, ", "), &bundles)
}

const csvMetadata = `{"type": "olm.csv.metadata", "value": {"displayName": "From the catalog", "crdDescriptions": {"owned": [{"name": "widgets.example.com", "kind": "Widget", "version": "v1"}]}}}`

func outOfReach(version string) string { return "registry.example.com/bundle:" + version }

func csv(version string) string {
	return `{kind: ClusterServiceVersion, apiVersion: operators.coreos.com/v1alpha1, metadata: {name: own-name}, spec: {version: ` + version + `, displayName: From the bundle,
  install: {spec: {deployments: [{name: widget, spec: {template: {spec: {containers: [{image: "registry.example.com/widget:1"}]}}}}]}}}}`
}

func bundleFiles(version string) map[string]string {
	return map[string]string{
		"manifests/csv.yaml": csv(version), "manifests/crd.yaml": charttest.CRD("Widget"),
		"metadata/annotations.yaml": "annotations: {operators.operatorframework.io.bundle.package.v1: widget, operators.operatorframework.io.bundle.channels.v1: own}",
	}
}

func readText(t *testing.T, src model.Source, text string) *source.Contents {
	t.Helper()
	return sourcetest.ReadAll(t, func(_ context.Context, env *source.Env, _ string) (*source.Listing, error) {
		return olmcatalog.ListTree(env, tree.FromMemory(map[string][]byte{"c/catalog.json": []byte(text), "c/README.md": []byte("a: b: c"), "other.yaml": nil}), "c"), nil
	}, sourcetest.Env(t, src))
}

func graphOf(contents *source.Contents, declared model.Declaration) (g graph.Graph, versions []string) {
	var releases []graph.Release
	for _, r := range contents.Releases {
		if r.Name == declared.Name {
			releases, versions = append(releases, graph.Release{Version: r.Version, Placement: r.Placement}), append(versions, r.Version)
		}
	}
	return graph.Resolve(declared, releases, nil), versions
}

func TestCases(t *testing.T) {
	for _, name := range testenv.Cases(t, "olm-catalog") {
		t.Run(name, func(t *testing.T) {
			input, expect := testenv.Case(t, name)
			contents := sourcetest.ReadAll(t, olmcatalog.List, sourcetest.Env(t, model.Source{URL: input}))
			var got []testenv.ExpectPackage
			for _, declared := range contents.Declarations {
				g, versions := graphOf(contents, declared)
				got = append(got, testenv.ExpectPackage{Name: declared.Name, Method: string(declared.Method), Versions: versions, Latest: g.Latest})
			}
			if diff := cmp.Diff(expect.Packages, got, cmpopts.SortSlices(strings.Compare)); diff != "" || contents.Partial {
				t.Errorf("%v\n%s", contents.Problems, diff)
			}
			for _, p := range contents.Problems {
				if p.Code != model.CodeAddressRefused { // the images are out of reach
					t.Error(p)
				}
			}
		})
	}
}

func TestUnreachableImageLeavesThePreview(t *testing.T) {
	got := readText(t, model.Source{}, widget(outOfReach, csvMetadata, "1.0.0"))
	if len(got.Problems) != 1 || !got.Problems[0].Transient || !got.Problems[0].Warning || got.Partial {
		t.Errorf("want one transient warning, got %+v", got.Problems)
	}
	r := got.Releases[0]
	if !r.Provisional || r.DisplayName != "From the catalog" || len(r.Unknown) != len(model.Areas) || r.CRDs[0].Kind != "Widget" ||
		r.Icon != model.DigestOf([]byte(icon)) || r.OLM.Image != outOfReach("1.0.0") ||
		!slices.Equal(r.Images, []string{"registry.example.com/related:1"}) || r.Dependencies[0].Name != "base" {
		t.Errorf("got %+v", r)
	}
}

func TestBundleImageWins(t *testing.T) {
	registry, key := ocitest.Serve(t), ocitest.NewKey(t)
	lower := bundleFiles("0.0.1")
	lower["manifests/gone.yaml"], lower["metadata/dependencies.yaml"] = charttest.CRD("Gone"), "dependencies: [{type: olm.package, value: {packageName: gone}}]"
	image := registry.PushImage("bundle", nil, lower, map[string]string{
		"./manifests/csv.yaml": csv("1.0.1"), "manifests/.wh.gone.yaml": "", "metadata/.wh..wh..opq": "",
	})
	index := registry.PushManifest("bundle:1.0.0", types.OCIImageIndex, v1.IndexManifest{SchemaVersion: 2, Manifests: []v1.Descriptor{
		{MediaType: types.OCIManifestSchema1, Digest: ocitest.Hash(image), Platform: &v1.Platform{OS: "linux", Architecture: "arm64"}},
	}})
	registry.SignByTag("bundle", index, index, key)
	got := readText(t, model.Source{SigningKey: key.Public}, widget(func(v string) string { return registry.Host + "/bundle:" + v }, csvMetadata, "1.0.0"))
	if len(got.Problems) != 1 || !strings.Contains(got.Problems[0].Message, "the bundle says widget 1.0.1") {
		t.Errorf("got %v", got.Problems)
	}
	r := got.Releases[0]
	if r.Provisional || r.Version != "1.0.1" || r.DisplayName != "From the bundle" || len(r.Unknown) > 0 || len(r.CRDs) != 1 || len(r.Dependencies) > 0 ||
		r.Icon != model.DigestOf([]byte(icon)) || !slices.Equal(r.KnownAs, []model.Digest{index}) || r.Signature == nil || !r.Signature.Verified {
		t.Errorf("got %+v", r)
	}
	if diff := cmp.Diff(model.Placement{Bundle: "widget.v1.0.0"}, r.Placement); diff != "" {
		t.Error(diff)
	}
}

func TestBundleObjectsGiveTheFootprint(t *testing.T) {
	objects := fmt.Sprintf(`{"type": "olm.bundle.object", "value": {"data": %q}}, {"type": "olm.bundle.object", "value": {"data": %q}}`, encoded(csv("1.0.0")), encoded(charttest.CRD("Widget")))
	for image, provisional := range map[string]bool{"": false, outOfReach("1"): true} {
		r := readText(t, model.Source{}, widget(func(string) string { return image }, objects, "1.0.0")).Releases[0]
		if r.Provisional != provisional || len(r.Unknown) > 0 || r.CRDs[0].File == "" || len(r.Workloads) != 1 {
			t.Errorf("with the image %q, got %+v", image, r)
		}
	}
}

func TestHeadsAreReadFirst(t *testing.T) {
	files := tree.FromMemory(map[string][]byte{"catalog.json": []byte(widget(outOfReach, csvMetadata, "1.0.0", "3.0.0", "2.0.0+1"))})
	items := olmcatalog.ListTree(sourcetest.Env(t, model.Source{}), files, "").Items
	if first := slices.MaxFunc(items, func(a, b source.Item) int { return model.CompareVersions(a.Version, b.Version) }); first.Key != "widget/widget.v2.0.0+1" {
		t.Errorf("%s is read first", first.Key)
	}
}

func TestStream(t *testing.T) {
	whole := widget(outOfReach, csvMetadata, "1.0.0", "2.0.0")
	var served atomic.Value
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, served.Load().(string)) }))
	defer server.Close()
	env := sourcetest.Env(t, model.Source{URL: server.URL + "/api/v1/all"})
	list := func(text, cursor string) (*source.Listing, error) {
		served.Store(text)
		return olmcatalog.List(t.Context(), env, cursor)
	}
	first, err := list(whole, "")
	if err != nil || len(first.Items) != 2 || first.Partial {
		t.Fatalf("got %+v, %v", first, err)
	}
	if again, err := list(whole, first.Cursor); err != nil || !again.Unchanged {
		t.Errorf("got %+v, %v", again, err)
	}
	if _, err := list("<html>Sign in</html>", ""); err == nil {
		t.Error("a web page counts as a catalog")
	}
	for length := range len(whole) - 1 {
		if length%20 != 0 && whole[length] != '\n' {
			continue
		}
		if cut, err := list(whole[:length], first.Cursor); err == nil && !cut.Partial {
			t.Fatalf("this counts as whole:\n%s", whole[:length])
		}
	}
}

func TestCatalogImage(t *testing.T) {
	registry := ocitest.Serve(t)
	registry.PushImage("bundle:1.0.0", nil, bundleFiles("1.0.0"))
	text := widget(func(v string) string { return registry.Host + "/bundle:" + v }, csvMetadata, "1.0.0")
	registry.PushCatalog("catalog:latest", map[string]string{"widget/catalog.json": text, "a/.broken.yaml": "{", "a/.indexignore": "*.yaml"})
	env := sourcetest.Env(t, model.Source{URL: registry.URL("catalog:latest")})
	got := sourcetest.ReadAll(t, olmcatalog.List, env)
	if r := got.Releases[0]; len(got.Problems) > 0 || r.Provisional || r.OLM.CatalogImage != registry.Host+"/catalog:latest" {
		t.Errorf("got %+v, %v", r.OLM, got.Problems)
	}
	registry.Requests()
	if again, err := olmcatalog.List(t.Context(), env, got.Cursor); err != nil || !again.Unchanged || len(registry.Requests()) > 2 {
		t.Errorf("got %+v, %v", again, err)
	}
}

func TestImagesThatAreRefused(t *testing.T) {
	registry := ocitest.Serve(t)
	registry.PushImage("old:1", map[string]string{"operators.operatorframework.io.index.database.v1": "/database/index.db"})
	registry.PushImage("plain:1", nil)
	registry.PushCatalog("large:1", map[string]string{"catalog.json": strings.Repeat(" ", 1<<10+1)})
	registry.PushImage("dense:1", map[string]string{"operators.operatorframework.io.index.configs.v1": "/configs"}, map[string]string{"zeros": strings.Repeat("\x00", 1<<20)})
	env := sourcetest.Env(t, model.Source{})
	env.Limits.Index = 1 << 10
	for ref, want := range map[string]model.Code{
		"old:1": model.CodeSQLiteCatalog, "plain:1": model.CodeInvalidCatalog, "absent:1": model.CodeNotFound,
		"large:1": model.CodeTooLarge, "dense:1": model.CodeTooLarge, "Upper:1": model.CodeInvalidField,
	} {
		_, err := olmcatalog.ListImage(t.Context(), env, registry.Host+"/"+ref)
		if p := model.AsProblem(err, "", ""); p.Code != want || want == model.CodeSQLiteCatalog && !strings.Contains(p.Fix, "opm migrate") {
			t.Errorf("%s: got %+v, want %s", ref, p, want)
		}
	}
}

func TestDeadRegistryIsNotAskedForEachBundle(t *testing.T) {
	registry := ocitest.Serve(t, func(http.Handler) http.Handler {
		return http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	})
	var versions []string
	for minor := range 60 {
		versions = append(versions, fmt.Sprintf("1.%d.0", minor))
	}
	got := readText(t, model.Source{}, widget(func(v string) string { return registry.Host + "/bundle:" + v }, csvMetadata, versions...))
	if asked := len(registry.Requests()); len(got.Releases) != len(versions) || asked > 20 {
		t.Errorf("%d releases after %d requests", len(got.Releases), asked)
	}
}

func TestPrivateCatalogImage(t *testing.T) {
	registry := ocitest.Serve(t, func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if _, password, _ := r.BasicAuth(); password != "secret" {
				w.Header().Set("WWW-Authenticate", `Basic realm="catalog"`)
				w.WriteHeader(http.StatusUnauthorized)
				return
			}
			next.ServeHTTP(w, r)
		})
	})
	elsewhere := ocitest.Serve(t, func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Authorization") != "" {
				t.Error("the login went to another registry")
			}
			next.ServeHTTP(w, r)
		})
	})
	homes := map[string]*ocitest.Registry{"1.0.0": registry, "2.0.0": elsewhere}
	for version, home := range homes {
		home.PushImage("bundle:"+version, nil, bundleFiles(version))
	}
	registry.PushCatalog("catalog:1", map[string]string{
		"catalog.json": widget(func(v string) string { return homes[v].Host + "/bundle:" + v }, csvMetadata, "1.0.0", "2.0.0"),
	})
	src := model.Source{URL: registry.URL("catalog:1")}
	if _, err := olmcatalog.List(t.Context(), sourcetest.Env(t, src), ""); model.AsProblem(err, "", "").Code != model.CodeUnauthorized {
		t.Errorf("without a login: %v", err)
	}
	t.Setenv("PASSWORD", "secret")
	src.Auth = &model.Auth{Username: "reader", Password: "env:PASSWORD"}
	if got := sourcetest.ReadAll(t, olmcatalog.List, sourcetest.Env(t, src)); len(got.Releases) != 2 || len(got.Problems) > 0 {
		t.Errorf("got %d releases and %v", len(got.Releases), got.Problems)
	}
}

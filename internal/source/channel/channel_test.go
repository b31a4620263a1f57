package channel_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/hubd/internal/fetch"
	"example.com/hubd/internal/format/helm"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
	"example.com/hubd/internal/source/channel"
	"example.com/hubd/internal/source/chart/charttest"
	"example.com/hubd/internal/source/ocitest"
	"example.com/hubd/internal/source/sourcetest"
)

const header = "apiVersion: hubd/v1\nkind: Operator\nname: widget\n"

var manifest, expect = sourcetest.Manifest, sourcetest.Expect

func TestMain(m *testing.M) {
	helm.ServeIfWorker()
	m.Run()
}

// serve returns a web server that holds files, and the address of their folder.
func serve(t *testing.T, files sourcetest.Files) (*charttest.Repository, string) {
	site := charttest.Serve(t)
	for name, content := range files {
		site.SetFile(name, []byte(content))
	}
	return site, site.URL
}

func read(t *testing.T, address string) *source.Contents {
	t.Helper()
	return sourcetest.ReadAll(t, channel.List, charttest.Env(t, model.Source{URL: address}))
}

func TestAllThreeMethods(t *testing.T) {
	registry := ocitest.Serve(t)
	registry.PushImage("bundle:1", nil, sourcetest.Bundle(".", "w", "1.10.0"))
	registry.PushCatalog("catalog:1", sourcetest.Files{"catalog.yaml": fmt.Sprintf(`---
{schema: olm.package, name: w, defaultChannel: alpha}
---
{schema: olm.channel, package: w, name: alpha, entries: [{name: w.v1.10.0}]}
---
{schema: olm.bundle, package: w, name: w.v1.10.0, image: "%s/bundle:1", properties: [{type: olm.package, value: {packageName: w, version: 1.10.0}}]}
`, registry.Host)})
	site, address := serve(t, sourcetest.Files{
		"icon.svg": `<svg xmlns="http://www.w3.org/2000/svg"/>`, "1.10/install.yaml": manifest("widget", "1.10"),
		"hubd.yaml": header + `description: From the channel file.
icon: icon.svg
releases:
  - version: 1.10
    channels: [fast]
    install:
      manifest: {url: "${version}/install.yaml"}
      helm: {repository: ., chart: widget-chart, version: 0.9.1, values: {replicas: 2}}
  - version: v1.10.0
    install:
      olm: {catalogImage: "` + registry.Host + `/catalog:1", package: w}
`,
	})
	site.Publish(charttest.New("widget-chart", "0.9.1"))

	for _, url := range []string{address, address + "/", address + "/hubd.yaml"} {
		c := read(t, url)
		expect(t, c, "helm/widget 0.9.1", "manifest/widget 1.10", "olm/widget 1.10.0")
		chart, plain, bundle := c.Releases[0], c.Releases[1], c.Releases[2]
		got := fmt.Sprintln(chart.Description, chart.Helm.Chart, string(chart.Helm.SuggestedValues), chart.Channels, plain.Description, plain.Manifest.Files[0].URL,
			bundle.OLM.Package, bundle.Channels, bundle.Images, plain.Icon != "", len(c.Declarations))
		want := `Runs widget-chart. widget-chart {"replicas":2} [fast] From the channel file. ` + address + "/1.10/install.yaml w [alpha] [registry.example.com/w:1.10.0] true 3\n"
		if got != want {
			t.Errorf("got  %swant %s", got, want)
		}
	}
}

func listing(versions ...string) sourcetest.Files {
	files := sourcetest.Files{"hubd.yaml": header + "install: {manifest: {url: '${version}.yaml'}}\nreleases:\n"}
	for _, version := range versions {
		files["hubd.yaml"] += "  - version: " + version + "\n"
		files[version+".yaml"] = manifest("widget", version)
	}
	return files
}

func TestOneBadReleaseHidesNoOther(t *testing.T) {
	site, address := serve(t, listing("1.0.0", "1.1.0", "1.2.0", "next"))
	site.SetFile("1.1.0.yaml", nil)
	site.SetFile("1.2.0.yaml", []byte("<!doctype html>"))
	expect(t, read(t, address), "manifest/widget 1.0.0",
		"not-found "+address+"/1.1.0.yaml", "invalid-manifest "+address+"/1.2.0.yaml", "invalid-version "+address+"/hubd.yaml", "partial")
}

func TestBrokenFileFailsTheSync(t *testing.T) {
	for _, text := range []string{" ", "<html>", header, header + "releases: [{version"} {
		_, address := serve(t, sourcetest.Files{"hubd.yaml": text})
		if _, err := channel.List(t.Context(), sourcetest.Env(t, model.Source{URL: address}), ""); err == nil || !strings.Contains(err.Error(), "/hubd.yaml") {
			t.Errorf("%q gave %v", text, err)
		}
	}
}

func TestSHA256(t *testing.T) {
	files := listing("1.1.0", "1.2.0", "1.3.0", "1.4.0", "1.5.0")
	right := manifest("widget", "1.0.0")
	files["hubd.yaml"] += "  - {version: 1.0.0, install: {manifest: {url: old.yaml, sha256: " + strings.ToUpper(model.DigestOf([]byte(right)).Hex()) + "}}}\n"
	files["old.yaml"] = right + "# Changed.\n"
	site, address := serve(t, files)
	env := sourcetest.Env(t, model.Source{URL: address})
	others := []string{"manifest/widget 1.1.0", "manifest/widget 1.2.0", "manifest/widget 1.3.0", "manifest/widget 1.4.0", "manifest/widget 1.5.0"}
	first := sourcetest.ReadAll(t, channel.List, env)
	expect(t, first, append(others, "digest-mismatch "+address+"/old.yaml")...)

	site.SetFile("old.yaml", []byte(right))
	second := sourcetest.ReadAll(t, channel.List, env)
	expect(t, second, append(others, "manifest/widget 1.0.0")...)
	if second.Cursor == first.Cursor {
		t.Error("a poll would not see that the file is restored")
	}
}

func TestPollAsksForTheNewestManifests(t *testing.T) {
	site, address := serve(t, listing("1.0.0", "1.1.0", "1.2.0", "1.3.0", "1.4.0", "1.5.0", "1.10.0"))
	env := sourcetest.Env(t, model.Source{URL: address})
	cursor := sourcetest.ReadAll(t, channel.List, env).Cursor
	if requests := site.Requests(); len(requests) != 8 {
		t.Errorf("the first sync asked for %v", requests)
	}
	polled, err := channel.List(t.Context(), env, cursor)
	want := []string{"1.10.0.yaml", "1.2.0.yaml", "1.3.0.yaml", "1.4.0.yaml", "1.5.0.yaml", "hubd.yaml"}
	if got := slices.Sorted(slices.Values(site.Requests())); err != nil || !polled.Unchanged || !slices.Equal(got, want) {
		t.Fatalf("a poll asked for %v, and gave %+v, %v", got, polled, err)
	}
	site.SetFile("1.10.0.yaml", []byte(manifest("widget", "republished")))
	if polled, err = channel.List(t.Context(), env, cursor); err != nil || polled.Unchanged {
		t.Errorf("a changed manifest gave %+v, %v", polled, err)
	}
}

func TestPrereleaseStaysOutOfTheDefaultChannel(t *testing.T) {
	files := listing("1.0.0", "2.0.0-rc.1")
	files["hubd.yaml"] += "defaultChannel: stable\n"
	_, address := serve(t, files)
	if c := read(t, address); fmt.Sprint(c.Releases[0].Channels, c.Releases[1].Channels) != "[stable] []" {
		t.Error(c.Releases[0].Channels, c.Releases[1].Channels)
	}
}

func TestSelfRegisteredCRD(t *testing.T) {
	files := listing("1.0.0")
	files["1.0.0.yaml"], files["crd.yaml"] = sourcetest.Controller("widget", "1.0.0"), sourcetest.CRD("widget")
	files["hubd.yaml"] += "crds: [{name: widgets.example.com, selfRegistered: true, url: crd.yaml}]\n"
	c := read(t, filepath.Join(sourcetest.Write(t, t.TempDir(), files), "hubd.yaml"))
	expect(t, c, "manifest/widget 1.0.0")
	if r := c.Releases[0]; r.CRDs[0].Kind != "Widget" || r.CRDs[0].File == "" || !r.CRDs[0].SelfRegistered || r.WhyUnknown(model.AreaCRDs) == "" {
		t.Error(r.CRDs, r.Unknown)
	}
}

func TestCredentialsStayWithTheirOrigin(t *testing.T) {
	t.Setenv("TOKEN", "t0ken")
	guard := func(want string, files sourcetest.Files) string {
		folder := http.FileServer(http.Dir(sourcetest.Write(t, t.TempDir(), files)))
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if got := r.Header.Get("Authorization"); got != want {
				t.Errorf("%s was asked for with %q", r.URL, got)
			}
			folder.ServeHTTP(w, r)
		}))
		t.Cleanup(server.Close)
		return server.URL
	}
	files := listing("1.0.0")
	files["hubd.yaml"] += "  - {version: 2.0.0, install: {manifest: {url: '" + guard("", listing("2.0.0")) + "/2.0.0.yaml'}}}\n"
	c := sourcetest.ReadAll(t, channel.List, sourcetest.Env(t, model.Source{URL: guard("Bearer t0ken", files), Auth: &model.Auth{Token: "env:TOKEN"}}))
	expect(t, c, "manifest/widget 1.0.0", "manifest/widget 2.0.0")
	if url := c.Releases[0].Manifest.Files[0].URL; url != "" {
		t.Errorf("users are sent to %s, which they cannot read", url)
	}
}

func TestFileCannotReachOutOfItsSource(t *testing.T) {
	root := sourcetest.Write(t, t.TempDir(), sourcetest.Files{"secret.yaml": manifest("secret", "1.0.0")})
	_, elsewhere := serve(t, listing("1.0.0"))
	for ref, want := range map[string]model.Code{
		"../secret.yaml": model.CodeNotFound, root + "/secret.yaml": model.CodeNotFound,
		"file://" + root + "/secret.yaml": model.CodeAddressRefused, elsewhere + "/1.0.0.yaml": model.CodeAddressRefused,
	} {
		sourcetest.Write(t, root, sourcetest.Files{"source/hubd.yaml": header + "releases: [{version: 1.0.0, install: {manifest: {url: '" + ref + "'}}}]"})
		env := sourcetest.Env(t, model.Source{URL: root + "/source"})
		env.Client, _ = fetch.NewClient(fetch.Policy{Offline: true, Limits: env.Limits}, env.Source)
		if c := sourcetest.ReadAll(t, channel.List, env); len(c.Releases) > 0 || c.Problems[0].Code != want {
			t.Errorf("%s gave %d releases and %v", ref, len(c.Releases), c.Problems)
		}
	}
}

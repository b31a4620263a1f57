package helmrepo_test

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source/chart/charttest"
	"example.com/hubd/internal/source/helmrepo"
	"example.com/hubd/internal/source/ocitest"
	"example.com/hubd/internal/source/sourcetest"
)

// paged serves two tags a page, whatever the client asks for.
func paged(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasSuffix(r.URL.Path, "/tags/list") {
			next.ServeHTTP(w, r)
			return
		}
		whole := httptest.NewRecorder()
		next.ServeHTTP(whole, httptest.NewRequest(http.MethodGet, r.URL.Path, nil))
		var page struct{ Tags []string }
		_ = json.Unmarshal(whole.Body.Bytes(), &page)
		if page.Tags = slices.DeleteFunc(page.Tags, func(tag string) bool { return tag <= r.FormValue("last") }); len(page.Tags) > 2 {
			page.Tags = page.Tags[:2]
			w.Header().Set("Link", fmt.Sprintf(`<%s?last=%s>; rel="next"`, r.URL.Path, page.Tags[1]))
		}
		_ = json.NewEncoder(w).Encode(page)
	})
}

func TestRegistryTags(t *testing.T) {
	registry := ocitest.Serve(t, paged)
	manifest := registry.PushChart("team/widget:1.0.0", widget1.Archive(t))
	registry.PushChart("team/widget:v2.0.0", charttest.New("widget", "v2.0.0").Archive(t))
	registry.PushChart("team/widget:3.0.0-rc.1_b7", charttest.New("widget", "3.0.0-rc.1+b7").Archive(t))
	registry.PushImage("team/widget:4.0.0", nil, map[string]string{"bin/widget": ""})
	for _, tag := range []string{"latest", "1", "1.0", "artifacthub.io", "sha256-" + manifest.Hex() + ".att"} {
		registry.PushChart("team/widget:"+tag, widget1.Archive(t))
	}
	got := readAll(t, model.Source{URL: registry.URL("team/widget")})
	wantReleases(t, got, "widget 1.0.0", "widget v2.0.0", "widget 3.0.0-rc.1+b7")
	wantProblems(t, got, "invalid-chart")
	r := got.Releases[0]
	if r.Digest != model.DigestOf(widget1.Archive(t)) || !slices.Equal(r.KnownAs, []model.Digest{manifest}) || r.Helm.Repository != registry.URL("team") || r.Helm.Chart != "widget" {
		t.Errorf("got %+v with %+v", r, r.Helm)
	}
	wantReleases(t, readAll(t, model.Source{URL: registry.URL("team/widget:3.0.0-rc.1+b7")}), "widget 3.0.0-rc.1+b7")
}

func TestHoldsCharts(t *testing.T) {
	registry := ocitest.Serve(t)
	registry.PushChart("widget:1.0.0", widget1.Archive(t))
	registry.PushCatalog("catalog:latest", nil)
	for ref, want := range map[string]bool{"widget": true, "widget:1.0.0": true, "catalog": false, "catalog:latest": false} {
		if got, err := helmrepo.HoldsCharts(t.Context(), sourcetest.Env(t, model.Source{URL: registry.URL(ref)})); err != nil || got != want {
			t.Errorf("%s: got %t, %v", ref, got, err)
		}
	}
}

func TestRegistryPoll(t *testing.T) {
	registry := ocitest.Serve(t)
	for minor := range 30 {
		registry.PushChart(fmt.Sprintf("widget:1.%d.0", minor), widget1.Archive(t))
	}
	address := registry.URL("widget")
	before := list(t, address, "")
	// The hour may turn between two polls, but not twice.
	if second := list(t, address, before.Cursor); !second.Unchanged {
		before = second
	}
	registry.Requests()
	if got, requests := list(t, address, before.Cursor), registry.Requests(); !got.Unchanged || len(requests) > 12 {
		t.Errorf("unchanged is %t, after %v", got.Unchanged, requests)
	}
	registry.PushChart("widget:1.29.0", widget2.Archive(t))
	registry.PushChart("widget:1.0.0", widget2.Archive(t))
	var changed []string
	for i, item := range list(t, address, before.Cursor).Items {
		if item.Stamp != before.Items[i].Stamp {
			changed = append(changed, item.Version)
		}
	}
	if !slices.Equal(changed, []string{"1.29.0", "1.0.0"}) {
		t.Errorf("changed: %v", changed)
	}
}

func TestRegistryAddressInAnIndex(t *testing.T) {
	registry, repo := ocitest.Serve(t), charttest.Serve(t, widget1, widget2)
	registry.PushChart("widget:1.0.0", widget1.Archive(t))
	manifest := registry.PushChart("widget:2.0.0", widget2.Archive(t))
	repo.SetFile("index.yaml", []byte(strings.NewReplacer(
		"widget-1.0.0.tgz", registry.URL("widget"),
		"widget-2.0.0.tgz", registry.URL("widget:2.0.0"),
		model.DigestOf(widget2.Archive(t)).Hex(), manifest.Hex(),
	).Replace(string(repo.File("index.yaml")))))
	got := readAll(t, model.Source{URL: repo.URL})
	wantReleases(t, got, "widget 1.0.0", "widget 2.0.0")
	wantProblems(t, got)
}

// tokenService admits the token that it gives for the login reader:secret.
func tokenService(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch user, password, _ := r.BasicAuth(); {
		case r.URL.Path == "/token" && user == "reader" && password == "secret":
			fmt.Fprint(w, `{"token": "granted"}`)
		case r.Header.Get("Authorization") == "Bearer granted":
			next.ServeHTTP(w, r)
		default:
			w.Header().Set("WWW-Authenticate", `Bearer realm="http://`+r.Host+`/token",service="test"`)
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
}

func TestRegistryLogins(t *testing.T) {
	registry := ocitest.Serve(t, tokenService)
	registry.PushChart("widget:1.0.0", widget1.Archive(t))
	config := fmt.Sprintf(`{"credsStore": "absent", "auths": {"https://%s/v2/": {"auth": %q}}}`, registry.Host, base64.StdEncoding.EncodeToString([]byte("reader:secret")))
	t.Setenv("PASSWORD", "secret")
	t.Setenv("TOKEN", "granted")
	t.Setenv("CONFIG", config)
	for _, auth := range []model.Auth{{Username: "reader", Password: "env:PASSWORD"}, {Token: "env:TOKEN"}, {DockerConfig: "env:CONFIG"}} {
		wantReleases(t, readAll(t, model.Source{URL: registry.URL("widget"), Auth: &auth}), "widget 1.0.0")
	}

	machine := t.TempDir()
	t.Setenv("DOCKER_CONFIG", machine)
	if err := os.WriteFile(filepath.Join(machine, "config.json"), bytes.ReplaceAll([]byte(config), []byte("credsStore"), []byte("other")), 0o600); err != nil {
		t.Fatal(err)
	}
	otherSource := model.Source{URL: ocitest.Serve(t).URL("widget"), Auth: &model.Auth{Username: "reader", Password: "env:PASSWORD"}}
	_, err := helmrepo.NewFinder(sourcetest.Env(t, otherSource)).Item(t.Context(), "oci://"+registry.Host, "widget", "1.0.0")
	if p := model.AsProblem(err, "", ""); p.Code != model.CodeUnauthorized {
		t.Errorf("with only the machine's login and another registry's, got %+v", p)
	}
}

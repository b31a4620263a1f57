package github_test

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
	"example.com/hubd/internal/source/github"
	"example.com/hubd/internal/source/github/githubtest"
	"example.com/hubd/internal/source/sourcetest"
)

type assets = map[string]string

func release(tag string) githubtest.Release {
	return githubtest.Release{Tag: tag, Assets: assets{"install.yaml": sourcetest.Manifest("widget", tag)}}
}

func read(t *testing.T, src model.Source) *source.Contents {
	t.Helper()
	return sourcetest.ReadAll(t, github.List, sourcetest.Env(t, src))
}

func TestReleases(t *testing.T) {
	server := githubtest.Serve(t)
	stable, candidate, draft := release("v1.0.0"), release("v1.1.0"), release("v2.0.0")
	stable.Notes, candidate.Prerelease, draft.Draft = "The first.", true, true
	binaries := githubtest.Release{Tag: "v0.9.0", Assets: assets{"widget.tar.gz": "x"}}
	address := server.Publish("Widget", stable, candidate, draft, binaries, release("nightly"))

	for _, url := range []string{address, strings.TrimSuffix(address, "/releases"), server.URL + "/api/v3/repos/example/Widget"} {
		c := read(t, model.Source{URL: url})
		sourcetest.Expect(t, c, "manifest/widget v1.0.0", "manifest/widget v1.1.0")
		r := c.Releases[0]
		got := fmt.Sprint(r.Changelog, "|", r.Description, "|", r.License, "|", r.Published.Year(), r.Prerelease, c.Releases[1].Prerelease)
		if want := "The first.|Runs Widget.|MIT|2026 false true"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		if r.Readme != model.DigestOf([]byte("# Widget")) || !strings.HasSuffix(r.Manifest.Files[0].URL, "/install.yaml") {
			t.Errorf("README %s, files %v", r.Readme, r.Manifest.Files)
		}
	}
}

func TestChoiceOfAssets(t *testing.T) {
	crd, controller, whole := sourcetest.CRD("widget"), sourcetest.Controller("widget", "1"), sourcetest.Manifest("widget", "1")
	const sample = "{apiVersion: example.com/v1, kind: Widget, metadata: {name: sample}}"
	for name, c := range map[string]struct {
		assets assets
		globs  []string
		want   string
	}{
		"install before variants": {assets{"a.yaml": whole, "install.yaml": whole, "install-ha.yaml": whole}, nil, "install.yaml"},
		"the shortest name":       {assets{"widget-openshift.yml": whole, "widget.yml": whole}, nil, "widget.yml"},
		"CRDs go first":           {assets{"a-operator.yaml": controller, "widget.crds.yaml": crd, "cr.yaml": sample}, nil, "widget.crds.yaml a-operator.yaml"},
		"no CRDs":                 {assets{"operator.yaml": controller}, nil, "operator.yaml"},
		"beside other YAML":       {assets{"a.yaml": "just: [text", "b.yaml": strings.Repeat("#", 5000), "widget.yaml": whole}, nil, "widget.yaml"},
		"named":                   {assets{"install.yaml": whole, "HA.json": whole}, []string{"ha.*"}, "HA.json"},
	} {
		t.Run(name, func(t *testing.T) {
			address := githubtest.Serve(t).Publish("widget", githubtest.Release{Tag: "1.0.0", Assets: c.assets})
			env := sourcetest.Env(t, model.Source{URL: address, Assets: c.globs})
			env.Limits.File = 4000
			contents := sourcetest.ReadAll(t, github.List, env)
			sourcetest.Expect(t, contents, "manifest/widget 1.0.0")
			var got []string
			for _, f := range contents.Releases[0].Manifest.Files {
				got = append(got, f.Path)
			}
			if strings.Join(got, " ") != c.want {
				t.Errorf("chose %v, want %s", got, c.want)
			}
		})
	}
}

func TestOneBadReleaseHidesNoOther(t *testing.T) {
	address := githubtest.Serve(t).Publish("widget", release("v1.0.0"),
		githubtest.Release{Tag: "v1.1.0", Assets: assets{"install.yaml": "kind: [broken"}},
		githubtest.Release{Tag: "v1.2.0", Assets: assets{"values.yaml": "replicas: 1"}})
	c := read(t, model.Source{URL: address})
	if len(c.Problems) != 2 || !strings.HasSuffix(c.Problems[0].Path, "/install.yaml") {
		t.Fatal(c.Problems)
	}
	sourcetest.Expect(t, c, "manifest/widget v1.0.0", "invalid-yaml "+c.Problems[0].Path, "nothing-found v1.2.0")
}

func TestMonorepoTags(t *testing.T) {
	address := githubtest.Serve(t).Publish("mono", release("widget/v1.0.0"), release("gadget/v2.0.0"), release("v3.0.0"))
	sourcetest.Expect(t, read(t, model.Source{URL: address, Tags: "widget/v*"}), "manifest/widget 1.0.0")
	sourcetest.Expect(t, read(t, model.Source{URL: address, Tags: "gizmo/v*"}), "nothing-found")
}

func TestPagesAndETags(t *testing.T) {
	server := githubtest.Serve(t)
	var address string
	for i := range 230 {
		address = server.Publish("widget", release(fmt.Sprintf("v1.%d.0", i)))
	}
	env := sourcetest.Env(t, model.Source{URL: address})
	first, err := github.List(t.Context(), env, "")
	if err != nil || len(first.Items) != 230 {
		t.Fatalf("%+v, %v", first, err)
	}
	server.Requests()
	second, err := github.List(t.Context(), env, first.Cursor)
	if err != nil {
		t.Fatal(err)
	}
	// Only at midnight is the repository asked for too.
	if got := server.Requests(); !slices.Equal(got[:3], slices.Repeat([]string{"304 releases"}, 3)) || second.Unchanged != (len(got) == 3) {
		t.Errorf("an unchanged poll made %v; unchanged is %t", got, second.Unchanged)
	}
}

func TestAssetThatArrivesLate(t *testing.T) {
	server := githubtest.Serve(t)
	env := sourcetest.Env(t, model.Source{URL: server.Publish("widget", release("v1.0.0"))})
	cursors := map[string]bool{}
	step := func(r githubtest.Release, want ...string) {
		t.Helper()
		server.Publish("widget", r)
		c := sourcetest.ReadAll(t, github.List, env)
		sourcetest.Expect(t, c, append(want, "manifest/widget v1.0.0")...)
		cursors[c.Cursor] = true
	}
	step(githubtest.Release{Tag: "v1.1.0"})
	step(githubtest.Release{Tag: "v1.1.0", Assets: assets{"install.yaml": ""}}, "nothing-found v1.1.0")
	step(release("v1.1.0"), "manifest/widget v1.1.0")
	if len(cursors) != 3 {
		t.Error("a poll would have missed a step")
	}
}

func TestRateLimits(t *testing.T) {
	reset := strconv.FormatInt(time.Now().Add(40*time.Minute).Unix(), 10)
	for name, c := range map[string]struct {
		status  int
		header  map[string]string
		message string
		wait    time.Duration
	}{
		"primary":          {403, map[string]string{"X-Ratelimit-Remaining": "0", "X-Ratelimit-Reset": reset}, "", 40 * time.Minute},
		"primary as 429":   {429, map[string]string{"X-Ratelimit-Remaining": "0", "X-Ratelimit-Reset": reset}, "", 40 * time.Minute},
		"secondary":        {403, map[string]string{"Retry-After": "600", "X-Ratelimit-Remaining": "9"}, "", 10 * time.Minute},
		"no time is given": {403, nil, "You have exceeded a secondary rate limit", time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			server := githubtest.Serve(t)
			server.Intercept = func(w http.ResponseWriter, _ *http.Request) bool {
				for key, value := range c.header {
					w.Header().Set(key, value)
				}
				w.WriteHeader(c.status)
				fmt.Fprintf(w, `{"message": %q}`, c.message)
				return true
			}
			env := sourcetest.Env(t, model.Source{URL: server.Publish("widget")})
			_, err := github.List(t.Context(), env, "")
			wait := time.Until(env.Client.PausedUntil())
			if p := model.AsProblem(err, "", ""); p.Code != model.CodeRateLimited || !p.Transient || wait > c.wait || wait < c.wait/2 {
				t.Errorf("got %v, and a wait of %s", err, wait)
			}
		})
	}
}

func TestLimitThatEndsBetweenPagesListsNothing(t *testing.T) {
	server := githubtest.Serve(t)
	var address string
	for i := range 101 {
		address = server.Publish("widget", release(fmt.Sprintf("v1.%d.0", i)))
	}
	server.Remaining = 1
	_, err := github.List(t.Context(), sourcetest.Env(t, model.Source{URL: address}), "")
	if err == nil || model.AsProblem(err, "", "").Code != model.CodeRateLimited {
		t.Error(err)
	}
}

func TestHalfServedReplyIsNotRemembered(t *testing.T) {
	for _, body := range []string{"", "null", `[{"tag_name": "v1`, "<html>"} {
		server := githubtest.Serve(t)
		env := sourcetest.Env(t, model.Source{URL: server.Publish("widget", release("v1.0.0"))})
		server.Intercept = func(w http.ResponseWriter, _ *http.Request) bool {
			w.Header().Set("ETag", `"half"`)
			_, _ = io.WriteString(w, body)
			return true
		}
		if _, err := github.List(t.Context(), env, ""); err == nil || !model.AsProblem(err, "", "").Transient {
			t.Errorf("%q gave %v", body, err)
		}
		server.Intercept = func(_ http.ResponseWriter, r *http.Request) bool {
			if r.Header.Get("If-None-Match") == `"half"` {
				t.Errorf("%q was kept", body)
			}
			return false
		}
		sourcetest.Expect(t, sourcetest.ReadAll(t, github.List, env), "manifest/widget v1.0.0")
	}
}

func TestPrivateRepository(t *testing.T) {
	server := githubtest.Serve(t)
	server.Token = "t0ken"
	src := model.Source{URL: server.Publish("widget", release("v1.0.0"))}
	if _, err := github.List(t.Context(), sourcetest.Env(t, src), ""); err == nil || model.AsProblem(err, "", "").Code != model.CodeNotFound {
		t.Errorf("without a token: %v", err)
	}
	t.Setenv("TOKEN", server.Token)
	src.Auth = &model.Auth{Token: "env:TOKEN"}
	c := read(t, src) // the asset's host refuses a request that carries the token
	sourcetest.Expect(t, c, "manifest/widget v1.0.0")
	if url := c.Releases[0].Manifest.Files[0].URL; url != "" {
		t.Errorf("users are sent to %s, which they cannot read", url)
	}
}

package helmrepo_test

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"example.com/hubd/internal/format/helm"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
	"example.com/hubd/internal/source/chart/charttest"
	"example.com/hubd/internal/source/helmrepo"
	"example.com/hubd/internal/source/ocitest"
	"example.com/hubd/internal/source/sourcetest"
	"example.com/hubd/internal/testenv"
)

func TestMain(m *testing.M) {
	helm.ServeIfWorker()
	os.Exit(m.Run())
}

var (
	widget1 = charttest.New("widget", "1.0.0")
	widget2 = charttest.New("widget", "2.0.0")
	gadget  = charttest.New("gadget", "v0.1.0+b1")
)

func readAll(t *testing.T, src model.Source) *source.Contents {
	t.Helper()
	return sourcetest.ReadAll(t, helmrepo.List, charttest.Env(t, src))
}

func list(t *testing.T, address, cursor string) *source.Listing {
	t.Helper()
	listing, err := helmrepo.List(t.Context(), sourcetest.Env(t, model.Source{URL: address}), cursor)
	if err != nil {
		t.Fatal(err)
	}
	return listing
}

func wantReleases(t *testing.T, got *source.Contents, want ...string) {
	t.Helper()
	var names []string
	for _, r := range got.Releases {
		names = append(names, r.Name+" "+r.Version)
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(names))); diff != "" {
		t.Fatalf("%s\nproblems: %v", diff, got.Problems)
	}
}

// wantProblems takes each problem's code, followed by " warning" and " transient" where they hold.
func wantProblems(t *testing.T, got *source.Contents, want ...string) {
	t.Helper()
	var kinds []string
	for _, p := range got.Problems {
		kinds = append(kinds, string(p.Code)+map[bool]string{true: " warning"}[p.Warning]+map[bool]string{true: " transient"}[p.Transient])
	}
	if diff := cmp.Diff(want, kinds, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s\nproblems: %v", diff, got.Problems)
	}
}

func TestCases(t *testing.T) {
	for _, name := range testenv.Cases(t, "helm") {
		t.Run(name, func(t *testing.T) {
			input, expect := testenv.Case(t, name)
			server := httptest.NewServer(http.StripPrefix("/sub/path", http.FileServer(http.Dir(input))))
			defer server.Close()
			got := readAll(t, model.Source{URL: server.URL + "/sub/path"})
			var want []string
			for _, p := range expect.Packages {
				for _, version := range p.Versions {
					want = append(want, p.Name+" "+version)
				}
			}
			wantReleases(t, got, want...)
			if n := len(got.Problems); n < expect.ProblemsAtLeast || n > 0 && expect.ProblemsAtLeast == 0 {
				t.Errorf("want %d problems, got %v", expect.ProblemsAtLeast, got.Problems)
			}
		})
	}
}

func TestRepositoryAddressForms(t *testing.T) {
	repo := charttest.Serve(t, gadget)
	for _, suffix := range []string{"", "/", "/index.yaml", "?key=secret"} {
		got := readAll(t, model.Source{URL: repo.URL + suffix})
		wantReleases(t, got, "gadget v0.1.0+b1")
		if r := got.Releases[0]; r.Helm.Repository != repo.URL || r.Helm.Version != gadget.Version || r.Published.Year() != 2024 {
			t.Errorf("%s: got %+v, published %s", suffix, r.Helm, r.Published)
		}
	}
}

func TestLoginAndQueryStayWithTheRepository(t *testing.T) {
	elsewhere := charttest.Serve(t, widget2)
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" || r.URL.RawQuery != "" {
			t.Errorf("another host got %s with %q", r.URL, r.Header.Get("Authorization"))
		}
		elsewhere.ServeHTTP(w, r)
	}))
	defer other.Close()
	repo := charttest.Serve(t, widget1, widget2)
	repo.SetFile("index.yaml", bytes.Replace(repo.File("index.yaml"), []byte("widget-2"), []byte(other.URL+"/charts/widget-2"), 1))
	private := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer secret" || r.URL.RawQuery != "sig=a%2Fb" {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		repo.ServeHTTP(w, r)
	}))
	defer private.Close()
	t.Setenv("TOKEN", "secret")
	wantReleases(t, readAll(t, model.Source{URL: private.URL + "/charts?sig=a%2Fb", Auth: &model.Auth{Token: "env:TOKEN"}}), "widget 1.0.0", "widget 2.0.0")
}

func TestWorkFollowsChange(t *testing.T) {
	repo := charttest.Serve(t, widget1, widget2, gadget)
	got := readAll(t, model.Source{URL: repo.URL, Exclude: []string{"gad*"}})
	wantReleases(t, got, "widget 1.0.0", "widget 2.0.0")
	if requests := repo.Requests(); slices.ContainsFunc(requests, func(r string) bool { return strings.HasPrefix(r, "gadget") || r == "widget-1.0.0.tgz.prov" }) {
		t.Errorf("needless requests among %v", requests)
	}
	if !list(t, repo.URL, got.Cursor).Unchanged {
		t.Error("an unchanged index is listed again")
	}
	before := list(t, repo.URL, "")
	repo.Publish(widget2.With("README.md", "rebuilt"))
	repo.SetFile("index.yaml", bytes.ReplaceAll(repo.File("index.yaml"), []byte("2024"), []byte("2025")))
	for i, item := range list(t, repo.URL, before.Cursor).Items {
		if changed := item.Stamp != before.Items[i].Stamp; changed != (item.Key == "widget/2.0.0") {
			t.Errorf("%s: changed is %t", item.Key, changed)
		}
	}
}

func TestCutIndexWithdrawsNothing(t *testing.T) {
	repo := charttest.Serve(t, widget1, widget2, gadget)
	whole := repo.File("index.yaml")
	env := sourcetest.Env(t, model.Source{URL: repo.URL})
	for _, cursor := range []string{"", list(t, repo.URL, "").Cursor} {
		for length := range len(whole) {
			repo.SetFile("index.yaml", whole[:length])
			if listing, err := helmrepo.List(t.Context(), env, cursor); err == nil && !listing.Partial && len(listing.Items) < 3 {
				t.Fatalf("this counts as whole:\n%s", whole[:length])
			}
		}
	}
}

func TestHandwrittenIndexIsWhole(t *testing.T) {
	const index = "entries:\n  widget:\n  - {version: 1.0.0, urls: [widget-1.0.0.tgz]}\n"
	repo := charttest.Serve(t)
	generated := list(t, repo.URL, "").Cursor
	repo.SetFile("index.yaml", []byte(index))
	if list(t, repo.URL, "").Partial || !list(t, repo.URL, generated).Partial {
		t.Error("an index without generated is cut short if, and only if, it had one before")
	}
}

func TestIndexAndArchivesDisagree(t *testing.T) {
	rebuilt := widget1.With("README.md", "rebuilt")
	editIndex := func(old, replacement string) func(*charttest.Repository) {
		return func(r *charttest.Repository) {
			r.SetFile("index.yaml", bytes.Replace(r.File("index.yaml"), []byte(old), []byte(replacement), 1))
		}
	}
	serve := func(data []byte) func(*charttest.Repository) {
		return func(r *charttest.Repository) { r.SetFile("widget-1.0.0.tgz", data) }
	}
	const twice = "  - {version: 1.0.0, urls: [widget-1.0.0.tgz], digest: %s}\ngenerated"
	for name, test := range map[string]struct {
		change   func(*charttest.Repository)
		releases []string
		problems []string
	}{
		"rebuilt":       {serve(rebuilt.Archive(t)), []string{"widget 1.0.0"}, []string{"digest-mismatch warning transient"}},
		"missing":       {serve(nil), nil, []string{"not-found transient"}},
		"a web page":    {serve([]byte("<html>")), nil, []string{"invalid-chart transient"}},
		"no address":    {editIndex("urls:", "other:"), nil, []string{"invalid-index"}},
		"a local file":  {editIndex("- widget-1", "- file:///widget-1"), nil, []string{"address-refused"}},
		"other version": {editIndex("version: 1.0.0", "version: 1.0.1"), []string{"widget 1.0.0"}, []string{"invalid-chart warning"}},
		"twice":         {editIndex("generated", fmt.Sprintf(twice, model.DigestOf(widget1.Archive(t)).Hex())), []string{"widget 1.0.0"}, nil},
		"twice, unlike": {editIndex("generated", fmt.Sprintf(twice, "other")), []string{"widget 1.0.0"}, []string{"duplicate-version"}},
	} {
		t.Run(name, func(t *testing.T) {
			repo := charttest.Serve(t, widget1)
			test.change(repo)
			got := readAll(t, model.Source{URL: repo.URL})
			wantReleases(t, got, test.releases...)
			wantProblems(t, got, test.problems...)
			if n := len(list(t, repo.URL, "").Items); n != 1 {
				t.Errorf("the entry has %d keys", n)
			}
			if name == "rebuilt" && !slices.Equal(got.Releases[0].KnownAs, []model.Digest{model.DigestOf(widget1.Archive(t))}) {
				t.Errorf("known as %v", got.Releases[0].KnownAs)
			}
		})
	}
}

func TestFinder(t *testing.T) {
	repo, registry := charttest.Serve(t, widget1, gadget), ocitest.Serve(t)
	registry.PushChart("charts/gadget:v0.1.0_b1", gadget.Archive(t))
	finder := helmrepo.NewFinder(charttest.Env(t, model.Source{}))
	for _, repository := range []string{repo.URL, registry.URL("charts")} {
		item, err := finder.Item(t.Context(), repository+"/", "gadget", "0.1.0+b1")
		if err != nil {
			t.Fatal(err)
		}
		got, err := item.Read(t.Context())
		if err != nil || len(got.Problems) > 0 || got.Release.Helm.Repository != repository || got.Release.Helm.Version != gadget.Version {
			t.Errorf("got %+v, %v", got, err)
		}
		_, err = finder.Item(t.Context(), repository, "gadget", "9.0.0")
		if p := model.AsProblem(err, "", ""); p.Code != model.CodeNotFound || !p.Transient {
			t.Errorf("an absent version gives %+v", p)
		}
	}
	if requests := repo.Requests(); slices.Contains(requests[1:], "index.yaml") {
		t.Errorf("the index is fetched again: %v", requests)
	}
}

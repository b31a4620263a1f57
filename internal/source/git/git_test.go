package git_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/hubd/internal/format/helm"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
	"example.com/hubd/internal/source/chart/charttest"
	"example.com/hubd/internal/source/git"
	"example.com/hubd/internal/source/git/gittest"
	"example.com/hubd/internal/source/sourcetest"
)

type files = sourcetest.Files

var (
	bundle, chart, manifest = sourcetest.Bundle, sourcetest.Chart, sourcetest.Manifest
	merge, expect           = sourcetest.Merge, sourcetest.Expect
)

func TestMain(m *testing.M) {
	helm.ServeIfWorker()
	m.Run()
}

func read(t *testing.T, src model.Source) *source.Contents {
	t.Helper()
	return sourcetest.ReadAll(t, git.List, charttest.Env(t, src))
}

func failure(t *testing.T, env *source.Env) model.Problem {
	t.Helper()
	_, err := source.ReadAll(t.Context(), git.List, env)
	if err == nil {
		t.Fatal("the source was listed")
	}
	return model.AsProblem(err, "", "")
}

func release(repo *gittest.Repo, tag string, content files) {
	repo.Commit(content)
	repo.Tag(tag)
}

func TestBranchFollowsItsCommits(t *testing.T) {
	for _, transport := range []string{"http", "http with a filter", "file", "file with a filter"} {
		t.Run(transport, func(t *testing.T) {
			repo := gittest.New(t)
			if strings.HasSuffix(transport, "filter") {
				repo.AllowFilter()
			}
			src := model.Source{URL: repo.URL, Path: "operators"}
			if strings.HasPrefix(transport, "file") {
				src.URL = repo.FileURL()
			}
			env := sourcetest.Env(t, src)
			repo.Commit(merge(bundle("operators/widget/1.0.0", "widget", "1.0.0"), bundle("elsewhere", "gadget", "1.0.0")))
			first := sourcetest.ReadAll(t, git.List, env)
			expect(t, first, "olm/widget 1.0.0")

			before := repo.Requests.Load()
			if listing, err := git.List(t.Context(), env, first.Cursor); err != nil || !listing.Unchanged || repo.Requests.Load() > before+1 {
				t.Fatalf("an unchanged poll gave %+v, %v, in %d requests", listing, err, repo.Requests.Load()-before)
			}

			repo.Commit(bundle("operators/widget/1.1.0", "widget", "1.1.0"))
			expect(t, sourcetest.ReadAll(t, git.List, env), "olm/widget 1.0.0", "olm/widget 1.1.0")

			repo.Git("reset", "--hard", "HEAD^") // as a forced push does
			expect(t, sourcetest.ReadAll(t, git.List, env), "olm/widget 1.0.0")
		})
	}
}

func TestTagsAreReleases(t *testing.T) {
	repo := gittest.New(t)
	at := func(version string) files {
		return merge(bundle("bundle", "widget", version), chart("charts/widget", "widget", version), files{"dist/install.yaml": manifest("widget", version)})
	}
	release(repo, "v0.1.0", files{"README.md": "Nothing to install yet."})
	release(repo, "v1.0.0", bundle("bundle", "widget", "1.0.0"))
	release(repo, "v1.1.0", at("1.1.0"))
	repo.Git("tag", "v1")
	release(repo, "v1.2.0", merge(at("1.2.0"), files{"bundle/manifests/csv.yaml": "kind: [broken"}))
	repo.Commit(at("2.0.0-dev"))

	expect(t, read(t, model.Source{URL: repo.URL}),
		"olm/widget 1.0.0", "olm/widget 1.1.0", "invalid-yaml v1.2.0:bundle/manifests/csv.yaml",
		"helm/widget 1.1.0", "helm/widget 1.2.0", "manifest/repo v1.1.0", "manifest/repo v1.2.0")
	expect(t, read(t, model.Source{URL: repo.URL, Path: "dist/install.yaml"}), "manifest/repo v1.1.0", "manifest/repo v1.2.0")
	expect(t, read(t, model.Source{URL: repo.URL, Ref: "main"}), "olm/widget 2.0.0-dev", "helm/widget 2.0.0-dev", "manifest/widget 2.0.0-dev")
	for _, ref := range []string{"v1.0.0", repo.Git("rev-parse", "v1.0.0^{commit}")} {
		expect(t, read(t, model.Source{URL: repo.URL, Ref: ref}), "olm/widget 1.0.0")
	}
}

func TestMovedTagIsReadAgain(t *testing.T) {
	repo := gittest.New(t)
	env := sourcetest.Env(t, model.Source{URL: repo.URL})
	release(repo, "v1.0.0", files{"install.yaml": manifest("widget", "1.0.0")})
	first := sourcetest.ReadAll(t, git.List, env)
	changed := manifest("widget", "1.0.0") + "# Mended.\n"
	release(repo, "v1.0.0", files{"install.yaml": changed})
	if second := sourcetest.ReadAll(t, git.List, env); second.Cursor == first.Cursor || second.Releases[0].Digest != model.DigestOf([]byte(changed)) {
		t.Errorf("the release is still %s", second.Releases[0].Digest)
	}
}

func TestMonorepo(t *testing.T) {
	repo := gittest.New(t)
	release(repo, "widget/v1.0.0", files{"widget/install.yaml": manifest("widget", "1.0.0"), "gadget/install.yaml": manifest("gadget", "0.1.0")})
	release(repo, "gadget/v3.0.0", files{"gadget/install.yaml": manifest("gadget", "3.0.0")})
	expect(t, read(t, model.Source{URL: repo.URL, Path: "widget", Tags: "widget/v*"}), "manifest/widget 1.0.0")
	expect(t, read(t, model.Source{URL: repo.URL, Path: "gadget", Tags: "gadget/v*"}), "manifest/gadget 3.0.0")
	expect(t, read(t, model.Source{URL: repo.URL, Tags: "gizmo/v*"}), "nothing-found .")
	expect(t, read(t, model.Source{URL: repo.URL, Tags: "widget/v*"}), "manifest/widget 1.0.0")
	if r := read(t, model.Source{URL: repo.URL, Tags: "widget/v*"}).Releases[0]; r.CRDs[0].Name != "widgets.example.com" {
		t.Errorf("widget's tag released %s", r.CRDs[0].Name)
	}
}

func TestOneTagReleasesEachOperatorOfAMonorepo(t *testing.T) {
	repo := gittest.New(t)
	release(repo, "v1.0.0", files{
		"README.md":                             "# All",
		"operators/widget/README.md":            "# Widget",
		"operators/widget/dist/install.yaml":    manifest("widget-controller-manager", "1.0.0"),
		"operators/widget/dist/ha/install.yaml": manifest("widget-controller-manager", "1.0.0") + "# A variant.\n",
		"operators/gadget/deploy/all.yaml":      manifest("gadget-operator", "1.0.0"),
	})
	c := read(t, model.Source{URL: repo.URL})
	expect(t, c, "manifest/gadget v1.0.0", "manifest/widget v1.0.0")
	if gadget, widget := c.Releases[0], c.Releases[1]; gadget.Readme != "" || widget.Readme != model.DigestOf([]byte("# Widget")) {
		t.Errorf("the READMEs are %q and %q", gadget.Readme, widget.Readme)
	}
	expect(t, read(t, model.Source{URL: repo.URL, Path: "operators/gadget"}), "manifest/gadget v1.0.0")
}

func TestATagReleasesOnlyWhatIsItsOwn(t *testing.T) {
	repo := gittest.New(t)
	own := manifest("repo-operator", "1.0.0")
	release(repo, "v1.0.0", files{"issuer/install.yaml": manifest("issuer", "7.0.0"), "releases/repo-1.0.0.yaml": own})
	release(repo, "v1.1.0", nil)
	c := read(t, model.Source{URL: repo.URL, Tags: "v*"})
	expect(t, c, "manifest/repo 1.0.0")
	if c.Releases[0].Digest != model.DigestOf([]byte(own)) {
		t.Errorf("it has the images %v", c.Releases[0].Images)
	}
}

func TestAPinnedDependencyIsNoRelease(t *testing.T) {
	repo := gittest.New(t)
	release(repo, "v1.0.0", files{"deploy/operator.yaml": manifest("repo", "1.0.0"), "deploy/issuer-v7.0.0.yaml": manifest("issuer", "7.0.0")})
	expect(t, read(t, model.Source{URL: repo.URL}), "manifest/repo v1.0.0")
}

func TestFlavoursOfABundleAreNotVersionsSideBySide(t *testing.T) {
	repo := gittest.New(t)
	for _, version := range []string{"1.0.0", "1.1.0"} {
		release(repo, "v"+version, merge(bundle("bundle/community", "widget", version), bundle("bundle/openshift", "widget-certified", version)))
	}
	expect(t, read(t, model.Source{URL: repo.URL}), "olm/widget 1.0.0", "olm/widget 1.1.0", "olm/widget-certified 1.0.0", "olm/widget-certified 1.1.0")

	repo.Commit(bundle("bundle/widget-0.9.0", "widget", "0.9.0"))
	expect(t, read(t, model.Source{URL: repo.URL}), "olm/widget 0.9.0", "olm/widget 1.1.0", "olm/widget-certified 1.1.0")
}

func TestVersionsSideBySideWinOverTags(t *testing.T) {
	repo := gittest.New(t)
	release(repo, "v1.0.0", bundle("widget/1.0.0", "widget", "1.0.0"))
	repo.Commit(bundle("widget/1.1.0", "widget", "1.1.0"))
	expect(t, read(t, model.Source{URL: repo.URL}), "olm/widget 1.0.0", "olm/widget 1.1.0")
}

const channelFile = `apiVersion: hubd/v1
kind: Operator
name: widget
readme: README.md
install:
  manifest: {path: "deploy/widget-${version}.yaml"}
  helm: {path: chart, tags: "chart-*"}
  olm: {bundle: bundle}
`

func TestChannelFileSpeaksForEarlierTags(t *testing.T) {
	repo := gittest.New(t)
	release(repo, "v1.0.0", files{"deploy/widget-1.0.0.yaml": manifest("widget", "1.0.0")})
	release(repo, "v1.1.0", merge(bundle("bundle", "widget-community", "1.1.0"), files{"deploy/widget-1.1.0.yaml": manifest("widget", "1.1.0")}))
	release(repo, "chart-0.2.0", chart("chart", "widget-chart", "0.2.1"))
	repo.Commit(files{"hubd.yaml": channelFile, "README.md": "# Widget"})
	c := read(t, model.Source{URL: repo.URL})
	expect(t, c, "manifest/widget 1.0.0", "manifest/widget 1.1.0", "olm/widget 1.1.0", "helm/widget 0.2.1")
	for _, r := range c.Releases {
		if r.Readme != model.DigestOf([]byte("# Widget")) || r.OLM != nil && r.OLM.Package != "widget-community" {
			t.Errorf("%s %s: README %q, %+v", r.Method, r.Version, r.Readme, r.OLM)
		}
	}

	repo.Commit(files{"hubd.yaml": strings.Replace(channelFile, "install", "instal", 1)})
	expect(t, read(t, model.Source{URL: repo.URL}), "unknown-field hubd.yaml", "invalid-field hubd.yaml", "partial")
}

func TestOnlyWhatIsNeededIsFetched(t *testing.T) {
	for name, own := range map[string]files{"with hubd.yaml": {"hubd.yaml": channelFile}, "without": nil} {
		t.Run(name, func(t *testing.T) {
			repo := gittest.New(t)
			repo.AllowFilter()
			var want []string
			for i := range 12 {
				version := fmt.Sprintf("1.%d.0", i)
				repo.Remove("deploy")
				release(repo, "v"+version, merge(own, files{
					"deploy/widget-" + version + ".yaml": manifest("widget", version), "README.md": "# Widget", "deploy/README.md": version,
					"logo.png": "large " + version, "test/data.yaml": "large " + version,
				}))
				want = append(want, "manifest/widget "+version)
			}
			repo.Remove("deploy")
			repo.Commit(nil)
			env := sourcetest.Env(t, model.Source{URL: repo.URL, Tags: "v*"})
			if c := sourcetest.ReadAll(t, git.List, env); len(c.Releases) != len(want) || len(c.Problems) > 0 {
				t.Fatal(len(c.Releases), c.Problems)
			}
			if requests := repo.Requests.Load(); requests > 20 {
				t.Errorf("it took %d requests", requests)
			}
			kept := repo.Git("--git-dir="+filepath.Join(env.CacheDir, "clone.git"), "cat-file", "--batch-all-objects", "--batch")
			if strings.Contains(kept, "large 1.") || !strings.Contains(kept, "kind: Deployment") {
				t.Error("the clone holds files that no release has")
			}
		})
	}
}

func TestLinksWithinTheRepositoryAreFollowed(t *testing.T) {
	repo := gittest.New(t)
	repo.AllowFilter()
	repo.Write(merge(chart("chart", "widget", "1.0.0"), files{"config/crds/gadget.yaml": sourcetest.CRD("gadget"), "README.md": "# Widget"}))
	for link, target := range map[string]string{"chart/crds": "../config/crds", "chart/README.md": "../README.md", "chart/values.yaml": "/etc/hostname"} {
		if err := os.Symlink(target, filepath.Join(repo.Dir, link)); err != nil {
			t.Fatal(err)
		}
	}
	repo.Commit(nil)
	c := read(t, model.Source{URL: repo.URL})
	expect(t, c, "link-refused chart/values.yaml", "helm/widget 1.0.0")
	if r := c.Releases[0]; len(r.CRDs) != 2 || r.Readme != model.DigestOf([]byte("# Widget")) || r.Helm.Values != "" {
		t.Errorf("CRDs %v, README %q, values %q", r.CRDs, r.Readme, r.Helm.Values)
	}
}

func TestLargeFileCostsItsRelease(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit(merge(bundle("1.0.0", "widget", "1.0.0"), bundle("1.1.0", "widget", "1.1.0"), files{"1.0.0/manifests/crd.yaml": strings.Repeat("#\n", 3000)}))
	env := sourcetest.Env(t, model.Source{URL: repo.URL})
	env.Limits.File = 4000
	expect(t, sourcetest.ReadAll(t, git.List, env), "too-large 1.0.0/manifests/crd.yaml", "olm/widget 1.1.0")
}

func TestDamagedCloneIsMadeAgain(t *testing.T) {
	for _, pattern := range []string{"HEAD", "objects/pack/*.pack", "objects/pack/*.idx", "refs/hubd/*", "shallow"} {
		repo := gittest.New(t)
		repo.Commit(bundle("1.0.0", "widget", "1.0.0"))
		env := sourcetest.Env(t, model.Source{URL: repo.URL})
		sourcetest.ReadAll(t, git.List, env)
		paths, _ := filepath.Glob(filepath.Join(env.CacheDir, "clone.git", pattern))
		if len(paths) == 0 {
			t.Fatal("the clone has no ", pattern)
		}
		for _, path := range paths {
			sourcetest.Write(t, "/", files{path + ".new": "damaged"})
			if err := os.Rename(path+".new", path); err != nil {
				t.Fatal(err)
			}
		}
		repo.Commit(bundle("1.1.0", "widget", "1.1.0"))
		expect(t, sourcetest.ReadAll(t, git.List, env), "olm/widget 1.0.0", "olm/widget 1.1.0")
	}
}

func TestWrongSettings(t *testing.T) {
	repo := gittest.New(t)
	check := func(src model.Source, want string) {
		t.Helper()
		if got := failure(t, sourcetest.Env(t, src)).Error(); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	check(model.Source{URL: repo.URL}, "the repository has no commit")
	repo.Commit(bundle("bundle", "widget", "1.0.0"))
	check(model.Source{URL: repo.URL, Ref: "mian"}, `no branch or tag "mian" (did you mean "main"?)`)
	check(model.Source{URL: repo.URL, Path: "bundles"}, "bundles: the source has no such folder")
	check(model.Source{URL: repo.URL + "x"}, "404 Not Found")

	missing := t.TempDir()
	if got := failure(t, sourcetest.Env(t, model.Source{URL: "file://" + missing})).Error(); strings.Contains(got, missing) {
		t.Errorf("the problem shows a place on the hub's machine: %s", got)
	}
	stranger := sourcetest.Env(t, model.Source{URL: repo.FileURL()})
	stranger.Source.Curated = false
	if p := failure(t, stranger); p.Code != model.CodeAddressRefused {
		t.Errorf("a registered file:// source gave %v", p)
	}
}

package export_test

import (
	"encoding/json"
	"errors"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"example.com/hubd/internal/export/folder"
	"example.com/hubd/internal/hub"
	"example.com/hubd/internal/hubtest"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/site/sitetest"
)

func TestMain(m *testing.M) { os.Exit(hubtest.Main(m)) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// host serves a new folder as a static host would, below a path.
func host(t *testing.T) (out, address string) {
	root := t.TempDir()
	web := httptest.NewServer(http.FileServer(http.Dir(root)))
	t.Cleanup(web.Close)
	return filepath.Join(root, "some", "path"), web.URL + "/some/path"
}

func export(t *testing.T, h *sitetest.Hub, out, baseURL string) folder.Report {
	t.Helper()
	report, err := h.Export(t.Context(), out, baseURL)
	must(t, errors.Join(append(report.Skipped, err)...))
	return report
}

// read returns an export's files by their paths.
func read(t *testing.T, out string) map[string]string {
	files := map[string]string{}
	must(t, filepath.WalkDir(out, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		files[strings.TrimPrefix(path, out)] = string(content)
		return err
	}))
	return files
}

func TestEveryLinkHoldsUnderAnyPath(t *testing.T) {
	h := sitetest.NewHub(t, hubtest.Options{})
	out, address := host(t)
	export(t, h, out, "")
	pages, files := sitetest.Crawl(t, address+"/"), read(t, out)
	for path := range files {
		if strings.HasSuffix(path, ".html") && path != "/404.html" && pages[strings.TrimSuffix(path[1:], "index.html")] == nil &&
			pages[strings.ReplaceAll(path[1:], "+", "%2B")] == nil {
			t.Errorf("no link leads to %s", path)
		}
	}
	pages["operators/cache-operator/"].Shows(t, "helm upgrade --install", "Replace https://this-site.invalid with the address of this site")
	pages["operators/cache-operator/cache/manifest/cache-operator/versions.html"].Shows(t, "2.0.0 latest breaking", "1.1.0 safe")
	pages["operators/hostile/hard/olm/hostile.html"].Shows(t, sitetest.Attack)
	for path, content := range files {
		if strings.HasPrefix(path, "/icons/") && strings.Contains(content, "pwned") {
			t.Errorf("%s is not sanitised", path)
		}
	}
}

func TestStepsFetchOnlyWhatTheExportHolds(t *testing.T) {
	const liveURL = "https://live.example.com"
	h := sitetest.NewHub(t, hubtest.Options{Configure: func(_ *hub.Config, serving *hub.ServeConfig, _ string) { serving.BaseURL = liveURL }})
	sitetest.Get(t, h.URL+"/operators/queue-operator").Shows(t, "CatalogSource")
	out, address := host(t)
	export(t, h, out, address+"/")

	fetched := map[string]bool{}
	for path, content := range read(t, out) {
		if strings.Contains(content, "live.example.com") || strings.Contains(content, "this-site.invalid") || strings.HasSuffix(path, "/install.json") && strings.Contains(content, "CatalogSource") {
			t.Errorf("%s relies on another host", path)
		}
		if strings.HasSuffix(path, "/install.json") {
			for _, url := range regexp.MustCompile(regexp.QuoteMeta(address)+`[^\s'"\\]+`).FindAllString(content, -1) {
				fetched[url] = true
			}
		}
	}
	endings := map[string]bool{}
	for url := range fetched {
		static, live := sitetest.Get(t, url), sitetest.Get(t, h.URL+strings.TrimPrefix(url, address))
		if endings[filepath.Ext(url)] = true; static.Status != http.StatusOK || static.Body != live.Body {
			t.Errorf("%s answers %d, or not as the hub does", url, static.Status)
		}
	}
	if !endings[".tgz"] || !endings[".yaml"] {
		t.Errorf("the steps fetch only %v", fetched)
	}
	if sitemap := sitetest.Get(t, address+"/sitemap.xml").Body; !strings.Contains(sitemap, address+"/operators/giant/<") {
		t.Errorf("the sitemap is %s", sitemap)
	}
}

func TestTheAPIsFilesAreItsReplies(t *testing.T) {
	h := sitetest.NewHub(t, hubtest.Options{})
	out, _ := host(t)
	export(t, h, out, h.URL)
	compared := 0
	for path, content := range read(t, out) {
		route, isJSON := strings.CutSuffix(strings.TrimPrefix(path, model.APIPrefix), ".json")
		if !strings.HasPrefix(path, model.APIPrefix) || !isJSON || strings.HasPrefix(route, "/files/") {
			continue
		}
		var got any
		must(t, json.Unmarshal([]byte(content), &got))
		if compared++; !reflect.DeepEqual(got, hubtest.JSON[any](h.Hub, route)) {
			t.Errorf("%s differs from the hub's reply", path)
		}
	}
	if compared < 60 {
		t.Errorf("only %d replies are exported", compared)
	}
}

func TestASecondRunEqualsAFreshOne(t *testing.T) {
	h := sitetest.NewHub(t, hubtest.Options{})
	out, _ := host(t)
	first := export(t, h, out, "")
	if again := export(t, h, out, ""); again.Written+again.Removed != 0 {
		t.Errorf("with no change: %+v", again)
	}
	for what, change := range map[string]func(){
		"a new release": func() {
			must(t, os.CopyFS(h.Dir+"/charts/backup-operator/0.5.0", os.DirFS(h.Dir+"/charts/backup-operator/0.4.0")))
			hubtest.WriteFiles(t, h.Dir, map[string]string{"charts/backup-operator/0.5.0/Chart.yaml": "{apiVersion: v2, name: backup-operator, version: 0.5.0}"})
		},
		"a withdrawal": func() { must(t, os.RemoveAll(h.Dir+"/bundles/queue-operator/0.9.0")) },
		"a change in a channel file": func() {
			text, err := os.ReadFile(h.Dir + "/dns-operator/hubd.yaml")
			must(t, err)
			hubtest.WriteFiles(t, h.Dir, map[string]string{"dns-operator/hubd.yaml": strings.Replace(string(text), "license: MIT", "license: ISC", 1)})
		},
	} {
		change()
		h.Sync()
		if second := export(t, h, out, ""); second.Written == 0 || second.Written > first.Written/3 {
			t.Errorf("after %s, wrote %d of %d files", what, second.Written, second.Files)
		}
		fresh, _ := host(t)
		export(t, h, fresh, "")
		got, want := read(t, out), read(t, fresh)
		for path := range want {
			if got[path] != want[path] || len(got) != len(want) {
				t.Fatalf("after %s, %s differs from a fresh export's; %d files against %d", what, path, len(got), len(want))
			}
		}
	}
}

func TestARestrictedSourceLeavesNoTrace(t *testing.T) {
	h := sitetest.NewHub(t, hubtest.Options{Configure: func(config *hub.Config, serving *hub.ServeConfig, _ string) {
		config.Publishing.AdminToken, serving.Access.TokensOnly = strings.Repeat("secret", 8), true
	}})
	out, _ := host(t)
	trace := regexp.MustCompile(`(?i)queue.(operator|example)|broker|sources/bundles|"bundles"`)
	traces := func() (paths []string) {
		for path, content := range read(t, out) {
			if trace.MatchString(path + content) {
				paths = append(paths, path)
			}
		}
		return paths
	}
	if export(t, h, out, ""); len(traces()) == 0 {
		t.Fatal("the open source is not exported")
	}
	for i, source := range h.Settings.Sources {
		if source.Name == "bundles" {
			h.Settings.Sources[i].Auth = &model.Auth{Token: "env:TOKEN"}
		}
	}
	h.Apply(h.Settings)
	if _, err := h.Catalog.View().Operator("queue-operator"); err != nil {
		t.Fatalf("the private hub should show it: %v", err)
	}
	if export(t, h, out, ""); len(traces()) > 0 {
		t.Errorf("the restricted source shows in %v", traces())
	}
}

func TestMistakesAreRefused(t *testing.T) {
	var dataDir string
	h := sitetest.NewHub(t, hubtest.Options{Configure: func(config *hub.Config, _ *hub.ServeConfig, _ string) { dataDir = config.DataDir }})
	out, _ := host(t)
	files := export(t, h, out, "").Files
	for want, attempt := range map[string]func() (folder.Report, error){
		"holds the data folder":  func() (folder.Report, error) { return h.Export(t.Context(), dataDir, "") },
		"not an earlier export":  func() (folder.Report, error) { return h.Export(t.Context(), h.Dir, "") },
		"the base URL":           func() (folder.Report, error) { return h.Export(t.Context(), out, "example.com") },
		"has never had a source": func() (folder.Report, error) { return hubtest.New(t).Export(t.Context(), out, "") },
	} {
		if _, err := attempt(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	if left := len(read(t, out)); left != files+1 {
		t.Errorf("%d of %d files are left", left, files)
	}
}

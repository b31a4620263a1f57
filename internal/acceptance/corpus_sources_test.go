//go:build corpus

package acceptance

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source/git/gittest"
	"example.com/hubd/internal/source/github/githubtest"
	"example.com/hubd/internal/source/sourcetest"
	"example.com/hubd/internal/testenv"
)

// spotahome holds a second chart named redis-operator, so it gets its own repository.
const spotahome = "spotahome-redis-operator"

// A servedCorpus is all of the corpus, published on loopback as its owners publish it.
type servedCorpus struct {
	sources []model.Source // with no kind, so that each is detected
	// charts holds the rows of helm.tsv that helm package takes, by source.
	charts map[string][]map[string]string
	// manifests holds each operator's files by version.
	manifests map[string]map[string]string
}

func serveCorpus(t *testing.T) *servedCorpus {
	c := &servedCorpus{charts: map[string][]map[string]string{}, manifests: map[string]map[string]string{}}
	root := t.TempDir()
	web := httptest.NewServer(http.FileServer(http.Dir(root)))
	t.Cleanup(web.Close)

	bundles := gittest.Over(t, testenv.Corpus(t, "olm-bundles-1"))
	// Straight into one pack, with no search for deltas: that would take longer than all the rest.
	bundles.Git("config", "core.bigFileThreshold", "1")
	bundles.Git("config", "core.compression", "1")
	bundles.Commit(nil)
	c.sources = []model.Source{
		{Name: "olm", URL: bundles.URL},
		{Name: "legacy", URL: testenv.Corpus(t, "olm-legacy")},
		{Name: "catalog", URL: testenv.Corpus(t, "olm-catalog")},
	}
	c.publishCharts(t, root, web.URL)
	c.publishManifests(t, root, web.URL)
	return c
}

func (c *servedCorpus) publishCharts(t *testing.T, root, url string) {
	helm, charts := testenv.Tool(t, "helm4"), testenv.Corpus(t, "helm-charts")
	for _, row := range testenv.Truth(t, "helm.tsv") {
		source := "helm"
		if strings.HasPrefix(row["path"], spotahome) {
			source = spotahome
		}
		output, err := exec.Command(helm, "package", filepath.Join(charts, row["path"]), "--destination", filepath.Join(root, source)).CombinedOutput()
		if err == nil {
			c.charts[source] = append(c.charts[source], row)
		} else if row["crds"] != "render-failed" {
			t.Fatalf("helm package %s: %s", row["path"], output)
		}
	}
	for _, source := range []string{"helm", spotahome} {
		if output, err := exec.Command(helm, "repo", "index", filepath.Join(root, source)).CombinedOutput(); err != nil {
			t.Fatalf("helm repo index: %s", output)
		}
		c.sources = append(c.sources, model.Source{Name: source, URL: url + "/" + source})
	}
}

// publishManifests makes two sources of each operator: NAME-channel and NAME-releases.
func (c *servedCorpus) publishManifests(t *testing.T, root, url string) {
	paths, _ := filepath.Glob(filepath.Join(testenv.Corpus(t, "manifests"), "*", "*", "install.yaml"))
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		name, version := filepath.Base(filepath.Dir(filepath.Dir(path))), filepath.Base(filepath.Dir(path))
		if c.manifests[name] == nil {
			c.manifests[name] = map[string]string{}
		}
		c.manifests[name][version] = string(data)
	}
	github := githubtest.Serve(t)
	for name, versions := range c.manifests {
		files := sourcetest.Files{"hubd.yaml": "apiVersion: hubd/v1\nkind: Operator\nname: " + name + "\nreleases:\n"}
		for version, manifest := range versions {
			files[version+".yaml"] = manifest
			files["hubd.yaml"] += fmt.Sprintf("  - {version: %[1]s, install: {manifest: {url: %[1]s.yaml, sha256: %s}}}\n", version, model.DigestOf([]byte(manifest)).Hex())
			github.Publish(name, githubtest.Release{Tag: version, Assets: map[string]string{name + "-" + version + ".yaml": manifest}})
		}
		sourcetest.Write(t, filepath.Join(root, name), files)
		c.sources = append(c.sources, model.Source{Name: name + "-channel", URL: url + "/" + name}, model.Source{Name: name + "-releases", URL: github.Publish(name)})
	}
}

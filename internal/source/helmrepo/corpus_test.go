//go:build corpus

package helmrepo_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"example.com/hubd/internal/testenv"
)

// TestCorpusIndexes compares reading in pieces with a plain decoder's reading of the whole.
func TestCorpusIndexes(t *testing.T) {
	dir := testenv.Corpus(t, "helm-indexes")
	server := httptest.NewServer(http.FileServer(http.Dir(dir)))
	defer server.Close()
	files, err := filepath.Glob(filepath.Join(dir, "*", "index.yaml"))
	if err != nil || len(files) == 0 {
		t.Fatal("no index: ", err)
	}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		var whole struct {
			Entries map[string][]struct{ Version, Type string }
		}
		if err := yaml.Unmarshal(data, &whole); err != nil {
			t.Fatal(err)
		}
		var want, got []string
		for chart, entries := range whole.Entries {
			for _, e := range entries {
				if e.Type != "library" {
					want = append(want, chart+"/"+e.Version)
				}
			}
		}
		listing := list(t, server.URL+"/"+filepath.Base(filepath.Dir(file)), "")
		for _, item := range listing.Items {
			got = append(got, item.Key)
		}
		slices.Sort(want)
		slices.Sort(got)
		if diff := cmp.Diff(slices.Compact(want), got); diff != "" || listing.Partial {
			t.Errorf("%s: partial is %t\n%s", file, listing.Partial, diff)
		}
		t.Log(file, len(got), listing.Problems)
	}
}

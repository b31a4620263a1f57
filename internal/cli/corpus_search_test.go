//go:build corpus

package cli

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"example.com/hubd/internal/model"
	"example.com/hubd/internal/search"
	"example.com/hubd/internal/testenv"
)

const corpusSource = "community"

// hubOfBundles returns a client of a real hub that holds the corpus's bundles.
func hubOfBundles(t *testing.T) *Client {
	t.Helper()
	dir, hubd := t.TempDir(), testenv.Binary(t)
	sources, data := filepath.Join(dir, "sources.yaml"), filepath.Join(dir, "data")
	text := fmt.Sprintf("sources: [{name: %s, url: %q}]", corpusSource, testenv.Corpus(t, "olm-bundles-1"))
	if err := os.WriteFile(sources, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	if out, err := exec.CommandContext(t.Context(), hubd, "sync", "--offline", "--data-dir", data, "--sources", sources).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	address := testenv.FreeAddress(t)
	client := &Client{Hub: "http://" + address}
	testenv.Background(t, hubd, "serve", "--offline", "--data-dir", data, "--listen", address, "--rate-limit", "0").
		Await(t, func() bool { return client.Get(t.Context(), "/readyz", nil, nil) == nil })
	return client
}

func TestCorpusQueriesFindTheirOperatorFirst(t *testing.T) {
	client := hubOfBundles(t)
	asked, missed := map[string]int{}, map[string]int{}
	for _, row := range testenv.Truth(t, "queries.tsv") {
		var page operatorPage
		if err := client.Get(t.Context(), operatorsPath, search.Query{Text: row["query"], Limit: 1}.Values(), &page); err != nil {
			t.Fatal(err)
		}
		var first []model.Ref
		if len(page.Items) > 0 {
			first = page.Items[0].Packages
		}
		asked[row["kind"]]++
		if !slices.ContainsFunc(first, func(ref model.Ref) bool { return ref.Name == row["package"] }) {
			missed[row["kind"]]++
			t.Logf("%q found %v, not %s", row["query"], first, row["package"])
		}
	}
	for kind, total := range asked {
		t.Logf("%s: %d of %d", kind, total-missed[kind], total)
		if missed[kind]*20 > total || kind == "exact-name" && missed[kind] > 0 {
			t.Errorf("%s: too many missed", kind)
		}
	}
}

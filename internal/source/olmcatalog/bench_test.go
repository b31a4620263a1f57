package olmcatalog_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source/olmcatalog"
	"example.com/hubd/internal/source/sourcetest"
)

type noFiles struct{}

func (noFiles) Put(data []byte) model.Digest { return model.DigestOf(data) }

// BenchmarkLargeCatalog lists and previews 10,000 bundles of 20 KB each. Run it
// alone, and read the process's peak memory.
func BenchmarkLargeCatalog(b *testing.B) {
	const packages = 500
	var versions, words []string
	for minor := range 20 {
		versions = append(versions, fmt.Sprintf("1.%d.0", minor))
	}
	for random := rand.New(rand.NewPCG(1, 2)); len(words) < 1300; {
		words = append(words, fmt.Sprintf("word%d/example", random.IntN(500)))
	}
	text := widget(outOfReach, fmt.Sprintf(`{"type": "olm.csv.metadata", "value": {"description": %q}}`, strings.Join(words, " ")), versions...)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		for i := range packages {
			fmt.Fprint(w, strings.ReplaceAll(text, "widget", fmt.Sprint("widget", i)))
		}
	}))
	defer server.Close()
	for b.Loop() {
		env := sourcetest.Env(b, model.Source{URL: server.URL})
		env.Files = noFiles{}
		listing, err := olmcatalog.List(b.Context(), env, "")
		if err != nil || len(listing.Items) != packages*len(versions) {
			b.Fatal(err)
		}
		for _, item := range listing.Items {
			item.Preview()
		}
	}
}

//go:build e2e

package export_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"example.com/hubd/internal/browsertest"
	"example.com/hubd/internal/format/settings"
	"example.com/hubd/internal/hubtest"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/search"
	"example.com/hubd/internal/site/sitetest"
)

// The live site is walked here too, since both must pass the same walk.
func TestFromSearchToInstall(t *testing.T) {
	h := sitetest.NewHub(t, hubtest.Options{})
	out, exported := host(t)
	export(t, h, out, "")
	for name, address := range map[string]string{"live": h.URL, "export": exported} {
		t.Run(name, func(t *testing.T) {
			b := browsertest.New(t)
			shows := func(selector, want string) {
				t.Helper()
				if text := b.Text(selector); !strings.Contains(text, want) {
					t.Fatalf("%s at %s lacks %q: %s", selector, b.URL(), want, text)
				}
			}
			b.Open(address + "/")
			b.Press("/")
			b.Press("in-memroy cache")
			b.Until(`location.search.endsWith("cache") && document.querySelector("[data-total]").textContent === "1 operator"`)
			b.Press(kb.ArrowDown)
			shows(":focus", "Cache Operator")
			b.Follow(":focus")
			shows("#helm", "helm upgrade --install cache-operator "+address+"/api/v1/files/")

			b.Click(`#install [href="#flux"]`)
			b.Click(`.picker:last-child summary`)
			b.Follow(`nav[aria-label="Versions"] a:nth-child(2)`)
			shows("#install h2", "Install 1.1.0")
			b.Follow(".methods .olm")
			shows("#kubectl", "kubectl apply --server-side")
			b.Click("#kubectl .code button")
			b.Until(`document.querySelector("#kubectl .code button").textContent !== "Copy"`)
			manifests := browsertest.Eval[string](b, `document.querySelector("#kubectl").textContent.match(/http\S+\.yaml/)[0]`)
			if body := sitetest.Get(t, manifests).Body; !strings.Contains(body, "kind: Deployment") {
				t.Errorf("%s gives %.200s", manifests, body)
			}

			b.Follow(`[aria-label="Release"] a:last-child`)
			b.Until(`document.querySelector("#history .breaking")`)
			b.Follow("#history .breaking")
			shows("main", "memoryMB")

			b.Open(address + "/?q=giant")
			b.Follow(".card h3 a")
			b.Follow(`.aside [href*="giants.example.com"]`)
			b.Type(`[aria-label="Find a field"]`, "toe399")
			if fields := b.Text(".schema"); !strings.Contains(fields, "toe399") || strings.Contains(fields, "toe398") {
				t.Errorf("the filter leaves %.200s", fields)
			}

			b.DisableScript()
			b.Open(address + "/")
			b.Follow(".tiles a")
			b.Follow(".card h3 a")
			b.Click(`#install [href="#argocd"]`)
			shows("#argocd", "argocd")
		})
	}
}

func TestPagesAreAccessible(t *testing.T) {
	h := sitetest.NewHub(t, hubtest.Options{})
	out, exported := host(t)
	export(t, h, out, "")
	const chart, bundle = "/operators/cache-operator/cache/helm/cache-operator", "/operators/queue-operator/bundles/olm/queue-operator"
	addresses := []string{exported + "/?q=cache", exported + "/operators/"}
	for _, path := range []string{
		"/", "/?method=helm", chart, chart + "/2.0.0/values", chart + "/2.0.0/permissions", chart + "/compare/1.1.0/2.0.0",
		bundle + "/versions?from=0.9.0", bundle + "/0.10.0/crds", bundle + "/0.10.0/crds/topics.queue.example.com", bundle + "/0.10.0/images",
		"/operators/hostile", "/operators/hostile/hard/helm/hostile", "/sources", "/sources/hard", "/lookup?what=hostile", "/reference", "/operators/cach",
	} {
		addresses = append(addresses, h.URL+path)
	}
	b := browsertest.New(t)
	for _, address := range addresses {
		b.Open(address)
		b.Until(`!location.search.includes("q=") || document.querySelector(".results")`)
		b.Screen(1280, 800, "light")
		b.Audit()
		b.Screen(360, 800, "dark")
		b.Audit()
	}
}

var vocabulary = strings.Fields("postgres postgresql mysql mssql kafka KafkaTopic cache caching cert certificate manager backup backups cache/v1beta1 volume operator for café größe 数据库 数据 s3 k8s")

func TestTheBrowserRanksAsTheHubDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 9))
	pick := func(most int, from []string, between string) string {
		words := make([]string, 1+random.IntN(most))
		for i := range words {
			words[i] = from[random.IntN(len(from))]
		}
		return strings.Join(words, between)
	}
	dir, charts := t.TempDir(), map[string]string{}
	for range 60 {
		name := pick(2, vocabulary[:12], "-")
		charts[strings.ToLower(name)+"/Chart.yaml"] = fmt.Sprintf(
			"{apiVersion: v2, name: %s, version: 1.0.0, description: %s, keywords: [%s], deprecated: %t, annotations: {artifacthub.io/category: %s}}",
			strings.ToLower(name), pick(5, vocabulary, " "), pick(2, vocabulary, ", "), random.IntN(6) == 0, pick(1, []string{"database", "storage", "security"}, ""))
	}
	hubtest.WriteFiles(t, dir, charts)
	h := &sitetest.Hub{Hub: hubtest.Start(t, hubtest.Options{})}
	h.Apply(settings.File{Sources: []model.Source{{Name: "charts", URL: dir, Curated: true}}})
	h.Sync()
	out, address := host(t)
	export(t, h, out, "")
	b := browsertest.New(t)
	b.Open(address + "/")

	var queries []string
	for range 400 {
		text := []rune(pick(3, vocabulary, pick(1, []string{" ", "-", ""}, "")))
		switch at := random.IntN(len(text)); random.IntN(4) {
		case 0:
			text = text[:at+1]
		case 1:
			text = slices.Delete(text, at, at+1)
		case 2:
			text[at] = 'e'
		}
		queries = append(queries, "q="+url.QueryEscape(string(text))+pick(1, []string{"", "", "&sort=name", "&category=Storage&category=database", "&offset=3"}, ""))
	}
	list, err := json.Marshal(queries)
	must(t, err)
	shown := browsertest.Eval[[]string](b, `(async ({ script, index }) => {
		const find = await (await import(new URL(script, location))).load(index);
		const all = (results, selector, read) => [...results.querySelectorAll(selector)].map(read);
		return `+string(list)+`.map((query) => find(new URLSearchParams(query))).map((results) => [
			...all(results, ".card", (card) => card.dataset.slug), ...all(results, '[data-facet="category"] a', (a) => a.textContent),
		].join());
	})(document.getElementById("view").dataset)`)

	ranked := 0
	for i, query := range queries {
		result := hubtest.JSON[struct {
			Items  []struct{ Slug string }
			Facets search.Facets
		}](h.Hub, "/operators?limit=24&"+query)
		var slugs, counts []string
		for _, item := range result.Items {
			slugs = append(slugs, item.Slug)
		}
		for _, value := range result.Facets[search.FacetCategory] {
			counts = append(counts, fmt.Sprint(value.Value, " ", value.Count))
		}
		if want := strings.Join(append(slugs, counts...), ","); shown[i] != want {
			t.Errorf("%s:\nbrowser %s\nhub     %s", query, shown[i], want)
		}
		if len(slugs) > 1 {
			ranked++
		}
	}
	if ranked < len(queries)/3 {
		t.Errorf("only %d queries had an order to get right", ranked)
	}
}

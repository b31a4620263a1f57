package api_test

import (
	"encoding/xml"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/hubd/internal/format/settings"
	"example.com/hubd/internal/hub"
	"example.com/hubd/internal/hubtest"
	"example.com/hubd/internal/hubtest/generate"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/publish"
	"example.com/hubd/internal/source/chart/charttest"
)

// eventful returns a hub in whose source, my.shop, each kind of event has happened.
func eventful(t *testing.T) (*hubtest.Hub, model.Source) {
	t.Helper()
	source, fleeting := model.Source{Name: "my.shop", URL: t.TempDir()}, model.Source{Name: "fleeting", URL: t.TempDir()}
	hubtest.WriteFiles(t, source.URL, generate.Bundles("op", 2, 2))
	hubtest.WriteFiles(t, fleeting.URL, generate.Bundle("other", 0))
	h := hubtest.New(t, source, fleeting)

	breaking := generate.Bundle("op-0", 2)
	breaking["operators/op-0/1.2.0/manifests/crd.yaml"] = strings.Replace(breaking["operators/op-0/1.2.0/manifests/crd.yaml"], "replicas", "size", 1)
	const csv = "operators/op-1/1.1.0/manifests/csv.yaml"
	for _, change := range []func() error{
		func() error { hubtest.WriteFiles(t, source.URL, breaking); return nil },
		func() error {
			text := strings.Replace(generate.Bundle("op-1", 1)[csv], "Op1 Operator", `"<b>Op1</b> & co"`, 1)
			return os.WriteFile(filepath.Join(source.URL, csv), []byte(text), 0o600)
		},
		func() error { return os.RemoveAll(filepath.Join(source.URL, "operators/op-0/1.0.0")) },
		func() error { return os.RemoveAll(fleeting.URL) },
	} {
		if err := change(); err != nil {
			t.Fatal(err)
		}
		h.Sync()
	}
	return h, source
}

// followEvents pages through the events, and returns the cursor at which they end.
func followEvents(h *hubtest.Hub, query, cursor string) (events []string, end string) {
	for {
		page := hubtest.JSON[struct {
			Items []model.Event
			Next  string
		}](h, "/events?limit=1&after="+cursor+query)
		if cursor = page.Next; len(page.Items) == 0 {
			return events, cursor
		}
		e := page.Items[0]
		events = append(events, strings.TrimSpace(fmt.Sprint(e.Type, " ", e.Source, " ", e.Ref.Name, " ", e.Version)))
	}
}

type atomEntry struct {
	ID      string `xml:"id"`
	Title   string `xml:"title"`
	Summary string `xml:"summary"`
	Links   []struct {
		Href string `xml:"href,attr"`
	} `xml:"link"`
}

func readFeed(t *testing.T, h *hubtest.Hub, path string) (entries []atomEntry, titles []string) {
	t.Helper()
	var feed struct {
		Entries []atomEntry `xml:"entry"`
	}
	if status, body := h.Get(path); status != http.StatusOK || xml.Unmarshal(body, &feed) != nil {
		t.Fatalf("GET %s: %d %s", path, status, body)
	}
	for _, e := range feed.Entries {
		titles = append(titles, e.Title)
	}
	return feed.Entries, titles
}

func TestEventsAndFeeds(t *testing.T) {
	h, source := eventful(t)
	all := []string{"release.published my.shop op-0 1.2.0", "release.republished my.shop op-1 1.1.0", "release.withdrawn my.shop op-0 1.0.0", "source.failing fleeting"}
	for query, want := range map[string][]string{"": all, "&source=fleeting": all[3:], "&operator=op-1": all[1:2], "&operator=op-1&source=fleeting": nil} {
		if got, _ := followEvents(h, query, ""); !slices.Equal(got, want) {
			t.Errorf("events%s: %q, want %q", query, got, want)
		}
	}

	news := []string{"Source fleeting is failing", "Op0 Operator 1.0.0 withdrawn (olm)", "<b>Op1</b> & co 1.1.0 republished (olm): safe", "Op0 Operator 1.2.0 (olm): breaking"}
	for path, want := range map[string][]string{
		model.HubFeedPath:               slices.Concat(news, []string{"Other Operator 1.0.0 (olm)", "<b>Op1</b> & co 1.1.0 (olm): safe"}),
		model.SourceFeedPath("my.shop"): slices.Concat(news[1:], []string{"<b>Op1</b> & co 1.1.0 (olm): safe"}),
		model.OperatorFeedPath("op-0"):  {news[1], news[3], "Op0 Operator 1.1.0 (olm): safe"},
	} {
		entries, titles := readFeed(t, h, path)
		// The first syncs of two sources may or may not fall in one second.
		if slices.Sort(titles[min(4, len(titles)):]); len(want) > 4 {
			slices.Sort(want[4:])
		}
		if !slices.Equal(titles, want) {
			t.Errorf("%s: %q, want %q", path, titles, want)
		}
		ids := map[string]bool{}
		for _, e := range entries {
			for _, link := range e.Links {
				if status, _ := h.Get(strings.TrimPrefix(link.Href, h.URL)); status != http.StatusOK || ids[e.ID] {
					t.Errorf("%s, with the id %s, links to a %d at %s", e.Title, e.ID, status, link.Href)
				}
			}
			ids[e.ID] = true
		}
	}

	source.Exclude = []string{"op-1"}
	takedown := model.Takedown{Ref: model.Ref{Source: source.Name, Method: model.MethodOLM, Name: "op-0"}, Version: "1.2.0"}
	h.Apply(settings.File{Sources: []model.Source{source}, Takedown: []model.Takedown{takedown}})
	if got, _ := followEvents(h, "", ""); !slices.Equal(got, all[2:3]) {
		t.Errorf("of what is no longer shown, the events are %q", got)
	}
	if _, titles := readFeed(t, h, model.HubFeedPath); !slices.Equal(titles, []string{news[1], "Op0 Operator 1.1.0 (olm): safe"}) {
		t.Errorf("of what is no longer shown, the feed has %q", titles)
	}
}

func TestAReplicaThatLagsSkipsNoEvent(t *testing.T) {
	h, source := eventful(t)
	_, cursor := followEvents(h, "", "")
	for _, files := range []map[string]string{generate.Bundle("new", 0), generate.Bundle("op-1", 2)} {
		hubtest.WriteFiles(t, source.URL, files)
		row, err := h.Store.Source(t.Context(), source.Name)
		if err == nil {
			_, err = h.Syncer.Sync(t.Context(), row.ID, nil)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	early, cursor := followEvents(h, "&source="+source.Name, cursor)
	h.Sync()
	late, _ := followEvents(h, "", cursor)
	if got := fmt.Sprint(append(early, late...)); got != "[release.published my.shop new 1.0.0 release.published my.shop op-1 1.2.0]" {
		t.Errorf("got %s", got)
	}
}

func TestRenovateAndBadgesFollowAChannel(t *testing.T) {
	h := examples(t)
	for path, want := range map[string]string{
		"bundles/olm/queue-operator/%s":               "0.10.0 0.9.0",
		"bundles/olm/queue-operator/%s?channel=fast":  "0.11.0-rc.1(unstable) 0.10.0 0.9.0",
		"cache/manifest/cache-operator/%s?channel=v1": "1.1.0 1.0.0",
		"charts/helm/backup-operator/%s?channel=":     "0.4.0 0.3.0",
	} {
		var versions []string
		releases := hubtest.JSON[struct {
			Releases []struct {
				Version  string
				IsStable bool
			}
		}](h, "/packages/"+fmt.Sprintf(path, "renovate.json")).Releases
		for _, r := range releases {
			versions = append(versions, r.Version+map[bool]string{false: "(unstable)"}[r.IsStable])
		}
		if got := strings.Join(versions, " "); got != want {
			t.Fatalf("%s: %s, want %s", path, got, want)
		}
		if badge := hubtest.JSON[struct{ Message string }](h, "/packages/"+fmt.Sprintf(path, "badge.json")); badge.Message != releases[0].Version {
			t.Errorf("%s: the badge says %s", path, badge.Message)
		}
	}
}

func TestWithdrawnReleasesAreNotOfferedToRenovate(t *testing.T) {
	h, _ := eventful(t)
	if got := hubtest.JSON[struct{ Releases []struct{ Version string } }](h, "/packages/my.shop/olm/op-0/renovate.json"); fmt.Sprint(got) != "{[{1.2.0} {1.1.0}]}" {
		t.Errorf("got %v", got)
	}
}

func TestABadgesLabelStaysText(t *testing.T) {
	_, body := examples(t).Get(model.APIPrefix + "/packages/charts/helm/backup-operator/badge.svg?label=%3C/text%3E%3Cscript%3E%26%00%25d")
	var svg struct {
		Texts []string `xml:"g>text"`
	}
	if err := xml.Unmarshal(body, &svg); err != nil || !slices.Equal(svg.Texts, []string{"</text><script>&\uFFFD%d", "0.4.0"}) {
		t.Errorf("%v in %s", err, body)
	}
}

func TestSchemasFollowTheRelease(t *testing.T) {
	h, _ := eventful(t)
	const releases = "/packages/my.shop/olm/op-0/releases/"
	for path, want := range map[string]string{releases + "1.0.0": "replicas", releases + "1.2.0": "size", releases + "latest": "size", "": "size"} {
		type object struct{ Properties map[string]any }
		schema := hubtest.JSON[struct{ Properties struct{ Spec object } }](h, path+"/schemas/example.com/op0_v1.json")
		if fields := schema.Properties.Spec.Properties; len(fields) != 1 || fields[want] == nil {
			t.Errorf("%s has the fields %v, want %s", path, fields, want)
		}
	}
}

func TestIntegrationsRefuseWhatTheyDoNotHave(t *testing.T) {
	h := examples(t)
	const pkg = "/packages/bundles/olm/queue-operator"
	for path, want := range map[string]int{
		"/events?after=x": 400, "/events?after=-1": 400, "/events?limit=501": 400, "/events?source=none": 404, "/events?operator=%00": 404,
		"/feeds/operators/none.atom": 404, "/feeds/sources/bundles": 404, "/feeds/sources/.atom": 404,
		"/schemas/apps/deployment_v1.json": 404, "/schemas/v1/service_v1.json": 404, "/schemas/queue.example.com/topic.json": 404,
		"/schemas/queue.example.com/topic_v9.json": 404, "/schemas/queue.example.com/Topic_v1.json": 200,
		pkg + "/releases/9.9.9/schemas/queue.example.com/topic_v1.json": 404,
		pkg + "/renovate.json?channel=none":                             404,
		pkg + "/badge.svg?label=" + strings.Repeat("x", 61):             400,
		"/packages/charts/helm/backup-operator/catalog.json":            404,
		"/sources/charts/catalog.json":                                  404,
	} {
		if status, body := h.Get(model.APIPrefix + path); status != want {
			t.Errorf("GET %s: %d %s, want %d", path, status, body, want)
		}
	}
}

func TestAStrangerIsMarkedAndSuppliesNoSchemaForTheWholeHub(t *testing.T) {
	h := hubtest.Start(t, hubtest.Options{Configure: func(config *hub.Config, _ *hub.ServeConfig, _ string) { config.Publishing.Mode = publish.ModeOpen }})
	application := fmt.Sprintf(`{"name": "stranger", "url": %q}`, charttest.Serve(t, generate.Chart("op", 0)).URL)
	resp, err := http.Post(h.URL+model.APIPrefix+"/sources", "application/json", strings.NewReader(application))
	if err != nil {
		t.Fatal(err)
	}
	resp.Body.Close()
	h.Sync()
	const schema = "/schemas/example.com/op_v1.json"
	hubtest.JSON[any](h, "/packages/stranger/helm/op/releases/latest"+schema)
	if status, body := h.Get(model.APIPrefix + schema); status != http.StatusNotFound {
		t.Errorf("%d %s", status, body)
	}
	if _, titles := readFeed(t, h, model.HubFeedPath); len(titles) != 1 || !strings.HasPrefix(titles[0], "[uncurated]") {
		t.Errorf("the feed has %q", titles)
	}
}

package notify_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5"
	"github.com/rs/zerolog"
	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"example.com/hubd/internal/compare"
	"example.com/hubd/internal/format/settings"
	"example.com/hubd/internal/hub"
	"example.com/hubd/internal/hubtest"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/notify"
	"example.com/hubd/internal/source/chart/charttest"
	"example.com/hubd/internal/store/pgtest"
)

const (
	secret    = "whsec_MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3"
	oldSecret = "whsec_YWJjZGVmZ2hpamtsbW5vcHFyc3R1dnd4"
	baseURL   = "https://hub.example.com"
)

func TestMain(m *testing.M) {
	os.Setenv("NOTIFY_SECRET", secret)
	os.Setenv("NOTIFY_SECRETS", oldSecret+"\n"+secret)
	os.Exit(hubtest.Main(m))
}

type delivery struct {
	notify.Message
	id string
}

// A receiver checks signatures as a subscriber would. It answers with statuses, and then with 204.
type receiver struct {
	url string

	mu       sync.Mutex
	statuses []int
	got      []delivery
}

func listen(t *testing.T, statuses ...int) *receiver {
	t.Helper()
	verifier, err := webhooks.NewWebhook(secret)
	if err != nil {
		t.Fatal(err)
	}
	r := &receiver{statuses: statuses}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		body, _ := io.ReadAll(req.Body)
		d := delivery{id: req.Header.Get(webhooks.HeaderWebhookID)}
		if err := verifier.Verify(body, req.Header); err != nil || json.Unmarshal(body, &d.Message) != nil || req.URL.Path != "/secret-path" {
			t.Errorf("%s %s: %v: %s", req.Method, req.URL, err, body)
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		status := http.StatusNoContent
		if len(r.got) < len(r.statuses) {
			status = r.statuses[len(r.got)]
		}
		r.got = append(r.got, d)
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(status)
	}))
	t.Cleanup(server.Close)
	r.url = server.URL + "/secret-path"
	return r
}

func (r *receiver) subscription(name string) model.Subscription {
	return model.Subscription{Name: name, URL: r.url, Secret: "env:NOTIFY_SECRET"}
}

// want checks all that r has received, in the order of the events.
func (r *receiver) want(t *testing.T, want ...string) []delivery {
	t.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	all := slices.SortedStableFunc(slices.Values(r.got), func(a, b delivery) int { return int(a.Data.ID - b.Data.ID) })
	var got []string
	for _, d := range all {
		got = append(got, strings.Join(strings.Fields(fmt.Sprint(d.Type, " ", d.Data.Source, " ", d.Data.Ref.Name, " ", d.Data.Version)), " "))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("deliveries (-want +got):\n%s", diff)
	}
	return all
}

// start returns a replica of the hub in database.
func start(t *testing.T, database string, background bool, logs ...io.Writer) *hubtest.Hub {
	t.Helper()
	return hubtest.Start(t, hubtest.Options{Background: background, Configure: func(config *hub.Config, serving *hub.ServeConfig, _ string) {
		config.DatabaseURL, serving.BaseURL = database, baseURL
		config.Log = config.Log.Output(zerolog.SyncWriter(io.MultiWriter(append(logs, zerolog.NewTestWriter(t))...)))
	}})
}

// settle waits until every event has been queued, and every delivery has ended.
func settle(t *testing.T, database string) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), database)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	hubtest.Eventually(t, "the deliveries have ended", func() (done bool) {
		if err := conn.QueryRow(t.Context(), `SELECT NOT EXISTS (SELECT FROM subscriptions WHERE last_event < (SELECT max(id) FROM events))
			AND NOT EXISTS (SELECT FROM river_job WHERE kind = 'delivery' AND finalized_at IS NULL)`).Scan(&done); err != nil {
			t.Fatal(err)
		}
		return done
	})
}

func source(name string, repo *charttest.Repository) model.Source {
	return model.Source{Name: name, URL: repo.URL, Kind: model.KindHelm, Curated: true}
}

func file(sources []model.Source, subscriptions ...model.Subscription) settings.File {
	return settings.File{Sources: sources, Notify: subscriptions}
}

func TestEachChangeIsToldOnce(t *testing.T) {
	t.Parallel()
	repo := charttest.Serve(t, charttest.New("widget", "0.9.0"), charttest.New("widget", "1.0.0").With("crds/widget.yaml", charttest.CRD("Widget")))
	database, all, failures := pgtest.URL(t), listen(t), listen(t)
	narrow := failures.subscription("failures")
	narrow.Events, narrow.Secret = []model.EventType{model.EventSourceFailing}, "env:NOTIFY_SECRETS"
	h := start(t, database, true)
	h.Apply(file([]model.Source{source("charts", repo)}, all.subscription("all"), narrow))
	for _, change := range []func(){
		func() { repo.Publish(charttest.New("widget", "2.0.0")) },
		func() { repo.Publish(charttest.New("widget", "0.9.0").With("README.md", "Rewritten.")) },
		func() { repo.Remove("widget", "0.9.0") },
		func() { repo.Publish(charttest.New("gadget", "0.1.0")) },
		func() { repo.SetFile("index.yaml", nil) },
	} {
		h.Sync()
		change()
		h.Sync()
	}
	h.Sync()
	settle(t, database)

	got := all.want(t, "release.published charts widget 2.0.0", "release.republished charts widget 0.9.0", "release.withdrawn charts widget 0.9.0",
		"release.published charts gadget 0.1.0", "source.failing charts")
	if d := got[3].Data; d.Operator != "gadget" || d.Verdict != "" {
		t.Errorf("the new package is told as %+v", d)
	}
	if d := got[0].Data; d.Verdict != compare.Breaking || d.URL != baseURL+"/operators/widget/charts/helm/widget/2.0.0" || d.Ref.String() != "charts/helm/widget" {
		t.Errorf("the new release is told as %+v", d)
	}
	if d := failures.want(t, "source.failing charts")[0].Data; !strings.Contains(d.Message, "404") || d.URL != baseURL+"/sources/charts" {
		t.Errorf("the failure is told as %+v", d)
	}
}

func TestFailedDeliveries(t *testing.T) {
	t.Parallel()
	repo, database := charttest.Serve(t, charttest.New("widget", "1.0.0")), pgtest.URL(t)
	down, moved, gone := listen(t, http.StatusBadGateway), listen(t, http.StatusTemporaryRedirect), listen(t, http.StatusGone)
	var log bytes.Buffer
	t.Run("while the hub runs", func(t *testing.T) {
		h := start(t, database, true, &log)
		h.Apply(file([]model.Source{source("charts", repo)}, down.subscription("down"), moved.subscription("moved"), gone.subscription("gone")))
		h.Sync()
		repo.Publish(charttest.New("widget", "2.0.0"))
		h.Sync()
		settle(t, database)
	})

	const event = "release.published charts widget 2.0.0"
	if got := down.want(t, event, event); got[0].id != got[1].id {
		t.Errorf("a second attempt has the id %s, after %s", got[1].id, got[0].id)
	}
	moved.want(t, event, event)
	gone.want(t, event)
	if text := log.String(); !strings.Contains(text, "502 Bad Gateway") || !strings.Contains(text, "given up") || strings.Contains(text, "secret-path") {
		t.Errorf("the log: %s", text)
	}
}

func TestReplicasShareWhatHappenedWhileNoneRan(t *testing.T) {
	t.Parallel()
	repo, database := charttest.Serve(t, charttest.New("widget", "0.1.0")), pgtest.URL(t)
	early, late := listen(t), listen(t)
	sources := []model.Source{source("charts", repo)}
	h := start(t, database, false)
	h.Apply(file(sources, early.subscription("early")))
	h.Sync()
	var want []string
	publish := func() {
		version := fmt.Sprintf("1.%d.0", len(want))
		repo.Publish(charttest.New("widget", version))
		h.Sync()
		want = append(want, "release.published charts widget "+version)
	}
	for range 10 {
		publish()
	}
	h.Apply(file(sources, early.subscription("early"), late.subscription("late")))
	for _, run := range []string{"first run", "after a restart"} {
		t.Run(run, func(t *testing.T) {
			start(t, database, true)
			start(t, database, true)
			for range 5 {
				publish()
			}
			settle(t, database)
		})
	}
	early.want(t, want...)
	late.want(t, want[10:]...)
}

func TestWhoHearsOfWhat(t *testing.T) {
	t.Parallel()
	repo, database := charttest.Serve(t, charttest.New("widget", "1.0.0")), pgtest.URL(t)
	open, private, dropped := source("open", repo), source("private", repo), source("dropped", repo)
	private.Auth = &model.Auth{Token: "env:NOTIFY_SECRET"}
	anyone, trusted, picky := listen(t), listen(t), listen(t)
	subscriptions := []model.Subscription{anyone.subscription("anyone"), trusted.subscription("trusted"), picky.subscription("picky")}
	subscriptions[1].Restricted, subscriptions[1].Sources = true, []string{"priv*"}
	subscriptions[2].Packages = []string{"gadget"}
	h := start(t, database, false)
	h.Apply(file([]model.Source{open, private, dropped}, subscriptions...))
	h.Sync()
	repo.Publish(charttest.New("widget", "2.0.0"))
	h.Sync()
	// Queued while its source is listed, and so withheld only when it is to be sent.
	if err := h.Scheduler.EnqueueDeliveries(t.Context()); err != nil {
		t.Fatal(err)
	}
	h.Apply(file([]model.Source{open, private}, subscriptions...))
	start(t, database, true)
	settle(t, database)

	anyone.want(t, "release.published open widget 2.0.0")
	picky.want(t)
	if d := trusted.want(t, "release.published private widget 2.0.0")[0].Data; d.URL != "" {
		t.Errorf("a link to a page that the hub does not show: %s", d.URL)
	}
}

// Package hubtest runs a whole hub inside a test: on real Postgres, offline,
// with its real handler on loopback.
package hubtest

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"example.com/hubd/internal/format/helm"
	"example.com/hubd/internal/format/settings"
	"example.com/hubd/internal/hub"
	"example.com/hubd/internal/ingest"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source/sourcetest"
	"example.com/hubd/internal/store/pgtest"
)

// Main is the TestMain of a package that uses hubs: os.Exit(hubtest.Main(m)).
func Main(m *testing.M) int {
	helm.ServeIfWorker()
	return pgtest.Main(m)
}

// A Hub is a hub under test.
type Hub struct {
	*hub.Hub
	*hub.Service
	URL string

	t testing.TB
}

// Options changes a hub's settings before it starts.
type Options struct {
	// Configure may change anything; it is told the hub's own URL.
	Configure func(config *hub.Config, serving *hub.ServeConfig, url string)
	// Background runs the scheduler and follows the database, as hubd serve
	// does. Without it, only Sync changes anything.
	Background bool
}

// New returns a hub that has synced the given curated sources.
func New(t testing.TB, sources ...model.Source) *Hub {
	t.Helper()
	h := Start(t, Options{})
	h.Apply(settings.File{Sources: sources})
	h.Sync()
	return h
}

// FromFile returns a hub that has synced the sources file at path.
func FromFile(t testing.TB, path string) *Hub {
	t.Helper()
	h := Start(t, Options{Configure: func(config *hub.Config, _ *hub.ServeConfig, _ string) { config.SourcesFile = path }})
	h.Sync()
	return h
}

// Start returns an empty hub.
func Start(t testing.TB, options Options) *Hub {
	t.Helper()
	web := httptest.NewUnstartedServer(nil)
	h := &Hub{URL: "http://" + web.Listener.Addr().String(), t: t}
	config := hub.Config{
		DataDir: t.TempDir(), DatabaseURL: pgtest.URL(t), Policy: sourcetest.Policy(),
		Log: zerolog.New(zerolog.NewTestWriter(t)).Level(zerolog.WarnLevel),
	}
	var serving hub.ServeConfig
	if options.Configure != nil {
		options.Configure(&config, &serving, h.URL)
	}
	ctx, stop := context.WithCancel(context.WithoutCancel(t.Context()))
	var err error
	h.Hub, err = hub.Open(ctx, config)
	h.must(err)
	t.Cleanup(func() {
		stop()
		h.must(h.Close())
	})
	h.Service, err = h.NewService(ctx, serving)
	h.must(err)
	h.Handler = holdToContract(t, h.Routes, h.Handler)
	if !options.Background {
		web.Config.Handler = h.Handler
		web.Start()
		t.Cleanup(web.Close)
		return h
	}
	served := make(chan error)
	go func() { served <- h.Serve(ctx, web.Listener) }()
	t.Cleanup(func() {
		http.DefaultClient.CloseIdleConnections()
		stop()
		h.must(<-served)
	})
	return h
}

func (h *Hub) must(err error) {
	h.t.Helper()
	if err != nil {
		h.t.Fatal(err)
	}
}

// Apply makes file the hub's sources file, without syncing.
func (h *Hub) Apply(file settings.File) {
	h.t.Helper()
	h.must(h.Store.ApplySettings(h.t.Context(), file.Sources, file.Rules))
	h.must(h.Catalog.Refresh(h.t.Context()))
}

// Sync syncs each source in turn, and returns the reports.
func (h *Hub) Sync() (reports []ingest.Report) {
	h.t.Helper()
	sources, err := h.Store.PolledSources(h.t.Context())
	h.must(err)
	for _, source := range sources {
		report, err := h.Syncer.Sync(h.t.Context(), source.ID, nil)
		h.must(err)
		reports = append(reports, report)
	}
	h.must(h.Catalog.Refresh(h.t.Context()))
	return reports
}

// Get returns the status and the body at a path, after any redirects.
func (h *Hub) Get(path string) (status int, body []byte) {
	h.t.Helper()
	req, err := http.NewRequestWithContext(h.t.Context(), http.MethodGet, h.URL+path, http.NoBody)
	h.must(err)
	resp, err := http.DefaultClient.Do(req)
	h.must(err)
	defer resp.Body.Close()
	body, err = io.ReadAll(resp.Body)
	h.must(err)
	return resp.StatusCode, body
}

// JSON returns the reply at a path below the API's prefix, which must be a 200.
func JSON[T any](h *Hub, path string) (value T) {
	h.t.Helper()
	status, body := h.Get(model.APIPrefix + path)
	if status != http.StatusOK {
		h.t.Fatalf("GET %s: %d %s", path, status, body)
	}
	h.must(json.Unmarshal(body, &value))
	return value
}

// Eventually waits for what the background work should bring about.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// WriteFiles writes files, by their slash-separated paths, below dir.
func WriteFiles(t testing.TB, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
}

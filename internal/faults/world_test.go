//go:build faults

package faults

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"net/http"
	"testing"
	"time"

	"example.com/hubd/internal/hubtest/binary"
	"example.com/hubd/internal/hubtest/generate"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source/chart/charttest"
	"example.com/hubd/internal/source/git/gittest"
)

const worldPackages = 12

// A world is a set of upstreams that change in rounds. No hub polls them, so
// only a webhook or a registration brings a change in.
type world struct {
	t        *testing.T
	round    int
	bundles  *gittest.Repo
	charts   *charttest.Repository
	newcomer *charttest.Repository // for this round's registration
	sources  string
}

// newWorld offers each operator as a bundle and as a chart, which a hub must join.
func newWorld(t *testing.T) *world {
	w := &world{t: t, round: 1, bundles: gittest.New(t), charts: charttest.Serve(t, generate.Charts("widget", worldPackages, 2)...)}
	w.bundles.Commit(generate.Bundles("widget", worldPackages, 2))
	w.sources = binary.SourcesFile(t, model.Source{Name: "bundles", URL: w.bundles.URL, Interval: never}, model.Source{Name: "charts", URL: w.charts.URL, Interval: never})
	return w
}

func (w *world) options() binary.Options {
	return binary.Options{SourcesFile: w.sources, Flags: []string{allowLoopback, "--base-url=https://hub.example.com"}}
}

// change adds a version to each package, republishes one release and withdraws another.
func (w *world) change() {
	w.round++
	files := map[string]string{}
	for n := range worldPackages {
		name := generate.Name("widget", n)
		maps.Copy(files, generate.Bundle(name, w.round))
		w.charts.Publish(generate.Chart(name, w.round))
	}
	edited, older := generate.Name("widget", w.round%worldPackages), w.round-1
	for name, content := range generate.Bundle(edited, older) {
		files[name] = content + "# edited\n"
	}
	w.charts.Publish(generate.Chart(edited, older).With("README.md", "Edited.\n"))
	w.charts.Remove(edited, generate.Version(older-1))
	w.bundles.Remove("operators/" + edited + "/" + generate.Version(older-1))
	w.bundles.Commit(files)
	w.newcomer = charttest.Serve(w.t, generate.Charts(generate.Name("new", w.round), 2, 2)...)
}

// announce tells a hub of the latest change, and returns once it has acknowledged all of it.
func (w *world) announce(hub *binary.Server) (sources []string, grant model.Grant) {
	grant = register(w.t, hub, generate.Name("registered", w.round), w.newcomer.URL)
	for _, source := range []string{"bundles", "charts"} {
		post(w.t, hub, "/hooks/"+source, "{}", binary.Bearer(binary.AdminToken), http.StatusAccepted)
	}
	return []string{"bundles", "charts", grant.Name}, grant
}

func post(t *testing.T, hub *binary.Server, path, body string, header http.Header, want int) []byte {
	t.Helper()
	reply, err := hub.Try(http.MethodPost, model.APIPrefix+path, body, header)
	if err != nil || reply.Status != want {
		t.Fatalf("POST %s: %d %s %v", path, reply.Status, reply.Body, err)
	}
	return reply.Body
}

func register(t *testing.T, hub *binary.Server, name, url string) (grant model.Grant) {
	t.Helper()
	body := encode(map[string]string{"name": name, "url": url})
	check(t, json.Unmarshal(post(t, hub, "/sources", body, binary.Bearer(binary.AdminToken), http.StatusCreated), &grant))
	return grant
}

// signedHook sends a webhook as GitHub does.
func signedHook(t *testing.T, hub *binary.Server, grant model.Grant) {
	t.Helper()
	const payload = `{"ref": "refs/heads/main"}`
	mac := hmac.New(sha256.New, []byte(grant.WebhookSecret))
	mac.Write([]byte(payload))
	post(t, hub, "/hooks/"+grant.Name, payload, http.Header{"X-Hub-Signature-256": {"sha256=" + hex.EncodeToString(mac.Sum(nil))}}, http.StatusAccepted)
}

// awaitSyncs waits until each source has ended a sync after a time, and returns when the last did.
func awaitSyncs(t *testing.T, hub *binary.Server, after time.Time, sources ...string) (ended time.Time) {
	t.Helper()
	for _, source := range sources {
		awaitStatus(t, hub, source, "has synced", func(s model.SourceStatus) bool {
			if s.State == model.StateFailed || len(s.Problems) > 0 {
				t.Fatalf("a sound source is blamed: %s", encode(s))
			}
			done := s.State == model.StateOK && s.LastSync.After(after)
			if done && s.LastSync.After(ended) {
				ended = *s.LastSync
			}
			return done
		})
	}
	return ended
}

//go:build faults

package faults

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"example.com/hubd/internal/hubtest/binary"
	"example.com/hubd/internal/hubtest/generate"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source/chart/charttest"
	"example.com/hubd/internal/source/git/gittest"
)

const (
	connections = 256
	// The readers ask for what was there before the sync.
	readPackages, readVersions = 60, 4
)

// anyPath is a page or an API call, few of which repeat within one state of the catalog.
func anyPath(random *rand.Rand) string {
	name, n := generate.Name("widget", random.IntN(readPackages)), 1+random.IntN(readVersions-1)
	ref := model.APIPrefix + "/packages/base/olm/" + name
	paths := []string{
		"/?q=" + name, "/operators/" + name,
		model.APIPrefix + "/operators?q=" + name, model.APIPrefix + "/operators?method=olm&offset=" + fmt.Sprint(n), model.APIPrefix + "/operators/" + name,
		model.APIPrefix + "/lookup?image=registry.example.com/" + name,
		ref, ref + "/releases/" + generate.Version(n), ref + "/releases/" + generate.Version(n) + "/install",
		ref + "/compare/" + generate.Version(n-1) + "/" + generate.Version(n),
	}
	return paths[random.IntN(len(paths))]
}

func TestReadersDuringAFullSync(t *testing.T) {
	duration := size(8*time.Second, time.Minute)
	base, bundles, charts := gittest.New(t), gittest.New(t), charttest.Serve(t, generate.Charts("chart", 1, 1)...)
	base.Commit(generate.Bundles("widget", readPackages, readVersions))
	bundles.Commit(generate.Bundles("bundle", 1, 1))
	hub := binary.Serve(t, binary.Options{MemoryCap: memoryCap, SourcesFile: binary.SourcesFile(t,
		model.Source{Name: "base", URL: base.URL}, model.Source{Name: "bundles", URL: bundles.URL}, model.Source{Name: "charts", URL: charts.URL})})
	for _, source := range []string{"base", "bundles", "charts"} {
		hub.AwaitSync(source)
	}
	packages := size(150, 1000)
	bundles.Commit(generate.Bundles("bundle", packages, 10))
	charts.Publish(generate.Charts("chart", packages/5, 10)...)

	start := time.Now()
	for _, source := range []string{"bundles", "charts"} {
		post(t, hub, "/hooks/"+source, "{}", binary.Bearer(binary.AdminToken), http.StatusAccepted)
	}
	var (
		readers sync.WaitGroup
		took    [connections]timings
	)
	for n := range connections {
		readers.Go(func() { took[n] = read(t, hub.URL, rand.New(rand.NewPCG(1, uint64(n))), start.Add(duration)) })
	}
	var thirds [3]binary.Memory
	for n := range thirds {
		peak := hub.WatchMemory()
		time.Sleep(time.Until(start.Add(duration * time.Duration(n+1) / 3)))
		thirds[n] = peak()
	}
	readers.Wait()
	synced := awaitSyncs(t, hub, start, "bundles", "charts").Sub(start)

	all := slices.Concat(took[:]...)
	figure(t, "%d requests in %s on %d connections: %s", len(all), duration, connections, all)
	figure(t, "the sync of %d releases took %s", 12*packages, synced.Round(time.Millisecond))
	figure(t, "peak memory in each third: %+v", thirds)
	if thirds[2].Hubd > thirds[1].Hubd*5/4+32*mib {
		t.Error("hubd's memory keeps growing")
	}
	if got := len(list[model.PackageSummary](hub, "/packages")); got != readPackages+packages+packages/5 {
		t.Errorf("the hub has %d packages", got)
	}
}

// read asks on one connection, with no pause, and stops at any answer but 200.
func read(t *testing.T, url string, random *rand.Rand, until time.Time) (took timings) {
	client := &http.Client{Transport: &http.Transport{}}
	defer client.CloseIdleConnections()
	for start := time.Now(); start.Before(until); start = time.Now() {
		path := anyPath(random)
		resp, err := client.Get(url + path)
		if err != nil {
			t.Error(err)
			break
		}
		_, err = io.Copy(io.Discard, resp.Body)
		if resp.Body.Close(); err != nil || resp.StatusCode != http.StatusOK {
			t.Errorf("GET %s: %s %v", path, resp.Status, err)
			break
		}
		took = append(took, time.Since(start))
	}
	return took
}

func smallHub(t *testing.T, flags ...string) *binary.Server {
	hub := capped(t, binary.Options{Flags: flags, SourcesFile: binary.SourcesFile(t, model.Source{Name: "s", URL: charttest.Serve(t, generate.Chart("widget", 0)).URL})})
	hub.AwaitSync("s")
	return hub
}

type answer struct {
	binary.Reply
	took time.Duration
}

// atOnce sends requests together, and yields the answers as they come.
func atOnce(t *testing.T, hub *binary.Server, count int, method, path, body string) <-chan answer {
	answers := make(chan answer, count)
	var senders sync.WaitGroup
	for range count {
		senders.Go(func() {
			start := time.Now()
			reply, err := hub.Try(method, path, body, binary.Bearer(binary.AdminToken))
			if err != nil {
				reply.Body = []byte(err.Error())
			}
			answers <- answer{reply, time.Since(start)}
		})
	}
	t.Cleanup(senders.Wait)
	return answers
}

func wantRefusal(t *testing.T, a answer, status int) {
	t.Helper()
	if a.Status != status || a.Header.Get("Retry-After") == "" || a.Header.Get("Content-Type") != "application/problem+json" {
		t.Fatalf("want problem details with %d and Retry-After, got %d %v %.300s", status, a.Status, a.Header, a.Body)
	}
}

func TestPastTheRateLimit(t *testing.T) {
	const limit, burst = 100, 1000
	hub := smallHub(t, fmt.Sprint("--rate-limit=", limit))
	start, answers := time.Now(), atOnce(t, hub, burst, http.MethodGet, model.APIPrefix+"/operators", "")
	var refused timings
	for range burst {
		if a := <-answers; a.Status != http.StatusOK {
			wantRefusal(t, a, http.StatusTooManyRequests)
			refused = append(refused, a.took)
		}
	}
	figure(t, "%d of %d requests at once got 429: %s", len(refused), burst, refused)
	if allowed := limit * (2 + int(time.Since(start).Seconds())); burst-len(refused) > allowed {
		t.Errorf("over %d requests got through", allowed)
	}
	hub.Await("the client is served again", func() bool { return hub.Get(model.APIPrefix+"/operators").Status == http.StatusOK })
}

// A lock in Postgres makes requests pile up, however fast the machine is.
func TestPastCapacity(t *testing.T) {
	const burst, room = 1500, 32 + 1024
	hub := smallHub(t)
	conn, err := pgx.Connect(t.Context(), hub.DatabaseURL)
	check(t, err)
	defer conn.Close(context.Background())
	_, err = conn.Exec(t.Context(), `BEGIN; LOCK TABLE revisions`)
	check(t, err)

	answers := atOnce(t, hub, burst, http.MethodGet, model.APIPrefix+"/packages/s/helm/widget/releases/1.0.0", "")
	var refused timings
	for range burst - room {
		a := <-answers
		wantRefusal(t, a, http.StatusServiceUnavailable)
		refused = append(refused, a.took)
	}
	figure(t, "%d of %d requests at once got 503: %s; %s", len(refused), burst, refused, hub.HighWater())
	// A busy replica that fails its probes is taken away, and the others get busier.
	for _, probe := range []string{"/healthz", "/readyz", "/metrics"} {
		if reply := hub.Get(probe); reply.Status != http.StatusOK {
			t.Errorf("%s answers %d %s", probe, reply.Status, reply.Body)
		}
	}
	check(t, conn.Close(t.Context()))
	for range room {
		if a := <-answers; a.Status != http.StatusOK {
			wantRefusal(t, a, http.StatusServiceUnavailable)
		}
	}
	if !offers(hub, "s/helm/widget", "1.0.0") {
		t.Error("the hub has not recovered")
	}
}

func TestSlowClientsHoldUpNoOther(t *testing.T) {
	hub := smallHub(t)
	for _, start := range []string{
		"GET / HTTP/1.1\r\nHost: hub\r\n",
		"POST " + model.APIPrefix + "/check HTTP/1.1\r\nHost: hub\r\nContent-Length: 100\r\n\r\n{",
		"POST " + model.APIPrefix + "/hooks/s HTTP/1.1\r\nHost: hub\r\nContent-Length: 100\r\n\r\n{",
	} {
		for range 100 {
			conn, err := net.Dial("tcp", strings.TrimPrefix(hub.URL, "http://"))
			check(t, err)
			defer conn.Close()
			_, err = io.WriteString(conn, start)
			check(t, err)
		}
	}
	time.Sleep(time.Second) // for the hub to take them all in
	start := time.Now()
	if !offers(hub, "s/helm/widget", "1.0.0") {
		t.Error("a reader is refused")
	}
	post(t, hub, "/hooks/s", "{}", binary.Bearer(binary.AdminToken), http.StatusAccepted)
	figure(t, "beside 300 stalled requests, a read and a webhook took %s", since(start))
}

func TestRequestsJustPastALimit(t *testing.T) {
	hub := smallHub(t)
	for path, limit := range map[string]int{"/sources": mib, "/hooks/s": 25 * mib, "/check": 25 * mib} {
		start := time.Now()
		body := post(t, hub, path, `{"url": "`+strings.Repeat("x", limit-10)+`"}`, binary.Bearer(binary.AdminToken), http.StatusRequestEntityTooLarge)
		if figure(t, "POST %s: %s", path, since(start)); !strings.Contains(string(body), "MiB") {
			t.Errorf("the refusal does not name the limit: %s", body)
		}
	}
	post(t, hub, "/hooks/s", strings.Repeat(" ", 25*mib), binary.Bearer(binary.AdminToken), http.StatusAccepted)

	// Anyone may ask for a check, and many may at once.
	for name, crd := range map[string]string{"12 MiB of tiny values": dense(12 * mib), "1 MiB of tiny values": dense(mib * 9 / 10), "aliases": aliases(9)} {
		const burst = 40
		start, answers := time.Now(), atOnce(t, hub, burst, http.MethodPost, model.APIPrefix+"/check", encode(map[string]string{"old": crd, "new": crd}))
		for range burst {
			// A client that is still sending may see the connection close before the refusal.
			if a := <-answers; a.Status != http.StatusBadRequest && a.Status != 0 {
				wantRefusal(t, a, http.StatusServiceUnavailable)
			}
		}
		figure(t, "%d checks at once, of %s: %s, %s", burst, name, since(start), hub.HighWater())
	}
	hub.Stop()
}

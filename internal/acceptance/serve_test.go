package acceptance

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/hubd/internal/hubtest/binary"
	"example.com/hubd/internal/store/pgtest"
)

// A configMap changes a file as the kubelet does: by swapping a link to its folder.
type configMap struct {
	t   *testing.T
	dir string
}

func newConfigMap(t *testing.T, content string) (_ configMap, file string) {
	c := configMap{t, t.TempDir()}
	c.set(content)
	file = filepath.Join(c.dir, "sources.yaml")
	must(t, os.Symlink("..data/sources.yaml", file))
	return c, file
}

func (c configMap) set(content string) {
	folder, next := c.t.TempDir(), filepath.Join(c.dir, "..next")
	must(c.t, os.WriteFile(filepath.Join(folder, "sources.yaml"), []byte(content), 0o644))
	must(c.t, os.Symlink(folder, next))
	must(c.t, os.Rename(next, filepath.Join(c.dir, "..data")))
}

func TestTheSourcesFileReloadsAndMetricsFollow(t *testing.T) {
	t.Parallel()
	charts := fmt.Sprintf("sources:\n  - {name: charts, url: %q, interval: 1h}\n", inCheckout(t, "examples/charts"))
	sources, file := newConfigMap(t, charts)
	s := binary.Serve(t, binary.Options{DatabaseURL: pgtest.URL(t), SourcesFile: file})
	shows := func(lines ...string) {
		t.Helper()
		for _, line := range lines {
			s.Await("the metrics have "+line, func() bool { return strings.Contains(string(s.Get("/metrics").Body), "\n"+line) })
		}
	}
	shows("hubd_operators 1\n", "hubd_database_up 1\n", "hubd_queue_depth 0\n", `hubd_sync_duration_seconds_count{state="ok"}`,
		`hubd_source_staleness_seconds{source="charts"}`, `hubd_source_interval_seconds{source="charts"} 3600`)

	sources.set(charts + "  - {name: gone, urll: ./gone}\n")
	shows("hubd_sources_file_refused 1", "hubd_operators 1\n")
	s.Await("the log names the fault", func() bool { return strings.Contains(s.Output(), "urll") })

	sources.set(charts + "  - {name: gone, url: ./gone}\n")
	shows("hubd_sources_file_refused 0", `hubd_source_state{source="gone",state="failed"} 1`, `hubd_sources{state="failed"} 1`)

	sources.set("sources: []\n")
	shows("hubd_operators 0\n")
	s.Get("/api/v1/operators/backup-operator")
	shows(`hubd_http_request_duration_seconds_count{code="404",route="/api/v1/operators/{slug}"} 1`)
}

// loggedClient returns whom the log blames for a request that says it was forwarded.
func loggedClient(t *testing.T, s *binary.Server, forwardedFor string) string {
	t.Helper()
	reply, err := s.Try(http.MethodGet, "/api/v1/nothing", "", http.Header{"X-Forwarded-For": {forwardedFor}})
	must(t, err)
	var entry struct{ Request, Client string }
	s.Await("the request's id is in the log", func() bool {
		for line := range strings.Lines(s.Output()) {
			if json.Unmarshal([]byte(line), &entry) == nil && entry.Request != "" && entry.Request == reply.Header.Get("X-Request-Id") {
				return true
			}
		}
		return false
	})
	return entry.Client
}

func TestOnlyTrustedProxiesAreBelieved(t *testing.T) {
	t.Parallel()
	database := pgtest.URL(t)
	direct := binary.Serve(t, binary.Options{DatabaseURL: database})
	proxied := binary.Serve(t, binary.Options{DatabaseURL: database, Env: []string{"HUBD_TRUSTED_PROXY=127.0.0.1/32,192.0.2.0/24"}})
	for _, c := range []struct {
		*binary.Server
		forwardedFor, want string
	}{
		{direct, "203.0.113.7", "127.0.0.1"},
		{proxied, "203.0.113.7", "203.0.113.7"},
		{proxied, "198.51.100.1, 203.0.113.7, 192.0.2.9", "203.0.113.7"},
		{proxied, "2001:db8::1", "2001:db8::1"},
		{proxied, "203.0.113.7:51234", "203.0.113.7"},
		{proxied, "unknown", "127.0.0.1"},
	} {
		if got := loggedClient(t, c.Server, c.forwardedFor); got != c.want {
			t.Errorf("X-Forwarded-For: %s: the client is %s, not %s", c.forwardedFor, got, c.want)
		}
	}
}

func TestStoppingLetsARequestFinish(t *testing.T) {
	t.Parallel()
	s := binary.Serve(t, binary.Options{DatabaseURL: pgtest.URL(t)})
	address := strings.TrimPrefix(s.URL, "http://")
	conn, err := net.Dial("tcp", address)
	must(t, err)
	defer conn.Close()
	replies := bufio.NewReader(conn)
	status := func() int {
		resp, err := http.ReadResponse(replies, nil)
		if err != nil {
			return 0
		}
		defer resp.Body.Close()
		return resp.StatusCode
	}
	// The hub asks for the body once its handler has begun.
	fmt.Fprint(conn, "POST /api/v1/check HTTP/1.1\r\nHost: hub\r\nContent-Type: application/json\r\nContent-Length: 2\r\nExpect: 100-continue\r\n\r\n")
	if got := status(); got != http.StatusContinue {
		t.Fatalf("got %d", got)
	}

	answered := make(chan int)
	go func() {
		for refused := false; !refused; {
			_, err := s.Try(http.MethodGet, "/healthz", "", nil)
			refused = err != nil
		}
		fmt.Fprint(conn, "{}")
		answered <- status()
	}()
	s.Stop()
	if got := <-answered; got != http.StatusBadRequest {
		t.Errorf("the request that was under way got %d, not the refusal of its empty body", got)
	}
}

package server

import (
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"

	"github.com/go-chi/chi/v5"
	"github.com/prometheus/client_golang/prometheus"

	"example.com/hubd/internal/reply"
)

type fixture struct {
	handler    http.Handler
	generation int64
	calls      int
}

func newFixture(change func(*Options)) *fixture {
	f := &fixture{}
	options := Options{
		Routes: func(r chi.Router) {
			r.Get("/api/v1/{thing}", func(w http.ResponseWriter, r *http.Request) {
				f.calls++
				switch chi.URLParam(r, "thing") {
				case "live":
					reply.NoStore(w)
				case "client":
					reply.NoStore(w)
					fmt.Fprint(w, reply.Client(r))
					return
				case "panic":
					panic("secret cause")
				}
				reply.Bytes(w, http.StatusOK, "text/plain", fmt.Append(nil, strings.Repeat("x", 2000), f.generation))
			})
		},
		Generation: func() int64 { return f.generation },
		Ready:      func(context.Context) error { return errors.New("no database") },
		Metrics:    prometheus.NewRegistry(),
	}
	change(&options)
	f.handler = New(options)
	return f
}

func (f *fixture) get(path string, headers ...string) *httptest.ResponseRecorder {
	r := httptest.NewRequest(http.MethodGet, path, nil)
	r.RemoteAddr = "127.0.0.1:1234"
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	w := httptest.NewRecorder()
	f.handler.ServeHTTP(w, r)
	return w
}

func TestAnswersLastOneGeneration(t *testing.T) {
	f := newFixture(func(*Options) {})
	etag := f.get("/api/v1/a").Header().Get("ETag")
	if w := f.get("/api/v1/a", "If-None-Match", etag); w.Code != http.StatusNotModified || f.calls != 1 {
		t.Errorf("the second request gave %d after %d calls", w.Code, f.calls)
	}
	f.generation++
	if w := f.get("/api/v1/a", "If-None-Match", etag); w.Code != http.StatusOK || !strings.HasSuffix(w.Body.String(), "x1") {
		t.Errorf("a new generation gave %d", w.Code)
	}
	f.calls = 0
	f.get("/api/v1/live")
	if f.get("/api/v1/live"); f.calls != 2 {
		t.Error("a no-store answer was stored")
	}
	if metrics := f.get("/metrics").Body.String(); !strings.Contains(metrics, `_count{code="304",route="/api/v1/{thing}"} 1`) {
		t.Errorf("a cached answer is not counted under its route:\n%s", metrics)
	}
}

func TestCompressionAndCORS(t *testing.T) {
	f := newFixture(func(o *Options) { o.BasePath = "/hub" })
	w := f.get("/hub/api/v1/a", "Accept-Encoding", "br, gzip;q=0.8")
	unpacked, err := gzip.NewReader(w.Body)
	if err != nil {
		t.Fatal(err)
	}
	if body, _ := io.ReadAll(unpacked); len(body) != 2001 || w.Header().Get("Access-Control-Allow-Origin") != "*" {
		t.Errorf("got %d bytes and %v", len(body), w.Header())
	}
	if w := f.get("/api/v1/a", "Accept-Encoding", "gzip;q=0"); w.Body.Len() != 2001 {
		t.Error("gzip was sent to a client that refuses it")
	}
}

func TestOnlyTrustedProxiesAreBelieved(t *testing.T) {
	const forwarded = "192.0.2.9, 2001:db8::7, 127.0.0.2"
	if got := newFixture(func(*Options) {}).get("/api/v1/client", "X-Forwarded-For", forwarded).Body.String(); got != "127.0.0.1" {
		t.Errorf("with no trusted proxy, the client is %s", got)
	}
	f := newFixture(func(o *Options) { o.TrustedProxies = []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")} })
	if got := f.get("/api/v1/client", "X-Forwarded-For", forwarded).Body.String(); got != "2001:db8::/64" {
		t.Errorf("behind two proxies, the client is %s", got)
	}
}

func TestRateLimitSparesProbes(t *testing.T) {
	f := newFixture(func(o *Options) { o.RateLimit = 3 })
	var w *httptest.ResponseRecorder
	for range 1000 {
		if w = f.get("/api/v1/a"); w.Code != http.StatusOK {
			break
		}
	}
	if w.Code != http.StatusTooManyRequests || w.Header().Get("Retry-After") == "" {
		t.Errorf("past the limit: %d %v", w.Code, w.Header())
	}
	if live, ready := f.get("/healthz").Code, f.get("/readyz").Code; live != http.StatusOK || ready != http.StatusServiceUnavailable {
		t.Errorf("healthz %d, readyz %d", live, ready)
	}
}

func TestProbesAnswerBelowTheBasePath(t *testing.T) {
	f := newFixture(func(o *Options) { o.BasePath = "/hub" })
	if live, ready := f.get("/hub/healthz").Code, f.get("/hub/readyz").Code; live != http.StatusOK || ready != http.StatusServiceUnavailable {
		t.Errorf("healthz %d, readyz %d", live, ready)
	}
}

func TestAPanicIsA500WithoutItsCause(t *testing.T) {
	w := newFixture(func(*Options) {}).get("/api/v1/panic")
	if w.Code != http.StatusInternalServerError || strings.Contains(w.Body.String(), "secret") || w.Header().Get("X-Request-Id") == "" {
		t.Errorf("got %d %s", w.Code, w.Body)
	}
}

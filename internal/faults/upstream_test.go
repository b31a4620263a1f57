//go:build faults

package faults

import (
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"example.com/hubd/internal/hubtest"
	"example.com/hubd/internal/hubtest/binary"
	"example.com/hubd/internal/hubtest/generate"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source/chart/charttest"
	"example.com/hubd/internal/store/pgtest"
)

// A fault answers in place of a sound server.
type fault struct {
	name string
	// says is in the problem that the hub must report, where all kinds of source say the same.
	says  string
	serve func(w http.ResponseWriter, r *http.Request, sound http.Handler)
}

var faults = []fault{
	{"hang", "did not answer in time", hang},
	{"drip", "sent under 32 KiB", func(w http.ResponseWriter, r *http.Request, sound http.Handler) {
		body := soundHead(w, r, sound)
		for ; len(body) > 0 && r.Context().Err() == nil; body = body[1:] {
			_, _ = w.Write(body[:1])
			_ = http.NewResponseController(w).Flush()
			time.Sleep(250 * time.Millisecond)
		}
	}},
	{"reset", "connection reset", func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			_ = conn.(*net.TCPConn).SetLinger(0)
			_ = conn.Close()
		}
	}},
	{"loop", "redirects", func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		http.Redirect(w, r, r.URL.RequestURI(), http.StatusTemporaryRedirect)
	}},
	{"429", string(model.CodeRateLimited), func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.Header().Set("Retry-After", "2")
		w.WriteHeader(http.StatusTooManyRequests)
	}},
	{"500", "500", func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.WriteHeader(http.StatusInternalServerError)
	}},
	{"html", "", func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		fmt.Fprint(w, "<!DOCTYPE html>\n<html><body><h1>Sign in to use this network</h1></body></html>\n")
	}},
	{"empty", "", func(http.ResponseWriter, *http.Request, http.Handler) {}},
	{"cut", "cut short", func(w http.ResponseWriter, r *http.Request, sound http.Handler) {
		body := soundHead(w, r, sound)
		_, _ = w.Write(body[:len(body)/2])
	}},
}

func hang(_ http.ResponseWriter, r *http.Request, _ http.Handler) {
	_, _ = io.Copy(io.Discard, r.Body) // or the server would not see the client leave
	<-r.Context().Done()
}

// soundHead sends the head of the sound reply, and returns its body.
func soundHead(w http.ResponseWriter, r *http.Request, sound http.Handler) []byte {
	r.Header.Del("If-None-Match")
	reply := httptest.NewRecorder()
	sound.ServeHTTP(reply, r)
	maps.Copy(w.Header(), reply.Header())
	if r.Method != http.MethodHead {
		w.Header().Set("Content-Length", strconv.Itoa(reply.Body.Len()))
	}
	w.WriteHeader(reply.Code)
	return reply.Body.Bytes()
}

func serve(t *testing.T, handler http.HandlerFunc) (host string) {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

// What a faulty upstream spoils.
const (
	nothing int32 = iota
	everything
	artifacts
)

// One hub polls each kind of source behind each fault, all at once.
func TestBadUpstreams(t *testing.T) {
	type victim struct {
		fault
		source, ref string
	}
	var (
		spoiled atomic.Int32
		victims []victim
		all     = publishers(t)
		sound   = charttest.Serve(t)
		sources = []model.Source{{Name: "sound", URL: sound.URL, Interval: model.Duration(time.Second)}}
	)
	for i, p := range all {
		for j, f := range faults {
			if testing.Short() && p.name != "helm" && (i+j)%3 != 0 {
				continue
			}
			host := serve(t, func(w http.ResponseWriter, r *http.Request) {
				if now := spoiled.Load(); now == everything || now == artifacts && strings.Contains(r.URL.Path, p.artifacts) {
					f.serve(w, r, p)
				} else {
					p.ServeHTTP(w, r)
				}
			})
			name := p.name + "-" + f.name
			sources = append(sources, model.Source{Name: name, URL: fmt.Sprintf(p.address, host), Kind: p.kind, Interval: model.Duration(2 * time.Second)})
			victims = append(victims, victim{f, name, name + "/" + string(p.method) + "/widget"})
		}
	}
	newest := -1
	publish := func() {
		newest++
		sound.Publish(generate.Chart("other", newest))
		for _, p := range all {
			p.publish(newest)
		}
	}
	publish()
	publish()
	hub := binary.Serve(t, binary.Options{DatabaseURL: pgtest.URL(t), SourcesFile: binary.SourcesFile(t, sources...), Flags: []string{"--stall-timeout=1s"}})
	awaitHealth := func() {
		for _, v := range victims {
			awaitStatus(t, hub, v.source, "is sound", func(s model.SourceStatus) bool {
				return s.State == model.StateOK && len(s.Problems) == 0 && offers(hub, v.ref, generate.Version(newest))
			})
		}
	}
	awaitHealth()

	for _, scope := range []int32{everything, artifacts} {
		label := map[int32]string{everything: "every request", artifacts: "artifacts only"}[scope]
		before, start := catalogOf(t, hub).releases(), time.Now()
		spoiled.Store(scope)
		publish()
		hub.Await("the sound source has gone on", func() bool { return offers(hub, "sound/helm/other", generate.Version(newest)) })
		figure(t, "%d sources fail (%s): a sound one's release shows after %s", len(victims), label, since(start))
		for _, v := range victims {
			awaitStatus(t, hub, v.source, "reports "+strconv.Quote(v.says)+" for "+label, func(s model.SourceStatus) bool {
				return slices.ContainsFunc(s.Problems, func(p model.Problem) bool { return strings.Contains(string(p.Code)+p.Message, v.says) })
			})
			if offers(hub, v.ref, generate.Version(newest)) {
				t.Errorf("%s offers a release that it cannot have read", v.source)
			}
		}
		wantSame(t, "while upstreams fail for "+label, before, catalogOf(t, hub).only(before))

		start = time.Now()
		spoiled.Store(nothing)
		awaitHealth()
		figure(t, "all are sound again %s after their upstreams, polled every 2s", since(start))
		wantSame(t, "once upstreams have healed", before, catalogOf(t, hub).only(before))
	}
}

// There are more of them than the hub has workers, and each would keep one for ten minutes.
func TestSourcesThatFailAndThenHangHoldUpNoOther(t *testing.T) {
	var hanging atomic.Bool
	var held atomic.Int32
	host := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if hanging.Load() {
			held.Add(1)
			hang(w, r, nil)
		}
		w.WriteHeader(http.StatusInternalServerError)
	})
	sound := charttest.Serve(t, generate.Chart("widget", 0))
	sources := []model.Source{{Name: "sound", URL: sound.URL, Interval: model.Duration(time.Second)}}
	for n := range 30 {
		name := generate.Name("dead", n)
		sources = append(sources, model.Source{Name: name, URL: "http://" + host + "/" + name, Kind: model.KindHelm, Interval: model.Duration(time.Second)})
	}
	hub := binary.Serve(t, binary.Options{DatabaseURL: pgtest.URL(t), SourcesFile: binary.SourcesFile(t, sources...), Flags: []string{"--stall-timeout=10m"}})
	for _, source := range sources {
		hub.AwaitSync(source.Name)
	}
	hanging.Store(true)
	hub.Await("the dead sources hold workers", func() bool { return held.Load() >= 4 })
	for n := 1; n <= 3; n++ { // by the last, every dead source has been due
		sound.Publish(generate.Chart("widget", n))
		hub.Await("the sound source is polled", func() bool { return offers(hub, "sound/helm/widget", generate.Version(n)) })
	}
	hub.Stop()
}

// releases keeps what publishing another release leaves as it is.
func (s snapshot) releases() snapshot {
	maps.DeleteFunc(s, func(path, _ string) bool { return !strings.Contains(path, "/releases/") })
	return s
}

func (s snapshot) only(those snapshot) snapshot {
	maps.DeleteFunc(s, func(path, _ string) bool { return those[path] == "" })
	return s
}

// awaitStatus fails with the source's status, which says more than the log.
func awaitStatus(t *testing.T, hub *binary.Server, source, what string, holds func(model.SourceStatus) bool) {
	t.Helper()
	deadline := time.Now().Add(90 * time.Second)
	hub.Await(source+" "+what, func() bool {
		s := status(hub, source)
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s %s: %s", source, what, encode(s))
		}
		return holds(s)
	})
}

// An upload that broke off is served whole, with a Content-Length to match. An
// index is cut at every place in turn.
func TestAnIndexThatWasUploadedInPart(t *testing.T) {
	for _, p := range []publisher{helmPublisher(t), catalogPublisher(t)} {
		t.Run(p.name, func(t *testing.T) {
			for n := range 3 {
				p.publish(n)
			}
			var missing, length atomic.Int64
			host := serve(t, func(w http.ResponseWriter, r *http.Request) {
				if strings.Contains(r.URL.Path, p.artifacts) || strings.HasSuffix(r.URL.Path, ".prov") {
					p.ServeHTTP(w, r)
					return
				}
				whole := httptest.NewRecorder()
				p.ServeHTTP(whole, r)
				length.Store(int64(whole.Body.Len()))
				_, _ = w.Write(whole.Body.Bytes()[:length.Load()-missing.Load()])
			})
			// In this process, since it takes hundreds of syncs.
			hub := hubtest.New(t, model.Source{Name: "s", URL: fmt.Sprintf(p.address, host), Kind: p.kind})
			hub.Syncer.Log = hub.Syncer.Log.Level(zerolog.ErrorLevel)
			versions := func() string {
				return encode(hubtest.JSON[model.Package](hub, "/packages/s/"+string(p.method)+"/widget").Releases)
			}
			want := versions()
			for missing.Store(1); missing.Load() <= length.Load(); missing.Add(1) {
				hub.Sync()
				if got := versions(); got != want {
					t.Fatalf("without the last %d of %d bytes, the package has\n%s\nnot\n%s", missing.Load(), length.Load(), got, want)
				}
			}
			figure(t, "%d cuts changed nothing", length.Load())
		})
	}
}

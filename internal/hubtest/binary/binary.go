// Package binary runs the built hubd for tests and benchmarks, as a host would:
// in a process of its own, offline, on a data folder and a sources file.
package binary

import (
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"example.com/hubd/internal/format/settings"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/testenv"
)

// AdminToken is the host's token of every hub that this package starts.
const AdminToken = "the-admin-token-of-a-hub-under-test"

// Options says how hubd is run. The zero value is an empty hub with its own Postgres.
type Options struct {
	Program     string // testenv.Binary if empty
	DataDir     string // a new folder if empty
	DatabaseURL string
	SourcesFile string
	// Flags come last, so they can undo the defaults: --offline, and for serve --rate-limit=0.
	Flags []string
	Env   []string
	// MemoryCap has hubd killed, as in a container, once it has had more than this resident.
	MemoryCap Bytes
}

func (o Options) withDefaults(t testing.TB) Options {
	t.Helper()
	if o.Program == "" {
		o.Program = testenv.Binary(t)
	}
	if o.DataDir == "" {
		o.DataDir = t.TempDir()
	}
	return o
}

// SourcesFile writes a sources file and returns its path.
func SourcesFile(t testing.TB, sources ...model.Source) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "sources.yaml")
	data, err := json.Marshal(settings.File{Sources: append([]model.Source{}, sources...)})
	check(t, err)
	check(t, os.WriteFile(path, data, 0o644))
	return path
}

// A Run is a hubd command that has ended.
type Run struct {
	Output   string
	ExitCode int
	Took     time.Duration
	// CPU is the time of hubd, its children and its Postgres together.
	CPU  time.Duration
	Peak Memory
}

// Sync runs hubd sync to its end, on the named sources or on all.
func Sync(t testing.TB, options Options, names ...string) Run {
	t.Helper()
	options = options.withDefaults(t)
	started := time.Now()
	p := start(t, options, append([]string{"sync"}, names...)...)
	peak := p.WatchMemory()
	<-p.exited
	state := p.cmd.ProcessState
	return Run{Output: p.Output(), ExitCode: state.ExitCode(), Took: time.Since(started), CPU: state.UserTime() + state.SystemTime(), Peak: peak()}
}

// A Server is hubd serve. It keeps its address and its folder when it is started again.
type Server struct {
	*Process // the latest start
	Options
	URL string

	t testing.TB
}

// Serve starts a server and waits until it is ready. It is stopped when the test ends.
func Serve(t testing.TB, options Options) *Server {
	t.Helper()
	s := New(t, options)
	s.Start()
	s.AwaitReady()
	return s
}

// New returns a server that has not been started.
func New(t testing.TB, options Options) *Server {
	t.Helper()
	return &Server{Options: options.withDefaults(t), URL: "http://" + testenv.FreeAddress(t), t: t}
}

// Start starts the server, and does not wait for it.
func (s *Server) Start() {
	s.t.Helper()
	s.Process = start(s.t, s.Options, "serve", "--listen", strings.TrimPrefix(s.URL, "http://"), "--rate-limit=0")
}

// AwaitReady waits until /readyz answers 200.
func (s *Server) AwaitReady() {
	s.t.Helper()
	s.Await("hubd is ready", func() bool {
		reply, err := s.Try(http.MethodGet, "/readyz", "", nil)
		return err == nil && reply.Status == http.StatusOK
	})
}

// AwaitSync waits until a source is neither pending nor syncing, and returns its status.
func (s *Server) AwaitSync(name string) (status model.SourceStatus) {
	s.t.Helper()
	s.Await("the sync of "+name+" has ended", func() bool {
		status = JSON[model.SourceStatus](s, "/sources/"+name)
		return status.State != model.StatePending && status.State != model.StateSyncing
	})
	return status
}

// Stop ends the server as a service manager does, and fails the test unless it exits with 0.
func (s *Server) Stop() {
	s.t.Helper()
	s.end(syscall.SIGTERM)
	if !s.cmd.ProcessState.Success() {
		s.t.Fatalf("hubd stopped with %v:\n%s", s.cmd.ProcessState, s.tail())
	}
}

// A Reply is an HTTP response, read whole.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
}

var client = &http.Client{Timeout: time.Minute}

// Try sends one request to a path. It may be called from any goroutine.
func (s *Server) Try(method, path, body string, header http.Header) (Reply, error) {
	req, err := http.NewRequestWithContext(s.t.Context(), method, s.URL+path, strings.NewReader(body))
	if err != nil {
		return Reply{}, err
	}
	if header != nil {
		req.Header = header
	}
	resp, err := client.Do(req)
	if err != nil {
		return Reply{}, err
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(resp.Body)
	return Reply{Status: resp.StatusCode, Header: resp.Header, Body: data}, err
}

// Get returns the reply at a path, after any redirects.
func (s *Server) Get(path string) Reply {
	s.t.Helper()
	reply, err := s.Try(http.MethodGet, path, "", nil)
	if err != nil {
		s.t.Fatalf("%v\n%s", err, s.tail())
	}
	return reply
}

// JSON returns the reply at a path below the API's prefix, which must be a 200.
func JSON[T any](s *Server, path string) (value T) {
	s.t.Helper()
	reply := s.Get(model.APIPrefix + path)
	if reply.Status != http.StatusOK {
		s.t.Fatalf("GET %s: %d %s", path, reply.Status, reply.Body)
	}
	check(s.t, json.Unmarshal(reply.Body, &value))
	return value
}

// Bearer is the header of a JSON request that carries a token.
func Bearer(token string) http.Header {
	return http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

package fetch

import (
	"context"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"example.com/hubd/internal/model"
)

const (
	// progressBytes must arrive within each [Policy.Stall].
	progressBytes = 32 << 10
	defaultPause  = time.Minute
	longestPause  = 6 * time.Hour
)

// network holds the connections and the running totals of one sync.
type network struct {
	guard           guard
	direct, proxied *http.Transport
	received        atomic.Int64

	mu     sync.Mutex
	paused map[string]time.Time // by host, after a 429
}

func newNetwork(g guard, config *tls.Config) *network {
	direct := &http.Transport{
		DialContext:           g.dial,
		TLSClientConfig:       config,
		TLSHandshakeTimeout:   g.Stall,
		ResponseHeaderTimeout: g.Stall,
		MaxConnsPerHost:       maxConnsPerHost,
		MaxIdleConnsPerHost:   maxConnsPerHost,
		IdleConnTimeout:       time.Minute,
		ForceAttemptHTTP2:     true,
	}
	n := &network{guard: g, direct: direct, paused: map[string]time.Time{}}
	if g.Proxy != nil && !g.Offline {
		// The proxy is the host's own choice, and may well be private.
		n.proxied = direct.Clone()
		n.proxied.Proxy = g.Proxy
		n.proxied.DialContext = (&net.Dialer{Timeout: dialTimeout}).DialContext
	}
	return n
}

// Close drops the idle connections.
func (n *network) Close() {
	n.direct.CloseIdleConnections()
	if n.proxied != nil {
		n.proxied.CloseIdleConnections()
	}
}

// Pause refuses further requests to host until the given time.
func (n *network) Pause(host string, until time.Time) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if latest := time.Now().Add(longestPause); until.After(latest) {
		until = latest
	}
	n.paused[host] = until
}

// PausedUntil returns the latest time that any upstream asked us to wait for.
func (n *network) PausedUntil() (latest time.Time) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, until := range n.paused {
		if until.After(latest) {
			latest = until
		}
	}
	return latest
}

func (n *network) send(req *http.Request) (*http.Response, error) {
	transport, err := n.admit(req)
	if err != nil {
		if req.Body != nil {
			_ = req.Body.Close()
		}
		return nil, err
	}
	ctx, cancel := context.WithCancelCause(req.Context())
	resp, err := transport.RoundTrip(req.WithContext(ctx))
	if err != nil {
		cancel(nil)
		return nil, err
	}
	if resp.StatusCode == http.StatusTooManyRequests {
		n.Pause(req.URL.Host, retryAfter(resp.Header, time.Now()))
	}
	resp.Body = &watchedBody{ReadCloser: resp.Body, network: n, cancel: cancel, patience: n.guard.Stall}
	return resp, nil
}

// admit returns the transport that may carry req.
func (n *network) admit(req *http.Request) (*http.Transport, error) {
	redirects := 0
	for r := req; r != nil && r.Response != nil; r = r.Response.Request {
		redirects++
	}
	if redirects > n.guard.Limits.Redirects {
		return nil, model.Problemf(model.CodeUnreachable, "", "more than %d redirects", n.guard.Limits.Redirects).AsTransient()
	}
	n.mu.Lock()
	until := n.paused[req.URL.Host]
	n.mu.Unlock()
	if time.Now().Before(until) {
		return nil, ExplainStatus(http.StatusTooManyRequests, req.URL.String())
	}
	if n.proxied == nil {
		return n.direct, nil
	}
	if proxy, err := n.guard.Proxy(req); err != nil || proxy == nil {
		return n.direct, err
	}
	return n.proxied, n.guard.checkProxied(req.Context(), req.URL.Hostname())
}

func retryAfter(header http.Header, now time.Time) time.Time {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 31); err == nil {
		return now.Add(time.Duration(seconds) * time.Second)
	}
	if date, err := http.ParseTime(value); err == nil {
		return date
	}
	return now.Add(defaultPause)
}

// A watchedBody fails when its upstream hangs or drips, or a registered source
// passes its quota. Only time spent waiting counts, so a slow reader is fine.
type watchedBody struct {
	io.ReadCloser
	network  *network
	cancel   context.CancelCauseFunc
	patience time.Duration
	progress int
}

func (b *watchedBody) Read(p []byte) (int, error) {
	g := &b.network.guard
	start := time.Now()
	timer := time.AfterFunc(b.patience, func() {
		b.cancel(model.Problemf(model.CodeUnreachable, "", "the server sent under %d KiB in %s", progressBytes>>10, g.Stall).AsTransient())
	})
	n, err := b.ReadCloser.Read(p)
	timer.Stop()
	b.patience -= time.Since(start)
	if b.progress += n; b.progress >= progressBytes {
		b.progress, b.patience = 0, g.Stall
	}
	if b.network.received.Add(int64(n)) > g.Limits.SourceBytes && !g.curated {
		return n, model.Problemf(model.CodeTooLarge, "", "the source is over its quota of %s", Size(g.Limits.SourceBytes))
	}
	return n, err
}

func (b *watchedBody) Close() error {
	defer b.cancel(nil)
	return b.ReadCloser.Close()
}

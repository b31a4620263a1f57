package fetch

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"example.com/hubd/internal/model"
)

// progressBytes must arrive within each [Policy.Stall].
const progressBytes = 32 << 10

// network holds the connections and the running totals of one sync.
type network struct {
	*restraint
	aside           *restraint // see [Client.Aside]
	guard           guard
	direct, proxied *http.Transport
	received        *atomic.Int64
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
	n := &network{restraint: newRestraint(), aside: newRestraint(), guard: g, direct: direct, received: new(atomic.Int64)}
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
		if req.Context().Err() == nil {
			n.note(req.URL.Host, err)
		}
		return nil, err
	}
	n.heed(req.URL.Host, resp)
	resp.Body = &watchedBody{ReadCloser: resp.Body, network: n, host: req.URL.Host, cancel: cancel, patience: n.guard.Stall}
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
	if err := n.objection(req); err != nil {
		return nil, err
	}
	if n.proxied == nil {
		return n.direct, nil
	}
	if proxy, err := n.guard.Proxy(req); err != nil || proxy == nil {
		return n.direct, err
	}
	return n.proxied, n.guard.checkProxied(req.Context(), req.URL.Hostname())
}

// stalled is the timeout of a body that came too slowly for so long.
type stalled time.Duration

func (s stalled) Timeout() bool { return true }

func (s stalled) Error() string {
	return fmt.Sprintf("the server sent under %d KiB in %s", progressBytes>>10, time.Duration(s))
}

// A watchedBody fails when its upstream hangs or drips, or a registered source
// passes its quota. Only time spent waiting counts, so a slow reader is fine.
type watchedBody struct {
	io.ReadCloser
	network  *network
	host     string
	cancel   context.CancelCauseFunc
	patience time.Duration
	progress int
	ended    sync.Once
}

func (b *watchedBody) Read(p []byte) (int, error) {
	g := &b.network.guard
	start := time.Now()
	timer := time.AfterFunc(b.patience, func() {
		b.end(stalled(g.Stall))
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
	defer b.end(nil)
	return b.ReadCloser.Close()
}

func (b *watchedBody) end(stall error) {
	b.ended.Do(func() {
		b.network.note(b.host, stall)
		b.cancel(stall)
	})
}

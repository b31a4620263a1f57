package server

import (
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/go-chi/httprate"

	"example.com/hubd/internal/reply"
)

// clientOf returns the nearest address in the request's path that is not a
// trusted proxy's. Anything beyond it is only that client's claim.
func clientOf(r *http.Request, proxies []netip.Prefix) netip.Addr {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr) // net/http sets it
	client := peer.Addr().Unmap()
	trusted := func(p netip.Prefix) bool { return p.Contains(client) }
	if !slices.ContainsFunc(proxies, trusted) {
		return client
	}
	for _, hop := range slices.Backward(strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")) {
		hop = strings.TrimSpace(hop)
		if host, _, err := net.SplitHostPort(hop); err == nil { // some load balancers add the port
			hop = host
		}
		addr, err := netip.ParseAddr(hop)
		if err != nil {
			break
		}
		if client = addr.Unmap(); !slices.ContainsFunc(proxies, trusted) {
			break
		}
	}
	return client
}

func limitRate(perSecond int) func(http.Handler) http.Handler {
	if perSecond <= 0 {
		return func(next http.Handler) http.Handler { return next }
	}
	return httprate.LimitBy(perSecond, time.Second,
		func(r *http.Request) (string, error) { return reply.Client(r), nil },
		httprate.WithResponseHeaders(httprate.ResponseHeaders{RetryAfter: "Retry-After"}),
		httprate.WithLimitHandler(func(w http.ResponseWriter, _ *http.Request) {
			reply.Problem(w, http.StatusTooManyRequests, "too many requests from this address; try again in a second")
		}))
}

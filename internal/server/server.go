// Package server puts around the hub's routes what they all need: limits,
// caching, compression, logs and metrics.
package server

import (
	"context"
	"net/http"
	"net/netip"
	"strings"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/rs/zerolog"

	"example.com/hubd/internal/model"
	"example.com/hubd/internal/reply"
)

const metricsPath = "/metrics"

// Options sets up a server.
type Options struct {
	// Routes adds what the hub serves.
	Routes func(chi.Router)
	// Gate, if set, decides who is answered. It comes before the cache.
	Gate func(http.Handler) http.Handler
	// Generation changes whenever an answer that may be stored could.
	Generation func() int64
	// Ready returns why the replica should get no traffic, if it should not.
	Ready func(context.Context) error
	// BasePath is that of the hub's base URL. A proxy may strip it or not.
	BasePath string
	// RateLimit is in requests a second from one client; zero lifts it.
	RateLimit      int
	TrustedProxies []netip.Prefix
	Metrics        *prometheus.Registry
	Log            zerolog.Logger
}

// New returns the hub's handler.
func New(o Options) http.Handler {
	router := chi.NewRouter()
	router.Use(noteRoute, middleware.GetHead)
	router.Handle(metricsPath, uncached(promhttp.HandlerFor(o.Metrics, promhttp.HandlerOpts{DisableCompression: true, MaxRequestsInFlight: 4})))
	o.Routes(router)

	if o.Gate == nil {
		o.Gate = func(next http.Handler) http.Handler { return next }
	}
	handler := chi.Chain(
		observe(o.Log, o.Metrics, o.TrustedProxies),
		commonHeaders,
		limitRate(o.RateLimit),
		o.Gate,
		newCache(o.Generation).serve,
		admit,
	).Handler(router)
	stripped := http.StripPrefix(o.BasePath, handler)

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Probes go past every limit: a busy replica is not a dead one.
		switch path := r.URL.Path; {
		case path == "/healthz" || path == o.BasePath+"/healthz":
			probe(w, nil)
		case path == "/readyz" || path == o.BasePath+"/readyz":
			probe(w, o.Ready(r.Context()))
		case o.BasePath != "" && strings.HasPrefix(path, o.BasePath+"/"):
			stripped.ServeHTTP(w, r)
		default:
			handler.ServeHTTP(w, r)
		}
	})
}

func probe(w http.ResponseWriter, err error) {
	if err != nil {
		w.Header().Set("Retry-After", "1")
		reply.Problem(w, http.StatusServiceUnavailable, err.Error())
		return
	}
	reply.NoStore(w)
	reply.Bytes(w, http.StatusOK, "text/plain; charset=utf-8", []byte("ok\n"))
}

func uncached(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reply.NoStore(w)
		next.ServeHTTP(w, r)
	})
}

// commonHeaders sets the strictest policy, which pages then widen, and opens
// the API to other sites' scripts. That gives them nothing of a visitor's,
// since browsers send no cookie where any origin is allowed.
func commonHeaders(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'")
		header.Set("Referrer-Policy", "same-origin")
		if strings.HasPrefix(r.URL.Path, model.APIPrefix+"/") {
			header.Set("Access-Control-Allow-Origin", "*")
			header.Set("Access-Control-Expose-Headers", "ETag, Retry-After")
			if r.Method == http.MethodOptions {
				header.Set("Access-Control-Allow-Headers", "Authorization, Content-Type, If-None-Match")
				header.Set("Access-Control-Max-Age", "86400")
				w.WriteHeader(http.StatusNoContent)
				return
			}
		}
		next.ServeHTTP(w, r)
	})
}

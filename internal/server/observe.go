package server

import (
	"cmp"
	"context"
	"math/rand/v2"
	"net/http"
	"net/netip"
	"runtime/debug"
	"strconv"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/rs/zerolog"

	"example.com/hubd/internal/reply"
)

// An exchange is one request on its way through the server.
type exchange struct {
	http.ResponseWriter
	status int
	route  string
}

type exchangeKey struct{}

func exchangeOf(r *http.Request) *exchange {
	e, _ := r.Context().Value(exchangeKey{}).(*exchange) // observe comes first
	return e
}

func (e *exchange) WriteHeader(status int) {
	if e.status = status; status == http.StatusServiceUnavailable && e.Header().Get("Retry-After") == "" {
		e.Header().Set("Retry-After", "1")
	}
	e.ResponseWriter.WriteHeader(status)
}

func (e *exchange) Unwrap() http.ResponseWriter { return e.ResponseWriter }

// noteRoute records the pattern that matched: unlike paths, there are few.
func noteRoute(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		next.ServeHTTP(w, r)
		exchangeOf(r).route = chi.RouteContext(r.Context()).RoutePattern()
	})
}

// observe gives each request an id and its true client, and then logs and
// counts it. The query is never logged: a webhook's may hold its secret.
func observe(log zerolog.Logger, registry prometheus.Registerer, proxies []netip.Prefix) func(http.Handler) http.Handler {
	durations := promauto.With(registry).NewHistogramVec(prometheus.HistogramOpts{
		Name: "hubd_http_request_duration_seconds", Help: "Time taken to answer requests.",
		Buckets: []float64{.001, .005, .02, .1, .5, 2, 10},
	}, []string{"route", "code"})

	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			start, id := time.Now(), strconv.FormatUint(rand.Uint64(), 36)
			w.Header().Set("X-Request-Id", id)
			e, client := &exchange{ResponseWriter: w}, clientOf(r, proxies)
			log := log.With().Str("request", id).Logger()
			r = r.WithContext(context.WithValue(log.WithContext(r.Context()), exchangeKey{}, e))
			r.RemoteAddr = netip.AddrPortFrom(client, 0).String()

			defer func() {
				if cause := recover(); cause != nil {
					log.Error().Any("panic", cause).Bytes("stack", debug.Stack()).Msg("a handler failed")
					reply.Problem(e, http.StatusInternalServerError, "the hub could not answer; its log has the cause")
				}
				took, status := time.Since(start), cmp.Or(e.status, http.StatusOK)
				durations.WithLabelValues(e.route, strconv.Itoa(status)).Observe(took.Seconds())
				level := zerolog.DebugLevel
				if status >= http.StatusBadRequest || r.Method != http.MethodGet {
					level = zerolog.InfoLevel
				}
				log.WithLevel(level).Str("method", r.Method).Str("path", r.URL.Path).Int("status", status).
					Stringer("client", client).Dur("ms", took).Msg("request")
			}()
			next.ServeHTTP(e, r)
		})
	}
}

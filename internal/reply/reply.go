// Package reply holds what every HTTP handler of the hub answers with.
package reply

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/netip"
	"net/url"

	"github.com/go-chi/chi/v5"
	"github.com/rs/zerolog"

	"example.com/hubd/internal/fetch"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/store"
)

// JSON answers with value.
func JSON(w http.ResponseWriter, status int, value any) error {
	return encode(w, status, "application/json", value)
}

func encode(w http.ResponseWriter, status int, mediaType string, value any) error {
	body, err := json.Marshal(value)
	if err != nil {
		return err
	}
	Bytes(w, status, mediaType, append(body, '\n'))
	return nil
}

// Bytes answers with body.
func Bytes(w http.ResponseWriter, status int, mediaType string, body []byte) {
	w.Header().Set("Content-Type", mediaType)
	w.WriteHeader(status)
	_, _ = w.Write(body) // a client that has gone needs no answer
}

// NoStore marks an answer that can change while the catalog's generation does not.
func NoStore(w http.ResponseWriter) { w.Header().Set("Cache-Control", "no-store") }

var statuses = []struct {
	cause  error
	status int
}{
	{model.ErrNotFound, http.StatusNotFound},
	{model.ErrInvalid, http.StatusBadRequest},
	{model.ErrConflict, http.StatusConflict},
	{model.ErrUnauthorized, http.StatusUnauthorized},
	{model.ErrForbidden, http.StatusForbidden},
	{model.ErrUnavailable, http.StatusServiceUnavailable},
}

// Explain returns the status for err, and text that is fit for the client. An
// error that is the hub's own fault is logged instead of shown.
func Explain(r *http.Request, err error) (status int, detail string) {
	for _, known := range statuses {
		if errors.Is(err, known.cause) {
			return known.status, err.Error()
		}
	}
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return http.StatusRequestEntityTooLarge, "the request's body is larger than the limit of " + fetch.Size(tooLarge.Limit)
	}
	if store.Unreachable(err) {
		return http.StatusServiceUnavailable, "the hub's database does not answer; try again soon"
	}
	if !errors.Is(r.Context().Err(), context.Canceled) {
		zerolog.Ctx(r.Context()).Error().Err(err).Msg("a request failed")
	}
	return http.StatusInternalServerError, "the hub could not answer; its log has the cause"
}

// Problem answers with RFC 9457 problem details.
func Problem(w http.ResponseWriter, status int, detail string) {
	if status == http.StatusUnauthorized && w.Header().Get("WWW-Authenticate") == "" {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	NoStore(w)
	_ = encode(w, status, "application/problem+json", struct { // text and a number cannot fail
		Type   string `json:"type"`
		Title  string `json:"title"`
		Status int    `json:"status"`
		Detail string `json:"detail"`
	}{"about:blank", http.StatusText(status), status, detail})
}

// A Handler answers a request, or returns why it cannot.
type Handler func(http.ResponseWriter, *http.Request) error

// ServeHTTP answers an error with problem details.
func (h Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := h(w, r); err != nil {
		status, detail := Explain(r, err)
		Problem(w, status, detail)
	}
}

// Param returns a part of the path, which the router leaves escaped where the
// client escaped more than it had to.
func Param(r *http.Request, name string) string {
	value := chi.URLParam(r, name)
	if unescaped, err := url.PathUnescape(value); err == nil && r.URL.RawPath != "" {
		return unescaped
	}
	return value
}

// BaseURL returns the hub's address: the configured one, or else the request's.
func BaseURL(r *http.Request, configured string) string {
	switch {
	case configured != "":
		return configured
	case r.TLS != nil:
		return "https://" + r.Host
	}
	return "http://" + r.Host
}

// Client names the sender of r for rate limits and records: its address, or for
// IPv6 its /64, all of which one machine may hold. The server has already looked
// past trusted proxies.
func Client(r *http.Request) string {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr) // the server sets it
	if addr := peer.Addr(); addr.Is6() {
		return netip.PrefixFrom(addr, 64).Masked().String()
	}
	return peer.Addr().String()
}

package git

import (
	"context"
	"crypto/rand"
	"io"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"example.com/hubd/internal/fetch"
)

// maxRequest bounds what git may ask in one request: the IDs of a million objects.
const maxRequest = 64 << 20

// A relay lets the git program fetch from one origin, and do nothing else. It
// listens on loopback, below a path that other local users cannot guess.
type relay struct {
	url    string
	origin *origin
	server *http.Server
	// failure is why the origin last failed, which git cannot tell.
	failure atomic.Pointer[error]
}

func startRelay(ctx context.Context, o *origin) (*relay, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	secret := "/" + rand.Text()
	r := &relay{url: "http://" + listener.Addr().String() + secret, origin: o}
	mux := http.NewServeMux()
	mux.Handle("GET "+secret+infoRefs, r.forwardTo(infoRefs+"?service="+uploadPack))
	mux.Handle("POST "+secret+"/"+uploadPack, r.forwardTo("/"+uploadPack))
	r.server = &http.Server{Handler: mux, ReadHeaderTimeout: time.Minute}
	go r.server.Serve(listener) //nolint:errcheck // it ends when closed, and git reports any other end
	return r, nil
}

func (r *relay) forwardTo(suffix string) http.HandlerFunc {
	return func(w http.ResponseWriter, req *http.Request) {
		if err := r.forward(w, req, suffix); err != nil {
			r.failure.Store(&err)
			panic(http.ErrAbortHandler) // so that git cannot take half a reply for a whole one
		}
	}
}

func (r *relay) forward(w http.ResponseWriter, req *http.Request, suffix string) error {
	body, err := io.ReadAll(http.MaxBytesReader(w, req.Body, maxRequest))
	if err != nil {
		return fetch.Explain(err, r.origin.address)
	}
	header := http.Header{}
	for _, name := range []string{"Accept", "Content-Type", "Content-Encoding", "Git-Protocol", "User-Agent"} {
		if value := req.Header.Get(name); value != "" {
			header.Set(name, value)
		}
	}
	resp, err := r.origin.send(req.Context(), req.Method, suffix, header, body)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	w.Header().Set("Content-Type", resp.Header.Get("Content-Type"))
	_, err = io.Copy(w, resp.Body)
	// Where git has hung up, the origin is not at fault.
	if err != nil && req.Context().Err() == nil {
		return fetch.Explain(err, r.origin.address)
	}
	return nil
}

// lastFailure returns nil for a nil relay, which is that of a local origin.
func (r *relay) lastFailure() error {
	if r == nil || r.failure.Load() == nil {
		return nil
	}
	return *r.failure.Load()
}

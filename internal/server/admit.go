package server

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"example.com/hubd/internal/model"
	"example.com/hubd/internal/reply"
)

// Requests that the cache cannot answer are worked on a few at a time, which
// bounds memory. The others wait their turn, up to a point.
const (
	maxWorking = 32
	maxWaiting = 1024
	maxWait    = 10 * time.Second
)

// A body is received before its request takes a turn, so that a slow sender
// holds up nobody. Past its first chunk, it draws on a store that all share.
const (
	maxBody   = 25 << 20 // a route may take less
	maxBodies = 64 << 20
	bodyChunk = 32 << 10
)

var errBusy = model.Errorf(model.ErrUnavailable, "the hub is busy; try again in a second")

type admission struct {
	working, bodies *semaphore.Weighted
	present         atomic.Int32
}

func admit(next http.Handler) http.Handler {
	a := &admission{working: semaphore.NewWeighted(maxWorking), bodies: semaphore.NewWeighted(maxBodies)}
	return reply.Handler(func(w http.ResponseWriter, r *http.Request) error {
		if r.URL.Path == metricsPath { // needed most when the hub is busy
			next.ServeHTTP(w, r)
			return nil
		}
		drawn, err := a.receive(r)
		defer a.bodies.Release(drawn)
		if err != nil {
			return err
		}
		defer a.present.Add(-1)
		if a.present.Add(1) > maxWorking+maxWaiting || !a.awaitTurn(r.Context()) {
			return errBusy
		}
		defer a.working.Release(1)
		next.ServeHTTP(w, r)
		return nil
	})
}

func (a *admission) awaitTurn(ctx context.Context) bool {
	if a.working.TryAcquire(1) {
		return true
	}
	ctx, cancel := context.WithTimeout(ctx, maxWait)
	defer cancel()
	return a.working.Acquire(ctx, 1) == nil
}

// receive puts r's body in memory, and returns what that drew on the store.
func (a *admission) receive(r *http.Request) (drawn int64, _ error) {
	if r.ContentLength == 0 {
		return 0, nil
	}
	var chunks net.Buffers
	for body := http.MaxBytesReader(nil, r.Body, maxBody); ; drawn += bodyChunk {
		chunk, err := io.ReadAll(io.LimitReader(body, bodyChunk))
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
			return drawn, err
		} else if err != nil {
			return drawn, model.Errorf(model.ErrInvalid, "the request's body was cut short or is malformed")
		}
		if chunks = append(chunks, chunk); len(chunk) < bodyChunk {
			r.Body = io.NopCloser(&chunks)
			return drawn, nil
		}
		if !a.bodies.TryAcquire(bodyChunk) {
			return drawn, errBusy
		}
	}
}

package helm

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"time"

	"example.com/hubd/internal/model"
)

const idleTime = 10 * time.Second

var errClosed = errors.New("the chart renderer is closed")

// A Renderer renders charts in child processes, which it starts when they are
// needed and keeps while they are busy. It is safe for concurrent use.
type Renderer struct {
	limits   model.Limits
	idleTime time.Duration
	slots    chan struct{} // one for each worker that may run
	lifetime context.Context
	end      context.CancelCauseFunc

	mu   sync.Mutex
	idle []*process // the last one used is last, so that a spare one times out
}

// NewRenderer returns a renderer that keeps each chart within limits. The
// program must call [ServeIfWorker].
func NewRenderer(limits model.Limits) *Renderer {
	r := &Renderer{limits: limits, idleTime: idleTime, slots: make(chan struct{}, runtime.GOMAXPROCS(0)+1)}
	r.lifetime, r.end = context.WithCancelCause(context.Background())
	return r
}

// Render returns the manifests of a chart with its default values, those in
// crds folders too, by their path in the chart. Where the chart is at fault,
// the error is a [model.Problem].
func (r *Renderer) Render(ctx context.Context, archive []byte) (map[string][]byte, error) {
	select {
	case r.slots <- struct{}{}:
		defer func() { <-r.slots }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	p, err := r.take()
	if err != nil {
		return nil, err
	}
	answer, err := p.ask(ctx, archive)
	if err != nil {
		return nil, err
	}
	r.keep(p)
	if answer.Failure != "" {
		return nil, renderFailed("%s", answer.Failure)
	}
	return answer.Manifests, nil
}

// Close ends the workers, the busy ones too, and waits for them.
func (r *Renderer) Close() {
	r.end(errClosed)
	for range cap(r.slots) {
		r.slots <- struct{}{}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, p := range r.idle {
		p.stop()
	}
	r.idle = nil
	for range cap(r.slots) {
		<-r.slots
	}
}

func (r *Renderer) take() (*process, error) {
	if err := context.Cause(r.lifetime); err != nil {
		return nil, err
	}
	r.mu.Lock()
	last := len(r.idle) - 1
	if last < 0 {
		r.mu.Unlock()
		return startProcess(r.lifetime, r.limits)
	}
	defer r.mu.Unlock()
	p := r.idle[last]
	r.idle = r.idle[:last]
	p.retirement.Stop()
	return p, nil
}

func (r *Renderer) keep(p *process) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.idle = append(r.idle, p)
	p.retirement = time.AfterFunc(r.idleTime, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		if i := slices.Index(r.idle, p); i >= 0 {
			r.idle = slices.Delete(r.idle, i, i+1)
			p.stop()
		}
	})
}

func renderFailed(format string, args ...any) model.Problem {
	return model.Problemf(model.CodeRenderFailed, "", format, args...)
}

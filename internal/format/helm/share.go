package helm

import "context"

// A Share is one source's use of a [Renderer]. It leaves a worker to the others,
// so that a source whose templates never end does not hold them up.
type Share struct {
	renderer *Renderer
	turns    chan struct{}
}

// Share returns a new share of r.
func (r *Renderer) Share() Share { return Share{r, make(chan struct{}, cap(r.slots)-1)} }

// Render is [Renderer.Render], in its turn.
func (s Share) Render(ctx context.Context, archive []byte) (map[string][]byte, error) {
	select {
	case s.turns <- struct{}{}:
		defer func() { <-s.turns }()
		return s.renderer.Render(ctx, archive)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

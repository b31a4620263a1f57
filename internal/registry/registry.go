// Package registry serves OLM bundles and catalogs as OCI images, read-only.
//
// An image is made when it is first needed, from the files that the hub has. How
// it was put together is stored before its digest is told to anyone, so that the
// digest works on every replica, and for as long as its content may be shown.
package registry

import (
	"context"
	"fmt"
	"runtime"
	"time"

	"github.com/rs/zerolog"
	"golang.org/x/sync/singleflight"

	"example.com/hubd/internal/catalog"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/store"
)

// edition is raised when images are made differently. Earlier digests keep working.
const edition = 1

// A Registry is safe for concurrent use.
type Registry struct {
	catalog  *catalog.Catalog
	store    *store.Store
	baseHost string // empty without a base URL

	lifetime context.Context
	making   singleflight.Group
	// slots bounds how many bundles are in memory at once.
	slots chan struct{}
}

// New returns the registry of a catalog. Work that a client has given up on goes
// on until ctx ends, so that its next try finds it done.
func New(ctx context.Context, c *catalog.Catalog, s *store.Store, baseURL string) *Registry {
	host, _ := model.RegistryHost(baseURL)
	return &Registry{catalog: c, store: s, baseHost: host, lifetime: ctx, slots: make(chan struct{}, runtime.GOMAXPROCS(0))}
}

// keyOf names an image by all that it is made from.
func keyOf(inputs ...any) string {
	return model.DigestOf(fmt.Appendln(nil, edition, inputs)).Hex()
}

// shared runs work once for all who ask at the same time.
func shared[T any](ctx context.Context, r *Registry, key string, work func(context.Context) (T, error)) (value T, err error) {
	select {
	case result := <-r.making.DoChan(key, func() (any, error) { return work(r.lifetime) }):
		value, _ = result.Val.(T) // it is what work returns
		return value, result.Err
	case <-ctx.Done():
		return value, ctx.Err()
	}
}

const preparePause = 2 * time.Second

// Prepare makes the images of new bundles until ctx ends, so that no cluster waits for them.
func (r *Registry) Prepare(ctx context.Context, log zerolog.Logger) {
	prepared := map[int64]int64{}
	for ticks := time.Tick(preparePause); ; {
		for _, p := range olmPackages(r.catalog.View(), "") {
			if prepared[p.ID] == p.Generation {
				continue
			}
			if _, err := r.offerOf(ctx, p); ctx.Err() != nil {
				return
			} else if err != nil {
				log.Warn().Err(err).Stringer("package", p.Ref).Msg("could not prepare bundle images; they are made when pulled")
			}
			prepared[p.ID] = p.Generation
		}
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
	}
}

// olmPackages returns those of one source, or with "" of all, that offer a release.
func olmPackages(view *catalog.View, source string) (packages []*store.ListedPackage) {
	for _, p := range view.Packages() {
		if p.Method == model.MethodOLM && p.Latest != "" && (source == "" || p.Source == source) {
			listed, _ := view.Listed(p.Ref) // the view has just named it
			packages = append(packages, listed)
		}
	}
	return packages
}

package registry

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"example.com/hubd/internal/catalog"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/store"
)

// A repository is one that the catalog shows, as one request sees it.
type repository struct {
	*Registry
	ids    store.Repository
	view   *catalog.View
	host   string
	source *catalog.Source
	pkg    *store.ListedPackage // nil for a source's catalog
}

// open returns the repository of a source's catalog, or with a name of one of its packages.
func (r *Registry) open(req *http.Request, source, name string, bundles bool) (_ *repository, err error) {
	repo := &repository{Registry: r, view: r.catalog.View(), host: r.hostFor(req)}
	if repo.source, err = repo.view.Source(source); err != nil {
		return nil, err
	}
	repo.ids = store.Repository{SourceID: repo.source.ID(), Bundles: bundles}
	if name != "" {
		if repo.pkg, err = repo.view.Listed(model.Ref{Source: source, Method: model.MethodOLM, Name: name}); err != nil {
			return nil, err
		}
		repo.ids.PackageID = repo.pkg.ID
	}
	return repo, nil
}

// hostFor returns the host that catalogs name. It is never the request's own
// word, since a catalog is stored for each host.
func (r *Registry) hostFor(req *http.Request) string {
	return cmp.Or(r.baseHost, fmt.Sprint(req.Context().Value(http.LocalAddrContextKey)))
}

// OCI allows no + in a tag, and semantic versions have no _.
func tagOf(version string) string { return strings.ReplaceAll(version, "+", "_") }

// tags returns those on offer, in the order of their text.
func (r *repository) tags(ctx context.Context) (tags []string, err error) {
	if !r.ids.Bundles {
		return []string{model.CatalogTag}, nil
	}
	o, err := r.offerOf(ctx, r.pkg)
	for version, b := range o.bundles {
		if b.digest != "" {
			tags = append(tags, tagOf(version))
		}
	}
	slices.Sort(tags)
	return tags, err
}

// resolve returns the digest that a tag stands for now.
func (r *repository) resolve(ctx context.Context, tag string) (model.Digest, error) {
	var (
		image *store.Image
		err   error
	)
	switch {
	case r.ids.Bundles:
		return r.resolveBundle(ctx, tag)
	case tag != model.CatalogTag:
		err = model.Errorf(model.ErrNotFound, "a catalog has only the tag %s", model.CatalogTag)
	case r.pkg != nil:
		image, err = r.packageCatalog(ctx, r.host, r.pkg)
	default:
		image, err = r.sourceCatalog(ctx, r.host, r.ids.SourceID, olmPackages(r.view, r.source.Name))
	}
	if err != nil {
		return "", err
	}
	return image.Digest, nil
}

func (r *repository) resolveBundle(ctx context.Context, tag string) (model.Digest, error) {
	p, err := r.catalog.Package(ctx, r.pkg.Ref)
	if err != nil {
		return "", err
	}
	i := slices.IndexFunc(p.Releases, func(release model.ReleaseSummary) bool { return tagOf(release.Version) == tag })
	if i < 0 {
		return "", model.Errorf(model.ErrNotFound, "%s has no version %q", p.Ref, tag)
	}
	bundles, err := r.bundles(ctx, r.pkg, p.Releases[i:i+1])
	if err != nil {
		return "", err
	}
	if b := bundles[p.Releases[i].Version]; b != nil && b.digest != "" {
		return b.digest, nil
	}
	return "", model.Errorf(model.ErrNotFound, "the hub has no image of %s %s; its install steps say why", p.Ref, tag)
}

// image returns the one that has a digest, if all that it holds may be shown.
func (r *repository) image(ctx context.Context, digest model.Digest) (*store.Image, error) {
	image, err := r.store.Image(ctx, r.ids, digest)
	if err != nil {
		return nil, err
	}
	if image == nil || slices.ContainsFunc(image.Parts, func(p store.Part) bool { return !r.view.Shows(p.PackageID) }) {
		return nil, errUnknown(digest)
	}
	return image, nil
}

func errUnknown(digest model.Digest) error {
	return model.Errorf(model.ErrNotFound, "nothing of that kind has the digest %s in this repository", digest)
}

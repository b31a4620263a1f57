package registry

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"example.com/hubd/internal/format/fbc"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/store"
)

// A bundle is a release that a catalog can hold.
type bundle struct {
	fbc.Bundle
	Package string `json:"package"` // the name that OLM knows
	// digest is that of the hub's own image. It is empty until the hub has the bundle's files.
	digest model.Digest
}

// An offer is a package with the bundles that it offers, by version.
type offer struct {
	*model.Package
	bundles map[string]*bundle
}

func (r *Registry) offerOf(ctx context.Context, listed *store.ListedPackage) (offer, error) {
	return shared(ctx, r, keyOf("offer", listed.ID, listed.Generation), func(ctx context.Context) (offer, error) {
		p, err := r.catalog.Package(ctx, listed.Ref)
		if err != nil {
			return offer{}, err
		}
		offered := slices.DeleteFunc(slices.Clone(p.Releases), func(r model.ReleaseSummary) bool { return r.Withdrawn })
		bundles, err := r.bundles(ctx, listed, offered)
		return offer{p, bundles}, err
	})
}

func bundleKey(p *store.ListedPackage, version string, content model.Digest) string {
	return keyOf("bundle", p.ID, version, content)
}

// bundles returns those of the releases that a catalog can hold, and makes the images that are missing.
func (r *Registry) bundles(ctx context.Context, p *store.ListedPackage, releases []model.ReleaseSummary) (map[string]*bundle, error) {
	keys := make([]string, len(releases))
	for i, release := range releases {
		keys[i] = bundleKey(p, release.Version, release.Digest)
	}
	stored, err := r.store.Images(ctx, keys...)
	if err != nil {
		return nil, err
	}
	found, made := make([]*bundle, len(releases)), make([]*store.Image, len(releases))
	group, working := errgroup.WithContext(ctx)
	group.SetLimit(cap(r.slots))
	for i, release := range releases {
		group.Go(func() (err error) {
			if image := stored[keys[i]]; image != nil {
				found[i] = &bundle{digest: image.Digest}
				return json.Unmarshal(image.Summary, found[i])
			}
			if found[i], made[i], err = r.makeBundle(working, p, release.Version); err != nil {
				return fmt.Errorf("make the image of %s %s: %w", p.Ref, release.Version, err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	bundles := map[string]*bundle{}
	for i, b := range found {
		if b != nil {
			bundles[releases[i].Version] = b
		}
	}
	made = slices.DeleteFunc(made, func(image *store.Image) bool { return image == nil })
	return bundles, r.store.SaveImages(ctx, store.Repository{SourceID: p.SourceID, PackageID: p.ID, Bundles: true}, made...)
}

// makeBundle returns no image for a bundle whose files the hub lacks, and no
// bundle for a release that no catalog can hold.
func (r *Registry) makeBundle(ctx context.Context, p *store.ListedPackage, version string) (*bundle, *store.Image, error) {
	r.slots <- struct{}{}
	defer func() { <-r.slots }()
	detail, err := r.catalog.Release(ctx, p.Ref, version)
	if err != nil || fbc.Obstacle(&detail.Release) != "" {
		return nil, nil, err
	}
	release := &detail.Release
	files, err := r.readFiles(ctx, release.OLM.Files)
	if err != nil {
		return nil, nil, err
	}
	b := &bundle{Bundle: fbc.NewBundle(release, files), Package: fbc.PackageName(release)}
	if len(files) == 0 {
		return b, nil, nil
	}
	image, err := bundleImage(release, files)
	if err != nil {
		return nil, nil, err
	}
	b.digest, image.Key, image.Version = image.Digest, bundleKey(p, version, release.Digest), version
	image.Summary, err = json.Marshal(b)
	return b, image, err
}

func (r *Registry) readFiles(ctx context.Context, files []model.File) (fbc.Files, error) {
	digests := make([]model.Digest, len(files))
	for i, file := range files {
		digests[i] = file.Digest
	}
	return r.store.Contents(ctx, digests)
}

// bundleImage leaves the layer uncompressed, so that it takes no room beside the stored files.
func bundleImage(release *model.Release, files fbc.Files) (*store.Image, error) {
	layout, labels, err := fbc.Layout(release, files)
	if err != nil {
		return nil, err
	}
	var l layer
	l.addFolder("manifests")
	l.addFolder("metadata")
	for _, file := range layout {
		l.addFile(file.Path, file.Content, file.Stored)
	}
	if l.end(); l.err != nil {
		return nil, l.err
	}
	return newImage(store.ImageContent{Layer: l.pieces, Plain: true}, files, labels)
}

package registry

import (
	"context"
	"errors"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"example.com/hubd/internal/format/fbc"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/store"
)

const configsFolder = "configs"

var (
	catalogLabels = map[string]string{"operators.operatorframework.io.index.configs.v1": "/" + configsFolder}

	errNoCatalog = model.Errorf(model.ErrNotFound, "no release is on offer that OLM could install")
)

// stored returns the image with a key, which build makes if there is none.
func (r *Registry) stored(ctx context.Context, in store.Repository, key string, build func(context.Context) (*store.Image, error)) (*store.Image, error) {
	return shared(ctx, r, key, func(ctx context.Context) (*store.Image, error) {
		found, err := r.store.Images(ctx, key)
		if err != nil || found[key] != nil {
			return found[key], err
		}
		image, err := build(ctx)
		if err != nil {
			return nil, err
		}
		image.Key = key
		return image, r.store.SaveImages(ctx, in, image)
	})
}

func packageKey(host string, p *store.ListedPackage) string {
	return keyOf("catalog", host, p.Source, p.ID, p.Generation)
}

// packageCatalog returns the catalog that has OLM pull a package's bundles from
// host. Its summary is the name that OLM knows.
func (r *Registry) packageCatalog(ctx context.Context, host string, listed *store.ListedPackage) (*store.Image, error) {
	in := store.Repository{SourceID: listed.SourceID, PackageID: listed.ID}
	return r.stored(ctx, in, packageKey(host, listed), func(ctx context.Context) (*store.Image, error) {
		p, err := r.describePackage(ctx, host, listed)
		if err != nil {
			return nil, err
		}
		text, err := p.Marshal()
		if err != nil {
			return nil, err
		}
		var l layer
		l.addFolder(configsFolder + "/" + p.Name)
		if l.addFile(configsFolder+"/"+p.Name+"/catalog.json", text, ""); l.err != nil {
			return nil, l.err
		}
		part, err := r.store.SavePart(ctx, listed.ID, slices.Collect(maps.Keys(p.Bundles)), gzipped(l.pending.Bytes()))
		if err != nil {
			return nil, err
		}
		image, err := r.catalogImage(ctx, []store.Part{part})
		if err == nil {
			image.Summary = []byte(p.Name)
		}
		return image, err
	})
}

func (r *Registry) describePackage(ctx context.Context, host string, listed *store.ListedPackage) (*fbc.Package, error) {
	o, err := r.offerOf(ctx, listed)
	if err != nil {
		return nil, err
	}
	p := &fbc.Package{Package: o.Package, Bundles: map[string]fbc.Bundle{}}
	repository := host + "/" + model.RepositoryName(model.BundlesFolder, listed.Source, listed.Name)
	for _, release := range o.Releases {
		b := o.bundles[release.Version]
		if b != nil && p.Name == "" {
			p.Name = b.Package
		}
		// A channel file may gather bundles that OLM knows as several packages.
		if b != nil && b.Package == p.Name {
			entry := b.Bundle
			if b.digest != "" {
				entry.Image = repository + "@" + string(b.digest)
			}
			p.Bundles[release.Version] = entry
		}
	}
	if p.Channels = fbc.Channels(o.Channels, func(version string) bool { return p.Bundles[version].Image != "" }); len(p.Channels) == 0 {
		return nil, errNoCatalog
	}
	if icon := listed.Profile.Icon; icon != "" {
		if p.Icon, err = r.catalog.File(ctx, icon); err != nil {
			return nil, err
		}
	}
	return p, r.describeHeads(ctx, p)
}

func (r *Registry) describeHeads(ctx context.Context, p *fbc.Package) error {
	described := map[string]bool{}
	for _, c := range p.Channels {
		if described[c.Head] {
			continue
		}
		head, err := r.catalog.Release(ctx, p.Ref, c.Head)
		if err != nil {
			return err
		}
		files, err := r.readFiles(ctx, head.OLM.Files)
		if err != nil {
			return err
		}
		b := p.Bundles[c.Head]
		b.Properties = append(slices.Clip(b.Properties), fbc.Metadata(&head.Release, files))
		p.Bundles[c.Head], described[c.Head] = b, true
	}
	return nil
}

// sourceCatalog returns the catalog of a source's packages.
func (r *Registry) sourceCatalog(ctx context.Context, host string, sourceID int64, packages []*store.ListedPackage) (*store.Image, error) {
	keys := make([]string, len(packages))
	for i, p := range packages {
		keys[i] = packageKey(host, p)
	}
	return r.stored(ctx, store.Repository{SourceID: sourceID}, keyOf("source", sourceID, keys), func(ctx context.Context) (*store.Image, error) {
		found, err := r.store.Images(ctx, keys...)
		if err != nil {
			return nil, err
		}
		images := make([]*store.Image, len(packages))
		group, working := errgroup.WithContext(ctx)
		group.SetLimit(2 * cap(r.slots))
		for i, p := range packages {
			if images[i] = found[keys[i]]; images[i] == nil {
				group.Go(func() (err error) {
					if images[i], err = r.packageCatalog(working, host, p); errors.Is(err, errNoCatalog) {
						return nil
					}
					return err
				})
			}
		}
		if err := group.Wait(); err != nil {
			return nil, err
		}
		var parts []store.Part
		named := map[string]bool{}
		for _, image := range images {
			if image != nil && !named[string(image.Summary)] {
				parts, named[string(image.Summary)] = append(parts, image.Parts...), true
			}
		}
		if len(parts) == 0 {
			return nil, errNoCatalog
		}
		return r.catalogImage(ctx, parts)
	})
}

func (r *Registry) catalogImage(ctx context.Context, parts []store.Part) (*store.Image, error) {
	var start layer
	start.addFolder(configsFolder)
	pieces := []store.Piece{{Data: gzipped(start.pending.Bytes())}}
	for _, part := range parts {
		pieces = append(pieces, store.Piece{File: part.Digest})
	}
	pieces = append(pieces, store.Piece{Data: gzipped(make([]byte, 2*tarBlock))})
	files, err := r.filesOf(ctx, pieces)
	if err != nil {
		return nil, err
	}
	image, err := newImage(store.ImageContent{Layer: pieces}, files, catalogLabels)
	if err == nil {
		image.Parts = parts
	}
	return image, err
}

package catalog

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"example.com/hubd/internal/model"
	"example.com/hubd/internal/store"
)

// Package returns a package with its channels and releases.
func (c *Catalog) Package(ctx context.Context, ref model.Ref) (*model.Package, error) {
	listed, err := c.View().find(ref)
	if err != nil {
		return nil, err
	}
	return c.readPackage(ctx, listed)
}

func (c *Catalog) readPackage(ctx context.Context, listed *store.ListedPackage) (*model.Package, error) {
	history, latest, err := c.store.Package(ctx, listed.ID)
	if err != nil {
		return nil, err
	}
	p := &model.Package{
		PackageSummary: listed.PackageSummary,
		DefaultChannel: history.DefaultChannel,
		Channels:       history.Channels,
		Releases:       history.Releases,
		Deprecation:    cmp.Or(listed.Profile.Deprecation, history.Deprecation),
	}
	p.Latest = latest
	return p, nil
}

// Release returns a release, withdrawn or not.
func (c *Catalog) Release(ctx context.Context, ref model.Ref, version string) (*model.ReleaseDetail, error) {
	listed, err := c.View().find(ref)
	if err != nil {
		return nil, err
	}
	if model.ValidVersion(version) {
		release, err := c.store.Release(ctx, listed.ID, version)
		if err != nil {
			return nil, err
		}
		if release != nil {
			release.Ref = listed.Ref
			return release, nil
		}
	}
	p, err := c.readPackage(ctx, listed)
	if err != nil {
		return nil, err
	}
	const named = 30
	var known []string
	for _, r := range p.Releases[:min(len(p.Releases), named)] {
		known = append(known, r.Version)
	}
	if len(p.Releases) > named {
		known = append(known, "and older ones")
	}
	return nil, model.Errorf(model.ErrNotFound, "%s has no version %q; it has %s", listed.Ref, version, strings.Join(known, ", "))
}

// File returns a file that a shown package refers to.
func (c *Catalog) File(ctx context.Context, digest model.Digest) ([]byte, error) {
	data, users, err := c.store.File(ctx, digest)
	if err != nil {
		return nil, err
	}
	view := c.View()
	if !slices.ContainsFunc(users, func(id int64) bool { return view.byID[id] != nil }) {
		return nil, model.Errorf(model.ErrNotFound, "no file has the digest %s", digest)
	}
	return data, nil
}

// SourceStatus returns a shown source's state now. Once it has answered, the
// view holds all that the state describes.
func (c *Catalog) SourceStatus(ctx context.Context, name string) (*model.SourceStatus, error) {
	source, err := c.View().Source(name)
	if err != nil {
		return nil, err
	}
	status, generation, err := c.store.SourceStatus(ctx, source.id)
	if err == nil && generation > c.View().Generation && status.State != model.StateSyncing {
		err = c.Refresh(ctx)
	}
	return status, err
}

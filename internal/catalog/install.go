package catalog

import (
	"context"

	"example.com/hubd/internal/format/fbc"
	"example.com/hubd/internal/install"
	"example.com/hubd/internal/model"
)

// An InstallChoice is what a reader chose; see [install.Request].
type InstallChoice struct {
	Channel, Namespace string
	// HubURL is the hub's base URL, as the reader reaches it.
	HubURL string
}

// Install returns the ways to install a release.
func (c *Catalog) Install(ctx context.Context, ref model.Ref, version string, choice InstallChoice) ([]install.Option, error) {
	source, err := c.View().Source(ref.Source)
	if err != nil {
		return nil, err
	}
	release, err := c.Release(ctx, ref, version)
	if err != nil {
		return nil, err
	}
	p, err := c.Package(ctx, ref)
	if err != nil {
		return nil, err
	}
	request := install.Request{
		Ref: p.Ref, Source: source.SourceInfo, Package: p, Release: release,
		Channel: choice.Channel, Namespace: choice.Namespace, HubURL: choice.HubURL, PrivateHub: c.options.Private,
	}
	if err := request.Validate(); err != nil {
		return nil, err
	}
	c.offerOwnCatalog(&request)
	return install.Options(request), nil
}

// offerOwnCatalog names the hub's catalog image, if a cluster can pull it and it holds the release.
func (c *Catalog) offerOwnCatalog(r *install.Request) {
	host, pullable := model.RegistryHost(c.options.BaseURL)
	if !pullable || r.Release.OLM == nil {
		return
	}
	if reason := fbc.WhyLeftOut(r.Package, &r.Release.Release); reason != "" {
		r.NoHubCatalog = "The publisher names no catalog, and this hub's leaves the release out. " + reason
		return
	}
	r.HubCatalogImage = host + "/" + model.RepositoryName(model.CatalogsFolder, r.Ref.Source, r.Ref.Name) + ":" + model.CatalogTag
}

// Manifests renders an OLM bundle to plain manifests, for a namespace.
func (c *Catalog) Manifests(ctx context.Context, ref model.Ref, version, namespace string) ([]byte, error) {
	release, err := c.Release(ctx, ref, version)
	if err != nil {
		return nil, err
	}
	return install.RenderBundle(ctx, &release.Release, namespace, c.File)
}

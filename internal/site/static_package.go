package site

import (
	"context"
	"errors"

	"example.com/hubd/internal/compare"
	"example.com/hubd/internal/install"
	"example.com/hubd/internal/model"
)

// A StaticPackage writes the pages of one package, for one goroutine.
type StaticPackage struct {
	*listing
	site *Static
}

// Package returns the writer of one of an operator's packages.
func (s *Static) Package(ctx context.Context, operator *model.Operator, ref model.Ref) (*StaticPackage, error) {
	l, err := s.site.newListing(ctx, operator, ref, s.BaseURL())
	if err != nil {
		return nil, err
	}
	l.static = true
	return &StaticPackage{listing: l, site: s}, nil
}

// Heading returns all that the pages of a CRD or a comparison show of the package.
func (p *StaticPackage) Heading() any {
	return []any{p.Package.Page(), p.Operator.DisplayName, p.Operator.Summary, p.Operator.Icon}
}

// Context returns all that the other pages show beside the package's releases.
func (p *StaticPackage) Context() any {
	return []any{p.Operator, p.Package, p.Methods, p.Source.SourceInfo, p.Source.State}
}

// InstallOptions returns the ways to install a release from its first channel.
func (p *StaticPackage) InstallOptions(release *model.ReleaseDetail) []install.Option {
	return p.staticOptions(release, "", p.hubURL)
}

// staticOptions names no catalog image of the hub's: an export has only files.
func (l *listing) staticOptions(release *model.ReleaseDetail, channel, hubURL string) []install.Option {
	return install.Options(install.Request{
		Ref: l.Package.Ref, Source: l.Source.SourceInfo, Package: l.Package, Release: release, Channel: channel, HubURL: hubURL,
	})
}

// WriteRelease writes a release's tabs, and the pages that stand for the latest release.
func (p *StaticPackage) WriteRelease(ctx context.Context, put Put, release *model.ReleaseDetail) error {
	var errs []error
	write := func(v releaseView, paths ...string) {
		shown, err := v.tabPage(ctx, "")
		for _, path := range paths {
			if err == nil {
				err = p.site.write(put, path, shown)
			}
		}
		errs = append(errs, err)
	}
	version := release.Version
	overview, paths := p.view(release, nil, tabOverview), []string{p.Package.ReleasePage(version)}
	if version == p.latest() {
		if paths = append(paths, p.Package.Page()); p.leads() {
			paths = append(paths, model.OperatorPage(p.Operator.Slug))
		}
	}
	write(overview, paths...)
	for _, channel := range p.channels[version] {
		if channel != overview.Channel {
			write(p.view(release, channel, tabOverview), p.overviewPath(version, channel))
		}
	}
	for _, tab := range overview.detailTabs() {
		write(p.view(release, nil, tab), overview.tabPath(version, tab))
	}
	return errors.Join(append(errs, put(overview.imageListPath(), []byte(overview.imageList())))...)
}

// WriteVersions writes the package's history, once for each channel.
func (p *StaticPackage) WriteVersions(ctx context.Context, put Put, verdicts map[string]compare.Verdict) error {
	write := func(channel *model.Channel, version string) error {
		release, err := p.catalog.Release(ctx, p.Package.Ref, version)
		if err != nil {
			return err
		}
		return p.site.write(put, p.versionsPath(channel), p.view(release, channel, tabVersions).versionsPage(verdicts, ""))
	}
	if len(p.Package.Channels) == 0 {
		return write(nil, p.latest())
	}
	for i, channel := range p.Package.Channels {
		if err := write(&p.Package.Channels[i], channel.Head); err != nil {
			return err
		}
	}
	return nil
}

// WriteCRD writes the reference of a CRD, from the file that holds it. Releases
// that have the same file share the pages.
func (p *StaticPackage) WriteCRD(put Put, release *model.ReleaseDetail, crd *model.CRD, file []byte) error {
	c := &crdReference{p.view(release, nil, tabCRDs), crd, file}
	for _, version := range c.apiVersions() {
		s := c.schemaOf(version.Name)
		for part := range s.parts {
			shown := c.partPage(version, s, part, nil)
			if err := p.site.write(put, shown.Path, shown); err != nil {
				return err
			}
		}
	}
	return nil
}

// WriteComparison writes what changes from a version to the next.
func (p *StaticPackage) WriteComparison(put Put, from string, to *model.ReleaseDetail, report compare.Report) error {
	return p.site.write(put, p.Package.ComparePage(from, to.Version), p.comparisonPage(from, to.Version, report, to))
}

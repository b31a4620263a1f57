package site

import (
	"context"
	"errors"
	"fmt"
	"html/template"
	"net/http"
	"slices"
	"strings"

	"github.com/go-chi/chi/v5"

	"example.com/hubd/internal/catalog"
	"example.com/hubd/internal/format/manifest"
	"example.com/hubd/internal/format/markdown"
	"example.com/hubd/internal/model"
)

// A listing is an operator seen through one of its packages.
type listing struct {
	Operator *model.Operator
	Package  *model.Package
	Source   *catalog.Source
	Methods  []methodTab
	// Schemas parses its CRDs.
	Schemas manifest.Reader

	catalog  *catalog.Catalog
	hubURL   string
	static   bool
	channels map[string][]*model.Channel // by version
	// Releases tend to share these, and an export renders them all.
	readmes     map[model.File]template.HTML // by base and digest
	exampleSets map[model.Digest][]example
}

// A methodTab leads to one of an operator's packages.
type methodTab struct {
	*model.PackageSummary
	Current bool
	// Origin tells it from other packages of the same method, if there are any.
	Origin string
	// Lag says how the package is behind another, if it is.
	Lag string
}

func (s *Site) newListing(ctx context.Context, operator *model.Operator, ref model.Ref, hubURL string) (*listing, error) {
	l := &listing{
		Operator: operator, catalog: s.catalog, hubURL: hubURL,
		readmes: map[model.File]template.HTML{}, exampleSets: map[model.Digest][]example{},
	}
	var err error
	if l.Package, err = s.catalog.Package(ctx, ref); err != nil {
		return nil, err
	}
	if l.Source, err = s.catalog.View().Source(ref.Source); err != nil {
		return nil, err
	}
	l.channels = channelsByVersion(l.Package)
	for _, p := range operator.Packages {
		l.Methods = append(l.Methods, methodTab{
			PackageSummary: p, Current: p.Ref == ref, Lag: lag(p, operator), Origin: origin(p, operator.Packages),
		})
	}
	return l, nil
}

func origin(p *model.PackageSummary, all []*model.PackageSummary) (text string) {
	for _, other := range all {
		if other == p || other.Method != p.Method {
			continue
		}
		if text = p.Source; other.Source == p.Source {
			return p.Source + "/" + p.Name
		}
	}
	return text
}

// leads reports whether the operator's own page shows this package.
func (l *listing) leads() bool { return l.Operator.Packages[0].Ref == l.Package.Ref }

func lag(p *model.PackageSummary, operator *model.Operator) string {
	ahead := operator.Ahead(p)
	if ahead == nil {
		return ""
	}
	return fmt.Sprintf("The latest release of this package installs version %s of the operator; the %s package %s has %s.",
		p.OperatorVersion(), methodTitle(ahead.Method), ahead.Name, ahead.OperatorVersion())
}

// findListing returns what the request's path names, or a redirect if that has a new name.
func (s *Site) findListing(r *http.Request) (*listing, error) {
	view, slug := s.catalog.View(), chi.URLParam(r, "slug")
	asked, now := model.OperatorPage(slug), ""
	ref := model.Ref{Source: chi.URLParam(r, "source"), Method: model.Method(chi.URLParam(r, "method")), Name: chi.URLParam(r, "name")}
	if ref.Name != "" {
		p, err := view.Package(ref)
		if err != nil {
			return nil, err
		}
		asked, now, slug = asked+"/"+ref.String(), p.Page(), p.Operator
	}
	operator, err := view.Operator(slug)
	if err != nil {
		return nil, err
	}
	if ref.Name == "" {
		ref, now = operator.Packages[0].Ref, model.OperatorPage(operator.Slug)
	}
	if asked != now {
		// Not permanent: a join can be undone, and browsers never forget a 301.
		return nil, redirect{withQuery(now+strings.TrimPrefix(r.URL.Path, asked), r.URL.Query()), http.StatusFound}
	}
	return s.newListing(r.Context(), operator, ref, s.baseURL(r))
}

// latest is the version that the package's own page shows.
func (l *listing) latest() string {
	if l.Package.Latest == "" && len(l.Package.Releases) > 0 {
		return l.Package.Releases[0].Version
	}
	return l.Package.Latest
}

func (l *listing) path(below string) string { return l.Package.Page() + below }

func (l *listing) page(template, title, path string, data any) *page {
	return &page{
		template: template, Title: title, Path: path, Data: data, Description: l.Operator.Summary, Icon: l.Operator.Icon,
		Feed: model.OperatorFeedPath(l.Operator.Slug),
	}
}

// channel returns the channel that a part of a path names.
func (l *listing) channel(name string) (*model.Channel, error) {
	for i, c := range l.Package.Channels {
		if segment(c.Name) == name {
			return &l.Package.Channels[i], nil
		}
	}
	return nil, model.Errorf(model.ErrNotFound, "%s has no channel named %q", l.Package.Ref, name)
}

// channelsByVersion returns the channels that hold each version, the default one first.
func channelsByVersion(p *model.Package) map[string][]*model.Channel {
	holders := map[string][]*model.Channel{}
	for i, c := range p.Channels {
		for _, entry := range c.Entries {
			at := len(holders[entry.Version])
			if c.Name == p.DefaultChannel {
				at = 0
			}
			holders[entry.Version] = slices.Insert(holders[entry.Version], at, &p.Channels[i])
		}
	}
	return holders
}

// overviewPath leads to a version's install steps for a channel, which may be nil.
func (l *listing) overviewPath(version string, channel *model.Channel) string {
	if slices.Index(l.channels[version], channel) > 0 {
		return l.path("/" + version + "/channels/" + segment(channel.Name))
	}
	return l.path("/" + version)
}

// file returns nothing for a file that a release does not have, or that was taken down just now.
func (l *listing) file(ctx context.Context, digest model.Digest) ([]byte, error) {
	if digest == "" {
		return nil, nil
	}
	data, err := l.catalog.File(ctx, digest)
	if errors.Is(err, model.ErrNotFound) {
		return nil, nil
	}
	return data, err
}

func (l *listing) readme(ctx context.Context, release *model.ReleaseDetail) (template.HTML, error) {
	key := model.File{Path: release.ReadmeBase, Digest: release.Readme}
	if _, done := l.readmes[key]; !done {
		source, err := l.file(ctx, release.Readme)
		if err != nil {
			return "", err
		}
		l.readmes[key] = markdown.Render(source, markdown.Options{Base: release.ReadmeBase, IDPrefix: "readme-"})
	}
	return l.readmes[key], nil
}

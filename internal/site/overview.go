package site

import (
	"cmp"
	"context"
	"fmt"
	"html/template"
	"slices"
	"strings"
	"time"

	"example.com/hubd/internal/catalog"
	"example.com/hubd/internal/compare"
	"example.com/hubd/internal/install"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/search"
)

type overview struct {
	releaseView
	Options                     []install.Option // those that can be used first
	Namespace, DefaultNamespace string
	// Placeholder stands in the steps for an address that the site does not know.
	Placeholder       string
	Readme, Changelog template.HTML
	Date              time.Time
	Risks             []risk
	// Previous leads to the comparison with the release before.
	Previous choice
	Upgrade  *upgrade
}

func (v releaseView) overviewPage(ctx context.Context, namespace string) (*page, error) {
	release := v.Release
	o := overview{
		releaseView: v, Namespace: namespace, DefaultNamespace: install.DefaultNamespace(release.Ref, &release.Release),
		Changelog: changelogOf(release), Risks: v.risks(), Upgrade: v.upgradeFrom(release.Version),
	}
	var err error
	if o.Options, err = v.installOptions(ctx, namespace); err != nil {
		return nil, err
	}
	slices.SortStableFunc(o.Options, func(a, b install.Option) int { return min(len(a.Unavailable), 1) - min(len(b.Unavailable), 1) })
	if v.static && v.hubURL == "" {
		o.Placeholder = unknownAddress
	}
	if o.Readme, err = v.readme(ctx, release); err != nil {
		return nil, err
	}
	if i, history := v.index(), v.Package.Releases; i >= 0 {
		if o.Date = history[i].Date; i+1 < len(history) {
			before := history[i+1].Version
			o.Previous = choice{Label: before, Path: v.Package.ComparePage(before, release.Version)}
		}
	}
	p := v.page("overview", v.Operator.DisplayName+" "+release.Version, v.overviewPath(release.Version, nil), o)
	if release.Version == v.latest() && v.leads() {
		p.Title, p.Path = v.Operator.DisplayName, model.OperatorPage(v.Operator.Slug)
	}
	return p, nil
}

func (v releaseView) installOptions(ctx context.Context, namespace string) ([]install.Option, error) {
	var channel string
	if v.Channel != nil {
		channel = v.Channel.Name
	}
	if v.static { // whatever else a live hub can serve to a cluster, an export has only files
		return v.staticOptions(v.Release, channel, cmp.Or(v.hubURL, unknownAddress)), nil
	}
	return v.catalog.Install(ctx, v.Package.Ref, v.Release.Version, catalog.InstallChoice{Channel: channel, Namespace: namespace, HubURL: v.hubURL})
}

// NeedsAddress reports whether an option's steps hold the placeholder.
func (o overview) NeedsAddress(option install.Option) bool {
	return o.Placeholder != "" && slices.ContainsFunc(option.Steps, func(s install.Step) bool { return strings.Contains(s.Command, o.Placeholder) })
}

// An upgrade is the way from a version to the head of a channel.
type upgrade struct {
	From    string
	Channel *model.Channel
	Routes  []route
}

// A route is an upgrade as one generation of OLM makes it, or as both do.
type route struct {
	compare.Path
	By string
}

// upgradeFrom returns nil where OLM has nothing to do.
func (v releaseView) upgradeFrom(version string) *upgrade {
	if v.Package.Method != model.MethodOLM || v.Channel == nil || v.Channel.Head == version {
		return nil
	}
	paths := compare.UpgradePath(*v.Channel, version, v.Package.Channels...)
	routes := []route{{paths.V0, "OLM v0"}, {paths.V1, "OLM v1"}}
	if paths.Same() {
		routes = []route{{paths.V0, "OLM"}}
	}
	return &upgrade{From: version, Channel: v.Channel, Routes: routes}
}

// Hops lists the steps, without the middle of a long run.
func (r route) Hops() string {
	const ends = 6
	steps := r.Steps
	if len(steps) > 2*ends+1 {
		steps = slices.Concat(steps[:ends], []string{"…"}, steps[len(steps)-ends:])
	}
	return strings.Join(steps, " → ")
}

// FeedPath leads to the operator's releases.
func (o overview) FeedPath() string { return model.OperatorFeedPath(o.Operator.Slug) }

// PermissionsPath leads to where the risks are explained.
func (o overview) PermissionsPath() string { return o.tabPath(o.Release.Version, tabPermissions) }

// Kinds leads to the references of the first few CRDs.
func (o overview) Kinds() []choice {
	const shown = 12
	all := o.tabPath(o.Release.Version, tabCRDs)
	var kinds []choice
	for i, item := range o.CRDItems() {
		if i == shown {
			return append(kinds, choice{Label: fmt.Sprintf("%d more", len(o.Release.CRDs)-shown), Path: all})
		}
		kinds = append(kinds, choice{Label: cmp.Or(item.Kind, item.Name), Path: cmp.Or(item.Path, all)})
	}
	return kinds
}

// Topics leads to searches for the release's categories and keywords.
func (o overview) Topics() []choice {
	var topics []choice
	for _, category := range o.Release.Categories {
		topics = append(topics, choice{Label: category, Path: categorySearch(category)})
	}
	for _, keyword := range o.Release.Keywords {
		topics = append(topics, choice{Label: keyword, Path: searchPath(search.Query{Text: keyword})})
	}
	return topics
}

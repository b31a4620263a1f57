package site

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strconv"

	"github.com/go-chi/chi/v5"

	"example.com/hubd/internal/model"
)

// The tabs of a release, by the ends of their paths.
const (
	tabOverview    = ""
	tabCRDs        = "crds"
	tabPermissions = "permissions"
	tabImages      = "images"
	tabValues      = "values"
	tabVersions    = "versions"
)

// pickerSize is how many versions the picker offers; it leads to the rest.
const pickerSize = 15

// A releaseView is one tab of a release, as far as all tabs are alike.
type releaseView struct {
	*listing
	Release *model.ReleaseDetail
	Channel *model.Channel // nil where the release is in none
	tab     string
}

func (l *listing) view(release *model.ReleaseDetail, channel *model.Channel, tab string) releaseView {
	if holders := l.channels[release.Version]; channel == nil && len(holders) > 0 {
		channel = holders[0]
	}
	return releaseView{listing: l, Release: release, Channel: channel, tab: tab}
}

func (s *Site) findRelease(r *http.Request, tab string) (releaseView, error) {
	l, err := s.findListing(r)
	if err != nil {
		return releaseView{}, err
	}
	var channel *model.Channel
	version := l.latest()
	if name := chi.URLParam(r, "channel"); name != "" {
		if channel, err = l.channel(name); err != nil {
			return releaseView{}, err
		}
		version = channel.Head
	}
	release, err := s.catalog.Release(r.Context(), l.Package.Ref, cmp.Or(chi.URLParam(r, "version"), version))
	if err != nil {
		return releaseView{}, err
	}
	return l.view(release, channel, tab), nil
}

func (s *Site) serveRelease(r *http.Request) (*page, error) {
	v, err := s.findRelease(r, chi.URLParam(r, "tab"))
	if err != nil {
		return nil, err
	}
	return v.tabPage(r.Context(), r.URL.Query().Get("namespace"))
}

func (v releaseView) tabPage(ctx context.Context, namespace string) (*page, error) {
	switch {
	case v.tab == tabOverview:
		return v.overviewPage(ctx, namespace)
	case v.tab == tabCRDs:
		return v.crdsPage(ctx)
	case v.tab == tabPermissions:
		return v.permissionsPage(), nil
	case v.tab == tabImages:
		return v.imagesPage(), nil
	case v.tab == tabValues && v.Release.Helm != nil:
		return v.valuesPage(ctx)
	}
	return nil, errNoPage
}

// detailTabs lists the tabs that are about this release alone, but for the overview.
func (v releaseView) detailTabs() []string {
	tabs := []string{tabCRDs, tabPermissions, tabImages}
	if v.Release.Helm != nil {
		tabs = append(tabs, tabValues)
	}
	return tabs
}

// tabPath leads to a tab of a version of the same package.
func (v releaseView) tabPath(version, tab string) string {
	if tab == tabOverview || tab == tabVersions {
		return v.overviewPath(version, v.Channel)
	}
	return v.path("/" + version + "/" + tab)
}

func (v releaseView) tabbed(template, subject string, data any) *page {
	return v.page(template, subject+" · "+v.Operator.DisplayName+" "+v.Release.Version, v.tabPath(v.Release.Version, v.tab), data)
}

// Tabs lists the release's pages.
func (v releaseView) Tabs() []choice {
	tab := func(label, name, note string) choice {
		return choice{Label: label, Note: note, Path: v.tabPath(v.Release.Version, name), Current: name == v.tab}
	}
	size := func(area model.Area, n int) string {
		if n == 0 && v.Release.WhyUnknown(area) != "" {
			return "?"
		}
		return strconv.Itoa(n)
	}
	tabs := []choice{
		tab("Overview", tabOverview, ""),
		tab("CRDs", tabCRDs, size(model.AreaCRDs, len(v.Release.CRDs))),
		tab("Permissions", tabPermissions, ""),
		tab("Images", tabImages, size(model.AreaImages, len(v.Release.Images))),
	}
	if v.Release.Helm != nil {
		tabs = append(tabs, tab("Values", tabValues, ""))
	}
	return append(tabs, choice{Label: "Versions", Note: strconv.Itoa(len(v.Package.Releases)), Path: v.VersionsPath(), Current: v.tab == tabVersions})
}

// VersionsPath leads to the package's history, with the graph of the chosen channel.
func (v releaseView) VersionsPath() string { return v.versionsPath(v.Channel) }

// ChannelChoices leads to each channel's head.
func (v releaseView) ChannelChoices() []choice {
	choices := make([]choice, len(v.Package.Channels))
	for i := range choices {
		c := &v.Package.Channels[i]
		choices[i] = choice{Label: c.Name, Note: c.Head, Path: v.overviewPath(c.Head, c), Current: c == v.Channel}
		if v.tab == tabVersions {
			choices[i].Path = v.versionsPath(c)
		}
		if c.Name == v.Package.DefaultChannel {
			choices[i].Note = "default · " + c.Head
		}
	}
	return choices
}

// VersionChoices leads to the channel's versions around this one.
func (v releaseView) VersionChoices() []choice {
	var entries []model.ChannelEntry
	if v.Channel != nil {
		entries = v.Channel.Entries
	} else {
		for _, r := range v.Package.Releases {
			entries = append(entries, model.ChannelEntry{Version: r.Version, Withdrawn: r.Withdrawn})
		}
	}
	at := slices.IndexFunc(entries, func(e model.ChannelEntry) bool { return e.Version == v.Release.Version })
	entries = entries[max(min(at-pickerSize/2, len(entries)-pickerSize), 0):]
	choices := make([]choice, min(len(entries), pickerSize))
	for i := range choices {
		version := entries[i].Version
		choices[i] = choice{Label: version, Path: v.tabPath(version, v.tab), Current: version == v.Release.Version}
		if entries[i].Withdrawn {
			choices[i].Note = "withdrawn"
		} else if version == v.Package.Latest {
			choices[i].Note = "latest"
		}
	}
	return choices
}

// Deprecation is the narrowest notice that applies.
func (v releaseView) Deprecation() string {
	var ofRelease, ofChannel string
	if i := v.index(); i >= 0 {
		ofRelease = v.Package.Releases[i].Deprecation
	}
	if v.Channel != nil {
		ofChannel = v.Channel.Deprecation
	}
	return cmp.Or(ofRelease, v.Release.Deprecation, ofChannel, v.Package.Deprecation)
}

// index is the release's place in the package's history, or -1 if it came since that was read.
func (v releaseView) index() int {
	return slices.IndexFunc(v.Package.Releases, func(r model.ReleaseSummary) bool { return r.Version == v.Release.Version })
}

package api

import (
	"cmp"
	"net/http"
	"slices"
	"time"
	"unicode/utf8"

	"example.com/hubd/internal/format/badge"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/reply"
)

// A followed package has only the releases on offer in one channel, if it has
// channels, up to the head. That is its Latest.
type followed struct {
	*model.Package
	deprecated bool
}

func (a *API) follow(r *http.Request, ref model.Ref) (followed, error) {
	whole, err := a.Catalog.Package(r.Context(), ref)
	if err != nil {
		return followed{}, err
	}
	p := followed{new(*whole), whole.Deprecation != ""}
	p.Releases = slices.DeleteFunc(slices.Clone(p.Releases), func(r model.ReleaseSummary) bool { return r.Withdrawn })
	name := cmp.Or(r.URL.Query().Get("channel"), p.DefaultChannel)
	if name == "" {
		return p, nil
	}
	i := slices.IndexFunc(p.Channels, func(c model.Channel) bool { return c.Name == name })
	if i < 0 {
		return followed{}, model.Errorf(model.ErrNotFound, "%s has no channel %q", ref, name)
	}
	channel, members := p.Channels[i], map[string]bool{}
	for _, entry := range channel.Entries {
		members[entry.Version] = model.CompareVersions(entry.Version, channel.Head) <= 0
	}
	p.Releases = slices.DeleteFunc(p.Releases, func(r model.ReleaseSummary) bool { return !members[r.Version] })
	p.Latest, p.deprecated = channel.Head, p.deprecated || channel.Deprecation != ""
	return p, nil
}

func (a *API) renovate(w http.ResponseWriter, r *http.Request, ref model.Ref) error {
	p, err := a.follow(r, ref)
	if err != nil {
		return err
	}
	type release struct {
		Version      string    `json:"version"`
		IsStable     bool      `json:"isStable"`
		IsDeprecated bool      `json:"isDeprecated"`
		Timestamp    time.Time `json:"releaseTimestamp"`
		ChangelogURL string    `json:"changelogUrl"`
	}
	base, releases := reply.BaseURL(r, a.BaseURL), []release{}
	for _, r := range p.Releases {
		releases = append(releases, release{r.Version, !r.Prerelease, r.Deprecation != "", r.Date, base + p.ReleasePage(r.Version)})
	}
	return reply.JSON(w, http.StatusOK, map[string]any{"homepage": base + p.Page(), "releases": releases})
}

const maxLabel = 60

func (a *API) badge(r *http.Request, ref model.Ref) (badge.Badge, error) {
	label := r.URL.Query().Get("label")
	if utf8.RuneCountInString(label) > maxLabel {
		return badge.Badge{}, model.Errorf(model.ErrInvalid, "label may have at most %d characters", maxLabel)
	}
	label = cmp.Or(label, ref.Name)
	p, err := a.follow(r, ref)
	if err != nil {
		return badge.Badge{}, err
	}
	switch i := slices.IndexFunc(p.Releases, func(r model.ReleaseSummary) bool { return r.Version == p.Latest }); {
	case i < 0:
		return badge.New(label, "withdrawn", badge.Grey), nil
	case p.deprecated || p.Releases[i].Deprecation != "":
		return badge.New(label, p.Latest+" (deprecated)", badge.Grey), nil
	case p.Releases[i].Prerelease:
		return badge.New(label, p.Latest, badge.Orange), nil
	}
	return badge.New(label, p.Latest, badge.Blue), nil
}

func (a *API) badgeImage(w http.ResponseWriter, r *http.Request, ref model.Ref) error {
	b, err := a.badge(r, ref)
	if err != nil {
		return err
	}
	reply.Bytes(w, http.StatusOK, "image/svg+xml", b.SVG())
	return nil
}

func (a *API) badgeJSON(w http.ResponseWriter, r *http.Request, ref model.Ref) error {
	b, err := a.badge(r, ref)
	if err != nil {
		return err
	}
	return reply.JSON(w, http.StatusOK, b)
}

package site

import (
	"context"
	"net/http"
	"time"

	"example.com/hubd/internal/compare"
	"example.com/hubd/internal/model"
)

// verdictWait is how long a page waits for verdicts that are not stored yet.
const verdictWait = 40 * time.Millisecond

type versionsView struct {
	releaseView
	Rows    []versionRow
	Pending bool // some verdicts are not worked out yet
	Graph   *graph
	From    string
	Upgrade *upgrade
}

type versionRow struct {
	model.ReleaseSummary
	Path     string
	Channels []*model.Channel
	Verdict  compare.Verdict
	// ComparePath is empty for the first release.
	ComparePath string
}

// LastStep is the comparison that the form starts with.
func (v versionsView) LastStep() comparison {
	return comparison{listing: v.listing, From: v.Rows[1].Version, To: v.Rows[0].Version}
}

func (l *listing) versionsPath(channel *model.Channel) string {
	if channel == nil || channel.Name == l.Package.DefaultChannel {
		return l.path("/versions")
	}
	return l.path("/versions/" + segment(channel.Name))
}

func (s *Site) serveVersions(r *http.Request) (*page, error) {
	v, err := s.findRelease(r, tabVersions)
	if err != nil {
		return nil, err
	}
	from := r.URL.Query().Get("from")
	if from != "" {
		if _, err := s.catalog.Release(r.Context(), v.Package.Ref, from); err != nil {
			return nil, err
		}
	}
	ctx, cancel := context.WithTimeout(r.Context(), verdictWait)
	defer cancel()
	verdicts, err := s.catalog.Verdicts(ctx, v.Package.Ref)
	if err != nil {
		return nil, err
	}
	return v.versionsPage(verdicts, from), nil
}

func (v releaseView) versionsPage(verdicts map[string]compare.Verdict, from string) *page {
	data, history := versionsView{releaseView: v, From: from}, v.Package.Releases
	for i, r := range history {
		row := versionRow{ReleaseSummary: r, Path: v.path("/" + r.Version), Channels: v.channels[r.Version], Verdict: verdicts[r.Version]}
		if i+1 < len(history) {
			row.ComparePath = v.Package.ComparePage(history[i+1].Version, r.Version)
			data.Pending = data.Pending || row.Verdict == ""
		}
		data.Rows = append(data.Rows, row)
	}
	if v.Package.Method == model.MethodOLM && v.Channel != nil {
		var taken []string
		if from != "" {
			if data.Upgrade = v.upgradeFrom(from); data.Upgrade != nil {
				taken = append([]string{from}, data.Upgrade.Routes[0].Steps...)
			}
		}
		data.Graph = drawGraph(v.Channel, v.Package.Channels, taken, func(version string) string { return v.overviewPath(version, v.Channel) })
	}
	p := v.page("versions", "Versions · "+v.Operator.DisplayName, v.VersionsPath(), data)
	p.volatile = data.Pending
	return p
}

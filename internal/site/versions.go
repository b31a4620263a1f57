package site

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/go-chi/chi/v5"

	"example.com/hubd/internal/compare"
	"example.com/hubd/internal/model"
)

const (
	// verdictWait is how long a page waits for verdicts that are not stored yet.
	verdictWait = 60 * time.Millisecond
	// maxChanges keeps a comparison readable; the API has them all.
	maxChanges = 1000
)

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
		data.Graph = drawGraph(v.Channel, taken, func(version string) string { return v.overviewPath(version, v.Channel) })
	}
	p := v.page("versions", "Versions · "+v.Operator.DisplayName, v.VersionsPath(), data)
	p.volatile = data.Pending
	return p
}

type comparison struct {
	*listing
	From, To string
	Verdict  compare.Verdict
	Areas    []changedArea
	Omitted  int
}

type changedArea struct {
	Title   string
	Notable []compare.Change
	Safe    []compare.Change
	area    model.Area
}

var areaTitles = map[model.Area]string{
	model.AreaCRDs: "CRDs", model.AreaPermissions: "Permissions", model.AreaImages: "Images", model.AreaWebhooks: "Webhooks",
	model.AreaWorkloads: "Workloads", compare.AreaKubernetes: "Kubernetes versions", compare.AreaValues: "Helm values",
	compare.AreaInstallModes: "Install modes",
}

func (s *Site) serveComparison(r *http.Request) (*page, error) {
	l, err := s.findListing(r)
	if err != nil {
		return nil, err
	}
	from, to := chi.URLParam(r, "from"), chi.URLParam(r, "to")
	if from == "" { // a form cannot fill in a path
		if from, to = r.URL.Query().Get("from"), r.URL.Query().Get("to"); !model.ValidVersion(from) || !model.ValidVersion(to) {
			return nil, model.Errorf(model.ErrInvalid, "give two versions to compare, as from and to")
		}
		return nil, redirect{l.Package.ComparePage(from, to), http.StatusSeeOther}
	}
	report, err := s.catalog.Compare(r.Context(), l.Package.Ref, from, to)
	if err != nil {
		return nil, err
	}
	return l.comparisonPage(from, to, report), nil
}

// comparisonPage puts the areas in the order of their worst changes.
func (l *listing) comparisonPage(from, to string, report compare.Report) *page {
	shown := report.Changes[:min(len(report.Changes), maxChanges)]
	c := comparison{listing: l, From: from, To: to, Verdict: report.Verdict, Omitted: len(report.Changes) - len(shown)}
	for _, change := range shown {
		i := slices.IndexFunc(c.Areas, func(a changedArea) bool { return a.area == change.Area })
		if i < 0 {
			i, c.Areas = len(c.Areas), append(c.Areas, changedArea{Title: areaTitles[change.Area], area: change.Area})
		}
		if area := &c.Areas[i]; change.Severity == compare.Safe {
			area.Safe = append(area.Safe, change)
		} else {
			area.Notable = append(area.Notable, change)
		}
	}
	return l.page("compare", l.Operator.DisplayName+" "+from+" to "+to, "", c)
}

// APIPath leads to the same comparison as JSON.
func (c comparison) APIPath() string { return ComparisonPath(c.Package.Ref, c.From, c.To) }

// ComparisonPath returns the API's path for what changes between two releases.
func ComparisonPath(ref model.Ref, from, to string) string {
	return ref.PackagePath() + "/compare/" + from + "/" + to
}

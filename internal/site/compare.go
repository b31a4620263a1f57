package site

import (
	"html/template"
	"net/http"
	"slices"

	"github.com/go-chi/chi/v5"

	"example.com/hubd/internal/compare"
	"example.com/hubd/internal/format/markdown"
	"example.com/hubd/internal/model"
)

// These keep a comparison readable; the API has all that they leave out.
const (
	maxChanges    = 1000
	maxChangelogs = 20
)

type comparison struct {
	*listing
	From, To string
	Verdict  compare.Verdict
	Counts   []severityCount
	Areas    []changedArea
	Omitted  int
	// Changelogs are the publisher's, of the releases after From up to To.
	Changelogs []changelog
}

type changelog struct {
	Version string
	Text    template.HTML
}

func changelogOf(release *model.ReleaseDetail) template.HTML {
	if release.Changelog == "" {
		return ""
	}
	return markdown.Render([]byte(release.Changelog), markdown.Options{Base: release.ReadmeBase, IDPrefix: "changes-" + release.Version + "-"})
}

type severityCount struct {
	Severity compare.Severity
	Count    int
}

type changedArea struct {
	Title         string
	Notable, Safe []finding
	SafeCount     int
	area          model.Area
}

// A finding is the changes of one severity to one subject.
type finding struct {
	Severity compare.Severity
	Subject  string
	Messages []string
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
	var steps []*model.ReleaseDetail
	for _, summary := range l.Package.Releases {
		if len(steps) < maxChangelogs && model.CompareVersions(from, summary.Version) < 0 && model.CompareVersions(summary.Version, to) <= 0 {
			release, err := s.catalog.Release(r.Context(), l.Package.Ref, summary.Version)
			if err != nil {
				return nil, err
			}
			steps = append(steps, release)
		}
	}
	return l.comparisonPage(from, to, report, steps...), nil
}

// comparisonPage keeps the report's order, so the area with the worst change is first.
func (l *listing) comparisonPage(from, to string, report compare.Report, steps ...*model.ReleaseDetail) *page {
	c := comparison{listing: l, From: from, To: to, Verdict: report.Verdict, Omitted: max(len(report.Changes)-maxChanges, 0)}
	for i, change := range report.Changes {
		if i == 0 || report.Changes[i-1].Severity != change.Severity {
			c.Counts = append(c.Counts, severityCount{Severity: change.Severity})
		}
		if c.Counts[len(c.Counts)-1].Count++; i < maxChanges {
			c.add(change)
		}
	}
	for _, release := range steps {
		if text := changelogOf(release); text != "" {
			c.Changelogs = append(c.Changelogs, changelog{release.Version, text})
		}
	}
	return l.page("compare", l.Operator.DisplayName+" "+from+" to "+to, "", c)
}

func (c *comparison) add(change compare.Change) {
	i := slices.IndexFunc(c.Areas, func(a changedArea) bool { return a.area == change.Area })
	if i < 0 {
		i, c.Areas = len(c.Areas), append(c.Areas, changedArea{Title: areaTitles[change.Area], area: change.Area})
	}
	if area := &c.Areas[i]; change.Severity == compare.Safe {
		area.Safe, area.SafeCount = withChange(area.Safe, change), area.SafeCount+1
	} else {
		area.Notable = withChange(area.Notable, change)
	}
}

func withChange(findings []finding, change compare.Change) []finding {
	if n := len(findings); n == 0 || findings[n-1].Severity != change.Severity || findings[n-1].Subject != change.Subject {
		findings = append(findings, finding{Severity: change.Severity, Subject: change.Subject})
	}
	last := &findings[len(findings)-1]
	last.Messages = append(last.Messages, change.Message)
	return findings
}

// APIPath leads to the same comparison as JSON.
func (c comparison) APIPath() string { return ComparisonPath(c.Package.Ref, c.From, c.To) }

// ComparisonPath returns the API's path for what changes between two releases.
func ComparisonPath(ref model.Ref, from, to string) string {
	return ref.PackagePath() + "/compare/" + from + "/" + to
}

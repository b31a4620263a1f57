package cluster

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"example.com/hubd/internal/compare"
	"example.com/hubd/internal/model"
)

// maxCompared bounds the comparisons for one installation: a tag such as
// "latest" can match every release of a package.
const maxCompared = 6

// A Status lists a cluster's operators.
type Status struct {
	Operators []Operator `json:"operators"`
	// Unlisted holds the charts that the hub does not know, and that may not be operators.
	Unlisted []Operator `json:"unlisted"`
	// Gaps say what could not be read. With any, the answer is partial.
	Gaps []string `json:"gaps"`
}

// An Operator is one installation.
type Operator struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// Version is empty where it is not known, or is ambiguous.
	Version    string   `json:"version"`
	AppVersion string   `json:"appVersion,omitempty"`
	Channel    string   `json:"channel,omitempty"`
	Evidence   Evidence `json:"evidence"`
	// Object is what in the cluster gave the evidence.
	Object string `json:"object"`
	// Matches holds every release in the hub that this may be.
	Matches   []Standing `json:"matches"`
	Ambiguous bool       `json:"ambiguous"`
	Notes     []string   `json:"notes,omitempty"`
}

func (o *Operator) note(format string, args ...any) {
	o.Notes = append(o.Notes, fmt.Sprintf(format, args...))
}

// A Standing is where one release stands in the hub. Its Version is empty if
// the hub has the package, but not the installed release.
type Standing struct {
	model.Match
	Republished bool   `json:"republished"`
	Deprecation string `json:"deprecation,omitempty"`
	// Newest is the head of the installation's channel, or else the latest release.
	Newest string `json:"newest"`
	// Verdict is that of the upgrade to Newest; empty if there is none to make.
	Verdict compare.Verdict `json:"verdict,omitempty"`
	// Path is how OLM gets there, for an operator that OLM runs.
	Path *compare.Path `json:"path,omitempty"`
}

// Status identifies what is installed, with a hub's help.
func (inv *Inventory) Status(ctx context.Context, hub Hub) (*Status, error) {
	s := &survey{hub: hub}
	records := slices.Concat(inv.helmRecords(), inv.olmV0Records(), inv.olmV1Records(), inv.argoRecords())
	err := forEach(ctx, len(records), func(ctx context.Context, i int) error {
		matches, err := s.byRecord(ctx, &records[i])
		if err != nil {
			return err
		}
		records[i].match(matches)
		return s.assess(ctx, &records[i].Operator)
	})
	if err != nil {
		return nil, err
	}
	status := &Status{Operators: []Operator{}, Unlisted: []Operator{}}
	for _, r := range records {
		if r.Name = cmp.Or(r.Name, r.bundle); len(r.Matches) == 0 && r.method == model.MethodHelm {
			status.Unlisted = append(status.Unlisted, r.Operator)
		} else {
			status.Operators = append(status.Operators, r.Operator)
		}
	}
	if status.Operators, err = s.addUnrecorded(ctx, status.Operators, inv.workloads()); err != nil {
		return nil, err
	}
	for _, list := range [][]Operator{status.Operators, status.Unlisted} {
		slices.SortFunc(list, func(a, b Operator) int {
			return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Object, b.Object))
		})
	}
	status.Gaps = slices.Compact(append([]string{}, inv.gaps...))
	return status, nil
}

// addUnrecorded appends the operators that only a workload's images tell of.
func (s *survey) addUnrecorded(ctx context.Context, operators []Operator, workloads []workload) ([]Operator, error) {
	matches := make([][]model.Match, len(workloads))
	err := forEach(ctx, len(workloads), func(ctx context.Context, i int) (err error) {
		matches[i], err = s.byImages(ctx, workloads[i])
		return err
	})
	if err != nil {
		return nil, err
	}
	recorded := len(operators)
	for i, w := range workloads {
		if len(matches[i]) > 0 && !slices.ContainsFunc(operators, func(o Operator) bool { return o.accountsFor(w, matches[i]) }) {
			o := Operator{Namespace: w.namespace, Evidence: FromImage, Object: w.object}
			if o.match(matches[i]); matches[i][0].Version == "" {
				o.note("it runs %s, which is no release that the hub has", strings.Join(w.images, " and "))
			}
			operators = append(operators, o)
		}
	}
	added := operators[recorded:]
	return operators, forEach(ctx, len(added), func(ctx context.Context, i int) error { return s.assess(ctx, &added[i]) })
}

// accountsFor reports whether a workload is part of this installation. An
// installer's record wins over an image, even one of another version.
func (o *Operator) accountsFor(w workload, matches []model.Match) bool {
	if o.Namespace != w.namespace && o.Namespace != w.home {
		return false
	}
	if o.Evidence != FromImage && (o.Object == w.csv || slices.ContainsFunc(matches, func(m model.Match) bool { return m.Ref.Name == o.Name })) {
		return true
	}
	return slices.ContainsFunc(o.Matches, func(known Standing) bool {
		return slices.ContainsFunc(matches, func(m model.Match) bool {
			return m.Ref == known.Ref && (o.Evidence != FromImage || m.Version == known.Version || m.Version == "")
		})
	})
}

// match sets the releases that o may be, and what the cluster does not record of it.
func (o *Operator) match(matches []model.Match) {
	o.Matches, o.Ambiguous = []Standing{}, len(matches) > 1
	var names, versions []string
	for _, m := range matches {
		o.Matches = append(o.Matches, Standing{Match: m})
		names, versions = append(names, m.Ref.Name), append(versions, m.Version)
	}
	if o.Name == "" {
		slices.Sort(names)
		o.Name = strings.Join(slices.Compact(names), " or ")
	}
	if agreed := slices.CompactFunc(versions, sameVersion); o.Version == "" && len(agreed) == 1 {
		o.Version = agreed[0]
	}
}

// assess fills in where each of o's matches stands.
func (s *survey) assess(ctx context.Context, o *Operator) (err error) {
	for i := range o.Matches {
		if o.Matches[i], err = s.standing(ctx, o, o.Matches[i].Match); err != nil {
			return err
		}
	}
	return nil
}

func (s *survey) standing(ctx context.Context, o *Operator, m model.Match) (Standing, error) {
	pkg, err := s.pkg(ctx, m.Ref)
	if err != nil {
		return Standing{}, err
	}
	standing := Standing{Match: m, Newest: pkg.Latest, Deprecation: pkg.Deprecation}
	if i := slices.IndexFunc(pkg.Releases, func(r model.ReleaseSummary) bool { return r.Version == m.Version }); i >= 0 {
		standing.Republished, standing.Deprecation = pkg.Releases[i].Republished, cmp.Or(pkg.Releases[i].Deprecation, pkg.Deprecation)
	}
	installed := cmp.Or(m.Version, o.Version)
	if o.Evidence == FromOLMv0 || o.Evidence == FromOLMv1 {
		followChannel(o, &standing, pkg, installed)
	}

	moves := standing.Path != nil && len(standing.Path.Steps) > 0 || model.CompareVersions(standing.Newest, installed) > 0
	switch {
	case standing.Newest == "" || !moves || sameVersion(standing.Newest, installed):
		standing.Path = nil
	case m.Version == "" || len(o.Matches) > maxCompared:
		standing.Verdict = compare.Unknown
	default:
		report, err := s.compare(ctx, m.Ref, m.Version, standing.Newest)
		if err != nil {
			return Standing{}, err
		}
		standing.Verdict = report.Verdict
	}
	return standing, nil
}

func followChannel(o *Operator, standing *Standing, pkg *model.Package, installed string) {
	i := slices.IndexFunc(pkg.Channels, func(c model.Channel) bool { return c.Name == cmp.Or(o.Channel, pkg.DefaultChannel) })
	if i < 0 {
		if o.Channel != "" {
			o.note("%s has no channel %s, so OLM will not upgrade it", pkg.Ref, o.Channel)
		}
		return
	}
	channel := pkg.Channels[i]
	standing.Newest, standing.Deprecation = channel.Head, cmp.Or(standing.Deprecation, channel.Deprecation)
	if standing.Version == "" {
		return // edges may name its bundle, which the hub cannot tell
	}
	paths := compare.UpgradePath(channel, installed, pkg.Channels...)
	if standing.Path = &paths.V0; o.Evidence == FromOLMv1 {
		standing.Path = &paths.V1
	}
}

package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"example.com/hubd/internal/graph"
	"example.com/hubd/internal/model"
)

// History is a package's channels and releases, kept in one row for reading.
type History struct {
	DefaultChannel string                 `json:"defaultChannel"`
	Channels       []model.Channel        `json:"channels"`
	Releases       []model.ReleaseSummary `json:"releases"`
	Deprecation    string                 `json:"deprecation,omitempty"`
}

// Package returns a package's history, with the latest version that goes with it.
func (s *Store) Package(ctx context.Context, id int64) (history History, latest string, err error) {
	err = s.pool.QueryRow(ctx, `SELECT content, latest FROM packages WHERE id = $1`, id).Scan(packed{&history}, &latest)
	if errors.Is(err, pgx.ErrNoRows) {
		return history, "", model.Errorf(model.ErrNotFound, "the package has been removed")
	} else if err != nil {
		return history, "", fmt.Errorf("read a package: %w", err)
	}
	return history, latest, nil
}

// A summary is all that follows from a package's releases.
type summary struct {
	history  History
	latest   string
	profile  model.Profile
	problems []model.Problem
}

// summarize takes p's releases with the highest version first.
func (p *Package) summarize(ctx context.Context, tx pgx.Tx, releases []*Release) (summary, error) {
	g := graph.Resolve(p.Declaration, column(releases, func(r *Release) graph.Release {
		return graph.Release{Version: r.Version, Placement: r.Facts.Placement, Prerelease: r.Facts.Prerelease, Withdrawn: r.Withdrawn != ""}
	}), p.history.Channels)

	// A package with nothing on offer is still described, by its highest version.
	face := p.Releases[cmp.Or(g.Latest, releases[0].Version)]
	content, err := p.contentOf(ctx, tx, face)
	if err != nil {
		return summary{}, err
	}
	s := summary{latest: g.Latest, problems: g.Problems, profile: profileOf(content)}
	s.history = History{
		DefaultChannel: g.DefaultChannel,
		Channels:       g.Channels,
		Releases:       column(releases, p.summaryOf),
		Deprecation:    cmp.Or(p.Declaration.Deprecation, face.Facts.Deprecation),
	}
	s.profile.Deprecation = s.history.Deprecation
	// A release without a date that came with the lowest one may be of any age.
	dated := func(r *Release) bool {
		return !r.Facts.Published.IsZero() || r.Facts.FirstSeen.After(releases[len(releases)-1].Facts.FirstSeen)
	}
	s.profile.Undated = !dated(face)
	for i, r := range s.history.Releases {
		if r.Date.After(s.profile.Updated) && (!r.Withdrawn || g.Latest == "") && (s.profile.Undated || dated(releases[i])) {
			s.profile.Updated = r.Date
		}
	}
	return s, nil
}

func (p *Package) contentOf(ctx context.Context, tx pgx.Tx, r *Release) (*model.Release, error) {
	if r.content != nil {
		return r.content.Release, nil
	}
	stored, err := readRelease(ctx, tx, p.id, r.Version)
	if err != nil {
		return nil, err
	}
	return &stored.Release, nil
}

func (p *Package) summaryOf(r *Release) model.ReleaseSummary {
	date := r.Facts.Published
	// A date in the future would keep a package among the recent ones for ever.
	if date.IsZero() || date.After(r.Facts.Revised) {
		date = r.Facts.FirstSeen
	}
	return model.ReleaseSummary{
		Version:     r.Version,
		AppVersion:  r.Facts.AppVersion,
		Digest:      r.Facts.Digest,
		Withdrawn:   r.Withdrawn != "",
		Republished: r.Revision > 1,
		Prerelease:  r.Facts.Prerelease || model.IsPrerelease(r.Version),
		Deprecation: cmp.Or(p.Declaration.DeprecatedBundles[r.Facts.Bundle], r.Facts.Deprecation),
		Date:        date.UTC().Truncate(time.Second),
	}
}

// maxProfiled bounds the lists that every replica holds in memory.
const maxProfiled = 300

func profileOf(r *model.Release) model.Profile {
	return model.Profile{
		Metadata:   r.Metadata,
		CRDs:       column(r.CRDs[:min(len(r.CRDs), maxProfiled)], func(c model.CRD) model.CRDName { return model.CRDName{Group: c.Group, Kind: c.Kind} }),
		Images:     r.Images[:min(len(r.Images), maxProfiled)],
		Namespaced: r.Namespaced(),
	}
}

package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"example.com/hubd/internal/identity"
	"example.com/hubd/internal/model"
)

// A Withdrawal says why a release is not offered. It is empty for one that is.
type Withdrawal string

// The reasons.
const (
	WithdrawnGone     Withdrawal = "gone"     // it left its source
	WithdrawnMismatch Withdrawal = "mismatch" // what is served fails its declared digest
)

// A Package is one package, loaded for a change.
type Package struct {
	Ref         model.Ref
	Declaration model.Declaration
	// Releases holds them all, by version, but those that were taken down.
	Releases map[string]*Release
	// Items and Events are saved in the same transaction.
	Items  []Item
	Events []model.Event

	id, sourceID int64
	takenDown    []string
	evidence     identity.Evidence
	operator     string // as declared when loaded
	history      History
}

// A Release is the state of one version.
type Release struct {
	Version   string
	ItemKey   string
	Revision  int
	Withdrawn Withdrawal
	Facts     Facts

	changed bool
	content *Content
}

// Facts are what a package's history needs of a release's current revision.
type Facts struct {
	model.Placement
	Digest      model.Digest `json:"digest"`
	Provisional bool         `json:"provisional,omitempty"`
	AppVersion  string       `json:"appVersion,omitempty"`
	Prerelease  bool         `json:"prerelease,omitempty"`
	Deprecation string       `json:"deprecation,omitempty"`
	Published   time.Time    `json:"published,omitzero"`
	FirstSeen   time.Time    `json:"firstSeen"`
	Revised     time.Time    `json:"revised"`
}

// TakenDown reports whether the host has barred a version, with or without its leading v.
func (p *Package) TakenDown(version string) bool {
	return slices.ContainsFunc(p.takenDown, func(barred string) bool {
		return barred == "" || strings.TrimPrefix(barred, "v") == strings.TrimPrefix(version, "v")
	})
}

// Revise gives r a new revision.
func (r *Release) Revise(key string, c *Content, now time.Time) {
	if r.Revision++; r.Revision == 1 {
		r.Facts.FirstSeen = now
	}
	r.Facts.Revised = now
	r.Refresh(key, c)
}

// Refresh replaces what is stored of r's current revision.
func (r *Release) Refresh(key string, c *Content) {
	r.ItemKey, r.content, r.changed = key, c, true
	r.Facts = Facts{
		Placement: c.Placement, Digest: c.Digest, Provisional: c.Provisional,
		AppVersion: c.AppVersion, Prerelease: c.Prerelease, Deprecation: c.Deprecation, Published: c.Published,
		FirstSeen: r.Facts.FirstSeen, Revised: r.Facts.Revised,
	}
}

// Move notes that r now comes from another item.
func (r *Release) Move(key string) { r.ItemKey, r.changed = key, true }

// SetWithdrawn withdraws r, or with no reason offers it again.
func (r *Release) SetWithdrawn(reason Withdrawal) { r.Withdrawn, r.changed = reason, true }

// ChangePackage loads a package, which may be new, lets change work on it, and
// saves it with all that follows from its releases, in one transaction.
func (l *Lease) ChangePackage(ctx context.Context, name PackageName, change func(*Package)) error {
	ref := model.Ref{Source: l.Config.Name, Method: name.Method, Name: name.Name}
	err := pgx.BeginFunc(ctx, l.conn, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock_shared($1, 0)`, lockPackages); err != nil {
			return err
		}
		p, err := loadPackage(ctx, tx, ref)
		if err != nil {
			return err
		}
		if p.sourceID != l.ID {
			return errors.New("the source was renamed or removed")
		}
		change(p)
		return p.save(ctx, tx, &l.Files)
	})
	if err != nil {
		return fmt.Errorf("save %s: %w", ref, err)
	}
	return nil
}

func loadPackage(ctx context.Context, tx pgx.Tx, ref model.Ref) (*Package, error) {
	p := &Package{Ref: ref, Releases: map[string]*Release{}, Declaration: model.Declaration{Method: ref.Method, Name: ref.Name}}
	err := tx.QueryRow(ctx, `
		SELECT s.id, coalesce(p.id, 0), ARRAY(SELECT version FROM takedowns WHERE (source, method, name) = ($1, $2, $3))
		FROM sources s LEFT JOIN packages p ON (p.source_id, p.method, p.name) = (s.id, $2, $3)
		WHERE s.name = $1`, ref.Source, ref.Method, ref.Name).Scan(&p.sourceID, &p.id, &p.takenDown)
	if errors.Is(err, pgx.ErrNoRows) || err == nil && p.id == 0 {
		return p, nil
	} else if err != nil {
		return nil, err
	}
	err = tx.QueryRow(ctx, `SELECT declaration, evidence, content FROM packages WHERE id = $1`, p.id).Scan(&p.Declaration, &p.evidence, packed{&p.history})
	if err != nil {
		return nil, err
	}
	p.operator = p.Declaration.Operator
	releases, err := collect(ctx, tx, func(r *Release) []any {
		return []any{&r.Version, &r.ItemKey, &r.Revision, (*string)(&r.Withdrawn), &r.Facts}
	},
		`SELECT version, item_key, revision, withdrawn, facts FROM releases WHERE package_id = $1`, p.id)
	for i, r := range releases {
		if !p.TakenDown(r.Version) {
			p.Releases[r.Version] = &releases[i]
		}
	}
	return p, err
}

package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"example.com/hubd/internal/fetch"
	"example.com/hubd/internal/model"
)

// A Source is a source's settings, standing and last outcome.
type Source struct {
	ID          int64
	Config      model.Source
	FormerNames []string
	Listed      bool
	Polled      bool
	Owner       string
	Kind        model.SourceKind // as set or detected
	Outcome     model.SourceState
	Problems    int
	Deprecation string // the owner's notice, for all of its packages
}

const sourceColumns = `s.id, s.config, s.curated, s.former_names, s.listed, s.polled, s.owner, s.kind, s.outcome, s.problem_count, s.deprecation`

func (s *Source) fields() []any {
	return []any{&s.ID, &s.Config, &s.Config.Curated, &s.FormerNames, &s.Listed, &s.Polled, &s.Owner, &s.Kind, &s.Outcome, &s.Problems, &s.Deprecation}
}

// Info returns what anyone may know of s.
func (s *Source) Info() model.SourceInfo {
	info := model.SourceInfo{Name: s.Config.Name, Kind: s.Kind, Curated: s.Config.Curated, Verified: s.Owner != "", CatalogImage: s.Config.CatalogImage}
	if info.Kind == "" {
		info.Kind = s.Config.Kind
	}
	if !s.Config.Local() {
		info.URL = fetch.Redact(s.Config.URL)
	}
	return info
}

func listSources(ctx context.Context, db querier, where string, args ...any) ([]Source, error) {
	return collect(ctx, db, (*Source).fields, `SELECT `+sourceColumns+` FROM sources s WHERE `+where+` ORDER BY s.id`, args...)
}

// PolledSources returns the sources that are synced, oldest first.
func (s *Store) PolledSources(ctx context.Context) ([]Source, error) {
	return listSources(ctx, s.pool, `s.polled`)
}

// Source returns the named source, listed or not.
func (s *Store) Source(ctx context.Context, name string) (Source, error) {
	if model.ValidName(name) {
		found, err := listSources(ctx, s.pool, `s.name = $1`, name)
		if err != nil {
			return Source{}, fmt.Errorf("read source %s: %w", name, err)
		}
		if len(found) > 0 {
			return found[0], nil
		}
	}
	return Source{}, model.Errorf(model.ErrNotFound, "there is no source named %q", name)
}

// maxProblems bounds a status; a last problem then says how many more there are.
const maxProblems = 2000

// SourceStatus returns a source's state now, with its problems, errors first,
// and the generation that holds what that state describes.
func (s *Store) SourceStatus(ctx context.Context, id int64) (*model.SourceStatus, int64, error) {
	var (
		source     Source
		status     model.SourceStatus
		busy       bool
		failure    *model.Problem
		generation int64
	)
	err := s.pool.QueryRow(ctx, `
		SELECT `+sourceColumns+`, s.syncing OR s.requested AND s.polled AND s.last_sync IS NOT NULL, s.last_sync, s.last_success, s.failure, s.problems,
			(SELECT count(*) FROM packages WHERE source_id = s.id), (SELECT generation FROM hub)
		FROM sources s WHERE s.id = $1`, id,
	).Scan(append(source.fields(), &busy, &status.LastSync, &status.LastSuccess, &failure, &status.Problems, &status.Packages, &generation)...)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, 0, model.Errorf(model.ErrNotFound, "the source has been removed")
	} else if err != nil {
		return nil, 0, fmt.Errorf("read a source's status: %w", err)
	}
	lists, err := collect(ctx, s.pool, itself[[]model.Problem], `
		SELECT problems FROM (
			SELECT key, problems FROM items WHERE source_id = $1 AND problems IS NOT NULL
			UNION ALL
			SELECT name, problems FROM packages WHERE source_id = $1 AND problems IS NOT NULL
		) p ORDER BY key`, id)
	if err != nil {
		return nil, 0, fmt.Errorf("read a source's problems: %w", err)
	}
	status.SourceInfo, status.State = source.Info(), source.Outcome
	if busy {
		status.State = model.StateSyncing
	}
	if failure != nil {
		status.Problems = slices.Insert(status.Problems, 0, *failure)
	}
	status.Problems = model.RankProblems(append(status.Problems, slices.Concat(lists...)...))
	if more := len(status.Problems) - maxProblems; more > 0 {
		status.Problems = append(status.Problems[:maxProblems], model.Warningf(model.CodeTooLarge, "", "%d more problems are not shown", more))
	}
	return &status, generation, nil
}

// ConfirmRemoval lets the next sync make the removal that is held now, and no other.
func (s *Store) ConfirmRemoval(ctx context.Context, id int64) error {
	tag, err := s.pool.Exec(ctx, `UPDATE sources SET confirmed = memory->>'held' WHERE id = $1 AND memory->>'held' <> ''`, id)
	if err != nil {
		return fmt.Errorf("confirm a removal: %w", err)
	}
	if tag.RowsAffected() == 0 {
		return model.Errorf(model.ErrConflict, "no removal is held for this source")
	}
	return nil
}

// A SourceHealth is what the metrics say of one source.
type SourceHealth struct {
	Name        string
	Curated     bool
	Outcome     model.SourceState
	LastSuccess *time.Time
	Interval    model.Duration
}

// SourceHealth returns the health of each polled source.
func (s *Store) SourceHealth(ctx context.Context) ([]SourceHealth, error) {
	return collect(ctx, s.pool, func(h *SourceHealth) []any {
		return []any{&h.Name, &h.Curated, &h.Outcome, &h.LastSuccess, &h.Interval}
	}, `SELECT name, curated, outcome, last_success, coalesce(config->'interval', '"0s"') FROM sources WHERE polled`)
}

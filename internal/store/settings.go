package store

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"example.com/hubd/internal/model"
)

// ApplySettings makes the curated sources and the host's rules those of the
// sources file. A source that left the file is unlisted and keeps its history;
// one that only changed its name keeps everything.
func (s *Store) ApplySettings(ctx context.Context, sources []model.Source, rules model.Rules) error {
	return s.changeAll(ctx, func(tx pgx.Tx) (bool, error) {
		changedSources, err := applySources(ctx, tx, sources)
		if err != nil {
			return false, fmt.Errorf("store the sources: %w", err)
		}
		if err := applyTakedowns(ctx, tx, rules.Takedown); err != nil {
			return false, fmt.Errorf("store the takedowns: %w", err)
		}
		if err := applySubscriptions(ctx, tx, rules.Notify); err != nil {
			return false, fmt.Errorf("store the endpoints to notify: %w", err)
		}
		tag, err := tx.Exec(ctx, `UPDATE hub SET rules = $1::text::json WHERE rules::text <> $1`, jsonText(rules))
		return changedSources || tag.RowsAffected() > 0, err
	})
}

func applySources(ctx context.Context, tx pgx.Tx, wanted []model.Source) (changed bool, err error) {
	if err := yieldNames(ctx, tx, wanted); err != nil {
		return false, err
	}
	stored, err := listSources(ctx, tx, `true`)
	if err != nil {
		return false, err
	}
	byName := map[string]Source{}
	for _, s := range stored {
		byName[s.Config.Name] = s
	}
	names := column(wanted, func(s model.Source) string { return s.Name })
	left := slices.DeleteFunc(stored, func(s Source) bool { return !s.Config.Curated || slices.Contains(names, s.Config.Name) })

	var batch pgx.Batch
	for _, source := range wanted {
		config := jsonText(source)
		old, exists := byName[source.Name]
		switch {
		case exists && old.Config.Curated && old.Polled && jsonText(old.Config) == config:
			continue
		case !exists:
			if i := slices.IndexFunc(left, func(s Source) bool { return samePlace(s.Config, source) }); i >= 0 {
				batch.Queue(`UPDATE takedowns SET source = $2 WHERE source = $1 AND NOT by_file`, left[i].Config.Name, source.Name)
				batch.Queue(`UPDATE sources SET name = $2, former_names = former_names || name WHERE id = $1`, left[i].ID, source.Name)
				left = slices.Delete(left, i, i+1)
			}
		}
		batch.Queue(`
			INSERT INTO sources (name, config, curated) VALUES ($1, $2, true)
			ON CONFLICT (name) DO UPDATE
			SET config = excluded.config, curated = true, listed = true, polled = true, requested = true, due_at = now()`,
			source.Name, config)
	}
	for _, s := range left {
		if s.Polled {
			batch.Queue(`UPDATE sources SET listed = false, polled = false WHERE id = $1`, s.ID)
		}
	}
	return batch.Len() > 0, tx.SendBatch(ctx, &batch).Close()
}

func samePlace(a, b model.Source) bool {
	return a.URL == b.URL && a.Path == b.Path && a.Ref == b.Ref && a.Tags == b.Tags
}

package store

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// Verdicts returns the verdicts that are stored for the named pairs of releases.
func (s *Store) Verdicts(ctx context.Context, pairs []string) (map[string]string, error) {
	rows, err := s.pool.Query(ctx, `SELECT pair, verdict FROM verdicts WHERE pair = ANY ($1)`, pairs)
	if err != nil {
		return nil, err
	}
	verdicts := map[string]string{}
	var pair, verdict string
	_, err = pgx.ForEachRow(rows, []any{&pair, &verdict}, func() error {
		verdicts[pair] = verdict
		return nil
	})
	return verdicts, err
}

// SaveVerdict remembers the verdict on a pair of releases.
func (s *Store) SaveVerdict(ctx context.Context, pair, verdict string) error {
	// It can be worked out again, so it is not worth a wait for the disk.
	_, err := s.pool.Exec(ctx, `
		INSERT INTO verdicts SELECT $1, $2 FROM set_config('synchronous_commit', 'off', true) ON CONFLICT DO NOTHING`, pair, verdict)
	return err
}

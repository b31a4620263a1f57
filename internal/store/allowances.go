package store

import (
	"context"
	"time"
)

// Spend counts one use of an hourly allowance, on all replicas together. It
// returns the uses so far, and when the count starts again.
func (s *Store) Spend(ctx context.Context, key string) (used int, ends time.Time, err error) {
	err = s.pool.QueryRow(ctx, `
		INSERT INTO allowances AS a VALUES ($1, now() + interval '1 hour', 1)
		ON CONFLICT (key) DO UPDATE SET
			used = CASE WHEN a.ends < now() THEN 1 ELSE a.used + 1 END,
			ends = CASE WHEN a.ends < now() THEN excluded.ends ELSE a.ends END
		RETURNING used, ends`, key).Scan(&used, &ends)
	return used, ends, err
}

// ExpireAllowances forgets the counts whose hour is over.
func (s *Store) ExpireAllowances(ctx context.Context) error {
	_, err := s.pool.Exec(ctx, `DELETE FROM allowances WHERE ends < now()`)
	return err
}

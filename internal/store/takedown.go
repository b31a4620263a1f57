package store

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"example.com/hubd/internal/identity"
	"example.com/hubd/internal/model"
)

// lockHub comes before packages are deleted. Relist holds the hub's row while
// it refers to them, so the other order could deadlock.
const lockHub = `SELECT FROM hub FOR NO KEY UPDATE`

func listTakedowns(ctx context.Context, db querier, where string) ([]model.Takedown, error) {
	return collect(ctx, db, func(t *model.Takedown) []any { return []any{&t.Ref.Source, &t.Ref.Method, &t.Ref.Name, &t.Version} },
		`SELECT source, method, name, version FROM takedowns WHERE `+where+` ORDER BY 1, 2, 3, 4`)
}

// Takedowns returns all that the host has taken down, by the sources file too.
func (l Ledger) Takedowns(ctx context.Context) ([]model.Takedown, error) {
	return listTakedowns(ctx, l.db, `true`)
}

// TakeDown deletes a package or a release, and keeps it from coming back.
func (a *Amendment) TakeDown(ctx context.Context, t model.Takedown) error {
	versions, err := collect(ctx, a.tx, itself[string], `
		SELECT version FROM releases r JOIN packages p ON p.id = r.package_id JOIN sources s ON s.id = p.source_id
		WHERE (s.name, p.method, p.name) = ($1, $2, $3)`, t.Ref.Source, t.Ref.Method, t.Ref.Name)
	switch {
	case err != nil:
		return err
	case len(versions) == 0:
		return model.Errorf(model.ErrNotFound, "there is no package %s", t.Ref)
	case t.Version != "" && !slices.Contains(versions, t.Version):
		return model.Errorf(model.ErrNotFound, "%s has no version spelled %s; its highest is %s", t.Ref, t.Version, slices.MaxFunc(versions, model.CompareVersions))
	}
	a.whole = true
	return takeDown(ctx, a.tx, t, false)
}

// LiftTakedown lets the next sync read what was taken down.
func (a *Amendment) LiftTakedown(ctx context.Context, t model.Takedown) error {
	liftable, err := listTakedowns(ctx, a.tx, `NOT by_file`)
	if err != nil {
		return err
	}
	if !slices.Contains(liftable, t) {
		return model.Errorf(model.ErrNotFound, "%s was not taken down, or it was by the sources file", t)
	}
	return liftTakedown(ctx, a.tx, t)
}

// Purge deletes a source, with all that it yielded.
func (a *Amendment) Purge(ctx context.Context, r *Registration) error {
	a.whole = true
	var batch pgx.Batch
	if r.Packages > 0 {
		batch.Queue(`SELECT FROM sources WHERE id = $1 FOR UPDATE`, r.ID) // as a sync does, before the hub's row
		batch.Queue(lockHub)
	}
	batch.Queue(`DELETE FROM sources WHERE id = $1`, r.ID)
	if err := a.tx.SendBatch(ctx, &batch).Close(); err != nil || r.Packages == 0 {
		return err
	}
	return deleteUnusedFiles(ctx, a.tx)
}

// applyTakedowns makes the sources file's takedowns those given.
func applyTakedowns(ctx context.Context, tx pgx.Tx, wanted []model.Takedown) error {
	stored, err := listTakedowns(ctx, tx, `by_file`)
	if err != nil {
		return err
	}
	for _, t := range stored {
		if !slices.Contains(wanted, t) {
			if err := liftTakedown(ctx, tx, t); err != nil {
				return err
			}
		}
	}
	for _, t := range wanted {
		if !slices.Contains(stored, t) {
			if err := takeDown(ctx, tx, t, true); err != nil {
				return err
			}
		}
	}
	return nil
}

func liftTakedown(ctx context.Context, tx pgx.Tx, t model.Takedown) error {
	var batch pgx.Batch
	batch.Queue(`DELETE FROM takedowns WHERE (source, method, name, version) = ($1, $2, $3, $4)`, t.Ref.Source, t.Ref.Method, t.Ref.Name, t.Version)
	batch.Queue(`UPDATE items i SET stamp = '' FROM sources s WHERE s.id = i.source_id AND (s.name, i.method, i.name) = ($1, $2, $3)`,
		t.Ref.Source, t.Ref.Method, t.Ref.Name)
	batch.Queue(`UPDATE sources SET stale = true, requested = true, due_at = now() WHERE name = $1`, t.Ref.Source)
	return tx.SendBatch(ctx, &batch).Close()
}

// takeDown deletes a package or a release, with the files that only it used,
// and keeps it from coming back.
func takeDown(ctx context.Context, tx pgx.Tx, t model.Takedown, byFile bool) error {
	_, err := tx.Exec(ctx, `INSERT INTO takedowns VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING`,
		t.Ref.Source, t.Ref.Method, t.Ref.Name, t.Version, byFile)
	if err != nil {
		return err
	}
	p, err := loadPackage(ctx, tx, t.Ref)
	if err != nil || p.id == 0 {
		return err
	}
	if _, err := tx.Exec(ctx, lockHub); err != nil {
		return err
	}
	if len(p.Releases) == 0 {
		_, err = tx.Exec(ctx, `DELETE FROM packages WHERE id = $1`, p.id)
	} else {
		err = purgeRelease(ctx, tx, p, t.Version)
	}
	if err != nil {
		return err
	}
	return deleteUnusedFiles(ctx, tx)
}

func deleteUnusedFiles(ctx context.Context, tx pgx.Tx) error {
	_, err := tx.Exec(ctx, `DELETE FROM files f WHERE NOT EXISTS (SELECT FROM package_files u WHERE u.digest = f.digest)`)
	return err
}

// purgeRelease deletes one version of p, which was loaded without it.
func purgeRelease(ctx context.Context, tx pgx.Tx, p *Package, version string) error {
	if _, err := tx.Exec(ctx, `DELETE FROM releases WHERE package_id = $1 AND ltrim(version, 'v') = ltrim($2, 'v')`, p.id, version); err != nil {
		return err
	}
	rest, err := collect(ctx, tx, func(r *model.Release) []any { return []any{packed{r}} }, `SELECT content FROM revisions WHERE package_id = $1`, p.id)
	if err != nil {
		return err
	}
	used := []model.Digest{}
	p.evidence = identity.Evidence{}
	for _, r := range rest {
		used = append(used, r.StoredFiles()...)
		p.evidence.Add(&r)
	}
	if _, err := tx.Exec(ctx, `DELETE FROM package_files WHERE package_id = $1 AND digest <> ALL ($2)`, p.id, used); err != nil {
		return err
	}
	return p.save(ctx, tx, &Files{})
}

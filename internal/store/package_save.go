package store

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"example.com/hubd/internal/model"
)

func (p *Package) save(ctx context.Context, tx pgx.Tx, files *Files) error {
	var batch pgx.Batch
	queueItems(&batch, p.sourceID, p.Items)
	if len(p.Releases) == 0 {
		return tx.SendBatch(ctx, &batch).Close()
	}

	releases := slices.SortedFunc(maps.Values(p.Releases), func(a, b *Release) int { return model.CompareVersions(b.Version, a.Version) })
	changed := slices.DeleteFunc(slices.Clone(releases), func(r *Release) bool { return !r.changed })
	revised := slices.DeleteFunc(slices.Clone(releases), func(r *Release) bool { return r.content == nil })
	relist := p.id == 0 || p.operator != p.Declaration.Operator
	for _, r := range revised {
		relist = p.evidence.Add(r.content.Release) || relist
	}
	summary, err := p.summarize(ctx, tx, releases)
	if err != nil {
		return err
	}
	history, err := pack(summary.history)
	if err != nil {
		return err
	}
	err = tx.QueryRow(ctx, `
		INSERT INTO packages (source_id, method, name, declaration, evidence, problems, latest, profile, content)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
		ON CONFLICT (source_id, method, name) DO UPDATE SET (declaration, evidence, problems, latest, profile, content) =
			(excluded.declaration, excluded.evidence, excluded.problems, excluded.latest, excluded.profile, excluded.content)
		RETURNING id`,
		p.sourceID, p.Ref.Method, p.Ref.Name, p.Declaration, p.evidence, problemsOrNull(summary.problems), summary.latest, summary.profile, history,
	).Scan(&p.id)
	if err != nil {
		return err
	}

	p.queueReleases(&batch, changed)
	bytes, digests := p.queueRevisions(&batch, revised)
	if err := files.save(ctx, tx, &batch, p.id, digests); err != nil {
		return err
	}
	batch.Queue(`
		WITH next AS (UPDATE hub SET generation = generation + 1, relist = relist OR $2 RETURNING generation)
		UPDATE packages SET generation = next.generation, bytes = bytes + $3 FROM next WHERE id = $1`, p.id, relist, bytes)
	// After the hub's row is locked, so that ids rise in the order of commits.
	for _, e := range p.Events {
		batch.Queue(`INSERT INTO events (type, source_id, package_id, version) VALUES ($1, $2, $3, $4)`, e.Type, p.sourceID, p.id, e.Version)
	}
	batch.Queue(notifyChange)
	return tx.SendBatch(ctx, &batch).Close()
}

func (p *Package) queueReleases(batch *pgx.Batch, releases []*Release) {
	batch.Queue(`
		INSERT INTO releases (package_id, version, item_key, revision, withdrawn, facts)
		SELECT $1, version, item_key, revision, withdrawn, facts::json
		FROM unnest($2::text[], $3::text[], $4::int[], $5::text[], $6::text[]) AS r (version, item_key, revision, withdrawn, facts)
		ON CONFLICT (package_id, version) DO UPDATE
		SET (item_key, revision, withdrawn, facts) = (excluded.item_key, excluded.revision, excluded.withdrawn, excluded.facts)`,
		p.id,
		column(releases, func(r *Release) string { return r.Version }),
		column(releases, func(r *Release) string { return r.ItemKey }),
		column(releases, func(r *Release) int { return r.Revision }),
		column(releases, func(r *Release) string { return string(r.Withdrawn) }),
		column(releases, func(r *Release) string { return jsonText(r.Facts) }))
}

// queueRevisions returns the size of what it stores, and the files that this refers to, sorted.
func (p *Package) queueRevisions(batch *pgx.Batch, releases []*Release) (bytes int, digests []model.Digest) {
	// A refreshed revision keeps its old keys: what they found is still in clusters.
	// The keys travel as text, since an array cannot hold arrays of unequal length.
	batch.Queue(`
		INSERT INTO revisions AS v (package_id, version, number, digest, seen_at, keys, content)
		SELECT $1, version, number, digest, seen_at, translate(keys, '[]', '{}')::bigint[], content
		FROM unnest($2::text[], $3::int[], $4::text[], $5::timestamptz[], $6::text[], $7::bytea[]) AS r (version, number, digest, seen_at, keys, content)
		ON CONFLICT (package_id, version, number) DO UPDATE
		SET (digest, keys, content) = (excluded.digest, ARRAY(SELECT DISTINCT unnest(v.keys || excluded.keys)), excluded.content)`,
		p.id,
		column(releases, func(r *Release) string { return r.Version }),
		column(releases, func(r *Release) int { return r.Revision }),
		column(releases, func(r *Release) string { return string(r.Facts.Digest) }),
		column(releases, func(r *Release) time.Time { return r.Facts.Revised }),
		column(releases, func(r *Release) string { return jsonText(r.content.keys) }),
		column(releases, func(r *Release) []byte { return r.content.packed }))
	for _, r := range releases {
		digests = append(digests, r.content.StoredFiles()...)
		bytes += len(r.content.packed)
	}
	slices.Sort(digests)
	return bytes, slices.Compact(digests)
}

package store

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"example.com/hubd/internal/model"
)

// A Repository holds the images of a package's bundles, of a package's catalog,
// or, with no package, of a source's catalog.
type Repository struct {
	SourceID, PackageID int64
	Bundles             bool
}

// An Image is an OCI image with one layer.
type Image struct {
	Key     string       // a hash of all that it was made from
	Digest  model.Digest // of its manifest
	Version string       // of a bundle
	Parts   []Part       // of a catalog
	// Summary is what a catalog that includes the image needs to know.
	Summary []byte
	// Content is read only by [Store.Image].
	Content ImageContent
}

// A Part is the stored file that holds one package's share of a catalog.
type Part struct {
	PackageID int64
	Digest    model.Digest
}

// ImageContent is enough to give an image's bytes again, whatever has become of
// the code that made them.
type ImageContent struct {
	Manifest    []byte       `json:"manifest"`
	Config      []byte       `json:"config"`
	Layer       []Piece      `json:"layer"`
	LayerDigest model.Digest `json:"layerDigest"`
	// Plain is true if the layer's pieces make a tar archive, and not its gzip.
	Plain bool `json:"plain,omitempty"`
}

// A Piece of a layer is Data, and then the content of File if that is set.
type Piece struct {
	Data []byte       `json:"data,omitempty"`
	File model.Digest `json:"file,omitempty"`
}

const (
	imageColumns = `key, digest, coalesce(version, ''), summary, (
		SELECT json_agg(json_build_object('PackageID', id, 'Digest', digest)) FROM unnest(part_packages, part_digests) AS p (id, digest))`
	// imageIsWhole is false of a catalog that has lost a part to a takedown.
	imageIsWhole = `NOT EXISTS (
		SELECT FROM unnest(part_packages, part_digests) AS p (id, digest)
		WHERE NOT EXISTS (SELECT FROM package_files f WHERE (f.digest, f.package_id) = (p.digest, p.id)))`
)

func imageFields(i *Image) []any {
	return []any{&i.Key, &i.Digest, &i.Version, &i.Summary, &i.Parts}
}

// Images returns the images that have the keys, without their content.
func (s *Store) Images(ctx context.Context, keys ...string) (map[string]*Image, error) {
	images, err := collect(ctx, s.pool, imageFields, `SELECT `+imageColumns+` FROM images WHERE key = ANY ($1) AND `+imageIsWhole+` ORDER BY digest`, keys)
	if err != nil {
		return nil, fmt.Errorf("read images: %w", err)
	}
	byKey := make(map[string]*Image, len(images))
	for i, image := range images {
		byKey[image.Key] = &images[i]
	}
	return byKey, nil
}

// Image returns an image whose manifest, configuration or layer has a digest, or nil.
func (s *Store) Image(ctx context.Context, in Repository, digest model.Digest) (*Image, error) {
	images, err := collect(ctx, s.pool, func(i *Image) []any { return append(imageFields(i), packed{&i.Content}) }, `
		SELECT `+imageColumns+`, content FROM images
		WHERE digests @> ARRAY[$4] AND (source_id, coalesce(package_id, 0), version IS NOT NULL) = ($1, $2, $3) AND `+imageIsWhole+` LIMIT 1`,
		in.SourceID, in.PackageID, in.Bundles, string(digest))
	if err != nil || len(images) == 0 {
		return nil, err
	}
	return &images[0], nil
}

func queueImage(batch *pgx.Batch, in Repository, i *Image) error {
	content, err := pack(i.Content)
	batch.Queue(`
		INSERT INTO images VALUES ($1, $2, $3, nullif($4::bigint, 0), nullif($5, ''), $6, $7, $8, coalesce($9::bytea, ''), $10) ON CONFLICT DO NOTHING`,
		i.Key, i.Digest, in.SourceID, in.PackageID, i.Version,
		[]model.Digest{i.Digest, model.DigestOf(i.Content.Config), i.Content.LayerDigest},
		column(i.Parts, func(p Part) int64 { return p.PackageID }), column(i.Parts, func(p Part) string { return string(p.Digest) }),
		i.Summary, content)
	return err
}

// SaveImages stores images that are made of stored files.
func (s *Store) SaveImages(ctx context.Context, in Repository, images ...*Image) error {
	var batch pgx.Batch
	for _, image := range images {
		if err := queueImage(&batch, in, image); err != nil {
			return err
		}
	}
	if err := s.pool.SendBatch(ctx, &batch).Close(); err != nil {
		return fmt.Errorf("save images: %w", err)
	}
	return nil
}

// SavePart stores a package's share of a catalog, which shows the given
// versions. No release refers to it, so the package's next takedown deletes it.
func (s *Store) SavePart(ctx context.Context, packageID int64, versions []string, content []byte) (Part, error) {
	var files Files
	part := Part{PackageID: packageID, Digest: files.Put(content)}
	return part, pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock_shared($1, 0)`, lockPackages); err != nil {
			return err
		}
		var left int
		if err := tx.QueryRow(ctx, `SELECT count(*) FROM releases WHERE package_id = $1 AND version = ANY ($2)`, packageID, versions).Scan(&left); err != nil {
			return err
		}
		if left != len(versions) {
			return model.Errorf(model.ErrConflict, "a release was taken down while its catalog was made; try again")
		}
		var batch pgx.Batch
		if err := files.save(ctx, tx, &batch, packageID, []model.Digest{part.Digest}); err != nil {
			return err
		}
		return tx.SendBatch(ctx, &batch).Close()
	})
}

// Contents returns the content of stored files, all of which must exist.
func (s *Store) Contents(ctx context.Context, digests []model.Digest) (map[model.Digest][]byte, error) {
	rows, err := s.pool.Query(ctx, `SELECT digest, content FROM files WHERE digest = ANY ($1)`, digests)
	if err != nil {
		return nil, fmt.Errorf("read files: %w", err)
	}
	contents := make(map[model.Digest][]byte, len(digests))
	var (
		digest  model.Digest
		content []byte
	)
	_, err = pgx.ForEachRow(rows, []any{&digest, &content}, func() (err error) {
		contents[digest], err = decompressor.DecodeAll(content, nil)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("read files: %w", err)
	}
	for _, digest := range digests {
		if _, found := contents[digest]; !found {
			return nil, model.Errorf(model.ErrNotFound, "no file has the digest %s", digest)
		}
	}
	return contents, nil
}

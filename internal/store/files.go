package store

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/jackc/pgx/v5"

	"example.com/hubd/internal/model"
)

// Files is the [model.FileSink] of one sync. It holds each file, compressed,
// until a release that refers to it is saved, so no file is stored unused.
type Files struct {
	pending sync.Map // model.Digest → func() []byte
}

// Put implements [model.FileSink].
func (f *Files) Put(data []byte) model.Digest {
	digest := model.DigestOf(data)
	content, _ := f.pending.LoadOrStore(digest, sync.OnceValue(func() []byte { return compress(data) }))
	content.(func() []byte)() // nothing else is stored
	return digest
}

// save stores the files of a package, which is charged for those that it lacked. digests must be
// sorted, or two syncs that share files could deadlock. What is left of them
// after the last full chunk travels with batch.
func (f *Files) save(ctx context.Context, tx pgx.Tx, batch *pgx.Batch, packageID int64, digests []model.Digest) error {
	const (
		insert = `INSERT INTO files SELECT * FROM unnest($1::text[], $2::bytea[]) ON CONFLICT DO NOTHING`
		chunk  = 256 << 10 // the driver copies a statement's arguments several times
	)
	var (
		fresh    []string
		contents [][]byte
		size     int
	)
	for _, digest := range digests {
		// One that is not pending has been stored: a failed transaction ends the sync.
		if pending, ok := f.pending.LoadAndDelete(digest); ok {
			content := pending.(func() []byte)() // nothing else is stored
			fresh, contents, size = append(fresh, string(digest)), append(contents, content), size+len(content)
		}
		if size > chunk {
			if _, err := tx.Exec(ctx, insert, fresh, contents); err != nil {
				return err
			}
			fresh, contents, size = nil, nil, 0
		}
	}
	batch.Queue(insert, fresh, contents)
	batch.Queue(`
		WITH linked AS (INSERT INTO package_files SELECT unnest($1::text[]), $2 ON CONFLICT DO NOTHING RETURNING digest)
		UPDATE packages SET bytes = bytes + (SELECT coalesce(sum((SELECT length(content) FROM files WHERE digest = linked.digest)), 0) FROM linked)
		WHERE id = $2`,
		column(digests, func(d model.Digest) string { return string(d) }), packageID)
	return nil
}

// File returns a file's content, and the ids of the packages that refer to it.
func (s *Store) File(ctx context.Context, digest model.Digest) (data []byte, packages []int64, err error) {
	var content []byte
	err = s.pool.QueryRow(ctx, `SELECT content, ARRAY(SELECT package_id FROM package_files WHERE digest = $1) FROM files WHERE digest = $1`,
		string(digest)).Scan(&content, &packages)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, nil, nil
	}
	if err == nil {
		data, err = decompressor.DecodeAll(content, nil)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("read file %s: %w", digest, err)
	}
	return data, packages, nil
}

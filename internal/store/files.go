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
	files sync.Map // model.Digest → *pendingFile
}

type pendingFile struct {
	once    sync.Once
	content []byte // nil once stored
}

// Put implements [model.FileSink].
func (f *Files) Put(data []byte) model.Digest {
	digest := model.DigestOf(data)
	f.files.LoadOrStore(digest, &pendingFile{})
	file := f.get(digest)
	file.once.Do(func() { file.content = compress(data) })
	return digest
}

func (f *Files) get(digest model.Digest) *pendingFile {
	stored, _ := f.files.Load(digest)
	file, _ := stored.(*pendingFile)
	return file
}

// queue stores the files of a package, and returns their size. digests must be
// sorted, or two syncs that share files could deadlock.
func (f *Files) queue(batch *pgx.Batch, packageID int64, digests []model.Digest) (bytes int) {
	var (
		fresh    []string
		contents [][]byte
	)
	for _, digest := range digests {
		if file := f.get(digest); file != nil && file.content != nil {
			fresh, contents = append(fresh, string(digest)), append(contents, file.content)
			bytes += len(file.content)
			file.content = nil // a failed transaction ends the sync
		}
	}
	batch.Queue(`INSERT INTO files SELECT * FROM unnest($1::text[], $2::bytea[]) ON CONFLICT DO NOTHING`, fresh, contents)
	batch.Queue(`INSERT INTO package_files SELECT unnest($1::text[]), $2 ON CONFLICT DO NOTHING`,
		column(digests, func(d model.Digest) string { return string(d) }), packageID)
	return bytes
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

package source

import (
	"bytes"
	"context"
	"sync"

	"example.com/hubd/internal/model"
)

// MemoryFiles is a [model.FileSink] for tools that have no database. Its zero
// value is ready for use.
type MemoryFiles struct {
	files sync.Map
}

// Put implements [model.FileSink].
func (m *MemoryFiles) Put(data []byte) model.Digest {
	digest := model.DigestOf(data)
	m.files.Store(digest, bytes.Clone(data))
	return digest
}

// Open returns what was put under digest.
func (m *MemoryFiles) Open(_ context.Context, digest model.Digest) ([]byte, error) {
	stored, _ := m.files.Load(digest)
	data, ok := stored.([]byte)
	if !ok {
		return nil, model.Errorf(model.ErrNotFound, "no file has the digest %s", digest)
	}
	return data, nil
}

package export

import (
	"context"
	"maps"
	"slices"
	"sync"

	"example.com/hubd/internal/model"
)

// A fileCache saves reading a file again for each page of a release, and for
// the next release, which has mostly the same. It is safe for concurrent use.
type fileCache struct {
	read  func(context.Context, model.Digest) ([]byte, error)
	mu    sync.Mutex
	files map[model.Digest][]byte
}

func (c *fileCache) open(ctx context.Context, digest model.Digest) ([]byte, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if data, ok := c.files[digest]; ok {
		return data, nil
	}
	data, err := c.read(ctx, digest)
	if err == nil {
		c.files[digest] = data
	}
	return data, err
}

func (c *fileCache) keepOnly(digests []model.Digest) {
	c.mu.Lock()
	defer c.mu.Unlock()
	maps.DeleteFunc(c.files, func(digest model.Digest, _ []byte) bool { return !slices.Contains(digests, digest) })
}

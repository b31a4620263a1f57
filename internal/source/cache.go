package source

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"example.com/hubd/internal/model"
)

// cacheLife is how long a cache keeps what is not written again.
const cacheLife = 7 * 24 * time.Hour

// A Cache keeps replies between the syncs of a source, so that a poll can ask
// only for what has changed. Anything in it may be gone at any time. Without an
// [Env.CacheDir], it keeps nothing. It is safe for concurrent use.
type Cache struct {
	dir     string
	prepare func() error
}

// NewCache returns the cache of that name.
func NewCache(env *Env, name string) *Cache {
	c := &Cache{}
	if env.CacheDir != "" {
		c.dir = filepath.Join(env.CacheDir, name)
	}
	c.prepare = sync.OnceValue(c.sweep)
	return c
}

// Get returns what was put under key.
func (c *Cache) Get(key string) ([]byte, bool) {
	if c.dir == "" {
		return nil, false
	}
	data, err := os.ReadFile(filepath.Join(c.dir, Stamp(key)))
	return data, err == nil
}

// Decode fills target from what Encode put under key.
func (c *Cache) Decode(key string, target any) bool {
	data, ok := c.Get(key)
	return ok && json.Unmarshal(data, target) == nil
}

// Put keeps data under key. A crash may leave it cut short, which whoever gets
// it must be able to tell. The error is a [model.Problem].
func (c *Cache) Put(key string, data []byte) error {
	if c.dir == "" {
		return nil
	}
	err := c.prepare()
	if err == nil {
		err = os.WriteFile(filepath.Join(c.dir, Stamp(key)), data, 0o600)
	}
	return CacheProblem(err)
}

// Encode keeps value, as JSON, under key.
func (c *Cache) Encode(key string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return c.Put(key, data)
}

func (c *Cache) sweep() error {
	if err := os.MkdirAll(c.dir, 0o700); err != nil {
		return err
	}
	entries, err := os.ReadDir(c.dir)
	for _, entry := range entries {
		if info, statErr := entry.Info(); statErr == nil && time.Since(info.ModTime()) > cacheLife {
			err = errors.Join(err, os.Remove(filepath.Join(c.dir, entry.Name())))
		}
	}
	return err
}

// CacheProblem tells of a failure in [Env.CacheDir] without saying where that is.
// It returns nil for nil.
func CacheProblem(err error) error {
	if err == nil {
		return nil
	}
	if withPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = withPath.Err
	}
	return model.Problemf(model.CodeInternal, "", "the hub cannot write to its cache: %v", err).AsTransient()
}

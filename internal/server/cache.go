package server

import (
	"maps"
	"net/http"
	"strings"
	"sync"
)

const (
	cacheBytes    = 48 << 20
	largestCached = 1 << 20
	entryOverhead = 1 << 10 // the headers, and the map's own share
)

// A cache holds the answers to GET requests for one generation of the catalog,
// ready to send, so it can never serve anything older than the catalog does.
type cache struct {
	generation func() int64

	mu      sync.RWMutex
	current int64
	answers map[cacheKey]*answer
	bytes   int
}

type cacheKey struct {
	host, path, query string
	gzip              bool
}

func newCache(generation func() int64) *cache {
	return &cache{generation: generation, answers: map[cacheKey]*answer{}}
}

func (c *cache) serve(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			next.ServeHTTP(w, r)
			return
		}
		key := cacheKey{r.Host, r.URL.EscapedPath(), r.URL.RawQuery, acceptsGzip(r.Header.Get("Accept-Encoding"))}
		generation := c.generation()
		a := c.get(generation, key)
		if r.Header.Get("Range") != "" {
			a = record(next, r, false) // so that a slow reader does not keep its turn
			a.route = exchangeOf(r).route
		} else if a == nil {
			a = record(next, r, key.gzip)
			a.route = exchangeOf(r).route
			if a.reusable() && len(a.body) <= largestCached {
				c.put(generation, key, a)
			}
		}
		exchangeOf(r).route = a.route
		maps.Copy(w.Header(), a.header)
		if a.etag != "" && strings.Contains(r.Header.Get("If-None-Match"), a.etag) {
			w.WriteHeader(http.StatusNotModified)
			return
		}
		w.WriteHeader(a.status)
		_, _ = w.Write(a.body) // a client that has gone needs no answer
	})
}

func (c *cache) get(generation int64, key cacheKey) *answer {
	c.mu.RLock()
	defer c.mu.RUnlock()
	if generation != c.current {
		return nil
	}
	return c.answers[key]
}

// put starts afresh when the cache is full: what is popular is back at once,
// and a hit needs no bookkeeping.
func (c *cache) put(generation int64, key cacheKey, a *answer) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if generation != c.generation() {
		return
	}
	if generation != c.current || c.bytes > cacheBytes {
		c.current, c.answers, c.bytes = generation, map[cacheKey]*answer{}, 0
	}
	c.answers[key] = a
	c.bytes += cap(a.body) + len(key.host) + len(key.path) + len(key.query) + entryOverhead
}

package source

import "sync"

// A Memo computes each key's value once, however many goroutines ask. Its zero
// value is ready for use.
type Memo[K comparable, V any] struct {
	// Keep, if set, lets it forget all but about that many recent keys.
	Keep int

	mu            sync.Mutex
	recent, older map[K]func() (V, error)
}

// Get returns the result of the first compute that was given for key.
func (m *Memo[K, V]) Get(key K, compute func() (V, error)) (V, error) {
	m.mu.Lock()
	call := m.recent[key]
	if call == nil {
		if call = m.older[key]; call == nil {
			call = sync.OnceValues(compute)
		}
		if m.recent == nil || len(m.recent) == m.Keep {
			m.recent, m.older = map[K]func() (V, error){}, m.recent
		}
		m.recent[key] = call
	}
	m.mu.Unlock()
	return call()
}

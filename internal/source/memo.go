package source

import "sync"

// A Memo computes each key's value once, however many goroutines ask. Its zero
// value is ready for use.
type Memo[K comparable, V any] struct {
	calls sync.Map
}

// Get returns the result of the first compute that was given for key.
func (m *Memo[K, V]) Get(key K, compute func() (V, error)) (V, error) {
	call, ok := m.calls.Load(key)
	if !ok {
		call, _ = m.calls.LoadOrStore(key, sync.OnceValues(compute))
	}
	return call.(func() (V, error))() //nolint:forcetypeassert // nothing else is stored
}

package chart

import "sync"

// memo does a piece of work once for each key. Callers that come meanwhile wait for it.
type memo[K comparable, V any] struct {
	results sync.Map
}

func (m *memo[K, V]) get(key K, work func() (V, error)) (V, error) {
	result, _ := m.results.LoadOrStore(key, sync.OnceValues(work))
	return result.(func() (V, error))()
}

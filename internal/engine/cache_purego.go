//go:build purego

package engine

import (
	"reflect"
	"sync"
)

// Under this tag hash/maphash works by reflection, and allocates. Go's own maps do not.
var (
	cacheLock sync.RWMutex
	caches    = map[reflect.Type]any{} // a map from requests to results, by its type
	built     int
)

func cached[Request comparable, Result any](request Request, build func(Request) *Result) *Result {
	kind := reflect.TypeFor[map[Request]*Result]()
	cacheLock.RLock()
	results, _ := caches[kind].(map[Request]*Result)
	result, found := results[request]
	cacheLock.RUnlock()
	if found {
		return result
	}
	result = build(request) // without the lock, since it may ask the cache itself

	cacheLock.Lock()
	defer cacheLock.Unlock()
	built++
	if built%cacheLimit == 0 {
		clear(caches)
	}
	results, found = caches[kind].(map[Request]*Result)
	if !found {
		results = map[Request]*Result{}
		caches[kind] = results
	}
	if first, found := results[request]; found {
		return first
	}
	results[request] = result
	return result
}

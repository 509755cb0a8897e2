package engine

import (
	"sync"
	"sync/atomic"
)

// cacheLimit is far more requests than a program has in use. It bounds the
// memory of one that invents them without end, say with a new mean for each
// picture.
const cacheLimit = 8192

var (
	cache sync.Map
	built atomic.Int64
)

// cacheKey keeps apart what is built from equal requests, but has another type.
type cacheKey[Request comparable, Result any] struct{ request Request }

// Cached returns what build makes of the request, which must be all that the
// result depends on. Only the first call for a request allocates. The result is
// shared, so it must not be changed.
//
// The cache starts afresh at its limit, so a new request always finds room.
func Cached[Request comparable, Result any](request Request, build func(Request) *Result) *Result {
	key := cacheKey[Request, Result]{request}
	result, found := cache.Load(key)
	if !found {
		if built.Add(1)%cacheLimit == 0 {
			cache.Clear()
		}
		result, _ = cache.LoadOrStore(key, build(request))
	}
	return result.(*Result)
}

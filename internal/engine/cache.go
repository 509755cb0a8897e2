package engine

// cacheLimit is far more requests than a program has in use. It bounds the
// memory of one that invents them without end, say with a new mean for each
// picture.
const cacheLimit = 8192

// Cached returns what build makes of the request, which must be all that the
// result depends on. Only the first call for a request allocates. The result is
// shared, so it must not be changed.
//
// The cache starts afresh at its limit, so a new request always finds room.
func Cached[Request comparable, Result any](request Request, build func(Request) *Result) *Result {
	return cached(request, build)
}

//go:build !purego

package engine

import (
	"hash/maphash"
	"sync/atomic"
)

// The cache is a hash table whose readers take no lock. A sync.Map would hash
// requests by reflection, which takes as long as a small conversion.
var (
	buckets [cacheLimit / 4]atomic.Pointer[link]
	seed    = maphash.MakeSeed()
	built   atomic.Int64
)

// link is part of a bucket's list. It never changes once it is in a bucket.
type link struct {
	entry any // an *entry of any request and result
	next  *link
}

type entry[Request comparable, Result any] struct {
	request Request
	result  *Result
}

func cached[Request comparable, Result any](request Request, build func(Request) *Result) *Result {
	bucket := &buckets[maphash.Comparable(seed, request)%uint64(len(buckets))]
	for {
		first := bucket.Load()
		for l := first; l != nil; l = l.next {
			if e, ok := l.entry.(*entry[Request, Result]); ok && e.request == request {
				return e.result
			}
		}
		if built.Add(1)%cacheLimit == 0 {
			for i := range buckets {
				buckets[i].Store(nil)
			}
			continue
		}
		// If another goroutine has changed the bucket, the next round looks again.
		bucket.CompareAndSwap(first, &link{&entry[Request, Result]{request, build(request)}, first})
	}
}

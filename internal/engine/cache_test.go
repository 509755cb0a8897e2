package engine

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCacheHandsOutOnlyWholePlans(t *testing.T) {
	request := new(int) // one that no earlier run has made
	building, proceed, first := make(chan struct{}), make(chan struct{}), make(chan *Plan)
	build := func(*int) *Plan {
		p := new(Plan)
		p.Finish(p.Source(8))
		return p
	}
	go func() {
		first <- Cached(request, func(r *int) *Plan {
			close(building)
			<-proceed
			return build(r)
		})
	}()
	<-building
	second := Cached(request, build)
	assert.Len(t, second.Steps(), 1)
	close(proceed)
	assert.Same(t, second, <-first)
}

func TestCacheNeitherFillsUpNorGrowsWithoutEnd(t *testing.T) {
	type request struct{ n int }
	identity := func(r request) *request { return &r }
	for n := range 3 * cacheLimit {
		kept := Cached(request{n}, identity)
		require.Equal(t, n, kept.n)
		require.Same(t, kept, Cached(request{n}, identity))
	}
	rebuilt := false
	Cached(request{0}, func(r request) *request {
		rebuilt = true
		return &r
	})
	assert.True(t, rebuilt, "the oldest request must have gone")
}

func TestCacheKeepsTypesApart(t *testing.T) {
	type other int
	assert.Equal(t, 1, *Cached(7, func(int) *int { return new(1) }))
	assert.Equal(t, 2, *Cached(other(7), func(other) *int { return new(2) }))
	assert.Equal(t, "three", *Cached(7, func(int) *string { return new("three") }))
}

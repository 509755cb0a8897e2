// Package guard gives tests memory that lies between two inaccessible pages, so
// that a read or write outside a slice crashes.
package guard

import "testing"

// Region is memory with a guard page on each side, where the system has them.
type Region struct{ bytes []byte }

// New returns a region of at least size bytes, which lasts until the test ends.
func New(tb testing.TB, size int) Region {
	tb.Helper()
	return Region{allocate(tb, size)}
}

// Head returns the n bytes that follow the first guard page.
func (r Region) Head(n int) []byte { return r.bytes[:n:n] }

// Tail returns the n bytes that precede the second guard page.
func (r Region) Tail(n int) []byte { return r.bytes[len(r.bytes)-n:] }

package engine

import (
	"errors"
	"math"
)

// ErrOverlap is codec.ErrOverlap, for the packages that do not import codec.
var ErrOverlap = errors.New("the destination overlaps the source")

// Memory is what checks need to know of a buffer, on the host or on a device.
type Memory struct {
	Bytes []byte // nil on a device
	Size  int
	// On a device, the memory starts Offset bytes into the allocation with this handle.
	Handle uintptr
	Offset int
}

// Host describes b.
func Host(b []byte) Memory { return Memory{Bytes: b, Size: len(b)} }

// Distance returns how many bytes after m the other starts. Between different
// allocations, that is more than any size.
func (m Memory) Distance(other Memory) int64 {
	if m.Handle != other.Handle {
		return math.MaxInt64
	}
	return Distance(m.Bytes, other.Bytes) + int64(other.Offset) - int64(m.Offset)
}

// Overlaps reports whether m and the other share a byte.
func (m Memory) Overlaps(other Memory) bool {
	d := m.Distance(other)
	return m.Size > 0 && other.Size > 0 && -int64(other.Size) < d && d < int64(m.Size)
}

// OverlapError wraps [ErrOverlap], in words of its own.
type OverlapError string

func (e OverlapError) Error() string { return string(e) }

func (OverlapError) Unwrap() error { return ErrOverlap }

// Touch is a read that the compiler cannot drop.
//
//go:norace
//go:noinline
func Touch(b *byte) byte { return *b }

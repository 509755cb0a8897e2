package engine

import (
	"unsafe"

	"github.com/bufcast/bufcast/internal/kernel"
)

// pastLine returns how far b starts into its cache line.
func pastLine(b []byte) int { return int(kernel.AddressOf(b) % LineBytes) }

// Aligned returns b from its first cache line on, which is less than [LineBytes] in.
func Aligned(b []byte) []byte { return b[-pastLine(b)&(LineBytes-1):] }

// Distance returns how many bytes after a the start of b lies. It takes both
// addresses itself, since a call between them could move a stack that holds a and b.
func Distance(a, b []byte) int64 {
	return int64(uintptr(unsafe.Pointer(unsafe.SliceData(b)))) - int64(uintptr(unsafe.Pointer(unsafe.SliceData(a))))
}

// Overlap reports whether a and b share a byte.
func Overlap(a, b []byte) bool {
	d := Distance(a, b)
	return len(a) > 0 && len(b) > 0 && -int64(len(b)) < d && d < int64(len(a))
}

// Union returns the bytes of two slices that overlap, of which a starts first.
func Union(a, b []byte) []byte {
	return unsafe.Slice(unsafe.SliceData(a), max(len(a), int(Distance(a, b))+len(b)))
}

// slide moves b by some bytes, to a place that the caller knows to be in the same buffer.
func slide(b *[]byte, by int) {
	start := (*unsafe.Pointer)(unsafe.Pointer(b))
	*start = unsafe.Add(*start, by)
}

// frameBytes returns the bytes of an array on the stack, hidden as by [kernel.Hide].
func frameBytes[Frame frame](f *Frame) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(kernel.Hide(f))), unsafe.Sizeof(*f))
}

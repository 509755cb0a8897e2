package engine

import (
	"unsafe"

	"github.com/bufcast/bufcast/internal/kernel"
)

// hide returns p in a way that escape analysis cannot follow. Without it, a
// call of a kernel or a [Routine] would move the caller's buffers to the heap.
// It is sound because none of them keeps a pointer after it returns.
//
// The stack must not move while the address is a number, so hide never grows it.
// Inlined, the number could stand in for the pointer for longer.
//
//go:nosplit
//go:noinline
func hide[T kernel.Call | runner | Work | frame](p *T) *T {
	address := uintptr(unsafe.Pointer(p))
	return *(**T)(unsafe.Pointer(&address))
}

// pastLine returns how far b starts into its cache line.
func pastLine(b []byte) int { return int(uintptr(unsafe.Pointer(unsafe.SliceData(b))) % LineBytes) }

// Aligned returns b from its first cache line on, which is less than [LineBytes] in.
func Aligned(b []byte) []byte { return b[-pastLine(b)&(LineBytes-1):] }

// Distance returns how many bytes after a the start of b lies.
func Distance(a, b []byte) int64 {
	return int64(uintptr(unsafe.Pointer(unsafe.SliceData(b)))) - int64(uintptr(unsafe.Pointer(unsafe.SliceData(a))))
}

// Overlap reports whether a and b share a byte.
func Overlap(a, b []byte) bool {
	d := Distance(a, b)
	return len(a) > 0 && len(b) > 0 && -int64(len(b)) < d && d < int64(len(a))
}

// frameBytes returns the bytes of an array on the stack, hidden as by [hide].
func frameBytes[Frame frame](f *Frame) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(hide(f))), unsafe.Sizeof(*f))
}

package kernel

import (
	"reflect"
	"unsafe"
)

// Params points at a value of the kernel's [Kernel.ParamsType].
type Params unsafe.Pointer

// Params returns the Op's parameters, for a back end that runs it elsewhere.
func (op *Op) Params() reflect.Value {
	return reflect.NewAt(op.Kernel.params, unsafe.Pointer(op.params)).Elem()
}

// chunksOf returns the whole arrays in b. A loop over them checks no bounds.
func chunksOf[Chunk transposed | [32]byte](b []byte) []Chunk {
	return unsafe.Slice((*Chunk)(unsafe.Pointer(unsafe.SliceData(b))), uintptr(len(b))/unsafe.Sizeof(*new(Chunk)))
}

// AddressOf returns where b starts.
func AddressOf(b []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(b))) }

// StartsLine reports whether b starts on a cache line.
func StartsLine(b []byte) bool { return AddressOf(b)%LongSide == 0 }

// Hide returns p in a way that escape analysis cannot follow. Without it, a call
// of a [Form] or of an engine's routine would move the caller's buffers to the heap.
// It is sound because none of them keeps a pointer after it returns.
//
// The stack must not move while the address is a number, so Hide never grows it.
// Inlined, the number could stand in for the pointer for longer.
//
//go:nosplit
//go:noinline
func Hide[T any](p *T) *T {
	address := uintptr(unsafe.Pointer(p))
	return *(**T)(unsafe.Pointer(&address))
}

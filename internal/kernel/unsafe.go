package kernel

import "unsafe"

// chunksOf returns the whole arrays in b. A loop over them checks no bounds.
func chunksOf[Chunk [2]byte | [8]byte | [16]byte | [32]byte](b []byte) []Chunk {
	return unsafe.Slice((*Chunk)(unsafe.Pointer(unsafe.SliceData(b))), uintptr(len(b))/unsafe.Sizeof(*new(Chunk)))
}

// hide returns p in a way that escape analysis cannot follow. Without it, a
// call through the kernel table would move the caller's buffers to the heap.
// It is sound because no kernel keeps a pointer after it returns.
//
// The stack must not move while the address is a number, so hide never grows it.
// Inlined, the number could stand in for the pointer for longer.
//
//go:nosplit
//go:noinline
func hide[T Call | Params](p *T) *T {
	address := uintptr(unsafe.Pointer(p))
	return *(**T)(unsafe.Pointer(&address))
}

package strided

import "unsafe"

// cellBytes lists the sizes of cell that are moved without a call of copy.
type cellBytes interface {
	[1]byte | [2]byte | [3]byte | [4]byte | [6]byte | [8]byte | [12]byte | [16]byte
}

// moveRow checks bounds once, at the two ends.
func moveRow[T cellBytes](dst []byte, to, dstStride int, src []byte, from, srcStride, cell, n int) {
	lastTo, lastFrom := to+(n-1)*dstStride, from+(n-1)*srcStride
	_, _ = dst[min(to, lastTo):][abs(lastTo-to)+cell-1], src[min(from, lastFrom):][abs(lastFrom-from)+cell-1]
	moveUnchecked[T](unsafe.Pointer(&dst[to]), unsafe.Pointer(&src[from]), dstStride, srcStride, n)
}

// moveUnchecked is apart so that its loop has the registers to itself.
//
//go:noinline
func moveUnchecked[T cellBytes](dst, src unsafe.Pointer, dstStride, srcStride, n int) {
	to, from := 0, 0
	for ; n >= 2; n -= 2 {
		*(*T)(unsafe.Add(dst, to)) = *(*T)(unsafe.Add(src, from))
		*(*T)(unsafe.Add(dst, to+dstStride)) = *(*T)(unsafe.Add(src, from+srcStride))
		to, from = to+2*dstStride, from+2*srcStride
	}
	if n == 1 {
		*(*T)(unsafe.Add(dst, to)) = *(*T)(unsafe.Add(src, from))
	}
}

// moveList shortens the buffers, so that a check of a cell's first byte covers all.
func moveList[T cellBytes](dst, src []byte, start offsets, to, from []int, cell int) {
	dst, src, from = dst[:len(dst)-cell+1], src[:len(src)-cell+1], from[:len(to)]
	for i := range to {
		*(*T)(unsafe.Pointer(&dst[start.dst+to[i]])) = *(*T)(unsafe.Pointer(&src[start.src+from[i]]))
	}
}

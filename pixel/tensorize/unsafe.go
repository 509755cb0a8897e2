package tensorize

import "unsafe"

// bytesOf returns the memory of s. No Element holds a pointer.
func bytesOf[T Element](s []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), uintptr(len(s))*unsafe.Sizeof(s[0]))
}

// aligned returns the part of b that starts on a cache line.
func aligned(b []byte) []byte { return b[-uintptr(unsafe.Pointer(unsafe.SliceData(b)))%cacheLine:] }

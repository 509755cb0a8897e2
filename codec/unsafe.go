package codec

import "unsafe"

func sizeOf[T Element]() uint {
	var element T
	return uint(unsafe.Sizeof(element))
}

// bytesOf returns the memory of s. No Element holds a pointer.
func bytesOf[T Element](s []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), uint(len(s))*sizeOf[T]())
}

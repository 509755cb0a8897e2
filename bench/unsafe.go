package bench

import "unsafe"

// floatsOf returns b as floats, for a call that takes no bytes.
func floatsOf(b []byte) []float32 {
	return unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(b))), len(b)/4)
}

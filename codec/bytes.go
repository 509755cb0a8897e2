package codec

import "errors"

// ErrOverlap is wrapped by the error for a destination that shares memory with
// what the conversion reads.
var ErrOverlap = errors.New("the destination overlaps the source")

// Bytes returns the memory of s, whose format is FormatOf[T](). It shares s.
func Bytes[T Element](s []T) []byte { return bytesOf(s) }

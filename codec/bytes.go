package codec

import "github.com/bufcast/bufcast/internal/engine"

// ErrOverlap is wrapped by the error for a destination that shares memory with
// what the conversion reads, in every package of this module.
var ErrOverlap = engine.ErrOverlap

// Bytes returns the memory of s, whose format is FormatOf[T](). It shares s.
func Bytes[T Element](s []T) []byte { return bytesOf(s) }

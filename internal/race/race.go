//go:build race

package race

import (
	"runtime"
	"unsafe"
)

// Enabled says whether the program was built with -race.
const Enabled = true

// Read records a read of b.
func Read(b []byte) { runtime.RaceReadRange(unsafe.Pointer(unsafe.SliceData(b)), len(b)) }

// Write records a write of b.
func Write(b []byte) { runtime.RaceWriteRange(unsafe.Pointer(unsafe.SliceData(b)), len(b)) }

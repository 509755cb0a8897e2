package device

import (
	"fmt"
	"math"
	"unsafe"
)

const (
	cacheLine = 64
	hugePage  = 2 << 20
	// maxAlloc keeps a mistaken size from ending the process in the allocator.
	maxAlloc = min(64<<30, math.MaxInt-hugePage)
)

// Alloc returns size zero bytes that start on a cache line. From 2 MiB on, they
// start on a huge page, and on Linux ask for such pages, which makes the first
// write to fresh memory several times faster. The garbage collector frees them.
// It refuses more than 64 GiB.
func Alloc(size int) ([]byte, error) {
	if size < 0 || size > maxAlloc {
		return nil, fmt.Errorf("a buffer holds 0 to %d bytes, not %d", maxAlloc, size)
	}
	alignment := cacheLine
	if size >= hugePage {
		alignment = hugePage
	}
	memory := make([]byte, size+alignment)
	skip := -uintptr(unsafe.Pointer(&memory[0])) & uintptr(alignment-1)
	memory = memory[skip:][:size:size]
	if size >= hugePage {
		adviseHugePages(memory[:size&^(hugePage-1)])
	}
	return memory, nil
}

package strided

import (
	"sync"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
)

// scratch holds the tiles of one goroutine. It is pooled, because Go would clear
// it on the stack for every call.
type scratch struct {
	gathered   [2]Buffer // one is filled while the other is stored
	converted  Buffer
	transposer kernel.Transposer
	copier     kernel.RowCopier
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

func borrowScratch() *scratch { return scratches.Get().(*scratch) }

// giveBack lets go of the caller's buffers first.
func (s *scratch) giveBack() {
	s.transposer, s.copier = kernel.Transposer{}, kernel.RowCopier{}
	scratches.Put(s)
}

// Buffer is memory that grows as it is needed.
type Buffer []byte

// Sized returns size bytes of any value, which start on a cache line.
func (b *Buffer) Sized(size int) []byte {
	if len(*b) < size {
		*b = engine.Aligned(make([]byte, size+engine.LineBytes))
	}
	return (*b)[:size]
}

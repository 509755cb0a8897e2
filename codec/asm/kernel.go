package asm

import "iter"

const (
	// blockLanes divides the number of lanes in every call of a kernel.
	blockLanes  = 64
	maxOperands = 6
	// LineBytes is the size of a cache line.
	LineBytes = 64
)

// Kernel names a loop that exists on every tier.
type Kernel uint8

type kernelInfo struct {
	name     string
	outputs  int
	bits     []int // of a lane in each operand, outputs first
	portable form
}

// form is a kernel on one tier. Only scans return anything but zero.
type form func(c *call, p *Params) uint32

// call holds a kernel's buffers, which are not empty and hold whole blocks.
type call struct {
	operand [maxOperands][]byte
	// stream asks for stores that pass the cache by. The outputs then start on
	// a cache line.
	stream bool
	// How many bytes from its loads and its stores a kernel may prefetch.
	inputAhead, outputAhead int
}

// boundCall is a call with its parameters, so that one pointer hides both.
type boundCall struct {
	call
	params *Params
}

// forms falls back to the portable form, which a test allows only on tiers of
// other architectures.
var forms = func() (all [kernelCount][tierCount]form) {
	for k := range all {
		for tier, f := range assembly[k] {
			if f == nil {
				f = kernels[k].portable
			}
			all[k][tier] = f
		}
	}
	return all
}()

// Kernels yields every kernel.
func Kernels() iter.Seq[Kernel] {
	return func(yield func(Kernel) bool) {
		for k := range kernelCount {
			if !yield(k) {
				return
			}
		}
	}
}

func (k Kernel) String() string { return kernels[k].name }

// Op is a kernel with its parameters.
type Op struct {
	Kernel Kernel
	Params Params
}

// Params holds the constants of an [Op]. Each kernel reads a few, and its
// portable form shows how. Shift counts stand once; every other number is
// repeated to fill its 64 bits, so that one broadcast loads it for any lane.
type Params struct {
	Shift, Mask, Flip             uint64 // take a field and extend its sign
	Low, High, Limit              uint64
	Scale, Residue, Offset        uint64
	PutMask, PutShift, Keep, Fill uint64 // add a field to a word
	Start                         [2]uint64
	Span, Align, Factor           [4]uint64
	Weight                        [6]uint64
	Table                         [5][16]byte
	Codes                         [2][128]byte // the low and high byte of what each float8 magnitude stands for
}

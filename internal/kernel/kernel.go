// Package kernel holds the loops that conversions are made of: their parameters,
// their constructors and their portable forms. It knows no format by name.
package kernel

import (
	"iter"
	"slices"
)

const (
	// BlockLanes divides the number of lanes in every call of a kernel.
	BlockLanes = 64
	// MaxOperands is the most outputs and inputs that a kernel has.
	MaxOperands = 6
	maxTiers    = 4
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
type form func(c *Call, p *Params) uint32

// Call holds a kernel's buffers, which are not empty and hold whole blocks.
type Call struct {
	Operand [MaxOperands][]byte
	// Stream asks for stores that pass the cache by. The outputs then start on
	// a cache line.
	Stream bool
	// How many bytes from its loads and its stores a kernel may prefetch.
	InputAhead, OutputAhead int
}

// forms holds the portable forms, until package asm installs its own.
var forms = func() (all [kernelCount][maxTiers]form) {
	for k := range all {
		for tier := range all[k] {
			all[k][tier] = kernels[k].portable
		}
	}
	return all
}()

var maskedForms [kernelCount][maxTiers]form

// Install gives the named kernel its forms on a tier. The masked one may be nil.
func Install(name string, tier int, whole, masked func(*Call, *Params) uint32) {
	k := slices.IndexFunc(kernels[:], func(k kernelInfo) bool { return k.name == name })
	forms[k][tier], maskedForms[k][tier] = whole, masked
}

// Run calls the kernel on a tier, which is an asm.Tier.
func (op *Op) Run(tier int, c *Call) uint32 { return forms[op.Kernel][tier](c, &op.Params) }

// HasMasked reports whether the kernel has a form for any length on a tier.
func (k Kernel) HasMasked(tier int) bool { return maskedForms[k][tier] != nil }

// RunMasked is Run for operands of any length, if [Kernel.HasMasked].
func (op *Op) RunMasked(tier int, c *Call) { maskedForms[op.Kernel][tier](c, &op.Params) }

// Outputs returns how many of the operands are outputs.
func (k Kernel) Outputs() int { return kernels[k].outputs }

// LaneBits returns the size of a lane in each operand, outputs first.
func (k Kernel) LaneBits() []int { return kernels[k].bits }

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

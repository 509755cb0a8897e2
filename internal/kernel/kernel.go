// Package kernel holds the loops that conversions are made of. It knows no
// format by name.
//
// Each file is a family of kernels, with the type of their parameters, their
// declarations, the functions that make an [Op] of them, and their portable
// forms. A portable form defines the result that every other form must give.
package kernel

import (
	"reflect"
	"slices"

	"github.com/bufcast/bufcast/internal/race"
)

const (
	// BlockLanes divides the number of lanes in every call of a kernel.
	BlockLanes = 64
	// MaxOperands is the most outputs and inputs that a kernel has.
	MaxOperands = 6
	maxTiers    = 4
)

// Kernel is a loop that exists on every tier.
type Kernel struct {
	forms, masked [maxTiers]Form
	name          string
	outputs       int
	laneBits      []int
	params        reflect.Type
	takesTerms    bool
}

// Form is a kernel's code for one tier. Only scans return anything but zero.
type Form func(*Call, Params) uint32

// Call holds a kernel's buffers, which are not empty and hold whole blocks.
type Call struct {
	Operand [MaxOperands][]byte
	// Stream asks for stores that pass the cache by. The outputs then start on
	// a cache line.
	Stream bool
	// How many bytes from its loads and its stores a kernel may prefetch. When
	// streaming, it asks for just one line of each page of the output.
	InputAhead, OutputAhead int
}

// Op is a kernel with its parameters, which never change.
type Op struct {
	Kernel *Kernel
	params Params
}

// Run calls the kernel on a tier, which is an asm.Tier.
func (op *Op) Run(tier int, c *Call) uint32 {
	if race.Enabled {
		op.Kernel.annotate(c)
	}
	return op.Kernel.forms[tier](c, op.params)
}

// RunAlone is Run outside a plan. The operands may stay on the caller's stack.
// Assembly reads only the length of the first, so the caller must see to the others.
func (op *Op) RunAlone(tier int, c *Call) uint32 { return op.Run(tier, Hide(c)) }

// RunMasked is Run for operands of any length, if [Kernel.HasMasked].
func (op *Op) RunMasked(tier int, c *Call) {
	if race.Enabled {
		op.Kernel.annotate(c)
	}
	op.Kernel.masked[tier](c, op.params)
}

// annotate tells the race detector what the kernel is about to touch.
func (k *Kernel) annotate(c *Call) {
	for i, operand := range c.Operand[:len(k.laneBits)] {
		if i < k.outputs {
			race.Write(operand)
		} else {
			race.Read(operand)
		}
	}
}

// HasMasked reports whether the kernel has a form for any length on a tier.
func (k *Kernel) HasMasked(tier int) bool { return k.masked[tier] != nil }

// Outputs returns how many of the operands are outputs.
func (k *Kernel) Outputs() int { return k.outputs }

// LaneBits returns the size of a lane in each operand, outputs first.
func (k *Kernel) LaneBits() []int { return k.laneBits }

// ParamsType returns the struct that holds the kernel's parameters.
func (k *Kernel) ParamsType() reflect.Type { return k.params }

func (k *Kernel) String() string { return k.name }

var all []*Kernel

// All returns every kernel.
func All() []*Kernel { return all }

// Named returns a kernel, or nil.
func Named(name string) *Kernel {
	if i := slices.IndexFunc(all, func(k *Kernel) bool { return k.name == name }); i >= 0 {
		return all[i]
	}
	return nil
}

// Install replaces the portable form on a tier. The masked form may be nil.
func (k *Kernel) Install(tier int, whole, masked Form) { k.forms[tier], k.masked[tier] = whole, masked }

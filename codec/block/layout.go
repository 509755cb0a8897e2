package block

import (
	"iter"

	"github.com/bufcast/bufcast/internal/kernel"
)

// layout describes a format. Each value is level·scale + bias, in float32, where the
// level is a small integer that the value's code stands for.
type layout struct {
	name           string
	elements, size int // of a block
	scale, bias    factor
	// A code is its own level less zero, unless levels are given. A code of eight bits
	// is an int8.
	codes  fields
	zero   int
	levels []int8
	// trits says that the bits in the place of a code count digits in base 3.
	trits bool
	// With a codebook, each code picks several levels, and signs may have a number for each
	// eight of them.
	codebook *codebook
	signs    fields
	numbers  []numbers // those with a byte order
}

// factor describes a scale or a bias. It is a float, times (m + base)·step if groups
// of values have a multiplier m, which is an int16.
type factor struct {
	kind        kernel.ScaleKind
	float       fields
	multipliers fields
	base        int
	step        float32
}

// groupSize returns how many values, 16 or 32, are sure to share a factor.
func (l *layout) groupSize(f factor) int {
	return min(l.elements/max(f.float.count(), f.multipliers.count()), 32)
}

// numbers is a series of integers or floats of the given size, in bytes.
type numbers struct{ offset, size, count, stride int }

// fields holds the bit fields that make up a series of numbers, such as a block's codes.
type fields []field

// field says where some bits of the numbers from first on lie. The numbers are
// counted along the axes, the first axis fastest.
type field struct {
	byte, bit int // of the first number
	width     int
	to        int // the lowest bit that the field fills in its number
	first     int
	axes      axes
}

type axes []struct{ count, bits int }

// places gives the index of each number, and the bit of the block where its field starts.
func (f field) places() iter.Seq2[int, int] {
	return func(yield func(index, bit int) bool) {
		for i := range f.count() {
			bit, rest := 8*f.byte+f.bit, i
			for _, axis := range f.axes {
				bit, rest = bit+rest%axis.count*axis.bits, rest/axis.count
			}
			if !yield(f.first+i, bit) {
				return
			}
		}
	}
}

func (f field) count() int {
	n := 1
	for _, axis := range f.axes {
		n *= axis.count
	}
	return n
}

// count returns how many numbers a block has.
func (all fields) count() (n int) {
	for _, f := range all {
		n = max(n, f.first+f.count())
	}
	return n
}

// codebook holds entries of 4 or 8 digits, which index levels. If there are several
// lists of levels, the entries repeat with each in turn.
type codebook struct {
	entries string // separated by white space
	levels  [][]int8
	// sign tells from a number of the layout's signs whether value i of eight is negated.
	sign func(signs, i int) bool
}

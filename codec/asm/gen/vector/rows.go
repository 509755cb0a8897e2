package vector

import (
	"reflect"

	"github.com/bufcast/bufcast/internal/kernel"
)

// A kernel whose parameters are a kernel.TransposeParams uses the loads and
// stores here, and no others. Its body transposes one block, whose rows count
// from 0 on both sides, and a back end repeats it across and down the source.

const transposeDst, transposeSrc = 0, 1 // the operands

// Transposes reports whether k is such a kernel.
func (k Kernel) Transposes() bool {
	return k.Params.IsValid() && k.Params.Type() == reflect.TypeFor[kernel.TransposeParams]()
}

// PerSegment returns how many lanes a segment has.
func (l Lane) PerSegment() int { return 128 / l.Bits }

// LoadRow reads a vector from a row of the source.
func (p *Program) LoadRow(lane Lane, row int) Vec {
	return p.load("LoadRow", transposeSrc, lane, row, 1)[0]
}

// LoadSegments reads each segment from its own row of the source. The rows start
// at first, and are [Lane.PerSegment] apart. The offset counts bytes into them.
func (p *Program) LoadSegments(lane Lane, first, offset int) Vec {
	return p.record(Instruction{Op: "LoadSegments", Operand: transposeSrc, Lane: lane, N: first, Offset: offset}, lane, 1)[0]
}

// StoreRow is [Program.LoadRow] for the destination.
func (p *Program) StoreRow(row int, v Vec) {
	p.record(Instruction{Op: "StoreRow", Operand: transposeDst, Lane: v.lane, N: row}, Lane{}, 0, v)
}

// StoreRowOfTwelves is [Program.StoreRow] for the first twelve bytes of each segment.
// A body that uses it takes 24 bytes of each row of the source.
func (p *Program) StoreRowOfTwelves(row int, v Vec) {
	p.record(Instruction{Op: "StoreRowOfTwelves", Operand: transposeDst, Lane: v.lane, N: row}, Lane{}, 0, v)
}

// StoreSegments is [Program.LoadSegments] for the destination.
func (p *Program) StoreSegments(first int, v Vec) {
	p.record(Instruction{Op: "StoreSegments", Operand: transposeDst, Lane: v.lane, N: first}, Lane{}, 0, v)
}

// Block returns the rows and columns of the source that the body takes, and the
// bytes of an element.
func (p *Program) Block() (rows, columns, size int) {
	first := p.Instructions[0]
	rows, size = first.Lane.PerSegment(), first.Lane.Bits/8
	columns = p.Target.Bytes() / size
	if p.Has("StoreRowOfTwelves") {
		return columns, 2 * rows, size * 3 / 4
	}
	if first.Op == "LoadSegments" {
		return columns, rows, size
	}
	return rows, columns, size
}

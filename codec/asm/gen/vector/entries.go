package vector

// The operations here are for a kernel that gives each row a lane, and writes several rows.

// LoadEntry reads a vector from each half of an entry in table, an operand that is not read
// in order. The operand places says where entries start, with a uint16 each, in units of
// kernel.EntryUnit bytes. The index counts from where that operand stands, and leaves it there.
// The offset counts bytes into the halves.
func (p *Program) LoadEntry(table, places, index, offset int, lane Lane) []Vec {
	return p.record(Instruction{Op: "LoadEntry", Operand: places, Table: table, Lane: lane, N: index, Offset: offset}, lane, 2)
}

func (p *Program) below(op Op, operand, rows, offset int, pitch *uint64) Instruction {
	return Instruction{Op: op, Operand: operand, N: rows, Offset: offset, Pitch: p.Constant(Param(pitch)).Field}
}

// LoadBelow reads a vector some rows below where an operand stands, and an offset to the
// right. It leaves the operand there. The pitch is one of the kernel's parameters.
func (p *Program) LoadBelow(operand, rows, offset int, pitch *uint64, lane Lane) Vec {
	return p.record(p.below("LoadBelow", operand, rows, offset, pitch), lane, 1)[0]
}

// StoreBelow is [Program.LoadBelow] for an output.
func (p *Program) StoreBelow(operand, rows, offset int, pitch *uint64, v Vec) {
	p.record(p.below("StoreBelow", operand, rows, offset, pitch), Lane{}, 0, v)
}

// PrefetchBelow asks for what lies the call's InputAhead past such a place, on targets that prefetch.
func (p *Program) PrefetchBelow(operand, rows int, pitch *uint64) {
	p.record(p.below("PrefetchBelow", operand, rows, 0, pitch), Lane{}, 0)
}

// MoveDown moves an operand by some rows.
func (p *Program) MoveDown(operand, rows int, pitch *uint64) {
	p.record(p.below("MoveDown", operand, rows, 0, pitch), Lane{}, 0)
}

// UnzipSegments returns the even segments of v and next, and their odd ones. It is for a
// target with more than one segment.
func (v Vec) UnzipSegments(next Vec) (evens, odds Vec) {
	return v.apply("UnzipSegments", v.lane, 0, next), v.apply("UnzipSegments", v.lane, 1, next)
}

package vector

// Loads and stores go through each operand in order: a second Load of an
// operand gives the bytes after the first. Outputs are numbered before inputs.
// A kernel that may run in place stores no byte before it has loaded it.

func (p *Program) load(op Op, operand int, lane Lane, n, count int) []Vec {
	return p.record(Instruction{Op: op, Operand: operand, Lane: lane, N: n}, lane, count)
}

func (p *Program) store(op Op, operand int, vs ...Vec) {
	args := make([]Arg, len(vs))
	for i, v := range vs {
		args[i] = v
	}
	p.record(Instruction{Op: op, Operand: operand, Lane: vs[0].lane, N: len(vs)}, Lane{}, 0, args...)
}

// Load reads one vector.
func (p *Program) Load(operand int, lane Lane) Vec { return p.load("Load", operand, lane, 0, 1)[0] }

// LoadWide reads unsigned integers of the given bits into wider lanes.
func (p *Program) LoadWide(operand, bits int, lane Lane) Vec {
	return p.load("LoadWide", operand, lane, bits, 1)[0]
}

// LoadHalves reads binary16 numbers into F32 lanes.
func (p *Program) LoadHalves(operand int) Vec { return p.load("LoadHalves", operand, F32, 0, 1)[0] }

// LoadFloats reads binary32 numbers into F64 lanes.
func (p *Program) LoadFloats(operand int) Vec { return p.load("LoadFloats", operand, F64, 0, 1)[0] }

// LoadGroup fills an F32 vector from an operand that holds one number for
// every kernel.GroupSize lanes.
func (p *Program) LoadGroup(operand int) Vec { return p.load("LoadGroup", operand, F32, 0, 1)[0] }

// LoadAt fills every segment with the sixteen bytes at an offset from where the
// operand stands, and leaves it there.
func (p *Program) LoadAt(operand, offset int) Vec { return p.load("LoadAt", operand, U8, offset, 1)[0] }

// LoadVectorAt is LoadAt for a whole vector.
func (p *Program) LoadVectorAt(operand, offset int, lane Lane) Vec {
	return p.load("LoadVectorAt", operand, lane, offset, 1)[0]
}

// InCache says that operands are not worth prefetching. If the first is one of
// them, the kernel never streams.
func (p *Program) InCache(operands ...int) { p.Cached = append(p.Cached, operands...) }

// OnlyMoves says that memory sets the kernel's pace however long its body is, so that
// it pays to have a loop without prefetches.
func (p *Program) OnlyMoves() { p.Moves = true }

// LoadNothing moves past bytes of an operand.
func (p *Program) LoadNothing(operand, bytes int) { p.load("LoadNothing", operand, U8, bytes, 0) }

// LoadTwelves reads three vectors' worth of bytes into four, with twelve at the
// start of each segment and anything after them.
func (p *Program) LoadTwelves(operand int) []Vec { return p.load("LoadTwelves", operand, U8, 0, 4) }

// LoadInterleaved reads 2 to 4 interleaved channels of up to 32 bits, a vector of each.
func (p *Program) LoadInterleaved(operand int, lane Lane, ways int) []Vec {
	return p.load("LoadInterleaved", operand, lane, ways, ways)
}

// LoadSegmentsAt fills each segment of as many vectors as there are ways from
// its own place in table, an operand that is not read in order. The operand
// offsets says where, in bytes, with a uint16 for each way of each segment.
func (p *Program) LoadSegmentsAt(table, offsets int, lane Lane, ways int) []Vec {
	return p.record(Instruction{Op: "LoadSegmentsAt", Operand: offsets, Table: table, Lane: lane, N: ways}, lane, ways)
}

// Store writes each vector.
func (p *Program) Store(operand int, vs ...Vec) {
	for _, v := range vs {
		p.store("Store", operand, v)
	}
}

// StoreHalves rounds F32 lanes to binary16 and writes them.
func (p *Program) StoreHalves(operand int, v Vec) { p.store("StoreHalves", operand, v) }

// StoreFloats rounds F64 lanes to binary32 and writes them.
func (p *Program) StoreFloats(operand int, v Vec) { p.store("StoreFloats", operand, v) }

// StoreTwelves writes the first twelve bytes of each segment of four vectors.
func (p *Program) StoreTwelves(operand int, vs []Vec) { p.store("StoreTwelves", operand, vs...) }

// StoreInterleaved writes 2 to 4 vectors as interleaved channels.
func (p *Program) StoreInterleaved(operand int, vs []Vec) {
	p.store("StoreInterleaved", operand, vs...)
}

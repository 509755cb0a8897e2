package kernel

const (
	// CodeRun is how many codes [ScaleCodes] finds by one offset for each field.
	CodeRun = 2 * GroupSize
	// CodeBlock divides the number of codes in a call of [ScaleCodes].
	CodeBlock = 2 * BlockLanes
	// ShiftBytes is the size of a run's shifts, which are two uint32: how far each field is from the bottom of its byte.
	ShiftBytes = 8
	// EntryBytes is how many levels a codebook has at each offset of [Entries].
	EntryBytes = 8
)

// The patterns of [Trits] have two rows. The second holds a uint16 for each two bytes: the
// power of 3 that brings their digits to the top.
const (
	PowerRow = IndexRow + 1
	TritRows = PowerRow + 1
)

// CodeShape says how the one or two bit fields of a run's codes lie.
type CodeShape int

// In a run, a field has the same bits of 32 bytes in a row. Nibbles and bits are
// packed in a window of 16 bytes. The second field holds the high bits of the code.
const (
	WholeBytes CodeShape = iota // a run of int8, which are the levels themselves
	OneRun
	TwoRuns
	Nibbles
	NibblesAndBit // must be paired; without biases, its levels are −16 to 15
	Bits          // one field of one or two
	Entries       // int8 in a codebook, with an offset for each [EntryBytes] of them
	Trits         // digits of bytes that hold a fraction in base 3, with a window for each 16; they must be paired
)

var codeShapeNames = [...]string{"Bytes", "OneRun", "TwoRuns", "Nibbles", "NibblesAndBit", "Bits", "Entries", "Trits"}

// Fields returns how many fields a code has.
func (s CodeShape) Fields() int {
	if s == TwoRuns || s == NibblesAndBit {
		return 2
	}
	return 1
}

// Offsets returns how many offsets a run has.
func (s CodeShape) Offsets() int {
	switch s {
	case Entries:
		return CodeRun / EntryBytes
	case Trits:
		return CodeRun / WindowBytes
	default:
		return s.Fields()
	}
}

// AreLevels reports whether the codes are int8, and the levels themselves.
func (s CodeShape) AreLevels() bool { return s == WholeBytes || s == Entries }

// InRuns reports whether the fields lie in runs, and not in windows.
func (s CodeShape) InRuns() bool { return s <= TwoRuns }

// CodeField describes a field.
type CodeField struct {
	Width int // at most 4 bits, unless the codes are levels
	// Places has the bit of the window at which each code's field starts. Each four
	// nibbles are all low or all high. Runs have no places.
	Places [CodeRun]int
}

// BlockCodes describes the codes of a block format.
type BlockCodes struct {
	Shape  CodeShape
	Fields [2]CodeField
	// A code's level is the entry of Levels for its last field, plus any first field.
	Levels [16]int8
	// HasBiases needs levels that are not negative. With two fields, those are a nibble
	// and a bit, and the levels are 0 to 31. In [TwoRuns], each two runs then have the low and the
	// high nibbles of the same bytes, and each four have the bits of one nibble, from the lowest up.
	HasBiases bool
	// Paired promises that the two groups of a run have the same scale and bias.
	Paired bool
}

// BiasesAmongScales reports whether the scales have, for each run, one scale and then one
// bias. Codes of two fields take the most work, and this saves them a pass. They must be paired.
func (c BlockCodes) BiasesAmongScales() bool { return c.HasBiases && c.Shape.Fields() == 2 }

// CodeOrder has a byte for each code of two runs.
type CodeOrder struct {
	Indexes      [2][RowBytes]byte // of the byte in the window that has each field
	Picks        [2][RowBytes]byte // a uint32 to shift each four nibbles by, or a mask for bits
	GroupEntries [RowBytes]byte    // where in a table the results for the code's group start
	Sixteens     [RowBytes]byte    // 16, with the sign that the second field's mask has as an int8
}

// LevelParams are for [ScaleCodes].
type LevelParams struct {
	InOrder CodeOrder
	Dealt   CodeOrder // the second and the third eight codes of a run change places
	Masks   [2]Splat  // of fields in runs

	Levels, RaisedLevels Table // the second has 128 added
	HasBiases            uint64

	// These are for the kernels that make a table of 16 results for each run.
	HighEntries Table          // what a second field adds to a code's entry
	EntryLevels [RowBytes]byte // as floats, repeated to fill the table
}

// ScaleCodes gives level·scale + bias for each code of quantized blocks. Its inputs are
//   - for each run and field, or each entry, a uint16 offset into the blocks;
//   - the blocks, or the codebook, in which 16 bytes must lie at every offset;
//   - a scale and a bias for each [GroupSize] codes, but see [BlockCodes.BiasesAmongScales];
//   - for OneRun and TwoRuns, how far to shift the fields: see [ShiftBytes];
//   - for Trits, their patterns: see [PowerRow].
//
// Products must be exact. For bfloat16, results must be below 2^100 and not subnormal.
// Only the portable form takes scales and biases that are not finite, and it gives one
// NaN for all.
func ScaleCodes(to FloatLayout, c BlockCodes) Op {
	p := LevelParams{HasBiases: uint64(bit(c.HasBiases))}
	for i := range RowBytes {
		p.InOrder.set(i, i, &c)
		p.Dealt.set(i, i/CodeRun*CodeRun+[...]int{0, 16, 8, 24}[i%CodeRun/8]+i%8, &c)
	}
	if c.Shape == Bits {
		c = c.asNibbles()
	}
	for i, level := range c.Levels {
		p.Levels[i], p.RaisedLevels[i] = byte(level), byte(level)+128
	}
	for f, field := range c.Fields {
		p.Masks[f] = splat(8, ones(field.Width))
	}
	k := CodeKernel{To: to, Shape: c.Shape}
	if levels := 1 << c.codeBits(); to == BFloat && levels <= c.groupEntries() {
		k.Results = FullTable
		if (c.Shape == OneRun || c.Shape == Trits) && levels <= SmallTable {
			k.Results = TwoSmallTables
			if c.Paired {
				k.Results = SmallTable
			}
		}
	}
	p.setEntries(&c)
	return scaleCodes[k].with(p)
}

// set describes the code that byte i of a vector is to hold.
func (o *CodeOrder) set(i, code int, c *BlockCodes) {
	for f, field := range c.Fields {
		place := field.Places[code%CodeRun]
		o.Indexes[f][i] = byte(place / 8)
		if c.Shape == Bits || f == 1 {
			o.Picks[f][i] = byte(ones(field.Width) << (place % 8))
		} else if i%4 == 0 {
			o.Picks[f][i] = byte(place % 8)
		}
	}
	o.Sixteens[i] = 16
	if int8(o.Picks[1][i]) < 0 {
		o.Sixteens[i] = -o.Sixteens[i]
	}
	o.GroupEntries[i] = byte(code / GroupSize * 8 &^ (c.groupEntries() - 1))
}

// asNibbles gives a field of [Bits] a level wherever in a nibble it lies, since the
// kernels shift it no further than to the low one.
func (c BlockCodes) asNibbles() BlockCodes {
	levels, width := c.Levels, c.Fields[0].Width
	for shift := 0; shift < 4; shift += width {
		for code, level := range levels[:1<<width] {
			c.Levels[code<<shift] = level
		}
	}
	c.Fields[0].Width = 4
	return c
}

func (c BlockCodes) codeBits() int { return c.Fields[0].Width + c.Fields[1].Width }

// groupEntries returns how many entries of a run's table of 16 a group can use.
func (c BlockCodes) groupEntries() int { return 8 << bit(c.Paired) }

func (p *LevelParams) setEntries(c *BlockCodes) {
	lowBits := 0
	if c.Shape.Fields() == 2 {
		lowBits = c.Fields[0].Width
	}
	for i := range p.HighEntries {
		code := i % (1 << c.codeBits())
		p.HighEntries[i] = byte(i << lowBits)
		putFloat(p.EntryLevels[:], i, float32(code%(1<<lowBits)+int(c.Levels[code>>lowBits])))
	}
}

package kernel

import "math"

// CodeKernel is one of the kernels of [ScaleCodes].
type CodeKernel struct {
	To      FloatLayout
	Shape   CodeShape
	Results int // if not zero, it computes a table of so many for each run, and looks the codes up
}

// The sizes of a table of results.
const (
	SmallTable     = 4
	TwoSmallTables = 2 * SmallTable // one for each group
	FullTable      = 16
)

// CodeKernels returns them all.
func CodeKernels() (all []CodeKernel) {
	for shape := range Trits {
		all = append(all, CodeKernel{Float, shape, 0}, CodeKernel{Half, shape, 0}, CodeKernel{BFloat, shape, 0})
		if !shape.AreLevels() && shape != NibblesAndBit { // which have too many levels
			all = append(all, CodeKernel{BFloat, shape, FullTable})
		}
	}
	all = append(all, CodeKernel{Float, Trits, 0}, CodeKernel{Half, Trits, 0}, CodeKernel{BFloat, Trits, SmallTable})
	return append(all, CodeKernel{BFloat, OneRun, SmallTable}, CodeKernel{BFloat, OneRun, TwoSmallTables})
}

func (k CodeKernel) String() string {
	verb := map[int]string{0: "scale", SmallTable: "lookUpFour", TwoSmallTables: "lookUpTwoFours", FullTable: "lookUp"}[k.Results]
	return verb + codeShapeNames[k.Shape] + "To" + map[FloatLayout]string{Float: "Float", Half: "Half", BFloat: "BFloat"}[k.To]
}

var scaleCodes = func() map[CodeKernel]declared[LevelParams] {
	all := map[CodeKernel]declared[LevelParams]{}
	for _, k := range CodeKernels() {
		all[k] = declareScaleCodes(k.String(), k.To, k.Shape)
	}
	return all
}()

// declareScaleCodes has two codes to a lane.
func declareScaleCodes(name string, to FloatLayout, shape CodeShape) declared[LevelParams] {
	size := (1 + to.ExponentBits + to.MantissaBits) / 8
	inputs := []int{shape.Offsets(), TableBits, 2 * GroupBits, 2 * GroupBits}
	if shape.InRuns() && shape != WholeBytes {
		inputs = append(inputs, 2*8*ShiftBytes/CodeRun)
	} else if shape == Trits {
		inputs = append(inputs, 2*8*TritRows)
	}
	isHalf := to == Half
	return declare(name, []int{16 * size}, inputs, func(c *Call, p *LevelParams) {
		for run := range len(c.Operand[0]) / (CodeRun * size) {
			dst := c.Operand[0][run*CodeRun*size:]
			for i, value := range scaleRun(c, p, run, shape) {
				switch x := math.Float32bits(value); {
				case size == 4:
					put32(dst, i, x)
				case isHalf:
					put16(dst, i, NarrowToHalf(x))
				default:
					put16(dst, i, NarrowToBFloat(x))
				}
			}
		}
	})
}

func scaleRun(c *Call, p *LevelParams, run int, shape CodeShape) (values [CodeRun]float32) {
	levels := readField(c, p, run, shape.Fields()-1, shape)
	if !shape.AreLevels() {
		var low [CodeRun]byte
		if shape.Fields() == 2 {
			low = readField(c, p, run, 0, shape)
		}
		for i, high := range &levels {
			levels[i] = low[i] + p.Levels[high%16]
		}
	}
	for first := 0; first < CodeRun; first += GroupSize {
		group := (run*CodeRun + first) / GroupSize
		scale, bias := getFloat(c.Operand[3], group), math.Float32frombits(floatSign) // adding −0 changes nothing
		if p.HasBiases != 0 && shape.Fields() == 2 {
			scale, bias = getFloat(c.Operand[3], 2*run), getFloat(c.Operand[3], 2*run+1)
		} else if p.HasBiases != 0 {
			bias = getFloat(c.Operand[4], group)
		}
		for i := first; i < first+GroupSize; i++ {
			if values[i] = float32(float32(int8(levels[i]))*scale) + bias; isNaN(math.Float32bits(values[i])) {
				values[i] = math.Float32frombits(floatInf | floatQuiet)
			}
		}
	}
	return values
}

// readField returns one field of each code of a run.
func readField(c *Call, p *LevelParams, run, field int, shape CodeShape) (bits [CodeRun]byte) {
	offsets, blocks, index := c.Operand[1], c.Operand[2], run*shape.Offsets()+field
	if shape == Entries {
		for i := range shape.Offsets() {
			copy(bits[i*EntryBytes:], window(blocks, offsets, index+i)[:EntryBytes])
		}
		return bits
	}
	if shape == Trits {
		return readTrits(c, run)
	}
	if shape.InRuns() {
		at := int(get16(offsets, index))
		bits = [CodeRun]byte(blocks[at : at+CodeRun])
		if shape == WholeBytes {
			return bits
		}
		shift, mask := get32(c.Operand[5][run*ShiftBytes:], field)%8, byte(p.Masks[field])
		for i := range bits {
			bits[i] = bits[i] >> shift & mask
		}
		return bits
	}
	from, indexes, picks := window(blocks, offsets, index), &p.InOrder.Indexes[field], &p.InOrder.Picks[field]
	for i := range bits {
		switch x := from[indexes[i]%WindowBytes]; {
		case shape == Bits:
			bits[i] = x&picks[i]&15 | x&picks[i]>>4
		case field == 1:
			bits[i] = bit(x&picks[i] != 0)
		default:
			bits[i] = x >> (picks[i&^3] % 8) & 15
		}
	}
	return bits
}

// readTrits gives 0, 1 or 2 for each code of a run.
func readTrits(c *Call, run int) (digits [CodeRun]byte) {
	offsets, blocks, patterns := c.Operand[1], c.Operand[2], c.Operand[5]
	for first := 0; first < CodeRun; first += WindowBytes {
		at := run*CodeRun + first
		from := window(blocks, offsets, at/WindowBytes)
		index, power := patterns[PatternAt(at, 0, 1, IndexRow, TritRows):], patterns[PatternAt(at, 0, 1, PowerRow, TritRows):]
		for i := range WindowBytes {
			digits[first+i] = byte(3 * uint16(take(from, index[i])*power[i&^1]) >> 8)
		}
	}
	return digits
}

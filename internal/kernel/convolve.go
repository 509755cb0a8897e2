package kernel

import (
	"math"

	"github.com/bufcast/bufcast/internal/race"
)

// These kernels make each row of a result from a weighted run of a source's rows.
// They run alone and not in a plan, since both operands are rows at a pitch.
//
// A third operand is a table with an entry for each row of the result, in words of
// 32 bits: the first row of its run, the bytes of its weights, and those weights.
// A word of weights is one float, or two int16 where bytes become bytes.

// EntryHeader is the size of an entry without its weights.
const EntryHeader = 8

// ConvolveParams are for a [Convolution].
type ConvolveParams struct {
	Dst, Src Rows
	Width    uint64 // bytes of a row of the result
	// Integer weights are fractions of 1<<Shift, and Half is half of that.
	Shift uint64
	Half  Splat
	Mask  Splat // the bits that count in a 16-bit word of the source
	// Entry i may prefetch AheadBytes of a fourth operand, in row i%AheadRows. Each time
	// round those rows, it takes the next bytes.
	Ahead                 Rows
	AheadRows, AheadBytes uint64
}

// Convolution is a kernel for one kind of source and result.
type Convolution struct {
	declared[ConvolveParams]
	dstSize, srcSize int // of a lane
}

// The convolutions. That of bytes rounds halves up, and saturates. The others add
// their products in order, and every NaN that they give has the same bits.
var (
	ConvolveBytes         = declareConvolution("convolveBytes", 1, 1, convolveBytes)
	ConvolveBytesToFloats = declareConvolution("convolveBytesToFloats", 4, 1, convolveToFloats[[1]byte])
	ConvolveWordsToFloats = declareConvolution("convolveWordsToFloats", 4, 2, convolveToFloats[[2]byte])
	ConvolveFloats        = declareConvolution("convolveFloats", 4, 4, convolveToFloats[[4]byte])
)

// declareConvolution takes a portable form for one block of one row. Its source
// starts at the first row of the run.
func declareConvolution(name string, dstSize, srcSize int, block func(dst, src, weights []byte, p *ConvolveParams)) *Convolution {
	portable := func(dst, src, table []byte, p *ConvolveParams) {
		for y := 0; len(table) > 0; y++ {
			weights := table[EntryHeader:][:get32(table, 1)]
			to, from := dst[p.Dst.at(y):], src[p.Src.at(int(get32(table, 0))):]
			for x := 0; x < int(p.Width)/dstSize; x += BlockLanes {
				block(to[x*dstSize:], from[x*srcSize:], weights, p)
			}
			table = table[EntryHeader+len(weights):]
		}
	}
	return &Convolution{declareBinary(name, TableBits, TableBits, TableBits, portable), dstSize, srcSize}
}

// Taps is part of a table.
type Taps struct {
	Entries    []byte
	Count      int    // of entries
	First, End int    // the rows of the source that they read, those of weight zero too
	Shift      int    // see [ConvolveParams]
	Mask       uint16 // likewise
	Ahead      Prefetch
}

// Prefetch is a rectangle that a convolution asks for, a little with each entry, so
// that memory is busy while it computes. It may lie anywhere.
type Prefetch struct {
	Bytes        []byte
	Start, Pitch int
	Rows, Size   int // Size is in bytes
}

// Run writes a row for each entry. Those rows have width bytes, which are whole blocks.
// The pitch of the source is positive.
func (k *Convolution) Run(tier int, dst []byte, to Rows, src []byte, from Rows, width int, taps *Taps) {
	to.touch(dst, taps.Count, width, race.Write)
	Rows{uint64(from.at(taps.First)), from.Pitch}.touch(src, taps.End-taps.First, width/k.dstSize*k.srcSize, race.Read)
	p := ConvolveParams{Dst: to, Src: from, Width: uint64(width), Shift: uint64(taps.Shift), Half: splat(32, 1<<taps.Shift>>1)}
	p.Mask = splat(32, uint64(taps.Mask))
	if ahead := &taps.Ahead; ahead.Rows > 0 {
		rounds := max(taps.Count/ahead.Rows, 1)
		p.Ahead, p.AheadRows = Rows{uint64(ahead.Start), uint64(ahead.Pitch)}, uint64(ahead.Rows)
		p.AheadBytes = uint64((ahead.Size/rounds + LongSide - 1) &^ (LongSide - 1))
	}
	var c Call
	c.Operand[0], c.Operand[1], c.Operand[2], c.Operand[3] = dst, src, taps.Entries, taps.Ahead.Bytes
	k.forms[tier](Hide(&c), Params(Hide(&p)))
}

// convolveBytes keeps two sums in each 64-bit integer. They start from a bias that
// keeps the lower one positive, so that it borrows nothing from the upper.
func convolveBytes(dst, src, weights []byte, p *ConvolveParams) {
	const bias, twoBytes = 1 << 31, 0xff000000ff
	pitch, shift, start := int(p.Src.Pitch), p.Shift&31, uint64(p.Half)+bias<<32+bias
	for x := 0; x < BlockLanes; x += 8 {
		s0, s1, s2, s3 := start, start, start, start
		for tap := range len(weights) / 2 {
			eight, weight := le.Uint64(src[tap*pitch+x:]), uint64(int16(get16(weights, tap)))
			s0 += eight & twoBytes * weight
			s1 += eight >> 8 & twoBytes * weight
			s2 += eight >> 16 & twoBytes * weight
			s3 += eight >> 24 & twoBytes * weight
		}
		clip := func(sum uint64) uint64 { return uint64(min(max(int32(uint32(sum)^bias)>>shift, 0), 255)) }
		both := func(sums uint64) uint64 { return clip(sums) | clip(sums>>32)<<32 }
		le.PutUint64(dst[x:], both(s0)|both(s1)<<8|both(s2)<<16|both(s3)<<24)
	}
}

func convolveToFloats[Lane [1]byte | [2]byte | [4]byte](dst, src, weights []byte, p *ConvolveParams) {
	var lane Lane
	size, pitch, start := len(lane), int(p.Src.Pitch), math.Float32frombits(1<<31) // −0 adds nothing, even to −0
	for x := 0; x < BlockLanes; x += 4 {
		s0, s1, s2, s3 := start, start, start, start
		for tap := range len(weights) / 4 {
			four, weight := src[tap*pitch+x*size:][:4*size], getFloat(weights, tap)
			term := func(i int) float32 {
				switch size {
				case 1:
					return float32(float32(four[i]) * weight)
				case 2:
					return float32(float32(get16(four, i)&uint16(p.Mask)) * weight)
				}
				return float32(getFloat(four, i) * weight)
			}
			s0, s1, s2, s3 = s0+term(0), s1+term(1), s2+term(2), s3+term(3)
		}
		for i, sum := range [...]float32{s0, s1, s2, s3} {
			put32(dst, x+i, CanonicalBits(sum))
		}
	}
}

// CanonicalBits gives every NaN the same bits, which processors do not.
func CanonicalBits(x float32) uint32 {
	if x != x {
		return 0x7fc00000
	}
	return math.Float32bits(x)
}

package kernel

// The kernels here average samples and change their depth. Halves round up.

// Word says where a sample lies in its 16 bits. Kernels ignore the other bits
// when they read, and clear them when they write.
type Word struct{ Bits, Shift int }

// WordReader raises a sample to the top of its word.
type WordReader struct {
	Up   uint64
	Mask Splat
}

func (w Word) reader() WordReader {
	return WordReader{uint64(16 - w.Bits - w.Shift), splat(16, ones(w.Bits)<<(16-w.Bits))}
}

// raise takes four words at once. The mask removes what one shifts into the next.
func (r *WordReader) raise(words uint64) uint64 { return words << (r.Up & 15) & uint64(r.Mask) }

func (r *WordReader) read(words []byte, i int) uint16 {
	return uint16(r.raise(uint64(get16(words, i))))
}

// MeanOfTwo averages the bytes of two inputs.
var MeanOfTwo = withoutParams(declareBinary("meanOfTwo", 8, 8, 8, func(dst, top, bottom []byte, _ *none) {
	for i := range len(dst) / 8 {
		a, b := get64(top, i), get64(bottom, i)
		put64(dst, i, (a|b)-(a^b)>>1&0x7f7f7f7f7f7f7f7f)
	}
}))

// MeanOfFourBytes averages two neighbouring bytes in each of two inputs.
var MeanOfFourBytes = withoutParams(declareBinary("meanOfFourBytes", 8, 16, 16, func(dst, top, bottom []byte, _ *none) {
	for i := range dst {
		dst[i] = byte((int(top[2*i]) + int(top[2*i+1]) + int(bottom[2*i]) + int(bottom[2*i+1]) + 2) >> 2)
	}
}))

// ShiftParams are for [ShiftSamples].
type ShiftParams struct {
	From WordReader
	Half Splat // of the last bit that is kept
	To   WordReader
}

// ShiftSamples takes the mean of one or two inputs of words to another depth, by
// a power of two, and saturates. It gives bytes if to has 8 bits. The mean of
// 16-bit samples is rounded before its depth changes.
func ShiftSamples(inputs int, to, from Word) Op {
	p := ShiftParams{From: from.reader(), Half: splat(16, 1<<15>>to.Bits), To: to.reader()}
	return shiftSamples[inputs-1][bit(to.Bits == 8)].with(p)
}

var shiftSamples = [2][2]declared[ShiftParams]{
	{declare("shiftWords", []int{16}, []int{16}, shiftGo[uint16](1)), declare("shiftToBytes", []int{8}, []int{16}, shiftGo[uint8](1))},
	{declare("meanOfWords", []int{16}, []int{16, 16}, shiftGo[uint16](2)), declare("meanToBytes", []int{8}, []int{16, 16}, shiftGo[uint8](2))},
}

func shiftGo[T uint8 | uint16](inputs int) func(*Call, *ShiftParams) {
	return func(c *Call, p *ShiftParams) {
		dst, top, bottom := c.Operand[0], c.Operand[1], c.Operand[inputs]
		for i := range lanesIn[T](dst) {
			mean := (uint32(p.From.read(top, i)) + uint32(p.From.read(bottom, i)) + 1) >> 1
			put(dst, i, T(p.round(mean)))
		}
	}
}

// round takes a sample from the top of a word to its new depth and place.
func (p *ShiftParams) round(raised uint32) uint16 {
	return uint16(min(raised+uint32(uint16(p.Half)), 0xffff)) & uint16(p.To.Mask) >> (p.To.Up & 15)
}

// WidenParams are for [WidenSamples].
type WidenParams struct{ Shift uint64 }

// WidenSamples makes a word of each byte, shifted up by at most 8 bits.
func WidenSamples(shift int) Op { return widenSamples.with(WidenParams{uint64(shift)}) }

var widenSamples = declareUnary("widenSamples", 16, 8, func(dst, src []byte, p *WidenParams) {
	for i, sample := range src {
		put16(dst, i, uint16(sample)<<(p.Shift&15))
	}
})

// Rescale maps the mean of four samples to another depth. It works in float32,
// which holds any sum, and its product with a power of two, exactly.
type Rescale struct {
	zero, largest int32
	slope, offset float32
}

// NewRescale returns the map that takes the code from to the code to, has the
// given slope, and gives codes of the given bits.
func NewRescale(slope float64, to, from, bits int) Rescale {
	return Rescale{4 * int32(from), 1<<bits - 1, float32(slope / 4), float32(to) + 0.5}
}

// Mean returns the code for four samples with the given sum.
func (r Rescale) Mean(sum int) int {
	return int(min(max(int32(float32(float32(int32(sum)-r.zero)*r.slope)+r.offset), 0), r.largest))
}

// MeanParams are a [Rescale] and the words of [MeanOfFour].
type MeanParams struct {
	FromShift, ToShift  uint64
	Mask, Zero, Largest Splat
	Slope, Offset       FloatSplat
}

// MeanOfFour is [Rescale.Mean] of two neighbouring words in each of two inputs.
// Results lie toShift bits up their words.
func MeanOfFour(r Rescale, toShift int, from Word) Op {
	return meanOfFour.with(MeanParams{
		FromShift: uint64(from.Shift), ToShift: uint64(toShift),
		Mask: splat(16, ones(from.Bits)), Zero: splat(32, uint64(r.zero-4*signBit16)), Largest: splat(16, uint64(r.largest)),
		Slope: splatFloat(r.slope), Offset: splatFloat(r.offset),
	})
}

// signBit16 is taken off each word by vector code, which adds them as signed numbers.
const signBit16 = 1 << 15

var meanOfFour = declareBinary("meanOfFour", 16, 32, 32, func(dst, top, bottom []byte, p *MeanParams) {
	r := Rescale{int32(p.Zero) + 4*signBit16, int32(uint16(p.Largest)), p.Slope.float(), p.Offset.float()}
	for i := range len(dst) / 2 {
		a, b := get32(top, i)>>(p.FromShift&15)&uint32(p.Mask), get32(bottom, i)>>(p.FromShift&15)&uint32(p.Mask)
		put16(dst, i, uint16(r.Mean(int(a&0xffff+a>>16+b&0xffff+b>>16)))<<p.ToShift)
	}
})

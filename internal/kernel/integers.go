package kernel

import "fmt"

// In the names of kernels a byte, a short, an int and a long are lanes of 8, 16, 32
// and 64 bits. An integer lies in the narrowest lane that holds it. One that does not
// fill its lane is read with zeros above it, and written with its sign extended.

// Integer is a width and a signedness.
type Integer struct {
	Bits   int
	Signed bool
}

// sign returns the sign bit, or 0 if there is none.
func (t Integer) sign() uint64 {
	if t.Signed {
		return 1 << (t.Bits - 1)
	}
	return 0
}

// laneBits returns the size of the narrowest lane that holds the integer.
func (t Integer) laneBits() int {
	bits := 8
	for bits < t.Bits {
		bits *= 2
	}
	return bits
}

// Min returns the smallest value.
func (t Integer) Min() int64 { return -int64(t.sign()) }

// Max returns the largest value.
func (t Integer) Max() uint64 { return ones(t.Bits) - t.sign() }

// Beyond returns the largest value plus one.
func (t Integer) Beyond() float64 { return 2 * float64(t.Max()/2+1) }

// ClampParams saturate an integer to another type.
type ClampParams struct {
	// Flip is the sign bit of the source and that of the lane. With it flipped,
	// numbers of either kind compare as signed lanes.
	Flip      Splat
	Low, High Splat // flipped too
}

func newClamp(laneBits int, to, from Integer) ClampParams {
	flip := from.sign() ^ 1<<(laneBits-1)
	return ClampParams{
		Flip: splat(laneBits, flip),
		Low:  splat(laneBits, uint64(max(to.Min(), from.Min()))+flip),
		High: splat(laneBits, min(to.Max(), from.Max())+flip),
	}
}

// clampInteger is indexed by the bits of a lane in the result and in the source.
var clampInteger = map[[2]int]declared[ClampParams]{}

func init() {
	declareClampsFrom[uint8]()
	declareClampsFrom[uint16]()
	declareClampsFrom[uint32]()
	declareClampsFrom[uint64]()
}

func declareClampsFrom[From lane]() {
	from := bitsOf[From]()
	for i, portable := range []func(dst, src []byte, p *ClampParams){
		clampIntegerGo[uint8, From], clampIntegerGo[uint16, From], clampIntegerGo[uint32, From], clampIntegerGo[uint64, From],
	} {
		to := 8 << i
		clampInteger[[2]int{to, from}] = declareUnary(fmt.Sprintf("clamp%dto%d", from, to), to, from, portable)
	}
}

// ClampInteger converts between any two integers, saturating. It compares in the
// wider of their lanes.
func ClampInteger(to, from Integer) Op {
	return clampInteger[[2]int{to.laneBits(), from.laneBits()}].with(newClamp(max(to.laneBits(), from.laneBits()), to, from))
}

// clampIntegerGo moves the wider lane to the top of 64 bits, to compare it as signed.
func clampIntegerGo[To, From lane](dst, src []byte, p *ClampParams) {
	up := 64 - max(bitsOf[To](), bitsOf[From]())
	flip, low, high := int64(p.Flip)<<up, int64(p.Low)<<up, int64(p.High)<<up
	for i := range lanesIn[From](src) {
		x := int64(get[From](src, i))<<up ^ flip
		put(dst, i, To((min(max(x, low), high)-flip)>>up))
	}
}

// NonZeroParams are for [NonZero].
type NonZeroParams struct{ Mask Splat }

var nonZero = map[int]declared[NonZeroParams]{
	8:  declareUnary("nonZero8", 8, 8, nonZeroGo[uint8]),
	16: declareUnary("nonZero16", 16, 16, nonZeroGo[uint16]),
	32: declareUnary("nonZero32", 32, 32, nonZeroGo[uint32]),
	64: declareUnary("nonZero64", 64, 64, nonZeroGo[uint64]),
}

// NonZero gives 1 in the lanes, of 8 to 64 bits, that share a bit with mask, else 0.
func NonZero(bits int, mask uint64) Op { return nonZero[bits].with(NonZeroParams{splat(bits, mask)}) }

func nonZeroGo[T lane](dst, src []byte, p *NonZeroParams) {
	for i := range lanesIn[T](src) {
		put(dst, i, min(get[T](src, i)&T(p.Mask), 1))
	}
}

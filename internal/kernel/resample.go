package kernel

import "math"

// These kernels add two weighted taps to float sums. A filter with more taps
// calls them again, so they run alone and in place, without a plan's set-up.
// The bits of a NaN that they give depend on the processor.

// ColumnBlock divides the number of pixels in a call of [BlendColumns].
const ColumnBlock = BlockLanes / 4

// TableBits is the size of a lane of an input that is read at offsets, not in
// order. Every tile sees all of it.
const TableBits = 0

// BlendParams are for [BlendRows] and [BlendColumns].
type BlendParams struct {
	Weights [2]FloatSplat // of the two rows
	Keep    Splat         // all ones to add to the sums, and zero to replace them
}

func newBlend(weights [2]float32, add bool) BlendParams {
	return BlendParams{[2]FloatSplat{splatFloat(weights[0]), splatFloat(weights[1])}, -Splat(bit(add))}
}

func blendRows(laneBits int) declared[BlendParams] {
	if laneBits == 8 {
		return blendByteRows
	}
	return blendFloatRows
}

// BlendRows weights two inputs of 8-bit or float lanes, which follow the input
// of sums. Without add, it ignores the sums.
func BlendRows(laneBits int, weights [2]float32, add bool) Op {
	return blendRows(laneBits).with(newBlend(weights, add))
}

// BlendColumns works on pixels of four floats. Its inputs are the sums, two
// float weights for each pixel, two 16-bit offsets for each, and the row in
// which 16 bytes must lie at every offset.
func BlendColumns(add bool) Op { return blendColumns.with(newBlend([2]float32{}, add)) }

// RunBlendRows runs [BlendRows] over all of a and b. The sums must have room for a
// multiple of 64 floats, and those past the rows are left with any value. The
// rows that come next, ahead bytes on, are prefetched.
//
//go:noinline
func RunBlendRows(tier int, sums, a, b []byte, laneBits int, weights [2]float32, add bool, ahead int) {
	p, block := newBlend(weights, add), BlockLanes*laneBits/8
	op, whole := Op{blendRows(laneBits).Kernel, Params(Hide(&p))}, len(a)/block*block
	c := Call{InputAhead: ahead}
	if whole > 0 {
		head := sums[:whole*32/laneBits]
		c.Operand[0], c.Operand[1], c.Operand[2], c.Operand[3] = head, head, a[:whole], b[:whole]
		op.Run(tier, Hide(&c))
	}
	if whole < len(a) {
		var pad [2][4 * BlockLanes]byte
		copy(pad[0][:], a[whole:])
		copy(pad[1][:], b[whole:len(a)])
		tail := sums[whole*32/laneBits:][:4*BlockLanes]
		c.Operand[0], c.Operand[1], c.Operand[2], c.Operand[3] = tail, tail, pad[0][:block], pad[1][:block]
		op.Run(tier, Hide(&c))
	}
}

func blend(a, b, aWeight, bWeight float32, sum uint32) float32 {
	return float32(float32(a*aWeight)+float32(b*bWeight)) + math.Float32frombits(sum)
}

var blendByteRows = declare("blendByteRows", []int{32}, []int{32, 8, 8}, func(c *Call, p *BlendParams) {
	dst, sums, b := c.Operand[0], c.Operand[1], c.Operand[3]
	wa, wb, keep := p.Weights[0].float(), p.Weights[1].float(), uint32(p.Keep)
	for i, a := range c.Operand[2] {
		putFloat(dst, i, blend(float32(a), float32(b[i]), wa, wb, get32(sums, i)&keep))
	}
})

var blendFloatRows = declare("blendFloatRows", []int{32}, []int{32, 32, 32}, func(c *Call, p *BlendParams) {
	dst, sums, a, b := c.Operand[0], c.Operand[1], c.Operand[2], c.Operand[3]
	wa, wb, keep := p.Weights[0].float(), p.Weights[1].float(), uint32(p.Keep)
	for i := range len(c.Operand[0]) / 4 {
		putFloat(dst, i, blend(getFloat(a, i), getFloat(b, i), wa, wb, get32(sums, i)&keep))
	}
})

var blendColumns = declare("blendColumns", []int{32}, []int{32, 16, 8, TableBits}, func(c *Call, p *BlendParams) {
	weights, offsets, row, keep := c.Operand[2], c.Operand[3], c.Operand[4], uint32(p.Keep)
	row = row[:cap(row)]
	for i := range len(c.Operand[0]) / 16 {
		dst, sums := c.Operand[0][16*i:][:16], c.Operand[1][16*i:][:16]
		a, b := row[get16(offsets, 2*i):][:16], row[get16(offsets, 2*i+1):][:16]
		wa, wb := getFloat(weights, 2*i), getFloat(weights, 2*i+1)
		for j := range 4 {
			putFloat(dst, j, blend(getFloat(a, j), getFloat(b, j), wa, wb, get32(sums, j)&keep))
		}
	}
})

package codec

import (
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
)

// Where many bytes have the same terms, it is quicker to dequantize every code
// once and to look the results up.
const (
	codes             = 256
	codeTableElements = 4096 // from which that pays
)

var everyCode = func() (b [codes]byte) {
	for i := range b {
		b[i] = byte(i)
	}
	return b
}()

// codeTablePlans fill a table for [kernel.LookUpBytes], and look elements up in it.
type codeTablePlans struct{ fill, lookUp *engine.Plan }

// buildCodeTablePlans is for a scaling that has a plan for small integers. It
// returns nil unless that widens bytes to 16 bits, on a tier where tables pay.
func (c scaling) buildCodeTablePlans() *codeTablePlans {
	if c.from.Bits() != 8 || c.to.Bits() != 16 || !c.tier.LooksUpQuickly(false) {
		return nil
	}
	to := c.to.LittleEndian()
	fill, b := c.begin()
	b.applyTerms(fill, kernel.DequantizeSmallInt(to.layout(), c.from.integer(), false), kernel.FloatForGroup, to)
	bytes := fill.Split(b.x, 2, 8)
	fill.Finish(bytes[:2]...)

	lookUp, b := c.begin()
	b.x, b.format = lookUp.Apply(kernel.LookUpBytes(), b.x, lookUp.Source(kernel.TableBits)), to
	return &codeTablePlans{fill, c.finish(lookUp, b)}
}

// run takes the terms of the first elements of a stretch for all of it.
func (t *codeTablePlans) run(stretch *engine.Work, size engine.Piece) int {
	var room [2*codes + engine.LineBytes]byte
	table := engine.Aligned(room[:])
	filling, looking := engine.Work{Src: stretch.Src}, *stretch
	filling.Dst[0].Bytes, filling.Dst[1].Bytes, filling.Src[0] = table[:codes], table[codes:], engine.Plane{Bytes: everyCode[:]}
	t.fill.Run(&filling, engine.Piece{Width: codes, Height: 1})
	looking.Src[1] = engine.Plane{Bytes: table}
	return t.lookUp.Run(&looking, size)
}

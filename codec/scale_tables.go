package codec

import (
	"encoding/binary"
	"math/bits"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
)

// Where many rows have the same scales, it is quicker to scale every float8
// magnitude once and to look the results up.
const (
	tableColumns = 4096 // that have their tables at one time
	tableRows    = 4    // from which that pays
)

// magnitudes counts from 0 to 127, over and over.
var magnitudes = func() (b [tableColumns]byte) {
	for i := range b {
		b[i] = byte(i % kernel.RunSize)
	}
	return b
}()

// tablePlans fill tables of scaled magnitudes, and look elements up in them.
type tablePlans struct {
	fill *engine.Plan
	// Either is nil where the fused kernel is faster, or it does not apply.
	lookUp, lookUpRegular *engine.Plan
}

func (c conversion) buildTablePlans() *tablePlans {
	if c.to.Bits() != 16 || c.from != E4M3FN && c.from != E5M2 {
		return nil
	}
	t := &tablePlans{fill: c.build(fillTables)}
	if c.tier.LooksUpQuickly(false) {
		t.lookUp = c.build(lookUp)
	}
	if c.tier.LooksUpQuickly(true) && c.from == E4M3FN && c.to.LittleEndian() == BF16 {
		t.lookUpRegular = c.build(lookUpRegular)
	}
	return t
}

// choose returns the plan that does the stretch with tables, or nil if none pays.
func (t *tablePlans) choose(stretch *engine.Work, size engine.Piece) *engine.Plan {
	if t == nil || size.Height < tableRows || size.Width%kernel.RunSize != 0 {
		return nil
	}
	const runBytes = kernel.RunSize * kernel.GroupBits / 8
	regular := t.lookUpRegular != nil
	for groups := stretch.Src[1].Bytes[:size.Width/kernel.RunSize*runBytes]; len(groups) > 0; groups = groups[runBytes:] {
		run := (*[runBytes]byte)(groups)
		first := bits.RotateLeft64(binary.LittleEndian.Uint64(run[:]), 32)
		for at := 0; at < runBytes; at += 8 {
			if binary.LittleEndian.Uint64(run[at:]) != first {
				return nil
			}
		}
		// No product with such a scale overflows or is subnormal.
		exponent := int(first>>23&0xff) - 127
		regular = regular && -100 < exponent && exponent < 100
	}
	if regular {
		return t.lookUpRegular
	}
	return t.lookUp
}

// run is apart so that only it pays for clearing the tables.
//
//go:noinline
func (t *tablePlans) run(plan *engine.Plan, stretch *engine.Work, size engine.Piece) int {
	var room [2*tableColumns + engine.LineBytes]byte
	tables := engine.Aligned(room[:])
	low, high := engine.Plane{Bytes: tables[:tableColumns]}, engine.Plane{Bytes: tables[tableColumns:]}
	strip := *stretch
	strip.Src[1], strip.Src[2] = low, high
	var filling engine.Work
	filling.Dst[0], filling.Dst[1], filling.Src[0].Bytes, filling.Src[1] = low, high, magnitudes[:], stretch.Src[1]
	for x := 0; x < size.Width; x += tableColumns {
		width := min(tableColumns, size.Width-x)
		filling.Src[1].Start, strip.Dst[0].Start, strip.Src[0].Start = x*kernel.GroupBits/8, 2*x, x
		t.fill.Run(&filling, engine.Piece{Width: width, Height: 1})
		plan.Run(&strip, engine.Piece{Width: width, Height: size.Height})
	}
	return size.Width
}

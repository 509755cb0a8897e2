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

// runScaled is runJob, with tables if they pay.
func (c conversion) runScaled(piece *engine.Job) int {
	job, ok := c.lookUpJobFor(piece)
	if !ok {
		return c.runJob(piece)
	}
	c.job = job
	c.lookUp(piece)
	return piece.Width
}

// lookUpJobFor returns the job that can do the piece with tables.
func (c conversion) lookUpJobFor(piece *engine.Job) (found job, ok bool) {
	if c.job != fusedJob || piece.Height < tableRows || piece.Width%kernel.RunSize != 0 || c.to.Bits() != 16 || c.from != E4M3FN && c.from != E5M2 {
		return 0, false
	}
	const runBytes = kernel.RunSize * kernel.GroupBits / 8
	regular := c.from == E4M3FN && c.to.LittleEndian() == BF16
	for groups := piece.Src[1].Bytes[:piece.Width/kernel.RunSize*runBytes]; len(groups) > 0; groups = groups[runBytes:] {
		run := (*[runBytes]byte)(groups)
		first := bits.RotateLeft64(binary.LittleEndian.Uint64(run[:]), 32)
		for at := 0; at < runBytes; at += 8 {
			if binary.LittleEndian.Uint64(run[at:]) != first {
				return 0, false
			}
		}
		// No product with such a scale overflows or is subnormal.
		exponent := int(first>>23&0xff) - 127
		regular = regular && -100 < exponent && exponent < 100
	}
	if regular {
		return regularJob, c.tier.LooksUpQuickly(true)
	}
	return lookUpJob, c.tier.LooksUpQuickly(false)
}

// lookUp is apart so that only it pays for clearing the tables.
//
//go:noinline
func (c conversion) lookUp(piece *engine.Job) {
	var room [2*tableColumns + engine.LineBytes]byte
	tables, fill := engine.Aligned(room[:]), c
	fill.job = tableJob
	low, high := engine.Rows{Bytes: tables[:tableColumns]}, engine.Rows{Bytes: tables[tableColumns:]}
	strip, filling := *piece, engine.Job{Height: 1}
	strip.Src[1], strip.Src[2] = low, high
	filling.Dst[0], filling.Dst[1], filling.Src[0].Bytes, filling.Src[1] = low, high, magnitudes[:], piece.Src[1]
	for x := 0; x < piece.Width; x += tableColumns {
		filling.Width, filling.Src[1].Start = min(tableColumns, piece.Width-x), x*kernel.GroupBits/8
		fill.runJob(&filling)
		strip.Width, strip.Dst[0].Start, strip.Src[0].Start = filling.Width, 2*x, x
		c.runJob(&strip)
	}
}

package data

import (
	"encoding/binary"
	"math"
	"slices"
	"sync"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/engine"
)

// spreading says which of a row's terms each few columns of the whole runs take.
type spreading struct {
	index []int32
	// copies is 1, 2, 4 or 8 if each term is just repeated so often, which a kernel can do. Else it is 0.
	copies int
}

func (t *strip) spreadingFor(shared int64) spreading {
	runs, g, p := t.inWholeRuns(), t.groups, t.Packing
	index := t.memory.index.sized(runs.width / shared)
	group, left := int64(0), p.BlockColumns-runs.column%p.BlockColumns
	for i := range index {
		if g.listed != nil {
			index[i] = g.listed[min(i*int(shared), len(g.listed)-1)] - int32(g.first)
			continue
		}
		index[i] = int32(min(group, g.count-1))
		left -= shared
		if left <= 0 {
			group, left = group+1, p.BlockColumns
		}
	}
	for shift := range 4 {
		repeats := int64(len(index)) == t.terms.pitch<<shift
		for i := 0; repeats && i < len(index); i++ {
			repeats = int(index[i]) == i>>shift
		}
		if repeats {
			return spreading{index, 1 << shift}
		}
	}
	return spreading{index, 0}
}

// isInPairs reports whether each two neighbours take the same terms.
func (s spreading) isInPairs() bool {
	for pair := range slices.Chunk(s.index, 2) {
		if len(pair) < 2 || pair[0] != pair[1] {
			return false
		}
	}
	return true
}

// ofPairs returns the spreading for twice as many columns, in the same memory.
func (s spreading) ofPairs() spreading {
	index := s.index[:len(s.index)/2]
	for i := range index {
		index[i] = s.index[2*i]
	}
	return spreading{index, s.copies / 2}
}

// spreadTerms gives a work its three planes of terms, for some rows from y on.
func (t *strip) spreadTerms(work *engine.Work, y, height int64, by spreading) {
	width, pitch := int64(len(by.index)), t.terms.pitch
	for i, grid := range [...][]float32{t.terms.scales, t.terms.zeros, t.terms.biases} {
		plane := byteRows{neutralTerms()[i], width * floatBytes}
		if grid != nil && by.copies == 1 && !codec.FormatOf[float32]().IsBigEndian() {
			plane.bytes = codec.Bytes(grid[y*pitch:])
		} else if grid != nil {
			spread := t.memory.spread[i].sized(height * width)
			plane.bytes = codec.Bytes(spread)
			grid = grid[y*pitch:]
			if by.copies > 0 {
				engine.Cached(repeating{by.copies, asm.Best()}, repeating.plan).RunRow(plane.bytes, codec.Bytes(grid), int(height*pitch))
			} else {
				for row := range height {
					pick(spread[row*width:][:width], grid[row*pitch:], by.index)
				}
			}
			swapIfBigEndian(spread)
		}
		work.Src[1+i] = plane.plane()
	}
}

func pick(dst, from []float32, index []int32) {
	for i, at := range index[:len(dst)] {
		dst[i] = from[at]
	}
}

// swapIfBigEndian takes floats between the host's order and that of kernels.
func swapIfBigEndian(floats []float32) {
	if codec.FormatOf[float32]().IsBigEndian() {
		for i, bytes := 0, codec.Bytes(floats); i < len(floats); i++ {
			binary.LittleEndian.PutUint32(bytes[i*floatBytes:], binary.BigEndian.Uint32(bytes[i*floatBytes:]))
		}
	}
}

func repeated(memory *buffer[float32], value float32, n int64) []byte {
	floats := memory.sized(n)
	for i := range floats {
		floats[i] = value
	}
	swapIfBigEndian(floats)
	return codec.Bytes(floats)
}

const mostTileTerms = stripTerms + 2*codeRun

// neutralTerms are a scale, a zero point and a bias that change nothing, for the widest tile.
var neutralTerms = sync.OnceValue(func() (planes [3][]byte) {
	for i, value := range []float32{1, 0, float32(math.Copysign(0, -1))} {
		planes[i] = repeated(new(buffer[float32]), value, mostTileTerms)
	}
	return planes
})

// offsetsOfBytes are the zero points, for the widest tile, of bytes in the coding [Offset].
var offsetsOfBytes = sync.OnceValue(func() []byte { return repeated(new(buffer[float32]), 128, mostTileTerms) })

// repeating makes a few of each float.
type repeating struct {
	copies int
	tier   asm.Tier
}

func (r repeating) plan() *engine.Plan {
	p := &engine.Plan{Tier: r.tier}
	floats := p.Source(32)
	const mostMerged = 4
	for left := r.copies; left > 1; left /= mostMerged {
		floats = p.Merge(32, slices.Repeat([]engine.Buffer{floats}, min(left, mostMerged))...)
	}
	p.Finish(floats)
	return p
}

package data

import (
	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
)

// permutesBytes reports whether one instruction looks up a vector of bytes in a large table.
// Without that, the kernels that have such tables are slower than the other ways.
func permutesBytes() bool { return asm.Best() == asm.AVX512 }

// suitsTables reports whether a strip that suits columns is quicker by [kernel.DequantizeListed],
// which stores as it computes. That takes scales of 16 bits, and groups that a byte can name.
func (t *strip) suitsTables() bool {
	p := t.Packing
	return permutesBytes() && t.groups.count <= kernel.MaxListedGroups &&
		p.Global == nil && (p.Scales.Format == codec.F16 || p.Scales.Format == codec.BF16)
}

func (t *strip) dequantizeListed(to kernel.FloatLayout) {
	const rowsAtOnce = 16 // whose tables stay in the first-level cache
	groups := t.memory.places.sized(t.width)
	for i := range groups {
		groups[i] = byte(t.groups.listed[i] - int32(t.groups.first))
	}
	plan := engine.Cached(listedRequest{to, int(t.groups.count), asm.Best()}, listedRequest.plan)
	tables := byteRows{t.memory.bytes.sized(rowsAtOnce * kernel.ListedTableBytes), kernel.ListedTableBytes}
	for y := int64(0); y < t.height; y += rowsAtOnce {
		height := min(rowsAtOnce, t.height-y)
		for row := range height {
			t.fillTable((*kernel.ListedTable)(tables.from(row).bytes), y+row)
		}
		work := engine.Work{Stream: t.stream && t.width/2 >= minStreamedRow}
		work.Dst[0], work.Src[0] = t.dst.from(y).plane(), t.codes.from(y).plane()
		work.Src[1].Bytes, work.Src[2] = groups, tables.plane()
		plan.Run(&work, engine.Piece{Width: int(t.width / 2), Height: int(height)})
	}
}

func (t *strip) fillTable(table *kernel.ListedTable, row int64) {
	start, offset := row*t.terms.pitch, t.Packing.offset()
	scales := t.terms.scales[start:][:t.groups.count]
	if t.terms.zeros == nil {
		for group, scale := range scales {
			table.Set(byte(group), scale, offset)
		}
		return
	}
	for group, zero := range t.terms.zeros[start:][:len(scales)] {
		table.Set(byte(group), scales[group], byte(int32(zero))+offset)
	}
}

type listedRequest struct {
	to     kernel.FloatLayout
	groups int
	tier   asm.Tier
}

// plan returns one whose element is a byte of codes.
func (r listedRequest) plan() *engine.Plan {
	p := &engine.Plan{Tier: r.tier}
	p.Finish(p.Apply(kernel.DequantizeListed(r.to, r.groups), p.Source(8), p.Source(16), p.Source(kernel.TableBits)))
	return p
}

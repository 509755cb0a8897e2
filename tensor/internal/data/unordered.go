package data

import (
	"context"
	"encoding/binary"
	"slices"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
)

// Where the groups of the columns are in no order, as with GPTQ's g_idx, a few rows at a
// time are transposed, dequantized down their columns, and transposed back.

const (
	// unorderedTile is the columns whose values stay in the first-level cache meanwhile.
	unorderedTile = 256
	// unorderedRows bounds a strip, whose terms are all needed again for each tile.
	unorderedRows = 256
	codesInWord   = 8
)

// suitsColumns reports whether [kernel.DequantizeColumns] can take the strip. Its zero
// points must be whole, as packed ones are.
func (t *strip) suitsColumns() bool {
	p := t.Packing
	return p.Bits == 4 && p.Coding != LookedUp && !p.HighNibbleFirst && p.BlockRows == 1 && p.Zeros.Data == nil && p.Biases.Data == nil &&
		t.groups.listed != nil && t.groups.count <= kernel.MaxColumnGroups && !t.hasSubnormalScale()
}

func (t *strip) hasSubnormalScale() bool {
	if t.Packing.Scales.Format == codec.F16 && t.Packing.Global == nil {
		return false
	}
	return slices.ContainsFunc(t.terms.scales, func(scale float32) bool { return scale != 0 && max(scale, -scale) < 0x1p-126 })
}

// mappedWords returns the strip's codes with a row for each word of a row, if the mapping
// has them so. That spares transposing them there and back.
func (t *strip) mappedWords(m mapping) (words byteRows, ok bool) {
	if t.Packing.Layout != WordsDown {
		return words, false
	}
	pitch := t.Packing.Rows * wordBytes
	return m.view(t.Data, byteRange{
		t.column/codesInWord*pitch + t.row*wordBytes, pitch,
		t.inWholeRuns().width / codesInWord, roundedUp(t.height, kernel.ColumnHeight) * wordBytes,
	})
}

func (t *strip) dequantizeUnordered(ctx context.Context, s *scratch, to kernel.FloatLayout) (err error) {
	const tileElements, wordsPitch = unorderedTile * kernel.ColumnHeight, kernel.ColumnHeight * wordBytes
	stored, isMapped := t.mappedWords(s.mapped)
	if !isMapped {
		if t.codes, err = t.readCodes(ctx, s, t.inWholeRuns()); err != nil {
			return err
		}
	}
	entries, err := t.entries()
	if err != nil {
		return err
	}
	op, places, size, tier := kernel.DequantizeColumns(to), t.entryPlaces(), int64(t.to.Size()), int(asm.Best())
	words := byteRows{t.memory.bytes.sized(tileElements / 2), wordsPitch}
	columns := byteRows{t.memory.floats.sized(tileElements * size), kernel.ColumnHeight * size}
	rows := byteRows{t.memory.stored.sized(tileElements * size), unorderedTile * size}

	var call kernel.Call
	var loader, storer kernel.RowCopier
	loader.Set(tier, words.bytes, wordsPitch, nil, 0, false)
	storer.Set(tier, t.dst.bytes, int(t.dst.pitch), stored.bytes, int(stored.pitch), true)
	streams := t.stream && storer.MostSkip(0) == 0 && t.width*size%engine.LineBytes == 0
	defer asm.Fence()
	for x := int64(0); x < t.width; x += unorderedTile {
		width := min(unorderedTile, t.width-x)
		runs := roundedUp(width, codeRun)
		for y := int64(0); y < t.height; y += kernel.ColumnHeight {
			height := min(kernel.ColumnHeight, t.height-y)
			if isMapped {
				loader.Run(0, stored.at(x/codesInWord, y*wordBytes).bytes, int(stored.pitch), wordsPitch, int(runs/codesInWord))
				// Each tile prefetches an equal share of the next columns.
				const share = unorderedTile / codesInWord * kernel.ColumnHeight / unorderedRows
				storer.Ahead(int(((x+unorderedTile)/codesInWord+y/kernel.ColumnHeight*share)*stored.pitch), int(t.height*wordBytes), share)
			} else if err := t.memory.transpose(words, t.codes.at(y, x/2), codec.U32, runs/codesInWord, height); err != nil {
				return err
			}
			call.Operand[0], call.Operand[1] = columns.bytes[:runs*columns.pitch], words.bytes[:runs/codesInWord*wordsPitch]
			call.Operand[2], call.Operand[3] = places[2*x:][:2*runs], entries.from(y / kernel.ColumnHeight).bytes[:entries.pitch]
			op.RunAlone(tier, &call)
			if err := t.memory.transpose(rows, columns, t.to, height, width); err != nil {
				return err
			}
			if streams {
				storer.Run(int(y*t.dst.pitch+x*size), rows.bytes, int(rows.pitch), int(width*size), int(height))
			} else {
				copyRows(t.dst.at(y, x*size), rows, height, width*size)
			}
		}
	}
	return nil
}

// entryPlaces returns where the kernel finds the terms of each column of the whole runs.
func (t *strip) entryPlaces() []byte {
	places, first := t.memory.places.sized(2*t.inWholeRuns().width), int32(t.groups.first)
	clear(places)
	for i, group := range t.groups.listed {
		binary.LittleEndian.PutUint16(places[2*i:2*i+2], uint16(group-first)*(kernel.ColumnEntryBytes/kernel.EntryUnit))
	}
	return places
}

// entries returns the terms as the kernel takes them, with a row for each of its few rows.
func (t *strip) entries() (byteRows, error) {
	count, zeros := t.groups.count, t.memory.spread[1].sized(int64(len(t.terms.scales)))
	given, bias := t.terms.zeros, kernel.ColumnZeroBias+float32(t.Packing.offset())
	if given == nil {
		clear(zeros)
		given = zeros
	}
	for i, zero := range given {
		zeros[i] = zero + bias
	}
	pitch := count * kernel.ColumnEntryBytes
	floats := t.memory.spread[0].sized(Blocks(t.height, kernel.ColumnHeight) * pitch / floatBytes)
	entries := byteRows{codec.Bytes(floats), pitch}
	for y := int64(0); y < t.height; y += kernel.ColumnHeight {
		for i, grid := range [...][]float32{t.terms.scales, zeros} {
			dst := byteRows{entries.from(y / kernel.ColumnHeight).bytes[i*kernel.ColumnEntryBytes/2:], kernel.ColumnEntryBytes}
			src := byteRows{codec.Bytes(grid[y*count:]), count * floatBytes}
			if err := t.memory.transpose(dst, src, codec.U32, count, min(kernel.ColumnHeight, t.height-y)); err != nil {
				return entries, err
			}
		}
	}
	swapIfBigEndian(floats)
	return entries, nil
}

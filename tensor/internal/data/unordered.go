package data

import (
	"context"
	"encoding/binary"
	"slices"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/ceil"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
)

// Where the groups of the columns are in no order, as with GPTQ's g_idx, a few rows at a
// time are dequantized down their columns. listed.go has a way that is quicker for
// codes that lie along rows, but not on every processor.

const (
	// unorderedRows bounds a strip, whose terms are all needed again for each tile.
	unorderedRows = 256
	// unorderedTile is the columns that the kernel takes in one call.
	unorderedTile = 512
	codesInWord   = 8
)

// suitsColumns reports whether a [kernel.ColumnDequantizer] can take the strip. Its zero
// points must be whole, as packed ones are.
func (t *strip) suitsColumns() bool {
	p := t.Packing
	return p.Bits == 4 && p.Coding != LookedUp && !p.HighNibbleFirst && p.BlockRows == 1 && p.Zeros.Data == nil && p.Biases.Data == nil &&
		t.groups.listed != nil && t.groups.count <= kernel.MaxColumnGroups && !t.hasExtremeScale()
}

func (t *strip) hasExtremeScale() bool {
	if t.Packing.Scales.Format == codec.F16 && t.Packing.Global == nil {
		return false
	}
	return slices.ContainsFunc(t.terms.scales, func(scale float32) bool {
		magnitude := max(scale, -scale)
		return magnitude != 0 && magnitude < 0x1p-100 || magnitude > 0x1p100
	})
}

// mappedWords returns the strip's codes with a row for each word of a row, if the mapping
// has them so. That spares transposing them there and back.
func (t *strip) mappedWords(m mapping) (words byteRows) {
	if pitch := t.Packing.Rows * wordBytes; t.Packing.Layout == WordsDown {
		words, _ = m.view(t.Data, byteRange{
			t.column/codesInWord*pitch + t.row*wordBytes, pitch,
			t.inWholeRuns().width / codesInWord, ceil.Multiple(t.height, kernel.ColumnHeight) * wordBytes,
		})
	}
	return words
}

// unorderedTiles takes a strip through the kernel. Beside streaming stores all others are
// slow, so it keeps its calls from one tile to the next.
type unorderedTiles struct {
	*strip
	places          []byte
	stored, entries byteRows // the first is empty unless it is mapped

	dequantizer kernel.ColumnDequantizer
	streams     bool
}

func (t *strip) dequantizeUnordered(ctx context.Context, s *scratch, to kernel.FloatLayout) (err error) {
	u := unorderedTiles{strip: t, places: t.entryPlaces(), stored: t.mappedWords(s.mapped)}
	if u.stored.bytes == nil {
		if t.codes, err = t.readCodes(ctx, s, t.inWholeRuns()); err != nil {
			return err
		}
	}
	if u.entries, err = t.termsAsEntries(); err != nil {
		return err
	}
	u.dequantizer.Set(int(asm.Best()), to)
	u.streams = t.stream && kernel.AddressOf(t.dst.bytes)%engine.LineBytes == 0 && t.dst.pitch%engine.LineBytes == 0
	defer asm.Fence()
	for x := int64(0); x < t.width; x += unorderedTile {
		for y := int64(0); y < t.height; y += kernel.ColumnHeight {
			tile := rect{y, x, min(kernel.ColumnHeight, t.height-y), min(unorderedTile, t.width-x)}
			if err := u.findWords(tile); err != nil {
				return err
			}
			u.dequantizeTile(tile)
		}
	}
	return nil
}

// findWords gives the kernel those of a tile, whose row and column count from the strip's.
func (u *unorderedTiles) findWords(tile rect) error {
	if u.stored.bytes == nil {
		const pitch = kernel.ColumnHeight * wordBytes
		words := byteRows{u.memory.bytes.sized(unorderedTile / codesInWord * pitch), pitch}
		u.dequantizer.Words(words.bytes, pitch, 0)
		return u.memory.transpose(words, u.codes.at(tile.row, tile.column/2), codec.U32, tile.inWholeRuns().width/codesInWord, tile.height)
	}
	ahead := unorderedTile / codesInWord * u.stored.pitch
	if tile.column+unorderedTile >= u.width { // the strip below comes next
		ahead = u.height*wordBytes - tile.column/codesInWord*u.stored.pitch
	}
	u.dequantizer.Words(u.stored.at(tile.column/codesInWord, tile.row*wordBytes).bytes, int(u.stored.pitch), int(ahead))
	return nil
}

// dequantizeTile sends a tile through a buffer if the kernel would write past its edge.
func (u *unorderedTiles) dequantizeTile(tile rect) {
	runs, size := tile.inWholeRuns().width, int64(u.to.Size())
	dst, places := u.dst.at(tile.row, tile.column*size), u.places[2*tile.column:][:2*runs]
	entries := u.entries.from(tile.row / kernel.ColumnHeight).bytes[:u.entries.pitch]
	if tile.height == kernel.ColumnHeight && tile.width == runs {
		u.dequantizer.Run(dst.bytes, int(dst.pitch), u.streams, places, entries)
		return
	}
	whole := byteRows{u.memory.floats.sized(kernel.ColumnHeight * runs * size), runs * size}
	u.dequantizer.Run(whole.bytes, int(whole.pitch), false, places, entries)
	copyRows(dst, whole, tile.height, tile.width*size)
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

// termsAsEntries returns the kernel's table for each band of rows.
func (t *strip) termsAsEntries() (byteRows, error) {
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
	floats := t.memory.spread[0].sized(ceil.Div(t.height, kernel.ColumnHeight) * pitch / floatBytes)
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

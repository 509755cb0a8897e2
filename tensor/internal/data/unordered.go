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
// time are transposed, dequantized down their columns, and transposed back. listed.go has a
// quicker way for most such weights, but not for every processor.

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
	op              kernel.Op
	places          []byte
	stored, entries byteRows // the first is empty unless it is mapped
	// A tile's codes, its values by columns, and those by rows:
	words, columns, rows byteRows

	call           kernel.Call
	loader, storer kernel.RowCopier
	streams        bool
}

func (t *strip) dequantizeUnordered(ctx context.Context, s *scratch, to kernel.FloatLayout) (err error) {
	const tileElements, pitch = unorderedTile * kernel.ColumnHeight, kernel.ColumnHeight * wordBytes
	size := int64(t.to.Size())
	u := unorderedTiles{strip: t, op: kernel.DequantizeColumns(to), places: t.entryPlaces(), stored: t.mappedWords(s.mapped)}
	if u.stored.bytes == nil {
		if t.codes, err = t.readCodes(ctx, s, t.inWholeRuns()); err != nil {
			return err
		}
	}
	if u.entries, err = t.termsAsEntries(); err != nil {
		return err
	}
	u.words = byteRows{t.memory.bytes.sized(tileElements / 2), pitch}
	u.columns = byteRows{t.memory.floats.sized(tileElements * size), pitch}
	u.rows = byteRows{t.memory.stored.sized(tileElements * size), unorderedTile * size}
	u.loader.Set(int(asm.Best()), u.words.bytes, pitch, nil, 0, false)
	u.storer.Set(int(asm.Best()), t.dst.bytes, int(t.dst.pitch), u.stored.bytes, int(u.stored.pitch), true)
	u.streams = t.stream && u.storer.MostSkip(0) == 0 && t.width*size%engine.LineBytes == 0
	defer asm.Fence()
	for x := int64(0); x < t.width; x += unorderedTile {
		for y := int64(0); y < t.height; y += kernel.ColumnHeight {
			if err := u.dequantizeTile(y, x, min(kernel.ColumnHeight, t.height-y), min(unorderedTile, t.width-x)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (u *unorderedTiles) dequantizeTile(y, x, height, width int64) error {
	runs, size, band := ceil.Multiple(width, codeRun), int64(u.to.Size()), y/kernel.ColumnHeight
	if u.stored.bytes != nil {
		u.loader.Run(0, u.stored.at(x/codesInWord, y*wordBytes).bytes, int(u.stored.pitch), int(u.words.pitch), int(runs/codesInWord))
		// While it is stored, each tile prefetches an equal share of the next columns.
		const share = unorderedTile / codesInWord * kernel.ColumnHeight / unorderedRows
		u.storer.Ahead(int(((x+unorderedTile)/codesInWord+band*share)*u.stored.pitch), int(u.height*wordBytes), share)
	} else if err := u.memory.transpose(u.words, u.codes.at(y, x/2), codec.U32, runs/codesInWord, height); err != nil {
		return err
	}
	operands := &u.call.Operand
	operands[0], operands[1] = u.columns.bytes[:runs*kernel.ColumnHeight*size], u.words.bytes[:runs*kernel.ColumnHeight/2]
	operands[2], operands[3] = u.places[2*x:][:2*runs], u.entries.from(band).bytes[:u.entries.pitch]
	u.op.RunAlone(int(asm.Best()), &u.call)
	if err := u.memory.transpose(u.rows, u.columns, codec.U32, height, width*size/wordBytes); err != nil {
		return err
	}
	if u.streams {
		u.storer.Run(int(y*u.dst.pitch+x*size), u.rows.bytes, int(u.rows.pitch), int(width*size), int(height))
	} else {
		copyRows(u.dst.at(y, x*size), u.rows, height, width*size)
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

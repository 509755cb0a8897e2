package data

import (
	"context"

	"github.com/bufcast/bufcast/internal/ceil"
	"github.com/bufcast/bufcast/internal/kernel"
	"github.com/bufcast/bufcast/tensor"
)

// A packed tensor is read as rectangles of its matrix. Their codes are brought into one
// layout (codes.go) and their terms into floats (terms.go), whatever the scheme.
// Kernels then give the values (dequantize.go).

// packedScratch is a worker's memory for that.
type packedScratch struct {
	// held is the codes that were read last, of the tensor of.
	of    *Stored
	held  rect
	codes byteRows
	// readsThrough allows reading through gaps that the file's pace would ask around.
	readsThrough bool

	stored, bytes, zeros, floats buffer[byte]
	band                         buffer[byte] // behind codes
	grids, spread                [3]buffer[float32]
	places                       buffer[byte]
	groups, index                buffer[int32]
	transposer                   kernel.Transposer
}

// stripTerms limits the terms that are read at once, and the width of a rectangle.
const stripTerms = 64 << 10

// gatherPacked is gather for a packed tensor, which may be sliced but is in C order.
func (r *Reader) gatherPacked(ctx context.Context, s *scratch, dst []byte, first int64, dimensions []dimension) error {
	columns, size := r.Packing.Columns, int64(r.to.Size())
	outer, count := innermost(dimensions, 0, 0)
	read := func(part rect) error {
		rows := byteRows{dst, part.width * size}
		dst = dst[part.height*rows.pitch:]
		return r.readRect(ctx, s, rows, part)
	}
	if last := len(outer) - 1; last >= 0 && outer[last].stride == columns {
		return eachIndex(first, outer[:last], func(index int64) error {
			return read(rect{index / columns, index % columns, outer[last].extent, count})
		})
	}
	return eachIndex(first, outer, func(index int64) error {
		for end := index + count; index < end; {
			part := rect{index / columns, index % columns, 1, min(end-index, columns-index%columns)}
			if part.width == columns {
				part.height = (end - index) / columns
			}
			if err := read(part); err != nil {
				return err
			}
			index += part.height * part.width
		}
		return nil
	})
}

// readRect cuts a rectangle into strips whose terms are few, and lie in one matrix.
func (r *Reader) readRect(ctx context.Context, s *scratch, dst byteRows, whole rect) error {
	p, size := r.Packing, int64(r.to.Size())
	for x := int64(0); x < whole.width; x += stripTerms {
		strip := rect{whole.row, whole.column + x, 0, min(whole.width-x, stripTerms)}
		g, err := p.readGroups(ctx, s, strip.inWholeRuns())
		if err != nil {
			return err
		}
		for end := whole.row + whole.height; strip.row < end; strip.row += strip.height {
			within := strip.row % p.Rows
			strip.height = min(end-strip.row, p.Rows-within, max(stripTerms/g.count, 1))
			if g.listed != nil && g.shared < codeRun {
				strip.height = min(strip.height, unorderedRows)
			}
			if p.BlockRows > 1 {
				strip.height = min(strip.height, p.BlockRows-within%p.BlockRows)
			}
			place := byteRows{dst.bytes[(strip.row-whole.row)*dst.pitch+x*size:], dst.pitch}
			if err := r.readStrip(ctx, s, place, strip, g); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *Reader) readStrip(ctx context.Context, s *scratch, dst byteRows, part rect, g groups) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	t, err := r.Packing.readTerms(ctx, s, part.row, part.height, g)
	if err != nil {
		return err
	}
	return (&strip{Reader: r, memory: &s.packed, rect: part, dst: dst, groups: g, terms: t}).dequantize(ctx, s)
}

// readCodes returns the codes of a rectangle of whole runs, which the worker may hold
// already or have mapped. It must not change them.
func (r *Reader) readCodes(ctx context.Context, s *scratch, part rect) (_ byteRows, err error) {
	p, memory := r.Packing, &s.packed
	inPlace := byteRange{part.row*p.RowBytes + part.column*p.Bits/8, p.RowBytes, part.height, part.width*p.Bits/8 + unpackSlack}
	if codes, ok := s.mapped.view(r.Data, inPlace); ok && p.Layout == AlongRows {
		return codes, nil
	}
	if memory.of != r.Data || !memory.held.contains(part) {
		memory.of = nil
		matrix := codeMatrix{r.Data, p.Layout, 0, p.Bits, p.Rows, p.RowBytes}
		if memory.codes, err = matrix.read(ctx, s, &memory.band, part); err != nil {
			return byteRows{}, err
		}
		memory.of, memory.held = r.Data, part
	}
	start := (part.row-memory.held.row)*memory.codes.pitch + (part.column-memory.held.column)*p.Bits/8
	return byteRows{memory.codes.bytes[start:], memory.codes.pitch}, nil
}

// rectOf returns where a box of a matrix lies among its codes.
func (r *Reader) rectOf(b box) rect {
	first := r.First + dot(b.start, r.steps)
	return rect{first / r.Packing.Columns, first % r.Packing.Columns, b.extent[0], b.extent[1]}
}

// holdCodes reads the codes of a box before its parts are read, if they are transposed.
// Unless the file is mapped, each column takes a read, so the more rows it serves the better.
func (r *Reader) holdCodes(ctx context.Context, s *scratch, b box) error {
	if !r.Packing.isTransposed() || s.mapped.file != nil {
		return nil
	}
	s.packed.readsThrough = r.Strides == nil // a slice reads only what it needs
	_, err := r.readCodes(ctx, s, r.rectOf(b).inWholeRuns())
	s.packed.readsThrough = false
	return err
}

// A band of transposed codes takes a read for each of its columns, however few rows it has.
// So more cores get no smaller bands, but wait for their turn.
const bandsAtOnce, bandBytes, bandPieceBytes = 4, 6 << 20, 2 << 20

// bandOfRows returns the extent in which transposed codes are best written to a file.
func (r *Reader) bandOfRows() tensor.Shape {
	band := tile(r.Shape, nil, bandBytes*8/r.Packing.Bits)
	band[0] = min(band[0], bandBytes/codeRun) // a short row is padded to a run
	return band
}

// bandOfColumns returns the extent in which transposed codes are best loaded into
// memory: all rows, which is one read, and enough columns for long stores.
func (r *Reader) bandOfColumns() tensor.Shape {
	const leastColumns, unit = 1024, 128
	elements := bandBytes * 8 / r.Packing.Bits
	columns := max(elements/max(r.Shape[0], 1)/unit*unit, leastColumns)
	if r.Packing.ColumnGroups != nil { // a band may need the terms of all groups, which should be a small part of its work
		columns = max(columns, ceil.Multiple(2*codeRun*r.Packing.GridColumns, unit))
	}
	columns = min(columns, ceil.Multiple(max(r.Shape[1], 1), unit))
	return tensor.Shape{ceil.Multiple(max(elements/columns, 1), unit), columns}
}

// loadBand puts a box of transposed codes right into its place in dst.
func (r *Reader) loadBand(ctx context.Context, s *scratch, dst []byte, b box, watch *underflowWatch) error {
	size := int64(r.to.Size())
	place := byteRows{dst[(b.start[0]*r.Shape[1]+b.start[1])*size:], r.Shape[1] * size}
	if err := r.holdCodes(ctx, s, b); err != nil {
		return err
	}
	if err := r.readRect(ctx, s, place, r.rectOf(b)); err != nil {
		return err
	}
	for y := int64(0); y < b.extent[0] && !watch.survived.Load(); y++ {
		if row := place.bytes[y*place.pitch:][:b.extent[1]*size]; y == b.extent[0]-1 || !allZero(row, r.to) {
			return watch.look(ctx, s, r, b, row)
		}
	}
	return nil
}

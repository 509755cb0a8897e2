package data

import (
	"context"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/ceil"
	"github.com/bufcast/bufcast/tensor/internal/fault"
)

// groups says which columns of the grid the columns of a rectangle of whole runs lie in.
type groups struct {
	first, count int64
	// shared is how many neighbours have the same terms: 32, 16 or 1.
	shared int64
	// listed holds each column's group, or is nil if blocks simply follow each other.
	listed []int32
}

func (p *Packing) readGroups(ctx context.Context, s *scratch, r rect) (groups, error) {
	end := min(r.column+r.width, p.Columns)
	g := groups{first: r.column / p.BlockColumns, shared: codeRun}
	g.count = ceil.Div(end, p.BlockColumns) - g.first
	if p.ColumnGroups == nil {
		for g.shared > 1 && g.count > 1 && p.BlockColumns%g.shared != 0 {
			g.shared = fewerShared(g.shared)
		}
		return g, nil
	}
	stored, err := s.readTight(ctx, p.ColumnGroups, byteRange{offset: r.column * wordBytes, rows: 1, size: (end - r.column) * wordBytes})
	if err != nil {
		return g, err
	}
	g.listed = s.packed.groups.sized(end - r.column)
	if _, err := codec.Decode(g.listed, stored, codec.I32); err != nil {
		return g, err
	}
	lowest, highest := bounds(g.listed)
	if lowest < 0 || int64(highest) >= p.GridColumns {
		if err := p.fillInUnset(g.listed, r.column); err != nil {
			return g, err
		}
		lowest, highest = bounds(g.listed)
	}
	g.first, g.count = int64(lowest), int64(highest-lowest)+1
	for i := 1; i < len(g.listed) && g.shared > 1; i++ {
		for g.listed[i] != g.listed[i-1] && int64(i)&(g.shared-1) != 0 {
			g.shared = fewerShared(g.shared)
		}
	}
	return g, nil
}

func bounds(groups []int32) (lowest, highest int32) {
	lowest, highest = groups[0], groups[0]
	for _, group := range groups {
		if group < lowest || group > highest {
			lowest, highest = min(lowest, group), max(highest, group)
		}
	}
	return lowest, highest
}

// fillInUnset takes the groups from a column on, and refuses one that does not exist.
func (p *Packing) fillInUnset(groups []int32, first int64) error {
	for i, group := range groups {
		switch column := first + int64(i); {
		case group == -1 && p.MayBeUnset:
			groups[i] = int32(column / p.BlockColumns)
		case group < 0 || int64(group) >= p.GridColumns:
			return p.ColumnGroups.Errorf("%w", fault.Damaged("it puts column %d in group %d, but there are %d: download the file again", column, group, p.GridColumns))
		}
	}
	return nil
}

func fewerShared(shared int64) int64 {
	if shared == codeRun {
		return codeRun / 2
	}
	return 1
}

// terms are those of some rows, with one for each of their groups. Zeros and biases may be nil.
type terms struct {
	scales, zeros, biases []float32
	pitch                 int64 // 0 if all rows have the same
}

// readTerms takes rows of one matrix that lie in one block, or each in its own.
func (p *Packing) readTerms(ctx context.Context, s *scratch, row, height int64, g groups) (t terms, err error) {
	matrix, part := row/p.Rows, rect{row % p.Rows / p.BlockRows, g.first, 1, g.count}
	if p.BlockRows == 1 {
		part.height, t.pitch = height, g.count
	}
	n, memory := part.height*part.width, &s.packed.grids
	t.scales = memory[0].sized(n)
	if err := p.readScales(ctx, s, t.scales, matrix, part); err != nil {
		return t, err
	}
	switch {
	case p.Zeros.Data != nil:
		t.zeros = memory[1].sized(n)
		err = p.readGrid(ctx, s, t.zeros, p.Zeros, matrix, part)
	case p.PackedZeros.Data != nil:
		t.zeros = memory[1].sized(n)
		err = p.readPackedZeros(ctx, s, t.zeros, matrix, part)
	}
	if err == nil && p.Biases.Data != nil {
		t.biases = memory[2].sized(n)
		err = p.readGrid(ctx, s, t.biases, p.Biases, matrix, part)
	}
	return t, err
}

func (p *Packing) readScales(ctx context.Context, s *scratch, dst []float32, matrix int64, r rect) error {
	if p.Nested.Levels != nil {
		return p.readNestedScales(ctx, s, dst, r)
	}
	if err := p.readGrid(ctx, s, dst, p.Scales, matrix, r); err != nil {
		return err
	}
	return (&Scales{Global: p.Global}).applyGlobal(ctx, s, dst)
}

func (p *Packing) readGrid(ctx context.Context, s *scratch, dst []float32, g Grid, matrix int64, r rect) error {
	size, rows := int64(g.Format.Size()), ceil.Div(p.Rows, p.BlockRows)
	var stored []byte
	var err error
	switch g.Order {
	case ByColumns:
		if stored, err = s.readTight(ctx, g.Data, byteRange{(r.column*rows + r.row) * size, rows * size, r.width, r.height * size}); err != nil {
			return err
		}
		return s.packed.transposeToFloats(dst, stored, r.height, g.Format, r)
	case Tiled:
		stored, err = p.readTiles(ctx, s, g.Data, r)
	case ByRows:
		first := (matrix*rows+r.row)*p.GridColumns + r.column
		stored, err = s.readTight(ctx, g.Data, byteRange{first * size, p.GridColumns * size, r.height, r.width * size})
	}
	if err == nil {
		_, err = codec.Decode(dst, stored, g.Format)
	}
	return err
}

const floatBytes = 4

// transposeToFloats takes the columns of r, which start pitch elements apart. It widens them
// first, since a few groups then fill a block of the transposing kernel.
func (s *packedScratch) transposeToFloats(dst []float32, columns []byte, pitch int64, from codec.Format, r rect) error {
	floats := s.spread[0].sized((r.width-1)*pitch + r.height)
	if _, err := codec.Decode(floats, columns[:len(floats)*from.Size()], from); err != nil {
		return err
	}
	return s.transpose(byteRows{codec.Bytes(dst), r.width * floatBytes}, byteRows{codec.Bytes(floats), pitch * floatBytes}, codec.U32, r.height, r.width)
}

// readTiles returns a part of a [Tiled] grid by rows.
func (p *Packing) readTiles(ctx context.Context, s *scratch, t *Stored, r rect) ([]byte, error) {
	const tileBytes, lines = TileRows * TileColumns, 32
	top, left, pitch := r.row/TileRows, r.column/TileColumns, ceil.Div(p.GridColumns, TileColumns)*tileBytes
	size := (ceil.Div(r.column+r.width, TileColumns) - left) * tileBytes
	tiles, err := s.readTight(ctx, t, byteRange{top*pitch + left*tileBytes, pitch, ceil.Div(r.row+r.height, TileRows) - top, size})
	if err != nil {
		return nil, err
	}
	result, skipped := s.packed.bytes.sized(r.height*r.width), uint(r.column%TileColumns)
	for y := range r.height {
		row := r.row + y
		from := tiles[(row/TileRows-top)*size+row%lines*(tileBytes/lines)+row%TileRows/lines*TileColumns:]
		line := result[y*r.width:][:r.width]
		for x := range line {
			column := skipped + uint(x)
			line[x] = from[column/TileColumns*tileBytes+column%TileColumns]
		}
	}
	return result, nil
}

func (p *Packing) readPackedZeros(ctx context.Context, s *scratch, dst []float32, matrix int64, r rect) error {
	rowBytes := Words(p.Rows, p.Bits) * wordBytes
	stored := codeMatrix{p.PackedZeros.Data, p.PackedZeros.Layout, matrix * p.GridColumns * rowBytes, p.Bits, p.GridColumns, rowBytes}
	turned := rect{r.column, r.row, r.width, r.height}.inWholeRuns()
	codes, err := stored.read(ctx, s, &s.packed.zeros, turned)
	if err != nil {
		return err
	}
	if p.PackedZeros.LessOne {
		addOne(codes.bytes, p.Bits)
	}
	zeros := s.packed.bytes.sized(turned.height * turned.width)
	unpack(zeros, codes.bytes, p.Bits, p.offset())
	return s.packed.transposeToFloats(dst, zeros[r.row-turned.column:], turned.width, p.byteFormat(), r)
}

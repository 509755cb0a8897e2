package data

import (
	"context"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/ceil"
)

// Scales multiply the elements, seen in their stored order as a matrix.
type Scales struct {
	Grid                    *Stored // row-major, one scale for each block
	Columns                 int64   // of the matrix
	Rows                    int64   // of each matrix of a stack that has a grid for each, or 0
	BlockRows, BlockColumns int64
	Global                  *Stored // one more factor, or nil
	Format                  codec.Format
	DivideByGlobal          bool
}

// read returns the scales for the first n of count elements. It stops where
// they cease to be a matrix that starts on a block, so that only the scales in
// use are read and every number fits an int.
func (g *Scales) read(ctx context.Context, s *scratch, first, count int64) (scales codec.Scales, n int64, err error) {
	row, column := first/g.Columns, first%g.Columns
	width := ceil.Div(g.Columns, g.BlockColumns)
	blocks, above := int64(1), int64(0) // above counts the rows of the grids of earlier matrices
	if g.Rows != 0 {
		above, row = row/g.Rows*ceil.Div(g.Rows, g.BlockRows), row%g.Rows
		count = min(count, (g.Rows-row)*g.Columns-column)
	}
	switch partOfRow := column != 0 || count < g.Columns; {
	case column%g.BlockColumns != 0:
		n = min(count, g.Columns-column, g.BlockColumns-column%g.BlockColumns)
	case partOfRow:
		n = min(count, g.Columns-column)
		blocks = ceil.Div(n, g.BlockColumns)
		scales.BlockColumns = int(min(g.BlockColumns, n))
	default:
		rows := count / g.Columns
		if row%g.BlockRows != 0 {
			rows = min(rows, g.BlockRows-row%g.BlockRows)
		}
		n, blocks = rows*g.Columns, ceil.Div(rows, g.BlockRows)*width
		scales.BlockRows, scales.BlockColumns = int(min(g.BlockRows, rows)), int(min(g.BlockColumns, g.Columns))
	}
	scales.Columns = int(min(g.Columns, n))
	scales.Values = s.scales.sized(blocks)
	if err := readFloats(ctx, s, scales.Values, g.Grid, g.Format, (above+row/g.BlockRows)*width+column/g.BlockColumns); err != nil {
		return scales, 0, err
	}
	return scales, n, g.applyGlobal(ctx, s, scales.Values)
}

func (g *Scales) applyGlobal(ctx context.Context, s *scratch, scales []float32) error {
	if g.Global == nil {
		return nil
	}
	var global [1]float32
	if err := readFloats(ctx, s, global[:], g.Global, g.Global.Format, 0); err != nil {
		return err
	}
	for i := range scales {
		if g.DivideByGlobal {
			scales[i] /= global[0]
		} else {
			scales[i] *= global[0]
		}
	}
	return nil
}

func readFloats(ctx context.Context, s *scratch, dst []float32, t *Stored, f codec.Format, first int64) error {
	src, err := s.sides.read(ctx, t, first*int64(f.Size()), int64(len(dst)*f.Size()))
	if err != nil {
		return err
	}
	if _, err := codec.Decode(dst, src, f); err != nil {
		return t.Errorf("%w", err)
	}
	return nil
}

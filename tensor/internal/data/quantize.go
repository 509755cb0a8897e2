package data

import (
	"context"
	"io"
	"iter"
	"math"
	"slices"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/advice"
	"github.com/bufcast/bufcast/internal/ceil"
	"github.com/bufcast/bufcast/tensor"
)

// BlockSize is the side of a block in the block FP8 layout.
const BlockSize = 128

// Quantizer scales a matrix, which is not empty, into a float8 format, or row by row
// into I8 or U8. The codes of U8 are 128 more than those of I8.
type Quantizer struct {
	src                     *Reader
	converter               *codec.Converter
	to                      codec.Format
	largest                 float32
	scale                   codec.Format // F32, BF16 or F16
	blockRows, blockColumns int64        // blockColumns is BlockSize or the whole row
}

// NewQuantizer returns a quantizer with one scale for each block, stored in the
// format scale: F32, BF16 or F16.
func NewQuantizer(v Values, to, scale codec.Format, blockRows, blockColumns int64) (*Quantizer, error) {
	src, err := v.As(v.workingFormat(), codec.Strict)
	if err != nil {
		return nil, err
	}
	converter, err := codec.NewConverter(to, src.to, codec.Saturate)
	if err != nil {
		return nil, err
	}
	q := &Quantizer{src: src, converter: converter, to: to, scale: scale, blockRows: blockRows, blockColumns: blockColumns}
	if to.IsFloat() {
		q.largest, err = largestValue(to)
	}
	return q, err
}

// workingFormat is what values are read as, to be quantized.
func (v Values) workingFormat() codec.Format {
	if f := v.Format.LittleEndian(); (f == codec.F16 || f == codec.BF16) && len(v.Sides()) == 0 {
		return f
	}
	return codec.F32
}

func largestValue(f codec.Format) (float32, error) {
	value := []float32{math.MaxFloat32, 0} // two, which fill a byte of e2m1
	code, err := codec.Append(nil, value, f, codec.Saturate)
	if err == nil {
		_, err = codec.Decode(value, code, f)
	}
	return value[0], err
}

// Quantize returns the tasks that write the weights and their scales.
// Either writer may be nil. A task takes whole bands of blocks. zeroed is as for [Runner.Convert].
func (r *Runner) Quantize(weights, scales io.WriterAt, q *Quantizer, zeroed func() error) iter.Seq[Task] {
	shape, budget := q.src.Shape, q.src.budget(r.bytesFor(q.src.order))
	if q.src.Packing.isTransposed() && q.blockRows > BlockSize {
		budget = q.src.budget(r.pieceBytes) // each piece then takes a read for each column
	}
	// A band of narrow rows counts as a block wide, which bounds its scales.
	rows := max(budget/max(shape[1], BlockSize)/q.blockRows, 1) * q.blockRows
	var watch underflowWatch
	return watch.after(zeroed, r.tasksReading(q.src, tensor.Shape{rows, shape[1]}, func(ctx context.Context, s *scratch, b box) error {
		t := bands{Quantizer: q, scratch: s, box: b, width: ceil.Div(shape[1], q.blockColumns)}
		t.pieces = b.split(tile(b.extent, nil, budget))
		if err := t.findScales(ctx); err != nil {
			return err
		}
		if scales != nil {
			if err := t.writeScales(scales); err != nil {
				return err
			}
		}
		if weights == nil {
			return nil
		}
		return t.writeWeights(ctx, weights, &watch)
	}))
}

// bands is one task: several bands in one piece, or one band in several.
type bands struct {
	*Quantizer
	*scratch
	box
	pieces iter.Seq[box]
	width  int64     // scales in a band
	grid   []float32 // the largest magnitudes, and then the scales
	held   []byte    // the only piece, which is then read once
}

func (t *bands) read(ctx context.Context, piece box) (values []byte, err error) {
	if t.held != nil {
		return t.held, nil
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	values, err = t.src.readBox(ctx, t.scratch, &t.first, piece)
	if piece.extent.Equal(t.extent) {
		t.held = values
	}
	return values, err
}

// gridAt returns the scales from that of the given element on.
func (t *bands) gridAt(row, column int64) []float32 {
	return t.grid[(row-t.start[0])/t.blockRows*t.width+column/t.blockColumns:]
}

func (t *bands) findScales(ctx context.Context) error {
	t.grid = t.maxima.sized(ceil.Div(t.extent[0], t.blockRows) * t.width)
	clear(t.grid)
	var rows constantRows
	for piece := range t.pieces {
		values, err := t.read(ctx, piece)
		if err != nil {
			return err
		}
		if err := t.raiseMaxima(values, piece); err != nil {
			return err
		}
		if t.to.IsInteger() {
			rows.see(values, piece, t.src.to.Size())
		}
	}
	for i, magnitude := range t.grid {
		switch {
		case magnitude == 0:
			t.grid[i] = 1
		case t.to.IsInteger():
			t.grid[i] = integerScale(magnitude, rows.isConstant[i], t.scale)
		default:
			t.grid[i] = scaleAtLeast(max(magnitude/t.largest, math.SmallestNonzeroFloat32), t.scale)
		}
		if math.IsInf(float64(t.grid[i]), 0) {
			return t.src.Data.Errorf("the value %g needs a scale that the model's type %v cannot hold: %w", magnitude, t.scale, advice.KeepTensor)
		}
	}
	return nil
}

// scaleAtLeast returns the first value of a format that is not below a positive scale.
// The codes are computed with it, since it is what a loader multiplies them by. A
// smaller one would clip the largest values, and an f16 scale may have few digits.
func scaleAtLeast(scale float32, f codec.Format) float32 {
	switch f {
	case codec.BF16:
		nearest := codec.NewBFloat16(scale)
		if nearest.Float32() < scale {
			nearest++
		}
		return nearest.Float32()
	case codec.F16:
		nearest := codec.NewFloat16(scale)
		if nearest.Float32() < scale {
			nearest++
		}
		return nearest.Float32()
	}
	return scale
}

func (t *bands) raiseMaxima(values []byte, piece box) error {
	size := int64(t.src.to.Size())
	for row := range piece.extent[0] {
		maxima := t.gridAt(piece.start[0]+row, piece.start[1])
		for i, left := 0, piece.extent[1]; left > 0; i++ {
			n := min(left, t.blockColumns)
			magnitude, err := codec.MaxAbs(values[:n*size], t.src.to)
			if err != nil {
				return err
			}
			if !isFinite(magnitude) {
				return t.src.errNotFiniteIn(piece.start[0] + row)
			}
			maxima[i] = max(maxima[i], magnitude)
			values, left = values[n*size:], left-n
		}
	}
	return nil
}

func (t *bands) writeScales(w io.WriterAt) error {
	size := int64(t.scale.Size())
	encoded, err := t.scalesOut.next(w, t.start[0]/t.blockRows*t.width*size, int64(len(t.grid))*size)
	if err == nil {
		_, err = codec.Encode(encoded, t.grid, t.scale)
	}
	return err
}

func (t *bands) writeWeights(ctx context.Context, w io.WriterAt, watch *underflowWatch) error {
	for piece := range t.pieces {
		values, err := t.read(ctx, piece)
		if err != nil {
			return err
		}
		rows, columns := piece.extent[0], piece.extent[1]
		codes, err := t.codesOut.next(w, piece.start[0]*t.src.Shape[1]+piece.start[1], rows*columns)
		if err != nil {
			return err
		}
		scales := codec.Scales{
			Values:    t.gridAt(piece.start[0], piece.start[1])[:ceil.Div(rows, t.blockRows)*ceil.Div(columns, t.blockColumns)],
			Columns:   int(columns),
			BlockRows: int(min(rows, t.blockRows)), BlockColumns: int(min(columns, t.blockColumns)),
		}
		if t.to == codec.U8 {
			scales.Zeros = slices.Repeat([]float32{unsignedZero}, len(scales.Values))
		}
		if _, err := t.converter.Quantize(codes, values, scales); err != nil {
			return err
		}
		if err := watch.noteCodes(codes, t.to, values, t.src.to); err != nil {
			return err
		}
	}
	return nil
}

package codec

import (
	"fmt"

	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/engine"
)

// Scales gives a scale, and perhaps a zero point and a bias, to each block of a
// row-major matrix:
//
//	Scales{Values: one}                                                  // for the tensor
//	Scales{Values: perRow, Columns: k, BlockRows: 1}                     // for each row
//	Scales{Values: perColumn, Columns: k, BlockColumns: 1}               // for each column
//	Scales{Values: grid, Columns: k, BlockRows: 128, BlockColumns: 128}  // for each block
//	Scales{Values: perGroup, Zeros: zeros, BlockColumns: 32}             // for each run of 32
//	Scales{One: Scale{Value: 0.1, Bias: 273.15}}                         // for the tensor, in float64
//
// Blocks at the edges are cropped. Runs of a multiple of 16 columns are fastest.
type Scales struct {
	// Values is a row-major grid, ⌈Columns/BlockColumns⌉ wide. It may go on past
	// the source, but values that no element could have are an error.
	Values []float32
	// Columns is the length of a row. With 0, everything is one row.
	Columns int
	// BlockRows and BlockColumns say how many share a scale. 0 means all.
	BlockRows, BlockColumns int
	// Offset is the index in the matrix of the first element of the source, so
	// that any piece of a matrix can be converted alone.
	Offset int
	// Zeros and Biases are empty, or grids of the length of Values.
	Zeros, Biases []float32
	// One is for all elements, in place of the grids and their blocks.
	One Scale
}

// Scale is a scale, which must not be 0, with its zero point and its bias. Steps
// in float32 round them to that first.
type Scale struct{ Value, Zero, Bias float64 }

// Dequantize converts as [Converter.Convert] does, and on the way computes
//
//	value = (code − zero)·scale + bias
//
// Each step rounds to float32, or to float64 if either format is [F64] or an
// integer of more than 24 bits. An integer target takes the nearest number, ties
// to even. The formats must not be complex.
func (c *Converter) Dequantize(dst, src []byte, s Scales) (int, error) {
	return c.scale(multiply, dst, src, s)
}

// Quantize is the reverse of [Converter.Dequantize], with steps as wide:
//
//	code = saturate(round((value − bias)/scale) + zero)
//
// Only an integer target has the rounding, to nearest, ties to even. Its scales
// and biases must be finite, and its zero points whole. A quotient that is NaN, as
// 0/0 is, then gives the zero point, or an error under [Strict].
func (c *Converter) Quantize(dst, src []byte, s Scales) (int, error) {
	return c.scale(divide, dst, src, s)
}

func (s *Scales) grids() [engine.Terms][]float32 { return [...][]float32{s.Values, s.Zeros, s.Biases} }

func (c *Converter) scale(v variant, dst, src []byte, s Scales) (int, error) {
	var w engine.Work
	w.Dst[0].Bytes, w.Src[0].Bytes, w.Scales.Grids = dst, src, s.grids()
	if err := c.checkScaled(&w, v, &engine.Memory{Bytes: dst, Size: len(dst)}, &engine.Memory{Bytes: src, Size: len(src)}, &s); err != nil {
		return 0, err
	}
	return w.Run()
}

func (c *Converter) checkScaled(w *engine.Work, v variant, dst, src *engine.Memory, s *Scales) error {
	if !c.isSetUp() {
		return errNoConverter
	}
	if err := c.planned.check(w, dst.Size, src.Size, dst.Distance(*src)); err != nil {
		return err
	}
	request := scaling{c.planned.conversion, v, s.shifts()}
	if err := request.checkScales(&w.Scales, s, w.Width); err != nil {
		return err
	}
	for _, grid := range &w.Scales.Grids {
		if len(grid) > 0 && dst.Bytes != nil && engine.Overlap(dst.Bytes[:request.to.bytesFor(w.Width)], bytesOf(grid)) {
			return engine.OverlapError("the destination overlaps the scales")
		}
	}
	routine := engine.Cached(request, newScaler)
	w.Plan, w.Routine = routine.general, routine
	if w.Explainer != nil {
		w.Explainer, w.Scales.KeepsInf = routine, request.to.IsFloat() && request.to.layout().HasInf()
	}
	return nil
}

// MaxAbs returns the largest magnitude in src, which has a real format of at
// most 32 bits. It is NaN if any element is, and 0 if there is none.
func MaxAbs(src []byte, from Format) (float32, error) {
	if !from.valid() {
		return 0, fmt.Errorf("%v is not an element format", from)
	}
	n, err := from.count(len(src))
	if err != nil {
		return 0, err
	}
	if from.Bits() > 32 {
		return 0, fmt.Errorf("cannot take the largest magnitude of %v: convert it to f32 first", from)
	}
	c := conversion{to: F32, from: from, tier: asm.Best()}
	if from.IsFloat() && from.Bits() == 16 {
		c.to = from.LittleEndian()
	}
	largest := engine.Cached(c, func(c conversion) *engine.Plan { return c.build(findLargest) }).Scan(src, n)
	return float32(c.to.layout().Value(uint64(largest >> (32 - c.to.Bits())))), nil
}

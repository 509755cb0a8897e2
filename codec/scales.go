package codec

import (
	"fmt"

	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/engine"
)

// Scales gives a scale to each block of a row-major matrix:
//
//	Scales{Values: one}                                                  // for the tensor
//	Scales{Values: perRow, Columns: k, BlockRows: 1}                     // for each row
//	Scales{Values: grid, Columns: k, BlockRows: 128, BlockColumns: 128}  // for each block
//	Scales{Values: perGroup, BlockColumns: 32}                           // for each run of 32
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
}

// Dequantize converts as [Converter.Convert] does, and on the way multiplies
// each element by its scale in float32. The source is a real format of at most
// 32 bits, and the target is a float.
func (c *Converter) Dequantize(dst, src []byte, s Scales) (int, error) {
	return c.scale(multiply, dst, src, s)
}

// Quantize is [Converter.Dequantize], but divides by the scales.
func (c *Converter) Quantize(dst, src []byte, s Scales) (int, error) {
	return c.scale(divide, dst, src, s)
}

func (c *Converter) scale(v variant, dst, src []byte, s Scales) (int, error) {
	var w engine.Work
	w.Dst[0].Bytes, w.Src[0].Bytes, w.Scales.Values = dst, src, s.Values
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
	if err := c.planned.checkScales(&w.Scales, s, w.Width); err != nil {
		return err
	}
	if dst.Bytes != nil && engine.Overlap(dst.Bytes[:c.planned.to.bytesFor(w.Width)], bytesOf(s.Values)) {
		return engine.OverlapError("the destination overlaps the scales")
	}
	routine := engine.Cached(scaling{c.planned.conversion, v}, newScaler)
	w.Plan, w.Routine = routine.general, routine
	if w.Explainer != nil {
		w.Explainer, w.Scales.KeepsInf = routine, c.planned.to.layout().HasInf()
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

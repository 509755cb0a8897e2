package codec

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/elementplan"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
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
	return c.conversion().scale(multiplyJob, dst, src, s)
}

// Quantize is [Converter.Dequantize], but divides by the scales.
func (c *Converter) Quantize(dst, src []byte, s Scales) (int, error) {
	return c.conversion().scale(divideJob, dst, src, s)
}

// MaxAbs returns the largest magnitude in src, which has a real format of at
// most 32 bits. It is NaN if any element is, and 0 if there is none.
func MaxAbs(src []byte, from Format) (float32, error) {
	if !from.valid() {
		return 0, fmt.Errorf("%v is not an element format", from)
	}
	n, err := elementplan.Count(from.side(src))
	if err != nil {
		return 0, err
	}
	if from.Bits() > 32 {
		return 0, fmt.Errorf("cannot take the largest magnitude of %v: convert it to f32 first", from)
	}
	c := conversion{to: F32, from: from, manner: manner{asm.Best(), magnitudeJob}}
	if from.IsFloat() && from.Bits() == 16 {
		c.to = from.LittleEndian()
	}
	largest := c.runJob(&engine.Job{Src: [engine.MaxPlanes]engine.Rows{{Bytes: src}}, Width: n, Height: 1})
	return float32(c.to.layout().Value(uint64(uint32(largest) >> (32 - c.to.Bits())))), nil
}

// tameLimit returns the bits of the largest scale that the fused kernel may
// take, or 0 if there is no such kernel. Under Strict nothing may overflow.
func (c conversion) tameLimit() uint32 {
	to, from := c.to.layout(), c.from.layout()
	switch {
	case c.job != multiplyJob || !c.from.IsFloat() || c.from.Bits() > 8 || c.from == E8M0 || to.Bits() <= 8 || to.Bits() > 32:
		return 0
	case c.option == Strict:
		return math.Float32bits(float32(to.Value(to.Largest())/from.Value(from.Largest()))) - 1
	}
	return math.Float32bits(math.MaxFloat32)
}

func (c conversion) scale(job job, dst, src []byte, s Scales) (int, error) {
	if c == (conversion{}) {
		return 0, elementplan.ErrNoConverter
	}
	n, dst, err := c.measure(dst, src)
	if err != nil {
		return 0, err
	}
	g, err := c.checkScales(s, n)
	if err != nil {
		return 0, err
	}
	if engine.Overlap(dst, bytesOf(s.Values)) {
		return 0, errors.New("the destination overlaps the scales")
	}
	c.job = job
	var groups groupBuffer
	tame := c.tameLimit()
	piece := engine.Job{Stream: engine.WorthStreaming(dst)}
	piece.Src[1].Bytes = groups[:]
	for done := 0; done < n; {
		index := int64(s.Offset) + int64(done)
		length, times := g.period(index, n-done)
		covered, widest := g.spread(&groups, index, length)
		use := c
		if widest < tame {
			use.job = fusedJob
		}
		// A job that is stopped does not say in which row.
		if covered < length || c.option == Strict && use.job != fusedJob {
			times = 1
		}
		piece.Width, piece.Height = covered, times
		piece.Dst[0] = engine.Rows{Bytes: dst[c.to.bytesFor(done):], Pitch: int(c.to.bytesFor(covered))}
		piece.Src[0] = engine.Rows{Bytes: src[c.from.bytesFor(done):], Pitch: int(c.from.bytesFor(covered))}
		converted := use.runScaled(&piece)
		if done += converted * times; converted == covered {
			continue
		}
		// The plan cannot tell an overflow of float32 from an Inf in the source.
		value := c.from.valueAt(src, done)
		scale := float64(math.Float32frombits(binary.LittleEndian.Uint32(groups[converted/kernel.GroupSize*4:])))
		scaled := value * scale
		if c.job == divideJob {
			scaled = value / scale
		}
		if !math.IsInf(value, 0) || !c.to.layout().HasInf() {
			return done, &RangeError{done, scaled, c.to}
		}
		infinite := [1]float32{float32(scaled)}
		conversion{to: c.to, from: FormatOf[float32]()}.run(dst[c.to.bytesFor(done):], bytesOf(infinite[:]), 1)
		done++
	}
	return n, nil
}

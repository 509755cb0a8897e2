package data

import (
	"context"
	"io"
	"iter"
	"math"
	"slices"
	"sync"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/advice"
	"github.com/bufcast/bufcast/internal/engine"
)

// GroupQuantizer scales a matrix with a scale of one byte for each short run of a
// row. The rows are a whole number of such groups.
type GroupQuantizer struct {
	src       *Reader
	converter *codec.Converter
	codeBits  int64
	size      int64 // of a group
	scaler    groupScaler
}

// groupScaler chooses the scales of groups.
type groupScaler interface {
	// choose takes the groups' largest magnitudes in scales, and replaces them with the
	// numbers to divide by. It puts their codes in stored.
	choose(s *scratch, stored []byte, scales []float32, values []byte) error
}

// NewGroupQuantizer returns a quantizer whose scales are E8M0, or else E4M3FN as in
// NVFP4. Only the second takes a global scale, from [GlobalScale].
func NewGroupQuantizer(v Values, to, scale codec.Format, size int64, global float32) (*GroupQuantizer, error) {
	working := v.workingFormat()
	if working == codec.F16 {
		working = codec.F32 // see maximaRequest
	}
	src, converter, err := v.forQuantizing(to, working)
	if err != nil {
		return nil, err
	}
	q := &GroupQuantizer{src: src, converter: converter, codeBits: int64(to.Bits()), size: size}
	if scale == codec.E8M0 {
		q.scaler, err = newPowersOfTwo(to)
	} else {
		q.scaler, err = newScaleSearch(src.to, global)
	}
	return q, err
}

// QuantizeGroups returns the tasks that write the codes and their scales. Either writer may be nil.
func (r *Runner) QuantizeGroups(codes, scales io.WriterAt, q *GroupQuantizer) iter.Seq[Task] {
	return r.eachRun(q.src, func(s *scratch, values []byte, first int64) error {
		divisors, err := q.src.groupMaxima(s, values, first, q.size)
		if err != nil {
			return err
		}
		count := int64(len(divisors))
		stored := s.rawScales.sized(count)
		if err := q.scaler.choose(s, stored, divisors, values); err != nil {
			return err
		}
		if scales != nil {
			if _, err := scales.WriteAt(stored, first/q.size); err != nil {
				return err
			}
		}
		if codes == nil {
			return nil
		}
		packed := s.second.sized(count * q.size * q.codeBits / 8)
		if _, err := q.converter.Quantize(packed, values, codec.Scales{Values: divisors, BlockColumns: int(q.size)}); err != nil {
			return err
		}
		_, err = codes.WriteAt(packed, first*q.codeBits/8)
		return err
	})
}

// eachRun returns tasks that each read a run of a matrix, in C order. A run is whole
// rows, or a part of one that starts at a multiple of [BlockSize].
func (r *Runner) eachRun(src *Reader, do func(s *scratch, values []byte, first int64) error) iter.Seq[Task] {
	extent := tile(src.Shape, nil, src.budget(r.bytesFor(src.order)))
	return r.tasksReading(src, extent, func(ctx context.Context, s *scratch, b box) error {
		values, err := src.readBox(ctx, s, &s.first, b)
		if err != nil {
			return err
		}
		return do(s, values, b.start[0]*src.Shape[1]+b.start[1])
	})
}

// LargestMagnitude reads matrices, and returns the largest magnitude in any.
func (r *Runner) LargestMagnitude(ctx context.Context, matrices []Values) (largest float32, err error) {
	var mutex sync.Mutex
	var tasks []Task
	for _, v := range matrices {
		src, err := v.As(v.workingFormat(), codec.Strict)
		if err != nil {
			return 0, err
		}
		tasks = slices.AppendSeq(tasks, r.eachRun(src, func(_ *scratch, values []byte, first int64) error {
			magnitude, err := codec.MaxAbs(values, src.to)
			if err == nil && !(magnitude <= math.MaxFloat32) {
				return src.errNotFinite(values, first)
			}
			mutex.Lock()
			defer mutex.Unlock()
			largest = max(largest, magnitude)
			return err
		}))
	}
	err = r.Run(ctx, slices.Values(tasks))
	return largest, err
}

// groupMaxima returns the largest magnitude of each group of a run, and refuses NaN and Inf.
func (r *Reader) groupMaxima(s *scratch, values []byte, first, size int64) ([]float32, error) {
	count := int64(len(values)/r.to.Size()) / size
	raw := s.rawScales.sized(count * int64(codec.F32.Size()))
	engine.Cached(maximaRequest{r.to, int(size), asm.Best()}, maximaRequest.plan).RunRow(raw, values, int(count))
	if largest, _ := codec.MaxAbs(raw, codec.F32); !(largest <= math.MaxFloat32) {
		return nil, r.errNotFinite(values, first)
	}
	maxima := s.maxima.sized(count)
	_, err := codec.Decode(maxima, raw, codec.F32)
	return maxima, err
}

// errNotFinite finds the first row of a run that holds NaN or Inf.
func (r *Reader) errNotFinite(values []byte, first int64) error {
	row := first / r.Shape[1]
	for rest := range slices.Chunk(values, int(min(r.Shape[1]*int64(r.to.Size()), int64(len(values))))) {
		if magnitude, _ := codec.MaxAbs(rest, r.to); !(magnitude <= math.MaxFloat32) {
			break
		}
		row++
	}
	return r.errNotFiniteIn(row)
}

func (r *Reader) errNotFiniteIn(row int64) error {
	return r.Data.Errorf("row %d holds NaN or Inf, which no scale fits: %w", row, advice.KeepTensor)
}

// powersOfTwo chooses the scales of the microscaling formats: the smallest that leaves
// no quotient above 1.75 times the codes' largest power of two. That is 448 for e4m3fn,
// its largest value. For e2m1 it is 7, up to which 6 is as near as any code of twice the scale.
type powersOfTwo struct {
	codeExponent int32 // of the largest code
}

func newPowersOfTwo(codes codec.Format) (powersOfTwo, error) {
	largest, err := largestValue(codes)
	return powersOfTwo{int32(math.Ilogb(float64(largest)))}, err
}

func (p powersOfTwo) choose(_ *scratch, stored []byte, scales []float32, _ []byte) error {
	const (
		mantissaBits = 23
		carry        = 1<<(mantissaBits-2) - 1 // raises the exponent if the mantissa is above 1.75
		one, highest = 127, 254                // biased exponents, which E8M0 shares with float32
	)
	stored = stored[:len(scales)]
	for i, magnitude := range scales {
		exponent := int32((math.Float32bits(magnitude) + carry) >> mantissaBits)
		if stored[i] = byte(max(min(exponent, highest)-p.codeExponent, 0)); magnitude == 0 {
			stored[i] = one
		}
	}
	_, err := codec.Decode(scales, stored, codec.E8M0)
	return err
}

package data

import (
	"context"
	"io"
	"iter"
	"math"
	"slices"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/advice"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
)

// GroupQuantizer scales a matrix with a scale of one byte for each short run of a
// row. The rows are a whole number of such groups.
type GroupQuantizer struct {
	src     *Reader
	to      codec.Format
	size    int64 // of a group
	scaler  groupScaler
	encoder *engine.Plan
}

// groupScaler chooses the scales of groups.
type groupScaler interface {
	// choose takes the groups' largest magnitudes as F32. It puts the codes of their scales
	// in stored, and the numbers to divide by in divisors.
	choose(s *scratch, stored []byte, divisors []float32, maxima, values []byte) error
}

// NewGroupQuantizer returns a quantizer to E2M1 or E4M3FN. Its scales are E8M0, or else E4M3FN
// as in NVFP4. Only the second takes a global scale, from [GlobalScale].
func NewGroupQuantizer(v Values, to, scale codec.Format, size int64, global float32) (*GroupQuantizer, error) {
	working := v.workingFormat()
	if working == codec.F16 {
		working = codec.F32 // see maximaRequest
	}
	src, err := v.As(working, codec.Strict)
	if err != nil {
		return nil, err
	}
	q := &GroupQuantizer{src: src, to: to, size: size, encoder: newGroupEncoder(to, working)}
	if scale == codec.E8M0 {
		q.scaler, err = newPowersOfTwo(to)
	} else {
		q.scaler = newScaleSearch(src.to, global)
	}
	return q, err
}

// QuantizeGroups returns the tasks that write the codes and their scales. Either writer may be nil.
// zeroed is as for [Runner.Convert].
func (r *Runner) QuantizeGroups(codes, scales io.WriterAt, q *GroupQuantizer, zeroed func() error) iter.Seq[Task] {
	var watch underflowWatch
	return watch.after(zeroed, r.eachRun(q.src, func(ctx context.Context, s *scratch, run box) error {
		values, first, err := q.src.valuesOfRun(ctx, s, run)
		if err != nil {
			return err
		}
		maxima, err := q.src.groupMaxima(s, values, first, q.size)
		if err != nil {
			return err
		}
		count := int64(len(maxima)) / floatBytes
		stored, err := s.scalesOut.next(scales, first/q.size, count)
		if err != nil {
			return err
		}
		divisors := s.maxima.sized(count)
		if err := q.scaler.choose(s, stored, divisors, maxima, values); err != nil || codes == nil {
			return err
		}
		packed, err := s.codesOut.next(codes, first*int64(q.to.Bits())/8, count*q.size*int64(q.to.Bits())/8)
		if err != nil {
			return err
		}
		q.encode(s, packed, values, divisors)
		return watch.noteCodes(packed, q.to, values, q.src.to)
	}))
}

// encode may overwrite the divisors.
func (q *GroupQuantizer) encode(s *scratch, codes, values []byte, divisors []float32) {
	swapIfBigEndian(divisors)
	spread := codec.Bytes(divisors)
	if copies := q.size / kernel.GroupSize; copies > 1 {
		spread = codec.Bytes(s.scales.sized(int64(len(divisors)) * copies))
		engine.Cached(repeating{int(copies), asm.Best()}, repeating.plan).RunRow(spread, codec.Bytes(divisors), len(divisors))
	}
	runOnTwo(q.encoder, codes, values, spread, len(codes))
}

// newGroupEncoder is for values and divisors that are known to be finite, so that one
// kernel does what takes a converter two or three. Its element is a byte of codes.
func newGroupEncoder(to, from codec.Format) *engine.Plan {
	if to == codec.E2M1 {
		return planOf(kernel.DivideToE2M1(kernelLayouts[from]))
	}
	return planOf(kernel.DivideToE4M3(kernelLayouts[from]))
}

// eachRun returns tasks that go through a matrix in C order. A run is whole rows, or a
// part of one that starts at a multiple of [BlockSize].
func (r *Runner) eachRun(src *Reader, do func(context.Context, *scratch, box) error) iter.Seq[Task] {
	return r.tasksReading(src, tile(src.Shape, nil, src.budget(r.bytesFor(src.order))), do)
}

// valuesOfRun is readBox for such a run. It also returns the index of its first value.
func (r *Reader) valuesOfRun(ctx context.Context, s *scratch, run box) (values []byte, first int64, err error) {
	values, err = r.readBox(ctx, s, &s.first, run)
	return values, run.start[0]*r.Shape[1] + run.start[1], err
}

// groupMaxima returns the largest magnitude of each group of a run as F32, and refuses NaN and Inf.
func (r *Reader) groupMaxima(s *scratch, values []byte, first, size int64) ([]byte, error) {
	count := int64(len(values)/r.to.Size()) / size
	raw := s.rawScales.sized(count * int64(codec.F32.Size()))
	engine.Cached(maximaRequest{r.to, int(size), asm.Best()}, maximaRequest.plan).RunRow(raw, values, int(count))
	if largest, _ := codec.MaxAbs(raw, codec.F32); !isFinite(largest) {
		return nil, r.errNotFinite(values, first)
	}
	return raw, nil
}

// errNotFinite finds the first row of a run that holds NaN or Inf.
func (r *Reader) errNotFinite(values []byte, first int64) error {
	row := first / r.Shape[1]
	for rest := range slices.Chunk(values, int(min(r.Shape[1]*int64(r.to.Size()), int64(len(values))))) {
		if magnitude, _ := codec.MaxAbs(rest, r.to); !isFinite(magnitude) {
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
type powersOfTwo struct{ toExponent *engine.Plan }

func newPowersOfTwo(codes codec.Format) (powersOfTwo, error) {
	largest, err := largestValue(codes)
	return powersOfTwo{planOf(kernel.ExponentOfScale(byte(math.Ilogb(float64(largest)))))}, err
}

func (p powersOfTwo) choose(_ *scratch, stored []byte, divisors []float32, maxima, _ []byte) error {
	p.toExponent.RunRow(stored, maxima, len(stored))
	_, err := codec.Decode(divisors, stored, codec.E8M0)
	return err
}

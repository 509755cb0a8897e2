package data

import (
	"cmp"
	"context"
	"encoding/binary"
	"iter"
	"math"

	"github.com/bufcast/bufcast/codec"
)

// Distance is how far one tensor is from another, over their finite elements.
type Distance struct {
	Largest           float64 // difference between two elements
	Error, Reference  float64 // Euclidean norms of the difference and of the first tensor
	NonFiniteMismatch int64   // places where NaN or Inf meets another value
}

func (d *Distance) add(other Distance) {
	d.Largest = max(d.Largest, other.Largest)
	d.Error, d.Reference = math.Hypot(d.Error, other.Error), math.Hypot(d.Reference, other.Reference)
	d.NonFiniteMismatch += other.NonFiniteMismatch
}

// exact returns a reader that loses nothing of v.
func (v Values) exact() (*Reader, error) {
	if v.isScaled() || v.Format.Bits() < 8 {
		return v.As(codec.F32, codec.NoSaturate)
	}
	return v.As(v.Format.LittleEndian(), codec.NoSaturate)
}

// IsComplex reports whether each element has two components.
func (v Values) IsComplex() bool { return v.Format.IsComplex() }

// Compare returns the tasks that add up the distance of y from x in total. They
// have the same shape and are both real or both complex.
func (r *Runner) Compare(total *Distance, x, y Values) iter.Seq[Task] {
	a, errA := x.exact()
	b, errB := y.exact()
	if err := cmp.Or(errA, errB); err != nil {
		return Fail(err)
	}
	order := a.order
	if order == nil {
		order = b.order
	}
	if order == nil && (a.Packing.isTransposed() || b.Packing.isTransposed()) {
		order = []int{1, 0}
	}
	extent := tile(a.Shape, order, min(a.budget(r.bytesFor(order)), b.budget(r.bytesFor(order))))
	return func(yield func(Task) bool) {
		for piece := range whole(a.Shape).split(extent) {
			var part Distance
			do := func(ctx context.Context, s *scratch) error {
				first, err := a.readBox(ctx, s, &s.first, piece)
				if err != nil {
					return err
				}
				second, err := b.readBox(ctx, s, &s.second, piece)
				if err != nil {
					return err
				}
				return part.measure(first, second, a.to.Part(), b.to.Part())
			}
			if !yield(Task{do, func() error { total.add(part); return nil }}) {
				return
			}
		}
	}
}

func (d *Distance) measure(a, b []byte, formatA, formatB codec.Format) error {
	var reference, difference [1024]float64
	for len(a) > 0 {
		n := min(len(reference), len(a)/formatA.Size())
		partA, partB := a[:n*formatA.Size()], b[:n*formatB.Size()]
		if _, err := codec.Decode(reference[:], partA, formatA); err != nil {
			return err
		}
		if _, err := codec.Decode(difference[:], partB, formatB); err != nil {
			return err
		}
		part := Distance{NonFiniteMismatch: subtract(difference[:n], reference[:n])}
		if formatA == formatB && (formatA == codec.I64 || formatA == codec.U64) {
			refineIntegers(difference[:n], partA, partB)
		}
		part.Error, part.Largest = norm(difference[:n])
		part.Reference, _ = norm(reference[:n])
		d.add(part)
		a, b = a[len(partA):], b[len(partB):]
	}
	return nil
}

// subtract takes a from b. Where either is not finite it zeroes both, and
// counts the place unless they agree.
func subtract(b, a []float64) (mismatches int64) {
	for i, x := range a {
		y := b[i]
		b[i] = y - x
		if math.Abs(x) <= math.MaxFloat64 && math.Abs(y) <= math.MaxFloat64 {
			continue
		}
		if x != y && (!math.IsNaN(x) || !math.IsNaN(y)) {
			mismatches++
		}
		a[i], b[i] = 0, 0
	}
	return mismatches
}

// refineIntegers redoes the small differences, which a float64 blurs past 2^53.
func refineIntegers(difference []float64, a, b []byte) {
	for i, rough := range difference {
		if math.Abs(rough) < 1<<62 {
			difference[i] = float64(int64(binary.LittleEndian.Uint64(b[8*i:]) - binary.LittleEndian.Uint64(a[8*i:])))
		}
	}
}

func norm(values []float64) (euclidean, largest float64) {
	var sum float64
	for _, v := range values {
		sum += float64(v * v)
		if magnitude := math.Abs(v); magnitude > largest {
			largest = magnitude
		}
	}
	if largest == 0 || 1e-150 < largest && largest < 1e150 {
		return math.Sqrt(sum), largest
	}
	for _, v := range values { // the squares left the range of a float64
		euclidean = math.Hypot(euclidean, v)
	}
	return euclidean, largest
}

package data

import (
	"bytes"
	"context"
	"fmt"
	"iter"
	"slices"
	"sync/atomic"

	"github.com/bufcast/bufcast/codec"
)

// underflowWatch finds a tensor all of whose values are rounded to zero. It costs
// next to nothing, since the first value that survives settles the matter.
type underflowWatch struct{ survived, vanished atomic.Bool }

func (w *underflowWatch) lostAll() bool { return w.vanished.Load() && !w.survived.Load() }

// ErrAllZeros returns the error of such a tensor.
func ErrAllZeros(to fmt.Stringer) error {
	return fmt.Errorf("all its values are too small for %v, and would become zeros", to)
}

// after returns the tasks, and then one that ends with the result of zeroed if all is lost.
func (w *underflowWatch) after(zeroed func() error, tasks iter.Seq[Task]) iter.Seq[Task] {
	return func(yield func(Task) bool) {
		for task := range tasks {
			if !yield(task) {
				return
			}
		}
		yield(Task{func(context.Context, *scratch) error { return nil }, func() error {
			if w.lostAll() {
				return zeroed()
			}
			return nil
		}})
	}
}

// note takes a converted piece. Only if that is all zeros does it ask whether its
// source was too.
func (w *underflowWatch) note(converted []byte, to codec.Format, wasAllZero func() (bool, error)) error {
	return w.ask(func() bool { return !allZero(converted, to) }, wasAllZero)
}

// ask puts only those questions about a piece whose answers still matter.
func (w *underflowWatch) ask(hasSurvivor func() bool, wasAllZero func() (bool, error)) error {
	switch {
	case w.survived.Load():
	case hasSurvivor():
		w.survived.Store(true)
	case !w.vanished.Load():
		was, err := wasAllZero()
		if err != nil {
			return err
		}
		if !was {
			w.vanished.Store(true)
		}
	}
	return nil
}

// noteCodes is note for quantized codes, and the values that they were made of.
func (w *underflowWatch) noteCodes(codes []byte, to codec.Format, values []byte, from codec.Format) error {
	zero, magnitudes := byte(0), byte(0xff)
	switch {
	case to == codec.U8:
		zero = unsignedZero
	case to == codec.E2M1:
		magnitudes = 0x77
	case to.IsFloat():
		magnitudes = 0x7f
	}
	return w.ask(
		func() bool {
			return slices.ContainsFunc(codes, func(code byte) bool { return code&magnitudes != zero })
		},
		func() (bool, error) { return allZero(values, from), nil })
}

// look notes a box that src has read. It may overwrite the worker's second buffer.
func (w *underflowWatch) look(ctx context.Context, s *scratch, src *Reader, b box, converted []byte) error {
	if src.converter == nil {
		return nil
	}
	return w.note(converted, src.to, func() (bool, error) {
		exact, err := src.exact()
		if err != nil {
			return false, err
		}
		for piece := range b.split(tile(b.extent, src.order, exact.budget(rowMajorPieceBytes))) {
			if values, err := exact.readBox(ctx, s, &s.second, piece); err != nil || !allZero(values, exact.to) {
				return false, err
			}
		}
		return true, nil
	})
}

// allZero reports whether all elements are zero, of either sign.
func allZero(elements []byte, f codec.Format) bool {
	f = f.Part()
	var values [512]float64
	for chunk := range slices.Chunk(elements, len(values)*f.Size()) {
		if bytes.Count(chunk, []byte{0}) == len(chunk) {
			continue
		}
		n, err := codec.Decode(values[:], chunk, f)
		if err != nil || slices.ContainsFunc(values[:n], func(value float64) bool { return value != 0 }) {
			return false
		}
	}
	return true
}

package data

import (
	"bytes"
	"context"
	"slices"
	"sync/atomic"

	"github.com/bufcast/bufcast/codec"
)

// underflowWatch finds a tensor all of whose values are rounded to zero. It costs
// next to nothing, since the first value that survives settles the matter.
type underflowWatch struct{ survived, vanished atomic.Bool }

func (w *underflowWatch) lostAll() bool { return w.vanished.Load() && !w.survived.Load() }

// look takes a box that src has read. It may overwrite the worker's second buffer.
func (w *underflowWatch) look(ctx context.Context, s *scratch, src *Reader, b box, converted []byte) error {
	switch {
	case src.converter == nil || w.survived.Load():
		return nil
	case !allZero(converted, src.to):
		w.survived.Store(true)
		return nil
	case w.vanished.Load():
		return nil
	}
	exact, err := src.exact()
	if err != nil {
		return err
	}
	for piece := range b.split(tile(b.extent, src.order, exact.budget(rowMajorPieceBytes))) {
		values, err := exact.readBox(ctx, s, &s.second, piece)
		if err != nil {
			return err
		}
		if !allZero(values, exact.to) {
			w.vanished.Store(true)
		}
	}
	return nil
}

// allZero reports whether all elements are zero, of either sign.
func allZero(elements []byte, f codec.Format) bool {
	f = component(f)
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

package opencl

import (
	"cmp"
	"context"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/device"
	"github.com/bufcast/bufcast/device/opencl/internal/cl"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/turn"
	"github.com/bufcast/bufcast/pixel"
)

var _ device.Device = (*Queue)(nil)

// Convert implements [device.Device]. It takes host memory to the device and
// back, in pieces that fit an allocation, which is slower than [device.CPU].
func (q *Queue) Convert(ctx context.Context, c *codec.Converter, dst, src []byte) (int, error) {
	w, err := codecChecks.Convert(c, engine.Host(dst), engine.Host(src))
	return q.runWork(ctx, &w, err)
}

// Dequantize is c.Dequantize, in the way of [Queue.Convert].
func (q *Queue) Dequantize(ctx context.Context, c *codec.Converter, dst, src []byte, s codec.Scales) (int, error) {
	w, err := codecChecks.Dequantize(c, engine.Host(dst), engine.Host(src), s)
	return q.runWork(ctx, &w, err)
}

// Quantize is c.Quantize, in the way of [Queue.Convert].
func (q *Queue) Quantize(ctx context.Context, c *codec.Converter, dst, src []byte, s codec.Scales) (int, error) {
	w, err := codecChecks.Quantize(c, engine.Host(dst), engine.Host(src), s)
	return q.runWork(ctx, &w, err)
}

// ConvertImage implements [device.Device], in the way of [Queue.Convert].
func (q *Queue) ConvertImage(ctx context.Context, c *pixel.Converter, dst, src pixel.Image) error {
	w, err := pixelChecks.Convert(c, dst, src)
	_, err = q.runWork(ctx, &w, err)
	return err
}

// runWork takes the result of a check, and runs the work unless it was refused.
func (q *Queue) runWork(ctx context.Context, w *engine.Work, refusal error) (done int, err error) {
	if err := cmp.Or(ctx.Err(), refusal); err != nil {
		return 0, err
	}
	// All that can be refused comes before any write to the host's bytes.
	k, err := locked(q, func() (*compiled, error) { return q.compile(w.Plan) })
	if err != nil {
		return 0, err
	}
	widest := max(k.DstBits, k.SrcBits, k.Terms*k.TermBits) // each element may have terms of its own
	size := min(8*q.pieceBytes/widest, max(w.Elements(), 1))
	if w.InPlace && w.Unit.Rows > 0 {
		size = max(size, w.Width) // a row that is mirrored in place must be read whole
	}
	size, w.Unit = (size+7)&^7, engine.Unit{}
	dst, err := q.NewBuffer(size / 8 * k.DstBits)
	if err != nil {
		return 0, err
	}
	defer dst.Close()
	src, err := q.NewBuffer(size / 8 * k.SrcBits)
	if err != nil {
		return 0, err
	}
	defer src.Close()
	if w.FlipsInPlace() {
		swaps := w.TakeSwaps()
		if _, err := swaps.Run(); err != nil {
			return 0, err
		}
	}
	w.JoinRows()
	pieces := w.Cut(size)
	for i := range pieces.Len() {
		if err := ctx.Err(); err != nil {
			return done, err
		}
		n, err := locked(q, func() (int, error) { return q.runPiece(k, dst, src, w, pieces.At(i)) })
		done += n
		if err != nil {
			return done, err
		}
	}
	return done, nil
}

// runPiece packs the rows in dst and src, so that padding is never touched. It
// returns how many elements it wrote.
func (q *Queue) runPiece(k *compiled, dst, src Buffer, w *engine.Work, piece engine.Piece) (int, error) {
	dstBits, srcBits := k.DstBits, k.SrcBits
	packed := *w
	packed.Width, packed.Height, packed.Depth = piece.Width, piece.Height, 1
	from := turn.Piece(orientationOf(w).Source(turn.Bounds(piece), w.Width, w.Height), piece.Z)
	packed.Dst[0], packed.Src[0] = engine.Plane{Pitch: piece.Width * dstBits / 8}, engine.Plane{Pitch: from.Width * srcBits / 8}
	if rows := &packed.Src[0]; w.Src[0].Pitch < 0 { // rows travel in the order of memory, and the kernel flips them
		rows.Start, rows.Pitch = (from.Height-1)*rows.Pitch, -rows.Pitch
	}
	if err := q.moveRows(cl.API.EnqueueWriteBufferRect, src, &w.Src[0], from, srcBits); err != nil {
		return 0, err
	}
	event, err := q.run(k, launch{Work: &packed, dst: dst, src: src, first: piece.X})
	if err != nil {
		return 0, err
	}
	n, stopped := event.Wait()
	if stopped != nil {
		piece.Width = n
	}
	if spare := engine.SpareBits(piece.Width, dstBits); spare != 0 && w.InPlace {
		// The rejected element shares the last byte, and must stay.
		last := &w.Dst[0].Bytes[w.Dst[0].Offset(piece.X+n, 0, 0, dstBits)]
		defer func(rejected byte) { *last |= rejected }(*last & spare)
	}
	if err := q.moveRows(cl.API.EnqueueReadBufferRect, dst, &w.Dst[0], piece, dstBits); err != nil {
		return 0, err
	}
	return n, stopped
}

// moveRows copies a piece of a plane on the host to or from the start of b.
func (q *Queue) moveRows(move cl.RectFunc, b Buffer, host *engine.Plane, piece engine.Piece, bits int) error {
	if piece.Width == 0 {
		return nil
	}
	rowBytes, pitch := (piece.Width*bits+7)/8, max(host.Pitch, -host.Pitch)
	start := min(host.Offset(piece.X, piece.Y, piece.Z, bits), host.Offset(piece.X, piece.Y+piece.Height-1, piece.Z, bits))
	region := cl.Size3{uintptr(rowBytes), uintptr(piece.Height), 1}
	return q.inOrder("copying rows between the host and a buffer", func() cl.Status {
		return move(q.handle, b.handle, cl.Blocking, &cl.Size3{}, &cl.Size3{}, &region,
			0, 0, uintptr(max(pitch, rowBytes)), 0, host.Bytes[start:], 0, nil, nil)
	})
}

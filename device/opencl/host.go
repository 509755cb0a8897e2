package opencl

import (
	"cmp"
	"context"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/device"
	"github.com/bufcast/bufcast/device/internal/split"
	"github.com/bufcast/bufcast/device/opencl/internal/cl"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/pixel"
)

var _ device.Device = (*Queue)(nil)

// stage is a compiled plan, with device memory for a piece of each side.
type stage struct {
	kernel   *compiled
	dst, src Buffer
	size     int // elements in a piece
}

// newStage comes before any write, so that a refusal leaves the host's bytes alone.
func (q *Queue) newStage(plan *engine.Plan, elements int) (s stage, err error) {
	err = q.locked(func() error {
		if s.kernel, err = q.compile(plan); err != nil {
			return err
		}
		dstBits, srcBits := s.kernel.DstBits, s.kernel.SrcBits
		s.size = (min(8*q.pieceBytes/max(dstBits, srcBits), max(elements, 1)) + 7) &^ 7
		if s.dst, err = q.allocate(s.size/8*dstBits, nil); err != nil {
			return err
		}
		s.src, err = q.allocate(s.size/8*srcBits, nil)
		return err
	})
	if err != nil {
		s.close()
	}
	return s, err
}

func (s stage) close() { _, _ = s.dst.Close(), s.src.Close() }

// Convert implements [device.Device]. It takes host memory to the device and
// back, in pieces that fit an allocation, which is slower than [device.CPU].
func (q *Queue) Convert(ctx context.Context, c *codec.Converter, dst, src []byte) (int, error) {
	all, err := split.CheckElements(c, dst, src)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return 0, err
	}
	s, err := q.newStage(split.Plan(c), all.Count)
	if err != nil {
		return 0, err
	}
	defer s.close()
	done := 0
	for done < all.Count {
		if err := ctx.Err(); err != nil {
			return done, err
		}
		n, err := q.convertPiece(s, all.Piece(done, s.size))
		if err != nil {
			return done + n, split.Rebase(err, done)
		}
		done += n
	}
	return done, nil
}

func (q *Queue) convertPiece(s stage, piece split.Elements) (int, error) {
	s.src.size = len(piece.Src)
	if err := s.src.CopyFrom(piece.Src); err != nil {
		return 0, err
	}
	event, err := q.Enqueue(piece.Converter, s.dst, s.src)
	if err != nil {
		return 0, err
	}
	n, stopped := event.Wait()
	if err := s.dst.CopyTo(piece.Dst[:split.Bytes(piece.Converter.To(), n)]); err != nil {
		return 0, err
	}
	return n, stopped
}

// ConvertImage implements [device.Device], in the way of [Queue.Convert].
func (q *Queue) ConvertImage(ctx context.Context, c *pixel.Converter, dst, src pixel.Image) error {
	all, err := split.CheckHostImages(c, dst, src)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return err
	}
	s, err := q.newStage(all.Plan, all.Box().Pixels())
	if err != nil {
		return err
	}
	defer s.close()
	swaps := all.TakeSwaps().Tiles(s.size)
	for i := range swaps.Len() {
		split.Swap(dst.Pix, swaps.At(i))
	}
	tiles := all.Box().Tiles(s.size)
	for i := range tiles.Len() {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := q.locked(func() error { return q.convertTile(s, tiles.At(i), dst.Pix, src.Pix) }); err != nil {
			return err
		}
	}
	return nil
}

// convertTile packs the rows on the device, so that padding is never touched.
func (q *Queue) convertTile(s stage, tile split.Box, dst, src []byte) error {
	packed := split.Box{Width: tile.Width, Height: tile.Height, Depth: 1}
	packed.Dst.RowPitch, packed.Src.RowPitch = tile.Width*tile.Dst.PixelSize, tile.Width*tile.Src.PixelSize
	if tile.Src.RowPitch < 0 { // rows travel in the order of memory, and the kernel flips them
		packed.Src.Start, packed.Src.RowPitch = packed.Src.At(0, tile.Height-1, 0), -packed.Src.RowPitch
		tile.Src.Start, tile.Src.RowPitch = tile.Src.At(0, tile.Height-1, 0), -tile.Src.RowPitch
	}
	move := func(rect cl.RectFunc, b Buffer, host []byte, rows split.Rows) error {
		rowBytes := tile.Width * rows.PixelSize
		region := cl.Size3{uintptr(rowBytes), uintptr(tile.Height), 1}
		return q.inOrder("copying rows between the host and a buffer", func() cl.Status {
			return rect(q.handle, b.handle, cl.Blocking, &cl.Size3{}, &cl.Size3{}, &region,
				0, 0, uintptr(max(rows.RowPitch, rowBytes)), 0, host[rows.Start:], 0, nil, nil)
		})
	}
	if err := move(cl.EnqueueWriteBufferRect, s.src, src, tile.Src); err != nil {
		return err
	}
	event, err := q.run(s.kernel, launch{packed, s.dst, s.src})
	if err != nil {
		return err
	}
	if _, err := event.Wait(); err != nil {
		return err
	}
	return move(cl.EnqueueReadBufferRect, s.dst, dst, tile.Dst)
}

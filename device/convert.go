package device

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/device/internal/split"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/pixel"
)

// Sizes count the bytes read and the bytes written.
const (
	// splitBytes is where a second core starts to earn the time to wake it.
	splitBytes = 4 << 20
	// pieceBytes is the work between two looks at the context.
	pieceBytes = 1 << 20
)

var _ Device = CPU{}

func isSmall(dst, src []byte) bool { return uint(len(dst))+uint(len(src)) < splitBytes }

// piece returns the elements for a task, given the bits of one on both sides. A
// multiple of 4096 keeps each piece aligned as its buffer is.
func piece(bits int) int { return 8 * pieceBytes / bits &^ 4095 }

// Convert implements [Device]. Under 4 MiB, read and written, it stays on the
// calling goroutine. So does a Strict conversion in place, which must leave the
// source whole from a rejected element on.
func (c CPU) Convert(ctx context.Context, conv *codec.Converter, dst, src []byte) (int, error) {
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	if plan := split.Plan(conv); plan != nil && isSmall(dst, src) {
		if n := plan.RunShort(dst, src); n > 0 {
			return n, nil
		}
		return conv.Convert(dst, src)
	}
	all, err := split.CheckElements(conv, dst, src)
	if err != nil {
		return 0, err
	}
	if isSmall(all.Dst, all.Src) {
		return conv.Convert(dst, src)
	}
	return c.convertPieces(ctx, all)
}

func (c CPU) convertPieces(ctx context.Context, all split.Elements) (int, error) {
	conv := all.Converter
	if all.InPlace && slices.ContainsFunc(split.Plan(conv).Steps(), func(s engine.Step) bool { return !s.Operands()[0].Output }) {
		c.Preference = MinimumPower
	}
	size := piece(conv.To().Bits() + conv.From().Bits())
	var started atomic.Int64
	err := c.Run(ctx, split.Pieces(all.Count, size), func(_ context.Context, _, task int) error {
		part := all.Piece(task*size, size)
		started.Add(int64(part.Count))
		job := engine.Job{Width: part.Count, Height: 1, Stream: len(all.Dst) >= engine.StreamBytes}
		job.Dst[0].Bytes, job.Src[0].Bytes = part.Dst, part.Src
		if done := split.Plan(conv).RunJob(&job); done < part.Count {
			first := done - done%max(8/conv.From().Bits(), 1) // in the same byte
			return split.Explain(conv, task*size+first, part.Src[split.Bytes(conv.From(), first):split.Bytes(conv.From(), done+1)])
		}
		return nil
	})
	if rejected, ok := errors.AsType[*codec.RangeError](err); ok {
		return rejected.Index, err
	}
	return int(started.Load()), err
}

// ConvertImage implements [Device]. Under 4 MiB, read and written, it stays on
// the calling goroutine.
func (c CPU) ConvertImage(ctx context.Context, conv *pixel.Converter, dst, src pixel.Image) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if isSmall(dst.Pix, src.Pix) {
		return conv.Convert(dst, src)
	}
	all, err := split.CheckHostImages(conv, dst, src)
	if err != nil {
		return err
	}
	if all.Box().Pixels() < splitBytes/(all.Dst.PixelSize+all.Src.PixelSize) {
		return conv.Convert(dst, src)
	}
	return c.convertTiles(ctx, all, dst.Pix[:all.Dst.Span], src.Pix[:all.Src.Span])
}

func (c CPU) convertTiles(ctx context.Context, all split.Images, dst, src []byte) error {
	forTiles := func(box split.Box, do func(tile split.Box)) error {
		tiles := box.Tiles(piece(8 * (all.Dst.PixelSize + all.Src.PixelSize)))
		return c.Run(ctx, tiles.Len(), func(_ context.Context, _, task int) error {
			do(tiles.At(task))
			return nil
		})
	}
	if err := forTiles(all.TakeSwaps(), func(tile split.Box) { split.Swap(dst, tile) }); err != nil {
		return err
	}
	box := all.Box()
	return forTiles(box, func(tile split.Box) {
		job := engine.Job{Width: tile.Width, Height: tile.Height, Stream: box.Pixels()*box.Dst.PixelSize >= engine.StreamBytes}
		job.Dst[0] = engine.Rows{Bytes: dst, Start: tile.Dst.Start, Pitch: tile.Dst.RowPitch}
		job.Src[0] = engine.Rows{Bytes: src, Start: tile.Src.Start, Pitch: tile.Src.RowPitch}
		all.Plan.RunJob(&job)
	})
}

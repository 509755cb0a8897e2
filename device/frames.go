package device

import (
	"context"
	"image"
	"slices"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/yuv"
)

// DecodeFrame is [yuv.Decode] in bands of rows. Like the other calls for frames,
// it stays on the calling goroutine if the frame is small or if planes share
// memory, and may leave dst partly written if ctx ends.
func (c CPU) DecodeFrame(ctx context.Context, dst pixel.Image, src yuv.Frame, opts ...pixel.Option) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	b, ok := imageBands(src, dst)
	if !ok {
		return yuv.Decode(dst, src, opts...)
	}
	b.written = len(dst.Sub(dst.Bounds()).Pix)
	// Workers share copies of frames, so that only a large call moves one to the heap.
	frame, joined := src, join(opts)
	return c.runBands(ctx, b, func(band image.Rectangle) error {
		return yuv.Decode(rowsOf(dst, band, joined), frame.Sub(band), joined)
	})
}

// EncodeFrame is [yuv.Encode] in bands of rows.
func (c CPU) EncodeFrame(ctx context.Context, dst yuv.Frame, src pixel.Image, opts ...pixel.Option) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	b, ok := imageBands(dst, src)
	if !ok {
		return yuv.Encode(dst, src, opts...)
	}
	frame, joined := dst, join(opts)
	return c.runBands(ctx, b, func(band image.Rectangle) error {
		return yuv.Encode(frame.Sub(band), rowsOf(src, band, joined), joined)
	})
}

// ConvertFrame is [yuv.Convert] in bands of rows.
func (c CPU) ConvertFrame(ctx context.Context, dst, src yuv.Frame) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	b, ok := frameBands(dst, src)
	if !ok {
		return yuv.Convert(dst, src)
	}
	to, from := dst, src
	return c.runBands(ctx, b, func(band image.Rectangle) error { return yuv.Convert(to.Sub(band), from.Sub(band)) })
}

func join(opts []pixel.Option) (joined pixel.Option) {
	for _, o := range opts {
		joined |= o
	}
	return joined
}

// rowsOf returns the rows of m that go with a band of the frame.
func rowsOf(m pixel.Image, band image.Rectangle, opts pixel.Option) pixel.Image {
	if opts&pixel.FlipY != 0 {
		band.Min.Y, band.Max.Y = m.Height-band.Max.Y, m.Height-band.Min.Y
	}
	return m.Sub(band)
}

// bands is a conversion that is worth cutting. Any fault that is left in its
// arguments is one that every band reports before it writes.
type bands struct {
	size    image.Point
	phase   int // rows above the frame that share the chroma of its first
	bytes   int // read and written, for a pixel
	written int // bytes in the largest plane of the destination
}

// frameBytes is the size of a pixel of a frame, near enough.
const frameBytes = 2

func newBands(f yuv.Frame, other image.Rectangle, bytes int) (bands, bool) {
	b := bands{size: f.Bounds().Max, phase: f.Phase().Y, bytes: bytes, written: f.Width * f.Height}
	return b, int64(b.written)*int64(bytes) >= splitBytes && other == f.Bounds() && f.Validate() == nil
}

func imageBands(f yuv.Frame, m pixel.Image) (bands, bool) {
	b, ok := newBands(f, m.Bounds(), frameBytes+m.Format.Size())
	return b, ok && m.Validate() == nil && areApart(append(planesOf(f), m.Sub(m.Bounds()).Pix))
}

func frameBands(dst, src yuv.Frame) (bands, bool) {
	b, ok := newBands(dst, src.Bounds(), 2*frameBytes)
	return b, ok && src.Validate() == nil && areApart(append(planesOf(dst), planesOf(src)...))
}

// planesOf returns the bytes from the first sample of each plane to its last.
func planesOf(f yuv.Frame) (planes [][]byte) {
	for _, p := range f.Sub(f.Bounds()).Planes {
		planes = append(planes, p.Pix)
	}
	return planes
}

func areApart(planes [][]byte) bool {
	for i, a := range planes {
		if slices.ContainsFunc(planes[:i], func(b []byte) bool { return engine.Overlap(a, b) }) {
			return false
		}
	}
	return true
}

// runBands cuts between rows that share no chroma.
func (c CPU) runBands(ctx context.Context, b bands, do func(band image.Rectangle) error) error {
	rows := engine.FarBytes / b.bytes / b.size.X
	// A band streams its stores only if it is large by itself.
	if large := b.written / engine.StreamBytes / c.Workers() * c.Workers(); large > 0 {
		rows = (b.size.Y + b.phase) / large
	}
	rows = rows&^1 + 2
	return c.Run(ctx, (b.size.Y+b.phase-1)/rows+1, func(_ context.Context, _, task int) error {
		top := task*rows - b.phase
		return do(image.Rect(0, max(top, 0), b.size.X, min(top+rows, b.size.Y)))
	})
}

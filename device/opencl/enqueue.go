package opencl

import (
	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/device/opencl/internal/cl"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/pixel"
)

var (
	codecChecks = codec.Checks(engine.Internal{})
	pixelChecks = pixel.Checks(engine.Internal{})
)

// Enqueue starts c.Convert on two buffers and returns at once, unless this is
// the queue's first use of the conversion, which compiles it. Under Strict,
// nothing is written from the first rejected element on.
func (q *Queue) Enqueue(c *codec.Converter, dst, src Buffer) (*Event, error) {
	return q.enqueue(dst, src, func() (engine.Work, error) { return codecChecks.Convert(c, dst.place(), src.place()) })
}

// EnqueueDequantize is [Queue.Enqueue] for c.Dequantize. It uploads the scales
// that src needs, and is done with s when it returns.
func (q *Queue) EnqueueDequantize(c *codec.Converter, dst, src Buffer, s codec.Scales) (*Event, error) {
	return q.enqueue(dst, src, func() (engine.Work, error) { return codecChecks.Dequantize(c, dst.place(), src.place(), s) })
}

// EnqueueQuantize is [Queue.EnqueueDequantize], but divides by the scales.
func (q *Queue) EnqueueQuantize(c *codec.Converter, dst, src Buffer, s codec.Scales) (*Event, error) {
	return q.enqueue(dst, src, func() (engine.Work, error) { return codecChecks.Quantize(c, dst.place(), src.place(), s) })
}

// Image is a [pixel.Image] whose pixels are in a device's memory.
type Image struct {
	Buffer               Buffer
	Format               pixel.Format
	Width, Height, Depth int // Depth counts slices or array layers; 0 means 1
	RowPitch, SlicePitch int // bytes; 0 means tightly packed
}

func (m Image) layout() pixel.Image {
	return pixel.Image{Format: m.Format, Width: m.Width, Height: m.Height, Depth: m.Depth, RowPitch: m.RowPitch, SlicePitch: m.SlicePitch}
}

// EnqueueImage is [Queue.Enqueue] for pixels. A flip or a mirror in place takes device
// memory for a copy of the image.
func (q *Queue) EnqueueImage(c *pixel.Converter, dst, src Image) (*Event, error) {
	return q.enqueue(dst.Buffer, src.Buffer, func() (engine.Work, error) {
		return pixelChecks.Convert(c, dst.layout(), src.layout(), dst.Buffer.place(), src.Buffer.place())
	})
}

// enqueue starts the work that check makes, once the buffers are known to be open.
func (q *Queue) enqueue(dst, src Buffer, check func() (engine.Work, error)) (*Event, error) {
	return locked(q, func() (*Event, error) {
		w, err := check()
		if err != nil {
			return nil, err
		}
		k, err := q.compile(w.Plan)
		if err != nil {
			return nil, err
		}
		l := launch{Work: &w, dst: dst, src: src}
		if w.FlipsInPlace() || w.InPlace && orientationOf(&w) != 0 { // the kernel then reads a copy
			l.src, err = q.allocate(w.Dst[0].Offset(w.Width, w.Height-1, w.Depth-1, k.DstBits), nil)
			if err != nil {
				return nil, err
			}
			defer cl.API.ReleaseMemObject(l.src.handle)
			if err := q.inOrder("copying an image to flip it", func() cl.Status {
				return cl.API.EnqueueCopyBuffer(q.handle, src.handle, l.src.handle, uintptr(src.offset), 0, uintptr(l.src.size), 0, nil, nil)
			}); err != nil {
				return nil, err
			}
		}
		w.JoinRows()
		return q.run(k, l)
	}, dst, src)
}

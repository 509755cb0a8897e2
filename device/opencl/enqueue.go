package opencl

import (
	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/device/internal/split"
	"github.com/bufcast/bufcast/device/opencl/internal/cl"
	"github.com/bufcast/bufcast/internal/elementplan"
	"github.com/bufcast/bufcast/internal/grid"
	"github.com/bufcast/bufcast/pixel"
)

// Enqueue starts c.Convert on two buffers and returns at once, unless this is
// the queue's first use of the conversion, which compiles it. Under Strict,
// nothing is written from the first rejected element on.
func (q *Queue) Enqueue(c *codec.Converter, dst, src Buffer) (e *Event, err error) {
	err = q.locked(func() error {
		e, err = q.enqueue(c, dst, src)
		return err
	}, dst, src)
	return e, err
}

func (q *Queue) enqueue(c *codec.Converter, dst, src Buffer) (*Event, error) {
	n, err := split.Count(c, dst.size, src.size)
	if err != nil {
		return nil, err
	}
	apart := dst.root != src.root || dst.start()+split.Bytes(c.To(), n) <= src.start() || src.start()+src.size <= dst.start()
	if !apart {
		if dst.start() != src.start() || c.To().Bits() != c.From().Bits() {
			return nil, elementplan.ErrOverlap
		}
		src = dst // OpenCL does not define the use of two sub-buffers that overlap
	}
	k, err := q.compile(split.Plan(c))
	if err != nil {
		return nil, err
	}
	e, err := q.run(k, launch{split.Row(n), dst, src})
	if err == nil {
		e.converter = c
	}
	return e, err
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

// EnqueueImage is [Queue.Enqueue] for pixels. A flip in place takes device
// memory for a copy of the image.
func (q *Queue) EnqueueImage(c *pixel.Converter, dst, src Image) (e *Event, err error) {
	err = q.locked(func() error {
		e, err = q.enqueueImage(c, dst, src)
		return err
	}, dst.Buffer, src.Buffer)
	return e, err
}

func (q *Queue) enqueueImage(c *pixel.Converter, dst, src Image) (*Event, error) {
	to, from := dst.Buffer, src.Buffer
	all, err := split.CheckImages(c, dst.layout(), src.layout(), to.size, from.size)
	if err == nil && to.root == from.root {
		err = all.Relate(grid.RelateAt(&all.Dst, uintptr(to.start()), &all.Src, uintptr(from.start())))
	}
	if err != nil {
		return nil, err
	}
	k, err := q.compile(all.Plan)
	if err != nil {
		return nil, err
	}
	if all.InPlace {
		from = to
	}
	if all.InPlace && all.Flip {
		if from, err = q.allocate(all.Src.Span, nil); err != nil {
			return nil, err
		}
		defer cl.ReleaseMemObject(from.handle)
		err = q.inOrder("copying an image to flip it", func() cl.Status {
			return cl.EnqueueCopyBuffer(q.handle, to.handle, from.handle, uintptr(to.offset), 0, uintptr(from.size), 0, nil, nil)
		})
		if err != nil {
			return nil, err
		}
	}
	return q.run(k, launch{all.Box(), to, from})
}

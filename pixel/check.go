package pixel

import (
	"fmt"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/grid"
	"github.com/bufcast/bufcast/internal/pixelfmt"
	"github.com/bufcast/bufcast/internal/pixelplan"
)

// Checks is for the other packages of this module. Programs cannot call it.
func Checks(engine.Internal) checks { return checks{} } //nolint:revive // unexported, so that its methods are not part of the API

type checks struct{}

// Convert makes the work of [Converter.Convert]. For images on a device, their
// memory follows, and Pix is nil.
func (checks) Convert(c *Converter, dst, src Image, onDevice ...engine.Memory) (w engine.Work, err error) {
	w.Dst[0].Bytes, w.Src[0].Bytes = dst.Pix, src.Pix
	err = c.check(&w, &call{images: []Image{dst, src}, onDevice: onDevice, destinations: 1})
	return w, err
}

// Picture checks an image that stands for one picture in colours, and sets g.
func (checks) Picture(m *Image, g *grid.Grid) error {
	if err := m.resolve(g); err != nil {
		return fmt.Errorf("image: %w", err)
	}
	switch {
	case m.Depth > 1:
		return fmt.Errorf("a picture has one slice, and the image has %d slices: choose one with Slice", m.Depth)
	case m.Format.layout().IsInteger():
		return fmt.Errorf("%s holds integers, which have no scale of colour: relabel the image with the normalized format meant", m.Format)
	}
	return nil
}

// perform checks, plans and runs a task. The first images are its destinations,
// and the rest its sources.
func perform(task pixelplan.Task, s Swizzle, images []Image, destinations int, opts []Option) error {
	curve, flip, err := pixelplan.JoinOptions(opts)
	if err != nil {
		return err
	}
	var w engine.Work
	if err := (&call{images: images, destinations: destinations}).check(&w, flip); err != nil {
		return err
	}
	request := pixelplan.Request{Task: task, Curve: curve, Swizzle: s.sources()}
	for i := range images {
		if f := pixelfmt.Format(images[i].Format); i < destinations {
			request.To[i], w.Dst[i].Bytes = f, images[i].Pix
		} else {
			request.From[i-destinations], w.Src[i-destinations].Bytes = f, images[i].Pix
		}
	}
	if task == pixelplan.TaskWriteStencil { // which reads its destination too
		request.From[0], request.From[1] = request.To[0], request.From[0]
		w.Src[0], w.Src[1], w.InPlace = w.Dst[0], w.Src[0], true
	}
	w.Plan, err = request.Plan()
	if err == nil {
		_, err = w.Run()
	}
	return err
}

// call is the images of one call, destinations first.
type call struct {
	images       []Image
	onDevice     []engine.Memory // one for each image, or nil for the host
	destinations int
}

func (c *call) size(i int) int {
	if c.onDevice != nil {
		return c.onDevice[i].Size
	}
	return len(c.images[i].Pix)
}

// distance returns how many bytes after image i image k starts.
func (c *call) distance(i, k int) int64 {
	if c.onDevice != nil {
		return c.onDevice[i].Distance(c.onDevice[k])
	}
	return engine.Distance(c.images[i].Pix, c.images[k].Pix)
}

var errOverlap = fmt.Errorf("%w: they must be apart, or the same pixels in formats of one size", engine.ErrOverlap)

func (c *call) check(w *engine.Work, flip bool) error {
	var grids [1 + engine.MaxPlanes]grid.Grid
	first := &grids[0]
	for i := range c.images {
		g := &grids[i]
		err := c.images[i].measure(g)
		if err == nil {
			err = g.Holds(c.size(i))
		}
		if err != nil {
			return fmt.Errorf("%s: %w", c.name(i), err)
		}
		if g.Width != first.Width || g.Height != first.Height || g.Depth != first.Depth {
			return fmt.Errorf("%s is %d×%d×%d, and %s is %d×%d×%d: use Sub to crop",
				c.name(i), g.Width, g.Height, g.Depth, c.name(0), first.Width, first.Height, first.Depth)
		}
		for k := range min(i, c.destinations) {
			switch relation := grid.Relate(g, &grids[k], c.distance(i, k)); {
			case relation == grid.Apart:
			case i < c.destinations:
				return engine.OverlapError(fmt.Sprintf("destination planes %d and %d overlap", k, i))
			case relation == grid.Same && len(c.images) == 2:
				w.InPlace = true
			default:
				return errOverlap
			}
		}
		if i < c.destinations {
			g.Describe(&w.Dst[i], false)
		} else {
			g.Describe(&w.Src[i-c.destinations], flip)
		}
	}
	w.Width, w.Height, w.Depth = first.Width, first.Height, first.Depth
	return nil
}

func (c *call) name(i int) string {
	side, n := "destination", c.destinations
	if i >= n {
		side, i, n = "source", i-n, len(c.images)-n
	}
	if n == 1 {
		return side
	}
	return fmt.Sprintf("%s plane %d", side, i)
}

package pixel

import (
	"fmt"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/grid"
	"github.com/bufcast/bufcast/internal/orient"
	"github.com/bufcast/bufcast/internal/pixelfmt"
	"github.com/bufcast/bufcast/internal/pixelplan"
	"github.com/bufcast/bufcast/internal/turn"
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
	curve, orientation, err := pixelplan.JoinOptions(opts)
	if err != nil {
		return err
	}
	var w engine.Work
	turned, err := (&call{images: images, destinations: destinations}).check(&w, orientation)
	if err != nil {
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
		if w.InPlace && orientation != 0 {
			return engine.OverlapError("the stencil overlaps the destination: to be turned, they must be apart")
		}
		turned.PixelSizes[0], turned.PixelSizes[1] = 0, turned.PixelSizes[0]
		request.From[0], request.From[1] = request.To[0], request.From[0]
		w.Src[0], w.Src[1], w.InPlace = w.Dst[0], w.Src[0], true
	}
	w.Plan, err = request.Plan()
	if err != nil {
		return err
	}
	if orientation != 0 {
		turned.Apply(&w)
	}
	_, err = w.Run()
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

var (
	errOverlap           = fmt.Errorf("%w: they must be apart, or the same pixels in formats of one size", engine.ErrOverlap)
	errTransposesInPlace = fmt.Errorf("%w: to be transposed or turned by a quarter, they must be apart", engine.ErrOverlap)
)

// check describes the images in w, and returns what will turn them once w has its plan.
func (c *call) check(w *engine.Work, o orient.Orientation) (turned turn.Images, err error) {
	turned.Orientation = o
	var grids [1 + engine.MaxPlanes]grid.Grid
	first := &grids[0]
	for i := range c.images {
		g := &grids[i]
		err := c.images[i].measure(g)
		if err == nil {
			err = g.Holds(c.size(i))
		}
		if err != nil {
			return turned, fmt.Errorf("%s: %w", c.name(i), err)
		}
		width, height, transposed := g.Width, g.Height, i >= c.destinations && o.Transposes()
		if transposed {
			width, height = height, width
		}
		if width != first.Width || height != first.Height || g.Depth != first.Depth {
			return turned, c.sizeError(i, g, first, transposed)
		}
		for k := range min(i, c.destinations) {
			switch relation := grid.Relate(g, &grids[k], c.distance(i, k)); {
			case relation == grid.Apart:
			case i < c.destinations:
				return turned, engine.OverlapError(fmt.Sprintf("destination planes %d and %d overlap", k, i))
			case transposed:
				return turned, errTransposesInPlace
			case relation == grid.Same && len(c.images) == 2:
				w.InPlace = true
			default:
				return turned, errOverlap
			}
		}
		if i < c.destinations {
			g.Describe(&w.Dst[i], false)
		} else {
			g.Describe(&w.Src[i-c.destinations], false)
			turned.PixelSizes[i-c.destinations] = g.PixelSize
		}
	}
	w.Width, w.Height, w.Depth = first.Width, first.Height, first.Depth
	return turned, nil
}

func (c *call) sizeError(i int, g, first *grid.Grid, transposed bool) error {
	wayOut := "use Sub to crop"
	if transposed {
		wayOut = fmt.Sprintf("turned, it needs a destination of %d×%d×%d", g.Height, g.Width, g.Depth)
	}
	return fmt.Errorf("%s is %d×%d×%d, and %s is %d×%d×%d: %s", c.name(i), g.Width, g.Height, g.Depth, c.name(0), first.Width, first.Height, first.Depth, wayOut)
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

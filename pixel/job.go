package pixel

import (
	"errors"
	"fmt"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/grid"
)

// job is the images of one call, destinations first.
type job struct {
	images       []Image
	planes       []plane // one for each image
	destinations int
	inPlace      bool
}

// plane is what checking an image finds. It has no pointer to the pixels,
// because storing one would move the caller's buffer to the heap.
type plane struct {
	grid.Grid
	flipped bool
}

var errOverlap = errors.New("the destination overlaps the source: they must be apart, or the same pixels in formats of one size")

// check fills in the planes.
func (j *job) check(flip bool) error {
	first := &j.planes[0]
	for i := range j.images {
		p := &j.planes[i]
		if err := j.images[i].resolve(&p.Grid); err != nil {
			return fmt.Errorf("%s: %w", j.name(i), err)
		}
		if p.Width != first.Width || p.Height != first.Height || p.Depth != first.Depth {
			return fmt.Errorf("%s is %d×%d×%d, and %s is %d×%d×%d: use Sub to crop",
				j.name(i), p.Width, p.Height, p.Depth, j.name(0), first.Width, first.Height, first.Depth)
		}
		p.flipped = flip && i >= j.destinations
		for k := range min(i, j.destinations) {
			switch relation := grid.Relate(&p.Grid, j.images[i].Pix, &j.planes[k].Grid, j.images[k].Pix); {
			case relation == grid.Apart:
			case i < j.destinations:
				return fmt.Errorf("destination planes %d and %d overlap", k, i)
			case relation == grid.Same && len(j.images) == 2:
				j.inPlace = true
			default:
				return errOverlap
			}
		}
	}
	return nil
}

func (j *job) name(i int) string {
	side, n := "destination", j.destinations
	if i >= n {
		side, i, n = "source", i-n, len(j.images)-n
	}
	if n == 1 {
		return side
	}
	return fmt.Sprintf("%s plane %d", side, i)
}

func (j *job) run(p *engine.Plan) {
	first := &j.planes[0]
	if first.Span == 0 {
		return
	}
	if src := &j.planes[len(j.planes)-1]; j.inPlace && src.flipped {
		src.flipInPlace(j.images[0].Pix)
		src.flipped = false
	}
	// Slices, and then rows, that follow each other evenly become one.
	evenSlices, tight, written := true, true, 0
	for i := range j.planes {
		m := &j.planes[i]
		evenSlices = evenSlices && (m.Depth == 1 || !m.flipped && m.SlicePitch == m.Height*m.RowPitch)
		tight = tight && !m.flipped && m.RowPitch == m.RowBytes
		if i < j.destinations {
			written += min(m.RowBytes*m.Height*m.Depth, engine.StreamBytes)
		}
	}
	var work engine.Job
	work.Width, work.Height, work.Stream = first.Width, first.Height, written >= engine.StreamBytes
	depth := first.Depth
	if evenSlices {
		work.Height, depth = work.Height*depth, 1
	}
	if tight {
		work.Width, work.Height = work.Width*work.Height, 1
	}
	for z := range depth {
		for i := range j.planes {
			if rows := j.planes[i].rows(j.images[i].Pix, z); i < j.destinations {
				work.Dst[i] = rows
			} else {
				work.Src[i-j.destinations] = rows
			}
		}
		p.RunJob(&work)
	}
}

// rows returns slice z for the runner.
func (p *plane) rows(pix []byte, z int) engine.Rows {
	if p.flipped {
		return engine.Rows{Bytes: pix[:p.Span], Start: p.Offset(p.Height-1, z), Pitch: -p.RowPitch}
	}
	return engine.Rows{Bytes: pix[:p.Span], Start: p.Offset(0, z), Pitch: p.RowPitch}
}

func (p *plane) flipInPlace(pix []byte) {
	for z := range p.Depth {
		for y := range p.Height / 2 {
			grid.SwapRows(pix[p.Offset(y, z):][:p.RowBytes], pix[p.Offset(p.Height-1-y, z):])
		}
	}
}

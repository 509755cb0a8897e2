package pixel

import (
	"errors"
	"fmt"

	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/grid"
	"github.com/bufcast/bufcast/internal/pixelfmt"
	"github.com/bufcast/bufcast/internal/pixelplan"
)

// plans serves the calls that have no Converter.
var plans asm.Cache

// perform checks, plans and runs a task.
func perform(task pixelplan.Task, s Swizzle, dst, src []Image, opts []Option) error {
	curve, flip, err := join(opts)
	if err != nil {
		return err
	}
	if n := len(dst) * len(src); n < 1 || n > asm.MaxPlanes {
		return fmt.Errorf("got %d planes: give one for each channel", n)
	}
	var planes [1 + asm.MaxPlanes]plane
	j := job{dst: planes[:len(dst)], src: planes[len(dst):][:len(src)]}
	if err := j.check(dst, src, flip); err != nil {
		return err
	}
	request := pixelplan.Request{Task: task, Curve: curve, Swizzle: s.sources()}
	for i := range dst {
		request.To[i] = pixelfmt.Format(dst[i].Format)
	}
	for i := range src {
		request.From[i] = pixelfmt.Format(src[i].Format)
	}
	if task == pixelplan.TaskWriteStencil { // which reads the destination too
		request.From[0], request.From[1] = request.To[0], request.From[0]
		planes[1], planes[2] = planes[0], planes[1]
		j.src = planes[1:3]
	}
	if p := plans.Find(request.Key()); p != nil {
		j.run(p)
		return nil
	}
	return j.planAndRun(&request)
}

// planAndRun keeps the large plan out of the frame of the usual call.
//
//go:noinline
func (j *job) planAndRun(request *pixelplan.Request) error {
	var p asm.Plan
	if err := request.Build(&p); err != nil {
		return err
	}
	plans.Add(request.Key(), &p)
	j.run(&p)
	return nil
}

// plane is an image that has been checked.
type plane struct {
	grid.Grid
	pix     []byte
	flipped bool
}

// job is the images of one call, which have one size.
type job struct {
	dst, src []plane
	inPlace  bool
}

// check fills in the planes from the images.
func (j *job) check(dst, src []Image, flip bool) error {
	for i := range dst {
		if err := j.dst[i].set(&dst[i], &j.dst[0]); err != nil {
			return fmt.Errorf("%s: %w", nameImage("destination", i, len(dst)), err)
		}
	}
	for i := range src {
		if err := j.src[i].set(&src[i], &j.dst[0]); err != nil {
			return fmt.Errorf("%s: %w", nameImage("source", i, len(src)), err)
		}
		j.src[i].flipped = flip
	}
	for i := range j.dst {
		d := &j.dst[i]
		for k := range j.dst[:i] {
			if d.relation(&j.dst[k]) != grid.Apart {
				return fmt.Errorf("destination planes %d and %d overlap", k, i)
			}
		}
		for k := range j.src {
			relation := d.relation(&j.src[k])
			j.inPlace = relation == grid.Same && len(dst) == 1 && len(src) == 1
			if relation != grid.Apart && !j.inPlace {
				return errOverlap
			}
		}
	}
	return nil
}

var errOverlap = errors.New("the destination overlaps the source: they must be apart, or the same pixels in formats of one size")

func nameImage(side string, i, n int) string {
	if n == 1 {
		return side
	}
	return fmt.Sprintf("%s plane %d", side, i)
}

func (p *plane) set(m *Image, first *plane) error {
	if err := m.resolve(&p.Grid); err != nil {
		return err
	}
	if p.Width != first.Width || p.Height != first.Height || p.Depth != first.Depth {
		return fmt.Errorf("its size is %d×%d×%d, and the destination's is %d×%d×%d: use Sub to crop",
			p.Width, p.Height, p.Depth, first.Width, first.Height, first.Depth)
	}
	p.pix = m.Pix[:p.Span]
	return nil
}

func (p *plane) relation(q *plane) grid.Relation { return grid.Relate(&p.Grid, p.pix, &q.Grid, q.pix) }

// rows returns slice z for the runner.
func (p *plane) rows(z int) asm.Rows {
	if p.flipped {
		return asm.Rows{Bytes: p.pix, Start: p.Offset(p.Height-1, z), Pitch: -p.RowPitch}
	}
	return asm.Rows{Bytes: p.pix, Start: p.Offset(0, z), Pitch: p.RowPitch}
}

func (j *job) run(p *asm.Plan) {
	first := &j.dst[0]
	if first.Span == 0 {
		return
	}
	if j.inPlace && j.src[0].flipped {
		first.flipInPlace()
		j.src[0].flipped = false
	}
	// Slices, and then rows, that follow each other evenly become one.
	evenSlices, tight, bytes := true, true, 0
	for _, side := range [...][]plane{j.dst, j.src} {
		for i := range side {
			m := &side[i]
			evenSlices = evenSlices && (m.Depth == 1 || !m.flipped && m.SlicePitch == m.Height*m.RowPitch)
			tight = tight && !m.flipped && m.RowPitch == m.RowBytes
		}
	}
	work, depth := asm.Job{Width: first.Width, Height: first.Height}, first.Depth
	if evenSlices {
		work.Height, depth = work.Height*depth, 1
	}
	if tight {
		work.Width, work.Height = work.Width*work.Height, 1
	}
	for i := range j.dst {
		bytes += min(j.dst[i].RowBytes*first.Height*first.Depth, asm.StreamBytes)
	}
	work.Stream = bytes >= asm.StreamBytes
	for z := range depth {
		for i := range j.dst {
			work.Dst[i] = j.dst[i].rows(z)
		}
		for i := range j.src {
			work.Src[i] = j.src[i].rows(z)
		}
		p.RunJob(&work)
	}
}

//go:noinline
func (p *plane) flipInPlace() {
	var spare [4096]byte
	for z := range p.Depth {
		for y := range p.Height / 2 {
			top, bottom := p.pix[p.Offset(y, z):][:p.RowBytes], p.pix[p.Offset(p.Height-1-y, z):]
			for len(top) > 0 {
				n := copy(spare[:], top)
				copy(top[:n], bottom)
				copy(bottom, spare[:n])
				top, bottom = top[n:], bottom[n:]
			}
		}
	}
}

package tensorize

import (
	"image"
	"slices"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/orient"
	"github.com/bufcast/bufcast/internal/turn"
	"github.com/bufcast/bufcast/pixel"
)

// write checks what is left to check, and takes the quickest way from src to its place in dst.
func write(dst *Tensor, index int, src *source, opts []pixel.Option) (Placement, error) {
	m, err := dst.item(index)
	if err != nil {
		return Placement{}, err
	}
	orientation, err := checkOptions(opts)
	if err != nil {
		return Placement{}, err
	}
	turned := image.Pt(orientation.Size(src.Width, src.Height))
	whole, err := m.place(turned)
	if err != nil {
		return Placement{}, err
	}
	if slices.ContainsFunc(src.Src[:], func(p engine.Plane) bool { return engine.Overlap(m.data, p.Bytes) }) {
		return Placement{}, errOverlap
	}
	switch {
	case whole.Size() == turned && src.isDirect():
		err = m.copyImage(src, orientation, whole)
	case whole.Size() == turned && orientation == 0:
		m.copyFrame(src, whole)
	default:
		m.resize(src, orientation, whole)
	}
	if inside := whole.Intersect(m.bounds()); inside != m.bounds() {
		m.fillAround(inside)
	}
	return Placement{src.size(), whole, pixel.Option(orientation)}, err
}

// copyImage writes the part that the tensor shows of an image that needs no scaling.
func (m *item) copyImage(src *source, orientation orient.Orientation, whole image.Rectangle) error {
	inside := whole.Intersect(m.bounds())
	shown := orientation.Source(inside.Sub(whole.Min), whole.Dx(), whole.Dy())
	w := m.work(m.plan(taskWrite, src.input), inside, src.read(nil, shown))
	turn.Images{Orientation: orientation, PixelSizes: [engine.MaxPlanes]int{src.format.Layout().Size}}.Apply(&w)
	_, err := w.Run()
	return err
}

// copyFrame decodes as much at a time as stays in the first-level cache.
//
//go:noinline
func (m *item) copyFrame(src *source, whole image.Rectangle) {
	const tileBytes = 16 << 10
	var memory [tileBytes + engine.LineBytes]byte
	p := m.plan(taskWrite, src.input)
	inside, pixels := whole.Intersect(m.bounds()), tileBytes/src.format.Layout().Size
	tile := image.Pt(min(pixels, inside.Dx()), max(1, pixels/inside.Dx()))
	for at := inside.Min; at.Y < inside.Max.Y; at.Y += tile.Y {
		for at.X = inside.Min.X; at.X < inside.Max.X; at.X += tile.X {
			r := image.Rectangle{at, at.Add(tile)}.Intersect(inside)
			m.run(p, r, src.read(engine.Aligned(memory[:]), r.Sub(whole.Min)))
		}
	}
}

// run takes a few rows of pixels through a plan that writes them to r.
func (m *item) run(p *engine.Plan, r image.Rectangle, pixels ...engine.Plane) {
	w := m.work(p, r, pixels...)
	w.JoinRows()
	p.Run(&w, engine.Piece{Width: w.Width, Height: w.Height})
}

func (m *item) work(p *engine.Plan, r image.Rectangle, pixels ...engine.Plane) engine.Work {
	w := engine.Work{Plan: p, Dst: m.rows(r.Min), Width: r.Dx(), Height: r.Dy()}
	for i := range pixels { //nolint:staticcheck // copy would move the caller's buffers to the heap
		w.Src[i] = pixels[i]
	}
	return w
}

// fillAround writes the margins that inside leaves.
func (m *item) fillAround(inside image.Rectangle) {
	p := m.plan(taskWrite, input{format: rgba8})
	colour := [4]byte{m.Fill[0], m.Fill[1], m.Fill[2]}
	for _, r := range [...]image.Rectangle{
		image.Rect(0, 0, m.Width, inside.Min.Y), image.Rect(0, inside.Max.Y, m.Width, m.Height),
		image.Rect(0, inside.Min.Y, inside.Min.X, inside.Max.Y), image.Rect(inside.Max.X, inside.Min.Y, m.Width, inside.Max.Y),
	} {
		if r.Empty() {
			continue
		}
		m.run(p, image.Rectangle{r.Min, r.Min.Add(image.Pt(1, 1))}, engine.Plane{Bytes: colour[:]})
		planes := m.rows(r.Min)
		for _, plane := range planes[:m.planes] {
			first := m.data[plane.Start:][:r.Dx()*m.pixelSize]
			for done := m.pixelSize; done < len(first); {
				done += copy(first[done:], first[:done])
			}
			for y := 1; y < r.Dy(); y++ {
				copy(m.data[plane.Start+y*plane.Pitch:], first)
			}
		}
	}
}

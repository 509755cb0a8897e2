// Package resizeref resizes planes of float64 in the plainest way, for tests to
// compare with. It shares no code with the resampler.
package resizeref

import (
	"fmt"
	"image"
	"math"

	"github.com/bufcast/bufcast/internal/orient"
)

// RoundedTolerance is how far bytes may lie from the reference, in codes. Each pass
// rounds by ½, and Lanczos's weights enlarge the first error by up to 1.6.
const RoundedTolerance = 1.35

// Plane is rows of samples.
type Plane [][]float64

// NewPlane returns a plane with the given samples.
func NewPlane(size image.Point, at func(x, y int) float64) Plane {
	p, all := make(Plane, size.Y), make([]float64, size.X*size.Y)
	for y := range p {
		p[y] = all[y*size.X:][:size.X]
		for x := range p[y] {
			p[y][x] = at(x, y)
		}
	}
	return p
}

// Size returns the width and height of a plane that is not empty.
func (p Plane) Size() image.Point { return image.Pt(len(p[0]), len(p)) }

// Sub returns a copy of a part.
func (p Plane) Sub(r image.Rectangle) Plane {
	return NewPlane(r.Size(), func(x, y int) float64 { return p[r.Min.Y+y][r.Min.X+x] })
}

// Near returns an error if a sample lies further than the tolerance from that of want.
func (p Plane) Near(want Plane, tolerance float64) error {
	if p.Size() != want.Size() {
		return fmt.Errorf("the size is %v, want %v", p.Size(), want.Size())
	}
	for y, row := range p {
		for x, got := range row {
			if near := math.Abs(got-want[y][x]) <= tolerance; !near {
				return fmt.Errorf("sample (%d, %d) is %v, want %v within %v", x, y, got, want[y][x], tolerance)
			}
		}
	}
	return nil
}

func (p Plane) transposed() Plane {
	return NewPlane(image.Pt(len(p), len(p[0])), func(x, y int) float64 { return p[x][y] })
}

// Cells say how chroma lies on the pixels of a picture. The zero value is for luma.
type Cells struct {
	Shift image.Point // a sample covers 1<<Shift pixels
	Phase image.Point // of which so many lie before the picture, for the first sample
}

// Scaling is a way to resize.
type Scaling struct {
	Filter             int // a resize.Filter
	NoAntialias        bool
	Turn               orient.Orientation
	From, To           image.Point // in pixels
	FromCells, ToCells Cells
	Clips              bool // to between 0 and 255, after each pass
}

// line is one side of a plane, in pixels.
type line struct{ pixels, cell, phase int }

func (c Cells) lines(size image.Point) (x, y line) {
	return line{size.X, 1 << c.Shift.X, c.Phase.X}, line{size.Y, 1 << c.Shift.Y, c.Phase.Y}
}

func (l line) samples() int { return (l.pixels + l.phase + l.cell - 1) / l.cell }

// Apply turns p, and scales it across and then down.
func (s Scaling) Apply(p Plane) Plane {
	fromX, fromY := s.FromCells.lines(s.From)
	toX, toY := s.ToCells.lines(s.To)
	if s.Turn.Transposes() {
		p, fromX, fromY = p.transposed(), fromY, fromX
	}
	across, down := s.weights(fromX, toX, s.Turn.FlipsX()), s.weights(fromY, toY, s.Turn.FlipsY())
	// Where the resampler must work in floats, it clips only at the end.
	clipsBetween := s.Clips && s.fitsIntegers(fromX, toX) && s.fitsIntegers(fromY, toY)
	if toX.samples()/16 > fromX.samples() && fromY.samples()/16 > toY.samples() { // a tall strip becomes a wide one
		return pass(pass(p.transposed(), down, clipsBetween), across, s.Clips).transposed()
	}
	return pass(pass(p, across, clipsBetween), down, s.Clips)
}

var radii = [...]float64{2, 1, 0.5, 3, 0.5}

const bicubic, bilinear, box, lanczos, nearest = 0, 1, 2, 3, 4

// step returns the source's samples for each of the result, and how much the filter widens.
func (s Scaling) step(from, to line) (step, stretch float64) {
	step = float64(from.pixels) / float64(to.pixels) * float64(to.cell) / float64(from.cell)
	if s.NoAntialias {
		return step, 1
	}
	return step, max(step, 1)
}

func (s Scaling) fitsIntegers(from, to line) bool {
	_, stretch := s.step(from, to)
	return from.samples() <= 256 || 2*radii[s.Filter]*stretch < 256
}

type tap struct {
	sample int
	weight float64
}

// weights returns the taps of each result. Like Pillow, it leaves a sample on the
// border of two boxes to the rounding of float64.
func (s Scaling) weights(from, to line, flips bool) [][]tap {
	all, count := make([][]tap, to.samples()), from.samples()
	if flips {
		from.phase = count*from.cell - from.pixels - from.phase
	}
	step, stretch := s.step(from, to)
	origin := (float64(from.phase) - float64(float64(to.phase)*(float64(from.pixels)/float64(to.pixels)))) / float64(from.cell)
	stepped := origin + float64(step/2)
	for i := range all {
		centre, reach, total := origin+float64((float64(i)+0.5)*step), float64(radii[s.Filter]*stretch), 0.0
		for j := max(int(centre-reach+0.5), 0); j < min(int(centre+reach+0.5), count) && s.Filter != nearest; j++ {
			weight := height(s.Filter, float64((float64(j)-centre+0.5)*(1/stretch)))
			all[i], total = append(all[i], tap{j, weight}), total+weight
		}
		if total == 0 {
			all[i], total = []tap{{min(max(int(stepped), 0), count-1), 1}}, 1
		}
		for k := range all[i] {
			if all[i][k].weight /= total; flips {
				all[i][k].sample = count - 1 - all[i][k].sample
			}
		}
		stepped += step
	}
	return all
}

func height(filter int, x float64) float64 {
	sinc := func(x float64) float64 { return math.Sin(math.Pi*x) / (math.Pi * x) }
	switch d := math.Abs(x); {
	case x == 0, filter == box && -0.5 < x && x <= 0.5:
		return 1
	case filter == bilinear && d < 1:
		return 1 - d
	case filter == bicubic && d < 1:
		return 1.5*d*d*d - 2.5*d*d + 1
	case filter == bicubic && d < 2:
		return -0.5*d*d*d + 2.5*d*d - 4*d + 2
	case filter == lanczos && d < 3:
		return sinc(d) * sinc(d/3)
	}
	return 0
}

// pass scales the rows of p, and returns them as columns.
func pass(p Plane, weights [][]tap, clips bool) Plane {
	return NewPlane(image.Pt(len(p), len(weights)), func(row, i int) (sum float64) {
		for _, t := range weights[i] {
			sum += p[row][t.sample] * t.weight
		}
		if clips {
			return min(max(sum, 0), 255)
		}
		return sum
	})
}

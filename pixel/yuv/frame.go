package yuv

import (
	"fmt"
	"image"
	"io"
	"math"

	"github.com/bufcast/bufcast/internal/grid"
)

// Plane is rows of samples. Pix needs no alignment, the pitch may be odd, and
// the last row needs no padding. Padding is never read or written.
type Plane struct {
	Pix   []byte
	Pitch int // bytes; 0 means tightly packed
}

// Frame describes a YUV picture in memory. Chroma planes round odd sizes up.
type Frame struct {
	Layout        Layout
	Width, Height int
	Planes        [3]Plane // as many as the layout has
	Matrix        Matrix
	Range         Range

	phase image.Point // of the first pixel among those that share its chroma
	// cut says that the frame ends before the one that it was cropped from, so
	// that the luma after its last pixel is not its own.
	cut bool
}

// New returns a tightly packed frame of zero bytes, whose planes follow each
// other. It refuses one of more than 64 GiB. Matrix and Range are not stated.
func New(l Layout, width, height int) (Frame, error) {
	size, _, err := l.FrameSize(width, height, 0)
	if err != nil {
		return Frame{}, err
	}
	pix, err := grid.Allocate(size, width, height, l)
	if err != nil {
		return Frame{}, err
	}
	return Wrap(l, width, height, pix)
}

// Wrap describes a frame whose planes follow each other without padding, as in
// ffmpeg's rawvideo. It shares packed. Matrix and Range are not stated.
//
// The buffer may be longer than the frame, but not exactly as long as the frame
// at a decoder's coded size, such as 1920×1088 for 1920×1080. Wrap such a buffer
// at that size, and crop it with [Frame.Sub].
func Wrap(l Layout, width, height int, packed []byte) (Frame, error) {
	return WrapPitched(l, width, height, 0, packed)
}

// WrapPitched is [Wrap] for rows of luma that lie pitch bytes apart. The pitch
// of chroma follows as in V4L2: a plane of U or V has half of it, rounded up, and a
// plane of both has the same. With 4:4:4, those are doubled.
func WrapPitched(l Layout, width, height, pitch int, pix []byte) (Frame, error) {
	var s surface
	size, least, err := s.arrange(l, width, height, pitch)
	if err != nil {
		return Frame{}, err
	}
	if len(pix) < least {
		return Frame{}, fmt.Errorf("%w: %d×%d pixels of %s at pitch %d need %d bytes, but the buffer has %d",
			io.ErrShortBuffer, width, height, l, s.plane[0].RowPitch, least, len(pix))
	}
	if err := l.checkNotCoded(width, height, pitch, size, len(pix)); err != nil {
		return Frame{}, err
	}
	f := Frame{Layout: l, Width: width, Height: height}
	for i := 0; i < s.Planes && least > 0; i++ {
		end := min(s.plane[i].SlicePitch, len(pix))
		f.Planes[i], pix = Plane{pix[:end], s.plane[i].RowPitch}, pix[end:]
	}
	return f, nil
}

// FrameSize returns the bytes of a frame as [WrapPitched] lays it out: size with
// the padding of its last row, and least without.
func (l Layout) FrameSize(width, height, pitch int) (size, least int, err error) {
	var s surface
	return s.arrange(l, width, height, pitch)
}

// arrange measures planes that follow each other.
func (s *surface) arrange(l Layout, width, height, pitch int) (size, least int, err error) {
	f := Frame{Layout: l, Width: width, Height: height}
	if err := s.measure(&f); err != nil {
		return 0, 0, err
	}
	if pitch != 0 {
		chromaPitch := chromaCount(pitch, 0, s.ShiftX)
		if s.Planes == 2 {
			chromaPitch = pitch << (1 - s.ShiftX) // negative if it overflows, and then refused
		}
		if chromaPitch > 0 {
			chromaPitch = max(chromaPitch, s.plane[1].RowBytes) // for an odd width
		}
		f.Planes = [3]Plane{{Pitch: pitch}, {Pitch: chromaPitch}, {Pitch: chromaPitch}}
		if err := s.measure(&f); err != nil {
			return 0, 0, err
		}
	}
	for i := 0; i < s.Planes && width > 0 && height > 0; i++ {
		p := &s.plane[i]
		if p.RowPitch > (math.MaxInt-size)/p.Height {
			return 0, 0, fmt.Errorf("%d×%d pixels of %s are too large to address", width, height, l)
		}
		size, least = size+p.SlicePitch, size+p.Span
	}
	return size, least, nil
}

// Validate returns the error that a conversion would give for f's layout,
// sizes, pitches or lengths.
func (f Frame) Validate() error {
	var s surface
	return s.resolve(&f)
}

// Bounds returns the frame's rectangle, which starts at (0, 0).
func (f Frame) Bounds() image.Rectangle {
	return image.Rectangle{Max: image.Point{X: f.Width, Y: f.Height}}
}

// Sub returns the part of f that lies inside r, at any offset. It shares f's
// samples, and its own coordinates start at (0, 0). An invalid f is returned as
// it is, so that its use reports the fault.
//
// An edge of r may cut through pixels that share chroma. Reading is then exact.
// Writing sets that chroma from the pixels inside r alone, so parts that are to
// be written separately should meet where their [Frame.Phase] is zero.
func (f Frame) Sub(r image.Rectangle) Frame {
	var s surface
	if s.resolve(&f) != nil {
		return f
	}
	r = r.Intersect(f.Bounds())
	part := Frame{Layout: f.Layout, Width: r.Dx(), Height: r.Dy(), Matrix: f.Matrix, Range: f.Range}
	if r.Empty() {
		return part
	}
	first := r.Min.Add(f.phase)
	part.phase = image.Pt(first.X&(1<<s.ShiftX-1), first.Y&(1<<s.ShiftY-1))
	part.cut = f.cut || r.Max.X < f.Width
	for i := range s.Planes {
		at, step, p := r.Min, s.Components[luma].Step, &s.plane[i]
		if s.HoldsChroma(i) {
			at, step = image.Pt(first.X>>s.ShiftX, first.Y>>s.ShiftY), s.Components[chromaU].Step
		}
		g, start := planeShape(s.description, i, &part), p.Offset(at.Y, 0)+at.X*step
		part.Planes[i] = Plane{f.Planes[i].Pix[start : start+(g.Height-1)*p.RowPitch+g.Width*g.PixelSize], p.RowPitch}
	}
	return part
}

// Phase returns how many columns and rows outside f share the chroma of its
// first pixel. It is zero unless f is a crop at an odd offset.
func (f Frame) Phase() image.Point { return f.phase }

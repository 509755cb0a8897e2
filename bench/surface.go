package bench

import (
	"fmt"

	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/yuv"
)

// Surface is an image or a frame without its bytes. Frames are limited-range BT.601.
type Surface struct {
	Format        string // the name of a YUV layout, or else of a pixel format
	Width, Height int
}

// FullHD returns a surface of 1920×1080.
func FullHD(format string) Surface { return Surface{format, 1920, 1080} }

// IsFrame reports whether the surface has a YUV layout.
func (s Surface) IsFrame() bool {
	_, err := yuv.ParseLayout(s.Format)
	return err == nil
}

// Bytes returns the length of the surface with no padding.
func (s Surface) Bytes() int {
	if !s.IsFrame() {
		return s.Width * s.Height * must(pixel.ParseFormat(s.Format)).Size()
	}
	size, _, err := must(yuv.ParseLayout(s.Format)).FrameSize(s.Width, s.Height, 0)
	return must(size, err)
}

// Image describes b as the surface, which must not be a frame.
func (s Surface) Image(b []byte) pixel.Image {
	f := must(pixel.ParseFormat(s.Format))
	return pixel.Image{Pix: b, Format: f, Width: s.Width, Height: s.Height, RowPitch: s.Width * f.Size()}
}

// Frame describes b as the surface, which must be a frame.
func (s Surface) Frame(b []byte) yuv.Frame {
	frame := must(yuv.Wrap(must(yuv.ParseLayout(s.Format)), s.Width, s.Height, b))
	frame.Matrix, frame.Range = yuv.BT601, yuv.Limited
	return frame
}

// Paint fills b with slanted bands of colour. They change by less than a code a pixel,
// so that libraries with other filters for chroma or for resizing still nearly agree.
func (s Surface) Paint(b []byte) {
	rgb := Surface{"rgb", s.Width, s.Height}
	pix := make([]byte, 0, rgb.Bytes())
	zigzag := func(at int) byte { return byte(32 + min(at/3%384, 384-at/3%384)) }
	for y := range s.Height {
		for x := range s.Width {
			pix = append(pix, zigzag(x+y), zigzag(2*y+500), zigzag(x+s.Height-y))
		}
	}
	must(0, s.From(b, rgb, pix)())
}

// From returns the call that converts src, which lies as from says, to dst.
func (s Surface) From(dst []byte, from Surface, src []byte, opts ...pixel.Option) func() error {
	switch {
	case s.IsFrame() && from.IsFrame():
		to, from := s.Frame(dst), from.Frame(src)
		return func() error { return yuv.Convert(to, from, opts...) }
	case s.IsFrame():
		to, from := s.Frame(dst), from.Image(src)
		return func() error { return yuv.Encode(to, from, opts...) }
	case from.IsFrame():
		to, from := s.Image(dst), from.Frame(src)
		return func() error { return yuv.Decode(to, from, opts...) }
	}
	to, image := s.Image(dst), from.Image(src)
	return func() error { return pixel.Convert(to, image, opts...) }
}

// Converting returns the row that converts one surface to another of its size.
func Converting(to, from Surface, opts ...pixel.Option) Row {
	name := fmt.Sprintf("%s>%s,%dx%d", from.Format, to.Format, from.Width, from.Height)
	return Row{Name: name, FixedSize: true, Prepare: func(a *Arena, _ int) Work {
		dst, src := a.Buffers(to.Bytes(), from.Bytes())
		from.Paint(src)
		return Work{dst, src, to.From(dst, from, src, opts...)}
	}}
}

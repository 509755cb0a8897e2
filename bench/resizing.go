package bench

import (
	"fmt"

	"github.com/bufcast/bufcast/pixel/resize"
)

// ResizedFrom returns the call that resizes src, which lies as from says, to dst.
func (s Surface) ResizedFrom(dst []byte, from Surface, src []byte, o resize.Options) func() error {
	switch {
	case s.IsFrame() && from.IsFrame():
		to, from := s.Frame(dst), from.Frame(src)
		return func() error { return resize.Frame(to, from, o) }
	case s.IsFrame():
		to, from := s.Frame(dst), from.Image(src)
		return func() error { return resize.Encode(to, from, o) }
	case from.IsFrame():
		to, from := s.Image(dst), from.Frame(src)
		return func() error { return resize.Decode(to, from, o) }
	}
	to, image := s.Image(dst), from.Image(src)
	return func() error { return resize.Image(to, image, o) }
}

// Resizing returns the row that resizes one surface to another.
func Resizing(to, from Surface, filter resize.Filter) Row {
	name := fmt.Sprintf("%s>%s,%dx%d>%dx%d,%s", from.Format, to.Format, from.Width, from.Height, to.Width, to.Height, filter)
	return Row{Name: name, FixedSize: true, Prepare: func(a *Arena, _ int) Work {
		dst, src := a.Buffers(to.Bytes(), from.Bytes())
		from.Paint(src)
		return Work{dst, src, to.ResizedFrom(dst, from, src, resize.Options{Filter: filter})}
	}}
}

// resizingRows have no targets of their own, which are ratios to other libraries.
func resizingRows() []Row {
	return []Row{
		Resizing(Surface{"rgb", 640, 360}, FullHD("rgb"), resize.Bicubic),
		Resizing(Surface{"rgba", 1280, 720}, FullHD("rgba"), resize.Lanczos),
		Resizing(FullHD("rgb"), Surface{"rgb", 1280, 720}, resize.Bicubic),
		Resizing(FullHD("i420"), Surface{"i420", 3840, 2160}, resize.Box),
		Resizing(Surface{"i420", 1280, 720}, FullHD("i420"), resize.Bilinear),
		Resizing(Surface{"p010", 1280, 720}, FullHD("p010"), resize.Bicubic),
		Resizing(Surface{"rgb", 640, 360}, FullHD("nv12"), resize.Bicubic),
		Resizing(FullHD("nv12"), Surface{"bgra", 3840, 2160}, resize.Box),
	}
}

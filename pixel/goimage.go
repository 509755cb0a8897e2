package pixel

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"reflect"

	"github.com/bufcast/bufcast/internal/grid"
	"github.com/bufcast/bufcast/internal/pixelfmt"
)

// View describes the pixels of one of Go's image types without copying them,
// sub-images included. The view starts at (0, 0).
//
//	NRGBA, NRGBA64  rgba_unorm8, rgba_unorm16be
//	RGBA, RGBA64    the same, premultiplied
//	Gray, Gray16    luminance_unorm8, luminance_unorm16be
//	Alpha, Alpha16  a_unorm8, a_unorm16be
//
// Other types are an error: see [FromGoImage], and package pixel/yuv for YCbCr.
func View(m image.Image) (Image, error) {
	if isNil(m) {
		return Image{}, errNilImage
	}
	pix, stride, f := storage(m)
	if f == 0 {
		return Image{}, fmt.Errorf("a %T has no packed pixels to view: FromGoImage copies it", m)
	}
	r := m.Bounds()
	if r.Empty() {
		return Image{Format: f}, nil
	}
	if stride == 0 && r.Dy() > 1 {
		return Image{}, fmt.Errorf("the %T has a stride of 0", m)
	}
	view := Image{Pix: pix, Format: f, Width: r.Dx(), Height: r.Dy(), RowPitch: stride}
	if err := view.Validate(); err != nil {
		return Image{}, err
	}
	return view, nil
}

var errNilImage = errors.New("the image is nil")

func isNil(m image.Image) bool {
	v := reflect.ValueOf(m)
	return m == nil || v.Kind() == reflect.Pointer && v.IsNil()
}

// storage returns the zero Format for a type that has no packed pixels.
func storage(m image.Image) (pix []byte, stride int, f Format) {
	switch m := m.(type) {
	case *image.NRGBA:
		return m.Pix, m.Stride, RGBAUnorm8
	case *image.RGBA:
		return m.Pix, m.Stride, RGBAUnorm8.Premultiplied()
	case *image.NRGBA64:
		return m.Pix, m.Stride, RGBAUnorm16BE
	case *image.RGBA64:
		return m.Pix, m.Stride, RGBAUnorm16BE.Premultiplied()
	case *image.Gray:
		return m.Pix, m.Stride, LuminanceUnorm8
	case *image.Gray16:
		return m.Pix, m.Stride, LuminanceUnorm16BE
	case *image.Alpha:
		return m.Pix, m.Stride, AUnorm8
	case *image.Alpha16:
		return m.Pix, m.Stride, alpha16
	}
	return nil, 0, 0
}

// FromGoImage returns the pixels of any Go image, such as what image.Decode
// gives. It shares them where [View] can, and copies them otherwise. Alpha
// that is straight stays so. A YCbCr, as a JPEG gives, becomes rgba_unorm8 with
// the values of yuv.Decode, which are within a code of package image's.
func FromGoImage(m image.Image) (Image, error) {
	if isNil(m) {
		return Image{}, errNilImage
	}
	if _, _, f := storage(m); f != 0 {
		return View(m)
	}
	if err := checkPlanes(m); err != nil {
		return Image{}, err
	}
	// CMYK is opaque, and is drawn as RGBA, for which image/draw has a fast path.
	label, drawn := RGBAUnorm16BE.Premultiplied(), RGBAUnorm16BE.Premultiplied()
	switch m.(type) {
	case *image.YCbCr, *image.CMYK, *image.Paletted:
		label, drawn = RGBAUnorm8, RGBAUnorm8.Premultiplied()
	default:
		if model := m.ColorModel(); model == color.NYCbCrAModel || model == color.NRGBAModel || model == color.NRGBA64Model {
			return copyStraight(m)
		}
	}
	r := m.Bounds()
	dst, err := New(label, r.Dx(), r.Dy())
	if err != nil {
		return Image{}, err
	}
	switch m := m.(type) {
	case *image.Paletted:
		err = expandPalette(dst, m)
	case *image.YCbCr:
		decodeYCbCr(dst, m)
	default:
		draw.Draw(wrap(dst, drawn), dst.Bounds(), m, r.Min, draw.Src)
	}
	return dst, err
}

// copyStraight copies an image that has straight alpha, such as a WebP's. Package
// image/draw would premultiply it, and lose the colour of transparent pixels.
func copyStraight(m image.Image) (Image, error) {
	r := m.Bounds()
	dst, err := New(RGBAUnorm16BE, r.Dx(), r.Dy())
	if err != nil {
		return Image{}, err
	}
	canvas := image.NRGBA64{Pix: dst.Pix, Stride: dst.RowPitch, Rect: r}
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for x := r.Min.X; x < r.Max.X; x++ {
			canvas.SetNRGBA64(x, y, straightColour(m.At(x, y)))
		}
	}
	return dst, nil
}

func straightColour(c color.Color) color.NRGBA64 {
	var opaque color.Color
	var alpha uint8
	switch c := c.(type) {
	case color.NRGBA:
		opaque, alpha = color.RGBA{c.R, c.G, c.B, 0xff}, c.A
	case color.NYCbCrA:
		opaque, alpha = c.YCbCr, c.A
	default:
		straight, _ := color.NRGBA64Model.Convert(c).(color.NRGBA64)
		return straight
	}
	r, g, b, _ := opaque.RGBA()
	return color.NRGBA64{R: uint16(r), G: uint16(g), B: uint16(b), A: uint16(alpha) * 0x101}
}

// checkPlanes refuses one of Go's own types whose planes do not hold its bounds.
func checkPlanes(m image.Image) error {
	r := m.Bounds()
	if r.Empty() {
		return nil
	}
	holds := func(pix []byte, stride, last int) bool { return stride >= 0 && uint(last) < uint(len(pix)) }
	x, y, whole := r.Max.X-1, r.Max.Y-1, true
	switch m := m.(type) {
	case *image.CMYK:
		whole = holds(m.Pix, m.Stride, m.PixOffset(x, y)+3)
	case *image.YCbCr:
		whole = holds(m.Y, m.YStride, m.YOffset(x, y)) && holds(m.Cb, m.CStride, m.COffset(x, y)) && holds(m.Cr, m.CStride, m.COffset(x, y))
	case *image.NYCbCrA:
		whole = holds(m.A, m.AStride, m.AOffset(x, y)) && checkPlanes(&m.YCbCr) == nil
	}
	if !whole {
		return fmt.Errorf("the %T has a negative stride, or too few bytes for its bounds %v", m, r)
	}
	return nil
}

// expandPalette keeps the colour of translucent entries, which image/draw
// would premultiply. An index without a colour gives transparent black.
func expandPalette(dst Image, src *image.Paletted) error {
	indices, err := View(&image.Gray{Pix: src.Pix, Stride: src.Stride, Rect: src.Rect})
	if err != nil {
		return err
	}
	var palette [256][4]byte
	for i, entry := range src.Palette[:min(len(src.Palette), len(palette))] {
		if entry != nil {
			c, _ := color.NRGBAModel.Convert(entry).(color.NRGBA)
			palette[i] = [4]byte{c.R, c.G, c.B, c.A}
		}
	}
	for y := range indices.Height {
		row := dst.Pix[y*dst.RowPitch:]
		for x, index := range indices.Pix[y*indices.RowPitch:][:indices.Width] {
			*(*[4]byte)(row[4*x:]) = palette[index]
		}
	}
	return nil
}

// GoImage returns m as one of Go's image types, ready for png.Encode or
// image/draw. It shares m's pixels if their layout is one that [View] lists, or
// differs only in its label (srgba_unorm8, r_unorm8). Otherwise it converts them.
//
// Alpha alone gives Alpha, and any other single channel or depth gives Gray.
// Straight alpha gives NRGBA, and the rest RGBA. Channels of more than 8 bits
// give the 16-bit type. Values are clamped to 0…1 and sRGB's encoding is kept.
// Integer formats are an error, and so is more than one slice.
func (m Image) GoImage() (image.Image, error) {
	var g grid.Grid
	if err := m.resolve(&g); err != nil {
		return nil, err
	}
	if g.Depth > 1 {
		return nil, fmt.Errorf("a Go image has one slice, and this image has %d: choose one with Slice", g.Depth)
	}
	f := goFormat(m.Format)
	switch m.Format.Straight() {
	case f.Straight(), SRGBAUnorm8, RUnorm8, IntensityUnorm8:
		m.RowPitch = g.RowPitch
		return wrap(m, f), nil
	}
	dst, err := New(f, m.Width, m.Height)
	if err != nil {
		return nil, err
	}
	if err := Convert(dst, m, KeepEncoding); err != nil {
		return nil, err
	}
	return wrap(dst, f), nil
}

// goFormat returns the format of the Go type that suits f.
func goFormat(f Format) Format {
	l := f.layout()
	narrow, wide := RGBAUnorm8, RGBAUnorm16BE
	switch single := len(l.Fields()) == 1; {
	case single && l.Has(pixelfmt.Alpha):
		narrow, wide = AUnorm8, alpha16
	case single || l.Has(pixelfmt.Depth):
		narrow, wide = LuminanceUnorm8, LuminanceUnorm16BE
	case f.IsPremultiplied() || !l.Has(pixelfmt.Alpha):
		narrow, wide = narrow.Premultiplied(), wide.Premultiplied()
	}
	for _, field := range l.Fields() {
		if field.Bits > 8 {
			return wide
		}
	}
	return narrow
}

// wrap is the inverse of storage. m.RowPitch must be stated.
func wrap(m Image, f Format) draw.Image {
	pix, stride, r := m.Pix, m.RowPitch, m.Bounds()
	switch f {
	case RGBAUnorm8:
		return &image.NRGBA{Pix: pix, Stride: stride, Rect: r}
	case RGBAUnorm8.Premultiplied():
		return &image.RGBA{Pix: pix, Stride: stride, Rect: r}
	case RGBAUnorm16BE:
		return &image.NRGBA64{Pix: pix, Stride: stride, Rect: r}
	case LuminanceUnorm8:
		return &image.Gray{Pix: pix, Stride: stride, Rect: r}
	case LuminanceUnorm16BE:
		return &image.Gray16{Pix: pix, Stride: stride, Rect: r}
	case AUnorm8:
		return &image.Alpha{Pix: pix, Stride: stride, Rect: r}
	case alpha16:
		return &image.Alpha16{Pix: pix, Stride: stride, Rect: r}
	default:
		return &image.RGBA64{Pix: pix, Stride: stride, Rect: r}
	}
}

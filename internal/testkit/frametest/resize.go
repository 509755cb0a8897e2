package frametest

import (
	"bytes"
	"fmt"
	"image"
	"math"
	"math/bits"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/internal/orient"
	"github.com/bufcast/bufcast/internal/testkit/pixelref"
	"github.com/bufcast/bufcast/internal/testkit/resizeref"
	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/resize"
	"github.com/bufcast/bufcast/pixel/yuv"
)

// Resizing is the sizes and the options of a check. The source, once turned, must differ
// in size from the destination.
type Resizing struct {
	To, From image.Point
	resize.Options
}

// RandomResizing halves with Box at times, which has a way of its own.
func (c *Checker) RandomResizing(to, from image.Point) Resizing {
	r := Resizing{to, from, resize.Options{Filter: resize.Filter(c.Random.IntN(5))}}
	switch c.Random.IntN(4) {
	case 0:
		r.From, r.Filter = to.Mul(2), resize.Box
	case 1, 2:
		r.Pixel = pixel.Option(orient.Of(uint8(c.Random.Uint32())))
	}
	if image.Pt(r.Pixel.Size(r.From.X, r.From.Y)) == to {
		r.From.X++
	}
	return r
}

func (r Resizing) reference() resizeref.Scaling {
	return resizeref.Scaling{Filter: int(r.Filter), Turn: orient.Of(r.Pixel), From: r.From, To: r.To}
}

func holdsBytes(f pixelref.Format) bool {
	return f.Kind == "unorm" && !slices.ContainsFunc(f.Fields, func(field pixelref.Field) bool { return field.Bits != 8 })
}

// curveChoice returns an option that suits the formats, and which of them then hold sRGB.
func (c *Checker) curveChoice(to, from pixelref.Format) (o pixel.Option, toCurve, fromCurve bool) {
	codes := func(f pixelref.Format) bool { return f.IsNormalized() && f.Index("rli") >= 0 }
	suits := func(f pixelref.Format) bool { return codes(f) || f.HoldsLight() }
	switch choice := c.Random.IntN(4); {
	case choice == 0 && (to.SRGB || from.SRGB):
		return pixel.ApplyCurve, to.SRGB, from.SRGB
	case choice == 0 && suits(to) && suits(from) && (codes(to) || codes(from)):
		return pixel.ApplyCurve, codes(to), codes(from)
	case choice == 1 || to.SRGB != from.SRGB && to.IsNormalized() && from.IsNormalized():
		return pixel.KeepEncoding, false, false
	}
	return 0, to.SRGB, from.SRGB
}

// ResizeImage checks resize.Image.
func (c *Checker) ResizeImage(tb testing.TB, to, from pixel.Format, r Resizing) []byte {
	tb.Helper()
	check := imageCheck{Resizing: r, to: pixelref.Parse(to.String()), from: pixelref.Parse(from.String())}
	var curve pixel.Option
	curve, check.toCurve, check.fromCurve = c.curveChoice(check.to, check.from)
	check.Pixel |= curve
	dst, src := c.image(to, r.To, true), c.image(from, r.From, true)
	if alpha := check.from.Index("a"); alpha >= 0 && holdsBytes(check.from) && c.Random.IntN(2) == 0 {
		for p := range points(src.Bounds()) {
			pixelAt(src, p.X, p.Y)[alpha] = 255
		}
	}
	before := bytes.Clone(dst.Pix)
	err := resize.Image(dst, src, check.Options)
	if r.Filter != resize.Nearest && check.to.Index("s") >= 0 && check.from.Index("s") >= 0 {
		require.ErrorContains(tb, err, "stencil")
		return nil
	}
	require.NoError(tb, err)
	if r.Filter == resize.Nearest {
		check.nearest(tb, dst, src, before)
	} else {
		check.bounded = check.from.Kind == "unorm"
		check.filtered(tb, dst, src, before)
	}
	return dst.Pix
}

type imageCheck struct {
	Resizing
	to, from           pixelref.Format
	toCurve, fromCurve bool
	bounded            bool // the source's colours lie between 0 and 1
}

func (k *imageCheck) String() string {
	return fmt.Sprintf("%s to %s, %+v", k.from.Name, k.to.Name, k.Resizing)
}

// nearest requires the plain conversion of the chosen pixels.
func (k *imageCheck) nearest(tb testing.TB, dst, src pixel.Image, before []byte) {
	chosen := k.reference().Apply(resizeref.NewPlane(k.From, func(x, y int) float64 { return float64(y*k.From.X + x) }))
	picked, err := pixel.New(src.Format, dst.Width, dst.Height)
	require.NoError(tb, err)
	picked.RowPitch = picked.Width * k.from.Size
	for p := range points(dst.Bounds()) {
		at := int(chosen[p.Y][p.X])
		copy(pixelAt(picked, p.X, p.Y), pixelAt(src, at%k.From.X, at/k.From.X))
	}
	want, curve := dst, k.Pixel&(pixel.ApplyCurve|pixel.KeepEncoding)
	if want.Pix = before; k.toCurve && k.fromCurve && !k.from.SRGB {
		curve = 0
	}
	require.NoError(tb, pixel.Convert(want, picked, curve))
	require.True(tb, bytes.Equal(want.Pix, dst.Pix), "%v", k)
}

// filtered requires each field to be near the reference, and the padding to be as before.
func (k *imageCheck) filtered(tb testing.TB, dst, src pixel.Image, before []byte) {
	k.to.SRGB, k.from.SRGB = k.toCurve, k.fromCurve
	keepsAlpha := k.from.Index("r") >= 0 && k.from.Index("a") >= 0 && k.to.Index("a") >= 0
	read := func(x, y int) [4]float64 { return k.from.Read(pixelAt(src, x, y), k.fromCurve) }
	weighs := false
	for p := range points(src.Bounds()) {
		weighs = weighs || keepsAlpha && !k.from.Premultiplied && read(p.X, p.Y)[3] != 1
	}
	scaling, slack := k.reference(), 1e-4
	if scaling.Clips = holdsBytes(k.to) && holdsBytes(k.from) && !k.toCurve && !k.fromCurve && !weighs; scaling.Clips {
		slack = resizeref.RoundedTolerance / 255
	}
	var planes [4]resizeref.Plane
	for i := range planes {
		planes[i] = scaling.Apply(resizeref.NewPlane(k.From, func(x, y int) float64 {
			if rgba := read(x, y); weighs && i < 3 {
				return 255 * rgba[i] * rgba[3]
			}
			return 255 * read(x, y)[i]
		}))
	}
	padding := dst
	padding.Pix = before
	for p := range points(dst.Bounds()) {
		var rgba [4]float64
		for i := range rgba {
			rgba[i] = planes[i][p.Y][p.X] / 255
		}
		got, tolerance := pixelAt(dst, p.X, p.Y), slack
		if keepsAlpha {
			tolerance *= 4 / min(math.Abs(rgba[3]), 1) // dividing by alpha enlarges an error
		}
		want := k.fields(rgba, keepsAlpha, weighs || k.from.Premultiplied)
		for i, field := range k.to.Fields {
			if field.Letter == 'x' || field.Letter == 'e' || field.Letter == 's' {
				continue
			}
			stored := func(offset float64) float64 {
				values, pixel := want, make([]byte, k.to.Size)
				values[i] += offset * max(1, math.Abs(values[i]))
				k.to.Store(pixel, values, k.toCurve)
				return k.to.Value(pixel, i, k.toCurve)
			}
			// A shared exponent may round the other way, and takes all three with it.
			step := map[string]float64{"mantissa": 0.01}[k.to.Kind]
			if value := k.to.Value(got, i, k.toCurve); tolerance < 1 && !(stored(-tolerance-step) <= value && value <= stored(tolerance+step)) {
				tb.Fatalf("%v: %c at %v is %v, not %v", k, field.Letter, p, value, want[i])
			}
		}
		copy(pixelAt(padding, p.X, p.Y), got)
	}
	require.True(tb, bytes.Equal(before, dst.Pix), "%v: padding was written", k)
}

// fields returns what each field of the destination holds of a scaled pixel.
func (k *imageCheck) fields(rgba [4]float64, keepsAlpha, premultiplied bool) (values [4]float64) {
	for i := range rgba {
		if keepsAlpha && premultiplied && i < 3 {
			rgba[i] /= rgba[3]
		}
		if k.bounded && (k.Filter == resize.Bicubic || k.Filter == resize.Lanczos) {
			rgba[i] = unit(rgba[i])
		}
	}
	ownAlpha := k.from.Index("id") >= 0 && !k.from.Premultiplied // intensity and depth are their own alpha
	for i := 0; i < 3 && (keepsAlpha || ownAlpha) && k.to.Premultiplied; i++ {
		rgba[i] *= rgba[3]
	}
	for i, field := range k.to.Fields {
		values[i] = rgba[max(bytes.IndexByte([]byte("rgba"), field.Letter), 0)]
		if (field.Letter == 'l' || field.Letter == 'i') && k.from.Index("b") >= 0 {
			values[i] = luma([3]float64(rgba[:]))
		}
	}
	return values
}

// ResizeDecode checks resize.Decode against what yuv.Decode gives.
func (c *Checker) ResizeDecode(tb testing.TB, to pixel.Format, from yuv.Layout, r Resizing) []byte {
	tb.Helper()
	check := imageCheck{Resizing: r, to: pixelref.Parse(to.Straight().String()), bounded: true}
	dst, src, between := c.image(to, r.To, true), c.canvas(c.RandomCrop(from, r.From)), pixel.RGBFloat32
	var curve pixel.Option
	switch {
	case check.to.Index("rli") >= 0 && c.Random.IntN(4) == 0:
		check.Pixel, check.toCurve = r.Pixel|pixel.ApplyCurve, check.to.IsNormalized()
		if !check.to.SRGB {
			curve = pixel.ApplyCurve
		}
	case holdsBytes(check.to):
		between = to.Straight()
	}
	check.from = pixelref.Parse(between.String())
	decoded, before := c.image(between, r.From, true), bytes.Clone(dst.Pix)
	require.NoError(tb, yuv.Decode(decoded, src.cropped(), curve))
	require.NoError(tb, resize.Decode(dst, src.cropped(), check.Options))
	check.filtered(tb, dst, decoded, before)
	return dst.Pix
}

// ResizeEncode requires of resize.Encode exactly what resize.Image and yuv.Encode give.
func (c *Checker) ResizeEncode(tb testing.TB, to yuv.Layout, from pixel.Format, r Resizing) []byte {
	tb.Helper()
	ref := pixelref.Parse(from.String())
	dst, src, between := c.canvas(c.RandomCrop(to, r.To)), c.image(from, r.From, true), pixel.RGBFloat32
	first, second := r.Options, pixel.Option(0)
	switch {
	case ref.Index("rli") >= 0 && c.Random.IntN(4) == 0:
		if r.Pixel |= pixel.ApplyCurve; ref.IsNormalized() {
			first = r.Options
		}
		if !ref.SRGB {
			second = pixel.ApplyCurve
		}
	case holdsBytes(ref) && dst.bits == 8:
		between = from.Straight()
		fallthrough
	default:
		first.Pixel |= pixel.KeepEncoding
	}
	want, scaled := dst.clone(), c.image(between, r.To, true)
	opaque := src // since alpha must not count
	opaque.Pix, opaque.Format = bytes.Clone(src.Pix), from.Straight()
	if alpha := ref.Index("a"); alpha >= 0 && between != pixel.RGBFloat32 {
		for p := range points(src.Bounds()) {
			pixelAt(opaque, p.X, p.Y)[alpha] = 255
		}
	}
	require.NoError(tb, resize.Image(scaled, opaque, first))
	require.NoError(tb, yuv.Encode(want.cropped(), scaled, second))
	require.NoError(tb, resize.Encode(dst.cropped(), src, r.Options))
	require.True(tb, bytes.Equal(want.bytes(), dst.bytes()), "%v to %v, %+v", from, &dst, r)
	return dst.bytes()
}

// cells says how a component's samples lie on the crop.
func (v *canvas) cells(component int) (cells resizeref.Cells) {
	if component > 0 && component < v.components() {
		cells.Shift = image.Pt(bits.TrailingZeros(uint(v.block.X)), bits.TrailingZeros(uint(v.block.Y)))
		cells.Phase = v.Crop.Min.Mod(image.Rectangle{Max: v.block})
	}
	return cells
}

// sampleOf returns the sample that a pixel of a crop has.
func sampleOf(cells resizeref.Cells, p image.Point) image.Point {
	return image.Pt((p.X+cells.Phase.X)>>cells.Shift.X, (p.Y+cells.Phase.Y)>>cells.Shift.Y)
}

// ResizeFrame checks resize.Frame.
func (c *Checker) ResizeFrame(tb testing.TB, to, from yuv.Layout, r Resizing) []byte {
	tb.Helper()
	dst, src := c.canvas(c.RandomCrop(to, r.To)), c.canvas(c.RandomCrop(from, r.From))
	dst.Matrix, dst.Range = src.Matrix, src.Range*yuv.Range(c.Random.IntN(2))
	before := dst.clone()
	require.NoError(tb, resize.Frame(dst.cropped(), src.cropped(), r.Options))

	scaling, slack := r.reference(), 0.02
	if scaling.Clips = dst.bits == 8 && src.bits == 8; scaling.Clips {
		slack = resizeref.RoundedTolerance - 0.6 // the rest is what any sample may be off by
	}
	var scaled [3]resizeref.Plane
	for k := range dst.components() {
		cells := src.cells(k)
		scaling.FromCells, scaling.ToCells = cells, dst.cells(k)
		scaled[k] = scaling.Apply(resizeref.NewPlane(sampleOf(cells, r.From.Sub(image.Pt(1, 1))).Add(image.Pt(1, 1)), func(x, y int) float64 {
			return src.code(k, image.Pt(x<<cells.Shift.X, y<<cells.Shift.Y).Sub(cells.Phase).Add(src.Crop.Min))
		}))
	}
	out, in := NewFormula(yuv.BT601, src.Range, dst.bits), NewFormula(yuv.BT601, src.Range, src.bits)
	return dst.check(tb, bytes.NewBufferString(fmt.Sprintf("%+v of %v", r, &src)), &before, false, func(k int, p image.Point) float64 {
		at := sampleOf(dst.cells(k), p)
		want := out.zero[k] + out.span[k]*(scaled[k][at.Y][at.X]-in.zero[k])/in.span[k]
		return min(max(dst.code(k, p.Add(dst.Crop.Min)), want-slack), want+slack)
	})
}

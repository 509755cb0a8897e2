package frametest

import (
	"bytes"
	"fmt"
	"image"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/internal/testkit/pixelref"
	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/yuv"
)

// Each check returns what was written, so that tiers can be compared.

// options returns those of a call between a frame and an image.
func (c *Checker) options(f pixelref.Format, turn pixelref.Turn) (opts pixel.Option, curve bool) {
	opts = [...]pixel.Option{0, pixel.ApplyCurve, pixel.KeepEncoding}[c.Random.IntN(3)] | Option(turn)
	if !f.SRGB && !f.HoldsLight() {
		opts &^= pixel.ApplyCurve
	}
	return opts, opts&pixel.ApplyCurve != 0
}

func (v *canvas) String() string {
	return fmt.Sprintf("%v of %d×%d %v %v %v", v.Crop, v.Width, v.Height, v.Layout, v.Matrix, v.Range)
}

// Decode checks yuv.Decode.
func (c *Checker) Decode(tb testing.TB, to pixel.Format, crop Crop) []byte {
	tb.Helper()
	turn := c.turn()
	src, dst := c.canvas(crop), c.image(to, turnedSize(turn, crop.Rect.Size()), false)
	ref := pixelref.Parse(to.String())
	opts, curve := c.options(ref, turn)
	before := bytes.Clone(dst.Pix)
	require.NoError(tb, yuv.Decode(dst, src.cropped(), opts))
	formula := NewFormula(src.Matrix, src.Range, src.bits)
	checkImage(tb, &src, dst, before, curve, func(p image.Point) [3]float64 {
		at := image.Pt(turn.Source(p.X, p.Y, dst.Width, dst.Height)).Add(src.Crop.Min)
		rgb := formula.RGB(src.code(0, at), src.code(1, at), src.code(2, at))
		for i := 0; i < len(rgb) && curve && !ref.SRGB; i++ {
			rgb[i] = pixelref.ToLinear(rgb[i])
		}
		return rgb
	})
	return bytes.Clone(dst.Pix)
}

// checkImage requires opaque pixels near the given colours, and padding as before.
func checkImage(tb testing.TB, from fmt.Stringer, m pixel.Image, before []byte, curve bool, colours func(image.Point) [3]float64) {
	tb.Helper()
	const slack = 1e-6 // of arithmetic in float32
	ref := pixelref.Parse(m.Format.String())
	for p := range points(m.Bounds()) {
		rgb, got := colours(p), pixelAt(m, p.X, p.Y)
		for i, field := range ref.Fields {
			want := [...]float64{rgb[0], rgb[1], rgb[2], 1, luma(rgb), luma(rgb), rgb[0], 0, 0, 0}[strings.IndexByte("rgbalidsxe", field.Letter)]
			var ok bool
			switch code := ref.Code(got, i); {
			case field.Letter == 'e':
				continue
			case field.Letter == 'x':
				ok = uint64(code) == 1<<field.Bits-1
			case field.Letter == 'a' || field.Letter == 's':
				ok = code == field.Encode(want)
			case field.Kind == "mantissa":
				ok = math.Abs(ref.Value(got, i, false)-want) <= 0.002
			case field.Kind == "ufloat" || field.Bits == 24 || curve && ref.SRGB:
				ok = field.Near(code, want-slack, want+slack, curve && ref.SRGB)
			default:
				ok = field.Near(code, want, want, false)
			}
			if !ok {
				tb.Fatalf("%v to %v: pixel %v is %x, but %c should be %v", from, m.Format, p, got, field.Letter, want)
			}
		}
		copy(before[p.Y*m.RowPitch+p.X*ref.Size:], got)
	}
	require.True(tb, bytes.Equal(before, m.Pix), "%v to %v wrote padding", from, m.Format)
}

// Encode checks yuv.Encode.
func (c *Checker) Encode(tb testing.TB, crop Crop, from pixel.Format) []byte {
	tb.Helper()
	turn := c.turn()
	dst, src := c.canvas(crop), c.image(from, turnedSize(turn, crop.Rect.Size()), false)
	ref := pixelref.Parse(from.String())
	opts, curve := c.options(ref, turn)
	before := dst.clone()
	require.NoError(tb, yuv.Encode(dst.cropped(), src, opts))
	formula := NewFormula(dst.Matrix, dst.Range, dst.bits)
	return dst.check(tb, from, &before, false, func(component int, p image.Point) float64 {
		x, y := turn.Source(p.X, p.Y, crop.Rect.Dx(), crop.Rect.Dy())
		rgba := ref.Read(pixelAt(src, x, y), curve)
		for i := 0; i < 3 && curve && !ref.SRGB; i++ {
			rgba[i] = pixelref.FromLinear(rgba[i])
		}
		return formula.Codes(rgba[0], rgba[1], rgba[2])[component]
	})
}

// Convert checks yuv.Convert, for crops of one size. If the check transposes, so is from.
func (c *Checker) Convert(tb testing.TB, to, from Crop) []byte {
	tb.Helper()
	from.Rect.Max = from.Rect.Min.Add(turnedSize(c.Turn, from.Rect.Size()))
	dst, src := c.canvas(to), c.canvas(from)
	levels := src.Range * yuv.Range(c.Random.IntN(2))
	dst.Matrix, dst.Range = src.Matrix*yuv.Matrix(c.Random.IntN(2)), levels
	if src.Range = levels; c.Random.IntN(2) == 0 {
		*[...]*yuv.Range{&dst.Range, &src.Range}[c.Random.IntN(2)] = 0
	}
	before := dst.clone()
	require.NoError(tb, yuv.Convert(dst.cropped(), src.cropped(), Option(c.Turn)))
	out, in := NewFormula(yuv.BT601, levels, dst.bits), NewFormula(yuv.BT601, levels, src.bits)
	alike := dst.bits == src.bits && dst.spare == src.spare
	return dst.check(tb, &src, &before, alike, func(k int, p image.Point) float64 {
		p = image.Pt(c.Turn.Source(p.X, p.Y, to.Rect.Dx(), to.Rect.Dy()))
		return out.zero[k] + out.span[k]*(src.code(k, p.Add(src.Crop.Min))-in.zero[k])/in.span[k]
	})
}

// check requires each sample of the crop to be near the mean of the codes of
// its pixels, and every other byte to be as before. Spare bits must be zero,
// unless the source's words may have been copied.
func (v *canvas) check(tb testing.TB, from fmt.Stringer, before *canvas, copied bool, code func(component int, inCrop image.Point) float64) []byte {
	tb.Helper()
	const tolerance = 0.6
	for at := range points(v.Crop) {
		for component := range v.components() {
			covered := v.covered(component, at)
			if covered.Min != at {
				continue
			}
			var sum float64
			for p := range points(covered) {
				sum += code(component, p.Sub(v.Crop.Min))
			}
			want := min(max(sum/float64(covered.Dx()*covered.Dy()), 0), float64(int(1)<<v.bits-1))
			if got := v.code(component, at); !(math.Abs(got-want) <= tolerance) {
				tb.Fatalf("%v to %v: %c at %v is %v, not %v", from, v, "YUV"[component], at, got, want)
			}
			if word := v.word(component, at); !copied && word != int(v.code(component, at))<<v.spare {
				tb.Fatalf("%v to %v: %c at %v is %#x, with spare bits set", from, v, "YUV"[component], at, word)
			}
			copy(before.sample(component, at), v.sample(component, at))
		}
		if packed := len(v.planes[0]) == 4; packed && at.X == v.Width-1 && v.Width%2 == 1 {
			copy(before.sample(0, at.Add(image.Pt(1, 0))), v.sample(0, at))
		}
	}
	require.True(tb, bytes.Equal(before.bytes(), v.bytes()), "%v to %v: bytes outside the crop are wrong", from, v)
	return v.bytes()
}

package pixel_test

import (
	"flag"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/internal/testkit/pixelref"
	"github.com/bufcast/bufcast/pixel"
)

// checkPair requires that the pair is refused if and only if the reference
// refuses it, and reports whether it was checked.
func checkPair(t *testing.T, to, from pixel.Format, opt pixel.Option, src []byte) bool {
	t.Helper()
	want, refusal := pixelref.New(reference(to), reference(from), curveOf(opt))
	c, err := pixel.NewConverter(to, from, opt)
	require.Equal(t, refusal == nil, err == nil, "%s to %s: %v, %v", from, to, refusal, err)
	if err == nil {
		checkTiers(t, c, want, src)
	}
	return err == nil
}

func withPremultiplied() []pixel.Format {
	all := slices.Clone(formats)
	for _, f := range formats {
		if f.Premultiplied() != f {
			all = append(all, f.Premultiplied())
		}
	}
	return all
}

func TestEveryPairOnEveryTier(t *testing.T) {
	all, r, checked := withPremultiplied(), seeded(), 0
	for _, from := range all {
		src := reference(from).Samples(r, 131)
		for _, to := range all {
			opts := []pixel.Option{0, pixel.ApplyCurve}
			if to.IsSRGB() || from.IsSRGB() {
				opts = append(opts, pixel.KeepEncoding)
			}
			for _, opt := range opts {
				if r.IntN(thin(40)) == 0 && checkPair(t, to, from, opt, src) {
					checked++
				}
			}
		}
	}
	t.Logf("checked %d conversions", checked)
	require.Greater(t, checked, 15000/thin(40))
}

// everyCode returns pixels in which each field of up to 16 bits takes every
// code, and a wider one 65536 codes. The fields are out of step.
func everyCode(f pixel.Format) []byte {
	layout, r, bits := reference(f), seeded(), 0
	for _, field := range layout.Fields {
		bits = max(bits, min(field.Bits, 16))
	}
	if layout.Kind == "mantissa" {
		bits = 14
	}
	pix := make([]byte, layout.Size<<bits)
	for n := range uint32(1) << bits {
		for i, field := range layout.Fields {
			code := n*uint32(2*i+1) + uint32(77*i)
			if field.Letter == 'e' {
				code = n >> 9
			} else if field.Bits > 16 {
				code = r.Uint32()
			}
			layout.SetCode(pix[int(n)*layout.Size:], i, code)
		}
	}
	return pix
}

// Fields convert one by one, so these stand for all formats as destinations.
var ofEveryType = []pixel.Format{
	pixel.RUnorm8, pixel.RUnorm16, pixel.RSnorm8, pixel.RSnorm16, pixel.RSint8, pixel.RSint16, pixel.RSint32,
	pixel.RUint8, pixel.RUint16, pixel.RUint32, pixel.RFloat16, pixel.RFloat32, pixel.SRGBAUnorm8, pixel.D24S8Unorm,
	pixel.B5G6R5Unorm, pixel.B4G4R4A4Unorm, pixel.B5G5R5A1Unorm, pixel.R10G10B10A2Unorm, pixel.R11G11B10Ufloat, pixel.R9G9B9E5Ufloat,
}

// An intensity reaches every field of the destination.
var ofEveryWideType = []pixel.Format{
	pixel.IntensityUnorm16, pixel.IntensitySnorm16, pixel.IntensityFloat16, pixel.RSint16, pixel.RUint16, pixel.R9G9B9E5Ufloat,
}

var everyTarget = flag.Bool("every-target", false, "convert every code of 16-bit formats to every format")

func TestEveryCodeOfEveryField(t *testing.T) {
	r := seeded()
	for _, from := range formats {
		targets := formats
		switch bits := from.Channels()[0].Bits; {
		case *everyTarget:
		case slices.Contains(ofEveryWideType, from):
			targets = ofEveryType
		case bits == 32 && from != pixel.D32S8X24Float:
			targets = nil
		case bits > 11 || from == pixel.S8D24Unorm:
			targets = []pixel.Format{pixel.RGBAFloat32}
		}
		var src []byte
		for _, to := range targets {
			if r.IntN(thin(100)) != 0 {
				continue
			}
			if src == nil {
				src = everyCode(from)
			}
			checkPair(t, to, from, defaultCurve(to, from), src)
		}
	}
}

// TestFloatsAroundEveryRoundingEdge tries the floats at and beside the midpoint
// of each two neighbouring codes.
func TestFloatsAroundEveryRoundingEdge(t *testing.T) {
	for _, to := range ofEveryType {
		t.Run(to.String(), func(t *testing.T) {
			layout, source := reference(to), reference(pixel.RFloat32)
			var src []byte
			for _, field := range layout.Fields {
				step := uint64(1)<<max(field.Bits-16, 0) | 1
				for code := uint64(0); code < 1<<field.Bits && field.Kind != "mantissa"; code += step * uint64(thin(61)) {
					middle := (field.Decode(uint32(code)) + field.Decode(uint32(code+1))) / 2
					if to.IsSRGB() && field.Letter != 'a' {
						middle = math.Pow((middle+0.055)/1.055, 2.4)
						if code < 10 {
							middle = (float64(code) + 0.5) / 255 / 12.92
						}
					}
					for near := range uint32(3) {
						src = append(src, 0, 0, 0, 0)
						source.SetCode(src[len(src)-4:], 0, math.Float32bits(float32(middle))+near-1)
					}
				}
			}
			require.True(t, checkPair(t, to, pixel.IntensityFloat32, 0, src))
		})
	}
}

func TestEveryColourAndAlphaOfEightBits(t *testing.T) {
	var src []byte
	for n := 0; n < 1<<16; n += thin(17) {
		src = append(src, byte(n), byte(n), ^byte(n), byte(n>>8))
	}
	for _, f := range []pixel.Format{pixel.RGBAUnorm8, pixel.BGRAUnorm8, pixel.ARGBUnorm8, pixel.SRGBAUnorm8} {
		t.Run(f.String(), func(t *testing.T) {
			opt := defaultCurve(f, f)
			require.True(t, checkPair(t, f.Premultiplied(), pixel.RGBAUnorm8, opt, src))
			require.True(t, checkPair(t, f, pixel.RGBAUnorm8.Premultiplied(), opt, src))
			require.True(t, checkPair(t, pixel.LuminanceUnorm8, f, opt, src))
		})
	}
}

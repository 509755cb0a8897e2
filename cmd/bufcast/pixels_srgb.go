package main

import (
	"errors"
	"fmt"

	"github.com/bufcast/bufcast/internal/pixelplan"
	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/yuv"
)

// placeCurve turns --srgb into the option of the conversion, or else says that
// the curve is for the PNG's writer to apply. It refuses an --srgb without effect.
func (p *pixelsCommand) placeCurve(to, from frameFormat) (option pixel.Option, inPNG bool, err error) {
	fromPicture, anyPicture := !p.From.isRaw(), !p.From.isRaw() || p.writesPNG()
	switch {
	case p.SRGB == "" && !fromPicture:
		return 0, false, nil
	case p.SRGB != "apply" && anyPicture:
		return pixel.KeepEncoding, false, nil
	case (fromPicture || from.packed.IsSRGB()) && to.packed.IsSRGB() && p.SRGB == "apply", fromPicture && !p.To.isRaw():
		return 0, false, errors.New("--srgb apply changes nothing, since both sides are sRGB: leave it out")
	case p.writesPNG() && !fromPicture && hasLinearColour(from) && hasLinearColour(to) && (isFloat(to.packed) || !isFloat(from.packed)):
		return 0, true, nil
	case hasCurve(to, from) && p.SRGB == "apply":
		return pixel.ApplyCurve, false, nil
	case hasCurve(to, from):
		return pixel.KeepEncoding, false, nil
	case fromPicture:
		return 0, false, fmt.Errorf("--srgb apply takes a 16-bit picture to floats only, not to %s: give --to a float format, or use --srgb keep", to)
	}
	return 0, false, fmt.Errorf("--srgb %s has no meaning from %s to %s, since neither side is known to be sRGB: leave it out, "+
		"or name the sRGB side as such, as in srgba_unorm8", p.SRGB, from, to)
}

// hasCurve reports whether the library can tell which side of a pair is sRGB.
// A pair that it refuses for another reason is left to the conversion.
func hasCurve(to, from frameFormat) bool {
	var err error
	switch packed := max(to.packed, from.packed); {
	case packed == 0:
		return false
	case to.yuv != 0 || from.yuv != 0:
		frame := yuv.Frame{Layout: max(to.yuv, from.yuv), Matrix: yuv.BT709, Range: yuv.Limited}
		err = yuv.Decode(pixel.Image{Format: packed}, frame, pixel.ApplyCurve)
	default:
		_, err = pixel.NewConverter(to.packed, from.packed, pixel.ApplyCurve)
	}
	_, unknown := errors.AsType[*pixelplan.NoCurveError](err)
	return !unknown
}

// hasLinearColour reports whether f can be the linear side of a PNG.
func hasLinearColour(f frameFormat) bool {
	return f.packed != 0 && !f.packed.IsSRGB() && !isAlphaOnly(f.packed)
}

func isAlphaOnly(f pixel.Format) bool { return len(f.Channels()) == 1 && f.Channels()[0].Name == "A" }

func isFloat(f pixel.Format) bool {
	kind := f.Channels()[0].Kind
	return kind == pixel.Float || kind == pixel.Ufloat || kind == pixel.Mantissa
}

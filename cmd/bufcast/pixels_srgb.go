package main

import (
	"errors"
	"fmt"

	"github.com/bufcast/bufcast/internal/pixelplan"
	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/yuv"
)

// curvePlace says who applies sRGB's curve, if anyone does.
type curvePlace struct {
	option pixel.Option // of the conversion
	inPNG  bool         // the conversion gives linear light, and the PNG's writer applies the curve
}

// placeCurve refuses an --srgb without effect, and the lack of one where there is a choice.
func (p *pixelsCommand) placeCurve(to, from frameFormat) (curvePlace, error) {
	applies, fromPicture, toPNG := p.SRGB == "apply", from.file.isPicture(), to.file == pngFile
	switch {
	case p.SRGB == "" && !fromPicture:
		return curvePlace{}, checkNoChoice(to.packed, from.packed)
	case !applies && (fromPicture || toPNG):
		return curvePlace{option: pixel.KeepEncoding}, nil
	case applies && (fromPicture || from.packed.IsSRGB()) && to.packed.IsSRGB(), fromPicture && toPNG && !p.To.namesPixels():
		return curvePlace{}, errors.New("--srgb apply changes nothing, since both sides are sRGB: leave it out")
	case toPNG && !fromPicture && hasLinearColour(from) && hasLinearColour(to) && (isFloat(to.packed) || !isFloat(from.packed)):
		return curvePlace{inPNG: true}, nil
	case hasCurve(to, from) && applies:
		return curvePlace{option: pixel.ApplyCurve}, nil
	case hasCurve(to, from):
		return curvePlace{option: pixel.KeepEncoding}, nil
	case fromPicture:
		return curvePlace{}, fmt.Errorf("--srgb apply takes a 16-bit picture to floats only, not to %s: give --to a float format, or use --srgb keep", to)
	}
	return curvePlace{}, fmt.Errorf("--srgb %s has no meaning from %s to %s, since neither side is known to be sRGB: leave it out, "+
		"or name the sRGB side as such, as in srgba_unorm8", p.SRGB, from, to)
}

// checkNoChoice words with flags what the library would say of a pair that has no default.
func checkNoChoice(to, from pixel.Format) error {
	_, byDefault := pixel.NewConverter(to, from)
	_, ifKept := pixel.NewConverter(to, from, pixel.KeepEncoding)
	if byDefault != nil && ifKept == nil {
		return fmt.Errorf("%s to %s needs a choice: --srgb keep copies the codes, and --srgb apply converts between sRGB and linear light", from, to)
	}
	return nil
}

// sourceIsLinear reports whether the curve is applied to the values of an image on their way out.
func (c curvePlace) sourceIsLinear(to, from frameFormat) bool {
	switch c.option {
	case pixel.ApplyCurve:
		return !from.packed.IsSRGB() && (to.packed.IsSRGB() || isFloat(from.packed))
	case pixel.KeepEncoding:
		return false
	}
	return c.inPNG || to.packed.IsSRGB() && isFloat(from.packed)
}

// hasCurve reports whether the library can tell which side of a pair is sRGB.
// A pair that it refuses for another reason is left to the conversion.
func hasCurve(to, from frameFormat) bool {
	var err error
	switch packed := max(to.packed, from.packed); {
	case packed == 0:
		return false
	case to.isYUV() || from.isYUV():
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

package resize

import (
	"encoding/binary"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/pixelfmt"
	"github.com/bufcast/bufcast/internal/pixelplan"
	"github.com/bufcast/bufcast/pixel"
)

const rgbFloat = pixelfmt.Format(pixel.RGBFloat32)

// floatFormat returns the format that has the channels of l in float32. Beside
// colour, it has alpha only if that is kept.
func floatFormat(l *pixelfmt.Layout, keepsAlpha bool) pixelfmt.Format {
	f := pixel.AFloat32
	switch {
	case l.Has(pixelfmt.Blue) && keepsAlpha:
		f = pixel.RGBAFloat32
	case l.Has(pixelfmt.Blue):
		f = pixel.RGBFloat32
	case l.Has(pixelfmt.Green):
		f = pixel.RGFloat32
	case l.Has(pixelfmt.Red) && keepsAlpha:
		f = pixel.RAFloat32
	case l.Has(pixelfmt.Red):
		f = pixel.RFloat32
	case l.Has(pixelfmt.Luminance):
		f = pixel.LuminanceFloat32
	case l.Has(pixelfmt.Intensity):
		f = pixel.IntensityFloat32
	case l.Has(pixelfmt.Depth):
		f = pixel.DepthFloat32
	}
	return pixelfmt.Format(f)
}

func hasColour(l *pixelfmt.Layout) bool {
	return l.Has(pixelfmt.Red) || l.Has(pixelfmt.Luminance) || l.Has(pixelfmt.Intensity)
}

func hasColourAndAlpha(l *pixelfmt.Layout) bool { return l.Has(pixelfmt.Red) && l.Has(pixelfmt.Alpha) }

// holdsUnlabelledCodes reports whether l has normalized colours, and does not say that they are sRGB.
func holdsUnlabelledCodes(l *pixelfmt.Layout) bool {
	return hasColour(l) && l.IsNormalized() && !l.SRGB
}

// isCurved reports whether pixel.Convert takes l for sRGB, unless told to keep the encoding.
func isCurved(l, other *pixelfmt.Layout, curve pixelplan.Curve) bool {
	return l.SRGB || curve == pixelplan.ApplyCurve && !other.SRGB && l.IsNormalized()
}

// isOpaque reports whether the source is bytes, and every alpha in it is 255. Such a
// picture needs no weighting, and so no floats.
func isOpaque(w *engine.Work, f pixelfmt.Format) bool {
	if !pixelplan.HoldsBytes(f) {
		return false
	}
	l, rows := f.Layout(), &w.Src[0]
	alpha, le := int(l.Find(pixelfmt.Alpha)-pixelfmt.X), binary.LittleEndian
	var alphas uint64
	for at := alpha; at < 8; at += l.Size {
		alphas |= 0xff << (8 * at)
	}
	for y := range w.SourceHeight {
		row, all := rows.Bytes[y*rows.Pitch:][:w.SourceWidth*l.Size], alphas
		for ; len(row) >= 64; row = row[64:] {
			all &= le.Uint64(row) & le.Uint64(row[8:]) & le.Uint64(row[16:]) & le.Uint64(row[24:]) &
				le.Uint64(row[32:]) & le.Uint64(row[40:]) & le.Uint64(row[48:]) & le.Uint64(row[56:])
		}
		for at := alpha; at < len(row); at += l.Size {
			if row[at] != 0xff {
				return false
			}
		}
		if all != alphas {
			return false
		}
	}
	return true
}

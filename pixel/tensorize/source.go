package tensorize

import (
	"image"
	"image/color"
	"slices"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
	"github.com/bufcast/bufcast/internal/pixelfmt"
	"github.com/bufcast/bufcast/internal/pixelplan"
	"github.com/bufcast/bufcast/pixel"
)

const (
	rgb8      = pixelfmt.Format(pixel.RGBUnorm8)
	rgba8     = pixelfmt.Format(pixel.RGBAUnorm8)
	grayFloat = pixelfmt.Format(pixel.LuminanceFloat32)
	rgbFloat  = pixelfmt.Format(pixel.RGBFloat32)
	rgbaFloat = pixelfmt.Format(pixel.RGBAFloat32)
)

// source is an image or a frame that has been checked.
type source struct {
	// Work has no destination, and for an image no plan.
	engine.Work
	input
}

// input says what the pixels of a source mean.
type input struct {
	format     pixelfmt.Format // of an image, or that a frame is decoded to
	background color.RGBA      // zero if alpha is to be dropped, or there is none
	// bounded says that colours lie between black and white, so a filter's overshoot is cut.
	bounded bool
}

func inputOf(f pixelfmt.Format, background color.RGBA) input {
	in := input{format: f, bounded: f.Layout().Kind == pixelfmt.Unorm}
	if f.Layout().Has(pixelfmt.Alpha) || f.Layout().Has(pixelfmt.Intensity) {
		in.background = background
	}
	return in
}

func (s *source) size() image.Point { return image.Pt(s.Width, s.Height) }

// isDirect reports whether read gives the source's own pixels.
func (s *source) isDirect() bool { return s.Plan == nil && s.Routine == nil }

// read returns the pixels inside r, in scratch unless the source is direct.
func (s *source) read(scratch []byte, r image.Rectangle) engine.Plane {
	if s.isDirect() {
		rows := &s.Src[0]
		return engine.Plane{Bytes: rows.Bytes[rows.Offset(r.Min.X, r.Min.Y, 0, 8*s.format.Layout().Size):], Pitch: rows.Pitch}
	}
	return s.Read(scratch, engine.Piece{X: r.Min.X, Y: r.Min.Y, Width: r.Dx(), Height: r.Dy()})
}

func (in *input) hasBackground() bool { return in.background.A != 0 }

// needsLuma reports whether a gray is mixed from R, G and B, and is not R itself.
func (in *input) needsLuma() bool { return in.format.Layout().Has(pixelfmt.Blue) || in.hasBackground() }

func (in *input) holdsBytes() bool { return pixelplan.HoldsBytes(in.format) }

// workingFormat returns the format in which the resampler takes the pixels. It is their
// own if a byte holds each of R, G and B, and else one that they reach in few steps.
func (in *input) workingFormat() pixelfmt.Format {
	l := in.format.Layout()
	switch {
	case in.holdsBytes() && (in.hasBackground() || slices.Max(l.Swizzle[:3]) > pixelfmt.W):
		return rgba8
	case in.holdsBytes():
		return in.format
	case in.hasBackground():
		return rgbFloat
	case l.Has(pixelfmt.Luminance):
		return grayFloat
	case len(l.Fields()) == 4:
		return rgbaFloat
	}
	return rgbFloat
}

// positions returns the place of each of R, G and B in a working format.
func positions(f pixelfmt.Format) (rgb [3]int) {
	for i := range rgb {
		rgb[i] = int(f.Layout().Swizzle[i] - pixelfmt.X)
	}
	return rgb
}

// planWorking adds the source, and returns its pixels in the working format.
func (in *input) planWorking(p *engine.Plan) engine.Buffer {
	if !in.holdsBytes() && in.hasBackground() {
		return p.Merge(32, in.planFloatColours(p)...)
	}
	pixels := pixelplan.ConvertColours(p, p.Source(8*in.format.Layout().Size), in.workingFormat(), in.format)
	if in.hasBackground() {
		pixels = p.Apply(kernel.OverBackground(in.backgroundCodes(), in.format.IsPremultiplied()), pixels)
	}
	return pixels
}

// planFloatColours adds the source, and returns planes of R, G and B in which 1 is white.
func (in *input) planFloatColours(p *engine.Plan) []engine.Buffer {
	rgba := pixelplan.Decode(p, p.Source(8*in.format.Layout().Size), in.format, false)
	rgb, alpha := rgba[:3], rgba[3]
	if !in.hasBackground() {
		return rgb
	}
	for i, code := range in.backgroundCodes() {
		if !in.format.IsPremultiplied() {
			rgb[i] = p.Apply(kernel.MultiplyAlpha(), rgb[i], alpha)
		}
		// The background's two terms come first, so they cancel exactly in an opaque pixel.
		background := float64(code) / 255
		rgb[i] = p.Apply(kernel.MixColours([3]float64{-background, 1, 0}, background), alpha, rgb[i], alpha)
	}
	return rgb
}

func (in *input) backgroundCodes() [3]uint8 {
	return [3]uint8{in.background.R, in.background.G, in.background.B}
}

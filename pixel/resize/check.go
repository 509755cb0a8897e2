package resize

import (
	"cmp"
	"fmt"

	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/orient"
	"github.com/bufcast/bufcast/internal/pixelfmt"
	"github.com/bufcast/bufcast/internal/pixelplan"
	"github.com/bufcast/bufcast/internal/resample"
	"github.com/bufcast/bufcast/internal/yuvfmt"
	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/yuv"
)

var (
	pixelChecks = pixel.Checks(engine.Internal{})
	yuvChecks   = yuv.Checks(engine.Internal{})

	tier = asm.Best() // only tests change it
)

// Checks is for the other packages of this module. Programs cannot call it.
func Checks(engine.Internal) checks { return checks{} } //nolint:revive // unexported, so that its methods are not part of the API

// checks makes the work of the functions with the same names.
type checks struct{}

// check returns the scaling that o asks for, without its size, and the choice about sRGB.
func (o Options) check() (resample.Scaling, pixelplan.Curve, error) {
	curve, turn, err := pixelplan.JoinOptions([]pixel.Option{o.Pixel})
	if o.Filter > Nearest {
		err = fmt.Errorf("%s is not a filter: set Bicubic, Bilinear, Box, Lanczos or Nearest", o.Filter)
	}
	return resample.Scaling{Filter: resample.Filter(o.Filter), Turn: turn, Tier: tier}, curve, err
}

// keepsSize reports whether there is nothing to scale.
func keepsSize(turn orient.Orientation, dstWidth, dstHeight, srcWidth, srcHeight int) bool {
	width, height := turn.Size(srcWidth, srcHeight)
	return width == dstWidth && height == dstHeight
}

func (checks) Image(dst, src *pixel.Image, o Options) (engine.Work, error) {
	scaling, curve, err := o.check()
	r := pictureRequest{scaling: scaling, to: pixelfmt.Format(dst.Format), from: pixelfmt.Format(src.Format)}
	to, from := r.to.Layout(), r.from.Layout()
	if curve == pixelplan.ApplyCurve && holdsUnlabelledCodes(to) && holdsUnlabelledCodes(from) {
		r.toCurve, r.fromCurve, o.Pixel = true, true, o.Pixel&^pixel.ApplyCurve
	} else if curve != pixelplan.KeepEncoding {
		r.toCurve, r.fromCurve = isCurved(to, from, curve), isCurved(from, to, curve)
	}
	plain := plainConversion{dst.Format, src.Format, o.Pixel}.converter()
	if err == nil && plain.err == nil && keepsSize(scaling.Turn, dst.Width, dst.Height, src.Width, src.Height) {
		return pixelChecks.Convert(plain.Converter, *dst, *src)
	}
	w := engine.Work{Dst: imageMemory(dst), Src: imageMemory(src)}
	refusal := describe(&w, imageSurface(dst), imageSurface(src))
	if err := cmp.Or(err, refusal, plain.err); err != nil {
		return w, err
	}
	if o.Filter == Nearest {
		w.Routine = engine.Cached(verbatimRequest{scaling, r.to, r.from, plain.curve}, verbatimRequest.build)
		return w, nil
	}
	if err := cmp.Or(checkFiltered(from, to), checkFiltered(to, from)); err != nil {
		return w, err
	}
	r.keepsAlpha = hasColourAndAlpha(from) && to.Has(pixelfmt.Alpha)
	r.weighs = r.keepsAlpha && !r.from.IsPremultiplied() && !isOpaque(&w, r.from)
	r.halves = halves(&w, &scaling)
	w.Routine = engine.Cached(r, pictureRequest.build)
	return w, nil
}

// checkFiltered refuses a format whose samples have no meaningful mean.
func checkFiltered(l, other *pixelfmt.Layout) error {
	switch {
	case l.Has(pixelfmt.Stencil) && other.Has(pixelfmt.Stencil):
		return fmt.Errorf("the stencil of %s cannot be filtered: use Nearest", l.Name)
	case l.IsInteger():
		return fmt.Errorf("%s holds integers, which are not filtered: use Nearest, or relabel the image with the normalized format meant", l.Name)
	}
	return nil
}

// plainConversion is the conversion without scaling. It says which pairs of formats are allowed.
type plainConversion struct {
	to, from pixel.Format
	options  pixel.Option
}

type plainConverter struct {
	*pixel.Converter
	curve pixelplan.Curve
	err   error
}

func (c plainConversion) converter() *plainConverter {
	return engine.Cached(c, func(c plainConversion) *plainConverter {
		converter, err := pixel.NewConverter(c.to, c.from, c.options)
		return &plainConverter{converter, pixelplan.Curve(c.options & (pixel.ApplyCurve | pixel.KeepEncoding)), err}
	})
}

func (checks) Frame(dst, src *yuv.Frame, o Options) (engine.Work, error) {
	scaling, curve, err := o.check()
	if err == nil && keepsSize(scaling.Turn, dst.Width, dst.Height, src.Width, src.Height) {
		return yuvChecks.Convert(dst, src, o.Pixel)
	}
	w := engine.Work{Dst: frameMemory(dst), Src: frameMemory(src)}
	refusal := describe(&w, frameSurface(dst, true), frameSurface(src, false))
	dstBits, srcBits, mismatch := yuvChecks.Pair(dst, src, pixel.Option(curve))
	if err := cmp.Or(err, refusal, mismatch); err != nil {
		return w, err
	}
	w.Routine = engine.Cached(frameRequest{
		scaling: scaling, to: newFrameSide(dst, dstBits), from: newFrameSide(src, srcBits), levels: cmp.Or(dst.Range, src.Range),
		halves: halves(&w, &scaling), evenSize: w.Width%2 == 0 && w.Height%2 == 0, spareLuma: yuvChecks.HasSpareLuma(dst),
	}, frameRequest.build)
	return w, nil
}

func (checks) Decode(dst *pixel.Image, src *yuv.Frame, o Options) (engine.Work, error) {
	scaling, curve, err := o.check()
	if err == nil && keepsSize(scaling.Turn, dst.Width, dst.Height, src.Width, src.Height) {
		return yuvChecks.Decode(dst, src, []pixel.Option{o.withoutRoundTrip(dst.Format)})
	}
	r := pictureRequest{scaling: scaling, to: pixelfmt.Format(dst.Format).Straight(), from: rgbFloat, toCurve: curve == pixelplan.ApplyCurve}
	w := engine.Work{Dst: imageMemory(dst), Src: frameMemory(src)}
	refusal := describe(&w, imageSurface(dst), frameSurface(src, false))
	if err := cmp.Or(err, refusal, checkBesideFrame(dst, src, curve)); err != nil {
		return w, err
	}
	to := r.to.Layout()
	if pixelplan.HoldsBytes(r.to) && !r.toCurve {
		r.from = r.to
	}
	r.decoder, err = yuvChecks.Coder(src, r.from, r.toCurve && !to.SRGB, false)
	if err == nil {
		r.toCurve = r.toCurve && to.IsNormalized()
		w.Routine = engine.Cached(r, pictureRequest.build)
	}
	return w, err
}

func (checks) Encode(dst *yuv.Frame, src *pixel.Image, o Options) (engine.Work, error) {
	scaling, curve, err := o.check()
	if err == nil && keepsSize(scaling.Turn, dst.Width, dst.Height, src.Width, src.Height) {
		return yuvChecks.Encode(dst, src, []pixel.Option{o.withoutRoundTrip(src.Format)})
	}
	w := engine.Work{Dst: frameMemory(dst), Src: imageMemory(src)}
	refusal := describe(&w, frameSurface(dst, true), imageSurface(src))
	if err := cmp.Or(err, refusal, checkBesideFrame(src, dst, curve)); err != nil {
		return w, err
	}
	scaling.CutPhase = dst.Phase()
	r := pictureRequest{scaling: scaling, from: pixelfmt.Format(src.Format).Straight(), halves: halves(&w, &scaling)}
	from, applies := r.from.Layout(), curve == pixelplan.ApplyCurve
	r.to, r.fromCurve = r.from, applies && from.IsNormalized()
	if applies || !pixelplan.HoldsBytes(r.from) || yuvfmt.Of(dst.Layout).Bits > 8 {
		r.to = floatFormat(from, false)
	}
	r.encoder, err = yuvChecks.Coder(dst, r.to, applies && !from.SRGB, true)
	if err == nil {
		w.Routine = engine.Cached(r, pictureRequest.build)
	}
	return w, err
}

// checkBesideFrame refuses an image that has no colours to exchange with a frame.
func checkBesideFrame(m *pixel.Image, f *yuv.Frame, curve pixelplan.Curve) error {
	switch l := pixelfmt.Format(m.Format).Layout(); {
	case l.IsInteger():
		return fmt.Errorf("%s holds integers, which have no scale of colour: relabel the image with the normalized format meant", m.Format)
	case curve == pixelplan.ApplyCurve && !hasColour(l):
		return &pixelplan.NoCurveError{Formats: [2]string{l.Name, f.Layout.String()}}
	}
	return nil
}

// withoutRoundTrip returns the options for a plain conversion between a frame and an
// image. Where ApplyCurve takes both for sRGB, it has nothing to do there.
func (o Options) withoutRoundTrip(f pixel.Format) pixel.Option {
	if holdsUnlabelledCodes(pixelfmt.Format(f).Layout()) {
		return o.Pixel &^ pixel.ApplyCurve
	}
	return o.Pixel
}

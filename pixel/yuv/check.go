package yuv

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/grid"
	"github.com/bufcast/bufcast/internal/orient"
	"github.com/bufcast/bufcast/internal/pixelfmt"
	"github.com/bufcast/bufcast/internal/pixelplan"
	"github.com/bufcast/bufcast/internal/turn"
	"github.com/bufcast/bufcast/pixel"
)

// Checks is for the other packages of this module. Programs cannot call it.
func Checks(engine.Internal) checks { return checks{} } //nolint:revive // unexported, so that its methods are not part of the API

// checks makes the work of the functions with the same names.
type checks struct{}

func (checks) Decode(dst *pixel.Image, src *Frame, opts []pixel.Option) (w engine.Work, err error) {
	w.Dst[0].Bytes, w.Src = dst.Pix, src.memory()
	err = checkCoding(&w, src, dst, opts, false)
	return w, err
}

func (checks) Encode(dst *Frame, src *pixel.Image, opts []pixel.Option) (w engine.Work, err error) {
	w.Dst, w.Src[0].Bytes = dst.memory(), src.Pix
	err = checkCoding(&w, dst, src, opts, true)
	return w, err
}

// Reader makes the work of Decode without an image, for [engine.Work.Read]. The format
// must be normalized or float. Each plane ends at its last sample, for tests of overlap.
func (checks) Reader(to pixelfmt.Format, src *Frame) (w engine.Work, err error) {
	var frame surface
	if err := cmp.Or(frame.resolve(src), src.checkStated()); err != nil {
		return w, err
	}
	for i := range frame.Planes {
		w.Src[i].Bytes = src.Planes[i].Pix[:frame.plane[i].Span]
	}
	frame.place(&w, &w.Src, src)
	w.Routine = engine.Cached(coding{siting: frame.siting, request: src.request(to, false)}, newCoder)
	return w, nil
}

func (f *Frame) request(format pixelfmt.Format, curve bool) request {
	return request{tier: tier, layout: f.Layout, matrix: f.Matrix, levels: f.Range, format: format.Straight(), curve: curve}
}

// checkCoding makes w the work between a frame and an image.
func checkCoding(w *engine.Work, f *Frame, m *pixel.Image, opts []pixel.Option, encodes bool) error {
	var frame surface
	var image grid.Grid
	curve, orientation, err := pixelplan.JoinOptions(opts)
	if err := cmp.Or(err, frame.resolve(f), f.checkStated(), pixel.Checks(engine.Internal{}).Picture(m, &image)); err != nil {
		return err
	}
	format, applies := pixelfmt.Format(m.Format), curve == pixelplan.ApplyCurve
	width, height := orientation.Size(f.Width, f.Height)
	switch l := format.Layout(); {
	case m.Width != width || m.Height != height:
		return fmt.Errorf("the image is %d×%d and the frame is %d×%d: %s", m.Width, m.Height, f.Width, f.Height, sizeAdvice(orientation))
	case applies && !l.SRGB && !pixelplan.HoldsLight(l):
		return &pixelplan.NoCurveError{Formats: [2]string{l.Name, f.Layout.String()}}
	}
	for i := range frame.Planes {
		if relate(&frame.plane[i], f.Planes[i].Pix, &image, m.Pix) != grid.Apart {
			return engine.OverlapError("the image overlaps the frame: they must be apart")
		}
	}
	planes, pixels := &w.Src, &w.Dst[0]
	if encodes {
		if err := frame.checkWritable(f); err != nil {
			return err
		}
		if f.Matrix == 0 {
			return errNoMatrix
		}
		planes, pixels = &w.Dst, &w.Src[0]
	}
	frame.place(w, planes, f)
	image.Describe(pixels, orientation == orient.FlipY) // which needs no turning
	turns := orientation&^orient.FlipY != 0
	if turns && !encodes {
		w.Width, w.Height = m.Width, m.Height
		newTurning(orientation, f, frame.siting).decode(w, f.request(format, applies))
		return nil
	}
	w.Routine = engine.Cached(coding{frame.siting, f.request(format, applies), encodes}, newCoder)
	if turns {
		turn.Images{Orientation: orientation, PixelSizes: [engine.MaxPlanes]int{image.PixelSize}, Phase: frame.phase}.Apply(w)
	}
	return nil
}

// sizeAdvice ends the error for sizes that do not fit each other.
func sizeAdvice(o orient.Orientation) string {
	if o.Transposes() {
		return fmt.Sprintf("with %s, the width of each must be the height of the other", pixel.Option(o))
	}
	return "use Sub to crop"
}

func (checks) Convert(dst, src *Frame, opts ...pixel.Option) (w engine.Work, err error) {
	var to, from surface
	curve, orientation, err := pixelplan.JoinOptions(opts)
	if err != nil {
		return w, err
	}
	if err := to.resolve(dst); err != nil {
		return w, fmt.Errorf("destination: %w", err)
	}
	if err := to.checkWritable(dst); err != nil {
		return w, fmt.Errorf("destination: %w", err)
	}
	if err := from.resolve(src); err != nil {
		return w, fmt.Errorf("source: %w", err)
	}
	const wayOut = "to change it, Decode to an image and Encode that"
	switch width, height := orientation.Size(src.Width, src.Height); {
	case dst.Width != width || dst.Height != height:
		return w, fmt.Errorf("the source is %d×%d and the destination is %d×%d: %s", src.Width, src.Height, dst.Width, dst.Height, sizeAdvice(orientation))
	case curve == pixelplan.ApplyCurve:
		return w, errors.New("ApplyCurve does nothing between frames, whose samples keep their encoding: " + wayOut)
	case dst.Matrix != src.Matrix && dst.Matrix != 0 && src.Matrix != 0:
		return w, fmt.Errorf("the source's matrix is %s and the destination's is %s: %s", src.Matrix, dst.Matrix, wayOut)
	case dst.Range != src.Range && dst.Range != 0 && src.Range != 0:
		return w, fmt.Errorf("the source's range is %s and the destination's is %s: %s", src.Range, dst.Range, wayOut)
	}
	c := conversion{to.siting, from.siting, request{tier: tier, layout: dst.Layout, from: src.Layout, levels: cmp.Or(dst.Range, src.Range)}}
	for i := range to.Planes {
		for j := range from.Planes {
			switch relation := relate(&to.plane[i], dst.Planes[i].Pix, &from.plane[j], src.Planes[j].Pix); {
			case relation != grid.Apart && orientation != 0:
				return w, engine.OverlapError("the destination overlaps the source: to be flipped or turned, frames must be apart")
			case relation == grid.Same && c.onlyReorders(i, j):
				w.InPlace = true
			case relation != grid.Apart:
				return w, engine.OverlapError("the destination overlaps the source: they must be apart, or the same planes with their samples in another order")
			}
		}
	}
	w.Dst, w.Src = dst.memory(), src.memory()
	from.place(&w, &w.Src, src)
	to.place(&w, &w.Dst, dst) // last, since its rows decide the cuts
	if orientation == 0 {
		w.Routine = engine.Cached(c, newConverter)
	} else {
		newTurning(orientation, src, from.siting).convert(&w, c)
	}
	return w, nil
}

func relate(a *grid.Grid, aPix []byte, b *grid.Grid, bPix []byte) grid.Relation {
	return grid.Relate(a, b, engine.Distance(aPix, bPix))
}

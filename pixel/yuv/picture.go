package yuv

import (
	"errors"
	"fmt"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/grid"
	"github.com/bufcast/bufcast/internal/pixelfmt"
	"github.com/bufcast/bufcast/internal/pixelplan"
	"github.com/bufcast/bufcast/pixel"
)

// pairing is a frame and an image that have been checked against each other.
type pairing struct {
	surface
	image   region
	flipped bool
	request request
}

func (p *pairing) check(f *Frame, m *pixel.Image, opts []pixel.Option) error {
	curve, flipped, err := pixelplan.JoinOptions(opts)
	if err != nil {
		return err
	}
	if err := p.resolve(f); err != nil {
		return err
	}
	if err := f.checkStated(); err != nil {
		return err
	}
	format := pixelfmt.Format(m.Format)
	if err := p.image.resolveImage(m); err != nil {
		return fmt.Errorf("image: %w", err)
	}
	if err := pixelplan.CheckColours(format); err != nil {
		return err
	}
	switch {
	case m.Width != f.Width || m.Height != f.Height:
		return fmt.Errorf("the image is %d×%d and the frame is %d×%d: use Sub to crop", m.Width, m.Height, f.Width, f.Height)
	case m.Depth > 1:
		return fmt.Errorf("a frame has one slice, and the image has %d: choose one with Slice", m.Depth)
	}
	for i := range p.planes {
		if p.plane[i].relation(&p.image) != grid.Apart {
			return errors.New("the image overlaps the frame: they must be apart")
		}
	}
	applies := curve == pixelplan.ApplyCurve
	if l := format.Layout(); applies && !l.SRGB && !pixelplan.HoldsLight(l) {
		return &pixelplan.NoCurveError{Formats: [2]string{l.Name, f.Layout.String()}}
	}
	p.flipped = flipped
	p.request = request{
		layout: f.Layout, format: format.Straight(), matrix: f.Matrix, levels: f.Range,
		curve: applies,
	}
	return nil
}

func (r *region) resolveImage(m *pixel.Image) error {
	if err := pixelfmt.Format(m.Format).Check(); err != nil {
		return err
	}
	err := r.Resolve(grid.Shape{
		PixelSize: m.Format.Size(), Width: m.Width, Height: m.Height, Depth: m.Depth, RowPitch: m.RowPitch, SlicePitch: m.SlicePitch,
	})
	if err != nil {
		return err
	}
	return r.Holds(len(m.Pix))
}

// pixels is [surface.operand] for the image.
func (p *pairing) pixels(x, y, stride int) engine.Plane {
	m := &p.image
	if p.flipped {
		y, stride = m.Height-1-y, -stride
	}
	return engine.Plane{Bytes: m.pix, Start: m.Offset(y, 0) + x*m.PixelSize, Pitch: stride * m.RowPitch}
}

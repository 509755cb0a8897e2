package yuv

import (
	"errors"
	"fmt"
	"image"
	"slices"
)

// goLayouts is in the order of image.YCbCrSubsampleRatio.
var goLayouts = []Layout{
	image.YCbCrSubsampleRatio444: I444, image.YCbCrSubsampleRatio422: I422, image.YCbCrSubsampleRatio420: I420,
	image.YCbCrSubsampleRatio440: ycbcr440, image.YCbCrSubsampleRatio411: ycbcr411, image.YCbCrSubsampleRatio410: ycbcr410,
}

// View describes the samples of m without copying them, sub-images included.
// The frame starts at (0, 0) and is full-range BT.601, as package image has it.
// A view of 4:4:0, 4:1:1 or 4:1:0 has a layout of its own, which can be read
// but not written.
func View(m *image.YCbCr) (Frame, error) {
	if m == nil {
		return Frame{}, errors.New("the image is nil")
	}
	if uint(m.SubsampleRatio) >= uint(len(goLayouts)) {
		return Frame{}, fmt.Errorf("the image has an unknown subsample ratio, %d", int(m.SubsampleRatio))
	}
	f := Frame{Layout: goLayouts[m.SubsampleRatio], Matrix: BT601, Range: Full}
	if m.Rect.Empty() {
		return f, nil
	}
	d := f.Layout.row()
	var evenX, evenY bool
	f.phase.X, evenX = goPhase(m.Rect.Min.X, m.Rect.Max.X, d.ShiftX)
	f.phase.Y, evenY = goPhase(m.Rect.Min.Y, m.Rect.Max.Y, d.ShiftY)
	if !evenX || !evenY {
		return Frame{}, fmt.Errorf("the image's bounds %v lie on both sides of zero, where Go widens a chroma sample: view each side by itself", m.Rect)
	}
	f.Width, f.Height = m.Rect.Dx(), m.Rect.Dy()
	f.Planes = [3]Plane{{m.Y, m.YStride}, {m.Cb, m.CStride}, {m.Cr, m.CStride}}
	if m.YStride == 0 && f.Height > 1 || m.CStride == 0 && chromaCount(f.Height, f.phase.Y, d.ShiftY) > 1 {
		return Frame{}, errors.New("the image has a stride of 0")
	}
	if err := f.Validate(); err != nil {
		return Frame{}, err
	}
	return f, nil
}

// goPhase follows package image, which divides coordinates toward zero. The
// sample at zero thus covers pixels on both sides, more than any other does.
func goPhase(low, high int, shift uint8) (phase int, even bool) {
	last := 1<<shift - 1
	switch {
	case low >= 0:
		return low & last, true
	case high <= 1:
		return (low + last) & last, true
	}
	return 0, shift == 0
}

// YCbCr returns f as a Go image that shares its samples, ready for jpeg.Encode.
// The frame must have three planes of 8 bits and be full-range BT.601. The image's bounds
// start at [Frame.Phase].
func (f Frame) YCbCr() (*image.YCbCr, error) {
	var s surface
	if err := s.resolve(&f); err != nil {
		return nil, err
	}
	u, v := s.Components[chromaU].Plane, s.Components[chromaV].Plane
	switch {
	case s.Planes != 3 || s.Components[chromaU].Step != 1:
		return nil, fmt.Errorf("image.YCbCr has three planes of bytes side by side, and %s does not: Convert to I420, I422 or I444", f.Layout)
	case f.Matrix != BT601 || f.Range != Full:
		return nil, fmt.Errorf("image.YCbCr is full-range BT.601, but the frame's matrix is %s and its range is %s: state them, or Decode to an image", f.Matrix, f.Range)
	case s.plane[u].RowPitch != s.plane[v].RowPitch:
		return nil, fmt.Errorf("image.YCbCr has one chroma stride, and the frame has %d and %d: Convert to a new frame", s.plane[u].RowPitch, s.plane[v].RowPitch)
	}
	ratio := slices.IndexFunc(goLayouts, func(l Layout) bool {
		return l.row().ShiftX == s.ShiftX && l.row().ShiftY == s.ShiftY
	})
	return &image.YCbCr{
		Y: f.Planes[0].Pix, Cb: f.Planes[u].Pix, Cr: f.Planes[v].Pix, YStride: s.plane[0].RowPitch, CStride: s.plane[u].RowPitch,
		SubsampleRatio: image.YCbCrSubsampleRatio(ratio), Rect: f.Bounds().Add(f.phase),
	}, nil
}

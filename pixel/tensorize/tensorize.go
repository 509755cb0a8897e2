package tensorize

import (
	"fmt"
	"image"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/grid"
	"github.com/bufcast/bufcast/internal/orient"
	"github.com/bufcast/bufcast/internal/pixelfmt"
	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/yuv"
)

// FromImage writes src, which has any normalized or float format, as the picture
// at index of dst's batch. The options may give an orientation, such as
// [pixel.Rotate90], which applies before the picture is fitted. After an error,
// nothing has been written. Calls for different indexes may run at the same time.
func FromImage(dst Tensor, index int, src pixel.Image, opts ...pixel.Option) (Placement, error) {
	pixels, err := checkImage(&src)
	if err != nil {
		return Placement{}, err
	}
	s := source{input: inputOf(pixelfmt.Format(src.Format), dst.Background)}
	s.Src[0], s.Width, s.Height = pixels, src.Width, src.Height
	return write(&dst, index, &s, opts)
}

// FromFrame is [FromImage] for what [yuv.Decode] makes of src: 8-bit colours, or
// floats if src has more than 8 bits.
func FromFrame(dst Tensor, index int, src yuv.Frame, opts ...pixel.Option) (Placement, error) {
	format := rgba8
	if src.Layout.Bits() > 8 {
		format = rgbaFloat
	}
	decoding, err := yuv.Checks(engine.Internal{}).Reader(format, &src)
	if err != nil {
		return Placement{}, err
	}
	return write(&dst, index, &source{decoding, input{format: format, bounded: true}}, opts)
}

// FromGoImage is [FromImage] for whatever image.Decode gives. It allocates only
// for the types that [pixel.FromGoImage] must copy, other than YCbCr.
func FromGoImage(dst Tensor, index int, src image.Image, opts ...pixel.Option) (Placement, error) {
	if m, ok := src.(*image.YCbCr); ok {
		if frame, err := yuv.View(m); err == nil {
			return FromFrame(dst, index, frame, opts...)
		} else if m == nil || m.Rect.Min.X >= 0 && m.Rect.Min.Y >= 0 {
			return Placement{}, err
		}
	}
	m, err := pixel.FromGoImage(src)
	if err != nil {
		return Placement{}, err
	}
	return FromImage(dst, index, m, opts...)
}

// ToImage writes the picture at index of src's batch to dst, which has the
// tensor's size and any normalized or float format. It undoes the quantization and
// the normalization, clamps to between black and white, with NaN as black, and rounds.
// The image is opaque, and shows the picture as the model sees it: turned and fitted.
func ToImage(dst pixel.Image, src Tensor, index int) error {
	pixels, err := checkImage(&dst)
	if err != nil {
		return err
	}
	m, err := src.item(index)
	switch {
	case err != nil:
		return err
	case dst.Bounds() != m.bounds():
		return fmt.Errorf("the image is %d×%d and the tensor is %d×%d: they must be the same", dst.Width, dst.Height, m.Width, m.Height)
	case engine.Overlap(pixels.Bytes, m.data):
		return errOverlap
	}
	w := engine.Work{Plan: m.plan(taskRead, input{format: pixelfmt.Format(dst.Format)}), Src: m.rows(image.Point{}), Width: m.Width, Height: m.Height}
	w.Dst[0] = pixels
	_, err = w.Run()
	return err
}

const errOverlap = engine.OverlapError("the tensor overlaps the picture: they must be apart")

// checkImage returns the rows of m. They end at its last pixel, for tests of overlap.
func checkImage(m *pixel.Image) (engine.Plane, error) {
	var g grid.Grid
	if err := pixel.Checks(engine.Internal{}).Picture(m, &g); err != nil {
		return engine.Plane{}, err
	}
	return engine.Plane{Bytes: m.Pix[:g.Span], Pitch: g.RowPitch}, nil
}

// checkOptions returns the orientation in opts, which may hold nothing else.
func checkOptions(opts []pixel.Option) (orient.Orientation, error) {
	var all pixel.Option
	for _, option := range opts {
		all |= option
	}
	if other := all &^ pixel.Option(orient.All); other != 0 {
		return 0, fmt.Errorf("%s is not an orientation: leave it out, since a tensor takes colour as it is stored", other)
	}
	return orient.Of(all), nil
}

package frametest

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/testkit/pixelref"
	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/tensorize"
	"github.com/bufcast/bufcast/pixel/yuv"
)

// batch is a tensor of two pictures, one of which is in use.
type batch struct {
	tensorize.Tensor
	index, channels int
	item            []byte
}

func (b *batch) String() string { return fmt.Sprintf("%v %+v", b.Type, b.Spec) }

func (c *Checker) batch(size image.Point, fit tensorize.Fit) batch {
	pick := c.Random.IntN
	b := batch{index: pick(2), channels: 3}
	b.Type = [...]codec.Format{codec.F32, codec.F32, codec.F16, codec.BF16, codec.U8, codec.U8, codec.I8}[pick(7)]
	b.Spec = tensorize.Spec{
		Width: size.X, Height: size.Y, Layout: tensorize.Layout(pick(2)), Channels: tensorize.Channels(pick(3)),
		Fit: fit, Fill: [3]uint8{114, uint8(pick(256)), 3},
	}
	c.chooseFitting(&b.Spec)
	if pick(3) == 0 {
		b.Background = color.RGBA{255, uint8(pick(256)), 30, 255}
	}
	if b.Type == codec.I8 {
		b.Scale, b.ZeroPoint = 0.005+c.Random.Float32()/30, pick(256)-128
	} else if b.Type == codec.U8 && pick(2) == 0 {
		b.Scale, b.ZeroPoint = 0.005+c.Random.Float32(), pick(256)
	}
	if b.Channels == tensorize.Gray {
		b.channels = 1
	}
	if !b.holdsCodes() {
		b.Range = tensorize.Range(pick(4))
	}
	if !b.holdsCodes() && b.Range != tensorize.MinusOneToOne && pick(2) == 0 {
		copy(b.Mean[:b.channels], []float32{0.485, 0.456, 0.406})
		copy(b.Std[:b.channels], []float32{0.229, 0.3, 0.4})
	}
	if pick(4) == 0 {
		b.Type = b.Type.BigEndian()
	}
	itemSize := size.X * size.Y * b.channels * b.Type.Size()
	b.Data = c.memory(2 * itemSize)
	b.item = b.Data[b.index*itemSize:][:itemSize]
	return b
}

// chooseFitting sets the fields that go with the spec's Fit.
func (c *Checker) chooseFitting(s *tensorize.Spec) {
	pick := c.Random.IntN
	if s.Fit != tensorize.Exact && pick(2) == 0 {
		s.Filter = tensorize.Bilinear + tensorize.Filter(pick(5))
	} else {
		s.Antialias = pick(2) == 0
	}
	if (s.Fit == tensorize.Stretch || s.Fit == tensorize.CenterCrop) && pick(3) == 0 {
		s.ResizeWidth, s.ResizeHeight = s.Width+1+pick(9), s.Height+pick(5)
	}
	switch {
	case pick(2) == 0:
	case s.Fit == tensorize.Letterbox:
		s.Anchor = tensorize.TopLeft
	case s.Fit == tensorize.CenterCrop || s.ResizeWidth != 0:
		s.Anchor = tensorize.CenterRoundedDown
	}
}

// chooseTurn returns no orientation half of the time.
func (c *Checker) chooseTurn(fit tensorize.Fit, from, to image.Point) (turn pixel.Option) {
	if c.Random.IntN(2) == 0 {
		turn = pixel.Upright(1 + c.Random.IntN(8))
	}
	// Exact must keep the size, and the reference is slow to make a tall picture wide.
	if fit == tensorize.Exact || from.X*to.X > 4000 {
		turn &^= pixel.Transpose
	}
	return turn
}

func (b *batch) holdsCodes() bool { return b.Type.Size() == 1 && b.Scale == 0 }

func (b *batch) element(channel int, p image.Point) int {
	if b.Layout == tensorize.NHWC {
		return (p.Y*b.Width+p.X)*b.channels + channel
	}
	return (channel*b.Height+p.Y)*b.Width + p.X
}

// line returns the element for black, and how far above it lies that for white.
func (b *batch) line(channel int) (black, span float64) {
	black, span = 0, 1
	if b.Range == tensorize.ZeroTo255 || b.holdsCodes() {
		span = 255
	} else if b.Range == tensorize.MinusOneToOne {
		black, span = -1, 2
	}
	if std := float64(b.Std[channel]); std != 0 {
		black, span = -float64(b.Mean[channel])/std, span/std
	}
	if scale := float64(b.Scale); scale != 0 {
		black, span = black/scale+float64(b.ZeroPoint), span/scale
	}
	return black, span
}

func (b *batch) values(tb testing.TB) []float64 {
	values := make([]float64, len(b.item)/b.Type.Size())
	_, err := codec.Decode(values, b.item, b.Type)
	require.NoError(tb, err)
	return values
}

// writer is a call that writes a picture to a batch.
type writer func(b *batch, turn pixel.Option) (tensorize.Placement, error)

// FromImage checks tensorize.FromImage.
func (c *Checker) FromImage(tb testing.TB, to image.Point, fit tensorize.Fit, f pixel.Format, from image.Point) []byte {
	tb.Helper()
	src := c.image(f, from, true)
	ref := pixelref.Parse(f.String())
	return c.checkTensor(tb, to, fit, picture{src, ref, ref.Kind == "unorm"}, func(b *batch, turn pixel.Option) (tensorize.Placement, error) {
		return tensorize.FromImage(b.Tensor, b.index, src, turn)
	})
}

// FromFrame checks tensorize.FromFrame against what yuv.Decode gives.
func (c *Checker) FromFrame(tb testing.TB, to image.Point, fit tensorize.Fit, crop Crop) []byte {
	tb.Helper()
	src, format := c.canvas(crop), pixel.RGBUnorm8
	if src.bits > 8 {
		format = pixel.RGBFloat32
	}
	decoded := c.image(format, crop.Rect.Size(), false)
	require.NoError(tb, yuv.Decode(decoded, src.cropped()))
	return c.checkTensor(tb, to, fit, picture{decoded, pixelref.Parse(format.String()), true}, func(b *batch, turn pixel.Option) (tensorize.Placement, error) {
		return tensorize.FromFrame(b.Tensor, b.index, src.cropped(), turn)
	})
}

func (c *Checker) checkTensor(tb testing.TB, size image.Point, fit tensorize.Fit, src picture, write writer) []byte {
	tb.Helper()
	b, turn := c.batch(size, fit), c.chooseTurn(fit, src.Bounds().Max, size)
	before := bytes.Clone(b.Data)
	placed, err := write(&b, turn)
	require.NoError(tb, err)
	copy(before[b.index*len(b.item):], b.item)
	require.True(tb, bytes.Equal(before, b.Data), "%v: another picture of the batch changed", &b)

	require.Equal(tb, tensorize.Placement{Size: src.Bounds().Max, Rect: placed.Rect, Orientation: turn}, placed)
	checkRect(tb, &b, placed.Rect, image.Pt(turn.Size(src.Width, src.Height)))
	colourAt, slack := src.scaled(&b.Spec, turn, placed.Rect.Size())
	hasBlue := src.ref.Index("b") >= 0 || src.shows(b.Background)

	got := b.values(tb)
	for p := range points(image.Rectangle{Max: size}) {
		rgb := [3]float64{float64(b.Fill[0]) / 255, float64(b.Fill[1]) / 255, float64(b.Fill[2]) / 255}
		if p.In(placed.Rect) {
			rgb = colourAt(p.Sub(placed.Rect.Min))
		}
		if b.Channels == tensorize.BGR {
			rgb[0], rgb[2] = rgb[2], rgb[0]
		} else if b.Channels == tensorize.Gray && (hasBlue || !p.In(placed.Rect)) {
			rgb[0] = luma(rgb)
		}
		for channel, x := range rgb[:b.channels] {
			want, tolerance := b.expect(channel, x, slack)
			if value := got[b.element(channel, p)]; !(math.Abs(value-want) <= tolerance) {
				tb.Fatalf("%d×%d %v (%v) to %v: channel %d at %v is %v, not %v", src.Width, src.Height, src.Format, turn, &b, channel, p, value, want)
			}
		}
	}
	return bytes.Clone(b.item)
}

// expect returns the element for a colour that is known to within slack.
func (b *batch) expect(channel int, colour, slack float64) (want, tolerance float64) {
	black, span := b.line(channel)
	want, tolerance = black+span*colour, slack*span
	switch b.Type.LittleEndian() {
	case codec.U8:
		return min(max(want, 0), 255), tolerance + 0.5
	case codec.I8:
		return min(max(want, -128), 127), tolerance + 0.5
	case codec.F16:
		tolerance += 0x1p-11 * (math.Abs(want) + tolerance)
	case codec.BF16:
		tolerance += 0x1p-8 * (math.Abs(want) + tolerance)
	}
	return want, tolerance
}

// checkRect allows any rounding that keeps the picture's shape and its anchor.
func checkRect(tb testing.TB, b *batch, r image.Rectangle, size image.Point) {
	tb.Helper()
	scales := []float64{float64(max(b.Width, b.ResizeWidth)) / float64(size.X), float64(max(b.Height, b.ResizeHeight)) / float64(size.Y)}
	switch b.Fit {
	case tensorize.CenterCrop:
		scales[0] = max(scales[0], scales[1])
		scales[1] = scales[0]
	case tensorize.Letterbox:
		scales[0] = min(scales[0], scales[1])
		scales[1] = scales[0]
	}
	require.InDeltaSlice(tb, []float64{scales[0] * float64(size.X), scales[1] * float64(size.Y)}, []int{r.Dx(), r.Dy()}, 0.9999, "%v", b)
	if b.Anchor == tensorize.TopLeft {
		require.Zero(tb, r.Min, "%v", b)
	} else {
		require.InDeltaSlice(tb, []int{b.Width, b.Height}, []int{r.Min.X + r.Max.X, r.Min.Y + r.Max.Y}, 1, "%v", b)
	}
}

// ToImage checks tensorize.ToImage, with values on both sides of the range.
func (c *Checker) ToImage(tb testing.TB, to pixel.Format, size image.Point) []byte {
	tb.Helper()
	b, dst := c.batch(size, tensorize.Exact), c.image(to, size, false)
	values := b.values(tb)
	for p := range points(dst.Bounds()) {
		for channel := range b.channels {
			black, span := b.line(channel)
			values[b.element(channel, p)] = black + span*(1.2*c.Random.Float64()-0.1)
		}
	}
	values[0] = math.NaN()
	_, err := codec.Encode(b.item, values, b.Type)
	require.NoError(tb, err)
	values, before := b.values(tb), bytes.Clone(dst.Pix)
	require.NoError(tb, tensorize.ToImage(dst, b.Tensor, b.index))
	checkImage(tb, &b, dst, before, false, func(p image.Point) (rgb [3]float64) {
		for i := range rgb {
			channel := map[tensorize.Channels]int{tensorize.RGB: i, tensorize.BGR: 2 - i}[b.Channels]
			black, span := b.line(channel)
			rgb[i] = unit((values[b.element(channel, p)] - black) / span)
		}
		return rgb
	})
	return bytes.Clone(dst.Pix)
}

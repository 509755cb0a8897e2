package frametest

import (
	"bytes"
	"fmt"
	"image"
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
	b.Type = [...]codec.Format{codec.F32, codec.F32, codec.F16, codec.BF16, codec.U8}[pick(5)]
	b.Spec = tensorize.Spec{
		Width: size.X, Height: size.Y, Layout: tensorize.Layout(pick(2)), Channels: tensorize.Channels(pick(3)),
		Fit: fit, Antialias: pick(2) == 0, Fill: [3]uint8{114, uint8(pick(256)), 3},
	}
	if b.Channels == tensorize.Gray {
		b.channels = 1
	}
	if b.Type != codec.U8 {
		b.Range = tensorize.Range(pick(4))
	}
	if b.Type != codec.U8 && b.Range != tensorize.MinusOneToOne && pick(2) == 0 {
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

func (b *batch) element(channel int, p image.Point) int {
	if b.Layout == tensorize.NHWC {
		return (p.Y*b.Width+p.X)*b.channels + channel
	}
	return (channel*b.Height+p.Y)*b.Width + p.X
}

// line returns the element for black, and how far above it lies that for white.
func (b *batch) line(channel int) (black, span float64) {
	black, span = 0, 1
	if b.Range == tensorize.ZeroTo255 || b.Type.Size() == 1 {
		span = 255
	} else if b.Range == tensorize.MinusOneToOne {
		black, span = -1, 2
	}
	if std := float64(b.Std[channel]); std != 0 {
		return -float64(b.Mean[channel]) / std, span / std
	}
	return black, span
}

func (b *batch) values(tb testing.TB) []float64 {
	values := make([]float64, len(b.item)/b.Type.Size())
	_, err := codec.Decode(values, b.item, b.Type)
	require.NoError(tb, err)
	return values
}

// FromImage checks tensorize.FromImage.
func (c *Checker) FromImage(tb testing.TB, to image.Point, fit tensorize.Fit, f pixel.Format, from image.Point) []byte {
	tb.Helper()
	src := c.image(f, from, true)
	return c.checkTensor(tb, to, fit, src, func(b *batch) (tensorize.Placement, error) { return tensorize.FromImage(b.Tensor, b.index, src) })
}

// FromFrame checks tensorize.FromFrame against what yuv.Decode gives.
func (c *Checker) FromFrame(tb testing.TB, to image.Point, fit tensorize.Fit, crop Crop) []byte {
	tb.Helper()
	src := c.canvas(crop)
	decoded := c.image(map[bool]pixel.Format{false: pixel.RGBUnorm8, true: pixel.RGBAFloat32}[src.bits > 8], crop.Rect.Size(), false)
	require.NoError(tb, yuv.Decode(decoded, src.cropped()))
	return c.checkTensor(tb, to, fit, decoded, func(b *batch) (tensorize.Placement, error) {
		return tensorize.FromFrame(b.Tensor, b.index, src.cropped())
	})
}

func (c *Checker) checkTensor(tb testing.TB, size image.Point, fit tensorize.Fit, src pixel.Image, call func(*batch) (tensorize.Placement, error)) []byte {
	tb.Helper()
	b := c.batch(size, fit)
	before := bytes.Clone(b.Data)
	placed, err := call(&b)
	require.NoError(tb, err)
	copy(before[b.index*len(b.item):], b.item)
	require.True(tb, bytes.Equal(before, b.Data), "%v: another picture of the batch changed", &b)
	checkPlacement(tb, &b, placed, src.Bounds().Max)

	ref, got := pixelref.Parse(src.Format.String()), b.values(tb)
	precision := map[codec.Format]float64{codec.F16: 0x1p-11, codec.BF16: 0x1p-8}[b.Type.LittleEndian()]
	for p := range points(image.Rectangle{Max: size}) {
		rgb, hasBlue := [3]float64{float64(b.Fill[0]) / 255, float64(b.Fill[1]) / 255, float64(b.Fill[2]) / 255}, true
		if p.In(placed.Rect) {
			rgb, hasBlue = resampled(src, ref, p.Sub(placed.Rect.Min), placed.Rect.Size(), b.Antialias), ref.Index("b") >= 0
		}
		if b.Channels == tensorize.BGR {
			rgb[0], rgb[2] = rgb[2], rgb[0]
		} else if b.Channels == tensorize.Gray && hasBlue {
			rgb[0] = luma(rgb)
		}
		for channel, x := range rgb[:b.channels] {
			black, span := b.line(channel)
			want := black + span*x
			tolerance := 1e-5*span + precision*math.Abs(want)
			if b.Type.Size() == 1 {
				want, tolerance = 255*unit(x), 0.5+tolerance
			}
			if value := got[b.element(channel, p)]; !(math.Abs(value-want) <= tolerance) {
				tb.Fatalf("%d×%d %v to %v: channel %d at %v is %v, not %v", src.Width, src.Height, src.Format, &b, channel, p, value, want)
			}
		}
	}
	return bytes.Clone(b.item)
}

// checkPlacement allows any rounding that keeps the picture's shape and centre.
func checkPlacement(tb testing.TB, b *batch, placed tensorize.Placement, size image.Point) {
	tb.Helper()
	require.Equal(tb, size, placed.Size)
	scales := []float64{float64(b.Width) / float64(size.X), float64(b.Height) / float64(size.Y)}
	switch b.Fit {
	case tensorize.CenterCrop:
		scales[0] = max(scales[0], scales[1])
		scales[1] = scales[0]
	case tensorize.Letterbox:
		scales[0] = min(scales[0], scales[1])
		scales[1] = scales[0]
	}
	r := placed.Rect
	require.InDeltaSlice(tb, []float64{scales[0] * float64(size.X), scales[1] * float64(size.Y)}, []int{r.Dx(), r.Dy()}, 0.9999, "%v", b)
	require.InDeltaSlice(tb, []int{b.Width, b.Height}, []int{r.Min.X + r.Max.X, r.Min.Y + r.Max.Y}, 1, "%v", b)
}

// resampled returns one pixel of src at another size.
func resampled(src pixel.Image, ref pixelref.Format, at, size image.Point, antialias bool) (rgb [3]float64) {
	triangle := func(i, from, to int) (first, end int, weight func(j int) float64) {
		scale := float64(from) / float64(to)
		centre, radius := (float64(i)+0.5)*scale, 1.0
		if antialias {
			radius = max(scale, 1)
		}
		return max(int(centre-radius), 0), min(int(centre+radius)+1, from),
			func(j int) float64 { return max(0, 1-math.Abs(float64(j)+0.5-centre)/radius) }
	}
	left, right, across := triangle(at.X, src.Width, size.X)
	top, bottom, down := triangle(at.Y, src.Height, size.Y)
	var total float64
	for p := range points(image.Rect(left, top, right, bottom)) {
		if weight := across(p.X) * down(p.Y); weight > 0 {
			rgba := ref.Read(pixelAt(src, p.X, p.Y), false)
			rgb, total = [3]float64{rgb[0] + weight*rgba[0], rgb[1] + weight*rgba[1], rgb[2] + weight*rgba[2]}, total+weight
		}
	}
	return [3]float64{rgb[0] / total, rgb[1] / total, rgb[2] / total}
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

package fuzz_test

import (
	"image"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/internal/testkit/frametest"
	"github.com/bufcast/bufcast/internal/testkit/guard"
	"github.com/bufcast/bufcast/internal/testkit/pixelref"
	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/tensorize"
	"github.com/bufcast/bufcast/pixel/yuv"
)

var (
	colourFormats = frametest.Formats()
	yuvLayouts    = slices.Collect(yuv.Layouts())
)

func oneOf[T any](list []T, n uint8) T { return list[int(n)%len(list)] }

// cropOf takes two bits of edges for each margin.
func cropOf(layout uint8, size image.Point, edges uint8) frametest.Crop {
	margin := func(i int) int { return int(edges >> (2 * i) & 3) }
	return frametest.Crop{
		Layout: oneOf(yuvLayouts, layout),
		Rect:   image.Rectangle{Max: size}.Add(image.Pt(margin(0), margin(1))), Margin: image.Pt(margin(2), margin(3)),
	}
}

// FuzzYUVCrops holds crops of any size and offset, turned any way, to the formulas, beside guard pages.
func FuzzYUVCrops(f *testing.F) {
	for n := range uint8(len(yuvLayouts)) {
		f.Add(uint64(n), n, n/2, n*5, n*15, n*33&^24, n*29, n*11)
	}
	c := frametest.NewChecker(f, 1<<18)
	f.Fuzz(func(t *testing.T, seed uint64, layout, other, format, width, height, edges, otherEdges uint8) {
		c.Seed(seed)
		c.Turn = oneOf(pixelref.Turns(), height/32)
		size := image.Pt(1+int(width), 1+int(height%32))
		crop := cropOf(layout, size, edges)
		c.Decode(t, oneOf(colourFormats, format), crop)
		c.Encode(t, crop, oneOf(colourFormats, format))
		src := cropOf(other, size, otherEdges)
		c.Convert(t, crop, src)
		src.Layout = frametest.Android
		c.Convert(t, crop, src)
		c.Decode(t, oneOf(colourFormats, format), src)
	})
}

// FuzzTensorFits holds pictures of any size, fitted to any other, to the reference.
func FuzzTensorFits(f *testing.F) {
	for n := range uint8(18) {
		f.Add(uint64(n), n, n*5, n*29, uint16(n)*130, n, n*7, n+3)
	}
	c := frametest.NewChecker(f, 1<<20)
	f.Fuzz(func(t *testing.T, seed uint64, fit, format, edges uint8, width uint16, height, toWidth, toHeight uint8) {
		c.Seed(seed)
		from, to := image.Pt(1+int(width%2500), 1+int(height%8)), image.Pt(1+int(toWidth), 1+int(toHeight%8))
		if fit %= 4; fit == 0 {
			from = to
		}
		c.FromImage(t, to, tensorize.Fit(fit), oneOf(colourFormats, format), from)
		c.FromFrame(t, to, tensorize.Fit(fit), cropOf(format, from, edges))
		c.ToImage(t, oneOf(colourFormats, format), to)
	})
}

// FuzzYUVDescriptions gives frames that mostly make no sense. Each is refused by
// every call or by none, and no call leaves its planes.
func FuzzYUVDescriptions(f *testing.F) {
	f.Add(uint8(1), 3, 3, 0, 0, uint8(9), uint8(8), 1, 1)
	f.Add(uint8(7), 5, 2, 13, 0, uint8(25), uint8(0), 1, 0)
	f.Add(uint8(9), 1<<30, 1<<30, 1<<30, -1, uint8(9), uint8(8), -5, 1<<30)
	luma, chroma := guard.New(f, 256), guard.New(f, 256)
	f.Fuzz(func(t *testing.T, layout uint8, width, height, lumaPitch, chromaPitch int, lumaSize, chromaSize uint8, x, y int) {
		plane := yuv.Plane{Pix: chroma.Tail(int(chromaSize)), Pitch: chromaPitch}
		frame := yuv.Frame{
			Layout: yuv.Layout(layout % 40), Width: width, Height: height, Matrix: yuv.BT709, Range: yuv.Full,
			Planes: [3]yuv.Plane{{Pix: luma.Tail(int(lumaSize)), Pitch: lumaPitch}, plane, plane},
		}
		if wrapped, err := yuv.WrapPitched(frame.Layout, width, height, lumaPitch, frame.Planes[0].Pix); err == nil {
			require.NoError(t, wrapped.Validate())
		}
		valid := frame.Validate() == nil
		frame = frame.Sub(image.Rect(x, y, width, height))
		m := pixel.Image{Pix: make([]byte, 256*3), Format: pixel.RGBUnorm8, Width: frame.Width, Height: frame.Height}
		require.Equal(t, valid, yuv.Decode(m, frame) == nil)
		_, err := tensorize.FromFrame(tensorize.Wrap(make([]float32, 18), tensorize.Spec{Width: 3, Height: 2, Fit: tensorize.CenterCrop}), 0, frame)
		require.Equal(t, valid && !frame.Bounds().Empty(), err == nil)
	})
}

package resize_test

import (
	"bytes"
	"image"
	"io"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/race"
	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/resize"
	"github.com/bufcast/bufcast/pixel/yuv"
)

var filters = []resize.Filter{resize.Bicubic, resize.Bilinear, resize.Box, resize.Lanczos, resize.Nearest}

// filled returns an image whose bytes repeat a pattern.
func filled(f pixel.Format, width, height int, pattern ...byte) pixel.Image {
	size := width * height * f.Size()
	return pixel.Image{Pix: bytes.Repeat(pattern, size/len(pattern)+1)[:size], Format: f, Width: width, Height: height}
}

func newFrame(t *testing.T, l yuv.Layout, width, height int) yuv.Frame {
	frame, err := yuv.New(l, width, height)
	require.NoError(t, err)
	frame.Matrix, frame.Range = yuv.BT709, yuv.Limited
	return frame
}

func TestHiddenColourNeverBleeds(t *testing.T) {
	colour := []byte{200, 100, 7}
	src := filled(pixel.RGBAUnorm8, 40, 30, 0, 255, 255, 0)
	for i := 0; i < len(src.Pix); i += 4 {
		if x, y := i/4%40, i/4/40; x > y {
			copy(src.Pix[i:], append(colour, byte(min(20*(x-y), 255))))
		}
	}
	for _, filter := range filters {
		for _, size := range []image.Point{{20, 15}, {13, 7}, {97, 61}} {
			dst := filled(pixel.RGBAUnorm8, size.X, size.Y, 1)
			require.NoError(t, resize.Image(dst, src, resize.Options{Filter: filter}))
			for p := range slices.Chunk(dst.Pix, 4) {
				if p[3] > 0 && !bytes.Equal(p[:3], colour) {
					t.Fatalf("%v to %v shows %v", filter, size, p)
				}
			}
		}
	}
}

func TestAFlatPictureKeepsItsValueAtAnyRatio(t *testing.T) {
	long := 1 << 17
	if testing.Short() {
		long = 1 << 9
	}
	// The last would take minutes if it were scaled across first.
	for _, sizes := range [][4]int{{long, 1, 1, 1}, {1, long, 1, 1}, {1, 1, min(long, 5000), 2}, {255, 250, 1, 4}, {300, 300, 5, 5}, {1, long, long, 1}} {
		for _, filter := range filters {
			dst := filled(pixel.LuminanceUnorm8, sizes[2], sizes[3], 0)
			require.NoError(t, resize.Image(dst, filled(pixel.LuminanceUnorm8, sizes[0], sizes[1], 253), resize.Options{Filter: filter}))
			assert.Equal(t, len(dst.Pix), bytes.Count(dst.Pix, []byte{253}), "%v of %v", filter, sizes)
		}
	}
}

func TestFloatsAreNotClamped(t *testing.T) {
	values, got := []float32{-3, -3, 1000, 1000, float32(math.Inf(1)), 0}, make([]float32, 3)
	pix, err := codec.Append(nil, values, codec.F32)
	require.NoError(t, err)
	dst, src := filled(pixel.RFloat32, 3, 1, 0), pixel.Image{Pix: pix, Format: pixel.RFloat32, Width: 6, Height: 1}
	require.NoError(t, resize.Image(dst, src, resize.Options{Filter: resize.Box}))
	_, err = codec.Decode(got, dst.Pix, codec.F32)
	require.NoError(t, err)
	assert.Equal(t, []float32{-3, 1000, values[4]}, got)
}

func TestTheSameSizeIsThePlainConversion(t *testing.T) {
	o := resize.Options{Filter: resize.Lanczos, Pixel: pixel.Rotate90}
	src := filled(pixel.RGBAUnorm8, 6, 4, 9, 200, 31, 0, 77, 3, 250)
	got, want := filled(pixel.BGRAUnorm8, 4, 6, 0), filled(pixel.BGRAUnorm8, 4, 6, 0)
	require.NoError(t, resize.Image(got, src, o))
	require.NoError(t, pixel.Convert(want, src, o.Pixel))
	assert.Equal(t, want, got)

	frame, gotFrame, wantFrame := newFrame(t, yuv.I420, 6, 4), newFrame(t, yuv.I444, 4, 6), newFrame(t, yuv.I444, 4, 6)
	require.NoError(t, yuv.Encode(frame, src))
	require.NoError(t, resize.Frame(gotFrame, frame, o))
	require.NoError(t, yuv.Convert(wantFrame, frame, o.Pixel))
	assert.Equal(t, wantFrame, gotFrame)
}

func TestRefusals(t *testing.T) {
	small, large := filled(pixel.RGBUnorm8, 2, 2, 1), filled(pixel.RGBUnorm8, 5, 5, 2)
	smallFrame, largeFrame := newFrame(t, yuv.NV12, 2, 2), newFrame(t, yuv.I420, 6, 6)
	with := func(f yuv.Frame, m yuv.Matrix, r yuv.Range) yuv.Frame {
		f.Matrix, f.Range = m, r
		return f
	}
	var bicubic resize.Options
	curve := resize.Options{Pixel: pixel.ApplyCurve}
	for _, c := range []struct {
		err  error
		says string
	}{
		{resize.Image(small, large, resize.Options{Filter: 5}), "Filter(5) is not a filter"},
		{resize.Image(small, large, resize.Options{Pixel: pixel.ApplyCurve | pixel.KeepEncoding}), "contradict"},
		{resize.Image(small, pixel.Image{}, bicubic), "source: no pixel format"},
		{resize.Image(small, filled(pixel.RGBUnorm8, 0, 3, 0), bicubic), "no pixels"},
		{resize.Image(small, pixel.Image{Pix: large.Pix, Format: pixel.RUnorm8, Width: 3, Height: 3, Depth: 2}, bicubic), "one slice"},
		{resize.Image(small, filled(pixel.SRGBAUnorm8, 3, 3, 0), bicubic), "needs a choice"},
		{resize.Image(small, filled(pixel.RUint8, 3, 3, 0), resize.Options{Filter: resize.Nearest}), "relabel"},
		{resize.Image(filled(pixel.RUint8, 2, 2, 0), filled(pixel.RUint8, 3, 3, 0), bicubic), "use Nearest"},
		{resize.Image(filled(pixel.RFloat32, 2, 2, 0), filled(pixel.RFloat16, 3, 3, 0), curve), "cannot tell"},
		{resize.Frame(smallFrame, largeFrame, curve), "ApplyCurve does nothing"},
		{resize.Frame(smallFrame, with(largeFrame, yuv.BT601, 0), bicubic), "matrix is bt601"},
		{resize.Frame(smallFrame, yuv.Frame{Width: 3}, bicubic), "source: no YUV layout"},
		{resize.Decode(small, with(largeFrame, 0, yuv.Full), bicubic), "Matrix is not stated"},
		{resize.Decode(filled(pixel.RUint8, 2, 2, 0), largeFrame, bicubic), "holds integers"},
		{resize.Decode(filled(pixel.AUnorm8, 2, 2, 0), largeFrame, curve), "cannot tell"},
		{resize.Decode(filled(pixel.AUnorm8, 6, 6, 0), largeFrame, curve), "cannot tell"},
		{resize.Encode(with(smallFrame, yuv.BT709, 0), large, bicubic), "Range is not stated"},
		{resize.Encode(with(newFrame(t, yuv.Gray8, 2, 2), 0, yuv.Full), large, bicubic), "Matrix is not stated"},
	} {
		assert.ErrorContains(t, c.err, c.says)
	}
	short := large
	short.Height++
	assert.ErrorIs(t, resize.Image(small, short, bicubic), io.ErrShortBuffer)
	assert.ErrorIs(t, resize.Image(large.Sub(image.Rect(1, 1, 3, 3)), large, bicubic), codec.ErrOverlap)
	assert.ErrorIs(t, resize.Frame(largeFrame.Sub(image.Rect(2, 2, 4, 4)), largeFrame, bicubic), codec.ErrOverlap)
	assert.ErrorContains(t, resize.Image(small, pixel.Image{Format: pixel.RUnorm8, Width: 1<<30 + 1}, bicubic), "at most")
	assert.Equal(t, filled(pixel.RGBUnorm8, 2, 2, 1), small)
	assert.Equal(t, newFrame(t, yuv.NV12, 2, 2), smallFrame)

	assert.NoError(t, resize.Image(filled(pixel.RGBUnorm8, 0, 3, 0), large, bicubic))
	assert.NoError(t, resize.Image(large.Sub(image.Rect(0, 0, 2, 2)), large.Sub(image.Rect(2, 0, 5, 5)), bicubic), "two parts of an atlas")
}

func TestNoSizeAllocates(t *testing.T) {
	if race.Enabled {
		t.Skip("the race detector empties pools")
	}
	pix, frames := make([]byte, 4*400*9), [2]yuv.Frame{newFrame(t, yuv.NV12, 400, 10), newFrame(t, yuv.P010, 400, 10)}
	for _, filter := range filters {
		o, width := resize.Options{Filter: filter}, 300
		assert.Zero(t, testing.AllocsPerRun(3, func() {
			var onStack [4 * 40 * 2]byte
			width += 2
			dst := pixel.Image{Pix: onStack[:], Format: pixel.RGBAUnorm8, Width: 40, Height: 2}
			src := pixel.Image{Pix: pix, Format: pixel.BGRAUnorm8, Width: width, Height: 9}
			frame := frames[0].Sub(image.Rect(0, 0, width, 10))
			for _, err := range [...]error{resize.Image(dst, src, o), resize.Decode(dst, frame, o), resize.Encode(frame, dst, o), resize.Frame(frame, frames[1], o)} {
				if err != nil {
					t.Fatal(err)
				}
			}
		}), filter)
	}
}

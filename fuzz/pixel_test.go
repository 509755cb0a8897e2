package fuzz_test

import (
	"bytes"
	"cmp"
	"image"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/internal/testkit/frametest"
	"github.com/bufcast/bufcast/internal/testkit/guard"
	"github.com/bufcast/bufcast/internal/testkit/pixelref"
	"github.com/bufcast/bufcast/pixel"
)

var packedFormats = slices.Collect(pixel.Formats())

// packedFormat takes the top bit for premultiplied alpha.
func packedFormat(n uint8) pixel.Format {
	f := packedFormats[int(n&0x7f)%len(packedFormats)]
	if n >= 0x80 {
		return f.Premultiplied()
	}
	return f
}

// FuzzPixelFormats converts a row between any two formats, with or without a swizzle.
func FuzzPixelFormats(f *testing.F) {
	for n := range uint8(40) {
		f.Add(n*7, n*19+61, n, []string{"", "zyx1", "W0"}[n%3], bytes.Repeat([]byte{n, 0x7c, 0xff, 0x80, 0x3f}, 20))
	}
	f.Fuzz(func(t *testing.T, toIndex, fromIndex, choice uint8, swizzle string, src []byte) {
		to, from := packedFormat(toIndex), packedFormat(fromIndex)
		opt := []pixel.Option{0, pixel.ApplyCurve, pixel.KeepEncoding}[choice%3]
		curve := []pixelref.Curve{pixelref.Unstated, pixelref.Apply, pixelref.Keep}[choice%3]
		n := len(src) / from.Size()
		in := pixel.Image{Pix: src[:n*from.Size()], Format: from, Width: n, Height: 1}
		out := pixel.Image{Pix: make([]byte, n*to.Size()), Format: to, Width: n, Height: 1}

		want, refusal := pixelref.New(pixelref.Parse(to.String()), pixelref.Parse(from.String()), curve)
		err := pixel.Convert(out, in, opt)
		if s, notSwizzle := pixel.ParseSwizzle(swizzle); notSwizzle == nil {
			want, refusal = pixelref.NewSwizzle(pixelref.Parse(to.String()), pixelref.Parse(from.String()), s.String(), curve)
			err = pixel.Rearrange(out, in, s, opt)
		}
		require.Equal(t, refusal == nil, err == nil, "%v, %v", refusal, err)
		if err == nil {
			require.NoError(t, want.Check(out.Pix, in.Pix))
		}
	})
}

// FuzzPixelGeometry puts both images anywhere in one buffer between guard pages.
// A conversion must fail and write nothing, or be right and write nothing else.
func FuzzPixelGeometry(f *testing.F) {
	const size = 4096
	memory := guard.New(f, size).Tail(size)
	f.Add(uint8(50), uint8(62), 5, 3, 2, 31, 0, 0, 100, uint16(0), uint16(2000), uint8(6), 0)
	f.Add(uint8(54), uint8(54), 70, 3, 0, 0, 0, 0, 0, uint16(3256), uint16(3256), uint8(3), 1)
	f.Add(uint8(0), uint8(0), 4, 4, 1, 8, 8, 0, 0, uint16(4), uint16(0), uint8(0), 0)
	f.Add(uint8(0), uint8(1), 1<<30, 1<<30, 1<<30, -1, 0, 1<<30, 0, uint16(0), uint16(0), uint8(5), -5)
	f.Add(uint8(0), uint8(0), 66, 20, 1, 0, 0, 0, 0, uint16(0), uint16(2776), uint8(7), 1)
	f.Fuzz(func(t *testing.T, to, from uint8, width, height, depth, dstPitch, srcPitch, dstSlice, srcSlice int, dstAt, srcAt uint16, turnIndex uint8, crop int) {
		for i := range memory {
			memory[i] = byte(i * 167 >> 2)
		}
		before := bytes.Clone(memory)
		dst := pixel.Image{Pix: memory[dstAt%size:], Format: packedFormat(to), Width: width, Height: height, Depth: depth, RowPitch: dstPitch, SlicePitch: dstSlice}
		src := pixel.Image{Pix: memory[srcAt%size:], Format: packedFormat(from), Width: width, Height: height, Depth: depth, RowPitch: srcPitch, SlicePitch: srcSlice}
		turn := oneOf(pixelref.Turns(), turnIndex)
		region := image.Rect(crop, crop/2, width, height).Intersect(dst.Bounds())
		srcRegion := region
		if turn.Transpose {
			src.Width, src.Height, srcRegion = height, width, image.Rect(region.Min.Y, region.Min.X, region.Max.Y, region.Max.X)
		}
		if pixel.Convert(dst.Sub(region), src.Sub(srcRegion), pixel.KeepEncoding, frametest.Option(turn)) != nil || region.Empty() {
			require.Equal(t, before, memory)
			return
		}
		rows := func(m pixel.Image, region image.Rectangle, all []byte) (rows pixelref.Rows, start int) {
			rows.RowPitch = cmp.Or(m.RowPitch, m.Width*m.Format.Size())
			rows.SlicePitch = cmp.Or(m.SlicePitch, m.Height*rows.RowPitch)
			start = size - len(m.Pix) + region.Min.Y*rows.RowPitch + region.Min.X*m.Format.Size()
			rows.Pix = all[start:]
			return rows, start
		}
		got, start := rows(dst, region, memory)
		was, _ := rows(src, srcRegion, before)
		extent := [3]int{region.Dx(), region.Dy(), max(depth, 1)}
		want, err := pixelref.New(pixelref.Parse(dst.Format.String()), pixelref.Parse(src.Format.String()), pixelref.Keep)
		require.NoError(t, err)
		require.Equal(t, before[:start], memory[:start])
		require.NoError(t, want.CheckRows(got, was.Turned(turn, src.Format.Size(), extent), before[start:], extent))
	})
}

func FuzzPixelNames(f *testing.F) {
	for _, name := range []string{"bgra", "RGBA_float16_premultiplied", "drm:AR24", "vk:R8_UNORM", "libyuv:", "rgb24"} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		format, err := pixel.ParseFormat(name)
		if err != nil {
			require.Zero(t, format)
			return
		}
		again, err := pixel.ParseFormat(format.String())
		require.NoError(t, err)
		require.Equal(t, format, again)
	})
}

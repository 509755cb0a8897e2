package pixel_test

import (
	"bytes"
	"image"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/testkit/guard"
	"github.com/bufcast/bufcast/pixel"
)

func TestKnownPixels(t *testing.T) {
	for _, c := range []struct {
		from, src, to, want string
		height, pitch       int
	}{
		{"bgra", "01020304 eeeeeeee 05060708", "rgba", "03020104 07060508", 2, 8},
		{"rgb", "010203 ee 040506", "bgra", "030201ff 060504ff", 2, 4},
		{"bgrx", "01020300", "rgba", "030201ff", 1, 0},
		{"bgrx", "01020300", "bgrx", "010203ff", 1, 0},
		{"b5g6r5_unorm", "ffff", "rgb", "ffffff", 1, 0},
		{"b5g6r5_unorm", "0300", "bgr", "190000", 1, 0},
		{"r_float32", "72f97f3f ae47813f 0ad723bc", "r_unorm8", "ff ff 00", 3, 0}, // 0.9999, 1.01, −0.01
		{"rgba", "ff000080", "rgba_premultiplied", "80000080", 1, 0},
		{"rgba_premultiplied", "80000080", "rgba", "ff000080", 1, 0},
		{"rgba_premultiplied", "80000080", "rgb", "800000", 1, 0},
		{"rgba_premultiplied", "01020300", "rgba", "00000000", 1, 0},
		{"r_snorm8", "80", "rgba_snorm8", "8000007f", 1, 0},
		{"r_float16", "017c", "luminance_float16", "017c", 1, 0},
		{"d24s8_unorm", "01020304", "s8d24_unorm", "04010203", 1, 0},
		{"depth_unorm16", "ffff", "d24s8_unorm", "ffffff00", 1, 0},
	} {
		from, err := pixel.ParseFormat(c.from)
		require.NoError(t, err)
		to, err := pixel.ParseFormat(c.to)
		require.NoError(t, err)
		src := pixel.Image{Pix: unhex(t, c.src), Format: from, Width: 1, Height: c.height, RowPitch: c.pitch}
		assert.Equal(t, unhex(t, c.want), converted(t, to, src).Pix, c)
	}
}

func TestErrorsComeBeforeWriting(t *testing.T) {
	pix := counting(256)
	at := func(offset int, f pixel.Format, width, height, pitch int) pixel.Image {
		return pixel.Image{Pix: pix[offset:], Format: f, Width: width, Height: height, RowPitch: pitch}
	}
	src := at(0, pixel.RGBAUnorm8, 4, 2, 32)
	for _, c := range []struct {
		dst  pixel.Image
		opt  pixel.Option
		want string
	}{
		{at(128, pixel.BGRAUnorm8, 3, 2, 0), 0, "source is 4×2×1, and destination is 3×2×1"},
		{at(230, pixel.BGRAUnorm8, 4, 2, 0), 0, "destination: short buffer: 4×2×1 pixels"},
		{at(128, 0, 4, 2, 0), 0, "no pixel format"},
		{at(128, pixel.RGBAUint8, 4, 2, 0), 0, "relabel"},
		{at(128, pixel.RGBAUint8.Premultiplied(), 4, 2, 0), 0, "cannot be premultiplied"},
		{at(128, pixel.SRGBAUnorm8, 4, 2, 0), 0, "KeepEncoding"},
		{at(128, pixel.BGRAUnorm8, 4, 2, 0), pixel.ApplyCurve | pixel.KeepEncoding, "contradict"},
		{at(128, pixel.BGRAUnorm8, 4, 2, 0), 64, "not a set of pixel options"},
		{at(4, pixel.BGRAUnorm8, 4, 2, 32), 0, "overlaps"},
		{at(0, pixel.BGRUnorm8, 4, 2, 32), 0, "overlaps"},
		{at(0, pixel.BGRAUnorm8, 4, 2, 16), 0, "overlaps"},
		{at(16, pixel.BGRAUnorm8, 4, 2, 31), 0, "overlaps"},
	} {
		assert.ErrorContains(t, pixel.Convert(c.dst, src, c.opt), c.want)
		converter, err := pixel.NewConverter(c.dst.Format, src.Format, c.opt)
		if err == nil {
			err = converter.Convert(c.dst, src)
		}
		assert.ErrorContains(t, err, c.want)
		require.Equal(t, counting(256), pix)
	}
}

func TestRegionsOfOneImageNeedNotOverlap(t *testing.T) {
	atlas := pixel.Image{Pix: counting(8), Format: pixel.RUnorm8, Width: 4, Height: 2}
	require.NoError(t, pixel.Convert(atlas.Sub(image.Rect(2, 0, 4, 2)), atlas.Sub(image.Rect(0, 0, 2, 2)), pixel.FlipY))
	assert.Equal(t, []byte{0, 1, 4, 5, 4, 5, 0, 1}, atlas.Pix)
}

func TestConverter(t *testing.T) {
	c, err := pixel.NewConverter(pixel.RGBAFloat32, pixel.BGRUnorm8, pixel.FlipY)
	require.NoError(t, err)
	assert.Equal(t, "bgr_unorm8 to rgba_float32, flipped: shuffle3to4, unorm8ToFloat on "+asm.Best().String(), c.String())
	assert.ErrorContains(t, c.Convert(pixel.Image{Format: c.To()}, pixel.Image{Format: pixel.RGBUnorm8}), "the images are rgb_unorm8 to")
	assert.NoError(t, c.Convert(pixel.Image{Format: c.To(), Width: 9}, pixel.Image{Format: c.From(), Width: 9}))
	for _, unset := range []*pixel.Converter{nil, {}} {
		assert.ErrorContains(t, unset.Convert(pixel.Image{}, pixel.Image{}), "NewConverter")
		assert.Zero(t, unset.To())
		assert.Zero(t, unset.From())
		assert.Contains(t, unset.String(), "not set up")
	}
}

func TestCommonPairsTakeOneStep(t *testing.T) {
	for _, f := range []pixel.Format{
		pixel.BGRAUnorm8, pixel.XRGBUnorm8, pixel.RGBUnorm8, pixel.RGBAFloat32, pixel.RGBAFloat16, pixel.RGBAUnorm16,
		pixel.B5G6R5Unorm, pixel.B5G5R5A1Unorm, pixel.A4B4G4R4Unorm, pixel.B10G10R10X2Unorm, pixel.R10G10B10A2Unorm, pixel.A2B10G10R10Unorm,
		pixel.LuminanceUnorm8, pixel.RGBAUnorm8.Premultiplied(), pixel.ARGBUnorm8.Premultiplied(),
	} {
		for _, pair := range [][2]pixel.Format{{f, pixel.RGBAUnorm8}, {pixel.RGBAUnorm8, f}} {
			c, err := pixel.NewConverter(pair[0], pair[1])
			require.NoError(t, err)
			assert.NotContains(t, c.String(), ",")
		}
	}
}

// After the first use of a pair, no call may allocate, nor make the caller's
// buffers escape.
func TestOnlyFirstCallsAllocate(t *testing.T) {
	c, err := pixel.NewConverter(pixel.SRGBAUnorm8, pixel.RGBAFloat16)
	require.NoError(t, err)
	var floats []pixel.Format
	for _, f := range formats {
		if !reference(f).IsInteger() {
			floats = append(floats, f)
		}
	}
	failures := 0
	count := func(err error) {
		if err != nil {
			failures++
		}
	}
	calls := func() {
		for n := 0; n < 1400/thin(20); n += 7 {
			var a, b [6 * 16]byte
			in := func(pix []byte, f pixel.Format) pixel.Image {
				return pixel.Image{Pix: pix, Format: f, Width: 3, Height: 2}
			}
			to, from := floats[n%len(floats)], floats[n/len(floats)%len(floats)]
			count(pixel.Convert(in(a[:], to.Premultiplied()), in(b[:], from), defaultCurve(to, from), pixel.FlipY))
			count(pixel.Convert(in(a[:], to), in(a[:], to), pixel.FlipY))
			count(c.Convert(in(a[:], c.To()), in(b[:], c.From())))
			count(pixel.Rearrange(in(a[:], to), in(b[:], pixel.RGFloat16), pixel.Swizzle{pixel.Y, pixel.Zero, pixel.X, pixel.One}))
			planes := []pixel.Image{in(a[:], pixel.RFloat32), in(a[48:], pixel.RUint8)}
			count(pixel.Split(planes, in(b[:], pixel.D24S8Unorm)))
			count(pixel.Merge(in(b[:], pixel.D24S8Unorm), planes))
			count(pixel.WriteStencil(in(b[:], pixel.D24S8Unorm), planes[1]))
			count(pixel.ReadStencil(planes[1], in(b[:], pixel.D24S8Unorm)))
		}
	}
	calls() // twice, with AllocsPerRun's own first round, since the cache may start afresh in one
	assert.Zero(t, testing.AllocsPerRun(3, calls))
	assert.Zero(t, failures)
}

func TestConcurrentUse(t *testing.T) {
	src := row(pixel.RGBAFloat16, reference(pixel.RGBAFloat16).Samples(seeded(), 300))
	var results [4][]byte
	var group sync.WaitGroup
	for i := range results {
		group.Go(func() {
			for _, to := range formats {
				dst := row(to, make([]byte, src.Width*to.Size()))
				assert.NoError(t, pixel.Convert(dst, src))
				results[i] = append(results[i], dst.Pix...)
			}
		})
	}
	group.Wait()
	for _, result := range results[1:] {
		assert.True(t, bytes.Equal(results[0], result))
	}
}

func TestImagePastFourGiB(t *testing.T) {
	if strconv.IntSize < 64 || runtime.GOOS != "linux" || testing.Short() {
		t.Skip("needs address space that costs nothing until it is touched")
	}
	pitch := 1<<30 + 1
	size := 5*pitch + 3
	tall := pixel.Image{Pix: guard.New(t, size).Tail(size), Format: pixel.BGRUnorm8, Width: 1, Height: 6, RowPitch: pitch}
	src := pixel.Image{Pix: counting(18), Format: pixel.RGBUnorm8, Width: 1, Height: 6}
	require.NoError(t, pixel.Convert(tall, src, pixel.FlipY))
	assert.Equal(t, []byte{2, 1, 0}, tall.Pix[size-3:])
	require.NoError(t, pixel.Convert(tall, tall, pixel.FlipY))
	assert.Equal(t, src.Pix, converted(t, src.Format, tall).Pix)
}

// An output this large is written with streaming stores.
func TestLargeImagesEqualTheirRows(t *testing.T) {
	if testing.Short() {
		t.Skip("large")
	}
	const width = 2003
	line := row(pixel.RGBUnorm8, reference(pixel.RGBUnorm8).Samples(seeded(), width))
	for _, to := range []pixel.Format{pixel.BGRAUnorm8, pixel.RGBAFloat32, pixel.RGBASnorm16} {
		for _, padding := range []int{0, 5, 180} {
			want := slices.Concat(converted(t, to, line).Pix, make([]byte, padding))
			height := engine.StreamBytes/(width*to.Size()) + 1
			src := pixel.Image{Pix: bytes.Repeat(line.Pix, height), Format: line.Format, Width: width, Height: height}
			dst := pixel.Image{Pix: make([]byte, 1+height*len(want))[1:], Format: to, Width: width, Height: height, RowPitch: len(want)}
			require.NoError(t, pixel.Convert(dst, src))
			assert.True(t, bytes.Equal(bytes.Repeat(want, height), dst.Pix), "%s, padding %d", to, padding)
		}
	}
}

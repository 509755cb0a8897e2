package tensorize_test

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/color/palette"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/race"
	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/tensorize"
	"github.com/bufcast/bufcast/pixel/yuv"
)

// ramp returns a row of the 256 grays.
func ramp(t *testing.T, f pixel.Format) pixel.Image {
	grays := pixel.Image{Pix: make([]byte, 256), Format: pixel.LuminanceUnorm8, Width: 256, Height: 1}
	for i := range grays.Pix {
		grays.Pix[i] = byte(i)
	}
	m, err := pixel.New(f, 256, 1)
	require.NoError(t, err)
	require.NoError(t, pixel.Convert(m, grays, pixel.KeepEncoding))
	return m
}

func tensorOf[T tensorize.Element](t *testing.T, spec tensorize.Spec, m pixel.Image) []T {
	t.Helper()
	data := make([]T, 3*spec.Width*spec.Height)
	_, err := tensorize.FromImage(tensorize.Wrap(data, spec), 0, m)
	require.NoError(t, err)
	return data
}

func TestTorchvisionBitForBit(t *testing.T) {
	file, err := os.ReadFile("../../testdata/normalize.f32")
	require.NoError(t, err)
	vectors := make([]float32, len(file)/4)
	_, err = codec.Decode(vectors, file, codec.F32)
	require.NoError(t, err)
	require.NotEmpty(t, vectors)
	for _, *tensorize.Tier = range asm.Tiers() {
		for v := range slices.Chunk(vectors, 6+3*256) {
			spec, want := tensorize.Spec{Width: 256, Height: 1, Mean: [3]float32(v), Std: [3]float32(v[3:])}, v[6:]
			for _, f := range []pixel.Format{pixel.RGBUnorm8, pixel.BGRAUnorm8, pixel.SRGBAUnorm8, pixel.LuminanceUnorm8, pixel.RGBAUnorm16, pixel.RGBAFloat32} {
				assert.Equal(t, want, tensorOf[float32](t, spec, ramp(t, f)), f)
			}
			halves, bfloats := make([]codec.Float16, len(want)), make([]codec.BFloat16, len(want))
			_, err = codec.Cast(halves, want)
			require.NoError(t, err)
			_, err = codec.Cast(bfloats, want)
			require.NoError(t, err)
			assert.Equal(t, halves, tensorOf[codec.Float16](t, spec, ramp(t, pixel.RGBUnorm8)))
			assert.Equal(t, bfloats, tensorOf[codec.BFloat16](t, spec, ramp(t, pixel.RGBUnorm8)))
		}
	}
}

func TestRangesAreExactAndInvertible(t *testing.T) {
	for r, formula := range map[tensorize.Range]func(float32) float32{
		tensorize.ZeroTo255:     func(c float32) float32 { return c },
		tensorize.ZeroToOne:     func(c float32) float32 { return c / 255 },
		tensorize.MinusOneToOne: func(c float32) float32 { return c/127.5 - 1 },
	} {
		for _, channels := range []tensorize.Channels{tensorize.RGB, tensorize.Gray} {
			for _, f := range []pixel.Format{pixel.RGBUnorm8, pixel.RGBAUnorm16} {
				spec := tensorize.Spec{Width: 256, Height: 1, Range: r, Channels: channels}
				data := tensorOf[float32](t, spec, ramp(t, f))
				for c, x := range data[:256] {
					require.Equal(t, formula(float32(c)), x)
				}
				back := pixel.Image{Pix: make([]byte, 3*256), Format: pixel.RGBUnorm8, Width: 256, Height: 1}
				require.NoError(t, tensorize.ToImage(back, tensorize.Wrap(data, spec), 0))
				assert.Equal(t, ramp(t, pixel.RGBUnorm8).Pix, back.Pix)
			}
		}
	}
}

func TestToImageRoundsTiesToEven(t *testing.T) {
	halves, m := make([]float32, 256), ramp(t, pixel.LuminanceUnorm8)
	for c := range halves {
		halves[c] = float32(c) + 0.5
	}
	spec := tensorize.Spec{Width: 256, Height: 1, Channels: tensorize.Gray, Range: tensorize.ZeroTo255}
	require.NoError(t, tensorize.ToImage(m, tensorize.Wrap(halves, spec), 0))
	for c, got := range m.Pix {
		assert.EqualValues(t, min(c+c%2, 255), got)
	}
}

func TestQuantizingEqualsCodecOnTheFloats(t *testing.T) {
	// Half a step between codes makes ties, which an odd zero point must not move.
	for _, scale := range []float32{1 / 127.5, 0.005, 0.25} {
		spec := tensorize.Spec{Width: 256, Height: 1, Range: tensorize.MinusOneToOne}
		floats := codec.Bytes(tensorOf[float32](t, spec, ramp(t, pixel.RGBUnorm8)))
		for element, zero := range map[codec.Format]int{codec.I8: -1, codec.U8: 127} {
			converter, err := codec.NewConverter(element, codec.FormatOf[float32]())
			require.NoError(t, err)
			want := make([]byte, 3*256)
			_, err = converter.Quantize(want, floats, codec.Scales{Values: []float32{scale}, Zeros: []float32{float32(zero)}})
			require.NoError(t, err)

			spec.Scale, spec.ZeroPoint = scale, zero
			got := tensorize.Tensor{Data: make([]byte, 3*256), Type: element, Spec: spec}
			_, err = tensorize.FromImage(got, 0, ramp(t, pixel.RGBUnorm8))
			require.NoError(t, err)
			assert.Equal(t, want, got.Data, "%v with scale %v", element, scale)
		}
	}
}

func TestTurnsAndBackgroundsKeepTheBitsOfOpaquePixels(t *testing.T) {
	for _, f := range []pixel.Format{pixel.RGBAUnorm8, pixel.BGRAUnorm8.Premultiplied(), pixel.RGBAUnorm16, pixel.RGBAFloat32} {
		spec := tensorize.Spec{Width: 256, Height: 1, Mean: imageNetMean, Std: imageNetStd}
		want, got := tensorOf[float32](t, spec, ramp(t, f)), make([]float32, 3*256)
		spec.Width, spec.Height, spec.Background = 1, 256, color.RGBA{255, 77, 201, 255}
		_, err := tensorize.FromImage(tensorize.Wrap(got, spec), 0, ramp(t, f), pixel.Rotate90)
		require.NoError(t, err)
		assert.Equal(t, want, got, f)
	}
}

func TestGoImages(t *testing.T) {
	r := image.Rect(0, 0, 3, 3)
	paletted := image.NewPaletted(r, palette.WebSafe)
	paletted.Set(1, 1, color.RGBA{51, 102, 153, 255})
	images := []image.Image{paletted}
	for _, bounds := range []image.Rectangle{r, r.Sub(image.Pt(1, 1))} {
		m := image.NewYCbCr(bounds, image.YCbCrSubsampleRatio420)
		centre := bounds.Min.Add(image.Pt(1, 1))
		at := m.COffset(centre.X, centre.Y)
		m.Y[m.YOffset(centre.X, centre.Y)], m.Cb[at], m.Cr[at] = color.RGBToYCbCr(51, 102, 153)
		images = append(images, m)
	}
	for _, m := range images {
		data := make([]uint8, 27)
		_, err := tensorize.FromGoImage(tensorize.Wrap(data, tensorize.Spec{Width: 3, Height: 3, Layout: tensorize.NHWC}), 0, m)
		require.NoError(t, err)
		assert.InDeltaSlice(t, []uint8{51, 102, 153}, data[12:15], 1)
	}
	for _, m := range []image.Image{nil, (*image.YCbCr)(nil), &image.YCbCr{Rect: r}} {
		_, err := tensorize.FromGoImage(tensorize.Wrap(make([]uint8, 27), tensorize.Spec{Width: 3, Height: 3}), 0, m)
		assert.Error(t, err)
	}
}

func TestRefusalsWriteNothing(t *testing.T) {
	type call struct {
		dst   tensorize.Tensor
		index int
		src   pixel.Image
	}
	for want, spoil := range map[string]func(*call){
		"set Fit":                         func(c *call) { c.src.Width = 1 },
		"no pixels":                       func(c *call) { c.src.Width, c.dst.Fit = 0, tensorize.Stretch },
		"relabel":                         func(c *call) { c.src.Format = pixel.RGBAUint8 },
		"slices":                          func(c *call) { c.src.Height, c.src.Depth = 1, 2 },
		"the buffer has":                  func(c *call) { c.src.Pix = c.src.Pix[:15] },
		"overlaps":                        func(c *call) { c.src.Pix = c.dst.Data[40:] },
		"no index 2":                      func(c *call) { c.index = 2 },
		"no index -1":                     func(c *call) { c.index = -1 },
		"holds 0 pictures":                func(c *call) { c.dst.Width, c.dst.Height = 1<<30, 1<<30 },
		"set Width and Height":            func(c *call) { c.dst.Height = 0 },
		"set F32":                         func(c *call) { c.dst.Type = codec.F64 },
		"NCHW or NHWC":                    func(c *call) { c.dst.Layout = 2 },
		"RGB, BGR or Gray":                func(c *call) { c.dst.Channels = 3 },
		"not a range":                     func(c *call) { c.dst.Range = 4 },
		"not a way to fit":                func(c *call) { c.dst.Fit = 4 },
		"tensor of bytes":                 func(c *call) { c.dst.Type, c.dst.Range = codec.U8, tensorize.ZeroToOne },
		"already":                         func(c *call) { c.dst.Range, c.dst.Mean = tensorize.MinusOneToOne, imageNetMean },
		"one of each":                     func(c *call) { c.dst.Channels, c.dst.Std = tensorize.Gray, imageNetStd },
		"channel 1 has":                   func(c *call) { c.dst.Std = [3]float32{0.5} },
		"not a filter":                    func(c *call) { c.dst.Filter = tensorize.Nearest + 1 },
		"Bicubic does nothing with Exact": func(c *call) { c.dst.Filter = tensorize.Bicubic },
		"leave Antialias out":             func(c *call) { c.dst.Fit, c.dst.Filter, c.dst.Antialias = tensorize.Stretch, tensorize.Nearest, true },
		"nothing with Letterbox":          func(c *call) { c.dst.Fit, c.dst.ResizeWidth, c.dst.ResizeHeight = tensorize.Letterbox, 3, 3 },
		"are 3×0: set both":               func(c *call) { c.dst.Fit, c.dst.ResizeWidth = tensorize.Stretch, 3 },
		"are 1×3: set both":               func(c *call) { c.dst.Fit, c.dst.ResizeWidth, c.dst.ResizeHeight = tensorize.CenterCrop, 1, 3 },
		"not an anchor":                   func(c *call) { c.dst.Anchor = tensorize.TopLeft + 1 },
		"Stretch crops nothing":           func(c *call) { c.dst.Fit, c.dst.Anchor = tensorize.Stretch, tensorize.CenterRoundedDown },
		"TopLeft places":                  func(c *call) { c.dst.Fit, c.dst.Anchor = tensorize.CenterCrop, tensorize.TopLeft },
		"set A to 255":                    func(c *call) { c.dst.Background = color.RGBA{R: 255} },
		"f32 is not quantized":            func(c *call) { c.dst.Scale = 1 },
		"Scale is 0":                      func(c *call) { c.dst.Type = codec.I8 },
		"Scale is -1":                     func(c *call) { c.dst.Type, c.dst.Scale = codec.U8, -1 },
		"Scale is NaN":                    func(c *call) { c.dst.Type, c.dst.Scale = codec.U8, float32(math.NaN()) },
		"from -128 to 127":                func(c *call) { c.dst.Type, c.dst.Scale, c.dst.ZeroPoint = codec.I8, 1, 128 },
		"from 0 to 255":                   func(c *call) { c.dst.Type, c.dst.Scale, c.dst.ZeroPoint = codec.U8, 1, -1 },
		"Mean NaN":                        func(c *call) { c.dst.Mean[2] = float32(math.NaN()) },
	} {
		c := call{
			dst: tensorize.Wrap(make([]float32, 24), tensorize.Spec{Width: 2, Height: 2}),
			src: pixel.Image{Pix: bytes.Repeat([]byte{9}, 16), Format: pixel.RGBAUnorm8, Width: 2, Height: 2},
		}
		spoil(&c)
		_, err := tensorize.FromImage(c.dst, c.index, c.src)
		assert.ErrorContains(t, err, want)
		assert.Equal(t, make([]byte, 96), c.dst.Data)
		assert.Error(t, tensorize.ToImage(c.src, c.dst, c.index), want)
	}
	frame, err := yuv.New(yuv.NV12, 2, 2)
	require.NoError(t, err)
	_, err = tensorize.FromFrame(tensorize.Wrap(make([]float32, 12), tensorize.Spec{Width: 2, Height: 2}), 0, frame)
	assert.ErrorContains(t, err, "not stated")
	_, err = tensorize.FromImage(tensorize.Wrap(make([]float32, 768), tensorize.Spec{Width: 256, Height: 1}), 0, ramp(t, pixel.RGBUnorm8), pixel.ApplyCurve|pixel.FlipX)
	assert.ErrorContains(t, err, "ApplyCurve is not an orientation")
}

func TestCallsDoNotAllocate(t *testing.T) {
	if race.Enabled {
		t.Skip("the race detector makes pools drop items at random")
	}
	for _, width := range []int{8, 5} {
		assert.Zero(t, testing.AllocsPerRun(3, func() {
			var data [3 * 8 * 8]float32
			var pix [8 * 8 * 8]byte
			dst := tensorize.Wrap(data[:], tensorize.Spec{Width: width, Height: 8, Fit: tensorize.Letterbox, Antialias: true})
			m := pixel.Image{Pix: pix[:], Format: pixel.RGBAFloat16, Width: 8, Height: 8}
			frame, errWrap := yuv.Wrap(yuv.I420, 8, 7, pix[:])
			frame.Matrix, frame.Range = yuv.BT709, yuv.Full
			_, errImage := tensorize.FromImage(dst, 0, m)
			_, errFrame := tensorize.FromFrame(dst, 0, frame, pixel.Rotate90)
			m.Width = width
			if errWrap != nil || errImage != nil || errFrame != nil || tensorize.ToImage(m, dst, 0) != nil {
				t.Fail()
			}
		}))
	}
}

func TestEnumsPrintTheirNames(t *testing.T) {
	assert.Equal(t, "NCHW NHWC Layout(2)", fmt.Sprint(tensorize.NCHW, tensorize.NHWC, tensorize.NHWC+1))
	assert.Equal(t, "RGB BGR Gray", fmt.Sprint(tensorize.RGB, tensorize.BGR, tensorize.Gray))
	assert.Equal(t, "default ZeroToOne ZeroTo255 MinusOneToOne",
		fmt.Sprint(tensorize.Range(0), tensorize.ZeroToOne, tensorize.ZeroTo255, tensorize.MinusOneToOne))
	assert.Equal(t, "Exact Stretch CenterCrop Letterbox", fmt.Sprint(tensorize.Exact, tensorize.Stretch, tensorize.CenterCrop, tensorize.Letterbox))
}

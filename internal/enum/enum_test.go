package enum_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/device"
	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/resize"
	"github.com/bufcast/bufcast/pixel/tensorize"
	"github.com/bufcast/bufcast/pixel/yuv"
	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/gguf"
	"github.com/bufcast/bufcast/tensor/safetensors"
)

// checkNames requires that each value is its name in JSON, and that the values
// and the zero value come back: alone, in a slice and as keys.
func checkNames[E comparable](t *testing.T, values ...E) {
	var zero E
	t.Run(fmt.Sprintf("%T", zero), func(t *testing.T) {
		for _, value := range values {
			text, err := json.Marshal(value)
			require.NoError(t, err)
			var name string
			require.NoError(t, json.Unmarshal(text, &name))
			require.Equal(t, fmt.Sprint(value), name)
		}
		type record struct {
			Zero, Null E
			All        []E
			Keys       map[E]bool
		}
		want := record{Null: values[0], All: values, Keys: map[E]bool{zero: true, values[0]: true}}
		text, err := json.Marshal(want)
		require.NoError(t, err)
		got := record{Zero: values[0]}
		require.NoError(t, json.Unmarshal(text, &got))
		require.NoError(t, json.Unmarshal([]byte(`{"Null":null}`), &got))
		assert.Equal(t, want, got)
	})
}

func upTo[E ~uint8 | ~uint32 | ~int32](first, last E) (all []E) {
	for e := first; e <= last; e++ {
		all = append(all, e)
	}
	return all
}

func TestEveryEnumIsItsNameInJSON(t *testing.T) {
	checkNames(t, append(slices.Collect(codec.Formats()), codec.F32.BigEndian())...)
	checkNames(t, append(slices.Collect(pixel.Formats()), pixel.BGRAUnorm8.Premultiplied())...)
	checkNames(t, pixel.ApplyCurve, pixel.KeepEncoding|pixel.FlipY, pixel.FlipX, pixel.Transpose,
		pixel.Rotate90, pixel.Rotate180, pixel.ApplyCurve|pixel.Rotate270, pixel.Upright(7), 0)
	checkNames(t, upTo(pixel.Unorm, pixel.Mantissa)...)
	checkNames(t, upTo(pixel.X, pixel.One)...)
	checkNames(t, pixel.BGRXUnorm8.Swizzle(), pixel.Swizzle{pixel.Zero}, pixel.Swizzle{pixel.X, 0, pixel.Z})
	checkNames(t, append(upTo[pixel.VulkanFormat](1, 130), 1000470001, 1<<32-1)...)
	checkNames(t, upTo[pixel.DXGIFormat](1, 120)...)
	checkNames[pixel.FourCC](t, 0x34325241, 0x20203852, 0x34333231, 0x3c22615c, 5, 0x20202020, 1<<32-1)
	checkNames(t, upTo[pixel.CLOrder](0x10af, 0x10c4)...)
	checkNames(t, upTo[pixel.CLType](0x10cf, 0x10e6)...)
	checkNames(t, upTo[pixel.CUDAKind](-1, 33)...)
	checkNames(t, upTo(yuv.NV12, yuv.P010+3)...)
	checkNames(t, yuv.BT601, yuv.BT709, yuv.BT2020)
	checkNames(t, yuv.Limited, yuv.Full)
	checkNames(t, tensorize.NHWC, tensorize.NCHW)
	checkNames(t, tensorize.Gray, tensorize.RGB, tensorize.BGR)
	checkNames(t, tensorize.ZeroToOne, tensorize.ZeroTo255, tensorize.MinusOneToOne, 0)
	checkNames(t, tensorize.Letterbox, tensorize.Exact, tensorize.Stretch, tensorize.CenterCrop)
	checkNames(t, tensorize.TopLeft, tensorize.Center, tensorize.CenterRoundedDown)
	checkNames(t, append(upTo(tensorize.Bilinear, tensorize.Nearest), 0)...)
	checkNames(t, append(upTo(resize.Bilinear, resize.Nearest), resize.Bicubic)...)
	checkNames(t, device.MinimumPower, device.HighPerformance)
	checkNames(t, tensor.Safetensors, tensor.NPY, tensor.NPZ, tensor.GGUF)
	checkNames(t, upTo[gguf.Type](1, 99)...)
	checkNames(t, gguf.BigEndian, gguf.LittleEndian)
	checkNames[safetensors.DType](t, "BF16", "F8_E4M3")
}

type settings struct {
	Elements []codec.Format
	Pixels   []pixel.Format
	Layouts  []yuv.Layout
	Matrix   yuv.Matrix
	Swizzle  pixel.Swizzle
	Spec     tensorize.Spec
	Order    gguf.ByteOrder
	Kind     tensor.Kind
}

// The first release wrote numbers, and gob still does. New constants go last.
func TestStoredNumbersKeepTheirMeaning(t *testing.T) {
	var got settings
	require.NoError(t, json.Unmarshal([]byte(`{"Elements":[1,4,17,21,36],"Pixels":[1,67,122,32835],"Layouts":"AQk=","Matrix":2,
		"Swizzle":[3,2,1,4],"Spec":{"Layout":1,"Range":2,"Fit":3},"Order":true}`), &got))
	assert.Equal(t, "[f64 bf16 bool e2m1 bf16be] [r_unorm8 bgra_unorm8 d32s8x24_float bgra_unorm8_premultiplied] [nv12 p010] bt709 ZYXW NHWC ZeroTo255 Letterbox big-endian",
		fmt.Sprintf("%v %v %v %v %v %v %v %v %v",
			got.Elements, got.Pixels, got.Layouts, got.Matrix, got.Swizzle, got.Spec.Layout, got.Spec.Range, got.Spec.Fit, got.Order))
}

func TestNamesIgnoreCaseAndFaultsAreErrors(t *testing.T) {
	var got settings
	require.NoError(t, json.Unmarshal([]byte(`{"Elements":["torch.Half"],"Matrix":"BT709","Spec":{"Fit":"letterbox"},"Kind":"GGUF"}`), &got))
	assert.Equal(t, settings{Elements: []codec.Format{codec.F16}, Matrix: yuv.BT709, Spec: tensorize.Spec{Fit: tensorize.Letterbox}, Kind: tensor.GGUF}, got)
	for text, want := range map[string]string{
		`{"Matrix":"srgb"}`: "choose from bt601, bt709, bt2020", `{"Matrix":4}`: "not a valid yuv.Matrix", `{"Matrix":258}`: "not a valid",
		`{"Matrix":true}`: "not a valid", `{"Elements":["fp8"]}`: "ambiguous", `{"Swizzle":"XQ"}`: "not a swizzle",
		`{"Order":"middle"}`: "unknown byte order", `{"Kind":"onnx"}`: "unknown file format",
	} {
		assert.ErrorContains(t, json.Unmarshal([]byte(text), &got), want)
	}
	for _, invalid := range []settings{{Matrix: 9}, {Elements: []codec.Format{99}}, {Pixels: []pixel.Format{pixel.RGBAUint8.Premultiplied()}}} {
		_, err := json.Marshal(invalid)
		assert.ErrorContains(t, err, "not a valid")
	}
}

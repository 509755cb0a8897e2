package engine_test

import (
	"context"
	"os"
	"os/exec"
	"testing"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/device"
	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/tensorize"
	"github.com/bufcast/bufcast/pixel/yuv"
)

// rows is memory of which a conversion uses the start of each row. What lies
// before, between and after them is padding.
type rows struct {
	memory       []byte
	size, height int
}

const padding = 67

func newRows(size, height int) rows {
	return rows{make([]byte, padding+height*(size+padding)), size, height}
}

func (r rows) pitch() int { return r.size + padding }

func (r rows) row(y int) []byte { return r.memory[padding+y*r.pitch():][:r.size] }

func (r rows) image(f pixel.Format) pixel.Image {
	return pixel.Image{Pix: r.memory[padding:], Format: f, Width: r.size / f.Size(), Height: r.height, RowPitch: r.pitch()}
}

func (r rows) frame(l yuv.Layout) yuv.Frame {
	f := must(yuv.WrapPitched(l, r.size, r.height*2/3, r.pitch(), r.memory[padding:]))
	f.Matrix, f.Range = yuv.BT709, yuv.Limited
	return f
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func second[T any](_ T, err error) error { return err }

// entry is a public way into the engine. It reads all of src's rows and writes
// all of dst's.
type entry struct {
	name     string
	dst, src func() rows
	run      func(dst, src rows) error
}

// entries returns conversions of w×h pixels or elements, both even.
func entries(w, h int) []entry {
	flat := func(size int) func() rows { return func() rows { return newRows(size*w*h, 1) } }
	picture := func() rows { return newRows(4*w, h) }
	frame := func() rows { return newRows(w, h*3/2) }
	ctx, cpu := context.Background(), device.CPU{Limit: 2}
	widen := must(codec.NewConverter(codec.F32, codec.F16))
	swap := must(pixel.NewConverter(pixel.BGRAUnorm8, pixel.RGBAUnorm8, pixel.FlipY))
	tensor := func(r rows, w, h int) tensorize.Tensor {
		return tensorize.Tensor{Data: r.row(0), Type: codec.F32, Spec: tensorize.Spec{Width: w, Height: h, Fit: tensorize.Stretch}}
	}
	return []entry{
		{"Swap32", flat(4), flat(4), func(dst, src rows) error { return second(codec.Swap32(dst.row(0), src.row(0))) }},
		{"Convert", flat(4), flat(2), func(dst, src rows) error { return second(widen.Convert(dst.row(0), src.row(0))) }},
		{"Decode", flat(4), flat(4), func(dst, src rows) error {
			return second(codec.Decode(dst.row(0), src.row(0), codec.I8, codec.Strict))
		}},
		{"Dequantize", flat(4), flat(2), func(dst, src rows) error {
			return second(widen.Dequantize(dst.row(0), src.row(0), codec.Scales{Values: []float32{2}}))
		}},
		{"pixel.Convert", picture, picture, func(dst, src rows) error {
			return pixel.Convert(dst.image(pixel.BGRAUnorm8), src.image(pixel.RGBAUnorm8))
		}},
		{"yuv.Decode", picture, frame, func(dst, src rows) error { return yuv.Decode(dst.image(pixel.RGBAUnorm8), src.frame(yuv.NV12)) }},
		{"yuv.Encode", frame, picture, func(dst, src rows) error { return yuv.Encode(dst.frame(yuv.NV12), src.image(pixel.RGBAUnorm8)) }},
		{"yuv.Convert", frame, frame, func(dst, src rows) error { return yuv.Convert(dst.frame(yuv.NV21), src.frame(yuv.NV12)) }},
		{"FromImage", flat(12), picture, func(dst, src rows) error {
			return second(tensorize.FromImage(tensor(dst, w, h), 0, src.image(pixel.RGBAUnorm8)))
		}},
		{"FromImage, resized", flat(3), picture, func(dst, src rows) error {
			return second(tensorize.FromImage(tensor(dst, w/2, h/2), 0, src.image(pixel.RGBAUnorm8)))
		}},
		{"FromFrame", flat(12), frame, func(dst, src rows) error {
			return second(tensorize.FromFrame(tensor(dst, w, h), 0, src.frame(yuv.NV12)))
		}},
		{"ToImage", picture, flat(12), func(dst, src rows) error {
			return tensorize.ToImage(dst.image(pixel.RGBAUnorm8), tensor(src, w, h), 0)
		}},
		{"CPU.Convert", flat(4), flat(2), func(dst, src rows) error { return second(cpu.Convert(ctx, widen, dst.row(0), src.row(0))) }},
		{"CPU.Dequantize", flat(4), flat(2), func(dst, src rows) error {
			return second(cpu.Dequantize(ctx, widen, dst.row(0), src.row(0), codec.Scales{Values: []float32{2}}))
		}},
		{"CPU.ConvertImage", picture, picture, func(dst, src rows) error {
			return cpu.ConvertImage(ctx, swap, dst.image(swap.To()), src.image(swap.From()))
		}},
		{"CPU.DecodeFrame", picture, frame, func(dst, src rows) error {
			return cpu.DecodeFrame(ctx, dst.image(pixel.RGBAUnorm8), src.frame(yuv.NV12))
		}},
	}
}

// childSetting is set in a process that runs a test for its parent to watch.
const childSetting = "BUFCAST_TEST_CHILD"

// runChild runs a top-level test again in a process of its own.
func runChild(t *testing.T, test, setting string) (output string, err error) {
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+test+"$")
	child.Env = append(os.Environ(), childSetting+"="+setting, "GORACE=atexit_sleep_ms=0")
	text, err := child.CombinedOutput()
	return string(text), err
}

package bench

import (
	"math/rand/v2"

	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/tensorize"
	"github.com/bufcast/bufcast/pixel/yuv"
)

// Size returns a picture size for about the given traffic, with the given bits
// for a pixel on both sides together. Width and height are even.
func Size(traffic, bits int) (width, height int) {
	pixels := traffic / bits * 8
	// A picture that fits in cache is as wide as it can be with 32 rows.
	width = min(1920, max(pixels/32&^127, 128))
	return width, max(pixels/width&^1, 2)
}

// Picture fills b with a noisy opaque picture in the given format.
func Picture(b []byte, f pixel.Format) {
	const width = 1 << 14
	random := rand.New(rand.NewPCG(2, 2))
	noise, converted := must(pixel.New(pixel.RGBUnorm8, width, 1)), must(pixel.New(f, width, 1))
	for i := range noise.Pix {
		noise.Pix[i] = byte(random.Uint32())
	}
	must(0, pixel.Convert(converted, noise, pixel.KeepEncoding))
	Repeat(b, converted.Pix)
}

func image(pix []byte, f pixel.Format, width, height int) pixel.Image {
	return pixel.Image{Pix: pix, Format: f, Width: width, Height: height}
}

// Pixels returns the row of a conversion between named pixel formats, without targets.
func Pixels(toName, fromName string) Row {
	to, from := must(pixel.ParseFormat(toName)), must(pixel.ParseFormat(fromName))
	c := must(pixel.NewConverter(to, from))
	return Row{Name: fromName + ">" + toName, Prepare: func(a *Arena, traffic int) Work {
		w, h := Size(traffic, 8*(to.Size()+from.Size()))
		dst, src := a.Buffers(w*h*to.Size(), w*h*from.Size())
		Picture(src, from)
		return Work{dst, src, func() error { return c.Convert(image(dst, to, w, h), image(src, from, w, h)) }}
	}}
}

// Frames returns the row that decodes a YUV layout to rgba, or encodes it, as
// limited-range BT.601.
func Frames(layout yuv.Layout, encode bool) Row {
	name, bits := layout.String()+">rgba", 12
	if encode {
		name = "rgba>" + layout.String()
	}
	if layout == yuv.YUYV {
		bits = 16
	}
	return Row{Name: name, Prepare: func(a *Arena, traffic int) Work {
		w, h := Size(traffic, 32+bits)
		var work Work
		var rgba, packed []byte
		if encode {
			work.Dst, work.Src = a.Buffers(w*h/8*bits, 4*w*h)
			packed, rgba = work.Dst, work.Src
		} else {
			work.Dst, work.Src = a.Buffers(4*w*h, w*h/8*bits)
			rgba, packed = work.Dst, work.Src
		}
		picture, frame := image(rgba, pixel.RGBAUnorm8, w, h), must(yuv.Wrap(layout, w, h, packed))
		frame.Matrix, frame.Range = yuv.BT601, yuv.Limited
		Picture(rgba, pixel.RGBAUnorm8)
		if work.Run = func() error { return yuv.Encode(frame, picture) }; !encode {
			must(0, work.Run())
			work.Run = func() error { return yuv.Decode(picture, frame) }
		}
		return work
	}}
}

// The statistics of ImageNet, by which Planar normalizes.
var (
	Mean = [3]float32{0.485, 0.456, 0.406}
	Std  = [3]float32{0.229, 0.224, 0.225}
)

// Planar returns the row that makes a normalized planar float32 tensor of rgb.
func Planar() Row {
	return Row{Name: "rgb>planar_f32", Prepare: func(a *Arena, traffic int) Work {
		w, h := Size(traffic, 8*(3+12))
		dst, src := a.Buffers(12*w*h, 3*w*h)
		Picture(src, pixel.RGBUnorm8)
		tensor := tensorize.Wrap(floatsOf(dst), tensorize.Spec{Width: w, Height: h, Mean: Mean, Std: Std})
		return Work{dst, src, func() error {
			_, err := tensorize.FromImage(tensor, 0, image(src, pixel.RGBUnorm8, w, h))
			return err
		}}
	}}
}

func pixelRows() []Row {
	rows := []Row{Pixels("rgba", "bgra").aiming(0.9, 0.9)}
	both := func(name string, cache, memory float64) {
		rows = append(rows, Pixels("rgba", name).aiming(cache, memory), Pixels(name, "rgba").aiming(cache, memory))
	}
	both("rgb", 0.75, 0.8)
	for _, name := range []string{"rgba_float32", "rgba_float16", "rgba_unorm16", "b5g6r5_unorm", "r10g10b10a2_unorm"} {
		both(name, 0.45, 0.6)
	}
	for _, layout := range []yuv.Layout{yuv.NV12, yuv.I420, yuv.YUYV} {
		rows = append(rows, Frames(layout, false).aiming(0.25, 0.55), Frames(layout, true).aiming(0.25, 0.55))
	}
	rows = append(rows, Planar().aiming(0.35, 0.6))
	rows = append(rows, Pixels("gray", "bgra").aiming(0.2, 0.6))
	for _, pair := range [][2]string{{"rgba_float16", "srgba_unorm8"}, {"srgba_unorm8", "rgba_float16"}} {
		row := Pixels(pair[0], pair[1]).aiming(0.1, 0.4)
		row.Floor = must(pixel.ParseFormat(pair[0])).Size() + must(pixel.ParseFormat(pair[1])).Size()
		rows = append(rows, row)
	}
	return rows
}

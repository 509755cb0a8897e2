package libyuv

import (
	"slices"

	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/yuv"
)

// format is a layout or a pixel format that both libraries have.
type format struct {
	theirs, ours string
	sampleBytes  int // the unit of libyuv's pitches
}

var layouts = []format{
	{"I420", "ffmpeg:yuv420p", 1}, {"I422", "ffmpeg:yuv422p", 1}, {"I444", "ffmpeg:yuv444p", 1},
	{"NV12", "nv12", 1}, {"NV21", "nv21", 1}, {"NV16", "nv16", 1}, {"NV24", "nv24", 1},
	{"YUY2", "yuyv", 1}, {"UYVY", "uyvy", 1},
	{"I010", "ffmpeg:yuv420p10le", 2}, {"I210", "ffmpeg:yuv422p10le", 2}, {"I410", "ffmpeg:yuv444p10le", 2},
	{"I012", "ffmpeg:yuv420p12le", 2}, {"I212", "ffmpeg:yuv422p12le", 2}, {"I412", "ffmpeg:yuv444p12le", 2},
	{"P010", "p010", 2}, {"P210", "p210", 2}, {"P410", "p410", 2}, {"P012", "p012", 2}, {"I400", "gray8", 1},
}

var pixelFormats = []format{
	{"ARGB", "bgra", 1}, {"ABGR", "rgba", 1}, {"BGRA", "argb", 1}, {"RGBA", "abgr", 1}, {"RGB24", "bgr", 1}, {"RAW", "rgb", 1},
	{"RGB565", "b5g6r5_unorm", 1}, {"ARGB1555", "b5g5r5a1_unorm", 1}, {"ARGB4444", "b4g4r4a4_unorm", 1},
	{"AR30", "b10g10r10a2_unorm", 1}, {"AB30", "r10g10b10a2_unorm", 1},
}

// Pair is a conversion, with bufcast's names for its formats.
type Pair struct{ To, From string }

// Pairs returns every conversion to or from YUV that the installed library exports,
// between formats that bufcast has too.
func Pairs() (pairs []Pair) {
	formats := slices.Concat(layouts, pixelFormats)
	name := func(f format) string {
		if layout, err := yuv.ParseLayout(f.ours); err == nil {
			return layout.String()
		}
		return f.ours
	}
	for _, from := range formats {
		for _, to := range formats {
			hasYUV := slices.Contains(layouts, from) || slices.Contains(layouts, to)
			if hasYUV && lookUp(to.theirs, from.theirs).address != nil {
				pairs = append(pairs, Pair{name(to), name(from)})
			}
		}
	}
	return pairs
}

// operand is an image or a frame as libyuv takes it.
type operand struct {
	name   string
	planes []yuv.Plane
}

func imageOperand(m pixel.Image) operand {
	o := operand{planes: []yuv.Plane{{Pix: m.Pix, Pitch: m.RowPitch}}}
	for _, f := range pixelFormats {
		if ours, _ := pixel.ParseFormat(f.ours); ours == m.Format {
			o.name = f.theirs
		}
	}
	return o
}

func frameOperand(frame yuv.Frame) operand {
	if frame.Layout == yuv.YV12 {
		frame.Layout, frame.Planes[1], frame.Planes[2] = yuv.I420, frame.Planes[2], frame.Planes[1]
	}
	var o operand
	for _, f := range layouts {
		if ours, _ := yuv.ParseLayout(f.ours); ours != frame.Layout {
			continue
		}
		o.name = f.theirs
		for _, p := range frame.Planes {
			if p.Pix != nil {
				o.planes = append(o.planes, yuv.Plane{Pix: p.Pix, Pitch: p.Pitch / f.sampleBytes})
			}
		}
	}
	// J is for JPEG. Every function that takes no matrix is for BT.601.
	if frame.Range == yuv.Full && o.name != "" {
		o.name = "J" + o.name[1:]
	}
	return o
}

func convert(dst, src operand, width, height int) Call {
	return lookUp(dst.name, src.name).bind(width, height, slices.Concat(src.planes, dst.planes)...)
}

// Decode converts a frame, which it takes for BT.601, to an image.
func Decode(dst pixel.Image, src yuv.Frame) Call {
	return convert(imageOperand(dst), frameOperand(src), src.Width, src.Height)
}

// Encode is the reverse of [Decode].
func Encode(dst yuv.Frame, src pixel.Image) Call {
	return convert(frameOperand(dst), imageOperand(src), src.Width, src.Height)
}

// Convert changes the layout of a frame.
func Convert(dst, src yuv.Frame) Call {
	return convert(frameOperand(dst), frameOperand(src), src.Width, src.Height)
}

package main

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/yuv"
)

type formatsCommand struct {
	JSON bool `help:"Print the lists as JSON."`
}

func (*formatsCommand) Help() string {
	return `A pixel format's name lists its channels in memory order, and the fields of a packed word from the lowest bit up.
The swizzle says which stored channel (X, Y, Z, W) or constant each of R, G, B and A reads.
Names with a prefix (vk:, dxgi:, drm:, v4l2:, ffmpeg:, libyuv:) can be given to --from and --to as they are shown.

Examples:

	bufcast formats | grep -i 2101010
	bufcast formats --json`
}

type formatsReport struct {
	Elements []elementRow `json:"elements"`
	Pixels   []pixelRow   `json:"pixels"`
	YUV      []yuvRow     `json:"yuv"`
}

type yuvRow struct {
	Name       string   `json:"name"`
	Bits       int      `json:"bits"`
	Chroma     string   `json:"chroma"`
	OtherNames []string `json:"other_names"`
	// FullRangeNames state the range as well.
	FullRangeNames []string `json:"full_range_names,omitempty"`
}

type elementRow struct {
	Name string `json:"name"`
	Bits int    `json:"bits"`
}

type pixelRow struct {
	Name     string       `json:"name"`
	Bytes    int          `json:"bytes"`
	Channels []channelRow `json:"channels"`
	Swizzle  string       `json:"swizzle"`
	OpenCL   string       `json:"opencl,omitempty"`
	CUDA     string       `json:"cuda,omitempty"`
	Vulkan   string       `json:"vulkan,omitempty"`
	DXGI     string       `json:"dxgi,omitempty"`
	DRM      string       `json:"drm,omitempty"`
	FourCC   string       `json:"drm_fourcc,omitempty"`
	FFmpeg   string       `json:"ffmpeg,omitempty"`
	Libyuv   string       `json:"libyuv,omitempty"`
}

type channelRow struct {
	Name   string `json:"name"`
	Kind   string `json:"kind"`
	Bits   int    `json:"bits"`
	Offset int    `json:"offset"`
}

func listFormats() formatsReport {
	var report formatsReport
	for f := range codec.Formats() {
		report.Elements = append(report.Elements, elementRow{f.String(), f.Bits()})
	}
	for f := range pixel.Formats() {
		row := pixelRow{
			Name: f.String(), Bytes: f.Size(), Swizzle: f.Swizzle().String(),
			OpenCL: nameIf(f.OpenCL()), CUDA: nameIf(f.CUDA()), Vulkan: nameIf(f.Vulkan()), DXGI: nameIf(f.DXGI()), FourCC: nameIf(f.DRM()),
		}
		row.DRM, _ = f.DRMName()
		row.FFmpeg, _ = f.FFmpeg()
		row.Libyuv, _ = f.Libyuv()
		for _, c := range f.Channels() {
			row.Channels = append(row.Channels, channelRow{c.Name, c.Kind.String(), c.Bits, c.Offset})
		}
		report.Pixels = append(report.Pixels, row)
	}
	for l := range yuv.Layouts() {
		report.YUV = append(report.YUV, yuvRow{l.String(), l.Bits(), chromaOf(l), l.OtherNames(), l.FullRangeNames()})
	}
	return report
}

// chromaOf returns the likes of "4:2:0": the samples of chroma in each of two rows of four pixels.
func chromaOf(l yuv.Layout) string {
	across, down := l.Subsampling()
	switch {
	case across == 0:
		return "4:0:0"
	case down == 2:
		return fmt.Sprintf("4:%d:0", 4/across)
	}
	return fmt.Sprintf("4:%d:%d", 4/across, 4/across)
}

func nameIf[T fmt.Stringer](description T, ok bool) string {
	if !ok {
		return ""
	}
	return description.String()
}

func (r pixelRow) layout() string {
	var fields []string
	for _, c := range r.Channels {
		fields = append(fields, fmt.Sprint(c.Name, c.Bits))
	}
	return strings.Join(fields, " ")
}

// otherNames spells the names as ParseFormat reads them, where it does.
func (r pixelRow) otherNames() (names []string) {
	for _, name := range [][2]string{
		{"vk:", strings.TrimPrefix(r.Vulkan, "VK_FORMAT_")}, {"dxgi:", strings.TrimPrefix(r.DXGI, "DXGI_FORMAT_")},
		{"drm:", strings.TrimPrefix(r.DRM, "DRM_FORMAT_")}, {"drm:", r.FourCC}, {"ffmpeg:", r.FFmpeg}, {"libyuv:", r.Libyuv},
		{"", r.OpenCL}, {"", r.CUDA},
	} {
		if full := name[0] + name[1]; name[1] != "" && (len(names) == 0 || full != names[len(names)-1]) {
			names = append(names, full)
		}
	}
	return names
}

func (f *formatsCommand) Run(_ context.Context, c *console) error {
	report := listFormats()
	if f.JSON {
		return printJSON(c, report)
	}
	t := c.table()
	t.row("ELEMENT TYPE", "BITS")
	for _, row := range report.Elements {
		t.row(row.Name, strconv.Itoa(row.Bits))
	}
	t.row()
	t.row("PIXEL FORMAT", "BYTES", "CHANNELS", "SWIZZLE", "OTHER NAMES")
	for _, row := range report.Pixels {
		t.row(row.Name, strconv.Itoa(row.Bytes), row.layout(), row.Swizzle, listOf(row.otherNames()))
	}
	t.row()
	t.row("YUV LAYOUT", "BITS", "CHROMA", "OTHER NAMES")
	for _, row := range report.YUV {
		names := listOf(row.OtherNames)
		if len(row.FullRangeNames) > 0 {
			names += "; in full range, " + listOf(row.FullRangeNames)
		}
		t.row(row.Name, strconv.Itoa(row.Bits), row.Chroma, names)
	}
	return t.flush()
}

func listOf(names []string) string { return cmp.Or(strings.Join(names, ", "), "-") }

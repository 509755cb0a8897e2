package yuv

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/bufcast/bufcast/pixel"
)

// foreignNames lists a layout's names in each system, the usual one first.
// DRM's and V4L2's start with fourccs, which take four characters.
var foreignNames = [P010 + 1]struct{ drm, v4l2, ffmpeg, libyuv []string }{
	NV12: {list("NV12"), list("NV12 NM12 NV12M"), list("nv12"), list("NV12")},
	NV21: {list("NV21"), list("NV21 NM21 NV21M"), list("nv21"), list("NV21")},
	I420: {list("YU12 YUV420"), list("YU12 YM12 YUV420 YUV420M"), list("yuv420p"), list("I420")},
	YV12: {list("YV12 YVU420"), list("YV12 YM21 YVU420 YVU420M"), nil, list("YV12")},
	I422: {list("YU16 YUV422"), list("422P YM16 YUV422P YUV422M"), list("yuv422p"), list("I422")},
	I444: {list("YU24 YUV444"), list("YM24 YUV444M"), list("yuv444p"), list("I444")},
	YUYV: {list("YUYV"), list("YUYV"), list("yuyv422"), list("YUY2")},
	UYVY: {list("UYVY"), list("UYVY"), list("uyvy422"), list("UYVY")},
	P010: {list("P010"), list("P010"), list("p010le"), list("P010")},
}

func list(names string) []string { return strings.Fields(names) }

// ParseLayout returns the layout with the given name, in any case: what
// [Layout.String] gives, or another system's name after drm:, v4l2:, ffmpeg: or
// libyuv:, such as "drm:YU12" or "ffmpeg:yuv420p".
func ParseLayout(name string) (Layout, error) {
	key := headerPrefixes.Replace(strings.ToLower(name))
	var own []string
	for l := range Layouts() {
		if key == l.String() || slices.ContainsFunc(l.OtherNames(), func(known string) bool { return strings.EqualFold(known, key) }) {
			return l, nil
		}
		own = append(own, l.String())
	}
	return 0, fmt.Errorf("unknown YUV layout %q: use one of %s, or another system's name, such as ffmpeg:yuv420p", name, strings.Join(own, ", "))
}

var headerPrefixes = strings.NewReplacer("drm:drm_format_", "drm:", "v4l2:v4l2_pix_fmt_", "v4l2:")

// OtherNames returns l's names in other systems, as [ParseLayout] reads them.
func (l Layout) OtherNames() (names []string) {
	n := foreignNames[l.named()]
	for i, system := range [...][]string{n.drm, n.v4l2, n.ffmpeg, n.libyuv} {
		for _, name := range system {
			names = append(names, [...]string{"drm:", "v4l2:", "ffmpeg:", "libyuv:"}[i]+name)
		}
	}
	return names
}

// FromDRM returns the layout of a Linux DRM fourcc, with the linear modifier.
func FromDRM(c pixel.FourCC) (Layout, error) {
	return findFourCC("DRM", c, func(l Layout) []string { return foreignNames[l].drm })
}

// FromV4L2 returns the layout of a Video4Linux pixel format. Those whose planes
// lie in separate buffers, such as NV12M, have the same layouts as the others.
func FromV4L2(c pixel.FourCC) (Layout, error) {
	return findFourCC("V4L2", c, func(l Layout) []string { return foreignNames[l].v4l2 })
}

func findFourCC(system string, c pixel.FourCC, names func(Layout) []string) (Layout, error) {
	for l := range Layouts() {
		if slices.Contains(names(l), c.String()) {
			return l, nil
		}
	}
	return 0, fmt.Errorf("%s's %s is none of the YUV layouts: ask the device for another, such as NV12 or YUYV", system, c)
}

// DRM returns the Linux DRM fourcc of l, if it has one.
func (l Layout) DRM() (pixel.FourCC, bool) { return firstFourCC(foreignNames[l.named()].drm) }

// V4L2 returns the Video4Linux pixel format of l, if it has one.
func (l Layout) V4L2() (pixel.FourCC, bool) { return firstFourCC(foreignNames[l.named()].v4l2) }

// named returns l if it is one of [Layouts], and zero otherwise.
func (l Layout) named() Layout {
	if l > P010 {
		return 0
	}
	return l
}

func firstFourCC(names []string) (pixel.FourCC, bool) {
	if len(names) == 0 {
		return 0, false
	}
	return pixel.FourCC(binary.LittleEndian.Uint32([]byte(names[0]))), true
}

var cudaNV12 = pixel.CUDADesc{X: 8, Y: 8, Z: 8, Kind: pixel.CUDANV12}

// FromCUDA returns the layout that d describes. NV12 is the only one.
func FromCUDA(d pixel.CUDADesc) (Layout, error) {
	if d != cudaNV12 {
		return 0, fmt.Errorf("%s is not a YUV layout: only %s is, and pixel.FromCUDA reads the other kinds", d, cudaNV12)
	}
	return NV12, nil
}

// CUDA returns the descriptor of l, if it has one.
func (l Layout) CUDA() (pixel.CUDADesc, bool) {
	if l != NV12 {
		return pixel.CUDADesc{}, false
	}
	return cudaNV12, true
}

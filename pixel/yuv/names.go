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
var foreignNames = map[Layout][]string{
	NV12: {"drm:NV12", "v4l2:NV12", "v4l2:NM12", "v4l2:NV12M", "ffmpeg:nv12", "libyuv:NV12"},
	NV21: {"drm:NV21", "v4l2:NV21", "v4l2:NM21", "v4l2:NV21M", "ffmpeg:nv21", "libyuv:NV21"},
	I420: {"drm:YU12", "drm:YUV420", "v4l2:YU12", "v4l2:YM12", "v4l2:YUV420", "v4l2:YUV420M", "ffmpeg:yuv420p", "libyuv:I420"},
	YV12: {"drm:YV12", "drm:YVU420", "v4l2:YV12", "v4l2:YM21", "v4l2:YVU420", "v4l2:YVU420M", "libyuv:YV12"},
	I422: {"drm:YU16", "drm:YUV422", "v4l2:422P", "v4l2:YM16", "v4l2:YUV422P", "v4l2:YUV422M", "ffmpeg:yuv422p", "libyuv:I422"},
	I444: {"drm:YU24", "drm:YUV444", "v4l2:YM24", "v4l2:YUV444M", "ffmpeg:yuv444p", "libyuv:I444"},
	YUYV: {"drm:YUYV", "v4l2:YUYV", "ffmpeg:yuyv422", "libyuv:YUY2"},
	UYVY: {"drm:UYVY", "v4l2:UYVY", "ffmpeg:uyvy422", "libyuv:UYVY"},
	P010: {"drm:P010", "v4l2:P010", "ffmpeg:p010le", "libyuv:P010"},
}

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
func (l Layout) OtherNames() []string { return slices.Clone(foreignNames[l]) }

// FromDRM returns the layout of a Linux DRM fourcc, with the linear modifier.
func FromDRM(c pixel.FourCC) (Layout, error) { return findFourCC("DRM", c) }

// FromV4L2 returns the layout of a Video4Linux pixel format. Those whose planes
// lie in separate buffers, such as NV12M, have the same layouts as the others.
func FromV4L2(c pixel.FourCC) (Layout, error) { return findFourCC("V4L2", c) }

func findFourCC(system string, c pixel.FourCC) (Layout, error) {
	for l := range Layouts() {
		if slices.Contains(foreignNames[l], strings.ToLower(system)+":"+c.String()) {
			return l, nil
		}
	}
	return 0, fmt.Errorf("%s's %s is none of the YUV layouts: ask the device for another, such as NV12 or YUYV", system, c)
}

// DRM returns the Linux DRM fourcc of l, if it has one.
func (l Layout) DRM() (pixel.FourCC, bool) { return l.fourCC("drm:") }

// V4L2 returns the Video4Linux pixel format of l, if it has one.
func (l Layout) V4L2() (pixel.FourCC, bool) { return l.fourCC("v4l2:") }

func (l Layout) fourCC(prefix string) (pixel.FourCC, bool) {
	for _, name := range foreignNames[l] {
		if code, ok := strings.CutPrefix(name, prefix); ok {
			return pixel.FourCC(binary.LittleEndian.Uint32([]byte(code))), true
		}
	}
	return 0, false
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

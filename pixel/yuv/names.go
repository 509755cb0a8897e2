package yuv

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/bufcast/bufcast/internal/words"
	"github.com/bufcast/bufcast/pixel"
)

// fullRangeNames are the names that state a range as well as a layout.
var fullRangeNames = map[Layout][]string{
	I420: {"ffmpeg:yuvj420p", "libyuv:J420"}, I422: {"ffmpeg:yuvj422p", "libyuv:J422"}, I444: {"ffmpeg:yuvj444p", "libyuv:J444"},
	Gray8: {"libyuv:J400"},
}

// ParseLayout returns the layout with the given name, in any case: what
// [Layout.String] gives, or another system's name after drm:, v4l2:, dxgi:,
// ffmpeg: or libyuv:, such as "drm:YU12" or "ffmpeg:yuv420p10le". The error for
// an unknown name lists the nearest ones.
func ParseLayout(name string) (Layout, error) {
	l, _, err := ParseLayoutAndRange(name)
	return l, err
}

// ParseLayoutAndRange is [ParseLayout], and also returns the range that the name
// states: Full for the likes of "ffmpeg:yuvj420p", and else the zero Range.
func ParseLayoutAndRange(name string) (Layout, Range, error) {
	key := headerPrefixes.Replace(strings.ToLower(name))
	matches := func(known string) bool { return strings.EqualFold(known, key) }
	var all []string
	for l := range Layouts() {
		names := append([]string{l.String()}, l.OtherNames()...)
		switch {
		case slices.ContainsFunc(names, matches):
			return l, 0, nil
		case slices.ContainsFunc(fullRangeNames[l], matches):
			return l, Full, nil
		}
		all = slices.Concat(all, names, fullRangeNames[l])
	}
	if near := words.Nearest(key, all); len(near) > 0 {
		return 0, 0, fmt.Errorf("unknown YUV layout %q: the nearest names are %s", name, strings.Join(near, ", "))
	}
	return 0, 0, fmt.Errorf(`unknown YUV layout %q: names look like nv12, i420p10 or ffmpeg:yuv420p, and "bufcast formats" lists them`, name)
}

var headerPrefixes = strings.NewReplacer("drm:drm_format_", "drm:", "v4l2:v4l2_pix_fmt_", "v4l2:", "dxgi:dxgi_format_", "dxgi:")

// OtherNames returns l's names in other systems, as [ParseLayout] reads them.
// Those that also state a range are in [Layout.FullRangeNames].
func (l Layout) OtherNames() []string {
	if l.row() == nil {
		return nil
	}
	return strings.Fields(l.row().OtherNames)
}

// FullRangeNames returns the names that stand for l with the range Full, such as
// "ffmpeg:yuvj420p".
func (l Layout) FullRangeNames() []string { return slices.Clone(fullRangeNames[l]) }

// FromDRM returns the layout of a Linux DRM fourcc, with the linear modifier.
func FromDRM(c pixel.FourCC) (Layout, error) { return findFourCC("DRM", c) }

// FromV4L2 returns the layout of a Video4Linux pixel format. Those whose planes
// lie in separate buffers, such as NV12M, have the same layouts as the others.
func FromV4L2(c pixel.FourCC) (Layout, error) { return findFourCC("V4L2", c) }

func findFourCC(system string, c pixel.FourCC) (Layout, error) {
	for l := range Layouts() {
		if slices.Contains(l.fourCCs(strings.ToLower(system)+":"), c) {
			return l, nil
		}
	}
	return 0, fmt.Errorf("%s's %s is none of the YUV layouts: ask the device for another, such as NV12 or YUYV", system, c)
}

// DRM returns the Linux DRM fourcc of l, if it has one.
func (l Layout) DRM() (pixel.FourCC, bool) { return first(l.fourCCs("drm:")) }

// V4L2 returns the Video4Linux pixel format of l, if it has one.
func (l Layout) V4L2() (pixel.FourCC, bool) { return first(l.fourCCs("v4l2:")) }

func first(codes []pixel.FourCC) (pixel.FourCC, bool) {
	if len(codes) == 0 {
		return 0, false
	}
	return codes[0], true
}

// fourCCs returns l's names of up to four characters in a system, padded with spaces.
func (l Layout) fourCCs(prefix string) (codes []pixel.FourCC) {
	for _, name := range l.OtherNames() {
		if code, ok := strings.CutPrefix(name, prefix); ok && len(code) <= 4 {
			codes = append(codes, pixel.FourCC(binary.LittleEndian.Uint32([]byte(code+"   "))))
		}
	}
	return codes
}

var dxgiFormats = map[Layout]pixel.DXGIFormat{NV12: 103, P010: 104, P016: 105, YUYV: 107, Y210: 108, NV16: 130}

// FromDXGI returns the layout of a DXGI_FORMAT.
func FromDXGI(d pixel.DXGIFormat) (Layout, error) {
	for l, known := range dxgiFormats {
		if known == d {
			return l, nil
		}
	}
	return 0, fmt.Errorf("%s is none of the YUV layouts: pixel.FromDXGI reads the formats of images", d)
}

// DXGI returns the DXGI_FORMAT of l, if it has one.
func (l Layout) DXGI() (pixel.DXGIFormat, bool) {
	d, ok := dxgiFormats[l]
	return d, ok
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

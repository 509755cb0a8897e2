// Package libyuv calls the C library of that name, for the benchmarks and the oracles.
//
// libyuv names formats in register order, so its ABGR is our rgba and its ARGB our bgra.
package libyuv

/*
#cgo LDFLAGS: -lyuv
#include <libyuv.h>

// A conversion takes a pointer and a pitch for each plane, sources first, and then the size.
#define PLANE uint8_t *, int
static int convert(void *f, int planes, uint8_t *a, int ap, uint8_t *b, int bp, uint8_t *c, int cp, uint8_t *d, int dp, int w, int h) {
	switch (planes) {
	case 2: return ((int (*)(PLANE, PLANE, int, int))f)(a, ap, b, bp, w, h);
	case 3: return ((int (*)(PLANE, PLANE, PLANE, int, int))f)(a, ap, b, bp, c, cp, w, h);
	}
	return ((int (*)(PLANE, PLANE, PLANE, PLANE, int, int))f)(a, ap, b, bp, c, cp, d, dp, w, h);
}
*/
import "C"

import (
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/yuv"
)

// Version is that of the library's headers.
const Version = C.LIBYUV_VERSION

// Call is a function of libyuv with its arguments, ready to run and to be timed.
type Call func() error

// packed holds the conversions between packed formats, by libyuv's names: from, to.
var packed = map[[2]string]unsafe.Pointer{
	{"ARGB", "ABGR"}:               C.ARGBToABGR,
	{"ARGB", "BGRA"}:               C.ARGBToBGRA,
	{"ARGB", "RGBA"}:               C.ARGBToRGBA,
	{"ABGR", "ARGB"}:               C.ABGRToARGB,
	{"BGRA", "ARGB"}:               C.BGRAToARGB,
	{"RGBA", "ARGB"}:               C.RGBAToARGB,
	{"ARGB", "RGB24"}:              C.ARGBToRGB24,
	{"ARGB", "RAW"}:                C.ARGBToRAW,
	{"RGB24", "ARGB"}:              C.RGB24ToARGB,
	{"RAW", "ARGB"}:                C.RAWToARGB,
	{"RAW", "RGB24"}:               C.RAWToRGB24,
	{"J400", "ARGB"}:               C.J400ToARGB,
	{"ARGB", "J400"}:               C.ARGBToJ400,
	{"ARGB", "AR64"}:               C.ARGBToAR64,
	{"ARGB", "AB64"}:               C.ARGBToAB64,
	{"AR64", "AB64"}:               C.AR64ToAB64,
	{"AR64", "ARGB"}:               C.AR64ToARGB,
	{"AB64", "ARGB"}:               C.AB64ToARGB,
	{"ARGB", "AR30"}:               C.ARGBToAR30,
	{"ABGR", "AR30"}:               C.ABGRToAR30,
	{"AR30", "AB30"}:               C.AR30ToAB30,
	{"AR30", "ARGB"}:               C.AR30ToARGB,
	{"AR30", "ABGR"}:               C.AR30ToABGR,
	{"ARGB", "RGB565"}:             C.ARGBToRGB565,
	{"ARGB", "ARGB1555"}:           C.ARGBToARGB1555,
	{"ARGB", "ARGB4444"}:           C.ARGBToARGB4444,
	{"RGB565", "ARGB"}:             C.RGB565ToARGB,
	{"ARGB1555", "ARGB"}:           C.ARGB1555ToARGB,
	{"ARGB4444", "ARGB"}:           C.ARGB4444ToARGB,
	{"ARGB", "ARGB_premultiplied"}: C.ARGBAttenuate,
}

// frameKind picks one of libyuv's pairs of BT.601 functions.
type frameKind struct {
	layout yuv.Layout
	codes  yuv.Range
	format pixel.Format
}

var frames = map[frameKind]struct{ decode, encode unsafe.Pointer }{
	{yuv.I420, yuv.Full, pixel.BGRAUnorm8}:    {C.J420ToARGB, C.ARGBToJ420},
	{yuv.I420, yuv.Full, pixel.RGBAUnorm8}:    {C.J420ToABGR, nil},
	{yuv.I420, yuv.Limited, pixel.BGRAUnorm8}: {C.I420ToARGB, C.ARGBToI420},
	{yuv.I420, yuv.Limited, pixel.RGBAUnorm8}: {C.I420ToABGR, nil},
	{yuv.I422, yuv.Limited, pixel.BGRAUnorm8}: {C.I422ToARGB, C.ARGBToI422},
	{yuv.I444, yuv.Limited, pixel.BGRAUnorm8}: {C.I444ToARGB, C.ARGBToI444},
	{yuv.NV12, yuv.Limited, pixel.BGRAUnorm8}: {C.NV12ToARGB, C.ARGBToNV12},
	{yuv.NV12, yuv.Limited, pixel.RGBAUnorm8}: {C.NV12ToABGR, C.ABGRToNV12},
	{yuv.NV21, yuv.Limited, pixel.BGRAUnorm8}: {C.NV21ToARGB, C.ARGBToNV21},
	{yuv.YUYV, yuv.Limited, pixel.BGRAUnorm8}: {C.YUY2ToARGB, C.ARGBToYUY2},
	{yuv.UYVY, yuv.Limited, pixel.BGRAUnorm8}: {C.UYVYToARGB, C.ARGBToUYVY},
}

// Pixels converts n packed pixels, as one row. The formats have libyuv's names.
func Pixels(dst []byte, to string, src []byte, from string, n int) Call {
	return bind(packed[[2]string{from, to}], n, 1, yuv.Plane{Pix: src}, yuv.Plane{Pix: dst})
}

// Decode converts a frame, which it takes for BT.601, to rgba or bgra.
func Decode(dst pixel.Image, src yuv.Frame) Call {
	layout, planes := planesOf(src)
	function := frames[frameKind{layout, src.Range, dst.Format}].decode
	return bind(function, src.Width, src.Height, append(planes, yuv.Plane{Pix: dst.Pix, Pitch: dst.RowPitch})...)
}

// Encode is the reverse of [Decode].
func Encode(dst yuv.Frame, src pixel.Image) Call {
	layout, planes := planesOf(dst)
	function := frames[frameKind{layout, dst.Range, src.Format}].encode
	return bind(function, dst.Width, dst.Height, slices.Insert(planes, 0, yuv.Plane{Pix: src.Pix, Pitch: src.RowPitch})...)
}

// Shuffle puts each 16 bytes in the given order.
func Shuffle(dst, src []byte, order [16]byte) Call {
	return func() error {
		return failure(C.ARGBShuffle(first(src), 0, first(dst), 0, first(order[:]), C.int(len(src)/4), 1))
	}
}

// BytesToFloats writes each byte, times scale, as a float32.
func BytesToFloats(dst, src []byte, scale float32) Call {
	return func() error {
		return failure(C.ByteToFloat(first(src), (*C.float)(unsafe.Pointer(&dst[0])), C.float(scale), C.int(len(src))))
	}
}

// planesOf returns the planes that f has. To libyuv, YV12 is I420 with two planes swapped.
func planesOf(f yuv.Frame) (yuv.Layout, []yuv.Plane) {
	if f.Layout == yuv.YV12 {
		return yuv.I420, []yuv.Plane{f.Planes[0], f.Planes[2], f.Planes[1]}
	}
	return f.Layout, slices.DeleteFunc(f.Planes[:], func(p yuv.Plane) bool { return p.Pix == nil })
}

func bind(function unsafe.Pointer, width, height int, planes ...yuv.Plane) Call {
	if function == nil {
		return func() error { return fmt.Errorf("libyuv has no such conversion: %w", errors.ErrUnsupported) }
	}
	var pix [4]*C.uint8_t
	var pitch [4]C.int
	for i, p := range planes {
		pix[i], pitch[i] = first(p.Pix), C.int(p.Pitch)
	}
	return func() error {
		return failure(C.convert(function, C.int(len(planes)),
			pix[0], pitch[0], pix[1], pitch[1], pix[2], pitch[2], pix[3], pitch[3], C.int(width), C.int(height)))
	}
}

func first(b []byte) *C.uint8_t { return (*C.uint8_t)(&b[0]) }

func failure(status C.int) error {
	if status != 0 {
		return fmt.Errorf("libyuv gave status %d", status)
	}
	return nil
}

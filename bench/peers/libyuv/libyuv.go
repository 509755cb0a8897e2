// Package libyuv calls the C library of that name, for the benchmarks and the oracles.
//
// libyuv names formats in register order, so its ABGR is our rgba and its ARGB our bgra.
package libyuv

/*
#cgo LDFLAGS: -lyuv
#include <libyuv.h>

*/
import "C"

import (
	"fmt"
	"unsafe"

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

// Pixels converts n packed pixels, as one row. The formats have libyuv's names.
func Pixels(dst []byte, to string, src []byte, from string, n int) Call {
	return function{address: packed[[2]string{from, to}]}.bind(n, 1, yuv.Plane{Pix: src}, yuv.Plane{Pix: dst})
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

func first(b []byte) *C.uint8_t { return (*C.uint8_t)(&b[0]) }

func failure(status C.int) error {
	if status != 0 {
		return fmt.Errorf("libyuv gave status %d", status)
	}
	return nil
}

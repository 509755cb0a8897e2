// Package frameoracle compares YUV frames and tensors with libyuv, ffmpeg, OpenCV
// and torchvision. It is a module of its own because it needs cgo.
package frameoracle

/*
#cgo LDFLAGS: -lyuv
#include <libyuv.h>
*/
import "C"

import (
	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/yuv"
)

func plane(p yuv.Plane) (*C.uint8_t, C.int) {
	if p.Pix == nil {
		return nil, 0
	}
	return (*C.uint8_t)(&p.Pix[0]), C.int(p.Pitch)
}

// libyuvCall converts between a frame and bgra with libyuv's BT.601 functions:
// full-range for I420, if the frame says so, and limited otherwise.
func libyuvCall(f yuv.Frame, m pixel.Image, encode bool) (ok bool) {
	y, yPitch := plane(f.Planes[0])
	u, uPitch := plane(f.Planes[1])
	v, vPitch := plane(f.Planes[2])
	bgra, pitch := plane(yuv.Plane{Pix: m.Pix, Pitch: m.RowPitch})
	w, h := C.int(f.Width), C.int(f.Height)
	switch l := f.Layout; {
	case l == yuv.I420 && f.Range == yuv.Full && encode:
		return C.ARGBToJ420(bgra, pitch, y, yPitch, u, uPitch, v, vPitch, w, h) == 0
	case l == yuv.I420 && f.Range == yuv.Full:
		return C.J420ToARGB(y, yPitch, u, uPitch, v, vPitch, bgra, pitch, w, h) == 0
	case l == yuv.I420 && encode:
		return C.ARGBToI420(bgra, pitch, y, yPitch, u, uPitch, v, vPitch, w, h) == 0
	case l == yuv.I420:
		return C.I420ToARGB(y, yPitch, u, uPitch, v, vPitch, bgra, pitch, w, h) == 0
	case l == yuv.YV12 && encode:
		return C.ARGBToI420(bgra, pitch, y, yPitch, v, vPitch, u, uPitch, w, h) == 0
	case l == yuv.YV12:
		return C.I420ToARGB(y, yPitch, v, vPitch, u, uPitch, bgra, pitch, w, h) == 0
	case l == yuv.I422 && encode:
		return C.ARGBToI422(bgra, pitch, y, yPitch, u, uPitch, v, vPitch, w, h) == 0
	case l == yuv.I422:
		return C.I422ToARGB(y, yPitch, u, uPitch, v, vPitch, bgra, pitch, w, h) == 0
	case l == yuv.I444 && encode:
		return C.ARGBToI444(bgra, pitch, y, yPitch, u, uPitch, v, vPitch, w, h) == 0
	case l == yuv.I444:
		return C.I444ToARGB(y, yPitch, u, uPitch, v, vPitch, bgra, pitch, w, h) == 0
	case l == yuv.NV12 && encode:
		return C.ARGBToNV12(bgra, pitch, y, yPitch, u, uPitch, w, h) == 0
	case l == yuv.NV12:
		return C.NV12ToARGB(y, yPitch, u, uPitch, bgra, pitch, w, h) == 0
	case l == yuv.NV21 && encode:
		return C.ARGBToNV21(bgra, pitch, y, yPitch, u, uPitch, w, h) == 0
	case l == yuv.NV21:
		return C.NV21ToARGB(y, yPitch, u, uPitch, bgra, pitch, w, h) == 0
	case l == yuv.YUYV && encode:
		return C.ARGBToYUY2(bgra, pitch, y, yPitch, w, h) == 0
	case l == yuv.YUYV:
		return C.YUY2ToARGB(y, yPitch, bgra, pitch, w, h) == 0
	case l == yuv.UYVY && encode:
		return C.ARGBToUYVY(bgra, pitch, y, yPitch, w, h) == 0
	case l == yuv.UYVY:
		return C.UYVYToARGB(y, yPitch, bgra, pitch, w, h) == 0
	}
	return false
}

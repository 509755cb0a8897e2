package libyuv

// #include <libyuv.h>
import "C"

import (
	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/yuv"
)

// Filter is one of libyuv's ways to scale.
type Filter uint32

// Bilinear does not antialias.
const (
	Bilinear Filter = C.kFilterBilinear
	Box      Filter = C.kFilterBox
)

// ScaleI420 resizes one I420 frame to another.
func ScaleI420(dst, src yuv.Frame, filter Filter) Call {
	d, s := dst.Planes, src.Planes
	return func() error {
		return failure(C.I420Scale(
			first(s[0].Pix), C.int(s[0].Pitch), first(s[1].Pix), C.int(s[1].Pitch), first(s[2].Pix), C.int(s[2].Pitch), C.int(src.Width), C.int(src.Height),
			first(d[0].Pix), C.int(d[0].Pitch), first(d[1].Pix), C.int(d[1].Pitch), first(d[2].Pix), C.int(d[2].Pitch), C.int(dst.Width), C.int(dst.Height),
			uint32(filter)))
	}
}

// Scale resizes an image whose pixels have four bytes.
func Scale(dst, src pixel.Image, filter Filter) Call {
	return func() error {
		return failure(C.ARGBScale(first(src.Pix), C.int(src.RowPitch), C.int(src.Width), C.int(src.Height),
			first(dst.Pix), C.int(dst.RowPitch), C.int(dst.Width), C.int(dst.Height), uint32(filter)))
	}
}

// RotateI420 turns an I420 frame a quarter, clockwise.
func RotateI420(dst, src yuv.Frame) Call {
	d, s := dst.Planes, src.Planes
	return func() error {
		return failure(C.I420Rotate(
			first(s[0].Pix), C.int(s[0].Pitch), first(s[1].Pix), C.int(s[1].Pitch), first(s[2].Pix), C.int(s[2].Pitch),
			first(d[0].Pix), C.int(d[0].Pitch), first(d[1].Pix), C.int(d[1].Pitch), first(d[2].Pix), C.int(d[2].Pitch),
			C.int(src.Width), C.int(src.Height), C.kRotate90))
	}
}

// Rotate turns an image whose pixels have four bytes a quarter, clockwise.
func Rotate(dst, src pixel.Image) Call {
	return func() error {
		return failure(C.ARGBRotate(first(src.Pix), C.int(src.RowPitch), first(dst.Pix), C.int(dst.RowPitch), C.int(src.Width), C.int(src.Height), C.kRotate90))
	}
}

// Mirror reverses each row of an image whose pixels have four bytes.
func Mirror(dst, src pixel.Image) Call {
	return func() error {
		return failure(C.ARGBMirror(first(src.Pix), C.int(src.RowPitch), first(dst.Pix), C.int(dst.RowPitch), C.int(src.Width), C.int(src.Height)))
	}
}

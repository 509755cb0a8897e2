package resize_test

import (
	"fmt"
	"log"

	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/resize"
	"github.com/bufcast/bufcast/pixel/yuv"
)

// The green of a transparent pixel does not tint its red neighbour.
func ExampleImage() {
	src := pixel.Image{Pix: []byte{200, 0, 0, 255, 0, 255, 0, 0}, Format: pixel.RGBAUnorm8, Width: 2, Height: 1}
	dst := pixel.Image{Pix: make([]byte, 4), Format: pixel.BGRAUnorm8, Width: 1, Height: 1}
	if err := resize.Image(dst, src, resize.Options{}); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d\n", dst.Pix)
	// Output: [0 0 200 128]
}

// Black and white average to half their light, which is brighter than half their codes.
func ExampleImage_linearLight() {
	src := pixel.Image{Pix: []byte{0, 255}, Format: pixel.LuminanceUnorm8, Width: 2, Height: 1}
	dst := pixel.Image{Pix: make([]byte, 1), Format: pixel.LuminanceUnorm8, Width: 1, Height: 1}
	for _, curve := range []pixel.Option{0, pixel.ApplyCurve} {
		if err := resize.Image(dst, src, resize.Options{Filter: resize.Box, Pixel: curve}); err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%v %d\n", curve, dst.Pix)
	}
	// Output:
	// default [128]
	// ApplyCurve [188]
}

// A phone's frame lies on its side, and becomes an upright thumbnail.
func ExampleDecode() {
	frame, err := yuv.Wrap(yuv.NV12, 4, 2, []byte{16, 16, 235, 235, 16, 16, 235, 235, 128, 128, 128, 128})
	if err != nil {
		log.Fatal(err)
	}
	frame.Matrix, frame.Range = yuv.BT709, yuv.Limited
	thumbnail := pixel.Image{Pix: make([]byte, 6), Format: pixel.RGBUnorm8, Width: 1, Height: 2}
	if err := resize.Decode(thumbnail, frame, resize.Options{Filter: resize.Box, Pixel: pixel.Rotate90}); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d\n", thumbnail.Pix)
	// Output: [0 0 0 255 255 255]
}

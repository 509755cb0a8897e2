package yuv_test

import (
	"bytes"
	"fmt"
	"image"
	"log"

	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/yuv"
)

// A screen capture goes to the NV12 surface of a video encoder. Both have padded rows.
func Example_screenToEncoder() {
	const width, height, capturePitch, encoderPitch = 1366, 768, 5504, 1408
	screen := pixel.Image{
		Pix:    bytes.Repeat([]byte{0, 0, 255, 0}, capturePitch/4*height), // red
		Format: pixel.BGRXUnorm8, Width: width, Height: height, RowPitch: capturePitch,
	}
	surface := make([]byte, encoderPitch*height*3/2)

	frame, err := yuv.WrapPitched(yuv.NV12, width, height, encoderPitch, surface)
	if err != nil {
		log.Fatal(err)
	}
	frame.Matrix, frame.Range = yuv.BT709, yuv.Limited // tell the encoder the same
	if err := yuv.Encode(frame, screen); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d %d\n", frame.Planes[0].Pix[:4], frame.Planes[1].Pix[:4])
	// Output: [63 63 63 63] [102 240 102 240]
}

func ExampleFrame_Sub() {
	camera, err := yuv.Wrap(yuv.YUYV, 4, 1, []byte{16, 128, 235, 128, 81, 90, 81, 240})
	if err != nil {
		log.Fatal(err)
	}
	camera.Matrix, camera.Range = yuv.BT601, yuv.Limited

	middle := pixel.Image{Pix: make([]byte, 6), Format: pixel.RGBUnorm8, Width: 2, Height: 1}
	if err := yuv.Decode(middle, camera.Sub(image.Rect(1, 0, 3, 1))); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d\n", middle.Pix)
	// Output: [255 255 255 254 0 0]
}

func ExampleFromAndroid() {
	// A camera's V and U are views of one plane, each a byte short of it.
	luma, chroma := make([]byte, 4*2), make([]byte, 4)
	frame, err := yuv.FromAndroid(4, 2, yuv.Plane{Pix: luma, Pitch: 4}, yuv.Plane{Pix: chroma[1:], Pitch: 4}, yuv.Plane{Pix: chroma[:3], Pitch: 4}, 2)
	fmt.Println(frame.Layout, err)
	// Output: nv21 <nil>
}

func ExampleParseLayoutAndRange() {
	fmt.Println(yuv.ParseLayoutAndRange("ffmpeg:yuvj420p"))
	fmt.Println(yuv.ParseLayoutAndRange("ffmpeg:yuv420p10le"))
	// Output:
	// i420 full <nil>
	// i420p10 not stated <nil>
}

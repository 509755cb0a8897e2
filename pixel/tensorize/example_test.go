package tensorize_test

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"log"

	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/tensorize"
	"github.com/bufcast/bufcast/pixel/yuv"
)

// JPEGs of any size become one batch of 320×240, with values from −1 to 1.
func Example_jpegToBatch() {
	files := [][]byte{blackJPEG(640, 480), blackJPEG(300, 500)}

	data := make([]float32, len(files)*3*320*240)
	batch := tensorize.Wrap(data, tensorize.Spec{
		Width: 320, Height: 240, Fit: tensorize.Stretch, Antialias: true, Range: tensorize.MinusOneToOne,
	})
	for i, file := range files {
		picture, err := jpeg.Decode(bytes.NewReader(file))
		if err != nil {
			log.Fatal(err)
		}
		if _, err := tensorize.FromGoImage(batch, i, picture); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println(data[0], data[len(data)-1])
	// Output: -1 -1
}

func blackJPEG(width, height int) []byte {
	var file bytes.Buffer
	if err := jpeg.Encode(&file, image.NewRGBA(image.Rect(0, 0, width, height)), nil); err != nil {
		log.Fatal(err)
	}
	return file.Bytes()
}

func ExampleParsePreprocessorConfig() {
	spec, err := tensorize.ParsePreprocessorConfig([]byte(`{
		"image_processor_type": "BitImageProcessor",
		"size": {"shortest_edge": 256},
		"crop_size": {"height": 224, "width": 224}
	}`))
	if err != nil {
		log.Fatal(err)
	}
	input := tensorize.Wrap(make([]float32, 3*spec.Width*spec.Height), spec)
	placed, err := tensorize.FromGoImage(input, 0, image.NewGray(image.Rect(0, 0, 640, 480)))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(spec.Fit, spec.Filter, placed.Rect)
	// Output: CenterCrop Bicubic (-58,-16)-(283,240)
}

// A quantized model gets a transparent picture, turned and on white.
func ExampleSpec_quantized() {
	data := make([]int8, 96*96*3)
	input := tensorize.Wrap(data, tensorize.Spec{
		Width: 96, Height: 96, Layout: tensorize.NHWC, Fit: tensorize.Letterbox, Anchor: tensorize.TopLeft,
		Background: color.RGBA{255, 255, 255, 255}, Scale: 1.0 / 255, ZeroPoint: -128,
	})
	placed, err := tensorize.FromGoImage(input, 0, image.NewNRGBA(image.Rect(0, 0, 640, 480)), pixel.Rotate90)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(placed.Rect, data[0], data[len(data)-1]) // white, and the black of the margin
	// Output: (0,0)-(72,96) 127 -128
}

func ExamplePlacement_ToPicture() {
	frame, err := yuv.New(yuv.NV12, 1920, 1080)
	if err != nil {
		log.Fatal(err)
	}
	frame.Matrix, frame.Range = yuv.BT709, yuv.Limited

	input := tensorize.Wrap(make([]float32, 3*640*640), tensorize.Spec{
		Width: 640, Height: 640, Fit: tensorize.Letterbox, Fill: [3]uint8{114, 114, 114},
	})
	placed, err := tensorize.FromFrame(input, 0, frame)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(placed.Rect)
	fmt.Println(placed.ToPicture(100, 240)) // the corner of a box that a detector found
	// Output:
	// (0,140)-(640,500)
	// 300 300
}

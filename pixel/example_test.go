package pixel_test

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"log"

	"github.com/bufcast/bufcast/pixel"
)

func ExampleConvert() {
	src := pixel.Image{Pix: []byte{0xff, 0xff, 0x00, 0xf8}, Format: pixel.B5G6R5Unorm, Width: 2, Height: 1}
	dst, err := pixel.New(pixel.RGBAUnorm8, 2, 1)
	if err != nil {
		log.Fatal(err)
	}
	if err := pixel.Convert(dst, src); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d\n", dst.Pix)
	// Output: [255 255 255 255 255 0 0 255]
}

// A padded screen capture becomes a PNG.
func ExampleImage_GoImage() {
	capture := bytes.Repeat([]byte{255, 128, 0, 0}, 32)

	m, err := pixel.Image{Pix: capture, Format: pixel.BGRXUnorm8, Width: 10, Height: 2, RowPitch: 64}.GoImage()
	if err != nil {
		log.Fatal(err)
	}
	var file bytes.Buffer
	err = png.Encode(&file, m)
	fmt.Println(m.Bounds(), m.At(9, 1), err)
	// Output: (0,0)-(10,2) {0 128 255 255} <nil>
}

// Go's RGBA is premultiplied, and the view knows it.
func ExampleView() {
	m := image.NewRGBA(image.Rect(0, 0, 1, 1))
	view, err := pixel.View(m)
	if err != nil {
		log.Fatal(err)
	}
	err = pixel.Convert(view, pixel.Image{Pix: []byte{0, 0, 255, 128}, Format: pixel.BGRAUnorm8, Width: 1, Height: 1})
	fmt.Println(m.At(0, 0) == color.RGBA{128, 0, 0, 128}, err)
	// Output: true <nil>
}

func ExampleNewConverter() {
	_, err := pixel.NewConverter(pixel.RGBAUnorm8, pixel.SBGRAUnorm8)
	fmt.Println(err)

	c, err := pixel.NewConverter(pixel.RGBAUnorm8, pixel.SBGRAUnorm8, pixel.KeepEncoding)
	if err != nil {
		log.Fatal(err)
	}
	pix := []byte{1, 2, 3, 4}
	err = c.Convert(pixel.Image{Pix: pix, Format: c.To(), Width: 1, Height: 1}, pixel.Image{Pix: pix, Format: c.From(), Width: 1, Height: 1})
	fmt.Printf("%d %v\n", pix, err)
	// Output:
	// sbgra_unorm8 to rgba_unorm8 needs a choice: KeepEncoding copies the codes, and ApplyCurve converts between sRGB and linear light
	// [3 2 1 4] <nil>
}

func ExampleRearrange() {
	m := pixel.Image{Pix: []byte{10, 20, 30, 40}, Format: pixel.RGBAUnorm8, Width: 1, Height: 1}
	err := pixel.Rearrange(m, m, pixel.Swizzle{pixel.W, pixel.W, pixel.Zero, pixel.One})
	fmt.Printf("%d %v\n", m.Pix, err)
	// Output: [40 40 0 255] <nil>
}

func ExampleSplit() {
	src := pixel.Image{Pix: []byte{1, 2, 3, 4, 5, 6}, Format: pixel.RGBUnorm8, Width: 2, Height: 1}
	planar := pixel.Image{Pix: make([]byte, 6), Format: pixel.RUnorm8, Width: 2, Height: 1, Depth: 3}
	err := pixel.Split([]pixel.Image{planar.Slice(0), planar.Slice(1), planar.Slice(2)}, src)
	fmt.Printf("%d %v\n", planar.Pix, err)
	// Output: [1 4 2 5 3 6] <nil>
}

func ExampleParseFormat() {
	f, err := pixel.ParseFormat("drm:ARGB8888")
	if err != nil {
		log.Fatal(err)
	}
	vulkan, _ := f.Vulkan()
	cl, _ := f.OpenCL()
	fmt.Println(f, f.Swizzle(), vulkan, uint32(vulkan), cl)
	// Output: bgra_unorm8 ZYXW VK_FORMAT_B8G8R8A8_UNORM 44 CL_BGRA/CL_UNORM_INT8
}

func ExampleFromCUDA() {
	fmt.Println(pixel.FromCUDA(pixel.CUDADesc{X: 16, Y: 16, Kind: pixel.CUDAFloat}))
	// Output: rg_float16 <nil>
}

// A phone stores a portrait on its side, and says so in its EXIF orientation.
func ExampleUpright() {
	stored := pixel.Image{Pix: []byte{1, 2, 3, 4, 5, 6}, Format: pixel.RUnorm8, Width: 3, Height: 2}
	turn := pixel.Upright(6)
	width, height := turn.Size(stored.Width, stored.Height)
	photo, err := pixel.New(pixel.RUnorm8, width, height)
	if err != nil {
		log.Fatal(err)
	}
	if err := pixel.Convert(photo, stored, turn); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%v %v %d\n", turn, photo.Bounds().Size(), photo.Pix)
	// Output: Rotate90 (2,3) [4 1 5 2 6 3]
}

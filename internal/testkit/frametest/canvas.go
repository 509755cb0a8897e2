// Package frametest holds YUV frames and tensors to a plain float64 reference,
// beside guard pages. It shares nothing with the product but its public API.
package frametest

import (
	"bytes"
	"image"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/bufcast/bufcast/internal/testkit/guard"
	"github.com/bufcast/bufcast/internal/testkit/pixelref"
	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/yuv"
)

// Formats returns the pixel formats that hold colours.
func Formats() []pixel.Format {
	return slices.DeleteFunc(slices.Collect(pixel.Formats()), func(f pixel.Format) bool { return pixelref.Parse(f.String()).IsInteger() })
}

// Checker draws the details of each check, such as pitches and values, from Random.
type Checker struct {
	Random  *rand.Rand
	regions [7]guard.Region
	used    int
}

// NewChecker returns a checker for planes of up to the given bytes.
func NewChecker(tb testing.TB, bytes int) *Checker {
	c := new(Checker)
	for i := range c.regions {
		c.regions[i] = guard.New(tb, bytes)
	}
	return c
}

// Seed makes the checks that follow repeatable.
func (c *Checker) Seed(seed uint64) { c.Random = rand.New(rand.NewPCG(seed, 6)) }

// memory returns random bytes that touch a guard page. They last for seven calls.
func (c *Checker) memory(size int) []byte {
	c.used++
	region := c.regions[c.used%len(c.regions)]
	b := region.Tail(size)
	if c.Random.IntN(3) == 0 {
		b = region.Head(size)
	}
	for i := range b {
		b[i] = byte(c.Random.Uint32())
	}
	return b
}

func (c *Checker) rows(rowBytes, height int) (pix []byte, pitch int) {
	pitch = rowBytes + c.Random.IntN(2)*c.Random.IntN(9)
	return c.memory((height-1)*pitch + rowBytes), pitch
}

// image returns random pixels. With finite, they are colours from 0 to 1.
func (c *Checker) image(f pixel.Format, size image.Point, finite bool) pixel.Image {
	ref := pixelref.Parse(f.String())
	m := pixel.Image{Format: f, Width: size.X, Height: size.Y}
	m.Pix, m.RowPitch = c.rows(size.X*ref.Size, size.Y)
	if ref.IsNormalized() {
		return m
	}
	for y := range size.Y {
		copy(m.Pix[y*m.RowPitch:], ref.Samples(c.Random, size.X))
		for x := 0; x < size.X && finite; x++ {
			ref.Store(pixelAt(m, x, y), [4]float64{c.Random.Float64(), c.Random.Float64(), c.Random.Float64(), c.Random.Float64()}, false)
		}
	}
	return m
}

func pixelAt(m pixel.Image, x, y int) []byte {
	return m.Pix[y*m.RowPitch+x*m.Format.Size():][:m.Format.Size()]
}

// Crop is part of a frame.
type Crop struct {
	Layout yuv.Layout
	Rect   image.Rectangle
	Margin image.Point // of the frame, right of and below Rect
}

// RandomCrop returns a whole frame half of the time.
func (c *Checker) RandomCrop(l yuv.Layout, size image.Point) Crop {
	point := func() image.Point { return image.Pt(c.Random.IntN(4), c.Random.IntN(4)) }
	if c.Random.IntN(2) == 0 {
		return Crop{Layout: l, Rect: image.Rectangle{Max: size}}
	}
	return Crop{l, image.Rectangle{Max: size}.Add(point()), point()}
}

// canvas is a whole frame and a crop of it. Its methods take the frame's coordinates.
type canvas struct {
	yuv.Frame
	Crop  image.Rectangle
	block image.Point // of pixels that share chroma
	bits  int
}

func (c *Checker) canvas(crop Crop) canvas {
	size := crop.Rect.Max.Add(crop.Margin)
	v := canvas{Crop: crop.Rect, block: image.Pt(2, 2), bits: 8, Frame: yuv.Frame{
		Layout: crop.Layout, Width: size.X, Height: size.Y,
		Matrix: yuv.BT601 + yuv.Matrix(c.Random.IntN(3)), Range: yuv.Limited + yuv.Range(c.Random.IntN(2)),
	}}
	w, h, halfW, halfH := size.X, size.Y, (size.X+1)/2, (size.Y+1)/2
	var planes []image.Point
	switch crop.Layout {
	case yuv.NV12, yuv.NV21:
		planes = []image.Point{{w, h}, {2 * halfW, halfH}}
	case yuv.P010:
		planes, v.bits = []image.Point{{2 * w, h}, {4 * halfW, halfH}}, 10
	case yuv.I420, yuv.YV12:
		planes = []image.Point{{w, h}, {halfW, halfH}, {halfW, halfH}}
	case yuv.I422:
		planes, v.block.Y = []image.Point{{w, h}, {halfW, h}, {halfW, h}}, 1
	case yuv.I444:
		planes, v.block = []image.Point{{w, h}, {w, h}, {w, h}}, image.Pt(1, 1)
	case yuv.YUYV, yuv.UYVY:
		planes, v.block.Y = []image.Point{{4 * halfW, h}}, 1
	}
	for i, p := range planes {
		v.Planes[i].Pix, v.Planes[i].Pitch = c.rows(p.X, p.Y)
	}
	return v
}

func (v *canvas) cropped() yuv.Frame { return v.Sub(v.Crop) }

func (v *canvas) clone() canvas {
	other := *v
	for i, p := range v.Planes {
		other.Planes[i].Pix = bytes.Clone(p.Pix)
	}
	return other
}

func (v *canvas) bytes() []byte {
	return slices.Concat(v.Planes[0].Pix, v.Planes[1].Pix, v.Planes[2].Pix)
}

// sample returns the bytes of a pixel's Y, U or V.
func (v *canvas) sample(component int, at image.Point) []byte {
	x, y, pair := at.X, at.Y, at.X/2
	if component > 0 {
		y /= v.block.Y
	}
	var places [3][2]int // plane and byte
	switch v.Layout {
	case yuv.NV12:
		places = [3][2]int{{0, x}, {1, 2 * pair}, {1, 2*pair + 1}}
	case yuv.NV21:
		places = [3][2]int{{0, x}, {1, 2*pair + 1}, {1, 2 * pair}}
	case yuv.P010:
		places = [3][2]int{{0, 2 * x}, {1, 4 * pair}, {1, 4*pair + 2}}
	case yuv.YV12:
		places = [3][2]int{{0, x}, {2, pair}, {1, pair}}
	case yuv.YUYV:
		places = [3][2]int{{0, 2 * x}, {0, 4*pair + 1}, {0, 4*pair + 3}}
	case yuv.UYVY:
		places = [3][2]int{{0, 2*x + 1}, {0, 4 * pair}, {0, 4*pair + 2}}
	default:
		places = [3][2]int{{0, x}, {1, x / v.block.X}, {2, x / v.block.X}}
	}
	p := v.Planes[places[component][0]]
	return p.Pix[y*p.Pitch+places[component][1]:][:(v.bits+7)/8]
}

func (v *canvas) code(component int, at image.Point) float64 {
	b := v.sample(component, at)
	if v.bits == 8 {
		return float64(b[0])
	}
	return float64(int(b[1])<<2 | int(b[0])>>6)
}

// covered returns the pixels of the crop that share a component with one.
func (v *canvas) covered(component int, at image.Point) image.Rectangle {
	block := image.Pt(1, 1)
	if component > 0 {
		block = v.block
	}
	first := image.Pt(at.X/block.X*block.X, at.Y/block.Y*block.Y)
	return image.Rectangle{first, first.Add(block)}.Intersect(v.Crop)
}

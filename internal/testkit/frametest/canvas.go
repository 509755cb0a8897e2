// Package frametest holds YUV frames and tensors to a plain float64 reference,
// beside guard pages. It shares nothing with the product but its public API.
package frametest

import (
	"bytes"
	"image"
	"math/rand/v2"
	"slices"
	"strings"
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
	Random *rand.Rand
	// Turn is the orientation of the checks of package yuv.
	Turn    pixelref.Turn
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
	Crop image.Rectangle
	storage
}

func (c *Checker) canvas(crop Crop) canvas {
	size := crop.Rect.Max.Add(crop.Margin)
	v := canvas{Crop: crop.Rect, storage: storages[crop.Layout], Frame: yuv.Frame{
		Layout: crop.Layout, Width: size.X, Height: size.Y,
		Matrix: yuv.BT601 + yuv.Matrix(c.Random.IntN(3)), Range: yuv.Limited + yuv.Range(c.Random.IntN(2)),
	}}
	for i, letters := range v.planes {
		samples, rows := size.X, size.Y
		if letters != "Y" {
			blocks := (size.X + v.block.X - 1) / v.block.X
			samples, rows = blocks*len(letters)-strings.Count(letters, "."), (size.Y+v.block.Y-1)/v.block.Y
		}
		v.Planes[i].Pix, v.Planes[i].Pitch = c.rows(samples*v.sampleSize(), rows)
	}
	if crop.Layout == Android {
		described, _ := yuv.FromAndroid(size.X, size.Y, v.Planes[0], v.Planes[1], v.Planes[2], 2)
		v.Layout = described.Layout // none after an error, which the check then reports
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
	letter := "YUV"[component : component+1]
	plane := slices.IndexFunc(v.planes, func(letters string) bool { return strings.Contains(letters, letter) })
	letters, x, y := v.planes[plane], at.X, at.Y
	if letters != "Y" {
		place := strings.Index(letters, letter)
		if at.X%2 == 1 {
			place = strings.LastIndex(letters, letter)
		}
		x, y = x/v.block.X*len(letters)+place, y/v.block.Y
	}
	p := v.Planes[plane]
	return p.Pix[y*p.Pitch+x*v.sampleSize():][:v.sampleSize()]
}

// code returns a pixel's Y, U or V. Gray has chroma in the middle of the range.
func (v *canvas) code(component int, at image.Point) float64 {
	if component >= v.components() {
		return float64(int(1) << (v.bits - 1))
	}
	return float64(v.word(component, at) >> v.spare % (1 << v.bits))
}

// word returns all that a sample's bytes hold.
func (v *canvas) word(component int, at image.Point) (word int) {
	for i, b := range v.sample(component, at) {
		word |= int(b) << (8 * i)
	}
	return word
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

package main

import (
	"encoding/binary"
	"image"
	"math"

	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/yuv"
)

// frame is either an image or a YUV frame, with its pitches stated.
type frame struct {
	image pixel.Image
	yuv   yuv.Frame
}

func (f frame) isYUV() bool { return f.yuv.Layout != 0 }

func (f frame) sub(r image.Rectangle) frame {
	if f.isYUV() {
		return frame{yuv: f.yuv.Sub(r)}
	}
	return frame{image: f.image.Sub(r)}
}

// field returns the even rows (0) or the odd ones (1). Every plane must have an even number.
func (f frame) field(parity int) frame {
	f.image.Pix = f.image.Pix[parity*f.image.RowPitch:]
	f.image.Height, f.image.RowPitch = f.image.Height/2, 2*f.image.RowPitch
	f.yuv.Height /= 2
	for i, plane := range f.yuv.Planes {
		f.yuv.Planes[i] = yuv.Plane{Pix: plane.Pix[parity*plane.Pitch:], Pitch: 2 * plane.Pitch}
	}
	return f
}

// newImage is pixel.New within the limits on memory.
func newImage(f pixel.Format, width, height int) (pixel.Image, error) {
	l, err := newFrameLayout(frameFormat{packed: f}, frameSize{width, height}, 0)
	if err != nil {
		return pixel.Image{}, err
	}
	data, err := l.allocate()
	return l.image(data), err
}

// converted returns m in another format, or m itself if it has that one.
func converted(m pixel.Image, to pixel.Format, opt pixel.Option) (pixel.Image, error) {
	if m.Format == to {
		return m, nil
	}
	dst, err := newImage(to, m.Width, m.Height)
	if err != nil {
		return dst, err
	}
	return dst, pixel.Convert(dst, m, opt)
}

// floatAt returns value i of pixels in float32.
func floatAt(pix []byte, i int) float32 {
	return math.Float32frombits(binary.LittleEndian.Uint32(pix[4*i:]))
}

func setFloat(pix []byte, i int, value float32) {
	binary.LittleEndian.PutUint32(pix[4*i:], math.Float32bits(value))
}

package frametest

import (
	"image"
	"iter"
	"math"

	"github.com/bufcast/bufcast/pixel/yuv"
)

// Formula is the conversion that the ITU's recommendations give.
type Formula struct {
	kr, kb     float64
	zero, span [3]float64
}

// NewFormula returns the formula for samples of 8 to 16 bits.
func NewFormula(m yuv.Matrix, r yuv.Range, bits int) Formula {
	k := map[yuv.Matrix][2]float64{yuv.BT601: {0.299, 0.114}, yuv.BT709: {0.2126, 0.0722}, yuv.BT2020: {0.2627, 0.0593}}[m]
	n := float64(int(1) << (bits - 8))
	f := Formula{k[0], k[1], [3]float64{16 * n, 128 * n, 128 * n}, [3]float64{219 * n, 224 * n, 224 * n}}
	if r == yuv.Full {
		f.zero[0], f.span = 0, [3]float64{256*n - 1, 256*n - 1, 256*n - 1}
	}
	return f
}

// RGB returns the colours, from 0 to 1, of three codes.
func (f *Formula) RGB(y, u, v float64) [3]float64 {
	y, u, v = (y-f.zero[0])/f.span[0], (u-f.zero[1])/f.span[1], (v-f.zero[2])/f.span[2]
	r, b := y+2*(1-f.kr)*v, y+2*(1-f.kb)*u
	return [3]float64{unit(r), unit((y - f.kr*r - f.kb*b) / (1 - f.kr - f.kb)), unit(b)}
}

// Codes is the inverse of RGB, neither rounded nor saturated.
func (f *Formula) Codes(r, g, b float64) [3]float64 {
	r, g, b = unit(r), unit(g), unit(b)
	y := f.kr*r + (1-f.kr-f.kb)*g + f.kb*b
	return [3]float64{f.zero[0] + f.span[0]*y, f.zero[1] + f.span[1]*(b-y)/(2*(1-f.kb)), f.zero[2] + f.span[2]*(r-y)/(2*(1-f.kr))}
}

func unit(x float64) float64 {
	switch {
	case x > 1:
		return 1
	case x < 0 || math.IsNaN(x):
		return 0
	}
	return x
}

func luma(rgb [3]float64) float64 { return 0.299*rgb[0] + 0.587*rgb[1] + 0.114*rgb[2] }

func points(r image.Rectangle) iter.Seq[image.Point] {
	return func(yield func(image.Point) bool) {
		for y := r.Min.Y; y < r.Max.Y; y++ {
			for x := r.Min.X; x < r.Max.X; x++ {
				if !yield(image.Pt(x, y)) {
					return
				}
			}
		}
	}
}

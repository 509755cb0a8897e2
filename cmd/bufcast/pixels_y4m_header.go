package main

import (
	"fmt"
	"math"
	"math/big"

	"github.com/bufcast/bufcast/internal/y4m"
)

// y4mHeader returns the header of the job's output. It states what a y4m input states, as far as that still holds.
func (j *frameJob) y4mHeader(rate frameRate) (y4m.Header, error) {
	in := j.in.video
	out := y4m.Header{
		Width: j.size.width, Height: j.size.height, Layout: j.out.format.yuv, Range: j.coding.levels,
		Rate: in.Rate, Aspect: j.aspectAfter(in.Aspect), Scan: j.scanAfter(in.Scan),
	}
	// Chroma that is computed anew, or moved, counts as centred.
	if out.Layout == in.Layout && j.turn == 0 && !j.resizes() && j.crop.Min.X%2 == 0 && j.crop.Min.Y%2 == 0 {
		out.Siting = in.Siting
	}
	switch given := y4m.Ratio(rate); {
	case in.Rate == y4m.Ratio{}:
		out.Rate = given
	case int64(given.Num)*int64(in.Rate.Den) != int64(given.Den)*int64(in.Rate.Num):
		return out, fmt.Errorf("--rate %s contradicts the header, which says %s: leave it out", given, in.Rate)
	}
	return out, nil
}

// aspectAfter returns the shape of a pixel with which the picture keeps its own.
func (g geometry) aspectAfter(aspect y4m.Ratio) y4m.Ratio {
	if aspect == (y4m.Ratio{}) {
		return aspect
	}
	shape := big.NewRat(int64(aspect.Num), int64(aspect.Den))
	if g.transposes() {
		shape.Inv(shape)
	}
	shape.Mul(shape, big.NewRat(int64(g.turned.width)*int64(g.size.height), int64(g.turned.height)*int64(g.size.width)))
	if limit := big.NewInt(math.MaxInt32); shape.Num().Cmp(limit) > 0 || shape.Denom().Cmp(limit) > 0 {
		return y4m.Ratio{} // readers take no larger numbers
	}
	return y4m.Ratio{Num: int32(shape.Num().Int64()), Den: int32(shape.Denom().Int64())}
}

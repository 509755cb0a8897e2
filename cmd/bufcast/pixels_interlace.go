package main

import (
	"context"
	"fmt"

	"github.com/bufcast/bufcast/internal/y4m"
	"github.com/bufcast/bufcast/pixel"
)

// The even and the odd rows of an interlaced frame are two fields, taken at different
// times. In 4:2:0, the rows of chroma belong to the two in turn as well.

// needsFields reports whether a job must take each field by itself. It refuses one that would mix them.
func needsFields(j *frameJob) (bool, error) {
	const wayOut = "deinterlace it first, as with ffmpeg's -vf bwdif, or have ffmpeg mark it as progressive with -vf setfield=prog"
	const chromaRows = 4 // of pixels, that hold a row of chroma for each field
	switch {
	case !j.in.video.Scan.IsInterlaced():
		return false, nil
	case j.transposes():
		return false, fmt.Errorf("it is interlaced, and a quarter turn would make columns of its fields: %s", wayOut)
	case j.size.height != j.turned.height:
		return false, fmt.Errorf("it is interlaced, and a new height would mix its fields: %s", wayOut)
	case j.in.format.rowsPerChroma() == 1 && j.out.format.rowsPerChroma() == 1:
		return false, nil // no row depends on another
	case j.crop.Min.Y%chromaRows != 0 || j.crop.Dy()%chromaRows != 0:
		return false, fmt.Errorf("it is interlaced, which in 4:2:0 takes rows in fours: give a --crop whose height and Y are multiples of 4, or %s", wayOut)
	}
	return true, nil
}

func (j *frameJob) transformFields(ctx context.Context, dst, src frame) error {
	for parity := range 2 {
		from := parity
		if j.turn&pixel.FlipY != 0 { // the last row is an odd one, and becomes the first
			from = 1 - parity
		}
		if err := j.transform(ctx, dst.field(parity), src.field(from)); err != nil {
			return err
		}
	}
	return nil
}

// scanAfter returns which field comes first once the rows have moved.
func (g geometry) scanAfter(scan y4m.Scan) y4m.Scan {
	topRow := g.crop.Min.Y
	if g.turn&pixel.FlipY != 0 {
		topRow = g.crop.Max.Y - 1
	}
	switch {
	case topRow%2 == 1 && scan == y4m.TopFirst:
		return y4m.BottomFirst
	case topRow%2 == 1 && scan == y4m.BottomFirst:
		return y4m.TopFirst
	}
	return scan
}

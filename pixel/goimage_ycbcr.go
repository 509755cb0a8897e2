package pixel

import (
	"image"
	"sync"

	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
)

// Package yuv imports this one, so FromGoImage runs the kernels of yuv.Decode
// itself. It needs only two plans, since image.YCbCr has one matrix and one range.
var (
	fullChromaPlan   = sync.OnceValue(func() *engine.Plan { return planYCbCr(kernel.FullChroma, 8) })
	pairedChromaPlan = sync.OnceValue(func() *engine.Plan { return planYCbCr(kernel.Planar, 4) })
)

// planYCbCr returns the plan from rows of Y, Cr and Cb to RGBA, by full-range BT.601.
func planYCbCr(s kernel.Sampling, chromaBits int) *engine.Plan {
	const red, blue, green = 0.299, 0.114, 0.587
	const crToRed, cbToBlue = 2 * (1 - red), 2 * (1 - blue)
	matrix := kernel.ColourMatrix{Luma: 1, First: crToRed, MiddleA: -red * crToRed / green, MiddleB: -blue * cbToBlue / green, Last: cbToBlue}
	p := &engine.Plan{Tier: asm.Best()}
	p.Finish(p.Apply(kernel.DecodeYUV(s, matrix, false, false), p.Source(8), p.Source(chromaBits), p.Source(chromaBits)))
	return p
}

// decodeYCbCr writes m, whose planes have been checked, to dst in RGBAUnorm8.
func decodeYCbCr(dst Image, m *image.YCbCr) {
	// A plan reads the chroma of the columns from start to end where it lies.
	left, right := m.Rect.Min.X, m.Rect.Max.X
	plan, start, end := fullChromaPlan(), left, right
	switch m.SubsampleRatio {
	case image.YCbCrSubsampleRatio422, image.YCbCrSubsampleRatio420:
		// Left of zero, Go pairs the columns another way.
		plan, start = pairedChromaPlan(), min(max(left+left&1, 0), right)
		end = right - (right-start)%2
	case image.YCbCrSubsampleRatio411, image.YCbCrSubsampleRatio410:
		end = start
	}
	for y := m.Rect.Min.Y; y < m.Rect.Max.Y && left < right; y++ {
		row := dst.Pix[(y-m.Rect.Min.Y)*dst.RowPitch:]
		decodeGathered(row, m, left, start, y)
		if start < end {
			chroma := m.COffset(start, y)
			decodeRun(plan, row[4*(start-left):], m.Y[m.YOffset(start, y):], m.Cb[chroma:], m.Cr[chroma:], end-start)
		}
		decodeGathered(row[4*(end-left):], m, end, right, y)
	}
}

// decodeGathered decodes any columns of a row, by first giving each its own chroma.
func decodeGathered(dst []byte, m *image.YCbCr, start, end, y int) {
	for x := start; x < end; x += gatheredColumns {
		var cb, cr [gatheredColumns]byte
		count := min(gatheredColumns, end-x)
		for i := range count {
			chroma := m.COffset(x+i, y)
			cb[i], cr[i] = m.Cb[chroma], m.Cr[chroma]
		}
		decodeRun(fullChromaPlan(), dst[4*(x-start):], m.Y[m.YOffset(x, y):], cb[:], cr[:], count)
	}
}

const gatheredColumns = 256

func decodeRun(plan *engine.Plan, dst, luma, cb, cr []byte, count int) {
	var w engine.Work
	w.Dst[0].Bytes, w.Src[0].Bytes, w.Src[1].Bytes, w.Src[2].Bytes = dst, luma, cr, cb
	plan.Run(&w, engine.Piece{Width: count, Height: 1})
}

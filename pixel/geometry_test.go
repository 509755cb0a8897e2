package pixel_test

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/testkit/guard"
	"github.com/bufcast/bufcast/internal/testkit/pixelref"
	"github.com/bufcast/bufcast/pixel"
)

// place gives m random pitches and exactly the bytes it needs, beside a guard page.
func place(r *rand.Rand, region guard.Region, m pixel.Image) pixel.Image {
	rowBytes := m.Width * m.Format.Size()
	m.RowPitch = rowBytes + r.IntN(2)*r.IntN(10)
	sliceBytes := (m.Height-1)*m.RowPitch + rowBytes
	m.SlicePitch = []int{m.Height * m.RowPitch, sliceBytes + r.IntN(10)}[r.IntN(2)]
	size := (m.Depth-1)*m.SlicePitch + sliceBytes
	m.Pix = [][]byte{region.Head(size), region.Tail(size)}[r.IntN(2)]
	copy(m.Pix, reference(pixel.RUint32).Samples(r, size/4+1))
	return m
}

func rowsOf(m pixel.Image) pixelref.Rows {
	return pixelref.Rows{Pix: m.Pix, RowPitch: m.RowPitch, SlicePitch: m.SlicePitch}
}

func TestGeometryBesideGuardPages(t *testing.T) {
	const room = 3 * 4 * (700*16 + 20)
	r, srcRegion, dstRegion, tiers := seeded(), guard.New(t, room), guard.New(t, room), asm.Tiers()
	for range 2500 / thin(25) {
		to, from := formats[r.IntN(len(formats))], formats[r.IntN(len(formats))]
		want, err := pixelref.New(reference(to), reference(from), curveOf(defaultCurve(to, from)))
		if err != nil {
			continue
		}
		flip := pixel.FlipY * pixel.Option(r.IntN(2))
		c, err := pixel.NewConverter(to, from, defaultCurve(to, from), flip)
		require.NoError(t, err)
		tier := tiers[r.IntN(len(tiers))]

		src := pixel.Image{Format: from, Width: 1 + r.IntN([]int{9, 70, 700}[r.IntN(3)]), Height: 1 + r.IntN(4), Depth: 1 + r.IntN(3)}
		src = place(r, srcRegion, src)
		dst := src
		if dst.Format = to; to.Size() != from.Size() || r.IntN(2) == 0 {
			dst = place(r, dstRegion, dst)
		}
		size := [3]int{src.Width, src.Height, src.Depth}
		before, untouched := rowsOf(src).Turned(pixelref.Turn{FlipY: flip != 0}, from.Size(), size), bytes.Clone(dst.Pix)
		convertOn(t, tier, c, dst, src)
		require.NoError(t, want.CheckRows(rowsOf(dst), before, untouched, size), c)
	}
}

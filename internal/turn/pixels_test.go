package turn_test

import (
	"bytes"
	"image"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
	"github.com/bufcast/bufcast/internal/orient"
	"github.com/bufcast/bufcast/internal/testkit/frametest"
	"github.com/bufcast/bufcast/internal/testkit/guard"
	"github.com/bufcast/bufcast/internal/testkit/pixelref"
	"github.com/bufcast/bufcast/internal/turn"
)

// Small pictures stream here, and have pitches that crowd the cache, so that they take
// the ways that only large ones do otherwise.
func TestAnyRectangleOfAPlane(t *testing.T) {
	const room = 1 << 20
	r, dstRegion, srcRegion := rand.New(rand.NewPCG(1, 9)), guard.New(t, room), guard.New(t, room)
	noise := make([]byte, 2*room)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	plane := func(region guard.Region, rowBytes, height int) engine.Plane {
		unit := []int{1, 1, 7, 64, 4096}[r.IntN(5)]
		pitch := (rowBytes + unit - 1) / unit * unit
		size := (height-1)*pitch + rowBytes
		p := engine.Plane{Bytes: [][]byte{region.Head(size), region.Tail(size)}[r.IntN(2)], Pitch: pitch}
		copy(p.Bytes, noise[r.IntN(room):])
		return p
	}
	for range 400 / frametest.Thin(8) {
		want, size := pixelref.Turns()[r.IntN(8)], kernel.PixelSizes[r.IntN(len(kernel.PixelSizes))]
		p := turn.Plane{Orientation: orient.Of(frametest.Option(want)), PixelSize: size, Width: 1 + r.IntN(220), Height: 1 + r.IntN(220)}
		srcWidth, srcHeight := p.Orientation.Size(p.Width, p.Height)
		dst, src := plane(dstRegion, p.Width*size, p.Height), plane(srcRegion, srcWidth*size, srcHeight)
		part := image.Rect(0, 0, p.Width, p.Height)
		if r.IntN(2) == 0 {
			part.Min = image.Pt(r.IntN(p.Width), r.IntN(p.Height))
			part.Max = part.Min.Add(image.Pt(1+r.IntN(part.Dx()), 1+r.IntN(part.Dy())))
		}
		expected := bytes.Clone(dst.Bytes)
		for y := part.Min.Y; y < part.Max.Y; y++ {
			for x := part.Min.X; x < part.Max.X; x++ {
				column, row := want.Source(x, y, p.Width, p.Height)
				copy(expected[y*dst.Pitch+x*size:][:size], src.Bytes[row*src.Pitch+column*size:])
			}
		}
		p.Write(dst, src, part, r.IntN(2) == 0)
		require.True(t, bytes.Equal(expected, dst.Bytes), "%v of %+v, pitch %d to %d", part, p, src.Pitch, dst.Pitch)
	}
}

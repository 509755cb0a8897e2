package tensorize_test

import (
	"image"
	"testing"

	"github.com/bufcast/bufcast/internal/testkit/frametest"
	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/tensorize"
	"github.com/bufcast/bufcast/pixel/yuv"
)

func newChecker(t *testing.T) *frametest.Checker {
	c := frametest.NewChecker(t, 4<<20)
	c.Seed(1)
	return c
}

func randomSize(c *frametest.Checker) image.Point {
	return image.Pt(1+c.Random.IntN([...]int{5, 40, 150}[c.Random.IntN(3)]), 1+c.Random.IntN(9))
}

// randomFit gives the same size for Exact, and sometimes a side in common otherwise.
func randomFit(c *frametest.Checker, from image.Point) (to image.Point, fit tensorize.Fit) {
	to, fit = randomSize(c), tensorize.Fit(c.Random.IntN(4))
	if fit == tensorize.Exact || c.Random.IntN(4) == 0 {
		to.X = from.X
	}
	if fit == tensorize.Exact || c.Random.IntN(4) == 0 {
		to.Y = from.Y
	}
	return to, fit
}

func TestEveryFormat(t *testing.T) {
	c := newChecker(t)
	for _, f := range frametest.Formats() {
		for i := range 12 / frametest.Thin(12) {
			if i == 6 {
				f = f.Premultiplied()
			}
			from := randomSize(c)
			to, fit := randomFit(c, from)
			c.OnEveryTier(t, tensorize.Tier, func() []byte { return c.FromImage(t, to, fit, f, from) })
			c.OnEveryTier(t, tensorize.Tier, func() []byte { return c.ToImage(t, f, from) })
		}
	}
}

func TestEveryLayoutOfFrame(t *testing.T) {
	c := newChecker(t)
	for l := range yuv.Layouts() {
		for range 8 / frametest.Thin(8) {
			crop := c.RandomCrop(l, randomSize(c))
			to, fit := randomFit(c, crop.Rect.Size())
			c.OnEveryTier(t, tensorize.Tier, func() []byte { return c.FromFrame(t, to, fit, crop) })
		}
	}
}

func TestSizesThatNeedSeveralStripsOrWindows(t *testing.T) {
	c := newChecker(t)
	for _, sizes := range [][2]image.Point{
		{{5000, 3}, {5000, 3}}, {{2500, 2}, {5001, 3}}, {{2100, 5}, {70, 2}}, {{224, 2}, {4032, 5}}, {{40, 1}, {10000, 2}},
		{{9, 2}, {4000, 3}}, {{1, 1}, {9000, 2}}, {{3, 1}, {769, 1}}, {{2, 2}, {3, 3000}}, {{2047, 1}, {4095, 1}}, {{30, 1}, {33, 1025}},
	} {
		for range 4 / frametest.Thin(4) {
			c.FromImage(t, sizes[0], tensorize.Stretch, pixel.RGBUnorm8, sizes[1])
			if !testing.Short() {
				c.FromImage(t, sizes[0], tensorize.Stretch, pixel.RGBAUnorm16, sizes[1])
				c.FromFrame(t, sizes[0], tensorize.Stretch, c.RandomCrop(yuv.NV12, sizes[1]))
				c.FromFrame(t, sizes[0], tensorize.Letterbox, c.RandomCrop(yuv.P010, sizes[1]))
			}
		}
	}
}

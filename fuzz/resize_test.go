package fuzz_test

import (
	"image"
	"testing"

	"github.com/bufcast/bufcast/internal/testkit/frametest"
)

// FuzzResizing holds pictures of any size, resized to any other, to the reference, beside
// guard pages. The seed chooses the filter, the orientation, the pitches and the crops.
func FuzzResizing(f *testing.F) {
	for n := range uint8(8) {
		f.Add(uint64(n), n*5, n*11, uint16(n)*170, uint16(n)*23, n, n*3)
	}
	c := frametest.NewChecker(f, 1<<21)
	f.Fuzz(func(t *testing.T, seed uint64, first, second uint8, long, toLong uint16, short, toShort uint8) {
		c.Seed(seed)
		size := func(long uint16, short uint8) image.Point {
			if short >= 128 {
				return image.Pt(1+int(short%8), 1+int(long%1500))
			}
			return image.Pt(1+int(long%1500), 1+int(short%8))
		}
		r := c.RandomResizing(size(toLong, toShort), size(long, short))
		c.ResizeImage(t, oneOf(colourFormats, first), oneOf(colourFormats, second), r)
		c.ResizeFrame(t, oneOf(yuvLayouts, first), oneOf(yuvLayouts, second), r)
		c.ResizeDecode(t, oneOf(colourFormats, first), oneOf(yuvLayouts, second), r)
		c.ResizeEncode(t, oneOf(yuvLayouts, first), oneOf(colourFormats, second), r)
	})
}

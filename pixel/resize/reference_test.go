package resize_test

import (
	"flag"
	"image"
	"slices"
	"testing"

	"github.com/bufcast/bufcast/internal/testkit/frametest"
	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/resize"
	"github.com/bufcast/bufcast/pixel/yuv"
)

var rounds = flag.Int("rounds", 1, "how often each format and layout is checked against the reference")

var (
	formats = frametest.Formats()
	layouts = slices.Collect(yuv.Layouts())
	// common has a format for each way that pixels take.
	common = []pixel.Format{
		pixel.RGBAUnorm8, pixel.BGRAUnorm8.Premultiplied(), pixel.RGBUnorm8, pixel.LuminanceUnorm8, pixel.SRGBAUnorm8, pixel.RGBAFloat32,
	}
)

// forEach runs a check for each of a list, with random sizes and options, on every tier.
func forEach[T any](t *testing.T, list []T, check func(c *frametest.Checker, item T, r frametest.Resizing) []byte) {
	c := frametest.NewChecker(t, 1<<20)
	c.Seed(1)
	size := func() image.Point {
		if c.Random.IntN(8) == 0 {
			return image.Pt(1+c.Random.IntN(3), 60+c.Random.IntN(20))
		}
		return image.Pt(1+c.Random.IntN(1+c.Random.IntN(140)), 1+c.Random.IntN(5))
	}
	for i := 0; i < *rounds*len(list); i += frametest.Thin(11) {
		r := c.RandomResizing(size(), size())
		c.OnEveryTier(t, resize.Tier, func() []byte { return check(c, list[i%len(list)], r) })
	}
}

func oneOf[T any](c *frametest.Checker, list []T) T { return list[c.Random.IntN(len(list))] }

func TestImagesMatchTheReference(t *testing.T) {
	forEach(t, formats, func(c *frametest.Checker, f pixel.Format, r frametest.Resizing) []byte {
		return slices.Concat(c.ResizeImage(t, oneOf(c, append(common, f, f)), f, r), c.ResizeImage(t, f, oneOf(c, append(common, oneOf(c, formats))), r))
	})
}

func TestNearestMovesIntegers(t *testing.T) {
	integers := slices.DeleteFunc(slices.Collect(pixel.Formats()), func(f pixel.Format) bool { return slices.Contains(formats, f) })
	forEach(t, integers, func(c *frametest.Checker, f pixel.Format, r frametest.Resizing) []byte {
		r.Filter = resize.Nearest
		return c.ResizeImage(t, f, f, r)
	})
}

func TestFramesMatchTheReference(t *testing.T) {
	forEach(t, slices.Repeat(layouts, 2), func(c *frametest.Checker, l yuv.Layout, r frametest.Resizing) []byte {
		others := []yuv.Layout{l, yuv.NV12, yuv.I420, oneOf(c, layouts), frametest.Android}
		return slices.Concat(c.ResizeFrame(t, l, oneOf(c, others), r), c.ResizeFrame(t, oneOf(c, others[:4]), l, r))
	})
}

// Rows this long are cut into strips, and into several calls of a kernel.
func TestLongRows(t *testing.T) {
	c := frametest.NewChecker(t, 1<<20)
	c.Seed(2)
	for _, filter := range []resize.Filter{resize.Box, resize.Bicubic}[:2/frametest.Thin(2)] {
		r := frametest.Resizing{To: image.Pt(8301, 2), From: image.Pt(16602, 4), Options: resize.Options{Filter: filter}}
		c.ResizeImage(t, pixel.BGRXUnorm8, pixel.BGRXUnorm8, r)
		c.ResizeEncode(t, yuv.NV12, pixel.BGRAUnorm8, r)
		c.ResizeFrame(t, yuv.YUYV, yuv.I420, r)
	}
}

func TestDecodingAndEncoding(t *testing.T) {
	forEach(t, slices.Repeat(layouts, 2), func(c *frametest.Checker, l yuv.Layout, r frametest.Resizing) []byte {
		f := oneOf(c, oneOf(c, [][]pixel.Format{common, formats}))
		return slices.Concat(c.ResizeDecode(t, f, oneOf(c, []yuv.Layout{l, l, frametest.Android}), r), c.ResizeEncode(t, l, f, r))
	})
}

package yuv_test

import (
	"flag"
	"fmt"
	"image"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/internal/testkit/frametest"
	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/yuv"
)

var everyLayout = flag.Bool("every-layout", false, "check all triples in every layout, not in I444 alone")

func newChecker(t *testing.T) *frametest.Checker {
	c := frametest.NewChecker(t, 1<<20)
	c.Seed(1)
	return c
}

func randomSize(c *frametest.Checker) image.Point {
	return image.Pt(1+c.Random.IntN([...]int{4, 80, 200}[c.Random.IntN(3)]), 1+c.Random.IntN(5))
}

func TestEveryFormatAndLayout(t *testing.T) {
	c, n := newChecker(t), 0
	for _, f := range frametest.Formats() {
		for l := range yuv.Layouts() {
			if n++; n%(3*frametest.Thin(23)) != 0 { // a third of the pairs, and each format and layout often
				continue
			}
			for _, format := range []pixel.Format{f, f.Premultiplied()} {
				crop := c.RandomCrop(l, randomSize(c))
				c.OnEveryTier(t, yuv.Tier, func() []byte { return c.Decode(t, format, crop) })
				c.OnEveryTier(t, yuv.Tier, func() []byte { return c.Encode(t, crop, format) })
			}
		}
	}
}

func TestEveryPairOfLayouts(t *testing.T) {
	c := newChecker(t)
	for to := range yuv.Layouts() {
		for from := range yuv.Layouts() {
			for range 4 / frametest.Thin(4) {
				size := randomSize(c)
				dst, src := c.RandomCrop(to, size), c.RandomCrop(from, size)
				c.OnEveryTier(t, yuv.Tier, func() []byte { return c.Convert(t, dst, src) })
			}
		}
	}
}

// Whole frames of even width go through kernels alone, whatever crops the test above draws.
func TestEverySweep(t *testing.T) {
	c, rect := newChecker(t), image.Rect(0, 0, 4, 3)
	for to := range yuv.Layouts() {
		for from := range yuv.Layouts() {
			for range 6 / frametest.Thin(6) { // to meet both ranges
				c.Convert(t, frametest.Crop{Layout: to, Rect: rect}, frametest.Crop{Layout: from, Rect: rect})
			}
		}
	}
}

func TestEveryPhaseAndSmallSize(t *testing.T) {
	c := newChecker(t)
	for l := range yuv.Layouts() {
		for n := 0; n < 256; n += 3 * frametest.Thin(13) {
			at := image.Pt(n&1, n>>1&1)
			crop := frametest.Crop{Layout: l, Margin: image.Pt(n>>2&1, n>>3&1), Rect: image.Rect(0, 0, 1+n>>4&3, 1+n>>6).Add(at)}
			c.Decode(t, pixel.BGRAUnorm8, crop)
			c.Encode(t, crop, pixel.RGBUnorm8)
		}
	}
}

func TestRowsLongerThanATile(t *testing.T) {
	c := newChecker(t)
	for l := range yuv.Layouts() {
		crop := c.RandomCrop(l, image.Pt(4099/frametest.Thin(6), 3))
		f := [...]pixel.Format{pixel.BGRXUnorm8, pixel.RGBUnorm8, pixel.RGBAFloat16, pixel.B10G10R10A2Unorm}[l%4]
		c.Decode(t, f, crop)
		c.Encode(t, crop, f)
		c.Convert(t, c.RandomCrop(yuv.NV12, crop.Rect.Size()), crop)
	}
}

func stated(t testing.TB, l yuv.Layout, width, height int, m yuv.Matrix, r yuv.Range) yuv.Frame {
	t.Helper()
	f, err := yuv.New(l, width, height)
	require.NoError(t, err)
	f.Matrix, f.Range = m, r
	return f
}

func newImage(t testing.TB, f pixel.Format, width, height int) pixel.Image {
	t.Helper()
	m, err := pixel.New(f, width, height)
	require.NoError(t, err)
	return m
}

// TestAllTriples has a triple in each two by two pixels, so that every layout holds it.
func TestAllTriples(t *testing.T) {
	layouts, size := []yuv.Layout{yuv.I444}, 1
	if *everyLayout {
		layouts, size = []yuv.Layout{yuv.I444, yuv.NV12, yuv.NV21, yuv.I420, yuv.YV12, yuv.I422, yuv.YUYV, yuv.UYVY}, 2
	}
	for _, l := range layouts {
		for m := yuv.BT601; m <= yuv.BT2020; m++ {
			for r := yuv.Limited; r <= yuv.Full; r++ {
				t.Run(fmt.Sprint(l, m, r), func(t *testing.T) {
					t.Parallel()
					decoding, encoding := worstErrors(t, l, m, r, size, l%2 == 1)
					t.Logf("decoding errs by %.4f of a code and encoding by %.4f", decoding, encoding)
					assert.LessOrEqual(t, decoding, 0.55)
					assert.LessOrEqual(t, encoding, 0.56)
				})
			}
		}
	}
}

// worstErrors takes all 2^24 triples both as YUV and as RGB, each over a square
// of the given size.
func worstErrors(t *testing.T, l yuv.Layout, m yuv.Matrix, r yuv.Range, size int, blueFirst bool) (decoding, encoding float64) {
	width := size << 16
	formula, frame := frametest.NewFormula(m, r, 8), stated(t, l, width, size, m, r)
	triples, encoded := stated(t, yuv.I444, width, size, m, r), stated(t, yuv.I444, width, size, m, r)
	colours, decoded := newImage(t, pixel.RGBAUnorm8, width, size), newImage(t, pixel.RGBAUnorm8, width, size)
	if blueFirst { // whose weights are paired otherwise
		colours.Format = pixel.BGRAUnorm8
	}
	for first := 0; first < 256; first += frametest.Thin(256) {
		for i := range width * size {
			triple := [3]byte{byte(first + i%width/size), byte(i % width / size >> 8), byte(i % width / size)}
			triples.Planes[0].Pix[i], triples.Planes[1].Pix[i], triples.Planes[2].Pix[i] = triple[0], triple[1], triple[2]
			*(*[3]byte)(colours.Pix[4*i:]) = triple
		}
		require.NoError(t, yuv.Convert(frame, triples))
		require.NoError(t, yuv.Decode(decoded, frame))
		require.NoError(t, yuv.Encode(frame, colours))
		require.NoError(t, yuv.Convert(encoded, frame))
		for i := range width * size {
			a, b, c := float64(colours.Pix[4*i]), float64(colours.Pix[4*i+1]), float64(colours.Pix[4*i+2])
			rgb, codes := formula.RGB(a, b, c), formula.Codes(a/255, b/255, c/255)
			if blueFirst {
				codes = formula.Codes(c/255, b/255, a/255)
			}
			for k := range 3 {
				if e := math.Abs(float64(decoded.Pix[4*i+k]) - 255*rgb[k]); e > decoding {
					decoding = e
				}
				if e := math.Abs(float64(encoded.Planes[k].Pix[i]) - codes[k]); e > encoding {
					encoding = e
				}
			}
		}
	}
	return decoding, encoding
}

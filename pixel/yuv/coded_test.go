package yuv_test

import (
	"fmt"
	"image"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/pixel/yuv"
)

func TestWrapRefusesAFrameOfTheCodedSize(t *testing.T) {
	memory := make([]byte, 16<<20)
	for _, c := range []struct {
		shown, coded image.Point
		pitch        int
	}{
		{image.Pt(1920, 1080), image.Pt(1920, 1088), 0}, {image.Pt(1920, 1080), image.Pt(1920, 1088), 2048},
		{image.Pt(1280, 720), image.Pt(1280, 736), 0}, {image.Pt(1280, 720), image.Pt(1280, 768), 0},
		{image.Pt(854, 480), image.Pt(864, 480), 0}, {image.Pt(1080, 1920), image.Pt(1088, 1920), 0},
		{image.Pt(427, 241), image.Pt(432, 256), 0}, {image.Pt(1366, 768), image.Pt(1536, 768), 0},
	} {
		for l := range yuv.Layouts() {
			pair := stated(t, l, 2, 1, 0, 0)
			pitch, packed := c.pitch*pair.Planes[0].Pitch/2, pair.Planes[1].Pix == nil
			size, least, err := l.FrameSize(c.coded.X, c.coded.Y, pitch)
			require.NoError(t, err)
			for _, length := range []int{size, least} {
				_, err = yuv.WrapPitched(l, c.shown.X, c.shown.Y, pitch, memory[:length])
				if packed && c.coded.X == c.shown.X {
					assert.NoError(t, err, "more rows do not move a lone plane")
					continue
				}
				assert.ErrorContains(t, err, fmt.Sprintf("(layout, %d, %d, ", c.coded.X, c.coded.Y), l)
				assert.ErrorContains(t, err, fmt.Sprintf("Sub(image.Rect(0, 0, %d, %d))", c.shown.X, c.shown.Y), l)

				_, err = yuv.WrapPitched(l, c.coded.X, c.coded.Y, pitch, memory[:length])
				assert.NoError(t, err, "the way out")
			}
		}
	}
}

func TestWrapTakesOtherLongBuffers(t *testing.T) {
	for _, size := range []image.Point{{1920, 1080}, {64, 32}, {48, 16}, {8, 8}} {
		one := size.X * size.Y * 3 / 2
		for _, length := range []int{one, one + 1, one + 64, 2 * one, 3 * one, 4 * one, 1 << 22} {
			_, err := yuv.Wrap(yuv.NV12, size.X, size.Y, make([]byte, length))
			assert.NoError(t, err)
		}
	}
}

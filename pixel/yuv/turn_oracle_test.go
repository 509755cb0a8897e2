package yuv_test

import (
	"bytes"
	"flag"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/yuv"
)

var withFFmpeg = flag.Bool("ffmpeg", false, "compare turned pictures with ffmpeg's")

// The sizes are even, since ffmpeg has its own way with the chroma of an odd side.
func TestTurnsAgainstFFmpeg(t *testing.T) {
	if !*withFFmpeg {
		t.Skip("needs -ffmpeg")
	}
	const width, height = 322, 202
	for turn, filter := range map[pixel.Option]string{
		pixel.FlipX: "hflip", pixel.FlipY: "vflip", pixel.Rotate180: "hflip,vflip",
		pixel.Rotate90: "transpose=clock", pixel.Rotate270: "transpose=cclock",
		pixel.Transpose: "transpose=cclock_flip", pixel.Transpose | pixel.Rotate180: "transpose=clock_flip",
	} {
		compare := func(format string, got, src []byte) {
			args := fmt.Sprintf("-v error -f rawvideo -pix_fmt %s -s %dx%d -i - -vf %s -f rawvideo -pix_fmt %[1]s -", format, width, height, filter)
			ffmpeg := exec.CommandContext(t.Context(), "ffmpeg", strings.Fields(args)...)
			ffmpeg.Stdin = bytes.NewReader(src)
			want, err := ffmpeg.Output()
			require.NoError(t, err)
			assert.True(t, bytes.Equal(want, got), "%s, %v", format, turn)
		}
		w, h := turn.Size(width, height)
		for layout, format := range map[yuv.Layout]string{yuv.I420: "yuv420p", yuv.NV12: "nv12", yuv.I420P16: "yuv420p16le", yuv.I444: "yuv444p"} {
			src, in := noisyFrame(t, layout, width, height)
			dst, out := noisyFrame(t, layout, w, h)
			require.NoError(t, yuv.Convert(dst, src, turn))
			compare(format, out, in)
		}
		_, in := noisyFrame(t, yuv.I444, width, height) // three bytes a pixel
		dst := pixel.Image{Pix: make([]byte, len(in)), Format: pixel.RGBUnorm8, Width: w, Height: h}
		require.NoError(t, pixel.Convert(dst, pixel.Image{Pix: in, Format: pixel.RGBUnorm8, Width: width, Height: height}, turn))
		compare("rgb24", dst.Pix, in)
	}
}

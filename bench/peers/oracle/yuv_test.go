package oracle

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/bench/peers/libyuv"
	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/yuv"
)

func noise(t testing.TB, f pixel.Format, width, height int) pixel.Image {
	m, err := pixel.New(f, width, height)
	require.NoError(t, err)
	_, _ = rand.NewChaCha8([32]byte{}).Read(m.Pix)
	return m
}

// encoded returns m as a frame, and the frame's bytes.
func encoded(t testing.TB, l yuv.Layout, matrix yuv.Matrix, r yuv.Range, m pixel.Image) (yuv.Frame, []byte) {
	size, _, err := l.FrameSize(m.Width, m.Height, 0)
	require.NoError(t, err)
	packed := make([]byte, size)
	f, err := yuv.Wrap(l, m.Width, m.Height, packed)
	require.NoError(t, err)
	f.Matrix, f.Range = matrix, r
	require.NoError(t, yuv.Encode(f, m))
	return f, packed
}

func decoded(t *testing.T, format pixel.Format, f yuv.Frame) pixel.Image {
	m := noise(t, format, f.Width, f.Height)
	require.NoError(t, yuv.Decode(m, f))
	return m
}

// furthest returns the largest difference between two codes.
func furthest(t *testing.T, a, b []byte, tenBits bool) (most int) {
	require.Len(t, b, len(a))
	for i := range a {
		d := int(a[i]) - int(b[i])
		if tenBits {
			i &^= 1
			d = 4*(int(a[i+1])-int(b[i+1])) + int(a[i]>>6) - int(b[i]>>6)
		}
		most = max(most, d, -d)
	}
	return most
}

func TestFramesAgainstLibyuv(t *testing.T) {
	check := func(l yuv.Layout, r yuv.Range) {
		colours := noise(t, pixel.BGRAUnorm8, 641, 361)
		frame, packed := encoded(t, l, yuv.BT601, r, colours)
		ours := slices.Clone(packed)
		require.NoError(t, libyuv.Encode(frame, colours)())
		if l == yuv.YUYV || l == yuv.UYVY {
			// libyuv has its own idea of the spare luma that ends an odd row.
			for end := frame.Planes[0].Pitch; end <= len(ours); end += frame.Planes[0].Pitch {
				spare := end - map[yuv.Layout]int{yuv.YUYV: 2, yuv.UYVY: 1}[l]
				ours[spare] = packed[spare]
			}
		}
		encoding := furthest(t, ours, packed, false)
		require.NoError(t, libyuv.Decode(colours, frame)())
		decoding := furthest(t, decoded(t, pixel.BGRAUnorm8, frame).Pix, colours.Pix, false)
		t.Logf("%v %v: encoding differs by %d, decoding by %d", l, r, encoding, decoding)
		assert.LessOrEqual(t, encoding, 2)
		assert.LessOrEqual(t, decoding, 2)
	}
	check(yuv.I420, yuv.Full)
	for l := yuv.NV12; l <= yuv.UYVY; l++ {
		check(l, yuv.Limited)
	}
}

func pipe(t testing.TB, input []byte, program string, args ...string) []byte {
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), os.Stderr
	output, err := cmd.Output()
	require.NoError(t, err)
	return output
}

// TestFramesAgainstFFmpeg uses colours that are the same in each two by two pixels, since
// swscale has other filters for chroma.
func TestFramesAgainstFFmpeg(t *testing.T) {
	if testing.Short() {
		t.Skip("needs ffmpeg")
	}
	const width, height = 320, 180
	colours := noise(t, pixel.RGBUnorm8, width, height)
	for i := range width * height {
		copy(colours.Pix[3*i:][:3], colours.Pix[3*(i/width&^1*width+i%width&^1):])
	}
	ffmpeg := func(input []byte, from, to, side string, m yuv.Matrix, r yuv.Range) []byte {
		return pipe(t, input, "ffmpeg", strings.Fields(fmt.Sprintf(
			"-v error -f rawvideo -pix_fmt %s -s %dx%d -i - -vf scale=flags=neighbor+accurate_rnd+full_chroma_int+full_chroma_inp"+
				":%s_color_matrix=%v:%[4]s_range=%[6]v -f rawvideo -pix_fmt %s -", from, width, height, side, m, r, to))...)
	}
	for _, name := range []string{"nv12", "nv21", "yuv420p", "yuv422p", "yuv444p", "yuyv422", "uyvy422", "p010le"} {
		l, err := yuv.ParseLayout("ffmpeg:" + name)
		require.NoError(t, err)
		var encoding, decoding int
		for m := yuv.BT601; m <= yuv.BT2020; m++ {
			for r := yuv.Limited; r <= yuv.Full; r++ {
				frame, packed := encoded(t, l, m, r, colours)
				encoding = max(encoding, furthest(t, packed, ffmpeg(colours.Pix, "rgb24", name, "out", m, r), l == yuv.P010))
				decoding = max(decoding, furthest(t, decoded(t, pixel.RGBUnorm8, frame).Pix, ffmpeg(packed, name, "rgb24", "in", m, r), false))
			}
		}
		t.Logf("%v: encoding differs by %d, decoding by %d", l, encoding, decoding)
		assert.LessOrEqual(t, encoding, 1)
		assert.LessOrEqual(t, decoding, 1)
	}
}

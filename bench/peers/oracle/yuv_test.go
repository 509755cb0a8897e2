package oracle

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/bench/peers/libyuv"
	"github.com/bufcast/bufcast/internal/yuvfmt"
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

// furthest returns the largest difference between two bytes.
func furthest(t *testing.T, a, b []byte) (most int) {
	require.Len(t, b, len(a))
	for i := range a {
		most = max(most, int(a[i])-int(b[i]), int(b[i])-int(a[i]))
	}
	return most
}

// furthestSamples is furthest for the samples of a layout, in codes of 10 bits at most.
func furthestSamples(t *testing.T, l yuv.Layout, a, b []byte) (most int) {
	if l.Bits() == 8 {
		return furthest(t, a, b)
	}
	require.Len(t, b, len(a))
	shift := yuvfmt.Of(l).Shift + l.Bits() - 10
	for i := 0; i < len(a); i += 2 {
		d := int(binary.LittleEndian.Uint16(a[i:])>>shift) - int(binary.LittleEndian.Uint16(b[i:])>>shift)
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
		encoding := furthest(t, ours, packed)
		require.NoError(t, libyuv.Decode(colours, frame)())
		decoding := furthest(t, decoded(t, pixel.BGRAUnorm8, frame).Pix, colours.Pix)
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
	for l := range yuv.Layouts() {
		name, reads, writes := ffmpegSupport(t, l)
		if !reads {
			continue
		}
		across, _ := l.Subsampling()
		for r := yuv.Limited; r <= yuv.Full; r++ {
			m, tolerance := yuv.BT601+yuv.Matrix(l%3), 1 // each run of ffmpeg is slow, so layouts share the matrices out
			switch {
			case across == 0 && r == yuv.Limited:
				continue // swscale takes all gray for full-range BT.601
			case across == 0:
				m = yuv.BT601
			}
			if r == yuv.Full && l.Bits() > 8 {
				tolerance = 4 // ffmpeg 5 makes 255 deeper by a shift, to 1020 and not 1023
			}
			frame, packed := encoded(t, l, m, r, colours)
			if writes {
				assert.LessOrEqual(t, furthestSamples(t, l, packed, ffmpeg(colours.Pix, "rgb24", name, "out", m, r)), tolerance, "to %v %v %v", l, m, r)
			}
			assert.LessOrEqual(t, furthest(t, decoded(t, pixel.RGBUnorm8, frame).Pix, ffmpeg(packed, name, "rgb24", "in", m, r)), 1, "from %v %v %v", l, m, r)
		}
	}
}

var ffmpegFormats string

// ffmpegSupport returns ffmpeg's name for a layout, and what the installed one does with it.
func ffmpegSupport(t *testing.T, l yuv.Layout) (name string, reads, writes bool) {
	if ffmpegFormats == "" {
		ffmpegFormats = string(pipe(t, nil, "ffmpeg", "-v", "error", "-pix_fmts"))
	}
	name = map[yuv.Layout]string{yuv.Gray8: "gray", yuv.Gray16: "gray16le"}[l]
	for _, other := range l.OtherNames() {
		if theirs, ok := strings.CutPrefix(other, "ffmpeg:"); ok {
			name = theirs
		}
	}
	flags := regexp.MustCompile(`(?m)^(.)(.)... ` + name + ` +\d`).FindStringSubmatch(ffmpegFormats)
	if name == "" || flags == nil {
		return name, false, false
	}
	return name, flags[1] == "I", flags[2] == "O"
}

// TestFramesAgainstFFmpegToTheBit takes each layout to three planes of 16 bits, which only
// moves samples. It shows that every bit lies where ffmpeg has it.
func TestFramesAgainstFFmpegToTheBit(t *testing.T) {
	if testing.Short() {
		t.Skip("needs ffmpeg")
	}
	colours := noise(t, pixel.RGBAUnorm16, 64, 16)
	planar := map[[2]int]yuv.Layout{{2, 2}: yuv.I420P16, {2, 1}: yuv.I422P16, {1, 1}: yuv.I444P16}
	for l := range yuv.Layouts() {
		across, down := l.Subsampling()
		from, reads, _ := ffmpegSupport(t, l)
		if !reads || across == 0 {
			continue
		}
		src, packed := encoded(t, l, yuv.BT709, yuv.Limited, colours)
		dst, ours := encoded(t, planar[[2]int{across, down}], yuv.BT709, yuv.Limited, colours)
		require.NoError(t, yuv.Convert(dst, src))
		to, _, _ := ffmpegSupport(t, dst.Layout)
		theirs := pipe(t, packed, "ffmpeg", strings.Fields("-v error -f rawvideo -s 64x16 -pix_fmt "+from+
			" -i - -vf scale=flags=neighbor+accurate_rnd -f rawvideo -pix_fmt "+to+" -")...)
		assert.True(t, bytes.Equal(theirs, ours), l)
	}
}

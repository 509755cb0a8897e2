package oracle

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"image"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/pixel"
	"github.com/bufcast/bufcast/pixel/picture"
	"github.com/bufcast/bufcast/pixel/resize"
	"github.com/bufcast/bufcast/pixel/yuv"
)

// photos returns the sample photos, tightly packed in a format.
func photos(t *testing.T, f pixel.Format) (all []pixel.Image) {
	samples := os.Getenv("BUFCAST_SAMPLES")
	if testing.Short() || samples == "" {
		t.Skip("needs Pillow, ffmpeg and the photos in BUFCAST_SAMPLES")
	}
	names, err := filepath.Glob(filepath.Join(samples, "images", "*"))
	require.NoError(t, err)
	require.NotEmpty(t, names)
	for _, name := range names {
		file, err := os.Open(name)
		require.NoError(t, err)
		photo, err := picture.Decode(file)
		require.NoError(t, cmp.Or(err, file.Close()))
		all = append(all, noise(t, f, photo.Width, photo.Height))
		require.NoError(t, pixel.Convert(all[len(all)-1], photo))
	}
	return all
}

// TestResizingAgainstPillow holds each result, and not only their sum, to the bound.
func TestResizingAgainstPillow(t *testing.T) {
	type result struct {
		name string
		pix  []byte
	}
	for _, filter := range []resize.Filter{resize.Bicubic, resize.Bilinear, resize.Box, resize.Lanczos, resize.Nearest} {
		var ours []result
		var input []byte
		args := []string{"pillow_resize.py"}
		for mode, f := range map[string]pixel.Format{"L": pixel.LuminanceUnorm8, "RGB": pixel.RGBUnorm8, "RGBA": pixel.RGBAUnorm8} {
			for _, photo := range photos(t, f) {
				w, h := photo.Width, photo.Height
				for _, to := range []image.Point{{w / 2, h / 2}, {w * 2 / 3, h * 2 / 3}, {w * 3 / 2, h * 3 / 2}, {224, 224}, {1000, 90}, {w, 77}, {37, 901}, {5, 4}} {
					dst, job := noise(t, f, to.X, to.Y), fmt.Sprintln(mode, filter, w, h, to.X, to.Y)
					require.NoError(t, resize.Image(dst, photo, resize.Options{Filter: filter}))
					ours, input, args = append(ours, result{job, dst.Pix}), append(input, photo.Pix...), append(args, strings.Fields(job)...)
				}
			}
		}
		theirs := pipe(t, input, cmp.Or(os.Getenv("PYTHON"), "python3"), args...)
		var total, equal, far, most int
		for _, r := range ours {
			farBefore := far
			for i, code := range r.pix {
				difference := int(max(code, theirs[i]) - min(code, theirs[i]))
				equal, far, most = equal+1-min(difference, 1), far+min(difference/2, 1), max(most, difference)
			}
			assert.LessOrEqual(t, far-farBefore, len(r.pix)/1000, r.name)
			total, theirs = total+len(r.pix), theirs[len(r.pix):]
		}
		assert.Empty(t, theirs)
		t.Logf("%v: %.2f%% of samples are equal, %d of %d are more than a code off, and at most %d", filter, 100*float64(equal)/float64(total), far, total, most)
	}
}

// TestResizingAgainstFFmpeg takes the filters that swscale shares with Pillow. It too sites
// the chroma of raw frames at the centre.
func TestResizingAgainstFFmpeg(t *testing.T) {
	for _, names := range [][2]string{{"yuv420p", "yuv420p"}, {"nv12", "yuv444p"}, {"yuv422p", "nv12"}, {"yuv420p10le", "yuv420p10le"}, {"yuv420p", "yuv422p10le"}} {
		from, err := yuv.ParseLayout("ffmpeg:" + names[0])
		require.NoError(t, err)
		to, err := yuv.ParseLayout("ffmpeg:" + names[1])
		require.NoError(t, err)
		var worst float64
		for _, photo := range photos(t, pixel.RGBUnorm8) {
			src, packed := encoded(t, from, yuv.BT709, yuv.Limited, photo.Sub(image.Rect(0, 0, 448, 300)))
			for _, filter := range []resize.Filter{resize.Bilinear, resize.Lanczos} {
				for _, size := range []image.Point{{160, 120}, {600, 400}} {
					dst, ours := encoded(t, to, yuv.BT709, yuv.Limited, noise(t, pixel.RGBUnorm8, size.X, size.Y))
					require.NoError(t, resize.Frame(dst, src, resize.Options{Filter: filter}))
					theirs := pipe(t, packed, "ffmpeg", strings.Fields(fmt.Sprintf(
						"-v error -f rawvideo -pix_fmt %s -s 448x300 -i - -vf scale=%d:%d:flags=accurate_rnd+%s -f rawvideo -pix_fmt %s -", names[0], size.X, size.Y, filter, names[1]))...)
					worst = max(worst, meanDistance(t, ours, theirs, to.Bits()))
				}
			}
		}
		t.Logf("%s to %s: the mean difference is at most %.3f of an 8-bit code", names[0], names[1], worst)
		assert.Less(t, worst, 0.3, names)
	}
}

// meanDistance compares planar samples of the given bits, in codes of 8 bits.
func meanDistance(t *testing.T, a, b []byte, bits int) float64 {
	require.Len(t, b, len(a))
	size, sum := (bits+7)/8, 0.0
	for i := 0; i < len(a); i += size {
		if size == 1 {
			sum += math.Abs(float64(a[i]) - float64(b[i]))
		} else {
			sum += math.Abs(float64(binary.LittleEndian.Uint16(a[i:])) - float64(binary.LittleEndian.Uint16(b[i:])))
		}
	}
	return math.Ldexp(sum/float64(len(a)/size), 8-bits)
}

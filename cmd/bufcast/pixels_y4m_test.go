package main

import (
	"image"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func y4mOf(tags string, frames ...string) string {
	stream := "YUV4MPEG2 " + tags + "\n"
	for _, frame := range frames {
		stream += "FRAME\n" + frame
	}
	return stream
}

func TestPixelsReadsY4M(t *testing.T) {
	stream := y4mOf("W2 H2 F25:1 Ip C420mpeg2 XYSCSS=420MPEG2", "abcduv") + "FRAME Xtime=1\nFRAME\n"
	want := result{out: "abcdvu" + "FRAM\nE", messages: "standard input: 2 frames of 2x2\n"}
	assert.Equal(t, want, runPixels(t, stream, "--to nv21"))
	assert.Equal(t, want, runOn(t, iotest.OneByteReader(strings.NewReader(stream)), "pixels --from y4m --size 2x2 --to nv21"))

	for _, c := range []struct {
		in, flags string
		want      color.Color
	}{
		{y4mOf("W1 H1 XCOLORRANGE=LIMITED", "\x51\x5a\xf0"), "--matrix bt601", color.RGBA{254, 0, 0, 255}},
		{y4mOf("W1 H1 XCOLORRANGE=FULL", "a\x80\x80"), "--matrix bt709 --range full", color.RGBA{'a', 'a', 'a', 255}},
		{y4mOf("W1 H1 C420p10", "\xac\x03\x00\x02\x00\x02"), "--matrix bt2020 --range limited", color.RGBA64{0xffff, 0xffff, 0xffff, 0xffff}},
		{y4mOf("W1 H1 Cmono XCOLORRANGE=LIMITED", "\xeb"), "", color.Gray{0xff}},
		{y4mOf("W1 H1 Cmono16 XCOLORRANGE=FULL", "\x34\x12"), "", color.Gray16{0x1234}},
	} {
		r := runPixels(t, c.in, "--to png "+c.flags)
		m, err := png.Decode(strings.NewReader(r.out))
		require.NoError(t, err, r.messages)
		assert.Equal(t, c.want, m.At(0, 0), c.in)
	}
}

func TestPixelsWritesY4M(t *testing.T) {
	black := encodePNG(t, image.NewGray(image.Rect(0, 0, 1, 1)))
	for _, c := range []struct{ flags, in, want string }{
		{"--from nv21 --size 2x2 --to y4m", "abcdvuefghxw", y4mOf("W2 H2 F0:0 A0:0 C420jpeg", "abcduv", "efghwx")},
		{"--from yuyv --size 2x1 --to y4m --range full --rate 30000/1001", "aubv", y4mOf("W2 H1 F30000:1001 A0:0 C422 XCOLORRANGE=FULL", "abuv")},
		{"--from p010 --size 1x1 --to y4m --rate 50", "\x40\x40\x00\x80\x00\x81", y4mOf("W1 H1 F50:1 A0:0 C420p10", "\x01\x01\x00\x02\x04\x02")},
		{"--from ffmpeg:yuvj420p --size 1x1 --to y4m:i444", "", y4mOf("W1 H1 F0:0 A0:0 C444 XCOLORRANGE=FULL")},
		{"--to y4m" + bt601, black + black, y4mOf("W1 H1 F0:0 A0:0 C420jpeg XCOLORRANGE=LIMITED", "\x10\x80\x80", "\x10\x80\x80")},
	} {
		assert.Equal(t, result{out: c.want}, runPixels(t, c.in, c.flags), c.flags)
	}

	name := filepath.Join(t.TempDir(), "out.Y4M")
	require.Equal(t, result{}, bufcast(t, y4mOf("W1 H1", "auv"), "pixels", "--to=gray8", "-o", name))
	assert.Equal(t, y4mOf("W1 H1 F0:0 A0:0 Cmono", "a"), readFile(t, name))
}

func TestY4MTagsFollowThePicture(t *testing.T) {
	const progressive, interlaced = "W8 H8 F24:1 Ip A4:3 C420mpeg2 XCOLORRANGE=LIMITED", "W8 H8 F25:1 It A0:0 C422"
	for _, c := range []struct{ in, flags, want string }{
		{progressive, "--rate 48/2 --range limited", progressive},
		{progressive, "--crop 4x2+2+2", "W4 H2 F24:1 Ip A4:3 C420mpeg2 XCOLORRANGE=LIMITED"},
		{progressive, "--crop 4x2+1+2", "W4 H2 F24:1 Ip A4:3 C420jpeg XCOLORRANGE=LIMITED"},
		{progressive, "--crop 4x2+0+0 --rotate 90", "W2 H4 F24:1 Ip A3:4 C420jpeg XCOLORRANGE=LIMITED"},
		{progressive, "--resize 4x3", "W4 H3 F24:1 Ip A1:1 C420jpeg XCOLORRANGE=LIMITED"},
		{progressive, "--resize 3x4 --rotate 270", "W3 H4 F24:1 Ip A1:1 C420jpeg XCOLORRANGE=LIMITED"},
		{interlaced, "--mirror --resize 4x8", "W4 H8 F25:1 It A0:0 C422"},
		{interlaced, "--flip", "W8 H8 F25:1 Ib A0:0 C422"},
		{interlaced, "--crop 8x5+0+1", "W8 H5 F25:1 Ib A0:0 C422"},
		{interlaced, "--crop 8x6+0+1 --flip", "W8 H6 F25:1 It A0:0 C422"},
	} {
		assert.Equal(t, result{out: y4mOf(c.want)}, runPixels(t, y4mOf(c.in), "--to y4m "+c.flags), c.flags)
	}
}

func TestInterlacedChromaStaysWithItsField(t *testing.T) {
	const tags, luma = "W1 H8 It", "abcdefgh"
	half, full := y4mOf(tags, luma+"0246"+"AGMS"), y4mOf(tags+" C444", luma+"02024646"+"AGAGMSMS")
	assert.Equal(t, luma+"02024646"+"AGAGMSMS", runPixels(t, half, "--to i444").out)
	assert.Equal(t, luma+"0246"+"AGMS", runPixels(t, full, "--to i420").out)
	assert.Equal(t, "hgfedcba"+"64642020"+"SMSMGAGA", runPixels(t, half, "--to i444 --flip").out)
	assert.Equal(t, "eeffgghh"+"46"+"MS", runPixels(t, half, "--to i420 --crop 1x4+0+4 --resize 2x4").out)

	const toRGB = "--to rgb --matrix bt709 --range full"
	r := runPixels(t, half, toRGB)
	require.Len(t, r.out, 3*8)
	assert.Equal(t, runPixels(t, full, toRGB), r)
}

func TestPixelsRefusesFlagsThatDoNotSuitY4M(t *testing.T) {
	limited, interlaced := y4mOf("W1 H1 F25:1 XCOLORRANGE=LIMITED", "auv"), y4mOf("W2 H8 Ib")
	for _, c := range []struct{ flags, in, want string }{
		{"--to png", limited, "--matrix is missing"},
		{"--to png --matrix bt709", y4mOf("W1 H1", "auv"), "--range is missing"},
		{"--to png --matrix bt709 --range full", limited, "--range full contradicts"},
		{"--to y4m --matrix bt709", limited, "--matrix changes nothing"},
		{"--to ffmpeg:yuvj420p", limited, "the input's is limited"},
		{"--to y4m --rate 30", limited, "--rate 30:1 contradicts"},
		{"--to y4m --rate 29.97", limited, "not a rate"},
		{"--to y4m --size 2x2", limited, "is 1x1, not 2x2"},
		{"--to y4m --in-pitch 2", limited, "--in-pitch is for raw frames"},
		{"--to y4m --out-pitch 2", limited, "--out-pitch is for raw frames"},
		{"--to y4m --from png", limited, "it is a y4m, not a png"},
		{"--to y4m --from y4m:i420", limited, "states its layout"},
		{"in.y4m --to nv12 --from i420 --size 1x1", "", "leave --from out"},
		{"--to y4m:nv12", limited, "has those samples as i420"},
		{"--to rgb -o out.y4m", limited, "y4m holds YUV"},
		{"--to y4m -o out.png", limited, "named as a png"},
		{"--to y4m --rotate 90", interlaced, "interlaced.*bwdif"},
		{"--to y4m --resize 2x4", interlaced, "would mix its fields"},
		{"--to y4m --crop 2x4+0+2", interlaced, "multiples of 4"},
	} {
		r := runPixels(t, c.in, c.flags)
		assert.Equal(t, exitUsage, r.status, c.flags)
		assert.Regexp(t, c.want, r.messages, c.flags)
		assert.Empty(t, r.out, c.flags)
	}
}

func TestPixelsRefusesY4MThatItWouldLosePartOf(t *testing.T) {
	one := y4mOf("W2 H2", "abcduv")
	for want, stream := range map[string]string{
		"more than one frame.*-frames:v 1":     one + "FRAME\nabcduv",
		"a PNG needs one frame":                y4mOf("W2 H2"),
		"frame 2: it does not start with":      one + one,
		"ffmpeg wrote it":                      y4mOf("W1 H1 C420p10", "\x00\x01\x00\x00"),
		"2000000000x2000000000.*(limit|large)": y4mOf("W2000000000 H2000000000", "a"),
		"ends after 1 of its 150000000 bytes":  y4mOf("W10000 H10000", "a"),
		"it is empty":                          "",
	} {
		r := runPixels(t, stream, "--to png"+bt601)
		assert.Equal(t, exitFailure, r.status, want)
		assert.Regexp(t, want, r.messages)
		assert.Empty(t, r.out, want)
	}

	dir, last := t.TempDir(), "FRAME\nefghwx"
	for end := 1; end < len(last); end++ {
		assert.Equal(t, "abcduv", runPixels(t, one+last[:end], "--to i420").out)
		r := bufcast(t, one+last[:end], "pixels", "-o", filepath.Join(dir, "out.y4m"))
		assert.Regexp(t, "frame 2.*truncated", r.messages)
	}
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestPixelsAnswersEachFrameOfALiveY4MPipe(t *testing.T) {
	const tags = "W2 H1 F25:1 A1:1 C444"
	answersLive(t, "pixels --to y4m --mirror", y4mOf(tags, "abuvwx"), y4mOf(tags, "bavuxw"), "FRAME\n123456", "FRAME\n214365")
}

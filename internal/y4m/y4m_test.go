package y4m_test

import (
	"bufio"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/internal/y4m"
	"github.com/bufcast/bufcast/pixel/yuv"
)

func reader(text string) *bufio.Reader { return bufio.NewReader(strings.NewReader(text)) }

func TestHeadersAsProgramsWriteThem(t *testing.T) {
	for tags, want := range map[string]y4m.Header{
		"":                             {Layout: yuv.I420},
		"F0:0 I? A0:1 C420 XLENGTH=9 ": {Layout: yuv.I420},
		" XYSCSS=422P10\r":             {Layout: yuv.I422P10},
		"C444 XYSCSS=420JPEG":          {Layout: yuv.I444},
		"Ib Cmono12 XCOLORRANGE=FULL":  {Layout: yuv.Gray12, Range: yuv.Full, Scan: y4m.BottomFirst},
		"F30000:1001 It A128:117 C420mpeg2 XYSCSS=420MPEG2 XCOLORRANGE=LIMITED": {
			Layout: yuv.I420, Siting: y4m.Left, Range: yuv.Limited, Scan: y4m.TopFirst,
			Rate: y4m.Ratio{Num: 30000, Den: 1001}, Aspect: y4m.Ratio{Num: 128, Den: 117},
		},
	} {
		want.Width, want.Height = 5, 3
		for _, line := range []string{"YUV4MPEG2 H3 W5 " + tags + "\n", want.Line()} {
			got, err := y4m.ReadHeader(reader(line))
			require.NoError(t, err, line)
			assert.Equal(t, want, got, line)
		}
	}
}

func TestBadHeadersNameTheirFault(t *testing.T) {
	for line, want := range map[string]string{
		"":                                       "empty",
		"YUV4MPEG23 W1 H1\n":                     "does not start with YUV4MPEG2",
		"YUV4MPEG2 W1 H1":                        "truncated",
		"YUV4MPEG2 W1\n":                         "lacks the tag W or H",
		"YUV4MPEG2 W-1 H1\n":                     `"W-1" is not a number`,
		"YUV4MPEG2 W1 H4294967297\n":             `"H4294967297" is not a number`,
		"YUV4MPEG2 W1 H1 F25\n":                  `"F25" is not a ratio`,
		"YUV4MPEG2 W1 H1 Im\n":                   "mixes interlaced",
		"YUV4MPEG2 W1 H1 Ix\n":                   "none of Ip",
		"YUV4MPEG2 W1 H1 C444alpha\n":            `"444alpha"`,
		"YUV4MPEG2 W1 H1 C420p14\n":              "-pix_fmt",
		"YUV4MPEG2 " + strings.Repeat("X", 5000): "over the limit",
	} {
		_, err := y4m.ReadHeader(reader(line))
		assert.ErrorContains(t, err, want)
	}
}

func TestFrameLines(t *testing.T) {
	r := reader("FRAME\nFRAME Xtime=1\n")
	require.NoError(t, y4m.ReadFrameLine(r))
	require.NoError(t, y4m.ReadFrameLine(r))
	assert.Equal(t, io.EOF, y4m.ReadFrameLine(r))
	assert.ErrorIs(t, y4m.ReadFrameLine(reader("FRAMES\n")), y4m.ErrNoFrame)
	assert.ErrorContains(t, y4m.ReadFrameLine(reader("FRA")), "truncated")
}

func TestEveryLayoutHasOneThatAStreamHolds(t *testing.T) {
	for l := range yuv.Layouts() {
		assert.Equal(t, l.Bits(), y4m.LayoutFor(l).Bits(), l)
	}
	for l, want := range map[yuv.Layout]yuv.Layout{yuv.YV12: yuv.I420, yuv.UYVY: yuv.I422, yuv.P410: yuv.I444P10, yuv.Gray16: yuv.Gray16} {
		assert.Equal(t, want, y4m.LayoutFor(l))
	}
}

package oracle

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/bench/peers/libyuv"
	"github.com/bufcast/bufcast/internal/testkit/pixelref"
	"github.com/bufcast/bufcast/pixel"
)

const width = 4096

func samples(f pixel.Format) []byte {
	return pixelref.Parse(f.String()).Samples(rand.New(rand.NewPCG(1, uint64(f))), width)
}

func ours(t *testing.T, to, from pixel.Format, src []byte) []byte {
	dst, err := pixel.New(to, width, 1)
	require.NoError(t, err)
	require.NoError(t, pixel.Convert(dst, pixel.Image{Pix: src, Format: from, Width: width, Height: 1}))
	return dst.Pix
}

// distance returns by how many codes two rows differ at most, over the fields
// that skip does not excuse. All NaNs count as one code.
func distance(f pixel.Format, a, b []byte, skip func(field pixelref.Field, a, b uint32) bool) (worst int64) {
	layout := pixelref.Parse(f.String())
	for n := 0; n < len(a); n += layout.Size {
		for i, field := range layout.Fields {
			x, y := layout.Code(a[n:], i), layout.Code(b[n:], i)
			bothNaN := math.IsNaN(field.Decode(x)) && math.IsNaN(field.Decode(y))
			if !bothNaN && (skip == nil || !skip(field, x, y)) {
				worst = max(worst, int64(x)-int64(y), int64(y)-int64(x))
			}
		}
	}
	return worst
}

// libyuvPairs says by how many codes each function of libyuv may differ from ours.
var libyuvPairs = []struct {
	from, to string
	codes    int
}{
	{"ARGB", "ABGR", 0},
	{"ARGB", "BGRA", 0},
	{"ARGB", "RGBA", 0},
	{"ABGR", "ARGB", 0},
	{"BGRA", "ARGB", 0},
	{"RGBA", "ARGB", 0},
	{"ARGB", "RGB24", 0},
	{"ARGB", "RAW", 0},
	{"RGB24", "ARGB", 0},
	{"RAW", "ARGB", 0},
	{"RAW", "RGB24", 0},
	{"J400", "ARGB", 0},
	{"ARGB", "AR64", 0},
	{"ARGB", "AB64", 0},
	{"AR64", "AB64", 0},
	{"AR30", "AB30", 0},
	{"ARGB4444", "ARGB", 0},

	// libyuv widens by repeating bits and narrows by cutting them. We round.
	{"RGB565", "ARGB", 1},
	{"ARGB1555", "ARGB", 1},
	{"ARGB", "AR30", 1},
	{"ABGR", "AR30", 1},
	{"ARGB", "RGB565", 1},
	{"ARGB", "ARGB1555", 1},
	{"ARGB", "ARGB4444", 1},
	{"AR30", "ARGB", 1},
	{"AR30", "ABGR", 1},
	{"AR64", "ARGB", 1},
	{"AB64", "ARGB", 1},

	// Its luma weights and its premultiplication have 8 bits.
	{"ARGB", "J400", 1},
	{"ARGB", "ARGB_premultiplied", 1},
}

func TestPixelsAgainstLibyuv(t *testing.T) {
	for _, pair := range libyuvPairs {
		t.Run(pair.from+" to "+pair.to, func(t *testing.T) {
			from, err := pixel.ParseFormat("libyuv:" + pair.from)
			require.NoError(t, err)
			to, err := pixel.ParseFormat("libyuv:" + pair.to)
			require.NoError(t, err)
			src, theirs := samples(from), make([]byte, width*to.Size())
			require.NoError(t, libyuv.Pixels(theirs, pair.to, src, pair.from, width)())
			assert.LessOrEqual(t, distance(to, ours(t, to, from, src), theirs, nil), int64(pair.codes))
		})
	}
}

func TestPixelsAgainstPoCL(t *testing.T) {
	supported, err := openPoCL()
	require.NoError(t, err)
	compared := 0
	for _, c := range supported {
		f, err := pixel.FromOpenCL(c)
		if err != nil {
			continue
		}
		if f == pixel.RFloat16 || f == pixel.AFloat16 {
			t.Logf("left out %s: PoCL mishandles half in one channel", c)
			continue
		}
		compared++
		t.Run(f.String(), func(t *testing.T) { comparePoCL(t, c, f) })
	}
	t.Logf("compared %d formats", compared)
	assert.GreaterOrEqual(t, compared, 40)
}

func comparePoCL(t *testing.T, c pixel.CLFormat, f pixel.Format) {
	wide, suffix, ulps := pixel.RGBAFloat32, "f", int64(0)
	switch f.Channels()[0].Kind {
	case pixel.Sint:
		wide, suffix = pixel.RGBASint32, "i"
	case pixel.Uint:
		wide, suffix = pixel.RGBAUint32, "ui"
	case pixel.Unorm, pixel.Snorm:
		ulps = 1 // PoCL multiplies by a reciprocal
	}

	pixels, values := samples(f), make([]byte, 16*width)
	require.NoError(t, runKernel("read_"+suffix, c, pixels, values))
	readsAlphaZero := func(field pixelref.Field, _, theirs uint32) bool {
		return suffix != "f" && strings.HasPrefix(f.String(), "r_") && field.Letter == 'a' && theirs == 0
	}
	assert.LessOrEqual(t, distance(wide, ours(t, wide, f, pixels), values, readsAlphaZero), ulps, "read")

	values = samples(wide)
	require.NoError(t, runKernel("write_"+suffix, c, pixels, values))
	writesMostNegative := func(field pixelref.Field, ours, theirs uint32) bool {
		return field.Kind == "snorm" && theirs == 1<<(field.Bits-1) && ours == theirs+1
	}
	assert.Zero(t, distance(f, ours(t, f, wide, values), pixels, writesMostNegative), "write")
}

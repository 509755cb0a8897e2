package pixelref

import (
	"encoding/hex"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func unhex(t *testing.T, text string) []byte {
	b, err := hex.DecodeString(text)
	require.NoError(t, err)
	return b
}

func TestKnownValues(t *testing.T) {
	for _, c := range []struct{ from, src, to, want, wrong string }{
		{"b5g6r5_unorm", "0300", "rgb_unorm8", "000019", "000018"},
		{"b5g6r5_unormbe", "f800", "bgrx_unorm8", "0000ffff", "0000ff00"},
		{"r_snorm8", "80", "rg_snorm8", "8000", "8100"},
		{"r_snorm8", "80", "r_float16", "00bc", "01bc"},
		{"r_float32", "00002040", "r_uint8", "02", "03"},
		{"r_sint16", "00ff", "ra_uint8", "0001", "00ff"},
		{"rgb_unorm8", "ff0000", "luminance_unorm8", "4c", "4d"},
		{"rgb_unorm8", "ff0000", "depth_unorm16", "ffff", "feff"},
		{"rgba_unorm8", "ff000080", "rgba_unorm8_premultiplied", "80000080", "81000080"},
		{"r_float16", "0038", "srgb_unorm8", "bc0000", "bb0000"},
		{"r_float16", "003c", "r9g9b9e5_ufloat", "00010080", "01010080"},
		{"r_float16", "003c", "r11g11b10_ufloat", "c0030000", "c1030000"},
		{"d24s8_unorm", "ffffff07", "d32s8x24_float", "0000803f07ffffff", "0000803f00ffffff"},
	} {
		conversion, err := New(Parse(c.to), Parse(c.from), Unstated)
		require.NoError(t, err)
		assert.Equal(t, c.want, hex.EncodeToString(conversion.Convert(unhex(t, c.src))), c)
		assert.Error(t, conversion.Check(unhex(t, c.wrong), unhex(t, c.src)), c)
	}
}

func TestSmallFloatsSurviveEncoding(t *testing.T) {
	for _, f := range []Field{{Kind: "float", Bits: 16}, {Kind: "ufloat", Bits: 11}, {Kind: "ufloat", Bits: 10}} {
		for code := range f.ones() + 1 {
			if v := f.Decode(code); !math.IsNaN(v) && f.Encode(v) != code {
				require.Equal(t, code, f.Encode(v))
			}
		}
	}
}

package codec_test

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"hash/crc32"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/testkit/elementref"
)

func vector(t *testing.T, name string) []byte {
	b, err := os.ReadFile("../testdata/elements/" + name)
	require.NoError(t, err)
	return b
}

func assertConverts(t *testing.T, to, from codec.Format, src, want []byte) {
	c, err := codec.NewConverter(to, from, codec.NoSaturate)
	require.NoError(t, err)
	got := make([]byte, len(want))
	n, err := c.Convert(got, src)
	require.NoError(t, err)
	require.Equal(t, len(want)/to.Size(), n)
	for i := range n {
		g, w := elementref.Code(to, got, i), elementref.Code(to, want, i)
		bothNaN := elementref.Read(to, g).Value == nil && elementref.Read(to, w).Value == nil
		assert.True(t, g == w || bothNaN, "%v: %#x gives %#x, want %#x", c, elementref.Code(from, src, i), g, w)
	}
}

func TestVectorsOfPyTorchAndMLDtypes(t *testing.T) {
	for f := codec.F16; f <= codec.E5M2FNUZ; f++ {
		assertConverts(t, f, codec.F32, vector(t, "inputs.f32"), vector(t, f.String()+".bin"))
	}
	var codes []byte
	for code := range 256 {
		codes = append(codes, byte(code))
	}
	for _, f := range []codec.Format{codec.E4M3FN, codec.E4M3FNUZ, codec.E5M2, codec.E5M2FNUZ, codec.E8M0} {
		assertConverts(t, codec.F32, f, codes, vector(t, f.String()+".f32"))
	}
}

// make_quantized.py describes the cases.
func TestVectorsOfONNXAndPyTorchQuantizers(t *testing.T) {
	const rows, columns = 50, 200
	matrix := make([]float32, rows*columns)
	for i := range matrix {
		matrix[i] = float32(i*7919%2003-1001) / 64
	}
	src, err := codec.Append(nil, matrix, codec.F32)
	require.NoError(t, err)
	hash := func(b []byte) string { return fmt.Sprintf("%.8x", sha256.Sum256(b)) }
	for _, library := range []string{"onnx", "torch"} {
		var cases []struct {
			Type          codec.Format
			Block         [2]int
			Divisor, Zero int
			Codes, Values string
		}
		require.NoError(t, json.Unmarshal(vector(t, "../quantized_"+library+".json"), &cases))
		require.NotEmpty(t, cases)
		for _, c := range cases {
			s := codec.Scales{Columns: columns, BlockRows: c.Block[0], BlockColumns: c.Block[1]}
			for j := range ((rows-1)/cmp.Or(s.BlockRows, rows) + 1) * ((columns-1)/cmp.Or(s.BlockColumns, columns) + 1) {
				s.Values, s.Zeros = append(s.Values, float32(int(1)<<(j%5))/float32(c.Divisor)), append(s.Zeros, float32(c.Zero+2*(j%4)))
			}
			for _, tier := range asm.Tiers() {
				codes, plain, values := make([]byte, c.Type.BytesFor(len(matrix))), make([]byte, len(src)), make([]byte, len(src))
				back := elementref.OnTier(converter(t, codec.F32, c.Type), tier)
				_, errQuantize := elementref.OnTier(converter(t, c.Type, codec.F32), tier).Quantize(codes, src, s)
				_, errConvert := back.Convert(plain, codes)
				_, errDequantize := back.Dequantize(values, codes, s)
				require.NoError(t, errors.Join(errQuantize, errConvert, errDequantize))
				assert.Equal(t, []string{c.Codes, c.Values}, []string{hash(plain), hash(values)}, "%s on %v: %+v", library, tier, c)
			}
		}
	}
}

var exhaustive = flag.Bool("exhaustive", false, "convert every float32")

// The checksums are of PyTorch 2.10's casts, after clamping for Saturate.
func TestExhaustiveChecksums(t *testing.T) {
	if !*exhaustive {
		t.Skip("run by make exhaustive")
	}
	checksums := map[codec.Format][2]uint32{
		codec.F16: {0x5c6e0bdb, 0x9c921145}, codec.BF16: {0x37d9c367, 0x5e5be5a1},
		codec.E4M3FN: {0xdb48574e, 0x1c9531f1}, codec.E4M3FNUZ: {0xe4c8d58c, 0x12d5430b},
		codec.E5M2: {0x7a771491, 0x63141a55}, codec.E5M2FNUZ: {0xfe50d84f, 0xae82cad9},
	}
	for _, tier := range asm.Tiers() {
		for to, sums := range checksums {
			for i, option := range []codec.Option{codec.NoSaturate, codec.Saturate} {
				t.Run(tier.String()+"/"+to.String()+"/"+option.String(), func(t *testing.T) {
					t.Parallel()
					c, err := codec.NewConverter(to, codec.F32, option)
					require.NoError(t, err)
					assert.Equal(t, sums[i], checksumOfAllButNaN(t, elementref.OnTier(c, tier)))
				})
			}
		}
	}
}

func checksumOfAllButNaN(t *testing.T, c *codec.Converter) (sum uint32) {
	const piece, count = 1 << 14, 0x7f800001
	src, dst := make([]byte, 4*piece), make([]byte, 2*piece)
	for _, sign := range []uint32{0, 1 << 31} {
		for first := uint32(0); first < count; first += piece {
			src := src[:4*min(piece, count-first)]
			for i := range len(src) / 4 {
				binary.LittleEndian.PutUint32(src[4*i:], sign|(first+uint32(i)))
			}
			n, err := c.Convert(dst, src)
			require.NoError(t, err)
			sum = crc32.Update(sum, crc32.IEEETable, dst[:n*c.To().Size()])
		}
	}
	return sum
}

package block_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/codec/block"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/race"
	"github.com/bufcast/bufcast/internal/testkit/guard"
)

// vector returns blocks and the values that ggml decodes from them, with one NaN for all.
func vector(t *testing.T, f block.Format) (blocks []byte, values []float32) {
	if f == block.Q2_0 {
		return plainQ2(t)
	}
	file, err := os.ReadFile("../../testdata/blocks/" + f.String() + ".bin")
	require.NoError(t, err)
	count := len(file) / (f.Size() + 4*f.Elements())
	blocks, values = file[:count*f.Size()], make([]float32, count*f.Elements())
	for i := range values {
		values[i] = oneNaN(math.Float32frombits(binary.LittleEndian.Uint32(file[len(blocks)+4*i:])))
	}
	return blocks, values
}

func oneNaN(x float32) float32 {
	if math.IsNaN(float64(x)) {
		return math.Float32frombits(0x7fc00000)
	}
	return x
}

// plainQ2 follows ggml's source, since no release of ggml has Q2_0.
func plainQ2(t *testing.T) (blocks []byte, values []float32) {
	blocks = randomBytes(16*18, 2)
	for b := range slices.Chunk(blocks, 18) {
		var scale [1]float32
		_, err := codec.Decode(scale[:], b[:2], codec.F16)
		require.NoError(t, err)
		for i := range 64 {
			values = append(values, oneNaN(float32(int(b[2+i/4]>>(i%4*2)&3)-1)*scale[0]))
		}
	}
	return blocks, values
}

func randomBytes(size int, seed byte) []byte {
	b := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(b)
	return b
}

// shuffled returns count blocks of a vector, in a seeded order. With moderate, it leaves
// out those that have a large value or a NaN, which take another way through Decode.
func shuffled(t *testing.T, f block.Format, count int, moderate bool) (blocks []byte, values []float32) {
	allBlocks, allValues := vector(t, f)
	largest := func(i int) (m float64) {
		for _, x := range allValues[i*f.Elements():][:f.Elements()] {
			m = math.Max(m, math.Abs(float64(x)))
		}
		return m
	}
	var usable []int
	for i := range len(allBlocks) / f.Size() {
		if !moderate || largest(i) < 1e9 {
			usable = append(usable, i)
		}
	}
	random := rand.New(rand.NewPCG(1, uint64(count)))
	for range count {
		i := usable[random.IntN(len(usable))]
		blocks, values = append(blocks, allBlocks[i*f.Size():][:f.Size()]...), append(values, allValues[i*f.Elements():][:f.Elements()]...)
	}
	return blocks, values
}

func forFormats(t *testing.T, test func(t *testing.T, f block.Format)) {
	for _, f := range block.Formats() {
		t.Run(f.String(), func(t *testing.T) { test(t, f) })
	}
}

func decoder(t *testing.T, to codec.Format, from block.Format, opts ...codec.Option) *block.Decoder {
	d, err := block.NewDecoder(to, from, opts...)
	require.NoError(t, err)
	return d
}

func TestDecodeGivesTheBitsOfGGML(t *testing.T) {
	forFormats(t, func(t *testing.T, f block.Format) {
		blocks, values := vector(t, f)
		got := make([]float32, len(values))
		n, err := block.Decode(got, blocks, f)
		require.NoError(t, err)
		require.Equal(t, len(values), n)
		for i := range got {
			if math.Float32bits(got[i]) != math.Float32bits(values[i]) {
				t.Fatalf("value %d is %v, want %v", i, got[i], values[i])
			}
		}
	})
}

func TestDecodeOnEveryTierBesideGuardPages(t *testing.T) {
	const most = 19 << 10 // values
	dstMemory, srcMemory := guard.New(t, 8*most), guard.New(t, 2*most)
	targets, lengths := []codec.Format{codec.F32, codec.BF16, codec.F16, codec.F64.BigEndian(), codec.E4M3FN}, []int{1, 96, 512, 768, 2048 + 32, most}
	if testing.Short() {
		targets, lengths = targets[:3], []int{1, 2048 + 768}
	}
	forFormats(t, func(t *testing.T, f block.Format) {
		for i, length := range slices.Concat(lengths, []int{most}) {
			blocks, values := shuffled(t, f, (length-1)/f.Elements()+1, i < len(lengths))
			for _, to := range targets {
				want, err := codec.Append(nil, values, to)
				require.NoError(t, err)
				for _, tier := range asm.Tiers() {
					for _, place := range []func(guard.Region, int) []byte{guard.Region.Head, guard.Region.Tail} {
						dst, src := place(dstMemory, len(want)), place(srcMemory, len(blocks))
						clear(dst)
						copy(src, blocks)
						n, err := decoder(t, to, f).OnTier(tier).DecodePiece(engine.Internal{}, dst, src, i%2 == 1)
						require.NoError(t, err)
						require.Equal(t, len(values), n)
						require.True(t, bytes.Equal(want, dst), "%d values to %v on %v", n, to, tier)
					}
				}
			}
		}
	})
}

// AVX2 has no table entry for the positive levels of Q5_0, nor for the sign of its zeros.
func TestDecodeGivesEveryLevelOfQ5_0WithEveryFiniteScale(t *testing.T) {
	var blocks []byte
	var values []float32
	for bits := range 1 << 16 {
		scale := codec.Float16(bits).Float32()
		if bits&0x7c00 == 0x7c00 || testing.Short() && bits%64 != 0 {
			continue
		}
		blocks = append(binary.LittleEndian.AppendUint16(blocks, uint16(bits)), 0, 0, 0xff, 0xff) // the codes are 0 to 31
		for nibble := range byte(16) {
			blocks = append(blocks, nibble<<4|nibble)
		}
		for code := range 32 {
			values = append(values, float32(code-16)*scale)
		}
	}
	want, err := codec.Append(nil, values, codec.BF16)
	require.NoError(t, err)
	for _, tier := range asm.Tiers() {
		got := make([]byte, len(want))
		_, err := decoder(t, codec.BF16, block.Q5_0).OnTier(tier).Decode(got, blocks)
		require.NoError(t, err)
		require.True(t, bytes.Equal(want, got), "on %v", tier)
	}
}

func TestDecodeStreamsToAnyAddress(t *testing.T) {
	for f, to := range map[block.Format]codec.Format{block.Q4_0: codec.BF16, block.TQ1_0: codec.F32} {
		blocks, values := shuffled(t, f, (9<<10+384)/f.Elements(), true)
		want, err := codec.Append(nil, values, to)
		require.NoError(t, err)
		for offset := range 64 {
			around := engine.Aligned(make([]byte, len(want)+256))
			_, err := decoder(t, to, f).DecodePiece(engine.Internal{}, around[offset:], blocks, true)
			require.NoError(t, err)
			require.True(t, bytes.Equal(slices.Concat(make([]byte, offset), want, make([]byte, 64)), around[:offset+len(want)+64]), "%v at %d", f, offset)
		}
	}
}

// The kernels round to bfloat16 in ways that must get ties and the signs of zeros right,
// and that subnormals must be kept from.
func TestDecodeRoundsWithEveryScale(t *testing.T) {
	stride := 1
	if testing.Short() {
		stride = 61
	}
	for _, f := range []block.Format{block.Q8_0, block.Q4_0, block.Q5_1, block.MXFP4} {
		blocks := randomBytes(1<<16/stride*f.Size(), 3)
		for i := range len(blocks) / f.Size() {
			b, scale := blocks[i*f.Size():], uint16(i*stride)
			binary.LittleEndian.PutUint16(b, scale)
			switch f {
			case block.Q5_1:
				b[3] &^= 0x40 // a finite bias
			case block.MXFP4:
				b[0], b[1] = b[1], b[0] // neighbours have the same exponent
			}
		}
		values := make([]float32, len(blocks)/f.Size()*f.Elements())
		_, err := decoder(t, codec.FormatOf[float32](), f).OnTier(asm.Portable).Decode(codec.Bytes(values), blocks)
		require.NoError(t, err)
		want, err := codec.Append(nil, values, codec.BF16)
		require.NoError(t, err)
		for _, tier := range asm.Tiers()[1:] {
			got := make([]byte, len(want))
			_, err := decoder(t, codec.BF16, f).OnTier(tier).Decode(got, blocks)
			require.NoError(t, err)
			require.True(t, bytes.Equal(want, got), "%v on %v", f, tier)
		}
	}
}

func TestDecodeOptions(t *testing.T) {
	const blocks, large = 200, 150
	src := bytes.Repeat(append([]byte{0x00, 0x3c}, bytes.Repeat([]byte{2}, 32)...), blocks) // 1 × 2
	copy(src[34*large:], []byte{0x00, 0x78, 1, 1, 1, 2})                                    // 32768 × 1, 1, 1, 2
	dst := make([]byte, 2*32*blocks)
	at := func(i int) uint16 { return binary.LittleEndian.Uint16(dst[2*i:]) }

	n, err := decoder(t, codec.F16, block.Q8_0, codec.Strict).Decode(dst, src)
	overflow, _ := errors.AsType[*codec.RangeError](err)
	require.Equal(t, &codec.RangeError{Index: 32*large + 3, Value: 65536, To: codec.F16}, overflow)
	assert.Equal(t, overflow.Index, n)
	assert.Equal(t, []uint16{0x4000, 0x7800}, []uint16{at(0), at(n - 1)})

	for option, want := range map[codec.Option]uint16{0: 0x7c00, codec.Saturate: 0x7bff} {
		_, err = decoder(t, codec.F16, block.Q8_0, option).Decode(dst, src)
		require.NoError(t, err)
		assert.Equal(t, want, at(n), "%v", option)
	}
}

func TestDecodeChecksBeforeItWrites(t *testing.T) {
	dst, src := make([]float32, 63), randomBytes(36, 1)
	_, err := block.Decode(dst, src, block.Q4_0)
	assert.ErrorIs(t, err, io.ErrShortBuffer)
	_, err = block.Decode(dst, src[:19], block.Q4_0)
	assert.EqualError(t, err, "the source has 19 bytes, which is not a whole number of 18-byte Q4_0 blocks")
	_, err = block.Decode(dst, codec.Bytes(dst)[100:118], block.Q4_0)
	assert.ErrorIs(t, err, codec.ErrOverlap)
	for _, f := range []block.Format{0, 9, 255} {
		_, err = block.Decode(dst, src, f)
		assert.ErrorContains(t, err, "is not a block format")
	}
	_, err = block.Decode(make([]complex64, 64), src, block.Q4_0)
	assert.ErrorContains(t, err, "complex")
	_, err = new(block.Decoder).Decode(nil, nil)
	assert.ErrorContains(t, err, "NewDecoder")
	assert.Equal(t, make([]float32, 63), dst)

	n, err := block.Decode[float32](nil, nil, block.Q4_K)
	assert.NoError(t, err)
	assert.Zero(t, n)
}

func TestDecodeAllocatesNothing(t *testing.T) {
	if race.Enabled {
		t.Skip("the race detector empties pools")
	}
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		var dst [768]float32
		var src [3 * 144]byte
		_, _ = block.Decode(dst[:], src[:], block.Q4_K)
	}))
}

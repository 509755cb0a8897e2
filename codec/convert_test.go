package codec_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/testkit/elementref"
)

// probes returns codes of from at and beside the places where to changes its
// behaviour: its ends, its ties, and random ones.
func probes(to, from codec.Format, random *rand.Rand, count int) (codes []uint64) {
	partBits := from.Bits() / elementref.Parts(from)
	top := uint64(1) << (to.Bits()/elementref.Parts(to) - 1)
	around := func(v float64) {
		for _, v := range []float64{v, -v} {
			code, _ := elementref.Write(from, elementref.FromFloat(v), codec.NoSaturate)
			codes = append(codes, code-1, code, code+1)
		}
	}
	if from == codec.E8M0 {
		from = codec.U8
	}
	if to == codec.Bit {
		to = codec.U8
	}
	for _, v := range []float64{0, 1, math.Inf(1), math.NaN(), float64(top), 2 * float64(top), 1 << 53} {
		around(v)
	}
	largest, _ := elementref.Write(to, elementref.FromFloat(math.Inf(1)), codec.Saturate)
	value := func(code uint64) float64 { return elementref.Read(to, code).Float() }
	around(value(largest) + (value(largest)-value(largest-1))/2)
	around(float64(top) + 0.5) // the tie below a signed integer's lowest
	for i := range uint64(count) {
		code := random.Uint64() % top
		if i < 3 {
			code = i
		}
		around(value(code)/2 + value(code+1)/2)
		codes = append(codes, random.Uint64()>>(64-partBits)>>random.IntN(partBits), random.Uint64())
	}
	return codes
}

func TestEveryPairMatchesTheReference(t *testing.T) {
	count := 12
	if testing.Short() {
		count = 2
	}
	random := rand.New(rand.NewPCG(3, 4))
	for from := range codec.Formats() {
		for to := range codec.Formats() {
			if !elementref.Allowed(to, from) {
				_, err := codec.NewConverter(to, from)
				assert.Error(t, err, "%v to %v", from, to)
				continue
			}
			codes := probes(to, from, random, count)
			for _, option := range elementref.OptionsFor(to, from) {
				to, from := anyOrder(to, random), anyOrder(from, random)
				if option&codec.Strict == 0 {
					elementref.Check(t, to, from, option, elementref.Bytes(from, codes...))
					continue
				}
				// All that fits goes first, so that every rejected code is met.
				var fitting, rejected []uint64
				for _, code := range codes {
					code = elementref.Code(from, elementref.Bytes(from, code), 0)
					if _, fits := elementref.Write(to, elementref.Read(from, code), option); fits {
						fitting = append(fitting, code)
					} else {
						rejected = append(rejected, code)
					}
				}
				elementref.Check(t, to, from, option, elementref.Bytes(from, slices.Concat(fitting, rejected)...))
				for _, code := range rejected[:min(len(rejected), 2*count)] {
					elementref.Check(t, to, from, option, elementref.Bytes(from, fitting[0], code))
				}
			}
		}
	}
}

func anyOrder(f codec.Format, random *rand.Rand) codec.Format {
	if random.IntN(2) == 0 {
		return f.BigEndian()
	}
	return f
}

func TestEveryInputOfUpTo16Bits(t *testing.T) {
	for from := range codec.Formats() {
		if from.Bits() > 16 {
			continue
		}
		stride := uint64(1)
		if testing.Short() {
			stride = 1<<from.Bits()/64 | 1
		}
		var codes []uint64
		for code := uint64(0); code < 1<<from.Bits(); code += stride {
			codes = append(codes, code)
		}
		t.Run(from.String(), func(t *testing.T) {
			t.Parallel()
			for to := range codec.Formats() {
				if elementref.Allowed(to, from) {
					elementref.Check(t, to, from, 0, elementref.Bytes(from, codes...))
					if slices.Contains(elementref.OptionsFor(to, from), codec.Round) {
						elementref.Check(t, to, from, codec.Round, elementref.Bytes(from, codes...))
					}
				}
			}
		})
	}
}

func TestCasesThatOtherSoftwareGotWrong(t *testing.T) {
	for _, c := range []struct {
		from   codec.Format
		in     uint64
		to     codec.Format
		option codec.Option
		want   uint64
	}{
		{codec.F32, 0x3e89ccd5, codec.BF16, 0, 0x3e8a},
		{codec.F16, 0x0001, codec.F64, 0, math.Float64bits(0x1p-24)},
		{codec.F32, uint64(math.Float32bits(465)), codec.E4M3FN, 0, 0x7e},
		{codec.F32, uint64(math.Float32bits(465)), codec.E4M3FN, codec.NoSaturate, 0x7f},
		{codec.E4M3FN, 0x7f, codec.F32, 0, 0x7fc00000},
		{codec.E4M3FNUZ, 0x80, codec.F32, 0, 0x7fc00000},
		{codec.F64, math.Float64bits(1 + 0x1p-8 + 0x1p-40), codec.BF16, 0, 0x3f81},
		{codec.F64, math.Float64bits(1.0625 + 0x1p-40), codec.E4M3FN, 0, 0x39},
		{codec.I64, 16842753, codec.BF16, 0, 0x4b81},
		{codec.I32, 16842753, codec.BF16, 0, 0x4b81},
		{codec.I64, 1<<62 + 1<<38 + 1, codec.F32, 0, 0x5e800001},
		{codec.F32, 0x7f800001, codec.F16, 0, 0x7e00},
		{codec.F32, 0x7f800001, codec.BF16, 0, 0x7fc0},
		{codec.F32, 0x7f800001, codec.E5M2, codec.Saturate, 0x7f},
		{codec.F32, 0x7f800001, codec.E5M2FNUZ, 0, 0x80},
	} {
		converter, err := codec.NewConverter(c.to, c.from, c.option)
		require.NoError(t, err)
		got := make([]byte, c.to.Size())
		_, err = converter.Convert(got, elementref.Bytes(c.from, c.in))
		require.NoError(t, err)
		assert.Equal(t, elementref.Bytes(c.to, c.want), got, "%v of %#x", converter, c.in)
	}
	var one [1]float32
	_, err := codec.Decode(one[:], []byte{0x80, 0x3f}, codec.BF16)
	require.NoError(t, err)
	assert.Equal(t, float32(1), one[0])
}

func TestStrictStopsInPlaceWithoutLosingTheRest(t *testing.T) {
	for _, index := range []int{0, 63, 64, 5000, 9999} {
		buffer := bytes.Repeat([]byte{0x80, 0x3f}, 10_000)
		copy(buffer[2*index:], []byte{0xc3, 0x47})
		rest := bytes.Clone(buffer[2*index:])
		c, err := codec.NewConverter(codec.F16, codec.BF16, codec.Strict)
		require.NoError(t, err)
		n, err := c.Convert(buffer, buffer)
		assert.Equal(t, index, n)
		assert.Equal(t, &codec.RangeError{Index: index, Value: 99840, To: codec.F16}, err)
		assert.Equal(t, append(bytes.Repeat([]byte{0, 0x3c}, index), rest...), buffer)
	}
}

func TestStrictInPlaceKeepsARejectedNibble(t *testing.T) {
	c, err := codec.NewConverter(codec.I4, codec.U4, codec.Strict)
	require.NoError(t, err)
	buffer := []byte{0x21, 0x93, 0x54}
	_, err = c.Convert(buffer, buffer)
	assert.Equal(t, &codec.RangeError{Index: 3, Value: 9, To: codec.I4}, err)
	assert.Equal(t, []byte{0x21, 0x93, 0x54}, buffer)
}

func TestLargeOutputsAtAnyAlignment(t *testing.T) {
	if testing.Short() {
		t.Skip("the kernel harness streams short buffers")
	}
	src := make([]float32, 4<<20+77)
	for i := range src {
		src[i] = float32(i % 2039)
	}
	halves, err := codec.Append(nil, src, codec.F16.BigEndian())
	require.NoError(t, err)
	want, err := codec.Append(nil, src, codec.F32)
	require.NoError(t, err)
	c, err := codec.NewConverter(codec.F32, codec.F16.BigEndian(), codec.Strict)
	require.NoError(t, err)
	for _, offset := range []int{0, 1, 4, 63} {
		dst := make([]byte, offset+len(want))[offset:]
		_, err = c.Convert(dst, halves)
		require.NoError(t, err)
		assert.True(t, bytes.Equal(want, dst), "offset %d", offset)
	}
}

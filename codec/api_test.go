package codec_test

import (
	"bytes"
	"errors"
	"io"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/testkit/elementref"
)

func TestParseFormat(t *testing.T) {
	for f := range codec.Formats() {
		for _, f := range []codec.Format{f, f.BigEndian()} {
			parsed, err := codec.ParseFormat(f.String())
			require.NoError(t, err)
			assert.Equal(t, f, parsed)
		}
	}
	for name, want := range map[string]codec.Format{
		"BF16LE": codec.BF16, "half": codec.F16, "torch.float8_e4m3fn": codec.E4M3FN, "F8_E4M3": codec.E4M3FN,
		"fp32": codec.F32, ">f4": codec.F32.BigEndian(), "<i8": codec.I64, "i8": codec.I8, "|u1": codec.U8,
		"double": codec.F64, "float16be": codec.F16.BigEndian(), "u8be": codec.U8, "=f2": codec.F16.NativeEndian(),
		"s16le": codec.I16, "s24be": codec.I24.BigEndian(), "u24le": codec.U24, "s8": codec.I8, "f32be": codec.F32.BigEndian(),
		"FLOAT8E4M3FN": codec.E4M3FN, "FLOAT8E5M2FNUZ": codec.E5M2FNUZ, "FLOAT4E2M1": codec.E2M1, "INT4": codec.I4, "UINT4": codec.U4,
		"i4": codec.I4, "<i4": codec.I32, "bit": codec.Bit,
	} {
		got, err := codec.ParseFormat(name)
		require.NoError(t, err)
		assert.Equal(t, want, got, name)
	}
	for name, message := range map[string]string{
		"fp8": "e4m3fn, e4m3fnuz, e5m2 or e5m2fnuz", "E4M3": "e4m3fn or e4m3fnuz", "": "unknown", "|f4": "unknown", "be": "unknown",
		"torch.int4": "ambiguous", "byte": "ambiguous", "u1": "bit or u8", "<i3": "unknown",
	} {
		_, err := codec.ParseFormat(name)
		assert.ErrorContains(t, err, message, name)
	}
}

// Stored JSON and gob hold these numbers.
func TestFormatsKeepTheirNumbers(t *testing.T) {
	assert.Equal(t, []codec.Format{1, 17, 21, 22, 26, 34}, []codec.Format{codec.F64, codec.Bool, codec.E2M1, codec.I24, codec.Bit, codec.F32.BigEndian()})
}

func TestSizesAndPredicates(t *testing.T) {
	assert.Equal(t, []int{0, 0, 1, 2, 5, 27, math.MaxInt, math.MaxInt/8 + 1}, []int{
		codec.F32.BytesFor(-1), codec.Bit.BytesFor(0), codec.Bit.BytesFor(8), codec.Bit.BytesFor(9), codec.I4.BytesFor(9),
		codec.U24.BigEndian().BytesFor(9), codec.C128.BytesFor(math.MaxInt / 8), codec.Bit.BytesFor(math.MaxInt),
	})
	for f, want := range map[codec.Format][4]bool{
		codec.I24.BigEndian(): {true, true, false, true}, codec.U4: {true}, codec.Bit: {}, codec.Bool: {}, codec.E8M0: {},
		codec.E2M1: {false, true}, codec.C64: {false, true, true}, 0: {},
	} {
		assert.Equal(t, want, [4]bool{f.IsInteger(), f.IsSigned(), f.IsComplex(), f.IsBigEndian()}, f)
	}
	assert.Equal(t, codec.F64.BigEndian(), codec.C128.BigEndian().Part())
}

func TestErrorsWrapTheirSentinels(t *testing.T) {
	values := make([]float32, 4)
	b := codec.Bytes(values)
	c, err := codec.NewConverter(codec.F32, codec.F16)
	require.NoError(t, err)
	_, err = c.Convert(b, b[:8])
	require.ErrorIs(t, err, codec.ErrOverlap)
	_, err = c.Dequantize(b, make([]byte, 8), codec.Scales{Values: values[:1]})
	require.ErrorIs(t, err, codec.ErrOverlap)
	_, err = c.Convert(b[:7], b[8:12])
	require.ErrorIs(t, err, io.ErrShortBuffer)
}

func roundTrip[T codec.Element](t *testing.T, value T, f codec.Format, encoded ...byte) {
	t.Helper()
	assert.Equal(t, f.NativeEndian(), codec.FormatOf[T]())
	got, err := codec.Append([]byte{9}, []T{value}, f.BigEndian())
	require.NoError(t, err)
	assert.Equal(t, append([]byte{9}, encoded...), got)
	decoded := make([]T, 2)
	n, err := codec.Decode(decoded, encoded, f.BigEndian())
	require.NoError(t, err)
	assert.Equal(t, []T{value}, decoded[:n])
}

func TestEveryElementType(t *testing.T) {
	roundTrip(t, 1.0, codec.F64, 0x3f, 0xf0, 0, 0, 0, 0, 0, 0)
	roundTrip(t, float32(1), codec.F32, 0x3f, 0x80, 0, 0)
	roundTrip(t, codec.NewFloat16(1), codec.F16, 0x3c, 0)
	roundTrip(t, codec.NewBFloat16(1), codec.BF16, 0x3f, 0x80)
	roundTrip(t, codec.NewFloat8E4M3FN(1), codec.E4M3FN, 0x38)
	roundTrip(t, codec.NewFloat8E4M3FNUZ(1), codec.E4M3FNUZ, 0x40)
	roundTrip(t, codec.NewFloat8E5M2(1), codec.E5M2, 0x3c)
	roundTrip(t, codec.NewFloat8E5M2FNUZ(1), codec.E5M2FNUZ, 0x40)
	roundTrip(t, int8(-2), codec.I8, 0xfe)
	roundTrip(t, int16(-2), codec.I16, 0xff, 0xfe)
	roundTrip(t, int32(-2), codec.I32, 0xff, 0xff, 0xff, 0xfe)
	roundTrip(t, int64(2), codec.I64, 0, 0, 0, 0, 0, 0, 0, 2)
	roundTrip(t, uint8(2), codec.U8, 2)
	roundTrip(t, uint16(2), codec.U16, 0, 2)
	roundTrip(t, uint32(2), codec.U32, 0, 0, 0, 2)
	roundTrip(t, uint64(2), codec.U64, 0, 0, 0, 0, 0, 0, 0, 2)
	roundTrip(t, true, codec.Bool, 1)
	roundTrip(t, complex64(1+2i), codec.C64, 0x3f, 0x80, 0, 0, 0x40, 0, 0, 0)
	roundTrip(t, 1+2i, codec.C128, 0x3f, 0xf0, 0, 0, 0, 0, 0, 0, 0x40, 0, 0, 0, 0, 0, 0, 0)

	unsigned := make([]uint, 2)
	_, err := codec.Cast(unsigned, []int{-1, math.MaxInt})
	require.NoError(t, err)
	assert.Equal(t, []uint{0, math.MaxInt}, unsigned)
}

func TestSwapsInPlace(t *testing.T) {
	b := []byte{1, 2, 3, 4, 5, 6, 7, 8}
	for _, step := range []struct {
		swap func(dst, src []byte) (int, error)
		n    int
		want []byte
	}{
		{codec.Swap16, 4, []byte{2, 1, 4, 3, 6, 5, 8, 7}},
		{codec.Swap32, 2, []byte{3, 4, 1, 2, 7, 8, 5, 6}},
		{codec.Swap64, 1, []byte{6, 5, 8, 7, 2, 1, 4, 3}},
	} {
		n, err := step.swap(b, b)
		require.NoError(t, err)
		assert.Equal(t, step.n, n)
		assert.Equal(t, step.want, b)
	}
}

func TestBadCallsWriteNothing(t *testing.T) {
	b := bytes.Repeat([]byte{1, 2, 3}, 32)
	before := bytes.Clone(b)
	widen, err := codec.NewConverter(codec.F32, codec.F16)
	require.NoError(t, err)
	fails := func(message string) func(int, error) {
		return func(n int, err error) {
			t.Helper()
			assert.ErrorContains(t, err, message)
			assert.Zero(t, n)
			assert.Equal(t, before, b)
		}
	}
	fails("not a whole number")(widen.Convert(b[:32], b[32:35]))
	fails("has 7 bytes, but needs 8 for 2 elements of f32")(widen.Convert(b[:7], b[32:36]))
	fails("overlaps")(widen.Convert(b, b[:8]))
	fails("overlaps")(codec.Swap16(b[2:], b[:8]))
	fails("contradict")(codec.Encode(b, []float32{1}, codec.F16, codec.Strict, codec.Saturate))
	fails("Saturate and NoSaturate contradict")(codec.Encode(b, []float32{1}, codec.F16, codec.Saturate|codec.NoSaturate))
	fails("not an option")(codec.Encode(b, []float32{1}, codec.F16, 16))
	fails("complex")(codec.Encode(b, []complex64{1}, codec.F32))
	fails("only read")(codec.Encode(b, []float32{1}, codec.E8M0))
	for _, unset := range []*codec.Converter{nil, {}} {
		fails("NewConverter")(unset.Convert(b[:4], b[8:12]))
		fails("NewConverter")(unset.Dequantize(b[:4], b[8:12], codec.Scales{Values: []float32{1}}))
	}
	fails("not set up")(new(codec.Reader).Read(b))
	fails("not set up")(new(codec.Writer).Write(b))
	fails("not set up")(0, new(codec.Writer).Close())
	fails("not set up")(codec.NewReader(nil, widen).Read(b))
	fails("not set up")(codec.NewWriter(nil, widen).Write(b))
	known := map[codec.Format]bool{}
	for f := range codec.Formats() {
		known[f], known[f.BigEndian()] = true, true
	}
	for code := range 256 {
		if f := codec.Format(code); !known[f] {
			fails("not an element format")(codec.Encode(b, []float32{1}, f))
		}
	}
}

func TestAppendKeepsWhatCameBeforeARangeError(t *testing.T) {
	got, err := codec.Append([]byte{7}, []int32{1, 300, 2}, codec.U8, codec.Strict)
	assert.EqualError(t, err, "element 1 is 300, which u8 cannot hold")
	assert.Equal(t, []byte{7, 1}, got)
}

func TestCallsDoNotAllocate(t *testing.T) {
	c, err := codec.NewConverter(codec.BF16, codec.E4M3FN, codec.Strict)
	require.NoError(t, err)
	toCodes, err := codec.NewConverter(codec.I8, codec.F32)
	require.NoError(t, err)
	calls := func() {
		// These stay on the stack only if no call lets them escape.
		var floats [300]float32
		var halves [300]codec.Float16
		var in, out [600]byte
		var matrix [3 << 14]byte // enough for tables of the scales
		scales := codec.Scales{Values: []float32{2}}
		check := func(_ int, err error) {
			if err != nil {
				t.Error(err)
			}
		}
		check(codec.Decode(floats[:], in[:], codec.F16.BigEndian(), codec.Strict))
		check(codec.Encode(out[:], floats[:], codec.BF16))
		check(codec.Cast(halves[:], floats[:], codec.Saturate))
		check(codec.Swap64(out[:], in[:]))
		check(c.Convert(out[:], in[:300]))
		check(c.Dequantize(out[:], in[:300], scales))
		check(c.Dequantize(matrix[1<<14:], matrix[:1<<14], scales))
		check(c.Quantize(out[:], in[:300], scales))
		check(toCodes.Quantize(out[:], in[:], codec.Scales{Values: scales.Values, Zeros: scales.Values}))
		check(toCodes.Quantize(out[:], in[:], codec.Scales{Values: floats[:], Biases: floats[:], BlockColumns: 1}))
		_, err := codec.Append(out[:0], floats[:], codec.E5M2)
		check(0, err)
		_, err = codec.MaxAbs(in[:], codec.F16)
		check(0, err)
	}
	assert.Zero(t, testing.AllocsPerRun(10, calls))
}

func TestManyConversionsAllocateOnlyOnce(t *testing.T) {
	var formats []codec.Format
	for f := range codec.Formats() {
		if elementref.Allowed(f, codec.F32) {
			formats = append(formats, f, f.BigEndian())
		}
	}
	var buffer [64]byte
	var doubles [4]float64
	var shorts [4]int16
	var bytes [4]uint8
	calls := func() {
		for _, f := range formats {
			for _, option := range elementref.Options {
				_, err1 := codec.Encode(buffer[:], doubles[:], f, option)
				_, err2 := codec.Encode(buffer[:], shorts[:], f, option)
				_, err3 := codec.Encode(buffer[:], bytes[:], f, option)
				if err := errors.Join(err1, err2, err3); err != nil {
					t.Fatal(err)
				}
			}
		}
	}
	calls() // twice, with AllocsPerRun's own first round, since the cache may start afresh in one
	assert.Zero(t, testing.AllocsPerRun(3, calls))
}

package device_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/device"
	"github.com/bufcast/bufcast/device/internal/devicetest"
)

func TestScalesGiveTheConvertersBits(t *testing.T) {
	const n = 3<<19 + 6
	cpu := device.CPU{Limit: 3}
	grids := []codec.Scales{
		{Columns: 1024, BlockRows: 128, BlockColumns: 128},
		{Columns: 1002, BlockRows: 3, BlockColumns: 50, Offset: 78},
		{BlockColumns: 32},
	}
	if testing.Short() {
		grids = grids[1:2]
	}
	for _, s := range grids {
		s.Values = make([]float32, n/16)
		for i := range s.Values {
			s.Values[i] = float32(1+i%13) / 7
		}
		t.Run(fmt.Sprint(s.Columns), func(t *testing.T) {
			compare := func(c *codec.Converter, alone func(dst, src []byte, s codec.Scales) (int, error),
				spread func(context.Context, *codec.Converter, []byte, []byte, codec.Scales) (int, error),
			) {
				src := devicetest.Bytes(n * c.From().Bits() / 8)
				want, got := devicetest.Blank(4*n), devicetest.Blank(4*n)
				_, err := alone(want, src, s)
				require.NoError(t, err)
				count, err := spread(t.Context(), c, got, src, s)
				require.NoError(t, err)
				assert.Equal(t, n, count)
				devicetest.RequireSame(t, want, got)
			}
			widen, narrow := devicetest.Converter(t, codec.BF16, codec.E4M3FN), devicetest.Converter(t, codec.E2M1, codec.F32)
			compare(widen, widen.Dequantize, cpu.Dequantize)
			compare(narrow, narrow.Quantize, cpu.Quantize)
		})
	}
}

func TestStrictInPlaceStaysOnTheCallingGoroutine(t *testing.T) {
	const n, infinite, rejected = 1 << 20, 300_000, 700_001
	values := make([]float32, n)
	for i := range values {
		values[i] = 1
	}
	values[rejected] = 0x1p127
	cpu := device.CPU{Limit: 4, Executor: func(func()) { t.Error("a second worker was started") }}

	got := slices.Clone(values)
	toInts := devicetest.Converter(t, codec.I32, codec.FormatOf[float32](), codec.Strict)
	count, err := cpu.Convert(t.Context(), toInts, codec.Bytes(got), codec.Bytes(got))
	assert.Equal(t, &codec.RangeError{Index: rejected, Value: 0x1p127, To: codec.I32}, err)
	assert.Equal(t, rejected, count)
	devicetest.RequireSame(t, codec.Bytes(values[rejected:]), codec.Bytes(got[rejected:]))

	got = slices.Clone(values)
	got[infinite] = float32(math.Inf(1)) // which a float holds
	scale := devicetest.Converter(t, codec.F32, codec.FormatOf[float32](), codec.Strict)
	count, err = cpu.Dequantize(t.Context(), scale, codec.Bytes(got), codec.Bytes(got), codec.Scales{Values: []float32{1, 4}, BlockColumns: n / 2})
	assert.Equal(t, &codec.RangeError{Index: rejected, Value: 0x1p129, To: codec.F32}, err)
	assert.Equal(t, rejected, count)
	devicetest.RequireSame(t, codec.Bytes(values[rejected:]), codec.Bytes(got[rejected:]))
}

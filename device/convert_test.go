package device_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/device"
	"github.com/bufcast/bufcast/device/internal/devicetest"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/pixel"
)

func TestCPUGivesTheConvertersBits(t *testing.T) {
	devicetest.Suite(t, device.CPU{Limit: 4}, 4<<20)
}

func TestMinimumPowerGivesTheConvertersBits(t *testing.T) {
	if testing.Short() {
		t.Skip("it differs only in having one worker")
	}
	devicetest.Suite(t, device.CPU{Preference: device.MinimumPower}, 4<<20)
}

func TestOutputsLargeEnoughToStream(t *testing.T) {
	cpu := device.CPU{Limit: 3}
	devicetest.CompareElements(t, cpu, devicetest.Converter(t, codec.F64, codec.E4M3FN), devicetest.Bytes(engine.StreamBytes/8+3))
	widen := devicetest.PixelConverter(t, pixel.RGBAFloat32, pixel.RGBAUnorm8, pixel.FlipY)
	devicetest.CompareImages(t, cpu, widen, devicetest.Shape{Width: 1001, Height: engine.StreamBytes / 16000, Depth: 1, RowPadding: 3})
}

func TestStrictFindsHalfABytesPosition(t *testing.T) {
	c := devicetest.Converter(t, codec.U8, codec.E2M1, codec.Strict)
	src := make([]byte, 2<<20)
	src[1<<20+1] = 0xa2 // 1 and then −1
	assert.Equal(t, 2<<20+3, devicetest.CompareElements(t, device.CPU{Limit: 4}, c, src))
}

func TestOnlyLargeCallsLeaveTheCallingGoroutine(t *testing.T) {
	started := 0
	cpu := device.CPU{Limit: 2, Executor: func(work func()) { started++; work() }}
	c, swap := devicetest.Converter(t, codec.F16, codec.BF16), devicetest.PixelConverter(t, pixel.BGRAUnorm8, pixel.RGBAUnorm8)
	large := make([]byte, 8<<20)
	dst, src := pixel.Image{Pix: large, Format: swap.To(), Width: 64, Height: 64}, pixel.Image{Pix: large, Format: swap.From(), Width: 64, Height: 64}
	ctx := t.Context()
	assert.Zero(t, testing.AllocsPerRun(3, func() {
		_, err := cpu.Convert(ctx, c, large, large[:1<<16])
		require.NoError(t, err)
		require.NoError(t, cpu.ConvertImage(ctx, swap, dst, src))
	}))
	assert.Zero(t, started)

	_, err := cpu.Convert(ctx, c, large, large)
	require.NoError(t, err)
	dst.Height, src.Height = 1<<15, 1<<15
	require.NoError(t, cpu.ConvertImage(ctx, swap, dst, src))
	assert.Equal(t, 2, started)
}

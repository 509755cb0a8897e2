package opencl

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/device"
	"github.com/bufcast/bufcast/device/internal/devicetest"
	"github.com/bufcast/bufcast/pixel"
)

func TestDevicesAreDescribed(t *testing.T) {
	d := open(t).Info()
	assert.NotEmpty(t, d.Name)
	assert.NotEmpty(t, d.Platform)
	assert.Contains(t, d.Version, "OpenCL")
	assert.Positive(t, d.ComputeUnits)
	assert.Positive(t, d.MaxBuffer)
	assert.GreaterOrEqual(t, d.Memory, d.MaxBuffer)
}

func TestNoKindStandsInForAnother(t *testing.T) {
	all := []Info{{Name: "a", Kind: CPU}, {Name: "b", Kind: IntegratedGPU}, {Name: "c", Kind: DiscreteGPU}}
	for want, kinds := range map[string][]Kind{"b": {DiscreteGPU, IntegratedGPU}, "c": {DiscreteGPU}} {
		d, err := first(all, kinds...)
		require.NoError(t, err)
		assert.Equal(t, want, d.Name)
	}
	_, err := first(all[:2], DiscreteGPU)
	assert.ErrorIs(t, err, ErrNoDevice)
	assert.ErrorContains(t, err, `no discrete GPU among ["a" (CPU) "b" (integrated GPU)]`)
	_, err = Open(all[0])
	assert.ErrorIs(t, err, ErrNoDevice)
}

func TestOpenGivesTheKindAskedFor(t *testing.T) {
	open(t)
	for p, want := range map[device.Preference]Kind{device.HighPerformance: DiscreteGPU, device.MinimumPower: IntegratedGPU} {
		q, err := OpenPreferred(p)
		if err != nil {
			assert.ErrorContains(t, err, "there is no "+string(want))
			continue
		}
		assert.Equal(t, want, q.Info().Kind)
		assert.NoError(t, q.Close())
	}
}

func TestWhatCannotBeExactIsRefusedByName(t *testing.T) {
	q := open(t)
	refuses := func(to, from pixel.Format, message string) {
		shape := devicetest.Shape{Width: 2, Height: 2, Depth: 1}
		dst := shape.Image(to, devicetest.Blank)
		err := q.ConvertImage(t.Context(), devicetest.PixelConverter(t, to, from), dst, shape.Image(from, devicetest.Bytes))
		assert.ErrorIs(t, err, ErrInexact)
		assert.ErrorContains(t, err, message)
		assert.Equal(t, devicetest.Blank(len(dst.Pix)), dst.Pix)
	}
	q.info.Subnormals, q.info.ExactDivision = true, false
	refuses(pixel.RGBAFloat32, pixel.RGBAFloat32.Premultiplied(), "correctly rounded division, which step divideAlpha")
	q.info.Subnormals = false
	refuses(pixel.LuminanceFloat32, pixel.RGBFloat32, "subnormal floats, which step luma")

	d := q.Info()
	d.lacks = []string{"little-endian memory"}
	_, err := Open(d)
	assert.ErrorIs(t, err, ErrInexact)
	assert.ErrorContains(t, err, "little-endian memory")
}

func TestOpenPreferredRefusesAnUnknownPreference(t *testing.T) {
	_, err := OpenPreferred(7)
	assert.ErrorContains(t, err, "not a preference")
}

func TestKindsAreReadByName(t *testing.T) {
	var k Kind
	require.NoError(t, k.UnmarshalText([]byte("Discrete GPU")))
	assert.Equal(t, DiscreteGPU, k)
	assert.ErrorContains(t, k.UnmarshalText([]byte("GPU")), "choose from")
}

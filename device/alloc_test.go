package device_test

import (
	"bytes"
	"math"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/device"
)

func TestAllocIsAlignedAndZero(t *testing.T) {
	for size, alignment := range map[int]uintptr{1: 64, 1000: 64, 2<<20 + 1: 2 << 20} {
		b, err := device.Alloc(size)
		require.NoError(t, err)
		assert.Equal(t, size, bytes.Count(b, []byte{0}))
		assert.Equal(t, size, cap(b))
		assert.Zero(t, reflect.ValueOf(b).Pointer()%alignment)
	}
	for _, size := range []int{-1, math.MaxInt} {
		_, err := device.Alloc(size)
		assert.ErrorContains(t, err, "holds 0 to")
	}
}

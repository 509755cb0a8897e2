package codec_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/testkit/elementref"
)

type scalar interface {
	codec.Element
	~uint8 | ~uint16
	Float32() float32
	IsNaN() bool
	IsInf() bool
	IsSubnormal() bool
	Signbit() bool
	String() string
}

func checkScalar[T scalar](t *testing.T, construct func(float32) T, smallestNormal float64) {
	f := codec.FormatOf[T]().LittleEndian()
	for code := uint64(0); code < 1<<f.Bits(); code += uint64(1 + 30*(f.Size()-1)) {
		x, want := T(code), elementref.Read(f, code).Float()
		require.Equal(t, fmt.Sprint(float32(want)), x.String())
		require.Equal(t,
			[]bool{math.IsNaN(want), math.IsInf(want, 0), want != 0 && math.Abs(want) < smallestNormal, code>>(f.Bits()-1) == 1},
			[]bool{x.IsNaN(), x.IsInf(), x.IsSubnormal(), x.Signbit()}, "%v %#x", f, code)
	}
	for _, code := range probes(f, codec.F32, rand.New(rand.NewPCG(5, 6)), 50) {
		v := math.Float32frombits(uint32(code))
		var want [1]T
		_, err := codec.Cast(want[:], []float32{v})
		require.NoError(t, err)
		require.Equal(t, want[0], construct(v), "%v of %v", f, v)
	}
}

func TestScalars(t *testing.T) {
	checkScalar(t, codec.NewFloat16, 0x1p-14)
	checkScalar(t, codec.NewBFloat16, 0x1p-126)
	checkScalar(t, codec.NewFloat8E4M3FN, 0x1p-6)
	checkScalar(t, codec.NewFloat8E4M3FNUZ, 0x1p-7)
	checkScalar(t, codec.NewFloat8E5M2, 0x1p-14)
	checkScalar(t, codec.NewFloat8E5M2FNUZ, 0x1p-15)
	assert.True(t, codec.NewFloat16(1e9).IsInf())
	assert.True(t, codec.NewBFloat16(float32(math.Inf(-1))).IsInf())
}

func TestScalarsPrintAsNumbers(t *testing.T) {
	x := codec.NewFloat16(-1.5)
	assert.Equal(t, `-1.5 -1.5 "-1.5"   -1.500 be00 0xbe00 [-1.5]`,
		fmt.Sprintf("%v %s %q %8.3f %x %#v %v", x, x, x, x, x, x, []codec.Float16{x}))
}

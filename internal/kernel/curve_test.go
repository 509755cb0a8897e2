package kernel

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCurveKernelsFollowTheFormula(t *testing.T) {
	for name, c := range map[string]struct {
		op      Op
		formula func(float64) float64
	}{"to linear": {CurveToLinear(), srgbDecode}, "from linear": {LinearToCurve(), srgbEncode}} {
		at := func(x float32) float64 {
			var lane [4]byte
			putFloat(lane[:], 0, x)
			c.op.Run(0, &Call{Operand: [MaxOperands][]byte{lane[:], lane[:]}})
			return float64(getFloat(lane[:], 0))
		}
		var worst float64
		for bits := math.Float32bits(1e-4); bits < math.Float32bits(1); bits += 1009 {
			x := math.Float32frombits(bits)
			worst = max(worst, math.Abs(at(x)/c.formula(float64(x))-1))
		}
		t.Logf("%s: relative error %.2g", name, worst)
		assert.Less(t, worst, 0x1p-19, name)
		assert.Equal(t, []float64{0, 1, 1, -at(0.5), 0}, []float64{at(0), at(1), at(7), at(-0.5), at(float32(math.NaN()))}, name)
	}
}

func srgbEncode(x float64) float64 {
	if x <= 0.0031308 {
		return x * 12.92
	}
	return 1.055*math.Pow(x, 1/2.4) - 0.055
}

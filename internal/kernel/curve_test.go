package kernel

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCurveKernelsFollowTheFormula(t *testing.T) {
	for name, c := range map[string]struct {
		kernel  func(dst, src []byte, _ *none)
		formula func(float64) float64
	}{"to linear": {curveToLinearGo, srgbDecode}, "from linear": {linearToCurveGo, srgbEncode}} {
		at := func(x float32) float64 {
			var lane [4]byte
			putFloat(lane[:], 0, x)
			c.kernel(lane[:], lane[:], nil)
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

package kernels

import v "github.com/bufcast/bufcast/codec/asm/gen/vector"

// ordinaryToBFloats rounds floats that are neither NaN nor subnormal, and keeps their order.
func ordinaryToBFloats(a, b v.Vec) v.Vec {
	if a.Program().Target.BFloats {
		return a.ToBFloats(b)
	}
	return inOrder(roundToUpperHalves(a, b))
}

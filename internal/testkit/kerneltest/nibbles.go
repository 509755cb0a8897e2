package kerneltest

import "github.com/bufcast/bufcast/internal/kernel"

// Nibbles returns the cases of packed weights.
func Nibbles() []Case { return casesOf(nibbles) }

func nibbles(all *cases) {
	const group = kernel.GroupBits
	for _, size := range []int{kernel.NibbleGroupSize, kernel.LongNibbleGroupSize} {
		for i, float := range []kernel.FloatLayout{kernel.Float, kernel.Half, kernel.BFloat, kernel.BFloat} {
			all.op(kernel.DequantizeNibbles(float, squaredLevels(), i%2 == 0, size), 4*size/kernel.GroupSize, group, group, group).Repair = makeTermsFinite
		}
	}
	all.op(kernel.ZipNibbles([8]byte{0, 4, 1, 5, 2, 6, 3, 7}), 32, 32)
}

func squaredLevels() (levels [16]float32) {
	for code := range levels {
		levels[code] = float32(code*code-49) / 9
	}
	return levels
}

package kerneltest

import "github.com/bufcast/bufcast/internal/kernel"

func colourBytes(all *cases) {
	all.op(kernel.LumaOfBytes(3, 2, 1), 32)
	for i, from := range [][4]int{{1, 2, 3, 0}, {0, 1, 2, 3}} {
		all.op(kernel.MultiplyAlphaBytes(from, 3*i), 32)
		all.op(kernel.DivideAlphaBytes(from, 3*i), 32)
	}
}

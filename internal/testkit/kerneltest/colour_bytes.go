package kerneltest

import "github.com/bufcast/bufcast/codec/asm"

func colourBytes(all *cases) {
	all.op(asm.LumaOfBytes(3, 2, 1), 32)
	for i, from := range [][4]int{{1, 2, 3, 0}, {0, 1, 2, 3}} {
		all.op(asm.MultiplyAlphaBytes(from, 3*i), 32)
		all.op(asm.DivideAlphaBytes(from, 3*i), 32)
	}
}

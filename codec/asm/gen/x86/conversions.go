package x86

import (
	"bytes"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/bufcast/bufcast/codec/asm/gen/vector"
)

// conversions are the opcodes between integers and floats of one width.
var conversions = map[vector.Op]string{
	"ToFloat": "VCVTDQ2PS", "RoundToInt": "VCVTPS2DQ", "TruncateToInt": "VCVTTPS2DQ",
	"ToDouble": "VCVTQQ2PD", "RoundToLong": "VCVTPD2QQ", "TruncateToLong": "VCVTTPD2QQ",
}

// lowerHalves picks the even half-lanes of a and b. AVX2 can do that only with words.
// It packs narrower ones, after it has cleared what would saturate.
func (f *function) lowerHalves(laneBits int, a, b reg.Register) reg.Register {
	const evenWords operand.U8 = 0x88
	size := laneBits / 16 // bytes of a half
	switch {
	case f.wide():
		evens := make([]byte, f.width)
		for i := range f.width / size {
			evens[i*size] = byte(2 * i)
		}
		return f.emitInto(f.clone(f.constant(f.data.add(evens))), "VPERMI2"+widthLetters[laneBits/2], b, a)
	case laneBits == 64:
		return f.collect(f.emit("VSHUFPS", evenWords, b, a), 2)
	}
	lane := append(bytes.Repeat([]byte{0xff}, size), make([]byte, size)...)
	mask := f.constant(f.data.add(bytes.Repeat(lane, 8/len(lane))))
	pack := "VPACKUS" + widthLetters[laneBits] + widthLetters[laneBits/2]
	return f.collect(f.emit(pack, f.emit("VPAND", mask, b), f.emit("VPAND", mask, a)), 2)
}

package kerneltest

import (
	"encoding/binary"

	"github.com/bufcast/bufcast/internal/kernel"
)

// FP4 returns the cases of quantizing in short groups.
func FP4() []Case { return casesOf(fp4) }

func fp4(all *cases) {
	all.op(kernel.Float8Below(1.7), 32)
	all.op(kernel.SearchScale(), 8*kernel.SearchedGroup, 8)
	all.op(kernel.ScaleOfCode(1, 6, 127, 31.7), 8)
	for _, float := range []kernel.FloatLayout{kernel.Float, kernel.BFloat} {
		all.op(kernel.LargestOfFour(float.Bits()), 128)
		all.op(kernel.DivideToE4M3(float), float.Bits(), kernel.GroupBits).Repair = makeQuotientsPlain
		c := all.op(kernel.DivideToE2M1(float), float.Bits(), kernel.GroupBits)
		c.Plan.Packs, c.Repair = true, makeQuotientsPlain
	}
}

// makeQuotientsPlain leaves no NaN. The scales lie near 1, and half of them are powers of two, which leave ties.
func makeQuotientsPlain(sources [][]byte) {
	RemoveNaNs(sources[0])
	for at := 0; at < len(sources[1]); at += 4 {
		scale := binary.LittleEndian.Uint32(sources[1][at:])&0x81ffffff | 0x3e000000
		if scale&1 == 0 {
			scale &^= 1<<23 - 1
		}
		binary.LittleEndian.PutUint32(sources[1][at:], scale)
	}
}

package kerneltest

import (
	"encoding/binary"
	"math"

	"github.com/bufcast/bufcast/internal/kernel"
)

func quantizers(all *cases) {
	for _, kind := range []kernel.Terms{kernel.FloatForGroup, kernel.FloatForEach, kernel.DoubleForEach} {
		term := kind.Bits()
		all.op(kernel.Dequantize(kind), max(term, 32), term, term, term)
		all.op(kernel.Quantize(kind, false, false), max(term, 32), term, term, term)
		all.op(kernel.Quantize(kind, true, true), max(term, 32), term, term, term)
	}
	const group = kernel.GroupBits
	for i, float := range []kernel.FloatLayout{kernel.Float, kernel.Half, kernel.BFloat} {
		for _, integer := range []kernel.Integer{{Bits: 4, Signed: i == 0}, {Bits: 8}, {Bits: 8, Signed: true}, {Bits: 16, Signed: i == 1}} {
			all.op(kernel.DequantizeSmallInt(float, integer, false), integer.Bits, group, group, group).Repair = makeTermsFinite
			all.op(kernel.DequantizeSmallInt(float, integer, true), integer.Bits, group, group, group).Repair = makeTermsPlain(integer, 1<<31)
			if integer.Bits < 8 {
				continue
			}
			all.op(kernel.QuantizeToSmallInt(integer, float, false), float.Bits(), group, group, group)
			hints := kernel.QuantizeHints(integer, float)
			all.op(kernel.QuantizeToSmallInt(integer, float, true), float.Bits(), group, group, group).Repair = func(sources [][]byte) {
				makeTermsPlain(integer, 0)(sources)
				hints.RunAlone(0, &kernel.Call{Operand: [kernel.MaxOperands][]byte{sources[3], sources[1], sources[2]}})
			}
			all.op(hints, 32, 32).Repair = func(sources [][]byte) {
				makeTermsPlain(integer, 0)([][]byte{nil, sources[0], sources[1], make([]byte, len(sources[0]))})
			}
		}
	}
}

// makeTermsPlain takes the bits of the bias that changes nothing. Scales are near 1.
func makeTermsPlain(integer kernel.Integer, bias uint32) func([][]byte) {
	const blockBytes = kernel.BlockLanes * kernel.GroupBits / 8
	return func(sources [][]byte) {
		var scale, zero uint32
		for at := 0; at < len(sources[1]); at += 4 {
			if at%blockBytes == 0 {
				scale = binary.LittleEndian.Uint32(sources[1][at:])&0x87ffffff | 0x38000000
				if scale&0xe00 == 0 {
					scale |= kernel.UnluckyScale
				}
				zero = math.Float32bits(float32(integer.Min() + int64(binary.LittleEndian.Uint32(sources[2][at:])%(1<<integer.Bits+1))))
			}
			for i, term := range []uint32{scale, zero, bias} {
				binary.LittleEndian.PutUint32(sources[1+i][at:], term)
			}
		}
	}
}

func makeTermsFinite(sources [][]byte) {
	for _, terms := range sources[1:] {
		RemoveNaNs(terms)
	}
}

package kerneltest

import "github.com/bufcast/bufcast/internal/kernel"

func quantizers(all *cases) {
	for _, kind := range []kernel.Terms{kernel.FloatForGroup, kernel.FloatForEach, kernel.DoubleForEach} {
		term := kind.Bits()
		all.op(kernel.Dequantize(kind), max(term, 32), term, term, term)
		all.op(kernel.Quantize(kind, false, false), max(term, 32), term, term, term)
		all.op(kernel.Quantize(kind, true, true), max(term, 32), term, term, term)
	}
	const group = kernel.GroupBits
	for i, float := range []kernel.FloatLayout{kernel.Float, kernel.Half, kernel.BFloat} {
		for _, integer := range []kernel.Integer{{Bits: 8, Signed: i != 1}, {Bits: 16, Signed: i == 1}} {
			all.op(kernel.DequantizeSmallInt(float, integer), integer.Bits, group, group, group).Repair = makeTermsFinite
			all.op(kernel.QuantizeToSmallInt(integer, float), float.Bits(), group, group, group)
		}
	}
	all.op(kernel.QuantizeToSmallInt(kernel.Integer{Bits: 4, Signed: true}, kernel.Float), 32, group, group, group)
}

func makeTermsFinite(sources [][]byte) {
	for _, terms := range sources[1:] {
		RemoveNaNs(terms)
	}
}

package kerneltest

import (
	"encoding/binary"

	"github.com/bufcast/bufcast/internal/kernel"
)

func integerCasts(all *cases) {
	for _, signed := range []bool{false, true} {
		for bits := 8; bits <= 64; bits *= 2 {
			integer := kernel.Integer{Bits: bits, Signed: signed}
			for to := 8; to <= 64 && signed; to *= 2 {
				all.op(kernel.ClampInteger(kernel.Integer{Bits: to, Signed: to < bits}, integer), bits)
			}
			for _, float := range []kernel.FloatLayout{kernel.Half, kernel.BFloat, kernel.Float, kernel.Double} {
				// Only ints and longs have a loop for each kind of sign.
				if bits == 32 || bits < 32 && signed || bits == 64 && float == kernel.Double {
					all.op(kernel.IntegerToFloat(float, integer), bits)
				}
				if bits <= 32 || float.Bits() >= 32 {
					all.op(kernel.FloatToInteger(integer, float, !signed), float.Bits())
				}
			}
		}
		// Above, signed integers were truncated and unsigned ones rounded.
		all.op(kernel.FloatToInteger(kernel.Integer{Bits: 32, Signed: signed}, kernel.Float, signed), 32)
		for _, float := range []kernel.FloatLayout{kernel.Float, kernel.Double} {
			all.op(kernel.FloatToInteger(kernel.Integer{Bits: 64, Signed: signed}, float, signed), float.Bits())
		}
		all.op(kernel.LongToFloat(signed, signed), 64)
		all.op(kernel.LongToFloat(signed, !signed), 64).Repair = shortenMostLongs
	}
}

// shortenMostLongs leaves few longs that a double cannot hold, so that the speculation
// that there is none is mostly right.
func shortenMostLongs(sources [][]byte) {
	for at := 0; at+8 <= len(sources[0]); at += 8 {
		if x := binary.LittleEndian.Uint64(sources[0][at:]); x%251 != 7 {
			binary.LittleEndian.PutUint64(sources[0][at:], x>>11)
		}
	}
}

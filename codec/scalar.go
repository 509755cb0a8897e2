package codec

import (
	"fmt"
	"math"
	"strings"

	"github.com/bufcast/bufcast/internal/kernel"
)

// float8Params lets the scalar types share the portable kernels' arithmetic.
var float8Params = func() (all [E5M2FNUZ + 1]struct {
	widen  kernel.Float8Decoder
	narrow kernel.Float8Encoder
}) {
	for f := E4M3FN; f <= E5M2FNUZ; f++ {
		all[f].widen = kernel.NewFloat8Decoder(kernel.BFloat, f.layout())
		all[f].narrow = kernel.NewFloat8Encoder(f.layout(), kernel.BFloat, !f.layout().HasInf())
	}
	return all
}()

func widenFloat8(f Format, code uint8) float32 {
	return BFloat16(float8Params[f].widen.Widen(code)).Float32()
}

func narrowToFloat8(f Format, v float32) uint8 {
	return float8Params[f].narrow.Narrow(kernel.OddBFloat(math.Float32bits(v)))
}

func isSubnormal(f Format, code uint16) bool {
	magnitude := uint64(code) & (f.layout().Sign() - 1)
	return magnitude != 0 && magnitude>>f.layout().MantissaBits == 0
}

func printScalar(s fmt.State, verb rune, number float32, bits uint16) {
	switch {
	case strings.ContainsRune("boxXd", verb) || verb == 'v' && s.Flag('#'):
		fmt.Fprintf(s, fmt.FormatString(s, verb), bits)
	case verb == 's' || verb == 'q':
		fmt.Fprintf(s, fmt.FormatString(s, verb), fmt.Sprint(number))
	default:
		fmt.Fprintf(s, fmt.FormatString(s, verb), number)
	}
}

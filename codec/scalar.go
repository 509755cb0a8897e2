package codec

import (
	"fmt"
	"math"
	"strings"

	"github.com/bufcast/bufcast/internal/kernel"
)

// The scalar float8 types share the portable kernels' arithmetic.
var float8Values, float8Encoders = func() (values [E5M2FNUZ + 1][256]float32, encoders [E5M2FNUZ + 1]kernel.Float8Encoder) {
	for f := E4M3FN; f <= E5M2FNUZ; f++ {
		decoder := kernel.NewFloat8Decoder(kernel.BFloat, f.layout())
		for code := range values[f] {
			values[f][code] = BFloat16(decoder.Widen(byte(code))).Float32()
		}
		encoders[f] = kernel.NewFloat8Encoder(f.layout(), kernel.BFloat, !f.layout().HasInf())
	}
	return values, encoders
}()

func widenFloat8(f Format, code uint8) float32 { return float8Values[f][code] }

func narrowToFloat8(f Format, v float32) uint8 {
	return float8Encoders[f].Narrow(kernel.OddBFloat(math.Float32bits(v)))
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

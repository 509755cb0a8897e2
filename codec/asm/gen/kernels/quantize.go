package kernels

import (
	v "github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/internal/kernel"
)

// The operands that follow the elements.
const scales, zeros, biases = second, third, third + 1

func init() {
	for name, kind := range map[string]kernel.Terms{"Groups": kernel.FloatForGroup, "Floats": kernel.FloatForEach, "Doubles": kernel.DoubleForEach} {
		lane := v.F32
		if kind == kernel.DoubleForEach {
			lane = v.F64
		}
		definePlain("dequantize"+name, func(p *v.Program) {
			x := p.Load(src, lane)
			p.Store(dst, settleNaN(dequantize(x, kind), x))
		})
		define("quantize"+name, func(p *v.Program, k *kernel.QuantizeParams) { quantize(p.Load(src, lane), k, kind) })
	}
}

// term loads the terms of an operand that belong to x.
func term(x v.Vec, operand int, kind kernel.Terms) v.Vec {
	p := x.Program()
	if kind == kernel.FloatForGroup {
		return p.LoadGroup(operand)
	}
	p.InCache(operand)
	return p.Load(operand, x.Lane())
}

func dequantize(x v.Vec, kind kernel.Terms) v.Vec {
	return x.Sub(term(x, zeros, kind)).Mul(term(x, scales, kind)).Add(term(x, biases, kind))
}

// quotient divides, since a product with the reciprocal would move some ties.
func quotient(x v.Vec, kind kernel.Terms) v.Vec {
	return x.Sub(term(x, biases, kind)).Div(term(x, scales, kind))
}

// quantize always rounds, and lets the masks of its parameters choose.
func quantize(x v.Vec, k *kernel.QuantizeParams, kind kernel.Terms) {
	q := quotient(x, kind)
	q = q.AndNot(q.IsNaN().Keep(v.Param(&k.DropsNaN)))
	q = q.XorMasked(q.Xor(q.Round()), v.Param(&k.Rounds))
	x.Program().Store(dst, settleNaN(q.Add(term(x, zeros, kind)), x))
}

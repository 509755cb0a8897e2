package kernels

import (
	v "github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/internal/kernel"
)

func init() { define("quantizeChannel", quantizeChannel) }

// quantizeChannel clamps before it adds the zero point, so the low byte of each
// sum is the code, whether that is signed or not.
func quantizeChannel(p *v.Program, k *kernel.QuantizeChannelParams) {
	p.Store(dst, narrow(8, func() v.Vec {
		x := p.Load(src, v.F32).Div(v.Param(&k.Scale))
		return clampTo(x.IsNaN().Drop(x), &k.Quotients).RoundToInt().Add(v.Param(&k.Zero)).And(v.Lit(0xff))
	}))
}

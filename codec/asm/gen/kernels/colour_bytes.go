package kernels

import (
	v "github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/internal/kernel"
)

func init() {
	define("lumaOfBytes", lumaOfBytes)
	define("multiplyAlphaBytes", multiplyAlphaBytes)
	define("divideAlphaBytes", divideAlphaBytes)
}

// lumaOfBytes weights two pairs of 16-bit lanes: red with blue, and green alone.
func lumaOfBytes(p *v.Program, k *kernel.LumaParams) {
	p.Store(dst, narrow(8, func() v.Vec {
		bytes := p.Load(src, v.I16)
		redBlue := bytes.Shuffle(v.Param(&k.RedBlue)).MulAddPairs(p.Vec(v.U32, v.Lit(3735<<16|9798)))
		green := bytes.Shuffle(v.Param(&k.Green)).MulAddPairs(p.Vec(v.U32, v.Lit(19235)))
		return redBlue.Add(green).Add(v.Lit(1 << 14)).Shr(15)
	}))
}

// multiplyAlphaBytes works on the even bytes and the odd ones in 16-bit lanes.
// Alpha's own factor is 255. With t = c·a + 128, c·a/255 rounds to t·257/65536.
func multiplyAlphaBytes(p *v.Program, k *kernel.MultiplyAlphaParams) {
	bytes := p.Load(src, v.U16)
	pair := func(i int) v.Vec {
		factor := bytes.Shuffle(v.Param(&k.Alpha)).Or(v.Param(&k.Opaque[i]))
		return bytes.Shuffle(v.Param(&k.Bytes[i])).Mul(factor).Add(v.Lit(128)).MulHigh(v.Lit(257))
	}
	p.Store(dst, pair(0).Or(pair(1).Shl(8)))
}

// divideAlphaBytes divides once for each pixel.
func divideAlphaBytes(p *v.Program, k *kernel.DivideAlphaParams) {
	bytes := p.Load(src, v.U32)
	alpha := bytes.Shuffle(v.Param(&k.Alpha))
	scale := alpha.Equal(v.Lit(0)).Drop(p.Vec(v.F32, v.Float(255)).Div(alpha.ToFloat())).As(v.F32)
	colour := func(i int) v.Vec {
		return bytes.Shuffle(v.Param(&k.Colours[i])).ToFloat().Mul(scale).RoundToInt().Min(v.Lit(255))
	}
	p.Store(dst, colour(0).Or(colour(1).Shl(8)).Or(colour(2).Shl(16)).Or(alpha.Shl(24)).Shuffle(v.Param(&k.Order)))
}

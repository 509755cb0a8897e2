package kernels

import (
	v "github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/internal/kernel"
)

func init() {
	define("srgbFieldToFloat", func(p *v.Program, k *kernel.FieldReader) { p.Store(dst, read256(readField(p, k), "srgbToLinear")) })
	define("floatToSRGBField", floatToSRGBField)
}

// read256 reads a Go array of 256 words. Eight permutes and the choice among
// them take less time than one gather.
func read256(index v.Vec, array string) v.Vec {
	if !index.Program().Target.Permutes {
		return index.Gather(array)
	}
	var parts []v.Vec
	for first := 0; first < 256; first += 32 {
		parts = append(parts, index.Pick(v.Array(array, first)))
	}
	for bit := v.Lit(32); len(parts) > 1; bit *= 2 {
		isSet := index.HasBits(bit)
		for i := range len(parts) / 2 {
			parts[i] = isSet.Select(parts[2*i+1], parts[2*i])
		}
		parts = parts[:len(parts)/2]
	}
	return parts[0]
}

// floatToSRGBField looks up the upper half of the float. At most one step of
// the curve lies under an entry, and adding the lower half carries there.
//
// With permutes, it follows a chord of the curve, which gives the code or the one
// below, and compares with the float at which that code ends.
func floatToSRGBField(p *v.Program, k *kernel.FieldWriter) {
	const first, last = v.Lit(114 << 23), v.Lit(127<<23 - 1)
	x := p.Load(src, v.F32).Max(first).Min(last)
	if !p.Target.Permutes {
		bits := x.As(v.U32).Sub(first)
		writeField(p, k, bits.Shr(16).Gather("linearToSRGB").Add(bits.And(v.Lit(0xffff))).Shr(16))
		return
	}
	chord := x.Add(v.Float(1.0 / 128)).As(v.U32).Shr(21)
	code := x.MulAdd(chord.Pick(v.Array("srgbChordSlopes", 0)), chord.Pick(v.Array("srgbChordOffsets", 0))).TruncateToInt()
	writeField(p, k, code.Sub(x.AtLeast(read256(code, "srgbCodeEnds")).Ones()))
}

package kernels

import (
	v "github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/internal/kernel"
)

func init() {
	define("scaleLevels", scaleLevels)
	define("dequantizeListedToFloat", func(p *v.Program, k *kernel.ListedParams) {
		dequantizeListed(p, k, func(a, b v.Vec) { p.Store(dst, a, b) })
	})
	define("dequantizeListedToHalf", func(p *v.Program, k *kernel.ListedParams) {
		dequantizeListed(p, k, func(a, b v.Vec) { p.Store(dst, a.ToHalves(b)) })
	})
	define("dequantizeListedToBFloat", func(p *v.Program, k *kernel.ListedParams) {
		dequantizeListed(p, k, func(a, b v.Vec) { p.Store(dst, ordinaryToBFloats(a, b)) })
	})
}

// dequantizeListed stays with bytes for as long as it can: it looks up the bytes of the scales,
// subtracts the zero points, and only then zips both to words.
func dequantizeListed(p *v.Program, k *kernel.ListedParams, storeTwo func(a, b v.Vec)) {
	const groups, table = second, third
	p.InCache(groups)
	index := p.Load(groups, v.U8).Deal(4)
	var planes []v.Vec
	if p.Target.Permutes && !p.Uses(v.Param(&k.Many)) {
		for start := 0; start < kernel.ListedTableBytes; start += kernel.MaxListedGroups {
			few := p.LoadVectorAt(table, start, v.U8)
			planes = append(planes, index.Pick(few, few))
		}
	} else {
		planes = lookUpPlanes(index, table, 3)
	}
	pairs := p.LoadWide(src, 8, v.U16)
	codes := pairs.Or(pairs.Shl(4)).And(v.Lit(0x0f0f)).As(v.U8).Deal(4)
	differences := codes.Sub(planes[0].And(v.Lit(15)))
	lowest := planes[0].And(v.Lit(0xf0))
	scales := zipQuads([4]v.Vec{differences.Like(v.Lit(0)), lowest, planes[1], planes[2]})
	value := func(i int) v.Vec {
		onTop := v.Lanes(v.U32, func(lane int) int { return (4*i+lane%4)<<24 | 0x808080 })
		return differences.Shuffle(onTop).ToFloat().Mul(scales[i].As(v.F32))
	}
	storeTwo(value(0), value(1))
	storeTwo(value(2), value(3))
}

// scaleLevels looks up the four bytes of each level, and zips them.
func scaleLevels(p *v.Program, k *kernel.OffsetParams) {
	const table, scale = second, third
	for _, level := range zipQuads([4]v.Vec(lookUpPlanes(p.Load(src, v.U8).Deal(4), table, 4))) {
		p.Store(dst, level.As(v.F32).Mul(p.LoadWordAt(scale, 0, v.F32)).Add(v.Param(&k.Offset)))
	}
}

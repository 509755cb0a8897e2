package kernels

import (
	v "github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/internal/kernel"
)

func init() {
	define("packPlanes", packPlanes)
	define("unpackRows", func(p *v.Program, k *kernel.PackedParams) { p.Store(2, unpackRows(p, k, 3).Collect(2)) })
	define("unpackPlanarRows", func(p *v.Program, k *kernel.PackedParams) {
		a, b := unpackRows(p, k, 4).Collect(2).As(v.U16), unpackRows(p, k, 4).Collect(2).As(v.U16)
		p.Store(2, a.And(v.Lit(0xff)).PackUnsigned(b.And(v.Lit(0xff))).Collect(2))
		p.Store(3, a.Shr(8).PackUnsigned(b.Shr(8)).Collect(2))
	})
}

// packPlanes widens both chroma into one vector of pairs, and zips those with pairs of luma.
func packPlanes(p *v.Program, k *kernel.PackedParams) {
	pairs := p.LoadWide(second, 8, v.U16).Or(p.LoadWide(third, 8, v.U16).Shl(8))
	for _, pixels := range p.Load(src, v.U16).Deal(2).Zip(pairs.Deal(2)) {
		p.Store(dst, pixels.Shuffle(v.Param(&k.Order)))
	}
}

// unpackRows sorts each segment into luma and chroma. It stores the luma of two rows,
// and returns the mean of their chroma, which is still to be collected.
func unpackRows(p *v.Program, k *kernel.PackedParams, top int) v.Vec {
	p.OnlyMoves()
	var chroma [2]v.Vec
	for row := range chroma {
		a, b := p.Load(top+row, v.U64).Shuffle(v.Param(&k.Order)), p.Load(top+row, v.U64).Shuffle(v.Param(&k.Order))
		p.Store(row, a.ZipLow(b).Collect(2))
		chroma[row] = a.ZipHigh(b).As(v.U8)
	}
	return chroma[0].Average(chroma[1])
}

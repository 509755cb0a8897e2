package kernels

import (
	v "github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/internal/kernel"
)

func init() {
	define("encodePacked", func(p *v.Program, k *kernel.EncodeParams) {
		luma, chroma := encodeRows(p, k, src)
		for _, pixels := range luma[0].Zip(chroma) {
			p.Store(dst, pixels.Shuffle(v.Param(&k.Order)).Collect(2))
		}
	})
	define("encodeOneRow", func(p *v.Program, k *kernel.EncodeParams) { p.Store(1, encodeLuma(p, k, 2)) })
	define("encodeTwoRows", func(p *v.Program, k *kernel.EncodeParams) { p.Store(2, encodeLuma(p, k, 3, 4)) })
	define("encodePlanarRows", func(p *v.Program, k *kernel.EncodeParams) {
		next := func() v.Vec { return encodeLuma(p, k, 4, 5).Shuffle(v.Param(&k.Order)).As(v.U64) }
		a, b := next(), next()
		p.Store(2, a.ZipLow(b).Collect(2))
		p.Store(3, a.ZipHigh(b).Collect(2))
	})
	define("encodeFullChroma", encodeFullChroma)
	define("encodeGray", func(p *v.Program, k *kernel.EncodeParams) {
		next := func() v.Vec { return lumaOfGray(k, grayOf(k, p.Load(src, v.U64), p.Load(src, v.U64))) }
		p.Store(dst, next().PackUnsigned(next()).Collect(4))
	})
}

// encodeLuma stores the luma of each row and returns their chroma, in order.
func encodeLuma(p *v.Program, k *kernel.EncodeParams, rows ...int) v.Vec {
	luma, chroma := encodeRows(p, k, rows...)
	for i, y := range luma {
		p.Store(i, y.Collect(4))
	}
	return chroma.Collect(4)
}

// grayOf gets 15-bit weights from byte multiplies: small factors set the ratio of
// two neighbouring bytes, and a word scales their sum. That gives the gray of two
// vectors of pixels, in 32nds of a code.
func grayOf(k *kernel.EncodeParams, a, b v.Vec) v.Vec {
	weigh := func(pixels v.Vec) v.Vec {
		return pixels.MulAddBytes(v.Param(&k.Ratio)).MulAddPairs(v.Param(&k.Share)).Shr(16)
	}
	return weigh(a).PackSigned(weigh(b))
}

func lumaOfGray(k *kernel.EncodeParams, gray v.Vec) v.Vec {
	return gray.As(v.U16).Add(v.Param(&k.Offset)).MulHigh(v.Param(&k.Scale))
}

// encodeRows takes chroma as red and blue less gray, as it is defined.
func encodeRows(p *v.Program, k *kernel.EncodeParams, rows ...int) (luma []v.Vec, chroma v.Vec) {
	swapWords := v.Bytes{2, 3, 0, 1, 6, 7, 4, 5, 10, 11, 8, 9, 14, 15, 12, 13}
	lumaWords := make([][2]v.Vec, len(rows))
	var chromaWords [2]v.Vec
	for half := range 2 {
		var grays, colours v.Vec
		for r, row := range rows {
			a, b := p.Load(row, v.U64), p.Load(row, v.U64)
			gray := grayOf(k, a, b)
			colour := a.Shuffle(v.Param(&k.Colours)).ZipLow(b.Shuffle(v.Param(&k.Colours))).MulAddBytes(v.Lit(32))
			lumaWords[r][half] = lumaOfGray(k, gray)
			if r > 0 {
				gray, colour = gray.Add(grays), colour.Add(colours)
			}
			grays, colours = gray, colour
		}
		difference := colours.Sub(grays).Sub(grays.Shuffle(swapWords))
		chromaWords[half] = difference.MulHigh(v.Param(&k.Chroma)).MulRound(v.Lit(1024 / len(rows)))
	}
	for _, words := range lumaWords {
		luma = append(luma, words[0].PackUnsigned(words[1]))
	}
	return luma, chromaWords[0].PackSigned(chromaWords[1]).Xor(v.Lit(0x80)).As(v.U8)
}

// encodeFullChroma doubles the difference of one pixel, to round as encodeRows does.
func encodeFullChroma(p *v.Program, k *kernel.EncodeParams) {
	var luma [2]v.Vec
	var chroma [2][2]v.Vec
	for half := range 2 {
		a, b := p.Load(3, v.U64), p.Load(3, v.U64)
		gray := grayOf(k, a, b)
		luma[half] = lumaOfGray(k, gray)
		a, b, gray = a.Shuffle(v.Param(&k.Colours)), b.Shuffle(v.Param(&k.Colours)), gray.Add(gray)
		for i, colour := range [2]v.Vec{a.ZipLow(b), a.ZipHigh(b)} {
			chroma[i][half] = colour.As(v.I16).Shl(6).Sub(gray).MulHigh(v.Param(&k.EachChroma[i])).MulRound(v.Lit(1024))
		}
	}
	p.Store(0, luma[0].PackUnsigned(luma[1]).Collect(4))
	for i, words := range chroma {
		p.Store(1+i, words[0].PackSigned(words[1]).Xor(v.Lit(0x80)).Collect(4))
	}
}

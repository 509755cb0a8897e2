package kernels

import (
	v "github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/internal/kernel"
)

func init() {
	for _, r := range kernel.Recodings() {
		define(r.String(), func(p *v.Program, k *kernel.RecodeParams) { recoder{p, k, r}.body() })
	}
}

// recoder writes the body of a kernel that holds a vector of floats for each channel.
type recoder struct {
	p *v.Program
	k *kernel.RecodeParams
	kernel.Recoding
}

func (r recoder) body() {
	switch r.To {
	case kernel.LumaByte, kernel.LumaShort:
		r.p.Store(dst, narrow(r.To.Bits(), r.luma))
	case kernel.UnormShort:
		r.p.Store(dst, narrow(16, r.word))
	case kernel.UnormWord:
		r.p.Store(dst, r.word())
	default:
		r.storeLongs()
	}
}

// channels reads the channels that are written.
func (r recoder) channels() []v.Vec {
	count := 3
	if !r.To.IsLuma() && r.p.Uses(v.Param(&r.k.LastBits)) {
		count = 4
	}
	switch r.From {
	case kernel.UnormShort:
		return r.unorms(r.p.LoadWide(src, 16, v.U32), count)
	case kernel.UnormWord:
		return r.unorms(r.p.Load(src, v.U32), count)
	case kernel.FloatPlanes:
		planes := make([]v.Vec, count)
		for i := range planes {
			planes[i] = r.p.Load(src+i, v.F32)
		}
		return planes
	}
	return r.longs()[:count]
}

// unorms masks each field where it lies, into the mantissa of its bias.
func (r recoder) unorms(words v.Vec, count int) (channels []v.Vec) {
	for i := range count {
		field, from := words, &r.k.From[i]
		if r.From == kernel.UnormWord {
			field = words.Shuffle(v.Param(&from.Bytes))
		}
		channels = append(channels, unbias(words.Like(v.Param(&from.Bias)).OrMasked(field, v.Param(&from.Mask)), from))
	}
	return channels
}

// unbias divides by the largest code in one operation: c/(2^n − 1) is x + x/(2^n − 1) for x = c/2^n.
func unbias(biased v.Vec, from *kernel.UnormReader) v.Vec {
	x := biased.As(v.F32).Sub(v.Param(&from.Bias))
	return x.MulAdd(v.Param(&from.Reciprocal), x)
}

// longs sorts two vectors of pixels into two that hold two channels each, and widens those.
func (r recoder) longs() (channels []v.Vec) {
	sorted := func() v.Vec { return r.p.Load(src, v.U32).Shuffle(v.Param(&r.k.Sort)) }
	for _, pair := range sorted().Zip(sorted()) {
		if r.From == kernel.HalfLong {
			channels = append(channels, pair.Collect(4).FromHalves()...)
			continue
		}
		const upperHalfOfBias = v.Lit((127 + 23 - 16) << 7)
		for _, biased := range pair.As(v.U16).Zip(upperHalfOfBias) {
			channels = append(channels, unbias(biased.Collect(2), &r.k.From[len(channels)]))
		}
	}
	return channels
}

// code rounds a channel to unorm. What was read from unorm needs no clamping.
func (r recoder) code(x v.Vec, scale v.Arg) v.Vec {
	if !r.From.IsUnorm() {
		x = x.Max(v.Float(0)).As(v.I32).Min(v.Float(1)).As(v.F32)
	}
	return x.Mul(scale).RoundToInt()
}

// luma looks for grays only where it must. The weights move a gray too little to change
// its code, unless that is the 16-bit code of 10 to 15 bits, or of a float.
func (r recoder) luma() v.Vec {
	c := r.channels()
	y := weighColours(c[0], c[1], c[2])
	if !r.From.IsUnorm() || r.From == kernel.UnormWord && r.To == kernel.LumaShort && r.p.Uses(v.Param(&r.k.KeepsGray)) {
		y = isGray(c[0], c[1], c[2]).Select(c[1], y).As(v.F32)
	}
	return r.code(y, v.Float(int(1)<<r.To.Bits()-1))
}

func (r recoder) word() v.Vec {
	word := r.p.Vec(v.I32, v.Param(&r.k.Fill[0]))
	for i, x := range r.channels() {
		field := r.code(x, v.Param(&r.k.To[i].Scale))
		if i > 0 {
			field = field.ShlBy(&r.k.To[i].Shift)
		}
		word = word.Or(field)
	}
	return word
}

// storeLongs makes a vector of words from each two channels, and interleaves those.
func (r recoder) storeLongs() {
	c := append(r.channels(), r.p.Vec(v.F32, v.Float(0)))
	word := func(i int) v.Vec {
		first, second := 2*i, 2*i+1
		shorts := r.code(c[first], v.Param(&r.k.To[first].Scale)).PackUnsigned(r.code(c[second], v.Param(&r.k.To[second].Scale)))
		if r.To == kernel.HalfLong {
			shorts = c[first].ToHalves(c[second]).Deal(2)
		}
		return shorts.Shuffle(v.Param(&r.k.Mix)).As(v.U32).Or(v.Param(&r.k.Fill[i])).Deal(2)
	}
	r.p.Store(dst, word(0).Zip(word(1))...)
}

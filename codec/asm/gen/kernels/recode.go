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
	case kernel.FloatTriple:
		storeChannels(r.p, r.values())
	default:
		r.storeLongs()
	}
}

// channels reads the channels that are written. Those of unorm come too large: see values.
func (r recoder) channels() []v.Vec {
	count := 3
	if r.HasFourth() && r.p.Uses(v.Param(&r.k.LastBits)) {
		count = 4
	}
	switch r.From {
	case kernel.UnormShort:
		return r.unorms(r.p.LoadWide(src, 16, v.U32), count)
	case kernel.UnormWord:
		return r.unorms(r.p.Load(src, v.U32), count)
	case kernel.FloatTriple:
		return loadChannels(r.p, src, v.F32, 3)
	case kernel.FloatPlanes:
		planes := make([]v.Vec, count)
		for i := range planes {
			planes[i] = r.p.Load(src+i, v.F32)
		}
		return planes
	}
	return r.longs()[:count]
}

// unorms masks each field where it lies.
func (r recoder) unorms(words v.Vec, count int) (channels []v.Vec) {
	for i := range count {
		field, from := words, &r.k.From[i]
		if r.From == kernel.UnormWord {
			field = words.Shuffle(v.Param(&from.Bytes))
		}
		channels = append(channels, divideByLargest(field.And(v.Param(&from.Mask)), from))
	}
	return channels
}

// divideByLargest takes one operation, since 2^n·c/(2^n − 1) is c + c/(2^n − 1). The power
// of two goes with the next product.
func divideByLargest(field v.Vec, from *kernel.UnormReader) v.Vec {
	c := field.ToFloat()
	return c.MulAdd(v.Param(&from.Reciprocal), c)
}

// longs sorts two vectors of pixels into two that hold two channels each, and widens those.
func (r recoder) longs() (channels []v.Vec) {
	sorted := func() v.Vec { return r.p.Load(src, v.U32).Shuffle(v.Param(&r.k.Sort)) }
	for _, pair := range sorted().Zip(sorted()) {
		if r.From == kernel.HalfLong {
			channels = append(channels, pair.Collect(4).FromHalves()...)
			continue
		}
		for _, field := range pair.As(v.U16).Zip(v.Lit(0)) {
			channels = append(channels, divideByLargest(field.Collect(2), &r.k.From[len(channels)]))
		}
	}
	return channels
}

// values is channels at their true scale.
func (r recoder) values() []v.Vec {
	c := r.channels()
	for i := 0; i < len(c) && r.From.IsUnorm(); i++ {
		c[i] = c[i].Mul(v.Param(&r.k.From[i].Unit))
	}
	return c
}

// codes rounds each channel to unorm.
func (r recoder) codes() []v.Vec {
	c := r.channels()
	for i := range c {
		if r.From.IsUnorm() {
			c[i] = c[i].Mul(v.Param(&r.k.From[i].Factor)).RoundToInt()
		} else {
			c[i] = clampToUnit(c[i]).Mul(v.Param(&r.k.To[i].Scale)).RoundToInt()
		}
	}
	return c
}

// luma looks for grays only where it must. The weights move a gray too little to change
// its code, unless that is the 16-bit code of 10 to 15 bits, or of a float.
func (r recoder) luma() v.Vec {
	var y v.Vec
	if !r.From.IsUnorm() || r.From == kernel.UnormWord && r.To == kernel.LumaShort && r.p.Uses(v.Param(&r.k.KeepsGray)) {
		c := r.values()
		y = isGray(c[0], c[1], c[2]).Select(c[1], weighColours(c[0], c[1], c[2])).As(v.F32)
	} else {
		c := r.channels()
		weighted := func(i int) v.Vec { return c[i].Mul(v.Param(&r.k.From[i].Factor)) }
		y = weighted(0).Add(weighted(1)).Add(weighted(2))
	}
	if !r.From.IsUnorm() {
		y = clampToUnit(y)
	}
	return y.Mul(v.Float(int(1)<<r.To.Bits() - 1)).RoundToInt()
}

func (r recoder) word() v.Vec {
	word := r.p.Vec(v.I32, v.Param(&r.k.Fill[0]))
	for i, field := range r.codes() {
		if i > 0 || r.From == kernel.FloatTriple { // else the first field is the lowest
			field = field.ShlBy(&r.k.To[i].Shift)
		}
		word = word.Or(field)
	}
	return word
}

// storeLongs makes a vector of words from each two channels, and interleaves those.
func (r recoder) storeLongs() {
	read, pack := r.codes, v.Vec.PackUnsigned
	if r.To == kernel.HalfLong {
		read, pack = r.values, func(a, b v.Vec) v.Vec { return a.ToHalves(b).Deal(2) }
	}
	c := append(read(), r.p.Vec(v.F32, v.Float(0)))
	word := func(i int) v.Vec {
		return pack(c[2*i], c[2*i+1]).Shuffle(v.Param(&r.k.Mix)).As(v.U32).Or(v.Param(&r.k.Fill[i])).Deal(2)
	}
	r.p.Store(dst, word(0).Zip(word(1))...)
}

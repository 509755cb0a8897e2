package kernels

import (
	"fmt"

	v "github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/internal/kernel"
)

func init() {
	define("expandNibbles", expandNibbles)
	definePlain("packNibbles", packNibbles)
	definePlain("expandBits", expandBits)
	definePlain("packBits", packBits)
	for bits := 8; bits <= 64; bits *= 2 {
		define(fmt.Sprint("inRun", bits), func(p *v.Program, k *kernel.InRunParams) { inRun(p, k, bits) })
	}
}

// expandNibbles looks both halves of each byte up in a table of sixteen.
func expandNibbles(p *v.Program, k *kernel.NibbleParams) {
	x, table := p.Load(src, v.U8).Deal(2), p.Vec(v.U8, v.Param(&k.Codes))
	high := x.As(v.U16).Shr(4).As(v.U8)
	p.Store(dst, table.Shuffle(x.And(v.Lit(15))).Zip(table.Shuffle(high.And(v.Lit(15))))...)
}

// packNibbles moves each top bit down into its nibble, and then the second
// byte of each pair down beside the first.
func packNibbles(p *v.Program) {
	next := func() v.Vec {
		x := p.Load(src, v.U16)
		nibbles := x.And(v.Lit(0x0f0f)).Or(x.Shr(4).And(v.Lit(0x0808)))
		return nibbles.Or(nibbles.Shr(4)).And(v.Lit(0xff))
	}
	p.Store(dst, next().PackUnsigned(next()).Collect(2))
}

// expandBits repeats each byte eight times, and keeps another bit of each copy.
func expandBits(p *v.Program) {
	x := p.LoadWide(src, 8, v.U32).Deal(2).As(v.U8)
	for half := range 2 {
		var repeat, keep v.Bytes
		for i := range repeat {
			repeat[i], keep[i] = byte(8*half+i/8*4), 0x80>>(i%8)
		}
		p.Store(dst, x.Shuffle(repeat).And(keep).Min(v.Lit(1)))
	}
}

// packBits joins neighbours three times over, with a product that shifts the
// first of each pair above the second.
func packBits(p *v.Program) {
	join := func(bits int, a, b v.Vec) v.Vec {
		factors := a.As(v.U16).Like(v.Lit(0x100 | 1<<bits))
		return a.MulAddBytes(factors).PackUnsigned(b.MulAddBytes(factors))
	}
	ones := func() v.Vec { return p.Load(src, v.U8).And(v.Lit(1)) }
	twos := func() v.Vec { return join(1, ones(), ones()) }
	fours := func() v.Vec { return join(2, twos(), twos()).Collect(4) }
	p.Store(dst, join(4, fours(), fours()).Collect(2))
}

// inRun moves the run to the bottom of the signed numbers, and compares once.
func inRun(p *v.Program, k *kernel.InRunParams, bits int) {
	x := p.Load(src, signed(bits))
	p.Store(dst, x.Like(v.Param(&k.Count)).Greater(x.Sub(v.Param(&k.First))).Keep(v.Lit(1)))
}

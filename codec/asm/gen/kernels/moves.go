package kernels

import (
	"fmt"

	v "github.com/bufcast/bufcast/codec/asm/gen/vector"
)

func moves() []v.Kernel {
	all := []v.Kernel{
		kernel("copyBytes", 8, func(p *v.Program) { p.Store(dst, p.Load(src, v.U8)) }),
		kernel("expandNibbles", 16, expandNibbles),
		kernel("packNibbles", 8, packNibbles),
	}
	for _, ratio := range [][2]int{{4, 4}, {1, 4}, {2, 4}, {3, 4}, {4, 1}, {4, 2}, {4, 3}, {3, 3}} {
		in, out := ratio[0], ratio[1]
		all = append(all, kernel(fmt.Sprintf("shuffle%dto%d", in, out), 8*out, func(p *v.Program) { shuffle(p, in, out) }))
	}
	for ways := 2; ways <= 4; ways++ {
		for bits := 8; bits <= 32; bits *= 2 {
			all = append(all,
				kernel(fmt.Sprintf("split%dx%d", ways, bits), bits, func(p *v.Program) { split(p, ways, bits) }),
				kernel(fmt.Sprintf("merge%dx%d", ways, bits), ways*bits, func(p *v.Program) { merge(p, ways, bits) }))
		}
	}
	return all
}

// shuffle turns each unit of 4·in bytes into one of 4·out. Every unit gets a
// segment to itself, so one byte shuffle does the work whatever the sizes.
// Small units share a load, and each table picks another of them.
func shuffle(p *v.Program, in, out int) {
	var loaded, units []v.Vec
	for i := range 4 {
		table := v.Table(0)
		switch {
		case in == 4:
			loaded = []v.Vec{p.Load(src, v.U8)}
		case in == 3 && i == 0:
			loaded = p.LoadTwelves(src)
		case in == 3:
			loaded = loaded[1:]
		case i%(4/in) == 0:
			loaded = []v.Vec{p.Load(src, v.U8).Deal(4 / in)}
		default:
			table = v.Table(i % (4 / in))
		}
		units = append(units, loaded[0].Shuffle(table).Or(v.Table(4)))
	}
	switch out {
	case 4:
		p.Store(dst, units...)
	case 3:
		p.StoreTwelves(dst, units)
	case 2:
		p.Store(dst, units[0].As(v.U64).ZipLow(units[1]).Collect(2), units[2].As(v.U64).ZipLow(units[3]).Collect(2))
	case 1:
		p.Store(dst, units[0].As(v.U32).ZipLow(units[1]).As(v.U64).ZipLow(units[2].As(v.U32).ZipLow(units[3])).Collect(4))
	}
}

func split(p *v.Program, ways, bits int) {
	for i, channel := range p.LoadInterleaved(ways, unsigned(bits), ways) {
		p.Store(i, channel)
	}
}

func merge(p *v.Program, ways, bits int) {
	channels := make([]v.Vec, ways)
	for i := range channels {
		channels[i] = p.Load(src+i, unsigned(bits))
	}
	p.StoreInterleaved(dst, channels)
}

// expandNibbles looks both halves of each byte up in a table of sixteen.
func expandNibbles(p *v.Program) {
	x, table := p.Load(src, v.U8).Deal(2), p.Vec(v.U8, v.Table(0))
	high := x.As(v.U16).Shr(4).As(v.U8)
	p.Store(dst, table.Shuffle(x.And(v.Lit(15))).Zip(table.Shuffle(high.And(v.Lit(15))))...)
}

// packNibbles moves each sign down beside its three bits, and then the second
// byte of each pair down beside the first.
func packNibbles(p *v.Program) {
	next := func() v.Vec {
		x := p.Load(src, v.U16)
		nibbles := x.And(v.Lit(0x0707)).Or(x.Shr(4).And(v.Lit(0x0808)))
		return nibbles.Or(nibbles.Shr(4)).And(v.Lit(0xff))
	}
	p.Store(dst, next().PackUnsigned(next()).Collect(2))
}

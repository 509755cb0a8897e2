package kernels

import (
	"fmt"

	v "github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/internal/kernel"
)

func init() {
	definePlain("copyBytes", func(p *v.Program) { p.Store(dst, p.Load(src, v.U8)) })
	for _, ratio := range [][2]int{{4, 4}, {1, 4}, {2, 4}, {3, 4}, {4, 1}, {4, 2}, {4, 3}, {3, 3}} {
		in, out := ratio[0], ratio[1]
		define(fmt.Sprintf("shuffle%dto%d", in, out), func(p *v.Program, k *kernel.ShuffleParams) { shuffle(p, k, in, out) })
	}
	for ways := 2; ways <= 4; ways++ {
		for bits := 8; bits <= 32; bits *= 2 {
			definePlain(fmt.Sprintf("split%dx%d", ways, bits), func(p *v.Program) { split(p, ways, bits) })
			definePlain(fmt.Sprintf("merge%dx%d", ways, bits), func(p *v.Program) { merge(p, ways, bits) })
		}
	}
}

// shuffle turns each unit of 4·in bytes into one of 4·out. Every unit gets a
// segment to itself, so one byte shuffle does the work whatever the sizes.
// Small units share a load, and each table picks another of them.
func shuffle(p *v.Program, k *kernel.ShuffleParams, in, out int) {
	var loaded, units []v.Vec
	for i := range 4 {
		table := v.Param(&k.Units[0])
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
			table = v.Param(&k.Units[i%(4/in)])
		}
		units = append(units, loaded[0].Shuffle(table).Or(v.Param(&k.Fill)))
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
	for i, channel := range loadChannels(p, ways, unsigned(bits), ways) {
		p.Store(i, channel)
	}
}

func merge(p *v.Program, ways, bits int) {
	channels := make([]v.Vec, ways)
	for i := range channels {
		channels[i] = p.Load(src+i, unsigned(bits))
	}
	storeChannels(p, channels)
}

// storeChannels is StoreInterleaved, with a shorter way for three channels.
func storeChannels(p *v.Program, channels []v.Vec) {
	if len(channels) != 3 || !p.Target.Permutes {
		p.StoreInterleaved(dst, channels)
		return
	}
	count := 512 / channels[0].Lane().Bits
	for first := 0; first < 3*count; first += count {
		p.Store(dst, pickOfThree(channels, func(i int) int { return (first+i)%3*count + (first+i)/3 }))
	}
}

// loadChannels is the same for LoadInterleaved.
func loadChannels(p *v.Program, operand int, lane v.Lane, ways int) (channels []v.Vec) {
	if ways != 3 || !p.Target.Permutes {
		return p.LoadInterleaved(operand, lane, ways)
	}
	mixed := []v.Vec{p.Load(operand, lane), p.Load(operand, lane), p.Load(operand, lane)}
	for c := range mixed {
		channels = append(channels, pickOfThree(mixed, func(i int) int { return 3*i + c }))
	}
	return channels
}

// pickOfThree returns the vector whose lane i is lane at(i) of three that lie end to end.
// Two permutes for each vector are fewer than the shuffles within segments would be.
func pickOfThree(from []v.Vec, at func(i int) int) v.Vec {
	lane := from[0].Lane()
	count := 512 / lane.Bits
	ofTwo := from[0].Like(v.Lanes(lane, at)).Pick(from[0], from[1])
	return ofTwo.Like(v.Lanes(lane, func(i int) int {
		if at(i) < 2*count {
			return i
		}
		return at(i) - count
	})).Pick(ofTwo, from[2])
}

package kernel

import (
	"fmt"
	"math"
)

// How many codes may share their terms in [DequantizeNibbles].
const (
	NibbleGroupSize     = 2 * GroupSize
	LongNibbleGroupSize = 4 * GroupSize
)

// NibbleLevelParams are for [DequantizeNibbles].
type NibbleLevelParams struct {
	Levels        [64]byte // sixteen floats
	Planes        [4]Table // the same, as their lowest bytes and so on
	First, Second uint64   // how far to shift a byte for each of its codes
	Factors       Splat    // of two 16-bit lanes, which shift their upper byte likewise
}

// ZipParams are for [ZipNibbles].
type ZipParams struct{ Order Table }

// DequantizeNibbles looks both halves of each byte up in levels, does [Dequantize]
// and rounds to a float of 16 or 32 bits. Levels and terms must be finite, and so
// must the difference of a level and a zero point. Its lane is the byte or the two bytes
// of which [GroupSize] make a group.
func DequantizeNibbles(to FloatLayout, levels [16]float32, highFirst bool, groupSize int) Op {
	p := NibbleLevelParams{First: 4 * uint64(bit(highFirst)), Second: 4 * uint64(bit(!highFirst))}
	p.Factors.setLane(0, 256>>p.First)
	p.Factors.setLane(1, 256>>p.Second)
	for code, level := range levels {
		putFloat(p.Levels[:], code, level)
		for plane := range p.Planes {
			p.Planes[plane][code] = p.Levels[4*code+plane]
		}
	}
	return dequantizeNibbles[to][groupSize].with(p)
}

var dequantizeNibbles = map[FloatLayout]map[int]declared[NibbleLevelParams]{
	Float:  declareNibbles("Float", Float, func(x uint32) uint32 { return x }),
	Half:   declareNibbles("Half", Half, NarrowToHalf),
	BFloat: declareNibbles("BFloat", BFloat, NarrowToBFloat),
}

// declareNibbles returns a kernel for each size of a group.
func declareNibbles[T uint16 | uint32](name string, to FloatLayout, narrow func(uint32) T) map[int]declared[NibbleLevelParams] {
	kernels := map[int]declared[NibbleLevelParams]{}
	for _, size := range []int{NibbleGroupSize, LongNibbleGroupSize} {
		inLane, groupBytes := size/GroupSize, size/2
		portable := func(c *Call, p *NibbleLevelParams) {
			dst, src := c.Operand[0], c.Operand[1]
			for group := range len(src) / groupBytes {
				var results [16]T
				t := floatTerms(c, group)
				for code := range results {
					results[code] = narrow(math.Float32bits(t.dequantize(getFloat(p.Levels[:], code))))
				}
				for i := group * groupBytes; i < (group+1)*groupBytes; i++ {
					put(dst, 2*i, results[src[i]>>(p.First&7)&15])
					put(dst, 2*i+1, results[src[i]>>(p.Second&7)&15])
				}
			}
		}
		kernels[size] = declareTerms(fmt.Sprint("dequantize", size, "NibblesTo", name), inLane*to.Bits(), inLane*4, FloatForGroup, portable)
	}
	return kernels
}

// ZipNibbles makes eight bytes of a word of each input. Byte i holds nibble order[i]
// of the first word in its low half, and that of the second in its high half.
func ZipNibbles(order [8]byte) Op {
	var p ZipParams
	for i := range p.Order {
		p.Order[i] = order[i%8] + byte(i&8)
	}
	return zipNibbles.with(p)
}

var zipNibbles = declareBinary("zipNibbles", 64, 32, 32, func(dst, low, high []byte, p *ZipParams) {
	for i := range len(low) / 4 {
		a, b, zipped := get32(low, i), get32(high, i), (*[8]byte)(dst[8*i:])
		for j := range zipped {
			shift := p.Order[j] & 7 * 4
			zipped[j] = byte(a>>shift&15 | b>>shift<<4)
		}
	}
})

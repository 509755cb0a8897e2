package kernels

import (
	"math"
	"sort"

	v "github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/internal/kernel"
)

var srgbToLinear, linearToSRGB = kernel.SRGBTables()

func init() {
	define("srgbFieldToFloat", func(p *v.Program, k *kernel.FieldReader) { p.Store(dst, read256(readField(p, k), srgbToLinear)) })
	define("floatToSRGBField", floatToSRGBField)
}

// read256 reads a table of 256 words. Eight permutes and the choice among
// them take less time than one gather.
func read256(index v.Vec, table []uint32) v.Vec {
	if !index.Program().Target.Permutes {
		return index.Gather(table)
	}
	var parts []v.Vec
	for first := 0; first < 256; first += 32 {
		parts = append(parts, index.Pick(v.Words(table[first:])))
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
		writeField(p, k, bits.Shr(16).Gather(linearToSRGB).Add(bits.And(v.Lit(0xffff))).Shr(16))
		return
	}
	slopes, offsets := srgbChords()
	ends := make([]uint32, 256)
	for code := range ends {
		// The first float with a higher code. For the last code, that is 1.
		ends[code] = uint32(first) + uint32(sort.Search(int(last-first+1), func(i int) bool { return (int(linearToSRGB[i>>16])+i&0xffff)>>16 > code }))
	}
	chord := x.Add(v.Float(chordShift)).As(v.U32).Shr(21)
	code := x.MulAdd(chord.Pick(v.Words(slopes)), chord.Pick(v.Words(offsets))).TruncateToInt()
	writeField(p, k, code.Sub(x.AtLeast(read256(code, ends)).Ones()))
}

// Adding chordShift to a float leaves the index of its chord in bits 21 to 25.
const chordShift = 1.0 / 128

// srgbChords returns 32 lines that lie less than half a code below the curve.
func srgbChords() (slopes, offsets []uint32) {
	point := func(chord uint32) (x, code float64) {
		x = float64(math.Float32frombits(math.Float32bits(chordShift)+chord<<21)) - chordShift
		if x <= 0.0031308 {
			return x, 255 * 12.92 * x
		}
		return x, 255 * (1.055*math.Pow(x, 1/2.4) - 0.055)
	}
	for chord := range uint32(32) {
		x0, y0 := point(chord)
		x1, y1 := point(chord + 1)
		slope := (y1 - y0) / (x1 - x0)
		slopes, offsets = append(slopes, math.Float32bits(float32(slope))), append(offsets, math.Float32bits(float32(y0-slope*x0)))
	}
	return slopes, offsets
}

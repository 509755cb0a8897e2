package kernel

// PackGrayParams are for [PackGray].
type PackGrayParams struct {
	Largest [3]Splat  // code of each field
	Shift   [3]uint64 // of each field
	Fill    Splat
}

// maxGrayBits is the widest field whose code a product of floats always rounds as the exact one.
const maxGrayBits = 6

var packGray = map[int]declared[PackGrayParams]{
	8:  declareUnary("packGray8", 16, 8, packGrayGo[uint8]),
	16: declareUnary("packGray16", 16, 16, packGrayGo[uint16]),
}

// PackGray writes a unorm of 8 or 16 bits into three unorm fields of a short, with
// the bits of fill. It reports false if it cannot be exact.
func PackGray(bits int, fields [3]Field, fill uint16) (Op, bool) {
	p := PackGrayParams{Fill: splat(16, uint64(fill))}
	for i, f := range fields {
		if f.Bits > maxGrayBits {
			return Op{}, false
		}
		p.Largest[i], p.Shift[i] = splat(16, f.Max()), uint64(f.Shift)
	}
	return packGray[bits].with(p), true
}

func packGrayGo[T uint8 | uint16](dst, src []byte, p *PackGrayParams) {
	field := func(gray float32, i int) uint16 {
		return uint16(toUnorm(gray, float32(uint16(p.Largest[i])))) << (p.Shift[i] & 15)
	}
	for i := range len(dst) / 2 {
		gray := float32(get[T](src, i)) / float32(^T(0))
		put16(dst, i, field(gray, 0)|field(gray, 1)|field(gray, 2)|uint16(p.Fill))
	}
}

package kernel

// BackgroundParams are for [OverBackground].
type BackgroundParams struct {
	Alpha  Table
	Colour [2]Splat // the background's even bytes and its odd ones, in 16-bit lanes
	Whole  Splat    // 255 in each such lane if colour is premultiplied
}

// OverBackground lays pixels of four unorm8 bytes, with alpha last, over an opaque
// colour: c·a + background·(1 − a), exactly rounded and saturated. Premultiplied
// colour counts in full. The last byte of the result means nothing.
func OverBackground(background [3]uint8, premultiplied bool) Op {
	p := BackgroundParams{Alpha: pickPair(3, 3)}
	for i, code := range background {
		p.Colour[i%2].setLane(i/2, uint64(code))
	}
	if premultiplied {
		p.Whole = splat(16, 255)
	}
	return overBackground.with(p)
}

var overBackground = declareUnary("overBackground", 32, 32, func(dst, src []byte, p *BackgroundParams) {
	for at := 0; at < len(dst); at += 4 {
		pixel := [4]byte(src[at:])
		weight, rest := uint32(pixel[3]|byte(p.Whole)), uint32(255-pixel[3])
		for i, code := range pixel {
			background := uint32(byte(p.Colour[i%2] >> (16 * (i / 2))))
			dst[at+i] = byte(min((uint32(code)*weight+background*rest+127)/255, 255))
		}
	}
})

package kernel

// LargerParams are for [LargerOfPairs].
type LargerParams struct {
	Mask  Splat  // clears the signs
	Keep  Splat  // the top bits, which hold the result
	Shift uint64 // takes the lower of two shorts to the top
}

// LargerOfPairs takes two words of floats, of 16 or 32 bits with their sign on top, to one
// that has their largest magnitude in its top bits and zeros below. NaN is the largest.
func LargerOfPairs(bits int) Op {
	return largerOfPairs.with(LargerParams{Mask: splat(bits, ones(bits-1)), Keep: splat(32, ones(bits)<<(32-bits)), Shift: uint64(32 - bits)})
}

var largerOfPairs = declareUnary("largerOfPairs", 32, 64, func(dst, src []byte, p *LargerParams) {
	for i := range len(dst) / 4 {
		a, b := get32(src, 2*i)&uint32(p.Mask), get32(src, 2*i+1)&uint32(p.Mask)
		put32(dst, i, max(a, b, a<<(p.Shift&31), b<<(p.Shift&31))&uint32(p.Keep))
	}
})

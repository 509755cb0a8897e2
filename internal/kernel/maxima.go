package kernel

// LargerParams are for [LargerOfPairs] and [LargestOfFour].
type LargerParams struct {
	Mask  Splat  // clears the signs
	Keep  Splat  // the top bits, which hold the result
	Shift uint64 // takes the lower of two shorts to the top
}

// LargerOfPairs takes two words of floats, of 16 or 32 bits with their sign on top, to one
// that has their largest magnitude in its top bits and zeros below. NaN is the largest.
func LargerOfPairs(bits int) Op { return largerOfPairs.with(largerParams(bits)) }

// LargestOfFour is [LargerOfPairs] for four words.
func LargestOfFour(bits int) Op { return largestOfFour.with(largerParams(bits)) }

func largerParams(bits int) LargerParams {
	return LargerParams{Mask: splat(bits, ones(bits-1)), Keep: splat(32, ones(bits)<<(32-bits)), Shift: uint64(32 - bits)}
}

var largerOfPairs, largestOfFour = declareLargest("largerOfPairs", 2), declareLargest("largestOfFour", 4)

func declareLargest(name string, words int) declared[LargerParams] {
	return declareUnary(name, 32, 32*words, func(dst, src []byte, p *LargerParams) {
		for i := range len(dst) / 4 {
			var largest uint32
			for j := range words {
				x := get32(src, words*i+j) & uint32(p.Mask)
				largest = max(largest, x, x<<(p.Shift&31))
			}
			put32(dst, i, largest&uint32(p.Keep))
		}
	})
}

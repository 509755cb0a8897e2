package kernel

import "math"

// Parameters are laid out for vector code, which loads each with one instruction.
// A struct of them holds only the types here, and uint64 for a shift count, a
// flag or a 64-bit lane.

// Splat is a number repeated to fill 64 bits, so that it is in every lane.
type Splat uint64

func splat(laneBits int, x uint64) Splat {
	return Splat(x & ones(laneBits) * (math.MaxUint64 / ones(laneBits)))
}

// splatBits is [splatFloat] for a parameter that may also hold a double.
func splatBits(x float64) Splat { return Splat(splatFloat(float32(x))) }

func (s Splat) double() float64 { return math.Float64frombits(uint64(s)) }

// FloatSplat is a [Splat] of a float32.
type FloatSplat uint64

func splatFloat(x float32) FloatSplat { return FloatSplat(splat(32, uint64(math.Float32bits(x)))) }

func (s FloatSplat) float() float32 { return math.Float32frombits(uint32(s)) }

// Table is sixteen bytes to look up, or the indexes of a byte shuffle.
type Table [16]byte

// noByte is the index at which a shuffle finds zero.
const noByte = 0x80

// pickBytes makes the first or second 16-bit lane of every word take two bytes
// of that word.
func (t *Table) pickBytes(lane, low, high int) {
	for word := 0; word < 16; word += 4 {
		t[word+2*lane], t[word+2*lane+1] = byte(word+low), byte(word+high)
	}
}

// setLane puts x into the first or second 16-bit lane of every word.
func (s *Splat) setLane(lane int, x uint64) { *s |= splat(32, x<<(16*lane)) }

// ones returns a mask of the low n bits.
func ones(n int) uint64 { return 1<<n - 1 }

func bit(set bool) byte {
	if set {
		return 1
	}
	return 0
}

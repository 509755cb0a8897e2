package kernel

import "math"

// NVFP4 has an e4m3fn scale for each 16 codes of e2m1. The obvious scale maps a group's
// largest magnitude to 6. But e2m1 has nothing between 4 and 6, so a scale that maps it
// to about 4 often fits better. [SearchScale] tries two scales of each kind.
//
// It does not quantize four times in floats. Each value has been rounded once, to a byte that
// counts fine steps. A product brings that byte to a candidate's units, and two small tables
// give the values of e2m1 on both sides of it.
const (
	SearchedGroup = 16
	LargestE2M1   = 6
	// FineSteps reach the largest magnitude that a group's base scale is used for.
	FineSteps = 127
	// StepRounding stands below a step's byte in a short, and about rounds its product.
	StepRounding = 0xc0
	// MoveMask covers the bits that hold a move below its error.
	MoveMask = 7
	// unitsOfOne is what 1 is in e2m1, as a byte. Its bits from the fourth up then count halves.
	unitsOfOne = 16
)

// The values of e2m1 below and above a byte, by its halves. Above 6 there is none, and
// that entry gives a difference that wraps.
var (
	E2M1Below = Table{0, 8, 16, 24, 32, 32, 48, 48, 64, 64, 64, 64, 96, 96, 96, 96}
	E2M1Above = Table{8, 16, 24, 32, 48, 48, 64, 64, 96, 96, 96, 96, 95, 95, 95, 95}
)

// ScaleCandidate is a scale that [SearchScale] tries.
type ScaleCandidate struct {
	// Move is added to the code of the base scale.
	Move byte
	// By the last three bits of that code, the lower half of a word takes steps to the
	// candidate's units, in 256ths. The upper half weights squared errors in those units.
	Subnormal, Normal [8]uint32
}

// ScaleCandidates reach 6, fall short of it, reach 4 and fall short of that, since eight codes double a scale.
var ScaleCandidates = [...]ScaleCandidate{newScaleCandidate(0), newScaleCandidate(1), newScaleCandidate(4), newScaleCandidate(5)}

func newScaleCandidate(move byte) ScaleCandidate {
	const weightOfBase = 512 // the most that keeps every weight below 2^15
	word := func(base byte) uint32 {
		scale := func(move byte) float64 { return float64(valueOfScaleCode(uint32(base + move))) }
		factor := 256 * unitsOfOne * LargestE2M1 * scale(1) / (FineSteps * scale(move))
		weight := weightOfBase * scale(move) * scale(move) / (scale(0) * scale(0))
		return uint32(math.Round(factor)) | uint32(math.Round(weight))<<16
	}
	c := ScaleCandidate{Move: move}
	for last := range byte(len(c.Normal)) {
		c.Subnormal[last], c.Normal[last] = word(max(last, 1)), word(8+last)
	}
	return c
}

// SearchScale takes a group's signed steps, and the code of its base scale: the last that does not
// map its largest magnitude below 6. It gives the code of the candidate with the least error,
// or the lowest of those, and none past the largest code.
var SearchScale = withoutParams(declareBinary("searchScale", 8, 8*SearchedGroup, 8, func(dst, steps, bases []byte, _ *none) {
	for i, base := range bases {
		var shorts [SearchedGroup]uint32
		for j, step := range steps[i*SearchedGroup:][:SearchedGroup] {
			shorts[j] = uint32(min(step, -step))<<8 | StepRounding
		}
		best := uint32(math.MaxUint32)
		for j := range ScaleCandidates {
			if c := &ScaleCandidates[j]; c.Move == 0 || base <= LargestE4M3Code-c.Move {
				best = min(best, c.errorOf(&shorts, base)&^MoveMask|uint32(c.Move))
			}
		}
		dst[i] = min(base+byte(best&MoveMask), LargestE4M3Code)
	}
}))

func (c *ScaleCandidate) errorOf(shorts *[SearchedGroup]uint32, base byte) (sum uint32) {
	word := c.Normal[base%8]
	if base < 8 {
		word = c.Subnormal[base]
	}
	for _, short := range shorts {
		distance := uint32(E2M1Distances[min(short*(word&math.MaxUint16)>>16, math.MaxInt8)])
		sum += distance * distance
	}
	return sum * (word >> 16)
}

// E2M1Distances say how far each byte is from the nearer of those two.
var E2M1Distances = func() (distances [128]byte) {
	for units := range byte(len(distances)) {
		distances[units] = min(units-E2M1Below[units>>3], E2M1Above[units>>3]-units)
	}
	return distances
}()

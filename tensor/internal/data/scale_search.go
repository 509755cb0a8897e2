package data

import (
	"math"
	"sync"

	"github.com/bufcast/bufcast/codec"
)

// NVFP4 has an e4m3fn scale for each 16 codes of e2m1. The obvious scale maps a group's
// largest magnitude to 6. But e2m1 has nothing between 4 and 6, so a scale that maps it
// to about 4 often fits better. The search tries two scales of each kind.
//
// It does not quantize four times. Each value is rounded once, to a byte that counts fine
// steps, and a table gives that byte's four squared errors in one word. A group's
// errors are then sixteen lookups and additions, in integers.
const (
	searchGroup  = 16
	largestE2M1  = 6
	largestScale = 448
	topScaleCode = 0x7e // of largestScale
	fineSteps    = 127  // up to the largest magnitude that a group's base scale is used for
	errorBits    = 16
)

// These moves are added to the code of a group's base scale, which is the last that does
// not map its largest magnitude below 6. Eight codes double a scale.
const reachSix, shortOfSix, reachFour, shortOfFour = 0, 1, 4, 5

var scaleMoves = [...]byte{reachSix, shortOfSix, reachFour, shortOfFour}

// GlobalScale returns the number that NVFP4 divides its scales by, such that the
// largest scale and code give the magnitude.
func GlobalScale(magnitude float32) float32 {
	if magnitude == 0 {
		return 1
	}
	return min(largestScale*largestE2M1/magnitude, 0x1p127)
}

// errorTable holds the errors of each of scaleMoves, by the byte of a value.
type errorTable [256]uint64

func scaleOfCode(code byte) float64 {
	const mantissas, smallest = 8, -9
	exponent, mantissa := int(code/mantissas), float64(code%mantissas)
	if exponent == 0 {
		return math.Ldexp(mantissa, smallest)
	}
	return math.Ldexp(mantissas+mantissa, smallest+exponent-1)
}

func fineStep(base byte) float64 { return largestE2M1 * scaleOfCode(base+1) / fineSteps }

// errorTables has a table for each base scale. Those a power of two apart share one,
// so that the few in use stay in the cache.
var errorTables = sync.OnceValue(func() (tables *[256]*errorTable) {
	tables = new([256]*errorTable)
	shared := map[[len(scaleMoves)]float64]*errorTable{}
	for base := byte(1); base <= topScaleCode; base++ {
		var scales [len(scaleMoves)]float64
		for i, move := range scaleMoves {
			scales[i] = scaleOfCode(min(base+move, topScaleCode)) / fineStep(base)
		}
		if shared[scales] == nil {
			shared[scales] = newErrorTable(scales)
		}
		tables[base] = shared[scales]
	}
	return tables
})

// newErrorTable takes scales in fine steps.
func newErrorTable(scales [len(scaleMoves)]float64) *errorTable {
	const (
		limit = 1<<errorBits/searchGroup - 1 // keeps a group's sum within its bits
		unit  = 0.5                          // of a squared step
	)
	table := new(errorTable)
	for index := range table {
		magnitude := math.Abs(float64(int8(index)))
		for i, scale := range scales {
			distance := magnitude
			for _, code := range [...]float64{0.5, 1, 1.5, 2, 3, 4, largestE2M1} {
				distance = min(distance, math.Abs(magnitude-float64(code*scale)))
			}
			table[index] |= uint64(min(math.Round(distance*distance/unit), limit)) << (errorBits * i)
		}
	}
	return table
}

// scaleSearch is the [groupScaler] of one NVFP4 matrix.
type scaleSearch struct {
	toSteps *codec.Converter
	toScale float32 // takes a magnitude to the scale that maps it to 6
	// By the code of a scale, and with the global scale applied:
	steps, divisors [256]float32
}

func newScaleSearch(from codec.Format, global float32) (_ *scaleSearch, err error) {
	search := &scaleSearch{toScale: global / largestE2M1}
	for code := range byte(topScaleCode + 1) {
		search.steps[code], search.divisors[code] = float32(fineStep(code))/global, float32(scaleOfCode(code))/global
	}
	search.toSteps, err = codec.NewConverter(codec.I8, from, codec.Saturate)
	return search, err
}

// baseScale returns the code of the last e4m3fn that is not above a scale, but never 0.
func baseScale(scale float32) byte {
	const smallestNormal, subnormalStep, droppedBits, rebias = 0x1p-6, 0x1p-9, 20, (127 - 7) << 3
	if scale < smallestNormal {
		return max(byte(scale/subnormalStep), 1)
	}
	return byte(min(math.Float32bits(scale)>>droppedBits-rebias, topScaleCode))
}

func (search *scaleSearch) choose(s *scratch, stored []byte, scales []float32, values []byte) error {
	stored = stored[:len(scales)]
	for i, magnitude := range scales {
		base := baseScale(magnitude * search.toScale)
		stored[i], scales[i] = base, search.steps[base]
	}
	steps := s.second.sized(int64(len(scales)) * searchGroup)
	if _, err := search.toSteps.Quantize(steps, values, codec.Scales{Values: scales, BlockColumns: searchGroup}); err != nil {
		return err
	}
	tables := errorTables()
	for i, base := range stored {
		t, x := tables[base], (*[searchGroup]byte)(steps[searchGroup*i:])
		errors := t[x[0]] + t[x[1]] + t[x[2]] + t[x[3]] + t[x[4]] + t[x[5]] + t[x[6]] + t[x[7]] +
			t[x[8]] + t[x[9]] + t[x[10]] + t[x[11]] + t[x[12]] + t[x[13]] + t[x[14]] + t[x[15]]
		// With its move below each error, the least of them picks the move without a branch.
		ranked := func(at int, move uint32) uint32 { return uint32(uint16(errors>>(at*errorBits)))<<8 | move }
		best := min(min(ranked(0, reachSix), ranked(1, shortOfSix)), min(ranked(2, reachFour), ranked(3, shortOfFour)))
		stored[i] = base + byte(best)
	}
	// In the loop above, this lookup would make the compiler branch after all.
	for i, code := range stored {
		code = min(code, topScaleCode)
		stored[i], scales[i] = code, search.divisors[code]
	}
	return nil
}

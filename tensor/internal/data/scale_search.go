package data

import (
	"encoding/binary"
	"math"
	"sync"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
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
	topScaleCode = kernel.LargestE4M3Code // of largestScale
	fineSteps    = 127                    // up to the largest magnitude that a group's base scale is used for
	errorBits    = 16
	errorBytes   = 8 // of all four
)

// scaleMoves are added to the code of a group's base scale, which is the last that does not
// map its largest magnitude below 6. Eight codes double a scale, so the moves reach 6, fall
// short of it, reach 4 and fall short of that.
var scaleMoves = [...]byte{0, 1, 4, 5}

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
	toSteps, toBase, toBest *engine.Plan
	// These take the code of a scale, and apply the global scale.
	toStepSize, toDivisor *engine.Plan
}

func newScaleSearch(from codec.Format, global float32) *scaleSearch {
	return &scaleSearch{
		toSteps:    planOf(kernel.DivideToSteps(kernelLayouts[from])),
		toBase:     planOf(kernel.Float8Below(global / largestE2M1)),
		toBest:     planOf(kernel.AddBestMove(scaleMoves)),
		toStepSize: planOf(kernel.ScaleOfCode(1, largestE2M1, fineSteps, global)),
		toDivisor:  planOf(kernel.ScaleOfCode(0, 1, 1, global)),
	}
}

// planOf returns the plan of one kernel, whose element is a lane.
func planOf(op kernel.Op) *engine.Plan {
	p := &engine.Plan{Tier: asm.Best()}
	var sources []engine.Buffer
	for _, bits := range op.Kernel.LaneBits()[1:] {
		sources = append(sources, p.Source(bits))
	}
	p.Finish(p.Apply(op, sources...))
	return p
}

func (search *scaleSearch) choose(s *scratch, stored []byte, divisors []float32, maxima, values []byte) error {
	count, stepSizes := len(stored), codec.Bytes(divisors)
	search.toBase.RunRow(stored, maxima, count)
	search.toStepSize.RunRow(stepSizes, stored, count)
	steps, errors := s.second.sized(int64(count)*searchGroup), s.widened.sized(int64(count)*errorBytes)
	runOnTwo(search.toSteps, steps, values, stepSizes, len(steps))
	sumErrors(errors, stored, steps)
	runOnTwo(search.toBest, stored, errors, stored, count)
	search.toDivisor.RunRow(codec.Bytes(divisors), stored, count)
	swapIfBigEndian(divisors)
	return nil
}

// runOnTwo is [engine.Plan.RunRow] for a plan with two sources.
func runOnTwo(p *engine.Plan, dst, first, second []byte, n int) {
	var work engine.Work
	work.Dst[0].Bytes, work.Src[0].Bytes, work.Src[1].Bytes = dst, first, second
	p.Run(&work, engine.Piece{Width: n, Height: 1})
}

// sumErrors gives each group a word with the errors of its moves.
func sumErrors(errors, bases, steps []byte) {
	tables := errorTables()
	for _, base := range bases {
		if len(steps) < searchGroup || len(errors) < errorBytes { // spares the other bounds checks
			return
		}
		t, x := tables[base], steps
		binary.LittleEndian.PutUint64(errors,
			t[x[0]]+t[x[1]]+t[x[2]]+t[x[3]]+t[x[4]]+t[x[5]]+t[x[6]]+t[x[7]]+t[x[8]]+t[x[9]]+t[x[10]]+t[x[11]]+t[x[12]]+t[x[13]]+t[x[14]]+t[x[15]])
		steps, errors = steps[searchGroup:], errors[errorBytes:]
	}
}

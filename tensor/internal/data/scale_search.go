package data

import (
	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
)

const largestScale = 448 // in e4m3fn

// GlobalScale returns the number that NVFP4 divides its scales by, such that the
// largest scale and code give the magnitude.
func GlobalScale(magnitude float32) float32 {
	if magnitude == 0 {
		return 1
	}
	return min(largestScale*kernel.LargestE2M1/magnitude, 0x1p127)
}

// scaleSearch is the [groupScaler] of one NVFP4 matrix. [kernel.SearchScale] has the method.
type scaleSearch struct {
	toSteps, toBase, toBest *engine.Plan
	// These take the code of a scale, and apply the global scale.
	toStepSize, toDivisor *engine.Plan
}

func newScaleSearch(from codec.Format, global float32) *scaleSearch {
	return &scaleSearch{
		toSteps:    planOf(kernel.DivideToSteps(kernelLayouts[from])),
		toBase:     planOf(kernel.Float8Below(global / kernel.LargestE2M1)),
		toBest:     planOf(kernel.SearchScale()),
		toStepSize: planOf(kernel.ScaleOfCode(1, kernel.LargestE2M1, kernel.FineSteps, global)),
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
	steps := s.second.sized(int64(count) * kernel.SearchedGroup)
	runOnTwo(search.toSteps, steps, values, stepSizes, len(steps))
	runOnTwo(search.toBest, stored, steps, stored, count)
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

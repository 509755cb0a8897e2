package kernels

import (
	v "github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/internal/kernel"
)

func init() {
	definePlain("searchScale", func(p *v.Program) { p.Store(dst, narrow(8, func() v.Vec { return searchScales(p) })) })
}

// searchScales gives each group a 32-bit lane, in four vectors of its steps. Products of neighbours
// then square and add the errors without leaving that lane. Each sum goes above its move,
// so that the least word ends in the answer.
func searchScales(p *v.Program) v.Vec {
	magnitudes := p.LoadInterleaved(src, v.U32, kernel.SearchedGroup/4)
	for i, steps := range magnitudes {
		magnitudes[i] = steps.As(v.U8).Min(p.Vec(v.U8, v.Lit(0)).Sub(steps))
	}
	// AVX2 has no registers for all the shorts, and zips them again for each candidate.
	shorts := func(i int) []v.Vec { return p.Vec(v.U8, v.Lit(kernel.StepRounding)).Zip(magnitudes[i]) }
	if p.Target.Permutes {
		kept := [...][]v.Vec{shorts(0), shorts(1), shorts(2), shorts(3)}
		shorts = func(i int) []v.Vec { return kept[i] }
	}
	base := p.LoadWide(second, 8, v.I32)
	var best v.Vec
	for _, c := range kernel.ScaleCandidates {
		words := base.Greater(v.Lit(7)).Select(base.OneOfEight(c.Normal), base.OneOfEight(c.Subnormal)).As(v.U8)
		weights := words.Shuffle(v.Lanes(v.U8, func(i int) int { return i%16/4*4 + 2 + i%2 }))
		ranked := squaredErrors(shorts, words).MulAddPairs(weights).As(v.U32).And(v.Lit(^uint32(kernel.MoveMask)))
		p.EndPart()
		if c.Move == 0 {
			best = ranked
			continue
		}
		isPastLargest := base.Greater(v.Lit(kernel.LargestE4M3Code - c.Move))
		best = best.Min(ranked.Or(v.Lit(c.Move)).Or(isPastLargest.Ones()))
	}
	return base.Add(best.And(v.Lit(kernel.MoveMask))).Min(v.Lit(kernel.LargestE4M3Code))
}

// squaredErrors returns two sums for each group, whose factor is the lower half of its word.
func squaredErrors(shorts func(int) []v.Vec, words v.Vec) (sums v.Vec) {
	factors := func(firstLane int) v.Vec {
		return words.Shuffle(v.Lanes(v.U8, func(i int) int { return (firstLane+i%16/8)*4 + i%2 }))
	}
	lower, upper := factors(0), factors(2)
	for i := range kernel.SearchedGroup / 4 {
		steps := shorts(i)
		distance := distanceToE2M1(steps[0].MulHigh(lower).PackSigned(steps[1].MulHigh(upper)).As(v.U8))
		squares := distance.MulAddBytes(distance)
		if i > 0 {
			squares = squares.Add(sums)
		}
		sums = squares
	}
	return sums
}

func distanceToE2M1(units v.Vec) v.Vec {
	if units.Program().Target.Permutes {
		from := func(first int) v.Arg {
			return v.Lanes(v.U8, func(i int) int { return int(kernel.E2M1Distances[first+i]) })
		}
		return units.Pick(from(0), from(64))
	}
	halves := units.As(v.U16).Shr(3).As(v.U8).And(v.Lit(15))
	beside := func(table kernel.Table) v.Vec { return units.Like(v.Bytes(table)).Shuffle(halves) }
	return units.Sub(beside(kernel.E2M1Below)).Min(beside(kernel.E2M1Above).Sub(units))
}

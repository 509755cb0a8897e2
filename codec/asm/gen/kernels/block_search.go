package kernels

import (
	"fmt"

	v "github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/internal/kernel"
)

// With a lane for each group, these forms are the portable ones line for line. The
// loop over a group's values is unrolled.
func init() {
	for _, group := range []int{16, 32} {
		for name, body := range map[string]func(search){"describeGroups": search.describe, "tryFit": search.fit, "tryMultiples": search.multiples} {
			define(fmt.Sprint(name, group), func(p *v.Program, k *kernel.SearchParams) {
				p.InCache(0, 1, 2, searchValues, searchLine, searchState)
				body(search{p, k, group})
			})
		}
	}
	define("nearestCodes", nearestCodes)
}

// The inputs of a search, after its three outputs.
const (
	searchValues = iota + 3
	searchLine
	searchState
)

type search struct {
	p     *v.Program
	k     *kernel.SearchParams
	group int
}

func (s search) row(operand, row int) v.Vec {
	return s.p.LoadVectorAt(operand, row*len(kernel.LaneRow{}), v.F32)
}

// finish stores the outputs, and moves on to the next lanes of the inputs.
func (s search) finish(outputs [3]v.Vec, inputs ...int) {
	for i, x := range outputs {
		s.p.Store(i, x)
	}
	for _, operand := range inputs {
		s.p.LoadNothing(operand, s.p.Target.Bytes())
	}
}

func (s search) keepIfBetter(scale, bias, err v.Vec) {
	best := s.row(searchState, kernel.ErrorRow)
	better := best.Greater(err)
	s.finish([3]v.Vec{
		better.Select(scale, s.row(searchState, kernel.ScaleRow)), better.Select(bias, s.row(searchState, kernel.BiasRow)), better.Select(err, best),
	}, searchValues, searchLine, searchState)
}

func clampTo(x v.Vec, r *kernel.RangeSplats) v.Vec {
	return x.Max(v.Param(&r.Low)).Min(v.Param(&r.High))
}

func magnitudeOf(x v.Vec) v.Vec { return x.As(v.U32).And(v.Lit(0x7fffffff)).As(v.F32) }

// total is a sum that starts with its first term.
type total struct{ v.Vec }

func (t *total) add(x v.Vec) {
	if t.Program() != nil {
		x = t.Add(x)
	}
	t.Vec = x
}

func nearestLevel(x v.Vec, k *kernel.SearchParams, float4 bool) v.Vec {
	if x = clampTo(x, &k.Levels); !float4 {
		return x.Round()
	}
	rounder := x.As(v.U32).And(v.Lit(0x7f800000)).As(v.F32).Max(v.Float(2)).Mul(v.Float(kernel.Float4Rounder))
	return x.Add(rounder).Sub(rounder)
}

func (s search) describe() {
	first := s.row(searchValues, 0)
	low, high, sum := first, first, magnitudeOf(first)
	largest := sum.As(v.U32)
	for i := 1; i < s.group; i++ {
		x := s.row(searchValues, i)
		magnitude := magnitudeOf(x)
		low, high, sum, largest = x.Min(low), x.Max(high), sum.Add(magnitude), largest.Max(magnitude)
	}
	largest.Report()
	s.finish([3]v.Vec{low, high, sum.Mul(v.Param(&s.k.LeastWeightOfSum))}, searchValues)
}

// forValues gives body the nearest level, the residue and the weight of each value.
func (s search) forValues(scale, bias v.Vec, float4 bool, body func(level, residue, weight v.Vec)) {
	inverse, least := scale.Like(v.Float(1)).Div(scale), s.row(searchState, kernel.LeastWeightRow)
	for i := range s.group {
		x := s.row(searchValues, i)
		above := x.Sub(bias)
		level := nearestLevel(above.Mul(inverse), s.k, float4)
		body(level, above.Sub(level.Mul(scale)), magnitudeOf(x).Add(least))
	}
}

func (s search) fit() {
	k, from := s.k, s.row(searchLine, kernel.ScaleRow)
	scale := from.Mul(v.Param(&k.ScaleMove))
	bias := clampTo(s.row(searchLine, kernel.BiasRow).Add(from.Mul(v.Param(&k.BiasMove))), &k.Biases)
	var q, r, qq, qr, rr total
	s.forValues(scale, bias, false, func(level, residue, weight v.Vec) {
		wq, wr := weight.Mul(level), weight.Mul(residue)
		q.add(wq)
		r.add(wr)
		qq.add(wq.Mul(level))
		qr.add(wr.Mul(level))
		rr.add(wr.Mul(residue))
	})
	weights := s.row(searchState, kernel.LeastWeightRow).Mul(v.Param(&k.WeightsOfLeast))
	determinant := weights.Mul(qq).Mul(v.Float(kernel.FitDamping)).Sub(q.Mul(q))
	lift := qq.Mul(r).Sub(q.Mul(qr)).Div(determinant).Max(scale.As(v.U32).Xor(v.Lit(1 << 31))).Min(scale)
	newBias := clampTo(bias.Add(lift), &k.Biases)
	lift = newBias.Sub(bias)
	left := qr.Sub(lift.Mul(q))
	tilt := left.Div(qq)
	s.keepIfBetter(scale.Add(tilt), newBias, rr.Sub(tilt.Mul(left)).Sub(lift.Mul(r.Add(r).Sub(lift.Mul(weights)))))
}

func (s search) multiples() {
	multiple := func(x v.Vec, unitRow int, move *kernel.FloatSplat, multiples *kernel.RangeSplats) v.Vec {
		unit := s.row(searchState, unitRow)
		return clampTo(x.Div(unit).Add(v.Param(move)), multiples).Round().Mul(unit)
	}
	k, from := s.k, s.row(searchLine, kernel.ScaleRow)
	scale := multiple(from, kernel.ScaleUnitRow, &k.ScaleMove, &k.ScaleMultiples)
	bias := s.row(searchLine, kernel.BiasRow).Add(from.Sub(scale).Mul(v.Param(&k.MiddleLevel)))
	bias = multiple(bias, kernel.BiasUnitRow, &k.BiasMove, &k.BiasMultiples)
	var err total
	s.forValues(scale, bias, s.group == 32 && s.p.Uses(v.Param(&k.Float4)), func(_, residue, weight v.Vec) {
		err.add(weight.Mul(residue).Mul(residue))
	})
	s.keepIfBetter(scale, bias, err.Vec)
}

func nearestCodes(p *v.Program, k *kernel.SearchParams) {
	const inverses, biases = second, third
	p.InCache(dst, src)
	next := func() v.Vec {
		x := p.Load(src, v.F32).Sub(p.LoadGroup(biases)).Mul(p.LoadGroup(inverses))
		return nearestLevel(x, k, p.Uses(v.Param(&k.Float4))).TruncateToInt()
	}
	p.Store(dst, next().PackSigned(next()).PackSigned(next().PackSigned(next())).Collect(4).Add(v.Param(&k.Zero)))
}

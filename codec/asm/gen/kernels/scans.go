package kernels

import (
	"fmt"

	v "github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/internal/kernel"
)

func init() {
	define("largestMagnitude", largestMagnitude)
	define("largerOfPairs", largerOfPairs)
	define("largestOfFour", largestOfFour)
	for bits := 8; bits <= 64; bits *= 2 {
		define(fmt.Sprint("reject", bits), func(p *v.Program, k *kernel.RejectParams) { reject(p, k, bits) })
	}
}

// largestMagnitude compares bits, which order as magnitudes do, with NaN on
// top. The shift brings the other of two 16-bit floats to the upper half.
func largestMagnitude(p *v.Program, k *kernel.MagnitudeParams) {
	x := p.Load(0, v.U32).And(v.Param(&k.Mask))
	x.Max(x.ShlBy(&k.Shift)).Report()
}

// largerOfPairs compares in the same way, with the even and the odd words in a vector each.
func largerOfPairs(p *v.Program, k *kernel.LargerParams) {
	words := p.LoadInterleaved(src, v.U32, 2)
	a, b := words[0].And(v.Param(&k.Mask)), words[1].And(v.Param(&k.Mask))
	p.Store(dst, a.Max(b).Max(a.ShlBy(&k.Shift).Max(b.ShlBy(&k.Shift))).And(v.Param(&k.Keep)))
}

// largestOfFour halves each segment twice, and a zip joins what is left of two.
func largestOfFour(p *v.Program, k *kernel.LargerParams) {
	magnitudes := func() v.Vec {
		x := p.Load(src, v.U32).And(v.Param(&k.Mask))
		if p.Uses(v.Param(&k.Shift)) {
			x = x.Max(x.ShlBy(&k.Shift))
		}
		return x
	}
	two := func() v.Vec {
		a, b := magnitudes(), magnitudes()
		return a.ZipLow(b).Max(a.ZipHigh(b)).As(v.U64)
	}
	a, b := two(), two()
	p.Store(dst, a.ZipLow(b).As(v.U32).Max(a.ZipHigh(b)).Collect(4).And(v.Param(&k.Keep)))
}

// reject tests for two ranges, each with a subtraction that moves the range to
// the bottom of the signed numbers and one comparison. Ranges that differ only
// in the sign need one test.
func reject(p *v.Program, k *kernel.RejectParams, bits int) {
	x := p.Load(0, signed(bits))
	if !p.Uses(v.Param(&k.SecondRun)) {
		x = x.And(v.Lit(1<<(bits-1) - 1))
	}
	within := func(i int) v.Vec { return x.Like(v.Param(&k.Count[i])).Greater(x.Sub(v.Param(&k.First[i]))).Ones() }
	found := within(0)
	if p.Uses(v.Param(&k.SecondRun)) {
		found = found.Or(within(1))
	}
	found.Report()
}

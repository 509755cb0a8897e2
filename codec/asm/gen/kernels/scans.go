package kernels

import (
	"fmt"

	v "github.com/bufcast/bufcast/codec/asm/gen/vector"
)

// scans are the kernels that write nothing.
func scans() []v.Kernel {
	all := []v.Kernel{kernel("largestMagnitude", 32, largestMagnitude)}
	for bits := 8; bits <= 64; bits *= 2 {
		all = append(all, kernel(fmt.Sprintf("reject%d", bits), bits, func(p *v.Program) { reject(p, bits) }))
	}
	return all
}

// largestMagnitude compares bits, which order as magnitudes do, with NaN on
// top. The shift brings the other of two 16-bit floats to the upper half.
func largestMagnitude(p *v.Program) {
	x := p.Load(0, v.U32).And(v.Param("Mask"))
	x.Max(x.ShlBy("Shift")).Report()
}

// reject tests for two ranges, each with a subtraction that moves the range to
// the bottom of the signed numbers and one comparison. Ranges that differ only
// in the sign need one test.
func reject(p *v.Program, bits int) {
	x := p.Load(0, signed(bits))
	if !p.Uses("Flip") {
		x = x.And(v.Lit(1<<(bits-1) - 1))
	}
	within := func(i int) v.Vec { return x.Like(v.Param("Span", i)).Greater(x.Sub(v.Param("Start", i))).Ones() }
	found := within(0)
	if p.Uses("Flip") {
		found = found.Or(within(1))
	}
	found.Report()
}

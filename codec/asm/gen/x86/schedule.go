package x86

import (
	"cmp"
	"slices"

	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/reg"
)

// interleave puts each instruction as late as those that need it allow, which
// mixes independent chains. The processor looks only so far ahead, and
// one long chain after another would leave most of its vector units idle.
//
// Memory needs no care: a store follows the loads that it is made from, and no
// other load reads its bytes.
func interleave(code []*ir.Instruction) {
	height := map[*ir.Instruction]int{}
	read, written := map[reg.ID]int{}, map[reg.ID]int{} // the greatest height so far, plus one
	for _, in := range slices.Backward(code) {
		h := 0
		for _, r := range in.OutputRegisters() {
			h = max(h, read[r.ID()], written[r.ID()])
		}
		for _, r := range in.InputRegisters() {
			h = max(h, written[r.ID()])
		}
		for _, r := range in.OutputRegisters() {
			written[r.ID()] = h + 1
		}
		for _, r := range in.InputRegisters() {
			read[r.ID()] = max(read[r.ID()], h+1)
		}
		height[in] = h
	}
	slices.SortStableFunc(code, func(a, b *ir.Instruction) int { return cmp.Compare(height[b], height[a]) })
}

package asm_test

import (
	"fmt"

	"github.com/bufcast/bufcast/codec/asm"
)

// A plan that reads big-endian halves and writes bfloat16.
func ExamplePlan() {
	plan := asm.Plan{Tier: asm.Portable}
	halves := plan.Swap(plan.Source(16), 2)
	plan.Finish(plan.Apply(asm.ConvertFloat(asm.BFloat, asm.Half), halves))

	dst := make([]byte, 2)
	plan.Run(dst, []byte{0x3c, 0x00}, 1)
	fmt.Printf("%v: % x\n", &plan, dst)
	// Output: shuffle4to4, halfToBFloat on portable: 80 3f
}

package engine_test

import (
	"fmt"

	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
)

// A plan that reads big-endian halves and writes bfloat16.
func ExamplePlan() {
	plan := engine.Plan{Tier: asm.Portable}
	halves := plan.Swap(plan.Source(16), 2)
	plan.Finish(plan.Apply(kernel.ConvertFloat(kernel.BFloat, kernel.Half), halves))

	dst := make([]byte, 2)
	plan.RunRow(dst, []byte{0x3c, 0x00}, 1)
	fmt.Printf("%v: % x\n", &plan, dst)
	// Output: shuffle4to4, halfToBFloat on portable: 80 3f
}

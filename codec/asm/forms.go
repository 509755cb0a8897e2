package asm

import "github.com/bufcast/bufcast/internal/kernel"

// The assembly learns the offsets of fields from go_asm.h, which describes only
// the types of this package.
type (
	call   kernel.Call
	params kernel.Params
)

var _, _ = call{}, params{}

// form is the assembly of a kernel for one tier.
type form struct {
	kernel        string
	tier          Tier
	whole, masked func(*kernel.Call, *kernel.Params) uint32
}

func init() {
	for _, f := range assembly {
		kernel.Install(f.kernel, int(f.tier), f.whole, f.masked)
	}
}

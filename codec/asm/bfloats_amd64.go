//go:build !purego

package asm

import (
	"golang.org/x/sys/cpu"

	"github.com/bufcast/bufcast/internal/kernel"
)

// bfloatForms holds, for each kernel with a second form for AVX512-BF16, the function
// that switches between the two. Ice Lake has the tier, but not that extension.
var bfloatForms = map[*kernel.Kernel]func(hasBFloats bool){}

func addBFloatForm(name string, plain, withBFloats, masked kernel.Form) {
	k := kernel.Named(name)
	bfloatForms[k] = func(hasBFloats bool) {
		if hasBFloats {
			k.Install(int(AVX512), withBFloats, masked)
		} else {
			k.Install(int(AVX512), plain, masked)
		}
	}
	bfloatForms[k](cpu.X86.HasAVX512BF16)
}

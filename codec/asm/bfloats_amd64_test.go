//go:build !purego

package asm_test

import (
	"testing"

	"golang.org/x/sys/cpu"

	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/testkit/kerneltest"
)

// On a processor with AVX512-BF16, the other tests never reach the forms that do without it.
func TestAVX512WithoutBFloats(t *testing.T) {
	if !cpu.X86.HasAVX512BF16 {
		t.Skip("the other tests run these forms")
	}
	for _, choose := range asm.BFloatForms {
		choose(false)
		defer choose(true)
	}
	var cases []kerneltest.Case
	for _, c := range kerneltest.Cases() {
		for _, step := range c.Plan.Steps() {
			if asm.BFloatForms[step.Kernel] != nil {
				cases = append(cases, c)
				break
			}
		}
	}
	checkCases(t, cases)
	TestDequantizingByColumns(t)
}

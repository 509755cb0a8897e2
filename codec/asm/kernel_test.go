package asm_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/kerneltest"
)

func TestEveryKernelHasACase(t *testing.T) {
	used := map[asm.Kernel]bool{}
	for _, c := range kerneltest.Cases() {
		for _, step := range c.Plan.Steps() {
			used[step.Kernel] = true
		}
	}
	for k := range asm.Kernels() {
		assert.True(t, used[k], "no case uses %v", k)
	}
}

func TestEveryTierMatchesPortable(t *testing.T) {
	long, stride := 40_000, 1
	if testing.Short() {
		long, stride = 3000, 23
	}
	h := kerneltest.NewHarness(t, long)
	random := rand.New(rand.NewPCG(1, 2))
	fill := func(b []byte) { kerneltest.Fill(b, random) }
	for _, c := range kerneltest.Cases() {
		t.Run(c.Name, func(t *testing.T) {
			for n := 0; n <= 2*64+3; n += stride {
				h.Check(t, c, n, kerneltest.Placement{InPlace: n%2 == 0}, fill)
				h.Check(t, c, n, kerneltest.Placement{AtEnd: true, InPlace: n%2 == 1}, fill)
			}
			for offset := 0; offset < 64; offset += stride {
				h.Check(t, c, 256+offset%2, kerneltest.Placement{Offset: offset, AtEnd: true, InPlace: true}, fill)
				h.Check(t, c, 600, kerneltest.Placement{Offset: offset, Stream: true}, fill)
			}
			h.Check(t, c, 512, kerneltest.Placement{AtEnd: true, Stream: true}, fill)
			h.Check(t, c, long-1, kerneltest.Placement{AtEnd: true}, fill)
			h.Check(t, c, long, kerneltest.Placement{Offset: 5, Stream: true}, fill)
		})
	}
}

package asm_test

import (
	"math/rand/v2"
	"testing"

	"github.com/bufcast/bufcast/internal/testkit/kerneltest"
)

func TestDequantizingByColumns(t *testing.T) {
	h, random := kerneltest.NewColumnHarness(t), rand.New(rand.NewPCG(11, 12))
	for _, c := range kerneltest.ColumnCases() {
		h.Check(t, c, func(b []byte) { kerneltest.Fill(b, random) })
	}
}

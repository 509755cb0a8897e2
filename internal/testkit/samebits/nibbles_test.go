package samebits

import (
	"math/rand/v2"
	"strings"

	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/testkit/kerneltest"
)

// Only a file reaches the kernels of packed weights, so these parts run their cases.
func nibbles(c *checksum)     { runCases(c, kerneltest.Nibbles()) }
func fp4(c *checksum)         { runCases(c, kerneltest.FP4()) }
func groupScales(c *checksum) { runCases(c, kerneltest.GroupScales()) }

func nibbleColumns(c *checksum) {
	h, random := kerneltest.NewColumnHarness(c.T), rand.New(rand.NewPCG(7, 7))
	for _, k := range kerneltest.ColumnCases() {
		c.must("dequantizeColumns", h.Check(c.T, k, func(b []byte) { kerneltest.Fill(b, random) }), nil)
	}
}

func runCases(c *checksum, cases []kerneltest.Case) {
	const n = 10_001
	random := rand.New(rand.NewPCG(7, 7))
	for _, k := range cases {
		name, _, _ := strings.Cut(k.Name, "#")
		var work engine.Work
		for i, source := range k.Sources(n, func(b []byte) { kerneltest.Fill(b, random) }) {
			work.Src[i].Bytes = source
		}
		dstBits, _ := kerneltest.PlaneBits(k.Plan)
		work.Dst[0].Bytes, k.Plan.Tier = make([]byte, kerneltest.PlaneSize(n, dstBits[0])), asm.Best()
		k.Plan.Run(&work, engine.Piece{Width: n, Height: 1})
		c.must(name, work.Dst[0].Bytes, nil)
	}
}

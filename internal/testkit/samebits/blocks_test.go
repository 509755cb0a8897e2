package samebits

import (
	"fmt"
	"math/rand/v2"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/codec/block"
	"github.com/bufcast/bufcast/internal/testkit/blocktest"
	"github.com/bufcast/bufcast/internal/testkit/kerneltest"
)

func blocks(c *checksum) {
	const n = 3328 // a tile, a unit and a tail
	for _, f := range block.Formats() {
		// Blocks with a NaN for a scale take another way.
		special, finite := samples(n/f.Elements()*f.Size()), make([]byte, n/f.Elements()*f.Size())
		kerneltest.Fill(finite, rand.New(rand.NewPCG(8, 8)))
		kerneltest.RemoveNaNs(finite)
		for _, to := range []codec.Format{codec.F32, codec.BF16, codec.F16, codec.E4M3FN} {
			for _, src := range [][]byte{special, finite} {
				dst := make([]byte, n*to.Size())
				d, err := block.NewDecoder(to, f)
				if err == nil {
					_, err = d.Decode(dst, src)
				}
				c.must(fmt.Sprint(f, " to ", to), dst, err)
			}
		}
	}
	for _, d := range blocktest.Distributions {
		weights := d.Weights(n)
		for _, f := range block.Formats() {
			if f.CanEncode() {
				dst := make([]byte, n/f.Elements()*f.Size())
				_, err := block.Encode(dst, weights, f)
				c.must(fmt.Sprint(d.Name, " to ", f), dst, err)
			}
		}
	}
}

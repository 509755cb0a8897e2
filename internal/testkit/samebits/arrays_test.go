package samebits

import (
	"fmt"
	"math/rand/v2"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/testkit/arrayref"
	"github.com/bufcast/bufcast/tensor"
)

// arrays copies between seeded layouts. What follows a rejected element is not
// defined, so Strict is left out.
func arrays(c *checksum) {
	random := rand.New(rand.NewPCG(6, 6))
	for range 300 {
		copied := arrayref.RandomCase(random, 20_000)
		dst, src := copied.Arrays(func(size int) []byte { return make([]byte, size) }, samples)
		c.must(fmt.Sprint(copied), dst.Data, tensor.Copy(dst, src, copied.Option&^codec.Strict))
	}
}

package engine

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/kernel"
)

func TestShuffleBetweenAllSizes(t *testing.T) {
	const n = 300
	random := rand.New(rand.NewPCG(1, 2))
	sizes := []int{1, 2, 3, 4, 6, 8, 12, 16}
	for _, from := range sizes {
		src := make([]byte, n*from)
		for i := range src {
			src[i] = byte(random.Uint32())
		}
		for _, to := range sizes {
			var m kernel.ByteMap
			want := make([]byte, n*to)
			for j := range to {
				pick := random.IntN(from + 1)
				if pick == from {
					m.Fill(uint64(j), 1)
				} else {
					m.Take(pick, 1)
				}
				for i := range n {
					if want[i*to+j] = byte(j); pick < from {
						want[i*to+j] = src[i*from+pick]
					}
				}
			}
			p := Plan{Tier: asm.Best()}
			p.Finish(p.Shuffle(p.Source(8*from), m))
			got := make([]byte, len(want))
			p.RunRow(got, src, n)
			require.Equal(t, want, got, "%d to %d bytes: %v", from, to, &p)
		}
	}
}

func TestShufflesMergeAndVanish(t *testing.T) {
	var merged, undone Plan
	merged.Finish(merged.Resize(merged.Swap(merged.Source(16), 2), 4))
	assert.Equal(t, "shuffle2to4 on portable", merged.String())
	undone.Finish(undone.Swap(undone.Swap(undone.Source(32), 4), 4))
	assert.Equal(t, "copyBytes on portable", undone.String())
}

// A kernel cannot be preempted, so no call of one may be long.
func TestLongRunsAreCutIntoChunks(t *testing.T) {
	longest := 0
	kernel.Named("copyBytes").Install(int(asm.Portable), func(c *kernel.Call, _ kernel.Params) uint32 {
		longest = max(longest, copy(c.Operand[0], c.Operand[1]))
		return 0
	}, nil)
	var p Plan
	p.Finish(p.Source(8))
	buffer := make([]byte, 8*chunkBytes)
	p.RunRow(buffer, buffer, len(buffer))
	assert.Equal(t, chunkBytes/2, longest)
}

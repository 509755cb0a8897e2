package kerneltest

import (
	"bytes"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/kernel"
	"github.com/bufcast/bufcast/internal/testkit/guard"
)

// SearchGrids between them take every way through the kernels of a search.
var SearchGrids = []kernel.Grid{
	{
		Group: 32, Levels: kernel.Range{High: 15}, Biases: kernel.Range{Low: -1e6}, LeastWeight: 2,
		ScaleMultiples: kernel.Range{High: 63}, BiasMultiples: kernel.Range{Low: -63},
	},
	{Group: 16, Levels: kernel.Range{Low: -32, High: 31}, ScaleMultiples: kernel.Range{Low: -128, High: 127}, LeastWeight: 1.25},
	{Group: 32, Levels: kernel.Range{Low: -12, High: 12}, Float4: true, ScaleMultiples: kernel.Range{Low: 1, High: 2}, LeastWeight: 3},
}

// SearchOps returns the kernels that run alone on rows of lanes, and so have no [Case].
// The first describes groups, and the others try lines.
func SearchOps(g kernel.Grid) []kernel.Op {
	ops := []kernel.Op{kernel.DescribeGroups(g), kernel.TryMultiples(g, 0.49, -0.49)}
	if !g.Float4 {
		ops = append(ops, kernel.TryFit(g, 0.97, 0.3))
	}
	return ops
}

const laneRow = len(kernel.LaneRow{})

// SearchHarness runs those kernels beside guard pages.
type SearchHarness struct{ values, line, state guard.Region }

// NewSearchHarness returns a harness that lasts until the test ends.
func NewSearchHarness(tb testing.TB) *SearchHarness {
	return &SearchHarness{guard.New(tb, 32*laneRow), guard.New(tb, 2*laneRow), guard.New(tb, kernel.StateRows*laneRow)}
}

// Check requires every tier to give what the portable one does, for inputs that fill writes.
func (h *SearchHarness) Check(tb testing.TB, g kernel.Grid, fill func([]byte)) {
	tb.Helper()
	values, line, start := h.values.Tail(g.Group*laneRow), h.line.Tail(2*laneRow), make([]byte, kernel.StateRows*laneRow)
	fill(values)
	fill(line)
	fill(start)
	// In half of the lanes any line is better than the last, so that it shows.
	copy(start[kernel.ErrorRow*laneRow:], bytes.Repeat([]byte{0, 0, 0x80, 0x7f}, kernel.BlockLanes/2))
	for i, op := range SearchOps(g) {
		run := func(tier asm.Tier) (uint32, []byte) {
			state := h.state.Tail(len(start))
			copy(state, start)
			c := kernel.Call{Operand: [kernel.MaxOperands][]byte{state[:laneRow], state[laneRow:], state[2*laneRow:], values, line, state}}
			largest := op.Run(int(tier), &c)
			if i == 0 && largest > math.Float32bits(math.MaxFloat32) {
				return largest, nil
			}
			return largest, bytes.Clone(state)
		}
		wantLargest, want := run(asm.Portable)
		for _, tier := range asm.Tiers() {
			largest, got := run(tier)
			require.Equal(tb, wantLargest, largest, "%v on %v", op.Kernel, tier)
			require.Equal(tb, want, got, "%v on %v", op.Kernel, tier)
		}
	}
}

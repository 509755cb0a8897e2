package opencl

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/device/internal/devicetest"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/testkit/kerneltest"
)

// packed returns the case as a plan of one source and one destination, by
// splitting its planes from the one and merging them into the other.
func packed(c kerneltest.Case) (plan *engine.Plan, ok bool) {
	dst, src := kerneltest.PlaneBits(c.Plan)
	step := c.Plan.Steps()[0]
	for _, bits := range append(dst, src...) {
		if bits < 4 { // scales and tables
			return nil, false
		}
	}
	if len(dst) == 1 && len(src) == 1 {
		return c.Plan, true
	}
	if len(c.Plan.Steps()) > 1 || !interleaves(dst) || !interleaves(src) {
		return nil, false
	}
	plan = new(engine.Plan)
	in := []engine.Buffer{plan.Source(len(src) * src[0])}
	if len(src) > 1 {
		planes := plan.Split(in[0], len(src), src[0])
		in = append([]engine.Buffer{planes[len(src)-1]}, planes[:len(src)-1]...) // turned, so that a merge is no copy
	}
	out := plan.Apply(step.Op, in...)
	if len(dst) > 1 {
		out = plan.Merge(dst[0], []engine.Buffer{out + 1, out, out + 2, out + 3}[:len(dst)]...)
	}
	plan.Finish(out)
	return plan, true
}

// interleaves reports whether planes of these bits can be the lanes of one.
func interleaves(bits []int) bool {
	return len(bits) == 1 || len(bits) > 1 && slices.Min(bits) == slices.Max(bits) && slices.Contains([]int{8, 16, 32}, bits[0])
}

// checkPlan runs plan on bytes that are aligned and on bytes that are not.
func checkPlan(t *testing.T, q *Queue, plan *engine.Plan, src []byte) {
	t.Helper()
	k, err := q.compile(plan)
	skipInexact(t, err)
	require.NoError(t, err)
	for offset := range 2 {
		n := 8*len(src)/k.SrcBits - 2 - offset
		want := devicetest.Blank((n + 8) * k.DstBits / 8)
		l := launch{Work: &engine.Work{Width: n, Height: 1}, dst: upload(t, q, want), src: upload(t, q, src)}
		l.Dst[0].Start, l.Src[0].Start = offset, offset
		event, err := q.run(k, l)
		require.NoError(t, err)
		event.work.finish()
		require.Equal(t, plan.RunRow(want[offset:], src[offset:], n), event.work.written())
		devicetest.RequireSame(t, want, download(t, l.dst))
	}
}

func TestKernelsMatchTheCPU(t *testing.T) {
	q := open(t)
	src := devicetest.Bytes(1 << 20)
	for _, c := range sample(kerneltest.Cases(), 3) {
		if plan, ok := packed(c); ok {
			t.Run(c.Name, func(t *testing.T) { checkPlan(t, q, plan, src) })
		}
	}
}

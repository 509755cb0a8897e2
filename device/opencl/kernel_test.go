package opencl

import (
	"bytes"
	"errors"
	"flag"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/device/internal/split"
	"github.com/bufcast/bufcast/internal/kerneltest"
)

var everything = flag.Bool("everything", false, "test every kernel and element pair, and many pixel pairs; a driver is required")

// open opens the device whose name contains BUFCAST_OPENCL_DEVICE.
func open(tb testing.TB) *Queue {
	tb.Helper()
	all, err := Devices()
	if (errors.Is(err, ErrNoDriver) || err == nil && len(all) == 0) && !*everything {
		tb.Skip("no OpenCL device: ", err)
	}
	require.NoError(tb, err)
	for _, d := range all {
		if strings.Contains(d.Name, os.Getenv("BUFCAST_OPENCL_DEVICE")) {
			q, err := Open(d)
			require.NoError(tb, err)
			tb.Cleanup(func() { assert.NoError(tb, q.Close()) })
			return q
		}
	}
	tb.Fatal("BUFCAST_OPENCL_DEVICE matches none of ", all)
	return nil
}

// sample returns a seeded few of all, because each costs a compilation.
func sample[T any](all []T, few int) []T {
	if *everything {
		return all
	}
	if testing.Short() {
		few = 1
	}
	rand.New(rand.NewPCG(7, 7)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	return all[:min(few, len(all))]
}

// testBytes starts with every 16-bit code, as far as size allows.
func testBytes(size int) []byte {
	b := make([]byte, size)
	kerneltest.Fill(b, rand.New(rand.NewPCG(uint64(size), 1)))
	if size >= 1<<18 {
		for i := range 1 << 16 {
			b[2*i], b[2*i+1] = byte(i), byte(i>>8)
		}
	}
	return b
}

func upload(tb testing.TB, q *Queue, data []byte) Buffer {
	tb.Helper()
	b, err := q.Upload(data)
	require.NoError(tb, err)
	tb.Cleanup(func() { assert.NoError(tb, b.Close()) })
	return b
}

func download(tb testing.TB, b Buffer) []byte {
	tb.Helper()
	data := make([]byte, b.Size())
	require.NoError(tb, b.CopyTo(data))
	return data
}

func requireSame(tb testing.TB, want, got []byte) {
	tb.Helper()
	require.Len(tb, got, len(want))
	for i := range want {
		if want[i] != got[i] {
			from, to := i&^15, min(i&^15+16, len(want))
			tb.Fatalf("byte %d differs; from byte %d: % x, want % x", i, from, got[from:to], want[from:to])
		}
	}
}

// packed returns the case as a plan of one source and one destination, by
// splitting its planes from the one and merging them into the other.
func packed(c kerneltest.Case) (plan *asm.Plan, ok bool) {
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
	if len(dst) == 0 || len(c.Plan.Steps()) > 1 || len(src) > 1 && (src[0] > 32 || src[0] == 24 || src[0] != src[len(src)-1]) {
		return nil, false
	}
	plan = new(asm.Plan)
	in := []asm.Buffer{plan.Source(len(src) * src[0])}
	if len(src) > 1 {
		planes := plan.Split(in[0], len(src), src[0])
		in = append([]asm.Buffer{planes[len(src)-1]}, planes[:len(src)-1]...) // turned, so that a merge is no copy
	}
	out := plan.Apply(step.Op, in...)
	if len(dst) > 1 {
		out = plan.Merge(dst[0], []asm.Buffer{out + 1, out, out + 2, out + 3}[:len(dst)]...)
	}
	plan.Finish(out)
	return plan, true
}

// checkPlan runs plan on bytes that are aligned and on bytes that are not.
func checkPlan(t *testing.T, q *Queue, plan *asm.Plan, src []byte) {
	t.Helper()
	k, err := q.compile(plan)
	if errors.Is(err, ErrInexact) {
		t.Skip(err)
	}
	require.NoError(t, err)
	for offset := range 2 {
		n := 8*len(src)/k.SrcBits - 2 - offset
		want := bytes.Repeat([]byte{0xee}, (n+8)*k.DstBits/8)
		l := launch{split.Row(n), upload(t, q, want), upload(t, q, src)}
		l.Dst.Start, l.Src.Start = offset, offset
		event, err := q.run(k, l)
		require.NoError(t, err)
		event.work.finish()
		require.Equal(t, plan.Run(want[offset:], src[offset:], n), event.work.written())
		requireSame(t, want, download(t, l.dst))
	}
}

func TestKernelsMatchTheCPU(t *testing.T) {
	q := open(t)
	src := testBytes(1 << 20)
	for _, c := range sample(kerneltest.Cases(), 4) {
		if plan, ok := packed(c); ok {
			t.Run(c.Name, func(t *testing.T) { checkPlan(t, q, plan, src) })
		}
	}
}

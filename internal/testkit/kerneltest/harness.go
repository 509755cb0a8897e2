package kerneltest

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
	"github.com/bufcast/bufcast/internal/testkit/guard"
)

// edges are 32-bit words at which kernels change their behaviour, as floats,
// as pairs of 16-bit floats and as the upper half of doubles.
var edges = []uint32{
	0, 0, 1, 0x8000, 0x18000, 0x007fffff, 0x33000000, 0x38800000, 0x3f000000, 0x3f800000, 0x43e80000, 0x477ff000,
	0x4f000000, 0x4f800000, 0x7f7f8000, 0x7f800000, 0x7fc00000, 0x7fffffff, 0x7c007f80, 0x7ff00000, 0x43e00000, 0x43f00000,
}

// Fill writes seeded bytes in which every kind of value is common.
func Fill(b []byte, random *rand.Rand) {
	var word [4]byte
	var x uint32
	for ; len(b) > 0; b = b[copy(b, word[:]):] {
		switch kind := random.Uint32(); kind & 7 {
		case 0, 1:
			x = (edges[int(kind>>8)%len(edges)] + kind>>4&3/3 - kind>>6&3/3) ^ kind&(1<<31)
		case 2, 3:
			x = math.Float32bits(float32(random.Float32()*1.25) - 0.125)
		case 4:
			x = math.Float32bits(float32(math.Ldexp(random.Float64()-0.5, random.IntN(64)-28)))
		default:
			x = random.Uint32()
		}
		binary.LittleEndian.PutUint32(word[:], x)
	}
}

// FillWithFewNaNs is [Fill] with few bytes that could be the top of a NaN in any
// format, so that kernels which speculate that there is none are mostly right.
func FillWithFewNaNs(b []byte, random *rand.Rand) {
	Fill(b, random)
	for word := range slices.Chunk(b, 4) {
		if random.IntN(256) > 0 {
			RemoveNaNs(word)
		}
	}
}

// RemoveNaNs changes the bytes that could be the top of a NaN.
func RemoveNaNs(b []byte) {
	for i := range b {
		if b[i]&0x7c == 0x7c {
			b[i] ^= 0x04
		}
	}
}

// PlaneBits returns the element sizes of a plan's destinations and sources.
func PlaneBits(p *engine.Plan) (dst, src []int) {
	var sizes [2][engine.MaxPlanes]int
	var counts [2]int
	for _, step := range p.Steps() {
		for _, o := range step.Operands() {
			side := 1
			if o.Output {
				side = 0
			}
			if o.Plane >= 0 {
				sizes[side][o.Plane], counts[side] = o.Bits, max(counts[side], o.Plane+1)
			}
		}
	}
	return sizes[0][:counts[0]], sizes[1][:counts[1]]
}

// PlaneSize returns the bytes of n elements. Scales come in whole floats.
func PlaneSize(n, bits int) int {
	if bits == kernel.TableBits {
		return tableBytes
	}
	if bits == kernel.GroupBits {
		return (n + kernel.GroupSize - 1) / kernel.GroupSize * 4
	}
	return (n*bits + 7) / 8
}

// Sources returns sources of n elements for c, which fill writes.
func (c Case) Sources(n int, fill func([]byte)) [][]byte {
	_, srcBits := PlaneBits(c.Plan)
	sources := make([][]byte, len(srcBits))
	for i, bits := range srcBits {
		size := PlaneSize(n, bits)
		if bits == kernel.TableBits {
			size = max(size, c.TableBytes)
		}
		sources[i] = make([]byte, size)
		fill(sources[i])
	}
	if c.Repair != nil {
		c.Repair(sources)
	}
	return sources
}

// Harness runs plans beside guard pages.
type Harness struct {
	dst, src [engine.MaxPlanes]guard.Region
}

// NewHarness returns a harness for up to n elements.
func NewHarness(tb testing.TB, n int) *Harness {
	h := new(Harness)
	for i := range engine.MaxPlanes {
		h.dst[i], h.src[i] = guard.New(tb, 16*n+2*margin), guard.New(tb, 16*n+2*margin)
	}
	return h
}

const (
	margin    = 64
	untouched = 0xee
)

// Placement says where the planes of a check lie.
type Placement struct {
	Offset  int  // from the guard page, below 64
	AtEnd   bool // beside the page that follows, not the one before
	InPlace bool // where the plan allows it
	Stream  bool
}

// place returns size bytes, and the margins around them as well.
func (at Placement) place(r guard.Region, size int) (plane, around []byte) {
	if at.AtEnd {
		around = r.Tail(margin + size + at.Offset)
		plane = around[margin:][:size:size]
	} else {
		around = r.Head(at.Offset + size + margin)
		plane = around[at.Offset:][:size:size]
	}
	for i := range around {
		around[i] = untouched
	}
	return plane, around
}

// Check runs c over n elements on every tier, with sources that fill writes,
// and requires what the portable tier gives when it is not in place.
func (h *Harness) Check(tb testing.TB, c Case, n int, at Placement, fill func([]byte)) {
	tb.Helper()
	if c.Runs {
		n -= n % kernel.RunSize
	}
	dstBits, srcBits := PlaneBits(c.Plan)
	sources := c.Sources(n, fill)
	inPlace := at.InPlace && len(dstBits) == 1 && dstBits[0] == srcBits[0]
	run := func(tier asm.Tier, inPlace bool) (result int64, out []byte) {
		work := engine.Work{Stream: at.Stream}
		var arounds [][]byte
		for i, bits := range dstBits {
			plane, around := at.place(h.dst[i], PlaneSize(n, bits))
			work.Dst[i].Bytes, arounds = plane, append(arounds, around)
		}
		for i, source := range sources {
			work.Src[i].Bytes, _ = at.place(h.src[i], len(source))
			if inPlace && i == 0 {
				work.Src[0].Bytes = work.Dst[0].Bytes
			}
			copy(work.Src[i].Bytes, source)
		}
		plan := *c.Plan
		plan.Tier = tier
		switch {
		case len(dstBits) == 0:
			return int64(plan.Scan(work.Src[0].Bytes, n)), nil
		case len(dstBits)+len(sources) == 2 && !at.Stream:
			result = int64(plan.RunRow(work.Dst[0].Bytes, work.Src[0].Bytes, n))
		default:
			result = int64(plan.Run(&work, engine.Piece{Width: n, Height: 1}))
		}
		if done := PlaneSize(int(result), dstBits[0]); inPlace {
			require.Equal(tb, sources[0][done:], work.Dst[0].Bytes[done:], "%s on %v wrote past a rejected element", c.Name, tier)
			copy(work.Dst[0].Bytes[done:], bytes.Repeat([]byte{untouched}, len(sources[0])))
		}
		return result, bytes.Join(arounds, nil)
	}
	wantResult, want := run(asm.Portable, false)
	for _, tier := range asm.Tiers() {
		if tier == asm.Portable && !inPlace {
			continue
		}
		if result, got := run(tier, inPlace); result != wantResult || !bytes.Equal(got, want) {
			first := 0
			for first < len(got) && got[first] == want[first] {
				first++
			}
			end := min(first+16, len(got))
			tb.Fatalf("%s on %v, %d elements at %+v: returned %d, want %d; from byte %d of the margins: % x, want % x",
				c.Name, tier, n, at, result, wantResult, first, got[first:end], want[first:end])
		}
	}
}

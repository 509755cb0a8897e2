package asm_test

import (
	"encoding/binary"
	"flag"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
	"github.com/bufcast/bufcast/internal/testkit/kerneltest"
)

func TestEveryKernelHasACase(t *testing.T) {
	used := map[*kernel.Kernel]bool{}
	for _, c := range kerneltest.Cases() {
		for _, step := range c.Plan.Steps() {
			used[step.Kernel] = true
		}
	}
	for _, grid := range kerneltest.SearchGrids { // see search_test.go
		for _, op := range kerneltest.SearchOps(grid) {
			used[op.Kernel] = true
		}
	}
	for _, size := range kernel.PixelSizes { // see rows_test.go
		used[kernel.Mirror(size).Kernel] = true
	}
	// See rows_test.go, convolve_test.go and columns_test.go.
	ofRows := []reflect.Type{reflect.TypeFor[kernel.TransposeParams](), reflect.TypeFor[kernel.ConvolveParams](), reflect.TypeFor[kernel.ColumnParams]()}
	for _, k := range kernel.All() {
		assert.True(t, used[k] || slices.Contains(ofRows, k.ParamsType()), "no case uses %v", k)
	}
}

func TestEveryTierMatchesPortable(t *testing.T) { checkCases(t, kerneltest.Cases()) }

func checkCases(t *testing.T, cases []kerneltest.Case) {
	long, stride := 40_000, 1
	if testing.Short() {
		long, stride = 3000, 23
	}
	h := kerneltest.NewHarness(t, long)
	random := rand.New(rand.NewPCG(1, 2))
	fill := func(b []byte) { kerneltest.Fill(b, random) }
	for _, c := range cases {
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
			for _, at := range []kerneltest.Placement{{AtEnd: true}, {AtEnd: true, InPlace: true}, {Stream: true}} {
				h.Check(t, c, long, at, func(b []byte) { kerneltest.FillWithFewNaNs(b, random) })
			}
		})
	}
}

// Some kernels speculate that a round has no NaN, and must see one in any lane.
func TestOneNaNInEveryLane(t *testing.T) {
	const n = 512
	stride := 1
	if testing.Short() {
		stride = 61
	}
	h, random := kerneltest.NewHarness(t, n), rand.New(rand.NewPCG(3, 4))
	numbers := make([]byte, 16*n)
	kerneltest.Fill(numbers, random)
	kerneltest.RemoveNaNs(numbers)
	for _, c := range kerneltest.Cases() {
		for top := 1; top < n; top += stride {
			h.Check(t, c, n, kerneltest.Placement{AtEnd: true, InPlace: top&4 == 0}, func(b []byte) {
				if copy(b, numbers); top < len(b) {
					b[top] = 0x7f | byte(top)<<4
					b[top-1] |= 0x81
				}
			})
		}
	}
}

func TestEveryShortInput(t *testing.T) {
	if testing.Short() {
		t.Skip("long in an emulator")
	}
	const n = 1 << 16
	h := kerneltest.NewHarness(t, n)
	for _, c := range kerneltest.Cases() {
		if _, src := kerneltest.PlaneBits(c.Plan); slices.Equal(src, []int{16}) {
			h.Check(t, c, n, kerneltest.Placement{}, func(b []byte) {
				for i := range n {
					binary.LittleEndian.PutUint16(b[2*i:], uint16(i))
				}
			})
		}
	}
}

var everyFloat = flag.Bool("every-float", false, "write every float from 0 to 2 as sRGB")

// The tiers follow the curve in different ways.
func TestFloatsAsSRGB(t *testing.T) {
	const n, end = 1 << 16, 0x40000000
	stride := uint32(end/n + 1)
	if *everyFloat {
		stride = 1
	}
	var p engine.Plan
	in := p.Source(32)
	p.Finish(p.Apply(kernel.FloatToSRGB(kernel.Place{Field: kernel.Field{Integer: kernel.Integer{Bits: 8}}}), in, in))
	h := kerneltest.NewHarness(t, n)
	for next := uint32(0); next < end; {
		h.Check(t, kerneltest.Case{Name: "sRGB", Plan: &p}, n, kerneltest.Placement{}, func(b []byte) {
			for i := range n {
				binary.LittleEndian.PutUint32(b[4*i:], next)
				next += stride
			}
		})
	}
}

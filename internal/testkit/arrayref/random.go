package arrayref

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/testkit/guard"
	"github.com/bufcast/bufcast/internal/testkit/kerneltest"
	"github.com/bufcast/bufcast/tensor"
)

// Case is a copy between two layouts, without their memory.
type Case struct {
	To, From               codec.Format
	Option                 codec.Option
	Shape                  tensor.Shape
	DstStrides, SrcStrides []int64
}

// The lists are fixed, so that a new format changes no checksum. Repeats make the
// sizes that have kernels likelier.
var (
	formats = []codec.Format{
		codec.U8, codec.U8, codec.I8, codec.E4M3FN, codec.Bool, codec.I16, codec.BF16, codec.F16, codec.F16.BigEndian(),
		codec.F32, codec.F32, codec.I32.BigEndian(), codec.F64, codec.I64,
	}
	complexFormats = []codec.Format{codec.C64, codec.C64.BigEndian(), codec.C128}
	// Extents lie around the sides of blocks and tiles.
	extents = []int64{1, 2, 2, 3, 3, 3, 4, 4, 5, 6, 7, 8, 12, 15, 16, 17, 31, 32, 33, 63, 64, 65, 100, 127, 128, 129, 192, 256, 300, 513, 1100}
)

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// RandomCase returns a copy of at most the given number of elements.
func RandomCase(random *rand.Rand, elements int64) (c Case) {
	choices := formats
	if random.IntN(16) == 0 {
		choices = complexFormats
	}
	c.From = oneOf(random, choices...)
	c.To = oneOf(random, c.From, oneOf(random, choices...))
	c.Option = oneOf(random, 0, 0, codec.Saturate, codec.Strict)
	dimensions, sides := oneOf(random, 0, 1, 2, 2, 2, 2, 3, 3, 3, 4, 5, 12), extents
	if dimensions > 4 {
		sides = extents[:10]
	}
	for range dimensions {
		c.Shape = append(c.Shape, min(oneOf(random, sides...), elements/c.Shape.Elements()))
	}
	c.DstStrides = randomStrides(random, c.Shape, c.To, false)
	c.SrcStrides = randomStrides(random, c.Shape, c.From, true)
	return c
}

// randomStrides lays the axes out in any order. Half of the layouts also have gaps,
// reversed axes or, if mayRepeat, repeated elements.
func randomStrides(random *rand.Rand, shape tensor.Shape, f codec.Format, mayRepeat bool) []int64 {
	strides, next, plain := make([]int64, len(shape)), int64(f.Size()), random.IntN(2) == 0
	for _, axis := range random.Perm(len(shape)) {
		sign, roomy := int64(1), next < 4*int64(f.Size())*placedElements(shape, strides)
		switch choice := random.IntN(10); {
		case plain:
		case choice == 0 && roomy:
			next *= 2 + random.Int64N(3)
		case choice == 1 && roomy:
			next += 1 + random.Int64N(7)
		case choice == 2:
			next += int64(f.Size())
		case choice <= 4:
			sign = -1
		case choice == 5 && mayRepeat:
			continue
		}
		strides[axis], next = sign*next, next*shape[axis]
	}
	return strides
}

// placedElements counts the elements of the axes that have a stride so far.
func placedElements(shape tensor.Shape, strides []int64) int64 {
	elements := int64(1)
	for axis, stride := range strides {
		if stride != 0 {
			elements *= shape[axis]
		}
	}
	return elements
}

// Arrays returns the two arrays of c, in memory of exactly the size that they need.
func (c Case) Arrays(dstMemory, srcMemory func(size int) []byte) (dst, src tensor.Array) {
	array := func(f codec.Format, strides []int64, memory func(int) []byte) tensor.Array {
		a := tensor.Array{Format: f, Shape: c.Shape, Strides: strides}
		a.Data = memory(slices.Max(Offsets(a)) + f.Size())
		return a
	}
	return array(c.To, c.DstStrides, dstMemory), array(c.From, c.SrcStrides, srcMemory)
}

// Harness runs cases beside guard pages.
type Harness struct {
	dst, src guard.Region
	values   []byte
}

// NewHarness returns a harness for cases of up to the given number of elements.
func NewHarness(tb testing.TB, elements int) *Harness {
	const mostBytes = 16 * 64 // for each element, with the widest gaps
	h := &Harness{guard.New(tb, mostBytes*elements), guard.New(tb, mostBytes*elements), make([]byte, 100_003)}
	kerneltest.Fill(h.values, rand.New(rand.NewPCG(5, 5)))
	return h
}

// Check is [Check] for a case, which it puts against a guard page or a few bytes
// from one. Under Strict, few elements are rejected, so that the first is far in.
func (h *Harness) Check(tb testing.TB, c Case, random *rand.Rand) {
	tb.Helper()
	var dstAround []byte
	dst, src := c.Arrays(func(size int) (data []byte) {
		data, dstAround = h.place(h.dst, size, random)
		return data
	}, func(size int) []byte {
		data, _ := h.place(h.src, size, random)
		return data
	})
	if c.Option&codec.Strict != 0 {
		offsets := Offsets(src)
		for _, at := range offsets {
			if random.IntN(len(offsets)) > 2 {
				clear(src.Data[at:][:c.From.Size()])
			}
		}
	}
	Check(tb, dstAround, dst, src, c.Option)
	if c.To.Size() == c.From.Size() {
		src.Data, src.Strides = dst.Data, dst.Strides
		Check(tb, dstAround, dst, src, c.Option)
	}
}

// place returns size bytes full of values, and those with their margins.
func (h *Harness) place(r guard.Region, size int, random *rand.Rand) (data, around []byte) {
	const margin = 64
	offset := oneOf(random, 0, 0, random.IntN(margin))
	if around = r.Head(offset + size + margin); random.IntN(2) == 0 {
		around, offset = r.Tail(margin+size+offset), margin
	}
	for at := 0; at < len(around); {
		at += copy(around[at:], h.values[random.IntN(1000):])
	}
	return around[offset : offset+size : offset+size], around
}

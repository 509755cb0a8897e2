package fuzz_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/testkit/arrayref"
	"github.com/bufcast/bufcast/internal/testkit/guard"
	"github.com/bufcast/bufcast/internal/testkit/kerneltest"
	"github.com/bufcast/bufcast/tensor"
)

// FuzzArrayLayouts copies between layouts that are valid, beside guard pages.
func FuzzArrayLayouts(f *testing.F) {
	const elements = 1 << 14
	harness := arrayref.NewHarness(f, elements)
	f.Add(uint64(1))
	f.Fuzz(func(t *testing.T, seed uint64) {
		random := rand.New(rand.NewPCG(seed, 0))
		harness.Check(t, arrayref.RandomCase(random, elements), random)
	})
}

// FuzzArrayStrides puts any two arrays in one buffer between guard pages. They
// must be copied, or refused for the right reason. Each axis takes five bytes: its
// extent and two strides.
func FuzzArrayStrides(f *testing.F) {
	const size = 1 << 16
	formats := []codec.Format{codec.U8, codec.E4M3FN, codec.I16, codec.BF16.BigEndian(), codec.F32, codec.F64}
	memory := guard.New(f, size).Tail(size)
	kerneltest.Fill(memory, rand.New(rand.NewPCG(1, 1)))
	f.Add(uint8(0), uint8(0), uint16(0), uint16(60_000), []byte{70, 0, 70, 0, 1, 70, 0, 1, 0, 70})
	f.Add(uint8(4), uint8(2), uint16(0), uint16(4), []byte{100, 0xff, 0xf4, 0, 12, 2, 0, 0, 0, 2})
	f.Add(uint8(2), uint8(3), uint16(8), uint16(10), []byte{200, 0, 4, 0xff, 0xfc})
	f.Fuzz(func(t *testing.T, to, from uint8, dstStart, srcStart uint16, axes []byte) {
		dst := tensor.Array{Data: memory[dstStart:], Format: formats[int(to)%len(formats)]}
		src := tensor.Array{Data: memory[srcStart:], Format: formats[int(from)%len(formats)]}
		stride := func(b []byte) int64 { return int64(int8(b[0]))<<8 | int64(b[1]) }
		room := int64(1 << 14) // for the product of the extents but zeros, which the limit on shapes counts too
		for axis := range slices.Chunk(axes[:min(len(axes)/5, 12)*5], 5) {
			extent := min(int64(axis[0]), room)
			dst.Shape, room = append(dst.Shape, extent), room/max(extent, 1)
			dst.Strides, src.Strides = append(dst.Strides, stride(axis[1:])), append(src.Strides, stride(axis[3:]))
		}
		src.Shape = dst.Shape
		arrayref.CheckShared(t, memory, dst, src)
	})
}

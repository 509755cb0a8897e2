package asm_test

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/bufcast/bufcast/internal/testkit/kerneltest"
)

func TestSearchesMatchPortable(t *testing.T) {
	h, random := kerneltest.NewSearchHarness(t), rand.New(rand.NewPCG(5, 6))
	fills := []func([]byte){
		func(b []byte) { kerneltest.Fill(b, random) },
		func(b []byte) { kerneltest.Fill(b, random); kerneltest.RemoveNaNs(b) },
		func(b []byte) { // eighths give ties and zeros
			for word := range slices.Chunk(b, 4) {
				binary.LittleEndian.PutUint32(word, math.Float32bits(float32(random.IntN(33)-16)/8))
			}
		},
		func(b []byte) {
			for word := range slices.Chunk(b, 4) {
				binary.LittleEndian.PutUint32(word, math.Float32bits(float32(random.NormFloat64())))
			}
		},
	}
	for round := range 10 * len(fills) {
		for _, grid := range kerneltest.SearchGrids {
			h.Check(t, grid, fills[round%len(fills)])
		}
	}
}

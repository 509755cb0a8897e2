package asm_test

import (
	"encoding/binary"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
	"github.com/bufcast/bufcast/internal/testkit/kerneltest"
)

// checkEveryCode gives op a pixel for each code of the given bits, with that code in every channel.
func checkEveryCode(t *testing.T, op kernel.Op, bits int) {
	t.Helper()
	var p engine.Plan
	pixelBits := op.Kernel.LaneBits()[1]
	p.Finish(p.Apply(op, p.Source(pixelBits)))
	c := kerneltest.Case{Name: fmt.Sprint(op.Kernel, " of ", bits, " bits"), Plan: &p}
	kerneltest.NewHarness(t, 1<<bits).Check(t, c, 1<<bits, kerneltest.Placement{}, func(b []byte) {
		for code := range uint64(1) << bits {
			var pixel [8]byte
			binary.LittleEndian.PutUint64(pixel[:], code|code<<bits|code<<(2*bits)|code<<(3*bits))
			b = b[copy(b, pixel[:pixelBits/8]):]
		}
	})
}

// Vector code follows the curve with polynomials, and the portable forms with tables.
func TestEverySRGBCodeAndHalf(t *testing.T) {
	curved := [4]bool{true, true, true, false}
	checkEveryCode(t, kernel.SRGBToHalves(curved), 8)
	checkEveryCode(t, kernel.HalvesToSRGB(curved), 16)
}

// Vector code divides by the largest code with one product, and mostly does not look for grays.
func TestEveryGrayOfEveryDepth(t *testing.T) {
	for storage, depths := range map[kernel.Storage][]int{
		kernel.UnormShort: {1, 2, 3, 4, 5}, kernel.UnormWord: {6, 7, 8, 9, 10}, kernel.UnormLong: {16},
	} {
		for _, bits := range depths {
			from := kernel.Pixel{Storage: storage}
			for i := range 3 {
				from.Channels[i] = kernel.Field{Shift: i * bits, Integer: kernel.Integer{Bits: bits}}
			}
			for _, to := range []kernel.Storage{kernel.LumaByte, kernel.LumaShort} {
				op, ok := kernel.Recode(kernel.Pixel{Storage: to}, from)
				require.True(t, ok)
				checkEveryCode(t, op, bits)
			}
		}
	}
}

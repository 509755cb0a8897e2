package kerneltest

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
)

// keepInTable makes uint16 offsets leave a window within [tableBytes].
func keepInTable(offsets []byte) {
	for i := 1; i < len(offsets); i += 2 {
		offsets[i] = 0
	}
}

// repairIndexes makes the first of every few rows of patterns valid for a shuffle.
func repairIndexes(patterns []byte, rows int) {
	for i := range patterns {
		if i/kernel.RowBytes%rows == kernel.IndexRow {
			patterns[i] &= 0x8f
		}
	}
}

// An element of these cases is several lanes, so that no plane has less than four bits.
func blockDecoding(all *cases) {
	random := rand.New(rand.NewPCG(5, 5))
	for _, windows := range []int{1, 2, 4, 8} {
		for _, rotations := range []int{1, 16} {
			patterns := make([]byte, windows*3*kernel.RowBytes)
			Fill(patterns, random)
			repairIndexes(patterns, 3)
			for i := 0; i < windows*kernel.RowBytes; i += 2 {
				at := kernel.PatternAt(i%kernel.RowBytes, i/kernel.RowBytes, windows, kernel.FactorRow, 3)
				binary.LittleEndian.PutUint16(patterns[at:], kernel.RotationFactor(random.IntN(rotations)))
			}
			all.op(kernel.PickWords(windows, patterns), 8, kernel.TableBits).Repair = func(sources [][]byte) { keepInTable(sources[0]) }
		}
	}
	for _, values := range []int{16, 32} {
		all.op(kernel.BlockScales(kernel.HalfScale, values, -32, 0.125), 24, 24).Repair = func(sources [][]byte) { RemoveNaNs(sources[0]) }
	}
	all.op(kernel.BlockScales(kernel.ExponentScale, 32, 0, 0), 24, 24)
	all.op(kernel.BlockScales(kernel.Float8Scale, 16, 0, 0), 24, 24)

	levels := [][16]int8{{-127, -104, -83, -65, -49, -35, -22, -10, 1, 13, 25, 38, 53, 69, 89, 113}, {0, 16, 32, 48, 3, -5, 7, 9, 100}}
	for fields := range 3 {
		for _, to := range []kernel.FloatLayout{kernel.Float, kernel.Half, kernel.BFloat} {
			scaleCodes(all, to, false, levels[:fields])
		}
	}
	scaleCodes(all, kernel.BFloat, true, levels[:1])
	for _, entryBytes := range []int{4, 8} {
		all.op(kernel.LookUpCodebook(entryBytes, levels[0]), 32/entryBytes, 4, kernel.TableBits, kernel.TableBits).Repair = func(sources [][]byte) {
			keepInTable(sources[0])
			keepInTable(sources[1])
		}
	}
	all.op(kernel.UnpackTrits(), 4, 64, kernel.TableBits).Repair = func(sources [][]byte) {
		keepInTable(sources[0])
		repairIndexes(sources[1], 2)
	}
}

// nearestCodes has cases for the one kernel of a search that runs in a plan.
func nearestCodes(all *cases) {
	for i, grid := range SearchGrids {
		all.op(kernel.NearestCodes(grid, 8*i), 32, kernel.GroupBits, kernel.GroupBits)
	}
}

// scaleCodes gives the scales as biases too, since a plan has only four sources.
func scaleCodes(all *cases, to kernel.FloatLayout, paired bool, levels [][16]int8) {
	fields := len(levels)
	repair := func(sources [][]byte) {
		scales := sources[2]
		keepInTable(sources[0])
		makeFinite([][]byte{scales})
		for i := 0; i < len(scales); i += 4 {
			scales[i] = 0 // 16 bits of a scale times a level are exact
			if i+3 >= len(scales) {
				clear(scales[i:])
			} else if scales[i+3]&0x70 == 0 {
				scales[i+3] |= 0x10 // and no sum is subnormal
			}
		}
		for pair := range slices.Chunk(scales, 8) {
			if paired && len(pair) < 8 {
				clear(pair)
			} else if paired {
				copy(pair[4:], pair)
			}
		}
		if fields > 0 {
			repairIndexes(sources[3], 2)
		}
	}
	for _, hasBiases := range []bool{false, true} {
		bits := []int{4 * max(fields, 1), kernel.TableBits, 8, 64 * fields}[:3+min(fields, 1)]
		all.plan(bits, func(p *engine.Plan, in []engine.Buffer) []engine.Buffer {
			return []engine.Buffer{p.Apply(kernel.ScaleCodes(to, hasBiases, paired, levels...), slices.Insert(in, 2, in[2])...)}
		}).Repair = repair
	}
}

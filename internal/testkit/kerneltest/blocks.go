package kerneltest

import (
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
	for _, windows := range []int{1, 2, 4} {
		all.op(kernel.PickWords(windows), 4, 96, kernel.TableBits).Repair = func(sources [][]byte) {
			keepInTable(sources[0])
			repairIndexes(sources[1], 3)
		}
	}
	all.op(kernel.BlockScales(kernel.HalfScale, -32, 0.125), 64, 64).Repair = func(sources [][]byte) { RemoveNaNs(sources[0]) }
	all.op(kernel.BlockScales(kernel.ExponentScale, 0, 0), 64, 64)
	all.op(kernel.BlockScales(kernel.Float8Scale, 0, 0), 64, 64)

	levels := [][16]int8{{-127, -104, -83, -65, -49, -35, -22, -10, 1, 13, 25, 38, 53, 69, 89, 113}, {0, 16, 32, 48, 3, -5, 7, 9, 100}}
	for fields := range 3 {
		for _, to := range []kernel.FloatLayout{kernel.Float, kernel.Half, kernel.BFloat} {
			scaleCodes(all, kernel.ScaleCodes(to, false, levels[:fields]...), fields)
			scaleCodes(all, kernel.ScaleCodes(to, true, levels[:fields]...), fields)
		}
	}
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

// scaleCodes gives the scales as biases too, since a plan has only four sources.
func scaleCodes(all *cases, op kernel.Op, fields int) {
	bits := []int{4 * max(fields, 1), kernel.TableBits, 8, 64 * fields}[:3+min(fields, 1)]
	all.plan(bits, func(p *engine.Plan, in []engine.Buffer) []engine.Buffer {
		return []engine.Buffer{p.Apply(op, slices.Insert(in, 2, in[2])...)}
	}).Repair = func(sources [][]byte) {
		keepInTable(sources[0])
		makeFinite(sources[2:3])
		for i := 0; i < len(sources[2]); i += 4 {
			sources[2][i] = 0 // 16 bits of a scale times a level are exact
		}
		if fields > 0 {
			repairIndexes(sources[3], 2)
		}
	}
}

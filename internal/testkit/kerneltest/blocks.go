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
	for _, windows := range []int{1, 2, 4} {
		for _, wholeBytes := range []bool{false, true} {
			patterns := make([]byte, windows*3*kernel.RowBytes)
			Fill(patterns, random)
			repairIndexes(patterns, 3)
			for i := 0; i < windows*kernel.RowBytes; i += 2 {
				word := func(row int) []byte {
					return patterns[kernel.PatternAt(i%kernel.RowBytes, i/kernel.RowBytes, windows, row, 3):]
				}
				binary.LittleEndian.PutUint16(word(kernel.FactorRow), kernel.RotationFactor(random.IntN(16)))
				if wholeBytes {
					binary.LittleEndian.PutUint16(word(kernel.MaskRow), 0xffff)
					binary.LittleEndian.PutUint16(word(kernel.FactorRow), 1)
				}
			}
			all.op(kernel.PickWords(windows, patterns), 8, kernel.TableBits).Repair = func(sources [][]byte) { keepInTable(sources[0]) }
		}
	}
	all.op(kernel.FirstWords(), 8, kernel.TableBits).Repair = func(sources [][]byte) { keepInTable(sources[0]) }
	for _, halves := range []int{1, 2} {
		all.op(kernel.FirstHalves(halves), 8, kernel.TableBits).Repair = func(sources [][]byte) { keepInTable(sources[0]) }
	}
	all.op(kernel.ScalesAndBiases(0, 1, -1), 32, 32).Repair = func(sources [][]byte) { RemoveNaNs(sources[0]) }
	for _, values := range []int{16, 32} {
		for _, step := range []float32{0, 0.125} {
			all.op(kernel.BlockScales(kernel.HalfScale, values, -32, step), 24, 24).Repair = func(sources [][]byte) { RemoveNaNs(sources[0]) }
		}
	}
	all.op(kernel.BlockScales(kernel.ExponentScale, 32, 0, 0), 24, 24)
	all.op(kernel.BlockScales(kernel.Float8Scale, 16, 0, 0), 24, 24)

	blockCodes(all, random)
	for _, entryBytes := range []int{4, 8} {
		all.op(kernel.LookUpCodebook(entryBytes), 32/entryBytes, 4, kernel.TableBits, kernel.TableBits).Repair = func(sources [][]byte) {
			keepInTable(sources[0])
			keepInTable(sources[1])
		}
	}
}

// nearestCodes has cases for the one kernel of a search that runs in a plan.
func nearestCodes(all *cases) {
	for i, grid := range SearchGrids {
		all.op(kernel.NearestCodes(grid, 8*i), 32, kernel.GroupBits, kernel.GroupBits)
	}
}

var signedLevels = [16]int8{-127, -104, -83, -65, -49, -35, -22, -10, 0, 13, 25, 38, 53, 69, 89, 111}

// blockCodes has cases for codes that fit a table, or half of one, and for longer ones.
func blockCodes(all *cases, random *rand.Rand) {
	for _, c := range []struct {
		shape  kernel.CodeShape
		widths [2]int
		paired bool
	}{
		{kernel.WholeBytes, [2]int{8}, false}, {kernel.OneRun, [2]int{4}, false}, {kernel.TwoRuns, [2]int{4, 2}, false},
		{kernel.Nibbles, [2]int{4}, false}, {kernel.NibblesAndBit, [2]int{4, 1}, true}, {kernel.Bits, [2]int{2}, false},
		{kernel.OneRun, [2]int{4}, true}, {kernel.TwoRuns, [2]int{2, 1}, false}, {kernel.Nibbles, [2]int{4}, true},
		{kernel.Bits, [2]int{1}, true}, {kernel.OneRun, [2]int{2}, true}, {kernel.Entries, [2]int{8}, false},
		{kernel.OneRun, [2]int{2}, false}, {kernel.Trits, [2]int{2}, true},
	} {
		codes := kernel.BlockCodes{Shape: c.shape, Paired: c.paired, Levels: signedLevels}
		for f, width := range c.widths {
			codes.Fields[f].Width = width
			for i := range kernel.CodeRun {
				place := random.IntN(8*kernel.WindowBytes) &^ (width - 1)
				if width == 4 {
					place = place&^7 | i/4%3/2*4
				}
				codes.Fields[f].Places[i] = place
			}
		}
		for _, to := range []kernel.FloatLayout{kernel.Float, kernel.Half, kernel.BFloat} {
			if c.widths != [2]int{2, 1} && !c.paired || c.shape == kernel.Trits || c.shape == kernel.NibblesAndBit || to == kernel.BFloat {
				scaleCodes(all, to, codes)
			}
		}
	}
}

// scaleCodes gives the scales as biases too, since a plan has only four sources.
func scaleCodes(all *cases, to kernel.FloatLayout, codes kernel.BlockCodes) {
	bits := []int{2 * codes.Shape.Offsets(), kernel.TableBits, 8}
	switch codes.Shape {
	case kernel.OneRun, kernel.TwoRuns:
		bits = append(bits, kernel.ShiftBytes)
	case kernel.Trits:
		bits = append(bits, 4*8*kernel.TritRows)
	}
	for _, codes.HasBiases = range []bool{false, true} {
		for i := 0; codes.HasBiases && i < len(codes.Levels); i++ {
			codes.Levels[i] = max(codes.Levels[i], -codes.Levels[i]/2)
		}
		if codes.BiasesAmongScales() {
			codes.Fields[0].Width, codes.Fields[1].Width, codes.Levels = 4, 1, [16]int8{0, 16}
		} else if codes.Shape == kernel.NibblesAndBit {
			codes.Levels = [16]int8{-16, 0}
		}
		secondWidth := codes.Fields[1].Width
		repeats := codes.Paired && !codes.BiasesAmongScales() // a bias must not just repeat its scale
		op, positive := kernel.ScaleCodes(to, codes), codes.HasBiases && codes.Shape.AreLevels()
		c := all.plan(bits, func(p *engine.Plan, in []engine.Buffer) []engine.Buffer {
			return []engine.Buffer{p.Apply(op, slices.Insert(in, 2, in[2])...)}
		})
		shares := codes.Shape == kernel.TwoRuns && codes.HasBiases
		c.Runs = shares
		c.Repair = func(sources [][]byte) {
			keepInTable(sources[0])
			for i := 0; positive && i < len(sources[1]); i++ {
				sources[1][i] &= 0x7f
			}
			repairBlockScales(sources[2], repeats)
			for _, shifts := range sources[3:] {
				if codes.Shape == kernel.Trits {
					repairIndexes(shifts, kernel.TritRows)
				} else {
					repairShifts(shifts, secondWidth)
				}
			}
			if shares {
				shareRuns(sources[0], sources[3])
			}
		}
	}
}

// repairShifts keeps each field within its byte.
func repairShifts(shifts []byte, secondWidth int) {
	for run := range slices.Chunk(shifts, kernel.ShiftBytes) {
		var given [kernel.ShiftBytes]byte
		copy(given[:], run)
		copy(run, []byte{0: given[0] % 5, 4: given[4] % byte(9-max(secondWidth, 1)), 7: 0})
	}
}

// shareRuns makes each four runs share their bytes, as two runs with biases must.
func shareRuns(offsets, shifts []byte) {
	const offsetBytes = 4 // of a run
	for run := range len(offsets) / offsetBytes {
		offsets[offsetBytes*run] = offsets[offsetBytes*(run&^1)]
		offsets[offsetBytes*run+2] = offsets[offsetBytes*(run&^3)+2]
		shifts[kernel.ShiftBytes*run] = byte(run % 2 * 4)
		shifts[kernel.ShiftBytes*run+4] = shifts[kernel.ShiftBytes*(run&^3)+4]&4 + byte(run%4)
	}
}

// repairBlockScales leaves scales of a moderate size, whose products with levels are exact.
func repairBlockScales(scales []byte, paired bool) {
	whole := len(scales) &^ 7
	clear(scales[whole:])
	for pair := range slices.Chunk(scales[:whole], 8) {
		for scale := range slices.Chunk(pair, 4) {
			scale[0] = 0
			if exponent := scale[3] & 0x7f; exponent == 0 {
				scale[1], scale[2] = 0, 0
			} else {
				scale[3] = scale[3]&0x80 | min(max(exponent, 0x10), 0x6b)
			}
		}
		if paired {
			copy(pair[4:], pair)
		}
	}
}

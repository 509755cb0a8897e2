package kerneltest

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/bufcast/bufcast/internal/kernel"
)

// Nibbles returns the cases of packed weights with any terms.
func Nibbles() []Case { return casesOf(nibbles) }

// NibblesByGroups returns those whose groups come in pairs, or in no order.
func NibblesByGroups() []Case { return casesOf(nibblesByGroups) }

func nibbles(all *cases) {
	const group = kernel.GroupBits
	for i, float := range []kernel.FloatLayout{kernel.Float, kernel.Half, kernel.BFloat, kernel.BFloat} {
		all.op(kernel.DequantizeNibbles(float, squaredLevels(), i%2 == 0, false), 8, group, group, group).Repair = makeTermsFinite
	}
	all.op(kernel.ZipNibbles([8]byte{0, 4, 1, 5, 2, 6, 3, 7}), 32, 32)
}

func nibblesByGroups(all *cases) {
	const group = kernel.GroupBits
	for i, float := range []kernel.FloatLayout{kernel.Float, kernel.Half, kernel.BFloat} {
		all.op(kernel.DequantizeNibbles(float, squaredLevels(), i == 1, true), 8, group, group, group).Repair = pairTerms
		// An element is half a word, so that its values fit the harness.
		all.op(kernel.DequantizeColumns(float), 16, 4, kernel.TableBits).Repair = repairEntries
	}
}

// pairTerms zeroes a last group that has no partner, as the padding of a tail is.
func pairTerms(sources [][]byte) {
	makeTermsFinite(sources)
	for _, terms := range sources[1:] {
		for pair := range slices.Chunk(terms, 8) {
			if copy(pair[4:], pair) == 0 {
				clear(pair)
			}
		}
	}
}

// repairEntries fills the table with two kinds of lines, moderate scales and biased zero
// points, and makes every place the start of such a pair.
func repairEntries(sources [][]byte) {
	places, table := sources[1], sources[2]
	keepInTable(places)
	for i := range places {
		places[i] &= (tableBytes - kernel.ColumnEntryBytes) / kernel.EntryUnit
	}
	for at := 0; at < len(table); at += 4 {
		word := binary.LittleEndian.Uint32(table[at:])
		if at%kernel.ColumnEntryBytes < kernel.ColumnEntryBytes/2 {
			word = word&0x9fffffff | 0x20000000
		} else {
			word = math.Float32bits(kernel.ColumnZeroBias + float32(word%17))
		}
		binary.LittleEndian.PutUint32(table[at:], word)
	}
}

func squaredLevels() (levels [16]float32) {
	for code := range levels {
		levels[code] = float32(code*code-49) / 9
	}
	return levels
}

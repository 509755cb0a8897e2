package resample

import (
	"encoding/binary"
	"math"

	"github.com/bufcast/bufcast/internal/kernel"
)

const (
	// maxTaps is the most samples that a kernel adds up for one result. A float32 sum
	// of more would drift, and integer weights would grow too coarse.
	maxTaps = 256

	tableBytes, tableResults = 80 << 10, 4096
)

// table holds the weights of some results, as the kernels take them. It keeps them
// from one call to the next, since video asks for the same again.
type table struct {
	axis     axis
	integers bool // else floats
	results  span

	places  [tableResults + 1]place // the last one only ends the entries
	entries [tableBytes]byte
}

// place says where a result's entry starts, and which samples it may read.
type place struct{ offset, start, end int32 }

// resultsInTable returns how many of an axis always fit.
func resultsInTable(a *axis) int {
	return min(tableResults, tableBytes/(kernel.EntryHeader+4*a.maxTaps()))
}

// cover makes sure that t holds the wanted results. If it must start afresh, it
// takes as many more as fit, up to the limit.
func (t *table) cover(a *axis, integers bool, wanted span, limit int) {
	if t.axis == *a && t.integers == integers && t.results.start <= wanted.start && wanted.end <= t.results.end {
		return
	}
	t.axis, t.integers, t.results = *a, integers, span{wanted.start, wanted.start}
	var room [maxTaps]float64
	largest, entries := kernel.EntryHeader+4*a.maxTaps(), t.entries[:0]
	for ; t.results.end < limit && t.results.len() < tableResults && len(entries)+largest <= tableBytes; t.results.end++ {
		taps := a.taps(t.results.end)
		counted, moved := a.trimmed(&taps), 0
		if a.packed {
			moved = t.results.end*a.maxTaps() - taps.start
		}
		t.places[t.results.len()] = place{int32(len(entries)), int32(taps.start + moved), int32(taps.end + moved)}
		heights := room[:counted.len()]
		total := a.heights(heights, &taps, counted.start)
		if integers {
			entries = appendIntegers(entries, counted.start+moved, heights, total, a.weightShift())
		} else {
			entries = appendFloats(entries, counted.start+moved, heights, total)
		}
	}
	t.places[t.results.len()].offset = int32(len(entries))
}

// reach returns the samples that some results may read.
func (t *table) reach(results span) span {
	return span{int(t.places[results.start-t.results.start].start), int(t.places[results.end-1-t.results.start].end)}
}

// taps returns the entries of some results. Integer weights come in pairs, so an
// entry may read one sample past its reach, with a weight of zero.
func (t *table) taps(results span) kernel.Taps {
	start, end, reach := t.places[results.start-t.results.start], t.places[results.end-t.results.start], t.reach(results)
	return kernel.Taps{
		Entries: t.entries[start.offset:end.offset], Count: results.len(), First: reach.start, End: reach.end + 1, Shift: t.axis.weightShift(),
	}
}

// heights fills dst for the samples from first on, and returns their total.
func (a *axis) heights(dst []float64, t *taps, first int) (total float64) {
	for i := range dst {
		dst[i] = a.height(t, first+i)
		total += dst[i]
	}
	return total
}

// weightShift returns the bits in the fraction of an integer weight. No weight
// reaches 2, nor 4/stretch, so a wider filter can have more.
func (a *axis) weightShift() int {
	shift := 14
	for width := min(a.stretch, float64(a.sources)); width >= 4; width /= 2 {
		shift++
	}
	return shift
}

func appendHeader(entries []byte, first, words int) []byte {
	return binary.LittleEndian.AppendUint64(entries, uint64(first)|uint64(4*words)<<32)
}

func appendFloats(entries []byte, first int, heights []float64, total float64) []byte {
	entries = appendHeader(entries, first, len(heights))
	for _, height := range heights {
		entries = binary.LittleEndian.AppendUint32(entries, math.Float32bits(float32(height/total)))
	}
	return entries
}

// appendIntegers rounds the running sum and not each weight, so that they add up to
// exactly 1, and a flat picture keeps its value.
func appendIntegers(entries []byte, first int, heights []float64, total float64, shift int) []byte {
	entries = appendHeader(entries, first, (len(heights)+1)/2)
	scale, sum, before := float64(int(1)<<shift)/total, 0.0, 0
	for _, height := range heights {
		sum += height
		rounded := int(math.Floor(float64(sum*scale) + 0.5))
		entries, before = binary.LittleEndian.AppendUint16(entries, uint16(rounded-before)), rounded
	}
	if len(heights)%2 != 0 {
		entries = append(entries, 0, 0)
	}
	return entries
}

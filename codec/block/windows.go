package block

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
)

// This file turns the fields of scales, codebook entries and trits into the tables by
// which kernels find them. Package kernel explains windows and patterns.

// piece is the part of a number that one field holds.
type piece struct{ lane, bit, width, to int }

func (p piece) firstByte() int { return p.bit / 8 }
func (p piece) lastByte() int  { return (p.bit + p.width - 1) / 8 }

// byteOfLane returns where a shuffle puts the piece's first byte. One byte for the top of a word goes there.
func (p piece) byteOfLane() int {
	if p.to >= 8 && p.firstByte() == p.lastByte() {
		return 1
	}
	return 0
}

// bitOfLane returns where the piece starts after that shuffle.
func (p piece) bitOfLane() int { return 8*p.byteOfLane() + p.bit%8 }

// excludes reports whether two pieces need a window each. A lane has two bytes, but only one rotation.
func (p piece) excludes(q piece) bool {
	apart := p.byteOfLane() != q.byteOfLane() && p.firstByte() == p.lastByte() && q.firstByte() == q.lastByte()
	return p.lane == q.lane && (!apart || p.to-p.bitOfLane() != q.to-q.bitOfLane())
}

// pieces returns what the lanes of so many values are made of, if a block has the given
// number of lanes. Where it has fewer numbers than that, each fills several lanes.
func (l *layout) pieces(all fields, lanes, values int) (pieces []piece) {
	repeats := lanes / all.count()
	for block := range values / l.elements {
		for _, f := range all {
			for index, bit := range f.places() {
				for i := range repeats {
					pieces = append(pieces, piece{block*lanes + index*repeats + i, 8*block*l.size + bit, f.width, f.to})
				}
			}
		}
	}
	return pieces
}

// window is 16 bytes of blocks, and the pieces that are taken from them.
type window struct {
	offset int
	pieces []piece
}

func (w window) takes(p piece) bool {
	return p.lastByte() < w.offset+kernel.WindowBytes && !slices.ContainsFunc(w.pieces, p.excludes)
}

// windows returns, for each 16 bytes of lanes, as few windows as hold their pieces.
// None passes the end of the block in which it starts.
func (l *layout) windows(pieces []piece, laneBytes int) [][]window {
	var segments [][]window
	for _, p := range slices.SortedStableFunc(slices.Values(pieces), func(a, b piece) int { return cmp.Compare(a.bit, b.bit) }) {
		segment := p.lane * laneBytes / kernel.WindowBytes
		for len(segments) <= segment {
			segments = append(segments, nil)
		}
		found := slices.IndexFunc(segments[segment], func(w window) bool { return w.takes(p) })
		if found < 0 {
			blockEnd := (p.firstByte()/l.size + 1) * l.size
			found = len(segments[segment])
			segments[segment] = append(segments[segment], window{offset: min(p.firstByte(), blockEnd-kernel.WindowBytes)})
		}
		segments[segment][found].pieces = append(segments[segment][found].pieces, p)
	}
	return segments
}

// tables are the offsets and the patterns for a tile or a span.
type tables struct{ offsets, patterns []byte }

func lineAligned(size int) []byte { return engine.Aligned(make([]byte, size+engine.LineBytes))[:size] }

// tabulate gives every segment the same number of windows, and has describe fill in
// the rows for each piece.
func tabulate(segments [][]window, windows, rows, laneBytes int, describe func(p piece, row func(int) []byte)) tables {
	t := tables{make([]byte, 2*len(segments)*windows), lineAligned(len(segments) * windows * rows * kernel.WindowBytes)}
	for i := range t.patterns {
		if i/kernel.RowBytes%rows == kernel.IndexRow {
			t.patterns[i] = kernel.NoIndex
		}
	}
	for i, segment := range segments {
		for w, from := range segment {
			binary.LittleEndian.PutUint16(t.offsets[2*(i*windows+w):], uint16(from.offset))
			for _, p := range from.pieces {
				row := func(row int) []byte {
					return t.patterns[kernel.PatternAt(p.lane*laneBytes, w, windows, row, rows):][:laneBytes]
				}
				for at := p.firstByte(); at <= p.lastByte(); at++ {
					row(kernel.IndexRow)[p.byteOfLane()+at-p.firstByte()] = byte(at - from.offset)
				}
				describe(p, row)
			}
		}
	}
	return t
}

// wordPicker reads a series of numbers from blocks, as 16-bit words.
type wordPicker struct {
	op        kernel.Op
	offsets   []byte
	unitBytes int // of words, for unitElements values
}

// newWordPicker has a word for every so many values, times a power of two.
// Of several series it takes a word of each in turn. Without fields it returns nil.
func (l *layout) newWordPicker(values, times int, series ...fields) *wordPicker {
	if len(series[0]) == 0 {
		return nil
	}
	var pieces []piece
	for i, all := range series {
		for _, p := range l.pieces(all, l.elements/values, spanElements) {
			p.lane = p.lane*len(series) + i
			pieces = append(pieces, p)
		}
	}
	segments := l.windows(pieces, 2)
	windows := len(slices.MaxFunc(segments, func(a, b []window) int { return len(a) - len(b) }))
	windows = 1 << bits.Len(uint(windows-1)) // the kernels are for powers of two
	t := tabulate(segments, windows, kernel.FactorRow+1, 2, func(p piece, row func(int) []byte) {
		mask := row(kernel.MaskRow)
		binary.LittleEndian.PutUint16(mask, binary.LittleEndian.Uint16(mask)|uint16((1<<p.width-1)<<p.bitOfLane()))
		binary.LittleEndian.PutUint16(row(kernel.FactorRow), kernel.RotationFactor(p.to+bits.TrailingZeros(uint(times))-p.bitOfLane()))
	})
	op := kernel.FirstWords() // a block's only word starts a window of its own
	if l.elements > values {
		op = kernel.PickWords(windows, t.patterns)
	}
	return &wordPicker{op, t.offsets, 2 * len(series) * unitElements / values}
}

// appendStep adds what fills dst, unless w is nil.
func (w *wordPicker) appendStep(steps []step, dst []byte) []step {
	if w == nil {
		return steps
	}
	return append(steps, step{op: &w.op, call: kernel.Call{Operand: operands{dst, w.offsets}}, unitBytes: w.unitBytes, blocks: 2})
}

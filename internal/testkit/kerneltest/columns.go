package kerneltest

import (
	"bytes"
	"encoding/binary"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/kernel"
	"github.com/bufcast/bufcast/internal/testkit/guard"
)

// ColumnCase is a call of a [kernel.ColumnDequantizer], which fits no plan and so has no [Case].
type ColumnCase struct {
	To          kernel.FloatLayout
	Blocks, Gap int // across, and the bytes between rows
	At          Placement
}

// ColumnCases returns every format in a few shapes and placements.
func ColumnCases() (all []ColumnCase) {
	for _, to := range []kernel.FloatLayout{kernel.Float, kernel.Half, kernel.BFloat} {
		for _, blocks := range []int{1, 2, 5} {
			for _, atEnd := range []bool{false, true} {
				all = append(all,
					ColumnCase{to, blocks, 0, Placement{AtEnd: atEnd}},
					ColumnCase{to, blocks, 7, Placement{AtEnd: atEnd, Offset: 3}},
					ColumnCase{to, blocks, 128, Placement{AtEnd: atEnd, Stream: true}})
			}
		}
	}
	return all
}

// ColumnHarness runs those cases beside guard pages.
type ColumnHarness struct{ dst, words, places, entries guard.Region }

// NewColumnHarness returns a harness that lasts until the test ends.
func NewColumnHarness(tb testing.TB) *ColumnHarness {
	const most = 16 << 10
	return &ColumnHarness{guard.New(tb, most), guard.New(tb, most), guard.New(tb, most), guard.New(tb, most)}
}

// Check requires every tier to give what the portable one does, for inputs that fill writes.
// It returns that result, with its gaps and margins.
func (h *ColumnHarness) Check(tb testing.TB, c ColumnCase, fill func([]byte)) []byte {
	tb.Helper()
	const groups = 11
	columns := c.Blocks * kernel.ColumnWidth
	input := func(r guard.Region, size int) []byte {
		b, _ := c.At.place(r, size)
		fill(b)
		return b
	}
	wordsPitch := 4*kernel.ColumnHeight + c.Gap
	words, places, entries := input(h.words, columns/8*wordsPitch-c.Gap), input(h.places, 2*columns), input(h.entries, groups*kernel.ColumnEntryBytes)
	for at := 0; at < len(places); at += 2 {
		binary.LittleEndian.PutUint16(places[at:], uint16(places[at])%groups*kernel.ColumnEntryBytes/kernel.EntryUnit)
	}
	repairEntries(entries)
	run := func(tier asm.Tier) []byte {
		pitch := columns*c.To.Bits()/8 + c.Gap
		dst, around := c.At.place(h.dst, kernel.ColumnHeight*pitch-c.Gap)
		d := new(kernel.ColumnDequantizer)
		d.Set(int(tier), c.To)
		d.Words(words, wordsPitch, len(words))
		d.Run(dst, pitch, c.At.Stream, places, entries)
		asm.Fence()
		return bytes.Clone(around)
	}
	want := run(asm.Portable)
	for _, tier := range asm.Tiers() {
		require.Equal(tb, want, run(tier), "%+v on %v", c, tier)
	}
	return want
}

// repairEntries gives each moderate scales, and then biased zero points.
func repairEntries(entries []byte) {
	for at := 0; at < len(entries); at += 4 {
		word := binary.LittleEndian.Uint32(entries[at:])
		if at%kernel.ColumnEntryBytes < kernel.ColumnEntryBytes/2 {
			word = word&0x9fffffff | 0x20000000
		} else {
			word = math.Float32bits(kernel.ColumnZeroBias + float32(word%17))
		}
		binary.LittleEndian.PutUint32(entries[at:], word)
	}
}

package data

import (
	"encoding/binary"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
)

// groupTable has room for every index of 16 bits, so that a lookup needs no check of its
// bounds. It has no more entries than a strip has columns.
type groupTable [stripTerms * floatBytes]byte

// lookUpByGroup is for 4 bits in columns whose groups are in no order. The kernel
// gives what every code means in every group of a row, and each value is then looked up.
func (t *strip) lookUpByGroup(to kernel.FloatLayout) {
	const everyCode = "\x10\x32\x54\x76\x98\xba\xdc\xfe"
	plan, count := t.nibblePlan(to), t.groups.count
	codes := t.memory.bytes.sized(count * codeRun / 2)
	for rest := codes; len(rest) > 0; rest = rest[len(everyCode):] {
		copy(rest, everyCode)
	}
	starts := t.memory.starts.sized(t.width) // of each column's group in the table
	for i := range starts {
		starts[i] = uint16((int64(t.groups.listed[i]) - t.groups.first) * codeRun)
	}
	table, eachOnce := (*groupTable)(t.memory.floats.sized(int64(len(groupTable{})))), spreading{t.memory.index.sized(count), 1}
	for y := range t.height {
		var work engine.Work
		work.Dst[0].Bytes, work.Src[0].Bytes = table[:], codes
		t.spreadTerms(&work, y, 1, eachOnce)
		plan.Run(&work, engine.Piece{Width: len(codes), Height: 1})
		if to == kernel.Float {
			table.lookUpWords(t.dst.from(y).bytes, starts, t.codes.from(y).bytes)
		} else {
			table.lookUpShorts(t.dst.from(y).bytes, starts, t.codes.from(y).bytes)
		}
	}
}

// lookUpShorts stores only after several loads, since some processors are set to let
// no load pass a store.
func (table *groupTable) lookUpShorts(dst []byte, starts []uint16, codes []byte) {
	for i := range len(starts) / 8 {
		to, at, eight := (*[16]byte)(dst[16*i:16*i+16]), (*[8]uint16)(starts[8*i:8*i+8]), binary.LittleEndian.Uint32(codes[4*i:4*i+4])
		entry := func(j int) uint64 {
			offset := 2 * int(at[j]+uint16(eight>>(4*j)&15))
			return uint64(binary.LittleEndian.Uint16(table[offset:offset+2])) << (j % 4 * 16)
		}
		low, high := entry(0)|entry(1)|entry(2)|entry(3), entry(4)|entry(5)|entry(6)|entry(7)
		binary.LittleEndian.PutUint64(to[:], low)
		binary.LittleEndian.PutUint64(to[8:], high)
	}
}

func (table *groupTable) lookUpWords(dst []byte, starts []uint16, codes []byte) {
	for i := range len(starts) / 4 {
		to, at, four := (*[16]byte)(dst[16*i:16*i+16]), (*[4]uint16)(starts[4*i:4*i+4]), binary.LittleEndian.Uint16(codes[2*i:2*i+2])
		entry := func(j int) uint64 {
			offset := 4 * int(at[j]+four>>(4*j)&15)
			return uint64(binary.LittleEndian.Uint32(table[offset:offset+4])) << (j % 2 * 32)
		}
		low, high := entry(0)|entry(1), entry(2)|entry(3)
		binary.LittleEndian.PutUint64(to[:], low)
		binary.LittleEndian.PutUint64(to[8:], high)
	}
}

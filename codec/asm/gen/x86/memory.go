package x86

import (
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/internal/kernel"
)

// next returns the address of an operand's next size bytes and moves past them.
func (f *function) next(index, size int) operand.Mem {
	at := operand.Mem{Base: pointerRegisters[index], Disp: f.offset[index]}
	f.offset[index] += size
	if f.isBackward(index) {
		at.Disp = -f.offset[index]
	}
	return at
}

func (f *function) isBackward(index int) bool { return slices.Contains(f.program.Backward, index) }

func (f *function) load(in vector.Instruction) []reg.Register {
	one := func(opcode string, size int) []reg.Register {
		return []reg.Register{f.emit(opcode, f.source(in.Operand, f.next(in.Operand, size), size))}
	}
	switch in.Op {
	case "Load":
		return one("VMOVUPS", f.width)
	case "LoadWide":
		return one("VPMOVZX"+widthLetters[in.N]+widthLetters[in.Lane.Bits], f.width*in.N/in.Lane.Bits)
	case "LoadHalves":
		return one("VCVTPH2PS", f.width/2)
	case "LoadFloats":
		return one("VCVTPS2PD", f.width/2)
	case "LoadGroup":
		f.groupLanes[in.Operand] += f.width / 4
		if f.groupLanes[in.Operand]%kernel.GroupSize != 0 {
			return one("VBROADCASTSS", 0)
		}
		return one("VBROADCASTSS", 4)
	case "LoadAt":
		return []reg.Register{f.emit(f.pick("VBROADCASTI128", "VBROADCASTI32X4"), f.next(in.Operand, 0).Offset(in.N))}
	case "LoadWordAt":
		return []reg.Register{f.emit("VBROADCASTSS", f.next(in.Operand, 0).Offset(in.N))}
	case "LoadAhead":
		f.loadAhead(in)
		return nil
	case "LoadRunsAt":
		return f.loadRunsAt(in)
	case "LoadVectorAt":
		return []reg.Register{f.emit("VMOVUPS", f.next(in.Operand, 0).Offset(in.N))}
	case "LoadRow":
		return []reg.Register{f.loadRow(in)}
	case "LoadSegments":
		return []reg.Register{f.loadSegments(in)}
	case "LoadNothing":
		f.next(in.Operand, in.N)
		return nil
	case "LoadSegmentsAt":
		return f.loadSegmentsAt(in.Table, in.Operand, in.N)
	case "LoadBelow":
		return []reg.Register{f.emit("VMOVUPS", f.below(in))}
	case "LoadEntry":
		return f.loadEntry(in)
	case "LoadTwelves":
		return f.loadTwelves(in.Operand)
	case "LoadInterleaved":
		return f.loadInterleaved(in.Operand, in.Lane.Bits/8, in.N)
	}
	panic("unknown operation " + in.Op)
}

func (f *function) store(in vector.Instruction, a []reg.Register) {
	f.written[in.Operand] = true
	switch in.Op {
	case "Store":
		f.write(in.Operand, a[0])
	case "StoreHalves":
		f.write(in.Operand, f.toHalves(a[0]))
	case "StoreFloats":
		f.write(in.Operand, f.emitSized(f.width/2, f.pick("VCVTPD2PSY", "VCVTPD2PS"), a[0]))
	case "StoreBelow":
		f.writeAt(in.Operand, f.below(in), a[0])
	case "StoreRow":
		f.emitTo(f.seekOutput(in), "VMOVUPS", a[0])
	case "StoreRowOfTwelves":
		f.storeRowOfTwelves(in, a[0])
	case "StoreSegments":
		f.storeSegments(in, a[0])
	case "StoreTwelves":
		f.storeTwelves(in.Operand, a)
	case "StoreInterleaved":
		f.storeInterleaved(in.Operand, in.Lane.Bits/8, a)
	default:
		panic("unknown operation " + in.Op)
	}
}

func (f *function) write(index int, v reg.Register) {
	at := f.next(index, int(v.Size()))
	if f.pending.holdsStores {
		f.pending.stores = append(f.pending.stores, func() { f.writeAt(index, at, v) })
		return
	}
	f.writeAt(index, at, v)
}

func (f *function) writeAt(index int, at operand.Mem, v reg.Register) {
	switch {
	case f.last != nil:
		f.emitTo(at, "VMOVDQU8", v, f.within(index, at))
	case f.stream:
		f.emitTo(at, "VMOVNTPS", v)
	default:
		f.emitTo(at, "VMOVUPS", v)
	}
}

func (f *function) loadSegmentsAt(table, offsets, ways int) []reg.Register {
	from := operand.Mem{Base: f.next(table, 0).Base, Index: tableRegister, Scale: 1}
	vs := make([]reg.Register, ways)
	for segment := range f.width / 16 {
		for way, v := range vs {
			f.emitTo(tableRegister, "MOVWQZX", f.next(offsets, 2))
			vs[way] = f.loadSegment(v, segment, from)
		}
	}
	return vs
}

// loadSegment returns v with one more segment, or a new vector for the first.
func (f *function) loadSegment(v reg.Register, segment int, from operand.Mem) reg.Register {
	if segment == 0 {
		return f.emit(f.pick("VBROADCASTF128", "VBROADCASTF32X4"), from)
	}
	return f.emit(f.pick("VINSERTF128", "VINSERTF32X4"), operand.U8(segment), from, v)
}

// loadTwelves spreads each of four overlapping loads over the segments. The
// last starts early, so that it ends with the data.
func (f *function) loadTwelves(index int) []reg.Register {
	start, words := f.next(index, 3*f.width), f.width/4
	vs := make([]reg.Register, 4)
	for i := range vs {
		early := i / 3 * words / 4
		spread := f.indexes(func(w int) int { return early + w/4*3 + min(w%4, 2) })
		vs[i] = f.emit("VPERMD", f.source(index, start.Offset(i*f.width*3/4-4*early), f.width), spread)
	}
	return vs
}

// storeTwelves draws each of three vectors from two neighbours of the four.
func (f *function) storeTwelves(index int, vs []reg.Register) {
	words := f.width / 4
	kept := words * 3 / 4
	place := func(w int) int { return w/3*4 + w%3 } // of the w-th kept word, counted through all four
	if f.wide() {
		for i := range 3 {
			from := f.indexes(func(w int) int { return place(i*words+w) - i*words })
			f.write(index, f.emitInto(f.clone(from), "VPERMI2D", vs[i+1], vs[i]))
		}
		return
	}
	// Each word goes straight to its final lane, so that blends can finish.
	placed := make([]reg.Register, 4)
	for i, v := range vs {
		placed[i] = f.emit("VPERMD", v, f.indexes(func(w int) int {
			return place((w+4*words-i*kept)%words) % words
		}))
	}
	for i := range 3 {
		fromNext := operand.U8(0xff << ((i + 1) * kept % words) & 0xff)
		f.write(index, f.emit("VPBLENDD", fromNext, placed[i+1], placed[i]))
	}
}

// sortChannels sorts the bytes of each segment by channel, or does the inverse.
// Three channels are sorted as if there were four.
func (f *function) sortChannels(vs []reg.Register, size, ways int, inverse bool) {
	if size == 4 && ways > 2 {
		return
	}
	table, share := make([]byte, 16), 16/(ways+ways%2)
	for sorted := range share * ways {
		mixed := (sorted%share/size*ways+sorted/share)*size + sorted%size
		if inverse {
			table[mixed] = byte(sorted)
		} else {
			table[sorted] = byte(mixed)
		}
	}
	order := f.constant(f.data.add(table))
	for i, v := range vs {
		vs[i] = f.emit("VPSHUFB", order, v)
	}
}

// transposeSegments turns 2 or 4 vectors, each with a piece of every channel
// in each segment, into one for each channel, or the reverse.
func (f *function) transposeSegments(vs []reg.Register) []reg.Register {
	zip := func(lane vector.Lane, a, b reg.Register) []reg.Register {
		return []reg.Register{f.binary("ZipLow", lane, a, b), f.binary("ZipHigh", lane, a, b)}
	}
	if len(vs) == 2 {
		return zip(vector.U64, vs[0], vs[1])
	}
	first, second := zip(vector.U32, vs[0], vs[1]), zip(vector.U32, vs[2], vs[len(vs)-1])
	return append(zip(vector.U64, first[0], second[0]), zip(vector.U64, first[1], second[1])...)
}

func (f *function) loadInterleaved(index, size, ways int) []reg.Register {
	var vs []reg.Register
	if ways == 3 {
		vs = f.loadTwelves(index)
	}
	for len(vs) < ways {
		vs = append(vs, f.emit("VMOVUPS", f.next(index, f.width)))
	}
	f.sortChannels(vs, size, ways, false)
	channels := f.transposeSegments(vs)[:ways]
	for i, v := range channels {
		channels[i] = f.collect(v, len(vs))
	}
	return channels
}

func (f *function) storeInterleaved(index, size int, channels []reg.Register) {
	ways := len(channels)
	for i, v := range channels {
		channels[i] = f.deal(v, ways+ways%2)
	}
	vs := f.transposeSegments(channels)
	f.sortChannels(vs, size, ways, true)
	if ways == 3 {
		f.storeTwelves(index, vs)
		return
	}
	for _, v := range vs {
		f.write(index, v)
	}
}

package neon

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bufcast/bufcast/codec/asm/gen/vector"
	"github.com/bufcast/bufcast/internal/kernel"
)

const (
	vectorBytes = 16
	loadLatency = 5
)

var goArrangements = map[int]string{8: "B16", 16: "H8", 32: "S4", 64: "D2"}

// access is the part of an operand that an instruction reads or writes. In the
// instruction's text, @ stands for the address.
type access struct {
	operand, offset, size int
	// advances is set for structure loads and stores, which take no offset and
	// move their pointer on.
	advances bool
}

// stream is how far the loop's body has come through an operand.
type stream struct {
	offset int
	// held is a vector that was loaded from heldAt and is used piece by piece, and
	// unstored the lower half of one that will be stored there.
	held, unstored *value
	heldAt         int
	groupLanes     int
	open           *instruction // a load or store that the next can pair with
}

func (f *function) stream(operand int) *stream {
	if f.streams[operand] == nil {
		f.streams[operand] = &stream{}
	}
	return f.streams[operand]
}

// next moves past size bytes of an operand and returns where they start.
func (f *function) next(operand, size int) int {
	s := f.stream(operand)
	s.offset += size
	if f.isBackward(operand) {
		return -s.offset
	}
	return s.offset - size
}

func (f *function) isBackward(operand int) bool { return slices.Contains(f.program.Backward, operand) }

var moveBySize = map[int]string{4: "FMOVS", 8: "FMOVD", 16: "FMOVQ"}

// partner returns the access of one vector that ends where at starts.
func (f *function) partner(at access) *instruction {
	open := f.stream(at.operand).open
	if open == nil || at.size != vectorBytes || open.access.size != vectorBytes ||
		open.access.offset+vectorBytes != at.offset || at.offset%vectorBytes != 0 {
		return nil
	}
	return open
}

// read makes a pair where the earlier load stands, and write where the later
// store stands. That is safe in place, as loads only move up and stores down.
func (f *function) read(at access) *value {
	if pair := f.partner(at); pair != nil {
		pair.text, pair.access.size = "FLDPQ @, (F{0}, F{1})", 2*vectorBytes
		pair.results = append(pair.results, &value{from: pair})
		return pair.results[1]
	}
	in := &instruction{text: moveBySize[at.size] + " @, F{0}", access: &at, latency: loadLatency}
	f.stream(at.operand).open = in
	return f.append(in, 1)[0]
}

func (f *function) write(at access, v *value) {
	in := &instruction{text: moveBySize[at.size] + " F{0}, @", args: []*value{v}, access: &at}
	if pair := f.partner(at); pair != nil {
		f.instructions = slices.DeleteFunc(f.instructions, func(other *instruction) bool { return other == pair })
		in.text, in.args = "FSTPQ (F{0}, F{1}), @", []*value{pair.args[0], v}
		at.offset, at.size = pair.access.offset, 2*vectorBytes
	}
	f.stream(at.operand).open = in
	f.append(in, 0)
}

// piece returns a vector that holds an operand's next size bytes, and which of
// its pieces they are. It loads a whole vector if the round uses that much.
func (f *function) piece(operand, size int) (*value, int) {
	s, offset := f.stream(operand), f.next(operand, size)
	if within := offset - s.heldAt; s.held != nil && within < vectorBytes && within%size == 0 {
		return s.held, within / size
	}
	if offset+vectorBytes > f.roundBytes[operand] {
		return f.read(access{operand: operand, offset: offset, size: size}), 0
	}
	s.held, s.heldAt = f.read(access{operand: operand, offset: offset, size: vectorBytes}), offset
	return s.held, 0
}

// registerList is the operand of a structure load or store.
func registerList(count, laneBits int) string {
	list := make([]string, count)
	for i := range list {
		list[i] = fmt.Sprintf("V{%d}.%s", i, goArrangements[laneBits])
	}
	return "[" + strings.Join(list, ", ") + "]"
}

func (f *function) structure(operand, size int) *access {
	return &access{operand: operand, offset: f.next(operand, size), size: size, advances: true}
}

func (f *function) load(in vector.Instruction) []*value {
	switch in.Op {
	case "LoadAt", "LoadVectorAt":
		at := access{operand: in.Operand, offset: f.next(in.Operand, 0) + in.N, size: vectorBytes}
		return f.append(&instruction{text: "FMOVQ @, F{0}", access: &at, latency: loadLatency}, 1)
	case "LoadRow", "LoadSegments":
		return f.loadRow(in)
	case "LoadWordAt":
		return f.loadWordAt(in)
	case "LoadRunsAt":
		return f.loadRunsAt(in)
	case "LoadNothing":
		f.next(in.Operand, in.N)
		return nil
	case "Load":
		return []*value{f.read(access{operand: in.Operand, offset: f.next(in.Operand, vectorBytes), size: vectorBytes})}
	case "LoadWide":
		return []*value{f.loadWide(in.Operand, in.N, in.Lane.Bits)}
	case "LoadHalves", "LoadFloats":
		v, half := f.piece(in.Operand, vectorBytes/2)
		return []*value{f.op([]string{"fcvtl", "fcvtl2"}[half], in.Lane.Bits/2, v)}
	case "LoadGroup":
		s := f.stream(in.Operand)
		if s.groupLanes%kernel.GroupSize == 0 {
			s.held = f.append(&instruction{text: "VLD1R.P @, [V{0}.S4]", access: f.structure(in.Operand, 4), latency: loadLatency}, 1)[0]
		}
		s.groupLanes += vectorBytes / 4
		return []*value{s.held}
	case "LoadSegmentsAt":
		return f.loadSegmentsAt(in.Table, in.Operand, in.N)
	case "LoadBelow":
		return f.append(f.below(in, "FMOVQ "+f.addressBelow(in)+", F{0}"), 1)
	case "LoadEntry":
		return f.loadEntry(in)
	case "LoadTwelves":
		return f.loadTwelves(in.Operand)
	case "LoadInterleaved":
		text := fmt.Sprintf("VLD%d.P @, %s", in.N, registerList(in.N, in.Lane.Bits))
		load := &instruction{text: text, access: f.structure(in.Operand, in.N*vectorBytes), latency: loadLatency + in.N}
		return f.consecutive(f.append(load, in.N))
	}
	panic("neon: unknown operation " + in.Op)
}

// loadWide zips with zeros, which more pipes can do than a widening shift. A
// table widens further in one step.
func (f *function) loadWide(operand, fromBits, toBits int) *value {
	v, piece := f.piece(operand, vectorBytes*fromBits/toBits)
	if toBits == 2*fromBits {
		return f.op([]string{"zip1", "zip2"}[piece], fromBits, v, f.repeated(8, 0))
	}
	from, to := fromBits/8, toBits/8
	return f.op("tbl", 8, v, f.bytes(func(i int) int {
		first := (piece*vectorBytes + i) / to * from
		if i%to >= from {
			return first | 0x80 // a zero
		}
		return first + i%to
	}))
}

func (f *function) loadSegmentsAt(table, offsets, ways int) (vs []*value) {
	f.next(table, 0)
	for range ways {
		at := &access{operand: offsets, offset: f.next(offsets, 2), size: 2}
		text := fmt.Sprintf("MOVHU @, R10\nADD R%d, R10\nFMOVQ (R10), F{0}", table)
		vs = append(vs, f.append(&instruction{text: text, access: at, latency: loadLatency}, 1)...)
	}
	return vs
}

// loadTwelves makes four overlapping loads. The last starts early, so that it
// ends with the data, and is rotated.
func (f *function) loadTwelves(operand int) []*value {
	start := f.next(operand, 3*vectorBytes)
	var vs []*value
	for _, offset := range []int{0, 12, 24, 32} {
		vs = append(vs, f.read(access{operand: operand, offset: start + offset, size: vectorBytes}))
	}
	vs[3] = f.opWith("ext", 8, []*value{vs[3], vs[3]}, 4)
	return vs
}

func (f *function) store(in vector.Instruction, a []*value) {
	s := f.stream(in.Operand)
	if in.Op == "StoreHalves" || in.Op == "StoreFloats" {
		offset := f.next(in.Operand, vectorBytes/2)
		if s.unstored == nil {
			s.unstored, s.heldAt = f.op("fcvtn", in.Lane.Bits, a[0]), offset
			return
		}
		f.write(access{operand: in.Operand, offset: s.heldAt, size: vectorBytes}, f.into("fcvtn2", in.Lane.Bits, []*value{s.unstored, a[0]}))
		s.unstored = nil
		return
	}
	f.flush(in.Operand)
	whole := func(v *value) {
		f.write(access{operand: in.Operand, offset: f.next(in.Operand, vectorBytes), size: vectorBytes}, v)
	}
	switch in.Op {
	case "Store":
		whole(a[0])
	case "StoreBelow":
		f.append(f.below(in, "FMOVQ F{0}, "+f.addressBelow(in)), 0)
	case "StoreRow", "StoreSegments":
		f.append(f.nextRow(in, "VST1.P [V{0}.B16], (R4)(R2)"), 0)
	case "StoreRowOfTwelves":
		f.append(f.nextRow(in, "ADD $8, R4, R13\nVST1.P [V{0}.B8], (R4)(R2)\nVST1 V{0}.S[2], (R13)"), 0)
	case "StoreTwelves":
		for _, v := range f.joinTwelves(in.Args) {
			whole(v)
		}
	case "StoreInterleaved":
		text := fmt.Sprintf("VST%d.P %s, @", len(a), registerList(len(a), in.Lane.Bits))
		f.append(&instruction{text: text, args: f.consecutive(a), access: f.structure(in.Operand, len(a)*vectorBytes)}, 0)
	default:
		panic("neon: unknown operation " + in.Op)
	}
}

// flush stores half a vector that has found no other half.
func (f *function) flush(operand int) {
	if s := f.stream(operand); s.unstored != nil {
		f.write(access{operand: operand, offset: s.heldAt, size: vectorBytes / 2}, s.unstored)
		s.unstored = nil
	}
}

// gather goes through the integer registers, two lanes at a time, because the
// moves between the two kinds of register are what limits it.
func (f *function) gather(table string, index *value) *value {
	if !slices.Contains(f.tables, table) {
		f.tables = append(f.tables, table)
	}
	text := strings.ReplaceAll(`FMOVD F{1}, R10
VMOV V{1}.D[1], R12
LSR $32, R10, R11
LSR $32, R12, R13
MOVWU (TABLE)(R10.UXTW<<2), R10
MOVWU (TABLE)(R11<<2), R11
MOVWU (TABLE)(R12.UXTW<<2), R12
MOVWU (TABLE)(R13<<2), R13
ORR R11<<32, R10
ORR R13<<32, R12
FMOVD R10, F{0}
VMOV R12, V{0}.D[1]`, "TABLE", tableRegisters[slices.Index(f.tables, table)])
	return f.compute(&instruction{text: text, args: []*value{index}, latency: 4})
}

package x86

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/bufcast/bufcast/codec/asm/gen/vector"
)

func (f *function) wide() bool { return f.width == 64 }

// pick chooses between the AVX2 and the AVX-512 spelling.
func (f *function) pick(avx2, avx512 string) string {
	if f.wide() {
		return avx512
	}
	return avx2
}

func (f *function) vector() reg.Register { return resize(f.XMM(), f.width) }

func resize(r reg.Register, size int) reg.Register {
	v := r.(reg.Vec)
	switch size {
	case 64:
		return v.AsZ()
	case 32:
		return v.AsY()
	}
	return v.AsX()
}

// flush ends a run of instructions that may be reordered.
func (f *function) flush() {
	for _, in := range f.code {
		f.Instruction(in)
	}
	f.code = nil
}

// emitTo writes an instruction whose last operand is dst.
func (f *function) emitTo(dst operand.Op, opcode string, sources ...operand.Op) {
	f.code = append(f.code, &ir.Instruction{
		Opcode: opcode, Operands: append(slices.Clip(sources), dst), Inputs: sources, Outputs: []operand.Op{dst},
	})
}

// emitInto is emitTo for an instruction that also reads dst.
func (f *function) emitInto(dst reg.Register, opcode string, sources ...operand.Op) reg.Register {
	all := append(slices.Clip(sources), dst)
	f.code = append(f.code, &ir.Instruction{Opcode: opcode, Operands: all, Inputs: all, Outputs: []operand.Op{dst}})
	return dst
}

func (f *function) emitSized(size int, opcode string, sources ...operand.Op) reg.Register {
	dst := resize(f.vector(), size)
	f.emitTo(dst, opcode, sources...)
	return dst
}

// emit writes an instruction that gives a new vector. Go's operand order is
// the reverse of Intel's.
func (f *function) emit(opcode string, sources ...operand.Op) reg.Register {
	return f.emitSized(f.width, opcode, sources...)
}

func (f *function) clone(v reg.Register) reg.Register { return f.emit("VMOVAPS", v) }

func (f *function) upperHalf(v reg.Register) reg.Register {
	if v.Size() == 64 {
		return f.emitSized(32, "VEXTRACTI64X4", operand.U8(1), v)
	}
	return f.emitSized(16, f.pick("VEXTRACTI128", "VEXTRACTI32X4"), operand.U8(1), v)
}

// constant is a place to broadcast from: a field of the parameters or the literals.
type constant struct {
	field        string
	offset, size int
}

func (f *function) constant(c constant) reg.Register {
	if r, ok := f.hoisted[c]; ok {
		return r
	}
	f.uses[c]++
	from := operand.NewDataAddr(literalsSymbol, c.offset)
	if c.field != "" {
		from = field(c.field, c.offset, paramsRegister)
	}
	switch c.size {
	case 8:
		return f.emit("VPBROADCASTQ", from)
	case 16:
		return f.emit(f.pick("VBROADCASTI128", "VBROADCASTI32X4"), from)
	}
	return f.emit("VMOVUPS", from)
}

// indexes returns a constant whose 32-bit lane i is index(i).
func (f *function) indexes(index func(i int) int) reg.Register {
	var b []byte
	for i := range f.width / 4 {
		b = binary.LittleEndian.AppendUint32(b, uint32(index(i)))
	}
	return f.constant(f.data.add(b))
}

var literalsSymbol = operand.NewStaticSymbol("literals")

// literals is the read-only data of one file.
type literals struct{ bytes []byte }

func (l *literals) place(c vector.Constant) constant {
	if c.Field != "" {
		return constant{c.Field, c.Offset, c.Size}
	}
	return l.add(c.Literal)
}

func (l *literals) add(b []byte) constant {
	align := min(len(b), cacheLine)
	for at := 0; at+len(b) <= len(l.bytes); at += align {
		if bytes.HasPrefix(l.bytes[at:], b) {
			return constant{offset: at, size: len(b)}
		}
	}
	for len(l.bytes)%align != 0 {
		l.bytes = append(l.bytes, 0)
	}
	l.bytes = append(l.bytes, b...)
	return constant{offset: len(l.bytes) - len(b), size: len(b)}
}

func (l *literals) global() *ir.Global {
	g := ir.NewStaticGlobal(literalsSymbol.Name)
	g.Attributes = attr.RODATA | attr.NOPTR
	for word := range slices.Chunk(l.bytes, 8) {
		g.Append(operand.U64(binary.LittleEndian.Uint64(word)))
	}
	return g
}

package x86

import (
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/bufcast/bufcast/codec/asm/gen/vector"
)

// BFloatSuffix ends the name of a kernel's second AVX-512 form, which needs AVX512-BF16.
const BFloatSuffix = "BF16"

const roundToBFloats = "VCVTNE2PS2BF16"

// bfloatTier returns the tier for the second form of k, if k would use ToBFloats.
func (t Tier) bfloatTier(k vector.Kernel) (Tier, bool) {
	t.Name, t.target.BFloats, t.masks = t.Name+BFloatSuffix, true, false
	speculative := recordSpeculative(k, t.target)
	return t, t.target.Permutes && (k.Record(t.target).Has("ToBFloats") || speculative != nil && speculative.Has("ToBFloats"))
}

func (f *function) isSubnormal(v reg.Register) reg.Register {
	const subnormalClass operand.U8 = 0x20
	mask := f.K()
	f.emitTo(mask, "VFPCLASSPSZ", subnormalClass, v)
	return mask
}

// encodeBFloats writes VCVTNE2PS2BF16 as bytes, since Go's assembler lacks it. The
// function must have its registers.
func encodeBFloats(nodes []ir.Node) (encoded []ir.Node) {
	for _, node := range nodes {
		in, ok := node.(*ir.Instruction)
		if !ok || in.Opcode != roundToBFloats {
			encoded = append(encoded, node)
			continue
		}
		number := func(i int) uint32 { return uint32(in.Operands[i].(reg.Physical).PhysicalIndex()) }
		low, high, dst := number(0), number(1), number(2)
		// EVEX.512.F2.0F38.W0 72 /r. The prefix holds its bits of the register numbers inverted.
		first := ^dst>>3&1<<7 | ^low>>3&3<<5 | ^dst>>4&1<<4 | 0x02
		second := ^high&15<<3 | 0x07
		third := ^high>>4&1<<3 | 0x40
		modRM := 0xc0 | dst&7<<3 | low&7
		comment := "// " + roundToBFloats + " " + in.Operands[0].Asm() + ", " + in.Operands[1].Asm() + ", " + in.Operands[2].Asm()
		encoded = append(encoded,
			&ir.Instruction{Opcode: "LONG", Operands: []operand.Op{operand.U32(0x62 | first<<8 | second<<16 | third<<24)}},
			&ir.Instruction{Opcode: "WORD", Operands: []operand.Op{operand.LabelRef(operand.U16(0x72|modRM<<8).Asm() + " " + comment)}},
		)
	}
	return encoded
}

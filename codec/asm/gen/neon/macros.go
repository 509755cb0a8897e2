package neon

import (
	"bytes"
	"fmt"
	"maps"
	"math/bits"
	"slices"
	"strings"
)

// HeaderName is the file that the assembly expects [Header] in.
const HeaderName = "macros_arm64.h"

// macro is one vector instruction on one arrangement. All arithmetic goes
// through macros, because Go's assembler lacks many instructions and encodes
// others differently from release to release.
type macro struct {
	parameters string
	encoding   string
	meaning    string // in Arm's syntax, with parameters in braces
}

var arrangements = map[int]string{8: "16b", 16: "8h", 32: "4s", 64: "2d"}

var halfArrangements = map[int]string{8: "8b", 16: "4h", 32: "2s"}

// macroName takes the width of the source's lanes.
func macroName(mnemonic string, laneBits int) string {
	return strings.ToUpper(mnemonic + "_" + arrangements[laneBits])
}

type macroTable map[string]macro

func (t macroTable) add(mnemonic string, laneBits int, word uint32, operands string, immediate ...string) {
	m := macro{"d, n", fmt.Sprintf("%#08x | (d) | (n)<<5", word), strings.TrimSuffix(mnemonic, "pair") + " " + operands}
	if strings.Contains(operands, "{m}") {
		m.parameters, m.encoding = m.parameters+", m", m.encoding+" | (m)<<16"
	}
	for _, field := range immediate {
		m.parameters, m.encoding = m.parameters+", i", m.encoding+" | "+field
	}
	t[macroName(mnemonic, laneBits)] = m
}

type opcodes map[string]uint32

const wholeRegister = 1 << 30 // the Q bit

func sizeField(laneBits int) uint32 { return uint32(bits.Len(uint(laneBits))-4) << 22 }

// uniform adds instructions whose operands all have the same lanes.
func (t macroTable) uniform(operands int, widths []int, size func(int) uint32, all opcodes) {
	for mnemonic, word := range all {
		for _, w := range widths {
			list := []string{"v{d}.", "v{n}.", "v{m}."}[:operands]
			t.add(mnemonic, w, word|wholeRegister|size(w), strings.Join(list, arrangements[w]+", ")+arrangements[w])
		}
	}
}

// halves calls add for the form on the lower half of a register, and for the
// form, ending in 2, on the upper half.
func halves(all opcodes, narrowBits int, add func(mnemonic string, word uint32, narrow, wide string)) {
	for mnemonic, word := range all {
		add(mnemonic, word, halfArrangements[narrowBits], arrangements[2*narrowBits])
		add(mnemonic+"2", word|wholeRegister, arrangements[narrowBits], arrangements[2*narrowBits])
	}
}

func (t macroTable) addUniform() {
	floatSize := func(w int) uint32 { return uint32(w/64) << 22 }
	t.uniform(3, []int{8}, sizeField, opcodes{
		"and": 0x0e201c00, "bic": 0x0e601c00, "orr": 0x0ea01c00, "eor": 0x2e201c00,
		"bsl": 0x2e601c00, "bit": 0x2ea01c00, "bif": 0x2ee01c00,
	})
	t.uniform(2, []int{8}, sizeField, opcodes{"mvn": 0x2e205800, "neg": 0x2e20b800})
	t.uniform(3, []int{8, 16, 32, 64}, sizeField, opcodes{
		"add": 0x0e208400, "sub": 0x2e208400, "sshl": 0x0e204400, "ushl": 0x2e204400,
		"cmeq": 0x2e208c00, "cmtst": 0x0e208c00, "cmgt": 0x0e203400, "cmhi": 0x2e203400,
		"zip1": 0x0e003800, "zip2": 0x0e007800, "uzp1": 0x0e001800, "uzp2": 0x0e005800,
	})
	t.uniform(3, []int{8, 16, 32}, sizeField, opcodes{
		"smax": 0x0e206400, "umax": 0x2e206400, "smin": 0x0e206c00, "umin": 0x2e206c00,
	})
	t.uniform(3, []int{8, 16}, sizeField, opcodes{
		"sqadd": 0x0e200c00, "uqadd": 0x2e200c00, "sqsub": 0x0e202c00, "uqsub": 0x2e202c00, "urhadd": 0x2e201400,
	})
	t.uniform(3, []int{16}, sizeField, opcodes{"sqrdmulh": 0x2e20b400, "urshl": 0x2e205400})
	t.uniform(2, []int{16}, sizeField, opcodes{"clz": 0x2e204800})
	t.uniform(3, []int{16, 32}, sizeField, opcodes{"mul": 0x0e209c00, "addp": 0x0e20bc00, "umaxp": 0x2e20a400})
	t.uniform(3, []int{32, 64}, floatSize, opcodes{
		"fadd": 0x0e20d400, "fsub": 0x0ea0d400, "fmul": 0x2e20dc00, "fdiv": 0x2e20fc00, "fmla": 0x0e20cc00,
		"fmax": 0x0e20f400, "fmin": 0x0ea0f400, "fmaxnm": 0x0e20c400,
		"fcmeq": 0x0e20e400, "fcmge": 0x2e20e400, "fcmgt": 0x2ea0e400,
	})
	t.uniform(2, []int{32, 64}, floatSize, opcodes{"frintn": 0x0e218800, "frintz": 0x0ea19800})
	t.uniform(2, []int{32, 64}, floatSize, opcodes{"scvtf": 0x0e21d800, "fcvtns": 0x0e21a800, "fcvtzs": 0x0ea1b800})
}

// A right shift by i is encoded as twice the lane's width less i.
func rightShiftField(laneBits int) string { return fmt.Sprintf("(%d-(i))<<16", 2*laneBits) }

func (t macroTable) addShifts() {
	for _, w := range []int{16, 32, 64} {
		operands := fmt.Sprintf("v{d}.%s, v{n}.%[1]s, #{i}", arrangements[w])
		t.add("shl", w, 0x4f005400, operands, fmt.Sprintf("(%d+(i))<<16", w))
		for mnemonic, word := range (opcodes{"sshr": 0x4f000400, "ushr": 0x6f000400, "srshr": 0x4f002400}) {
			t.add(mnemonic, w, word, operands, rightShiftField(w))
		}
	}
}

func (t macroTable) addResizing() {
	for _, w := range []int{8, 16} {
		halves(opcodes{"sqxtn": 0x0e214800, "sqxtun": 0x2e212800}, w, func(mnemonic string, word uint32, narrow, wide string) {
			t.add(mnemonic, 2*w, word|sizeField(w), "v{d}."+narrow+", v{n}."+wide)
		})
		halves(opcodes{"sqshrn": 0x0f009400, "sqshrun": 0x2f008400}, w, func(mnemonic string, word uint32, narrow, wide string) {
			t.add(mnemonic, 2*w, word, "v{d}."+narrow+", v{n}."+wide+", #{i}", rightShiftField(w))
		})
		halves(opcodes{"smull": 0x0e20c000, "smlal": 0x0e208000, "umull": 0x2e20c000}, w, func(mnemonic string, word uint32, narrow, wide string) {
			t.add(mnemonic, w, word|sizeField(w), "v{d}."+wide+", v{n}."+narrow+", v{m}."+narrow)
		})
	}
	for _, w := range []int{16, 32} {
		size := uint32(w/32) << 22
		halves(opcodes{"fcvtl": 0x0e217800}, w, func(mnemonic string, word uint32, narrow, wide string) {
			t.add(mnemonic, w, word|size, "v{d}."+wide+", v{n}."+narrow)
		})
		halves(opcodes{"fcvtn": 0x0e216800}, w, func(mnemonic string, word uint32, narrow, wide string) {
			t.add(mnemonic, 2*w, word|size, "v{d}."+narrow+", v{n}."+wide)
		})
	}
}

var macros = func() macroTable {
	t := macroTable{}
	t.addUniform()
	t.addShifts()
	t.addResizing()
	t.add("ext", 8, 0x6e000000, "v{d}.16b, v{n}.16b, v{m}.16b, #{i}", "(i)<<11")
	t.add("tbl", 8, 0x4e000000, "v{d}.16b, {v{n}.16b}, v{m}.16b")
	t.add("tblpair", 8, 0x4e002000, "v{d}.16b, {v{n}.16b, v{n+1}.16b}, v{m}.16b")
	return t
}()

// Header returns the macros that the assembly includes.
func Header() []byte {
	var b bytes.Buffer
	b.WriteString(generated + `
// Each macro is named for an instruction and the lanes of its source, and takes
// register numbers, the destination first. A test disassembles each one and
// compares it with its comment.

`)
	for _, name := range slices.Sorted(maps.Keys(macros)) {
		m := macros[name]
		fmt.Fprintf(&b, "#define %s(%s) WORD $(%s) // %s\n", name, m.parameters, m.encoding, m.meaning)
	}
	return b.Bytes()
}

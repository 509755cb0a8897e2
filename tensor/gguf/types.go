package gguf

import "fmt"

// Type is ggml's number for a tensor's element or block type.
type Type uint32

// field is a number of several bytes inside a block.
type field struct{ offset, size int }

type layout struct {
	name            string
	elements, bytes int64   // in one block
	fields          []field // nil where the block cannot be swapped
}

func halves(offsets ...int) []field {
	fields := []field{}
	for _, offset := range offsets {
		fields = append(fields, field{offset, 2})
	}
	return fields
}

func number(name string, size int) layout {
	return layout{name, 1, int64(size), []field{{0, size}}}
}

// layouts follows the block structs of ggml-common.h.
var layouts = map[Type]layout{
	0:  number("F32", 4),
	1:  number("F16", 2),
	2:  {"Q4_0", 32, 18, halves(0)},
	3:  {"Q4_1", 32, 20, halves(0, 2)},
	6:  {"Q5_0", 32, 22, append(halves(0), field{2, 4})},
	7:  {"Q5_1", 32, 24, append(halves(0, 2), field{4, 4})},
	8:  {"Q8_0", 32, 34, halves(0)},
	9:  {"Q8_1", 32, 36, nil},
	10: {"Q2_K", 256, 84, halves(80, 82)},
	11: {"Q3_K", 256, 110, halves(108)},
	12: {"Q4_K", 256, 144, halves(0, 2)},
	13: {"Q5_K", 256, 176, halves(0, 2)},
	14: {"Q6_K", 256, 210, halves(208)},
	15: {"Q8_K", 256, 292, nil},
	16: {"IQ2_XXS", 256, 66, nil},
	17: {"IQ2_XS", 256, 74, nil},
	18: {"IQ3_XXS", 256, 98, nil},
	19: {"IQ1_S", 256, 50, nil},
	20: {"IQ4_NL", 32, 18, nil},
	21: {"IQ3_S", 256, 110, nil},
	22: {"IQ2_S", 256, 82, nil},
	23: {"IQ4_XS", 256, 136, nil},
	24: {"I8", 1, 1, halves()},
	25: number("I16", 2),
	26: number("I32", 4),
	27: number("I64", 8),
	28: number("F64", 8),
	29: {"IQ1_M", 256, 56, nil},
	30: number("BF16", 2),
	34: {"TQ1_0", 256, 54, nil},
	35: {"TQ2_0", 256, 66, nil},
	39: {"MXFP4", 32, 17, halves()},
	40: {"NVFP4", 64, 36, nil},
	41: {"Q1_0", 128, 18, nil},
	42: {"Q2_0", 64, 18, nil},
}

// Known reports whether this package knows the type, and so the size of its tensors.
func (t Type) Known() bool {
	_, ok := layouts[t]
	return ok
}

// String returns ggml's name for the type, such as "Q4_K".
func (t Type) String() string {
	if l, ok := layouts[t]; ok {
		return l.name
	}
	return fmt.Sprintf("type %d", uint32(t))
}

const (
	uint32Value = 4
	stringValue = 8
	arrayValue  = 9
)

// valueTypes are the types of metadata, by number.
var valueTypes = []struct {
	name string
	size int64 // the least that a value takes
}{
	{"u8", 1}, {"i8", 1}, {"u16", 2}, {"i16", 2}, {"u32", 4}, {"i32", 4}, {"f32", 4}, {"bool", 1},
	{"string", 8}, {"array", 12}, {"u64", 8}, {"i64", 8}, {"f64", 8},
}

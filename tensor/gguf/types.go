package gguf

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/codec/block"
)

// Type is ggml's number for a tensor's element or block type.
type Type uint32

// plainTypes are those whose elements stand alone.
var plainTypes = map[Type]codec.Format{
	0: codec.F32, 1: codec.F16, 24: codec.I8, 25: codec.I16, 26: codec.I32, 27: codec.I64, 28: codec.F64, 30: codec.BF16,
}

// Format returns the little-endian format of a type that is not quantized.
func (t Type) Format() (codec.Format, bool) {
	f, ok := plainTypes[t]
	return f, ok
}

// Blocks returns the format of a quantized type.
func (t Type) Blocks() (block.Format, bool) { return block.FormatOfType(uint32(t)) }

// layout is the zero value for an unknown type.
type layout struct {
	name            string
	elements, bytes int64 // in one block
	swap            func(blocks []byte) error
}

// workingTypes are blocks that ggml computes in. Models are not saved in them, so they
// are only measured and swapped.
var workingTypes = map[Type]layout{
	9:  {"Q8_1", 32, 36, swapNumbers(36, numbers{0, 2, 2})},
	15: {"Q8_K", 256, 292, swapNumbers(292, numbers{0, 4, 1}, numbers{260, 2, 16})},
}

// numbers follow each other inside a block.
type numbers struct{ offset, size, count int }

func swapNumbers(blockSize int, fields ...numbers) func([]byte) error {
	return func(blocks []byte) error {
		for block := range slices.Chunk(blocks, blockSize) {
			for _, f := range fields {
				for number := range slices.Chunk(block[f.offset:][:f.size*f.count], f.size) {
					slices.Reverse(number)
				}
			}
		}
		return nil
	}
}

func (t Type) layout() layout {
	if f, ok := t.Blocks(); ok {
		return layout{f.String(), int64(f.Elements()), int64(f.Size()), func(blocks []byte) error { return block.Swap(blocks, f) }}
	}
	if f, ok := t.Format(); ok {
		return layout{strings.ToUpper(f.String()), 1, int64(f.Size()), func(elements []byte) error {
			swapper, err := codec.NewConverter(f.BigEndian(), f)
			if err == nil {
				_, err = swapper.Convert(elements, elements)
			}
			return err
		}}
	}
	return workingTypes[t]
}

// Known reports whether this package knows the type, and so the size of its tensors.
func (t Type) Known() bool { return t.layout().name != "" }

// String returns ggml's name for the type, such as "Q4_K".
func (t Type) String() string {
	if t.Known() {
		return t.layout().name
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

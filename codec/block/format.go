package block

import (
	"fmt"
	"slices"

	"github.com/bufcast/bufcast/internal/enum"
	"github.com/bufcast/bufcast/internal/words"
)

// Format is a kind of block. Its value is ggml's number for the type. The zero
// value is not a format.
type Format uint8

// The formats, with the bits that each takes for a value.
//
//nolint:revive // these are ggml's names
const (
	Q4_0    Format = 2  // 4.5
	Q4_1    Format = 3  // 5
	Q5_0    Format = 6  // 5.5
	Q5_1    Format = 7  // 6
	Q8_0    Format = 8  // 8.5
	Q2_K    Format = 10 // 2.625
	Q3_K    Format = 11 // 3.4375
	Q4_K    Format = 12 // 4.5
	Q5_K    Format = 13 // 5.5
	Q6_K    Format = 14 // 6.5625
	IQ2_XXS Format = 16 // 2.0625
	IQ2_XS  Format = 17 // 2.3125
	IQ3_XXS Format = 18 // 3.0625
	IQ1_S   Format = 19 // 1.5625
	IQ4_NL  Format = 20 // 4.5
	IQ3_S   Format = 21 // 3.4375
	IQ2_S   Format = 22 // 2.5625
	IQ4_XS  Format = 23 // 4.25
	IQ1_M   Format = 29 // 1.75
	TQ1_0   Format = 34 // 1.6875
	TQ2_0   Format = 35 // 2.0625
	MXFP4   Format = 39 // 4.25
	NVFP4   Format = 40 // 4.5
	Q1_0    Format = 41 // 1.125
	Q2_0    Format = 42 // 2.25
)

// Formats returns every format, in the order of their numbers.
func Formats() (all []Format) {
	for f := range Format(len(layouts)) {
		if f.valid() {
			all = append(all, f)
		}
	}
	return all
}

// ParseFormat reads ggml's name for a format in any case, such as "q4_k".
func ParseFormat(name string) (Format, error) { return enum.Parse("block format", name, Formats()...) }

// FormatOfType returns the format with ggml's number, and whether there is one.
func FormatOfType(number uint32) (Format, bool) {
	if f := Format(number); f.Type() == number && f.valid() {
		return f, true
	}
	return 0, false
}

// layout returns the zero layout for a value that is not a format.
func (f Format) layout() *layout {
	if int(f) < len(layouts) {
		return &layouts[f]
	}
	return &layouts[0]
}

func (f Format) valid() bool { return f.Size() > 0 }

// Type returns ggml's number for f, as GGUF files store it.
func (f Format) Type() uint32 { return uint32(f) }

// Elements returns the number of values in a block, or 0 if f is not a format.
func (f Format) Elements() int { return f.layout().elements }

// Size returns the bytes in a block, or 0 if f is not a format.
func (f Format) Size() int { return f.layout().size }

// String returns ggml's name for f, such as "Q4_K".
func (f Format) String() string {
	if !f.valid() {
		return fmt.Sprintf("Format(%d)", uint8(f))
	}
	return f.layout().name
}

// MarshalText returns the name of f. The zero value is the empty text.
func (f Format) MarshalText() ([]byte, error) { return enum.Marshal(f, ParseFormat) }

// UnmarshalText reads what [ParseFormat] does.
func (f *Format) UnmarshalText(text []byte) error { return enum.Unmarshal(f, text, ParseFormat) }

func (f Format) check() error {
	if !f.valid() {
		return fmt.Errorf("%v is not a block format", f)
	}
	return nil
}

// blocksIn returns how many blocks a source of the given bytes holds.
func (f Format) blocksIn(size int) (int, error) {
	if err := f.check(); err != nil {
		return 0, err
	}
	if size%f.Size() != 0 {
		return 0, fmt.Errorf("the source has %s, which is not a whole number of %d-byte %v blocks", words.Count(size, "byte"), f.Size(), f)
	}
	return size / f.Size(), nil
}

// Swap changes the byte order of blocks in place, from little-endian to big-endian
// or back. It reverses each number of several bytes that ggml reads from a block.
func Swap(blocks []byte, f Format) error {
	if _, err := f.blocksIn(len(blocks)); err != nil {
		return err
	}
	l := f.layout()
	for block := range slices.Chunk(blocks, l.size) {
		for _, n := range l.numbers {
			for i := range n.count {
				slices.Reverse(block[n.offset+i*n.stride:][:n.size])
			}
		}
	}
	return nil
}

package safetensors

import (
	"slices"

	"github.com/bufcast/bufcast/codec"
)

// DType is an element type as a header spells it, such as "BF16" or "F8_E4M3".
type DType string

type dtypeRow struct {
	name   DType
	format codec.Format
}

// dtypes is in the order of the reference implementation, which sorts by it.
var dtypes = []dtypeRow{
	{"BOOL", codec.Bool}, {"F4", codec.E2M1}, {"F6_E2M3", 0}, {"F6_E3M2", 0}, {"U8", codec.U8}, {"I8", codec.I8},
	{"F8_E5M2", codec.E5M2}, {"F8_E4M3", codec.E4M3FN}, {"F8_E8M0", codec.E8M0},
	{"F8_E4M3FNUZ", codec.E4M3FNUZ}, {"F8_E5M2FNUZ", codec.E5M2FNUZ},
	{"I16", codec.I16}, {"U16", codec.U16}, {"F16", codec.F16}, {"BF16", codec.BF16},
	{"I32", codec.I32}, {"U32", codec.U32}, {"F32", codec.F32},
	{"C64", codec.C64}, {"F64", codec.F64}, {"I64", codec.I64}, {"U64", codec.U64},
}

// DTypeOf returns the type that stores f. There is none for C128, for Bit, for
// integers of 4 or 24 bits, or for a big-endian format.
func DTypeOf(f codec.Format) (DType, bool) {
	for _, row := range dtypes {
		if row.format == f && f != 0 {
			return row.name, true
		}
	}
	return "", false
}

func (d DType) rank() int {
	return slices.IndexFunc(dtypes, func(row dtypeRow) bool { return row.name == d })
}

// Format returns the element format. The two six-bit types have none.
func (d DType) Format() (codec.Format, bool) {
	if i := d.rank(); i >= 0 {
		return dtypes[i].format, dtypes[i].format != 0
	}
	return 0, false
}

// Bits returns the bits in one element, or 0 for an unknown type.
func (d DType) Bits() int {
	if f, ok := d.Format(); ok {
		return f.Bits()
	}
	if d.rank() >= 0 {
		return 6
	}
	return 0
}

package kernel

import "math"

// [DequantizeListed] is for codes of 4 bits whose columns belong to a few groups in no
// order. It looks each column's terms up in a table of its row.
const (
	// MaxListedGroups is the entries of a table.
	MaxListedGroups = 256
	// FewListedGroups are quicker to look up.
	FewListedGroups = 64
	// ListedTableBytes are three planes, with a byte of each entry.
	ListedTableBytes = 3 * MaxListedGroups
)

// ListedParams are for [DequantizeListed].
type ListedParams struct{ Many uint64 }

// ListedTable holds the terms of a row.
type ListedTable [ListedTableBytes]byte

// Set takes a zero point below 16, and a scale that is a float16 or bfloat16, and zero or at least 2^−100.
//
// An entry is the upper three bytes of the scale as a float, with the zero point in their last four bits. The
// kernel converts a difference in the top byte of a word, so the scale is made 2^24 times smaller.
func (t *ListedTable) Set(group byte, scale float32, zero byte) {
	bits, at := math.Float32bits(scale*0x1p-24), int(group)
	t[at], t[MaxListedGroups+at], t[2*MaxListedGroups+at] = byte(bits>>8)|zero, byte(bits>>16), byte(bits>>24)
}

// DequantizeListed gives (code − zero)·scale as a float of 16 or 32 bits. Its inputs are the codes,
// low nibble first, a byte with the group of each, and a [ListedTable]. The groups are below the
// given count. A product must be below 2^111.
func DequantizeListed(to FloatLayout, groups int) Op {
	return dequantizeListed[to].with(ListedParams{uint64(bit(groups > FewListedGroups))})
}

var dequantizeListed = map[FloatLayout]declared[ListedParams]{
	Float:  declareListed("dequantizeListedToFloat", Float, func(x uint32) uint32 { return x }),
	Half:   declareListed("dequantizeListedToHalf", Half, NarrowToHalf),
	BFloat: declareListed("dequantizeListedToBFloat", BFloat, NarrowToBFloat),
}

func declareListed[T uint16 | uint32](name string, to FloatLayout, narrow func(uint32) T) declared[ListedParams] {
	return declare(name, []int{2 * to.Bits()}, []int{8, 16, TableBits}, func(c *Call, _ *ListedParams) {
		dst, codes, t := c.Operand[0], c.Operand[1], c.Operand[3][:ListedTableBytes]
		for i, group := range c.Operand[2] {
			at := int(group)
			scale := uint32(t[at]&0xf0)<<8 | uint32(t[MaxListedGroups+at])<<16 | uint32(t[2*MaxListedGroups+at])<<24
			difference := int32(codes[i/2]>>(i%2*4)&15) - int32(t[at]&15)
			put(dst, i, narrow(math.Float32bits(float32(difference<<24)*math.Float32frombits(scale))))
		}
	})
}

// OffsetParams are for [ScaleLevels].
type OffsetParams struct{ Offset FloatSplat }

// LevelPlanes hold 256 floats: first the lowest byte of each, and so on.
type LevelPlanes [4 * 256]byte

// ScaleLevels gives level·scale + offset for each byte, rounded twice. Its other inputs are [LevelPlanes]
// and the one scale. The bits of a NaN are not defined.
func ScaleLevels(offset float32) Op { return scaleLevels.with(OffsetParams{splatFloat(offset)}) }

var scaleLevels = declare("scaleLevels", []int{32}, []int{8, TableBits, TableBits}, func(c *Call, p *OffsetParams) {
	planes, scale := c.Operand[2][:len(LevelPlanes{})], getFloat(c.Operand[3][:4], 0)
	for i, code := range c.Operand[1] {
		at := int(code)
		level := uint32(planes[at]) | uint32(planes[256+at])<<8 | uint32(planes[512+at])<<16 | uint32(planes[768+at])<<24
		putFloat(c.Operand[0], i, float32(math.Float32frombits(level)*scale)+p.Offset.float())
	}
})

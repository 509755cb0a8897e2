// Package kerneltest holds a sample use of every kernel, and the harness that
// checks a plan on every tier against the portable one.
package kerneltest

import (
	"fmt"

	"github.com/bufcast/bufcast/codec/asm"
)

// Case is a short plan.
type Case struct {
	Name string
	Plan *asm.Plan
	// Repair, if set, changes random sources into ones that the plan allows.
	Repair func(sources [][]byte)
	// Runs says that the plan takes only multiples of asm.RunSize.
	Runs bool
}

// Cases returns plans that between them use every kernel.
func Cases() []Case {
	var all cases
	for _, add := range groups {
		add(&all)
	}
	return all
}

var groups = []func(*cases){moves, floats, integers, fields, unorms, colourBytes, yuvs, tensors}

type cases []Case

// plan adds the case that build makes from sources of the given bits.
func (all *cases) plan(bits []int, build func(p *asm.Plan, in []asm.Buffer) []asm.Buffer) *Case {
	p := new(asm.Plan)
	var in []asm.Buffer
	for _, b := range bits {
		in = append(in, p.Source(b))
	}
	p.Finish(build(p, in)...)
	*all = append(*all, Case{Name: fmt.Sprintf("%v#%d", p.Steps()[0].Kernel, len(*all)), Plan: p})
	return &(*all)[len(*all)-1]
}

func (all *cases) op(op asm.Op, bits ...int) *Case {
	return all.plan(bits, func(p *asm.Plan, in []asm.Buffer) []asm.Buffer { return []asm.Buffer{p.Apply(op, in...)} })
}

func moves(all *cases) {
	all.plan([]int{8}, func(_ *asm.Plan, in []asm.Buffer) []asm.Buffer { return in })
	for _, sizes := range [][2]int{{4, 4}, {1, 4}, {2, 4}, {3, 4}, {4, 1}, {4, 2}, {4, 3}, {3, 3}, {12, 16}, {16, 1}, {1, 6}} {
		all.plan([]int{8 * sizes[0]}, func(p *asm.Plan, in []asm.Buffer) []asm.Buffer {
			var m asm.ByteMap
			for i := range sizes[1] {
				if i == 2 {
					m.Fill(0xa5, 1)
				} else {
					m.Take((sizes[0]-1+5*i)%sizes[0], 1)
				}
			}
			return []asm.Buffer{p.Shuffle(in[0], m)}
		})
	}
	for size := 2; size <= 8; size *= 2 {
		all.plan([]int{8 * size}, func(p *asm.Plan, in []asm.Buffer) []asm.Buffer { return []asm.Buffer{p.Swap(in[0], size)} })
	}
	for ways := 2; ways <= 4; ways++ {
		for bits := 8; bits <= 32; bits *= 2 {
			all.plan([]int{ways * bits}, func(p *asm.Plan, in []asm.Buffer) []asm.Buffer {
				planes := p.Split(in[0], ways, bits)
				return planes[:ways]
			})
			all.plan([]int{bits, bits, bits, bits}[:ways], func(p *asm.Plan, in []asm.Buffer) []asm.Buffer {
				return []asm.Buffer{p.Merge(bits, in...)}
			})
		}
	}
}

func layout(exponentBits, mantissaBits, bias int, specials asm.Specials) asm.FloatLayout {
	return asm.FloatLayout{ExponentBits: exponentBits, MantissaBits: mantissaBits, Bias: bias, Specials: specials}
}

func floats(all *cases) {
	for _, pair := range [][2]asm.FloatLayout{
		{asm.Float, asm.Half}, {asm.Half, asm.Float}, {asm.BFloat, asm.Float}, {asm.BFloat, asm.Half}, {asm.Half, asm.BFloat},
	} {
		all.op(asm.ConvertFloat(pair[0], pair[1]), pair[1].Bits())
	}
	all.op(asm.FloatToDouble(), 32)
	all.op(asm.DoubleToFloat(false), 64)
	all.op(asm.DoubleToFloat(true), 64)
	all.op(asm.ExponentToFloat(), 8)
	all.op(asm.MultiplyGroups(), 32, asm.GroupBits)
	all.op(asm.DivideGroups(), 32, asm.GroupBits)
	for _, l := range []asm.FloatLayout{asm.Half, asm.Float, asm.Double} {
		all.op(asm.Limit(l.Bits(), l.Largest()+1), l.Bits())
	}
	small := []asm.FloatLayout{layout(4, 3, 7, asm.TopCodeIsNaN), layout(5, 2, 16, asm.NegativeZeroIsNaN), layout(5, 2, 15, asm.IEEESpecials)}
	for i, narrow := range small {
		for _, wide := range []asm.FloatLayout{asm.Half, asm.BFloat, asm.Float} {
			all.op(asm.DecodeFloat8(wide, narrow), 8)
			all.op(asm.EncodeFloat8(narrow, wide, i == 0), wide.Bits())
			all.op(asm.ScaleFloat8(wide, narrow), 8, asm.GroupBits).Repair = makeScalesNormal
		}
	}
	all.op(asm.ExpandNibbles(small[0], layout(2, 1, 1, asm.NoSpecials)), 4)
	all.op(asm.PackNibbles(), 8)
	all.op(asm.LookUpRuns(false), 8, 8, 8).Runs = true
	regular := all.op(asm.LookUpRuns(true), 8, 8, 8)
	regular.Runs, regular.Repair = true, makeTablesRegular
	for _, bits := range []int{16, 32} {
		all.plan([]int{bits}, func(p *asm.Plan, in []asm.Buffer) []asm.Buffer {
			p.LargestMagnitude(in[0])
			return nil
		})
	}
}

func makeScalesNormal(sources [][]byte) {
	for i := 3; i < len(sources[1]); i += 4 {
		if top := &sources[1][i]; *top&0x7f == 0 || *top&0x7f == 0x7f {
			*top ^= 1
		}
	}
}

func makeTablesRegular(sources [][]byte) {
	low, high := sources[1], sources[2]
	for i := range low {
		if entry := i % asm.RunSize; entry >= 16 && entry < asm.RunSize-1 {
			x := uint16(low[i-8]) + uint16(high[i-8])<<8 + 1<<7
			low[i], high[i] = byte(x), byte(x>>8)
		}
	}
}

func integers(all *cases) {
	for _, signed := range []bool{false, true} {
		all.op(asm.IntToFloat(signed), 32)
		all.op(asm.SmallIntToFloat(asm.Integer{Bits: 8, Signed: signed}), 8)
		all.op(asm.SmallIntToFloat(asm.Integer{Bits: 16, Signed: signed}), 16)
		for _, bits := range []int{8, 32} {
			all.op(asm.TruncateToInt(asm.Integer{Bits: bits, Signed: signed}), 32)
			all.op(asm.RoundToInt(asm.Integer{Bits: bits, Signed: signed}), 32)
			all.op(asm.DoubleToLong(asm.Integer{Bits: 2 * bits, Signed: signed}), 64)
			all.op(asm.LongToDouble(asm.Integer{Bits: 64, Signed: signed}, bits == 8), 64)
			all.op(asm.ClampLong(asm.Integer{Bits: 2 * bits, Signed: !signed}, asm.Integer{Bits: 64, Signed: signed}), 64)
		}
	}
	for bits := 8; bits <= 64; bits *= 2 {
		top := uint64(1) << (bits - 1)
		all.op(asm.NonZero(bits, top-1), bits)
		all.plan([]int{bits}, func(p *asm.Plan, in []asm.Buffer) []asm.Buffer {
			p.Reject(in[0], bits, asm.Codes{First: top / 2, Count: top >> 7}, asm.Codes{First: top + top/4, Count: top >> 7})
			return in
		})
		all.plan([]int{bits}, func(p *asm.Plan, in []asm.Buffer) []asm.Buffer {
			p.Reject(in[0], bits, asm.Codes{First: top - top>>6, Count: top >> 7}, asm.Codes{First: 2*top - top>>6, Count: top >> 7})
			return in
		})
	}
}

func field(shift, bits int, signed bool) asm.Field {
	return asm.Field{Shift: shift, Integer: asm.Integer{Bits: bits, Signed: signed}}
}

func fields(all *cases) {
	for i, f := range []asm.Field{field(8, 8, false), field(16, 16, true), field(3, 5, false), field(8, 24, false)} {
		place := asm.Place{Field: f, Keep: i%2 == 0, Fill: uint32(i)}
		all.op(asm.MoveField(place, field(0, 32, i < 2)), 32, 32)
		all.op(asm.FieldToFloat(f, i != 0), 32)
		all.op(asm.FloatToField(place, i != 0), 32, 32)
	}
	for _, f := range []asm.Field{field(16, 16, false), field(11, 11, false), field(22, 10, false)} {
		all.op(asm.SmallFloatToFloat(f), 32)
		all.op(asm.FloatToSmallFloat(asm.Place{Field: f, Keep: true}), 32, 32)
	}
	all.op(asm.SharedExponentToFloat(9), 32)
	all.op(asm.FloatToSharedExponent(), 32, 32, 32)
	all.op(asm.SRGBToFloat(field(16, 8, false)), 32)
	all.op(asm.FloatToSRGB(asm.Place{Field: field(8, 8, false)}), 32, 32)
	all.op(asm.Luma(), 32, 32, 32)
	all.op(asm.MultiplyAlpha(), 32, 32)
	all.op(asm.DivideAlpha(), 32, 32)
}

func unorms(all *cases) {
	for _, pair := range []struct {
		float asm.FloatLayout
		bits  int
	}{{asm.Float, 8}, {asm.Float, 16}, {asm.Half, 8}} {
		all.op(asm.UnormToFloat(pair.float, pair.bits), pair.bits)
		all.op(asm.FloatToUnorm(pair.bits, pair.float), pair.float.Bits())
	}
	all.op(asm.NarrowUnorm(), 16)
	for _, widths := range [][]int{{5, 6, 5}, {1, 5, 5, 5}, {4, 4, 4, 4}, {10, 10, 10, 2}, {2, 10, 10, 10}} {
		var unpacked [4]asm.Field
		var packed []asm.PackedField
		total := 0
		for i, bits := range widths {
			at := len(widths) - 1 - i
			unpacked[at] = field(total, bits, false)
			packed = append(packed, asm.PackedField{Field: unpacked[at], Byte: at})
			total += bits
		}
		unpack, unpackIsExact := asm.UnpackUnorm(total, unpacked, 1)
		pack, packIsExact := asm.PackUnorm(total, packed, uint32(widths[0]&1))
		if !unpackIsExact || !packIsExact {
			panic(fmt.Sprint("no exact factors for ", widths))
		}
		all.op(unpack, total)
		all.op(pack, 32)
	}
}

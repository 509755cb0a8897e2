// Package kerneltest holds a sample use of every kernel, and the harness that
// checks a plan on every tier against the portable one.
package kerneltest

import (
	"fmt"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
)

// Case is a short plan.
type Case struct {
	Name string
	Plan *engine.Plan
	// Repair, if set, changes random sources into ones that the plan allows.
	Repair func(sources [][]byte)
	// Runs says that the plan takes only multiples of kernel.RunSize.
	Runs bool
	// TableBytes is the size of its tables, if they are larger than usual.
	TableBytes int
}

// Cases returns plans that between them use every kernel.
func Cases() []Case { return casesOf(groups...) }

func casesOf(groups ...func(*cases)) []Case {
	var all cases
	for _, add := range groups {
		add(&all)
	}
	return all
}

var groups = []func(*cases){moves, floats, integers, partsOfBytes, quantizers, nibbles, fields, unorms, colourBytes, yuvs, tensors, resizing, blockDecoding, nearestCodes, fp4, groupScales}

type cases []Case

// plan adds the case that build makes from sources of the given bits.
func (all *cases) plan(bits []int, build func(p *engine.Plan, in []engine.Buffer) []engine.Buffer) *Case {
	p := new(engine.Plan)
	var in []engine.Buffer
	for _, b := range bits {
		in = append(in, p.Source(b))
	}
	p.Finish(build(p, in)...)
	*all = append(*all, Case{Name: fmt.Sprintf("%v#%d", p.Steps()[0].Kernel, len(*all)), Plan: p})
	return &(*all)[len(*all)-1]
}

func (all *cases) op(op kernel.Op, bits ...int) *Case {
	return all.plan(bits, func(p *engine.Plan, in []engine.Buffer) []engine.Buffer { return []engine.Buffer{p.Apply(op, in...)} })
}

func moves(all *cases) {
	all.plan([]int{8}, func(_ *engine.Plan, in []engine.Buffer) []engine.Buffer { return in })
	for _, sizes := range [][2]int{{4, 4}, {1, 4}, {2, 4}, {3, 4}, {4, 1}, {4, 2}, {4, 3}, {3, 3}, {12, 16}, {16, 1}, {1, 6}} {
		all.plan([]int{8 * sizes[0]}, func(p *engine.Plan, in []engine.Buffer) []engine.Buffer {
			var m kernel.ByteMap
			for i := range sizes[1] {
				if i == 2 {
					m.Fill(0xa5, 1)
				} else {
					m.Take((sizes[0]-1+5*i)%sizes[0], 1)
				}
			}
			return []engine.Buffer{p.Shuffle(in[0], m)}
		})
	}
	for size := 2; size <= 8; size *= 2 {
		all.plan([]int{8 * size}, func(p *engine.Plan, in []engine.Buffer) []engine.Buffer { return []engine.Buffer{p.Swap(in[0], size)} })
	}
	for ways := 2; ways <= 4; ways++ {
		for bits := 8; bits <= 32; bits *= 2 {
			all.plan([]int{ways * bits}, func(p *engine.Plan, in []engine.Buffer) []engine.Buffer {
				planes := p.Split(in[0], ways, bits)
				return planes[:ways]
			})
			all.plan([]int{bits, bits, bits, bits}[:ways], func(p *engine.Plan, in []engine.Buffer) []engine.Buffer {
				return []engine.Buffer{p.Merge(bits, in...)}
			})
		}
	}
}

func layout(exponentBits, mantissaBits, bias int, specials kernel.Specials) kernel.FloatLayout {
	return kernel.FloatLayout{ExponentBits: exponentBits, MantissaBits: mantissaBits, Bias: bias, Specials: specials}
}

func floats(all *cases) {
	for _, pair := range [][2]kernel.FloatLayout{
		{kernel.Float, kernel.Half}, {kernel.Half, kernel.Float}, {kernel.BFloat, kernel.Float}, {kernel.BFloat, kernel.Half}, {kernel.Half, kernel.BFloat},
	} {
		all.op(kernel.ConvertFloat(pair[0], pair[1]), pair[1].Bits())
	}
	all.op(kernel.FloatToDouble(), 32)
	all.op(kernel.DoubleToFloat(false), 64)
	all.op(kernel.DoubleToFloat(true), 64)
	all.op(kernel.ExponentToFloat(), 8)
	all.op(kernel.LargerOfPairs(16), 64)
	all.op(kernel.LargerOfPairs(32), 64)
	all.op(kernel.MultiplyGroups(), 32, kernel.GroupBits)
	all.op(kernel.DivideGroups(), 32, kernel.GroupBits)
	for _, l := range []kernel.FloatLayout{kernel.Half, kernel.Float, kernel.Double} {
		all.op(kernel.Limit(l.Bits(), l.Largest()+1), l.Bits())
	}
	small := []kernel.FloatLayout{layout(4, 3, 7, kernel.TopCodeIsNaN), layout(5, 2, 16, kernel.NegativeZeroIsNaN), layout(5, 2, 15, kernel.IEEESpecials)}
	for i, narrow := range small {
		for _, wide := range []kernel.FloatLayout{kernel.Half, kernel.BFloat, kernel.Float} {
			all.op(kernel.DecodeFloat8(wide, narrow), 8)
			all.op(kernel.EncodeFloat8(narrow, wide, i == 0), wide.Bits())
			all.op(kernel.ScaleFloat8(wide, narrow), 8, kernel.GroupBits).Repair = makeScalesNormal
		}
	}
	all.op(kernel.LookUpRuns(false), 8, 8, 8).Runs = true
	all.op(kernel.LookUpBytes(), 8, kernel.TableBits)
	regular := all.op(kernel.LookUpRuns(true), 8, 8, 8)
	regular.Runs, regular.Repair = true, makeTablesRegular
	for _, bits := range []int{16, 32} {
		all.plan([]int{bits}, func(p *engine.Plan, in []engine.Buffer) []engine.Buffer {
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
		if entry := i % kernel.RunSize; entry >= 16 && entry < kernel.RunSize-1 {
			x := uint16(low[i-8]) + uint16(high[i-8])<<8 + 1<<7
			low[i], high[i] = byte(x), byte(x>>8)
		}
	}
}

func integers(all *cases) {
	integerCasts(all)
	for bits := 8; bits <= 64; bits *= 2 {
		top := uint64(1) << (bits - 1)
		all.op(kernel.NonZero(bits, top-1), bits)
		all.plan([]int{bits}, func(p *engine.Plan, in []engine.Buffer) []engine.Buffer {
			p.Reject(in[0], bits, kernel.Codes{First: top / 2, Count: top >> 7}, kernel.Codes{First: top + top/4, Count: top >> 7})
			return in
		})
		all.plan([]int{bits}, func(p *engine.Plan, in []engine.Buffer) []engine.Buffer {
			p.Reject(in[0], bits, kernel.Codes{First: top - top>>6, Count: top >> 7}, kernel.Codes{First: 2*top - top>>6, Count: top >> 7})
			return in
		})
	}
}

func partsOfBytes(all *cases) {
	all.op(kernel.ExpandNibbles(layout(4, 3, 7, kernel.TopCodeIsNaN), layout(2, 1, 1, kernel.NoSpecials)), 4)
	all.op(kernel.ExpandIntegerNibbles(true), 4)
	all.op(kernel.PackNibbles(), 8)
	all.op(kernel.ExpandBits(), 1)
	all.op(kernel.PackBits(), 8)
	for bits := 8; bits <= 64; bits *= 2 {
		all.op(kernel.InRun(bits, kernel.Codes{First: 1, Count: 0x7f << (bits - 8)}), bits)
	}
}

func field(shift, bits int, signed bool) kernel.Field {
	return kernel.Field{Shift: shift, Integer: kernel.Integer{Bits: bits, Signed: signed}}
}

func fields(all *cases) {
	for i, f := range []kernel.Field{field(8, 8, false), field(16, 16, true), field(3, 5, false), field(8, 24, false)} {
		place := kernel.Place{Field: f, Keep: i%2 == 0, Fill: uint32(i)}
		all.op(kernel.MoveField(place, field(0, 32, i < 2)), 32, 32)
		all.op(kernel.FieldToFloat(f, i != 0), 32)
		all.op(kernel.FloatToField(place, i != 0), 32, 32)
	}
	for _, f := range []kernel.Field{field(16, 16, false), field(11, 11, false), field(22, 10, false)} {
		all.op(kernel.SmallFloatToFloat(f), 32)
		all.op(kernel.FloatToSmallFloat(kernel.Place{Field: f, Keep: true}), 32, 32)
	}
	all.op(kernel.SharedExponentToFloat(9), 32)
	all.op(kernel.FloatToSharedExponent(), 32, 32, 32)
	all.op(kernel.SRGBToFloat(field(16, 8, false)), 32)
	all.op(kernel.FloatToSRGB(kernel.Place{Field: field(8, 8, false)}), 32, 32)
	all.op(kernel.SRGBToHalves([4]bool{true, true, true, false}), 32)
	all.op(kernel.HalvesToSRGB([4]bool{false, true, true, true}), 64)
	all.op(kernel.CurveToLinear(), 32)
	all.op(kernel.LinearToCurve(), 32)
	all.op(kernel.Luma(), 32, 32, 32)
	all.op(kernel.MultiplyAlpha(), 32, 32)
	all.op(kernel.DivideAlpha(), 32, 32)
}

func unorms(all *cases) {
	for _, pair := range []struct {
		float kernel.FloatLayout
		bits  int
	}{{kernel.Float, 8}, {kernel.Float, 16}, {kernel.Half, 8}} {
		all.op(kernel.UnormToFloat(pair.float, pair.bits), pair.bits)
		all.op(kernel.FloatToUnorm(pair.bits, pair.float), pair.float.Bits())
	}
	all.op(kernel.NarrowUnorm(), 16)
	recodings(all)
	for bits := 8; bits <= 16; bits += 8 {
		for _, narrowest := range []int{1, 4} { // between them, every depth that is allowed
			gray, _ := kernel.PackGray(bits, [3]kernel.Field{field(0, narrowest, false), field(4, narrowest+1, false), field(9, narrowest+2, false)}, 1<<15)
			all.op(gray, bits)
		}
	}
	for _, widths := range [][]int{{5, 6, 5}, {1, 5, 5, 5}, {4, 4, 4, 4}, {10, 10, 10, 2}, {2, 10, 10, 10}} {
		var unpacked [4]kernel.Field
		var packed []kernel.PackedField
		total := 0
		for i, bits := range widths {
			at := len(widths) - 1 - i
			unpacked[at] = field(total, bits, false)
			packed = append(packed, kernel.PackedField{Field: unpacked[at], Byte: at})
			total += bits
		}
		unpack, unpackIsExact := kernel.UnpackUnorm(total, unpacked, 1)
		pack, packIsExact := kernel.PackUnorm(total, packed, uint32(widths[0]&1))
		if !unpackIsExact || !packIsExact {
			panic(fmt.Sprint("no exact factors for ", widths))
		}
		all.op(unpack, total)
		all.op(pack, 32)
	}
}

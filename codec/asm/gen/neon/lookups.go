package neon

import (
	"slices"

	"github.com/bufcast/bufcast/codec/asm/gen/vector"
)

// lookups are vectors x.Shuffle(index).Or(fill) with one constant index and
// fill. Moving their bytes afterwards folds into those constants, and a TBL
// reads two sources at once.
type lookups struct {
	sources     []*value
	index, fill *value
}

func (f *function) asLookups(vs []vector.Value) (l lookups, ok bool) {
	for i, v := range vs {
		or := f.made[v]
		if or.Op != "Or" || f.made[or.Args[0]].Op != "Shuffle" || len(f.users[v]) > 1 {
			return l, false
		}
		shuffle := f.all(f.made[or.Args[0]].Args)
		source, index, fill := shuffle[0], shuffle[1], f.get(or.Args[1])
		if !index.invariant || !fill.invariant || slices.Contains(l.sources, source) || i > 0 && (index != l.index || fill != l.fill) {
			return l, false
		}
		l = lookups{append(l.sources, source), index, fill}
	}
	l.sources = f.consecutive(l.sources)
	return l, true
}

// draw returns the vector whose byte i is byte from(i) of the results of
// lookups first and first+1.
func (f *function) draw(l lookups, first int, from func(i int) int) *value {
	within := f.bytes(func(i int) int { return from(i) % vectorBytes })
	which := f.bytes(func(i int) int { return from(i) &^ (vectorBytes - 1) })
	index := f.op("uqadd", 8, f.op("tbl", 8, l.index, within), which)
	return f.op("orr", 8, f.lookUpPair(l.sources[first:], index), f.op("tbl", 8, l.fill, within))
}

// lookUpPair reads from the first two of pair, which are consecutive.
func (f *function) lookUpPair(pair []*value, index *value) *value {
	return f.compute(&instruction{text: macroText("tblpair", 8, []int{0, 1, 3}), args: []*value{pair[0], pair[1], index}, latency: 4})
}

func (f *function) zipLookups(in vector.Instruction) *value {
	l, ok := f.asLookups(in.Args)
	if !ok {
		return nil
	}
	size := in.Lane.Bits / 8
	return f.draw(l, 0, func(i int) int { return i/size%2*vectorBytes + i/size/2*size + i%size })
}

// joinTwelves draws each of three vectors from two neighbours of the four.
func (f *function) joinTwelves(vs []vector.Value) (joined []*value) {
	l, folds := f.asLookups(vs)
	if !folds {
		l.sources = f.consecutive(f.all(vs))
	}
	for first := range 3 {
		from := func(i int) int {
			i += vectorBytes * first
			return (i/12-first)*vectorBytes + i%12
		}
		if folds {
			joined = append(joined, f.draw(l, first, from))
		} else {
			joined = append(joined, f.lookUpPair(l.sources[first:], f.bytes(from)))
		}
	}
	return joined
}

// oneOfEight looks the four bytes of each word up in both halves of the table. One
// of the two indexes is out of range, and gives zero.
func (f *function) oneOfEight(table []byte, index *value) *value {
	first := f.op("mul", 32, f.op("and", 8, index, f.repeated(32, 7)), f.repeated(32, 0x04040404))
	at := f.op("orr", 8, first, f.repeated(32, 0x03020100))
	half := func(start int) *value { return f.bytes(func(i int) int { return int(table[start+i]) }) }
	lower := f.op("tbl", 8, half(0), at)
	return f.op("orr", 8, lower, f.op("tbl", 8, half(vectorBytes), f.op("eor", 8, at, f.repeated(8, vectorBytes))))
}

package kernel

import (
	"fmt"
	"reflect"
)

// ByteMap says where each byte of an element comes from.
type ByteMap struct {
	size int
	from [16]byte // an index into the source element, or noByte
	fill [16]byte
}

// Take appends count bytes of the source element, from offset on.
func (m *ByteMap) Take(offset, count int) {
	for i := range count {
		m.from[m.size] = byte(offset + i)
		m.size++
	}
}

// Fill appends the low count bytes of value, least significant first.
func (m *ByteMap) Fill(value uint64, count int) {
	for i := range count {
		m.from[m.size], m.fill[m.size] = noByte, byte(value>>(8*i))
		m.size++
	}
}

// Size returns the bytes of an element that m makes.
func (m ByteMap) Size() int { return m.size }

// After returns the map that does first and then m.
func (m ByteMap) After(first ByteMap) ByteMap {
	for i, from := range m.from[:m.size] {
		if from != noByte {
			m.from[i], m.fill[i] = first.from[from], first.fill[from]
		}
	}
	return m
}

// Keeps reports whether m leaves elements of size bytes as they are.
func (m ByteMap) Keeps(size int) bool {
	var same ByteMap
	same.Take(0, size)
	return m == same
}

// ShuffleParams rearrange a unit, which is four lanes.
type ShuffleParams struct {
	Units [4]Table // for the first unit in sixteen bytes, and for those after it
	Fill  Table
}

// Copy copies bytes.
var Copy = withoutParams(declareUnary("copyBytes", 8, 8, func(dst, src []byte, _ *none) { copy(dst, src) }))

var shuffles = []declared[ShuffleParams]{
	declareShuffle(4, 4), declareShuffle(1, 4), declareShuffle(2, 4), declareShuffle(3, 4),
	declareShuffle(4, 1), declareShuffle(4, 2), declareShuffle(4, 3), declareShuffle(3, 3),
}

// declareShuffle takes the bytes of a lane on each side.
func declareShuffle(from, to int) declared[ShuffleParams] {
	return declareUnary(fmt.Sprintf("shuffle%dto%d", from, to), 8*to, 8*from, func(dst, src []byte, p *ShuffleParams) {
		shuffleGo(dst, src, p, 4*to, 4*from)
	})
}

// shuffleFor finds the kernel whose units hold whole elements of both sizes.
func shuffleFor(from, to int) (declared[ShuffleParams], bool) {
	for _, k := range shuffles {
		if out, in := k.laneBits[0]/2, k.laneBits[1]/2; in*to == out*from && in%from == 0 {
			return k, true
		}
	}
	return declared[ShuffleParams]{}, false
}

// shuffleRoute returns the fewest steps between two element sizes, and the size
// after the first. No size on the way is smaller than both, so no byte is lost.
func shuffleRoute(from, to, limit int) (steps, next int) {
	if _, ok := shuffleFor(from, to); ok {
		return 1, to
	}
	steps = limit + 1
	for size := min(from, to); size <= 16 && limit > 1; size++ {
		if _, ok := shuffleFor(from, size); ok && size != from {
			if rest, _ := shuffleRoute(size, to, limit-1); 1+rest < steps {
				steps, next = 1+rest, size
			}
		}
	}
	return steps, next
}

// FirstStep returns the first shuffle that m needs for elements of size bytes,
// and the map that is left to do, which is empty after the last.
func (m ByteMap) FirstStep(size int) (op Op, rest ByteMap) {
	const longestRoute = 3
	steps, next := shuffleRoute(size, m.size, longestRoute)
	if steps == 1 {
		return shuffleOp(size, m), ByteMap{}
	}
	// Carry each byte that is needed, once, into the size between.
	var carry ByteMap
	var carriedTo [16]byte
	for i, from := range m.from[:m.size] {
		if from == noByte {
			continue
		}
		if carriedTo[from] == 0 {
			carry.Take(int(from), 1)
			carriedTo[from] = byte(carry.size)
		}
		m.from[i] = carriedTo[from] - 1
	}
	carry.Fill(0, next-carry.size)
	return shuffleOp(size, carry), m
}

// shuffleOp repeats m over a unit.
func shuffleOp(size int, m ByteMap) Op {
	k, ok := shuffleFor(size, m.size)
	if !ok {
		panic("kernel: no shuffle between these sizes")
	}
	var p ShuffleParams
	out, in := k.laneBits[0]/2, k.laneBits[1]/2
	for i := range out {
		for unit := range 16 / in {
			p.Units[unit][i] = m.from[i%m.size] + byte(unit*in+i/m.size*size)
		}
		p.Fill[i] = m.fill[i%m.size]
	}
	return k.with(p)
}

// IsShuffle reports whether the kernel only rearranges bytes.
func (k *Kernel) IsShuffle() bool { return k.params == reflect.TypeFor[ShuffleParams]() }

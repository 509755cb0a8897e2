package asm

import "math/bits"

// ByteMap says where each byte of an element comes from.
type ByteMap struct {
	size int
	from [16]byte // an index into the source element, or noByte
	fill [16]byte
}

const noByte = 0x80

// Take appends count bytes of the source element, from offset on.
func (m *ByteMap) Take(offset, count int) {
	for i := range count {
		m.from[m.size] = byte(offset + i)
		m.size++
	}
}

// TakeReversed is Take with the last byte first.
func (m *ByteMap) TakeReversed(offset, count int) {
	for i := count - 1; i >= 0; i-- {
		m.Take(offset+i, 1)
	}
}

// Fill appends the low count bytes of value, least significant first.
func (m *ByteMap) Fill(value uint64, count int) {
	for i := range count {
		m.from[m.size], m.fill[m.size] = noByte, byte(value>>(8*i))
		m.size++
	}
}

// after returns the map that does first and then m.
func (m ByteMap) after(first ByteMap) ByteMap {
	for i, from := range m.from[:m.size] {
		if from != noByte {
			m.from[i], m.fill[i] = first.from[from], first.fill[from]
		}
	}
	return m
}

func (m ByteMap) keeps(size int) bool {
	var same ByteMap
	same.Take(0, size)
	return m == same
}

// shuffleFor finds the kernel whose units hold whole elements of both sizes.
func shuffleFor(from, to int) (Kernel, bool) {
	for k := shuffle4to4; k <= shuffle3to3; k++ {
		out, in := kernels[k].bits[0]/2, kernels[k].bits[1]/2
		if in*to == out*from && in%from == 0 {
			return k, true
		}
	}
	return 0, false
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

// Shuffle rearranges the bytes of each element of in. Elements have 1, 2, 3, 4,
// 6, 8, 12 or 16 bytes. A shuffle that changes nothing adds no step, and a
// shuffle of a shuffle replaces both.
func (p *Plan) Shuffle(in Buffer, m ByteMap) Buffer {
	if b := &p.buffers[in]; b.shuffled.size > 0 {
		in, m = b.origin, m.after(b.shuffled)
	}
	if m.keeps(p.Bits(in) / 8) {
		return in
	}
	out := p.shuffleInSteps(in, m)
	p.buffers[out].origin, p.buffers[out].shuffled = in, m
	return out
}

func (p *Plan) shuffleInSteps(in Buffer, m ByteMap) Buffer {
	const longestRoute = 3
	size := p.Bits(in) / 8
	steps, next := shuffleRoute(size, m.size, longestRoute)
	if steps == 1 {
		return p.Apply(shuffleOp(size, m), in)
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
	return p.shuffleInSteps(p.Apply(shuffleOp(size, carry), in), m)
}

// shuffleOp repeats m over a unit in Table[0] and Table[4]. The tables between
// pick the later units of sixteen bytes.
func shuffleOp(size int, m ByteMap) Op {
	k, ok := shuffleFor(size, m.size)
	if !ok {
		panic("asm: no shuffle between these sizes")
	}
	op := Op{Kernel: k}
	out, in := kernels[k].bits[0]/2, kernels[k].bits[1]/2
	for i := range out {
		for unit := range 16 / in {
			op.Params.Table[unit][i] = m.from[i%m.size] + byte(unit*in+i/m.size*size)
		}
		op.Params.Table[4][i] = m.fill[i%m.size]
	}
	return op
}

// Resize cuts each element of in to its first size bytes, or pads it with zeros.
func (p *Plan) Resize(in Buffer, size int) Buffer {
	var m ByteMap
	m.Take(0, min(size, p.Bits(in)/8))
	m.Fill(0, size-m.size)
	return p.Shuffle(in, m)
}

// Swap reverses every run of size bytes in the elements of in.
func (p *Plan) Swap(in Buffer, size int) Buffer {
	var m ByteMap
	for at := 0; at < p.Bits(in)/8; at += size {
		m.TakeReversed(at, size)
	}
	return p.Shuffle(in, m)
}

func shuffleGo(in, out int) form {
	return func(c *call, p *Params) uint32 {
		if in == out && shuffleWords(c, p, in) || 2*in == out && widenShorts(c, p) {
			return 0
		}
		// Indexes of 0x80 and above find zeros.
		var unit [256]byte
		for dst, src := c.operand[0], c.operand[1]; len(dst) > 0; dst, src = dst[out:], src[in:] {
			if len(src) >= 16 {
				*(*[16]byte)(unit[:]) = [16]byte(src)
			} else {
				copy(unit[:], src)
			}
			for w := range out / 4 {
				from := (*[4]byte)(p.Table[0][4*w:])
				word := uint32(unit[from[0]]) | uint32(unit[from[1]])<<8 | uint32(unit[from[2]])<<16 | uint32(unit[from[3]])<<24
				put32(dst, w, word|get32(p.Table[4][:], w))
			}
		}
		return 0
	}
}

// shuffleWords does the three byte swaps eight bytes at a time, because they
// are what a big-endian host runs most. It reports whether p is one of them.
func shuffleWords(c *call, p *Params, unit int) bool {
	const (
		swap16 = "\x01\x00\x03\x02\x05\x04\x07\x06\x09\x08\x0b\x0a\x0d\x0c\x0f\x0e"
		swap32 = "\x03\x02\x01\x00\x07\x06\x05\x04\x0b\x0a\x09\x08\x0f\x0e\x0d\x0c"
		swap64 = "\x07\x06\x05\x04\x03\x02\x01\x00\x0f\x0e\x0d\x0c\x0b\x0a\x09\x08"
		even   = 0x00ff00ff00ff00ff
	)
	dst, src := c.operand[0], c.operand[1]
	switch table := string(p.Table[0][:unit]); table {
	case swap16:
		for i := range len(src) / 8 {
			x := get64(src, i)
			put64(dst, i, x&even<<8|x>>8&even)
		}
	case swap32, swap64:
		turn := 0
		if table == swap32 {
			turn = 32
		}
		for i := range len(src) / 8 {
			put64(dst, i, bits.RotateLeft64(bits.ReverseBytes64(get64(src, i)), turn))
		}
	default:
		return false
	}
	return true
}

// widenShorts does a shuffle from two bytes to four, which is all of bfloat16 to
// float32 in either byte order, two elements at a time. A product puts a byte
// in all of its places. It reports whether p is such a shuffle.
func widenShorts(c *call, p *Params) bool {
	var places [2]uint64
	for i, from := range p.Table[0] {
		first := p.Table[0][i%4]
		if first < noByte && first > 1 || from != first+byte(i/4*2) || p.Table[4][i] != p.Table[4][i%4] {
			return false
		}
		if first < noByte {
			places[first] |= 1 << (i % 4 * 8)
		}
	}
	const lowBytes = 0xff<<32 | 0xff
	dst, src, fill := c.operand[0], c.operand[1], get64(p.Table[4][:], 0)
	for i := range len(src) / 4 {
		x := uint64(get32(src, i))
		x |= x >> 16 << 32
		put64(dst, i, x&lowBytes*places[0]|x>>8&lowBytes*places[1]|fill)
	}
	return true
}

func copyBytesGo(c *call, _ *Params) uint32 {
	copy(c.operand[0], c.operand[1])
	return 0
}

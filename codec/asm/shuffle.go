package asm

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

func (k Kernel) isShuffle() bool { return k >= shuffle4to4 && k <= shuffle3to3 }

package engine

import "github.com/bufcast/bufcast/internal/kernel"

// Shuffle rearranges the bytes of each element of in. Elements have 1, 2, 3, 4,
// 6, 8, 12 or 16 bytes. A shuffle that changes nothing adds no step, and a
// shuffle of a shuffle replaces both.
func (p *Plan) Shuffle(in Buffer, m kernel.ByteMap) Buffer {
	if b := &p.buffers[in]; b.shuffled.Size() > 0 {
		in, m = b.origin, m.After(b.shuffled)
	}
	if m.Keeps(p.BitsOf(in) / 8) {
		return in
	}
	out := in
	for rest := m; rest.Size() > 0; {
		var op kernel.Op
		op, rest = rest.FirstStep(p.BitsOf(out) / 8)
		out = p.Apply(op, out)
	}
	p.buffers[out].origin, p.buffers[out].shuffled = in, m
	return out
}

// Resize cuts each element of in to its first size bytes, or pads it with zeros.
func (p *Plan) Resize(in Buffer, size int) Buffer { return p.ResizeLanes(in, size, p.BitsOf(in)/8) }

// ResizeLanes is Resize for each lane of an element, between two sizes in bytes.
func (p *Plan) ResizeLanes(in Buffer, to, from int) Buffer {
	var m kernel.ByteMap
	for at := 0; at < p.BitsOf(in)/8; at += from {
		m.Take(at, min(to, from))
		m.Fill(0, max(to-from, 0))
	}
	return p.Shuffle(in, m)
}

// Swap reverses every run of size bytes in the elements of in.
func (p *Plan) Swap(in Buffer, size int) Buffer {
	var m kernel.ByteMap
	for at := range p.BitsOf(in) / 8 {
		start := at / size * size
		m.Take(start+size-1-at%size, 1)
	}
	return p.Shuffle(in, m)
}

// Split deals the lanes of in, which have 8, 16 or 32 bits, to up to 4 planes.
func (p *Plan) Split(in Buffer, ways, laneBits int) []Buffer {
	if ways == 1 {
		return []Buffer{in}
	}
	return p.ApplyAll(kernel.Split(ways, laneBits), in)
}

// Merge interleaves the lanes, of 8, 16 or 32 bits, of up to 4 planes.
func (p *Plan) Merge(laneBits int, planes ...Buffer) Buffer {
	if len(planes) == 1 {
		return planes[0]
	}
	return p.Apply(kernel.Merge(len(planes), laneBits), planes...)
}

package engine

import "github.com/bufcast/bufcast/internal/kernel"

// tail sends less than a block, from first on, through padded copies of the planes.
func (r *runner) tail(first, n int) int {
	p := r.plan
	if p.short.most > 0 {
		p.runShort(r.current.from(0, first, p.planeBits[0]), r.current.from(MaxPlanes, first, p.planeBits[MaxPlanes]), n)
		return n
	}
	var padded window
	padded.bytes[inScratch] = r.current.bytes[inScratch]
	free := r.edge
	for _, plane := range p.planes {
		i, bits := int(plane), p.planeBits[plane]
		if bits == kernel.TableBits {
			padded.bytes[i] = r.current.from(i, 0, 0)
			continue
		}
		padded.bytes[i], free = free[:p.block*bits>>3], free[p.block*wholeBytes(bits)>>3:]
		if block := padded.bytes[i]; i >= MaxPlanes {
			clear(block[copy(block, r.current.from(i, first, bits)[:bytesFor(n, bits)]):])
		}
	}
	stop := r.steps(&padded, 0, p.block, false)
	if n <= stop && stop < p.block {
		// Only the padding was rejected. Copies of the last element will not be.
		for i := MaxPlanes; i < inScratch && p.planeBits[i] > 0; i++ {
			repeatLast(padded.bytes[i], n, p.planeBits[i])
		}
		stop = r.steps(&padded, 0, p.block, false)
	}
	if stop == 0 {
		return 0
	} else if stop < n {
		return r.tail(first, stop)
	}
	if p.Packs {
		r.settleSpareBits(padded.bytes[0], first, n)
	}
	for i, bits := range p.planeBits[:p.destinations] {
		copy(r.current.from(i, first, bits)[:(n*bits+7)>>3], padded.bytes[i])
	}
	return n
}

// bytesFor returns the size of n elements of a source. Scales come in whole floats.
func bytesFor(n, bits int) int {
	if bits == kernel.GroupBits {
		return (n + kernel.GroupSize - 1) / kernel.GroupSize * 4
	}
	return (n*bits + 7) >> 3
}

// SpareBits returns the bits of the last byte that n elements of 1 or 4 bits leave over.
func SpareBits(n, bits int) byte {
	switch {
	case bits == 1 && n%8 != 0:
		return 0xff >> (n % 8)
	case bits == 4 && n%2 != 0:
		return 0xf0
	}
	return 0
}

// settleSpareBits clears what follows n elements in the last byte of block. In
// place, those bits hold a rejected element, which must stay.
func (r *runner) settleSpareBits(block []byte, first, n int) {
	bits := r.plan.planeBits[0]
	last, spare := bytesFor(n, bits)-1, SpareBits(n, bits)
	block[last] &^= spare
	dst, src := r.current.from(0, first, bits), r.current.from(MaxPlanes, first, r.plan.planeBits[MaxPlanes])
	if Distance(dst, src) == 0 {
		block[last] |= dst[last] & spare
	}
}

// repeatLast fills block with copies of the last of its n elements.
func repeatLast(block []byte, n, bits int) {
	end, size := bytesFor(n, bits), bytesFor(1, bits)
	if bits == 1 || bits == 4 {
		repeated := block[end-1] >> (4 * ((n - 1) % 2)) & 15 * 0x11
		if bits == 1 {
			repeated = -(block[end-1] >> (7 - (n-1)%8) & 1)
		}
		block[end-1] ^= (block[end-1] ^ repeated) & SpareBits(n, bits)
		for i := end; i < len(block); i++ {
			block[i] = repeated
		}
		return
	}
	for i := end; i < len(block); i++ {
		block[i] = block[i-size]
	}
}

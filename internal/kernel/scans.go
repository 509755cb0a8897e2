package kernel

// Codes is a run of lane values, which may wrap round but not cover them all.
type Codes struct{ First, Count uint64 }

// Reject returns other than zero if a lane, of 8 to 64 bits, is in either run.
func Reject(bits int, a, b Codes) Op {
	op := Op{Kernel: reject8.sized(8, bits)}
	top := uint64(1) << (bits - 1)
	mirrored := a.First < top && a.Count <= top-a.First && b == Codes{a.First | top, a.Count}
	op.Params.Flip = uint64(bit(!mirrored))
	for i, run := range [2]Codes{a, b} {
		op.Params.Start[i], op.Params.Span[i] = repeat(bits, run.First^top), repeat(bits, run.Count^top)
	}
	return op
}

func rejectGo[T lane](c *Call, p *Params) uint32 {
	if firstRejected[T](c.Operand[0], p) >= 0 {
		return 1
	}
	return 0
}

// firstRejected returns the index of a lane, or −1.
func firstRejected[T lane](b []byte, p *Params) int {
	top := ^(^T(0) >> 1)
	first0, count0, first1, count1 := T(p.Start[0])^top, T(p.Span[0])^top, T(p.Start[1])^top, T(p.Span[1])^top
	for i := range lanesIn[T](b) {
		if x := get[T](b, i); x-first0 < count0 || x-first1 < count1 {
			return i
		}
	}
	return -1
}

// LargestMagnitude returns, in the top bits, the largest magnitude among floats
// of 16 or 32 bits that have their sign on top.
func LargestMagnitude(bits int) Op {
	return Op{largestMagnitude, Params{Mask: repeat(bits, ones(bits-1)), Shift: uint64(32 - bits)}}
}

func largestMagnitudeGo(c *Call, p *Params) (largest uint32) {
	src := c.Operand[0]
	for i := range len(src) / 4 {
		x := get32(src, i) & uint32(p.Mask)
		largest = max(largest, x, x<<(p.Shift&31))
	}
	return largest
}

// Rejects reports whether the kernel is one of [Reject].
func (k Kernel) Rejects() bool { return k >= reject8 && k <= reject64 }

// FirstRejected returns the index of the lane of b that an Op of [Reject] found.
func (op *Op) FirstRejected(b []byte) int {
	switch op.Kernel {
	case reject8:
		return firstRejected[uint8](b, &op.Params)
	case reject16:
		return firstRejected[uint16](b, &op.Params)
	case reject32:
		return firstRejected[uint32](b, &op.Params)
	}
	return firstRejected[uint64](b, &op.Params)
}

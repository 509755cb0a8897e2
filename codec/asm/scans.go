package asm

// Codes is a run of lane values, which may wrap round but not cover them all.
type Codes struct{ First, Count uint64 }

// Reject makes the plan stop at the first element of in that has a lane, of 8
// to 64 bits, in either run. Nothing is written for that element or after it.
func (p *Plan) Reject(in Buffer, bits int, a, b Codes) {
	if a.Count != 0 || b.Count != 0 {
		p.Apply(rejectOp(bits, a, b), in)
	}
}

func rejectOp(bits int, a, b Codes) Op {
	op := Op{Kernel: reject8.sized(8, bits)}
	top := uint64(1) << (bits - 1)
	mirrored := a.First < top && a.Count <= top-a.First && b == Codes{a.First | top, a.Count}
	op.Params.Flip = uint64(bit(!mirrored))
	for i, run := range [2]Codes{a, b} {
		op.Params.Start[i], op.Params.Span[i] = repeat(bits, run.First^top), repeat(bits, run.Count^top)
	}
	return op
}

func rejectGo[T lane](c *call, p *Params) uint32 {
	if firstRejected[T](c.operand[0], p) >= 0 {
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

// rejectedElement finds what made the step stop in b.
func (s *Step) rejectedElement(b []byte) int {
	var index int
	switch s.Kernel {
	case reject8:
		index = firstRejected[uint8](b, &s.Params)
	case reject16:
		index = firstRejected[uint16](b, &s.Params)
	case reject32:
		index = firstRejected[uint32](b, &s.Params)
	default:
		index = firstRejected[uint64](b, &s.Params)
	}
	return index * kernels[s.Kernel].bits[0] / int(s.places[0].bits)
}

// LargestMagnitude makes the plan find the largest of the floats in in, which
// have 16 or 32 bits and their sign on top, for [Plan.Scan].
func (p *Plan) LargestMagnitude(in Buffer) { p.Apply(largestMagnitudeOp(p.Bits(in)), in) }

func largestMagnitudeOp(bits int) Op {
	return Op{largestMagnitude, Params{Mask: repeat(bits, ones(bits-1)), Shift: uint64(32 - bits)}}
}

func largestMagnitudeGo(c *call, p *Params) (largest uint32) {
	src := c.operand[0]
	for i := range len(src) / 4 {
		x := get32(src, i) & uint32(p.Mask)
		largest = max(largest, x, x<<(p.Shift&31))
	}
	return largest
}

package kernel

import "reflect"

// Codes is a run of lane values, which may wrap round but not cover them all.
type Codes struct{ First, Count uint64 }

// RejectParams are for [Reject]. The top bits of First and Count are flipped, so
// that a subtraction and a signed comparison test for a run.
type RejectParams struct {
	First, Count [2]Splat
	SecondRun    uint64 // zero if the runs differ only in the sign, and one test finds both
}

// MagnitudeParams are for [LargestMagnitude].
type MagnitudeParams struct {
	Mask  Splat  // clears the signs
	Shift uint64 // takes the lower of two shorts to the top
}

var reject = map[int]declared[RejectParams]{
	8:  declareScan("reject8", 8, rejectGo[uint8]),
	16: declareScan("reject16", 16, rejectGo[uint16]),
	32: declareScan("reject32", 32, rejectGo[uint32]),
	64: declareScan("reject64", 64, rejectGo[uint64]),
}

// Reject returns other than zero if a lane, of 8 to 64 bits, is in either run.
func Reject(bits int, a, b Codes) Op {
	top := uint64(1) << (bits - 1)
	mirrored := a.First < top && a.Count <= top-a.First && b == Codes{a.First | top, a.Count}
	p := RejectParams{SecondRun: uint64(bit(!mirrored))}
	for i, run := range [2]Codes{a, b} {
		p.First[i], p.Count[i] = splat(bits, run.First^top), splat(bits, run.Count^top)
	}
	return reject[bits].with(p)
}

// Rejects reports whether the kernel is one of [Reject].
func (k *Kernel) Rejects() bool { return k.params == reflect.TypeFor[RejectParams]() }

// FirstRejected returns the index of the lane of b that an Op of [Reject] found.
func (op *Op) FirstRejected(b []byte) int {
	const portableTier = 0
	return int(op.Run(portableTier, Hide(&Call{Operand: [MaxOperands][]byte{b}}))) - 1
}

// rejectGo returns the index of the first such lane, plus one.
func rejectGo[T lane](src []byte, p *RejectParams) uint32 {
	top := ^(^T(0) >> 1)
	first0, count0, first1, count1 := T(p.First[0])^top, T(p.Count[0])^top, T(p.First[1])^top, T(p.Count[1])^top
	for i := range lanesIn[T](src) {
		if x := get[T](src, i); x-first0 < count0 || x-first1 < count1 {
			return uint32(i + 1)
		}
	}
	return 0
}

// LargestMagnitude returns, in the top bits, the largest magnitude among floats
// of 16 or 32 bits that have their sign on top.
func LargestMagnitude(bits int) Op {
	return largestMagnitude.with(MagnitudeParams{Mask: splat(bits, ones(bits-1)), Shift: uint64(32 - bits)})
}

var largestMagnitude = declareScan("largestMagnitude", 32, func(src []byte, p *MagnitudeParams) (largest uint32) {
	for i := range len(src) / 4 {
		x := get32(src, i) & uint32(p.Mask)
		largest = max(largest, x, x<<(p.Shift&31))
	}
	return largest
})

package strided

import (
	"cmp"
	"slices"
)

// Overlap is the answer to whether elements share a byte.
type Overlap uint8

// The answers. The question is as hard as subset sum, so the search gives up
// after about as many steps as the copy has elements.
const (
	Apart Overlap = iota
	Overlapping
	Undecided
)

// DstOverlapsItself tells whether two elements of the destination share a byte.
func DstOverlapsItself(axes []Axis, size int) Overlap {
	var room [8]term
	terms := room[:0]
	for _, axis := range axes {
		if axis.Extent > 1 {
			terms = append(terms, newTerm(axis.DstStride, axis.Extent))
		}
	}
	sortTerms(terms)
	// Two indexes first differ on some axis, by 1 or more. On the axes after it,
	// they may differ either way.
	s := search{steps: searchSteps(axes)}
	for first, t := range terms {
		var room [8]term
		differences, least := append(room[:0], term{stride: t.stride, most: t.most - 1}), t.stride
		for _, later := range terms[first+1:] {
			differences = append(differences, term{stride: later.stride, most: 2 * later.most})
			least -= later.stride * later.most
		}
		if answer := s.between(differences, 1-int64(size)-least, int64(size)-1-least); answer != Apart {
			return answer
		}
	}
	return Apart
}

// DstOverlapsSrc tells whether an element of the destination shares a byte with
// one of the source, whose lowest element lies distance bytes after the
// destination's.
func DstOverlapsSrc(axes []Axis, dstSize, srcSize int, distance int64) Overlap {
	// Counting the source down from its highest element makes every term positive.
	var room [16]term
	terms, highest := room[:0], distance
	for _, axis := range axes {
		src := newTerm(axis.SrcStride, axis.Extent)
		terms, highest = append(terms, newTerm(axis.DstStride, axis.Extent), src), highest+src.stride*src.most
	}
	sortTerms(terms)
	s := search{steps: searchSteps(axes)}
	return s.between(terms, highest-int64(dstSize)+1, highest+int64(srcSize)-1)
}

// term is stride times any whole number from 0 to most.
type term struct {
	stride, most int64
	// With the terms after it: the largest sum, and a divisor of every sum.
	reach, divisor int64
}

func newTerm(stride, extent int) term {
	return term{stride: int64(abs(stride)), most: int64(extent - 1)}
}

func sortTerms(terms []term) {
	slices.SortFunc(terms, func(a, b term) int { return cmp.Compare(b.stride, a.stride) })
}

func searchSteps(axes []Axis) int64 {
	elements := int64(1)
	for _, axis := range axes {
		elements *= int64(axis.Extent)
	}
	return 1<<20 + 4*elements
}

// search looks for a sum of terms in a range, for a limited number of steps.
type search struct{ steps int64 }

// between tells whether the terms, largest stride first, can sum to a number from
// low to high. It overwrites them.
func (s *search) between(terms []term, low, high int64) Overlap {
	kept := terms[:0]
	for _, t := range terms {
		switch last := len(kept) - 1; {
		case t.stride == 0 || t.most == 0:
		case last >= 0 && kept[last].stride == t.stride:
			kept[last].most += t.most
		default:
			kept = append(kept, t)
		}
	}
	var reach, divisor int64
	for i, t := range slices.Backward(kept) {
		reach, divisor = reach+t.stride*t.most, gcd(divisor, t.stride)
		kept[i].reach, kept[i].divisor = reach, divisor
	}
	return s.descend(kept, low, high)
}

// descend tries each multiple of the first stride from which the other terms can
// still reach the range. In views of one array, that is one or two.
func (s *search) descend(terms []term, low, high int64) Overlap {
	s.steps--
	switch {
	case high < 0:
		return Apart
	case low <= 0:
		return Overlapping
	case len(terms) == 0 || low > terms[0].reach || high-high%terms[0].divisor < low:
		return Apart
	case s.steps < 0:
		return Undecided
	}
	t := terms[0]
	others := t.reach - t.stride*t.most
	for n := min(high/t.stride, t.most); n >= 0 && n*t.stride+others >= low; n-- {
		if answer := s.descend(terms[1:], low-n*t.stride, high-n*t.stride); answer != Apart {
			return answer
		}
	}
	return Apart
}

func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

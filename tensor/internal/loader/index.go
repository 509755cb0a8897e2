package loader

import (
	"cmp"
	"slices"
	"strings"
)

// moduleIndex finds names by their first or last letters in logarithmic time.
type moduleIndex struct{ byStart, byEnd []string }

func newModuleIndex(names []string) *moduleIndex {
	x := &moduleIndex{names, slices.Clone(names)}
	slices.Sort(x.byStart)
	slices.SortFunc(x.byEnd, compareBackward)
	return x
}

func compareBackward(a, b string) int {
	for i := 1; i <= min(len(a), len(b)); i++ {
		if x, y := a[len(a)-i], b[len(b)-i]; x != y {
			return cmp.Compare(x, y)
		}
	}
	return cmp.Compare(len(a), len(b))
}

func (x *moduleIndex) hasPrefix(prefix string) bool {
	i, _ := slices.BinarySearch(x.byStart, prefix)
	return i < len(x.byStart) && strings.HasPrefix(x.byStart[i], prefix)
}

func (x *moduleIndex) hasSuffix(suffix string) bool {
	i, _ := slices.BinarySearchFunc(x.byEnd, suffix, compareBackward)
	return i < len(x.byEnd) && strings.HasSuffix(x.byEnd[i], suffix)
}

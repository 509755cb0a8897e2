package grid

import "unsafe"

// Relation says how the pixels of two grids lie in memory.
type Relation uint8

// The relations of two grids.
const (
	Apart       Relation = iota // they share no byte, though their rows may interleave
	Same                        // each row of one is that row of the other
	Overlapping                 // anything else
)

// Relate compares the grids a and b, which start at aPix and bPix.
func Relate(a *Grid, aPix []byte, b *Grid, bPix []byte) Relation {
	return RelateAt(a, uintptr(unsafe.Pointer(unsafe.SliceData(aPix))), b, uintptr(unsafe.Pointer(unsafe.SliceData(bPix))))
}

// RelateAt is [Relate] for grids at two offsets in any one memory.
func RelateAt(a *Grid, aStart uintptr, b *Grid, bStart uintptr) Relation {
	if a.Span == 0 || b.Span == 0 || aStart+uintptr(a.Span) <= bStart || bStart+uintptr(b.Span) <= aStart {
		return Apart
	}
	if aStart == bStart && a.RowBytes == b.RowBytes && a.Height == b.Height && a.Depth == b.Depth &&
		(a.Height == 1 || a.RowPitch == b.RowPitch) && (a.Depth == 1 || a.SlicePitch == b.SlicePitch) {
		return Same
	}
	// Two regions of one atlas interleave. Both lists of rows are sorted, so
	// one merge finds any shared byte.
	for i, j := 0, 0; i < a.Height*a.Depth && j < b.Height*b.Depth; {
		aRow := aStart + uintptr(a.Offset(i%a.Height, i/a.Height))
		bRow := bStart + uintptr(b.Offset(j%b.Height, j/b.Height))
		switch {
		case aRow+uintptr(a.RowBytes) <= bRow:
			i++
		case bRow+uintptr(b.RowBytes) <= aRow:
			j++
		default:
			return Overlapping
		}
	}
	return Apart
}

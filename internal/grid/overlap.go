package grid

// Relation says how the pixels of two grids lie in memory.
type Relation uint8

// The relations of two grids.
const (
	Apart       Relation = iota // they share no byte, though their rows may interleave
	Same                        // each row of one is that row of the other
	Overlapping                 // anything else
)

// Relate compares the grids a and b, where b starts distance bytes after a.
func Relate(a, b *Grid, distance int64) Relation {
	if a.Span == 0 || b.Span == 0 || distance >= int64(a.Span) || distance <= -int64(b.Span) {
		return Apart
	}
	if distance == 0 && a.RowBytes == b.RowBytes && a.Height == b.Height && a.Depth == b.Depth &&
		(a.Height == 1 || a.RowPitch == b.RowPitch) && (a.Depth == 1 || a.SlicePitch == b.SlicePitch) {
		return Same
	}
	// Two regions of one atlas interleave. Both lists of rows are sorted, so
	// one merge finds any shared byte.
	for i, j := 0, 0; i < a.Height*a.Depth && j < b.Height*b.Depth; {
		aRow := int64(a.Offset(i%a.Height, i/a.Height))
		bRow := distance + int64(b.Offset(j%b.Height, j/b.Height))
		switch {
		case aRow+int64(a.RowBytes) <= bRow:
			i++
		case bRow+int64(b.RowBytes) <= aRow:
			j++
		default:
			return Overlapping
		}
	}
	return Apart
}

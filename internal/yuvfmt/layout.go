// Package yuvfmt is the table of YUV layouts. A layout is one row, which says
// where each sample lies, and everything that reads or writes frames works from it.
package yuvfmt

// The indexes of components.
const (
	Y = iota
	U
	V
)

// Component says where the samples of Y, U or V lie in the rows of a plane. Sample
// i starts at byte Offset + i·Step.
type Component struct{ Plane, Offset, Step int }

// Depth says how a sample is stored: as a byte if it has 8 bits, and else in a
// little-endian 16-bit word. The word's other bits are ignored, and written as 0.
type Depth struct {
	Bits  int
	Shift int // how far up its word a sample lies
}

// SampleSize returns the bytes that hold a sample.
func (d Depth) SampleSize() int { return (d.Bits + 7) / 8 }

// Largest returns the largest code, which is also the mask of a sample's bits.
func (d Depth) Largest() int { return 1<<d.Bits - 1 }

// Subsampling takes a pixel's position to that of its chroma, by shifting it right.
type Subsampling struct{ ShiftX, ShiftY uint8 }

// Layout is a row of the table.
type Layout struct {
	Name string
	Depth
	Subsampling
	Arrangement
	// ReadOnly marks a layout that only describes what another program made. It is
	// not listed, and cannot be written.
	ReadOnly bool
	// OtherNames are its names in other systems, with spaces between them. Each
	// system's usual one comes first, which for DRM and V4L2 is a fourcc.
	OtherNames string
}

// Arrangement says which planes hold the components, and where.
type Arrangement struct {
	Planes     int
	Components [3]Component // those of chroma are zero in gray
}

// Of returns the row of a yuv.Layout, or nil if there is none.
func Of[L ~uint8](l L) *Layout {
	if row := uint(l) - 1; row < uint(len(table)) {
		return &table[row]
	}
	return nil
}

// IsGray reports whether there is only luma.
func (a *Arrangement) IsGray() bool { return !a.Has(U) }

// Has reports whether there is a component.
func (a *Arrangement) Has(component int) bool { return a.Components[component].Step != 0 }

// Holds reports whether a plane has the samples of a component.
func (a *Arrangement) Holds(plane, component int) bool {
	return a.Has(component) && a.Components[component].Plane == plane
}

// PairsChroma reports whether U and V share a plane.
func (a *Arrangement) PairsChroma() bool { return a.Holds(a.Components[U].Plane, V) }

// HasGaps reports whether the planes of U and V have a byte after each sample, but for
// the last of a row.
func (a *Arrangement) HasGaps() bool {
	return a.Planes == 3 && a.Components[U].Step > a.Components[Y].Step
}

// IsPacked reports whether one plane holds luma and chroma in turn.
func (a *Arrangement) IsPacked() bool { return a.Planes == 1 && !a.IsGray() }

// HoldsChroma reports whether a plane has samples of chroma.
func (a *Arrangement) HoldsChroma(plane int) bool { return plane > 0 || a.IsPacked() }

// ChromaFirst reports whether chroma precedes luma in a packed layout.
func (a *Arrangement) ChromaFirst() bool { return a.Components[Y].Offset != 0 }

// ChromaOrder returns U and V in the order in which a shared plane holds them.
func (a *Arrangement) ChromaOrder() [2]int {
	if a.Components[V].Offset < a.Components[U].Offset {
		return [2]int{V, U}
	}
	return [2]int{U, V}
}

package yuv

import (
	"errors"
	"fmt"
	"iter"
	"slices"
)

// Layout says which planes a frame has and how they hold its samples. The zero
// value is not a layout.
type Layout uint8

// The layouts, with their planes in the order of [Frame.Planes].
const (
	NV12 Layout = iota + 1 // 4:2:0: Y; U and V in turn
	NV21                   // 4:2:0: Y; V and U in turn
	I420                   // 4:2:0: Y; U; V
	YV12                   // 4:2:0: Y; V; U
	I422                   // 4:2:2: Y; U; V
	I444                   // 4:4:4: Y; U; V
	YUYV                   // 4:2:2: Y, U, Y and V in turn
	UYVY                   // 4:2:2: U, Y, V and Y in turn
	P010                   // as NV12, with 10 bits at the top of little-endian 16-bit words

	// JPEG's rarer samplings come only from View, and are read but not written.
	ycbcr440
	ycbcr411
	ycbcr410
)

// component says where the samples of Y, U or V lie in a row, in bytes.
type component struct{ plane, offset, step int }

// The indexes of components.
const (
	luma = iota
	chromaU
	chromaV
)

type description struct {
	name           string
	planes, bits   int
	shiftX, shiftY uint8 // from a pixel's position to its chroma's
	components     [3]component
}

var (
	planarYUV = [3]component{{0, 0, 1}, {1, 0, 1}, {2, 0, 1}}

	descriptions = [...]description{
		NV12:     {"nv12", 2, 8, 1, 1, [3]component{{0, 0, 1}, {1, 0, 2}, {1, 1, 2}}},
		NV21:     {"nv21", 2, 8, 1, 1, [3]component{{0, 0, 1}, {1, 1, 2}, {1, 0, 2}}},
		I420:     {"i420", 3, 8, 1, 1, planarYUV},
		YV12:     {"yv12", 3, 8, 1, 1, [3]component{{0, 0, 1}, {2, 0, 1}, {1, 0, 1}}},
		I422:     {"i422", 3, 8, 1, 0, planarYUV},
		I444:     {"i444", 3, 8, 0, 0, planarYUV},
		YUYV:     {"yuyv", 1, 8, 1, 0, [3]component{{0, 0, 2}, {0, 1, 4}, {0, 3, 4}}},
		UYVY:     {"uyvy", 1, 8, 1, 0, [3]component{{0, 1, 2}, {0, 0, 4}, {0, 2, 4}}},
		P010:     {"p010", 2, 10, 1, 1, [3]component{{0, 0, 2}, {1, 0, 4}, {1, 2, 4}}},
		ycbcr440: {"ycbcr440", 3, 8, 0, 1, planarYUV},
		ycbcr411: {"ycbcr411", 3, 8, 2, 0, planarYUV},
		ycbcr410: {"ycbcr410", 3, 8, 2, 1, planarYUV},
	}
)

// Layouts yields every named layout.
func Layouts() iter.Seq[Layout] {
	return slices.Values([]Layout{NV12, NV21, I420, YV12, I422, I444, YUYV, UYVY, P010})
}

// String returns the name that [ParseLayout] reads, such as "nv12".
func (l Layout) String() string {
	if l == 0 || int(l) >= len(descriptions) {
		return fmt.Sprintf("Layout(%d)", uint8(l))
	}
	return descriptions[l].name
}

func (l Layout) describe() (*description, error) {
	switch {
	case l == 0:
		return nil, errors.New("no YUV layout is set")
	case int(l) >= len(descriptions):
		return nil, fmt.Errorf("%s is not a YUV layout", l)
	}
	return &descriptions[l], nil
}

func (d *description) isPacked() bool { return d.planes == 1 }

func (d *description) sampleSize() int { return (d.bits + 7) / 8 }

// spareBits returns how far up its bytes a sample lies.
func (d *description) spareBits() int { return 8*d.sampleSize() - d.bits }

// chromaFirst reports whether chroma precedes luma in a packed layout.
func (d *description) chromaFirst() bool { return d.components[luma].offset != 0 }

// chromaOrder returns U and V in the order in which a shared plane holds them.
func (d *description) chromaOrder() [2]int {
	if d.components[chromaV].offset < d.components[chromaU].offset {
		return [2]int{chromaV, chromaU}
	}
	return [2]int{chromaU, chromaV}
}

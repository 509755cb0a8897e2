package yuv

import (
	"errors"
	"fmt"
	"iter"

	"github.com/bufcast/bufcast/internal/yuvfmt"
)

// Layout says which planes a frame has and how they hold its samples. The zero
// value is not a layout.
//
// A sample of more than 8 bits lies in a little-endian 16-bit word, whose other
// bits are ignored.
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
	P010                   // as NV12, with 10 bits at the top of each word

	// JPEG's rarer samplings come only from View, and are read but not written.
	ycbcr440
	ycbcr411
	ycbcr410
	// So is Android's chroma with a pixel stride of 2, if its planes lie apart.
	android420

	I420P10 // as I420, with 10 bits at the bottom of each word
	I422P10 // as I422, likewise
	I444P10 // as I444, likewise
	I420P12 // as I420, with 12 bits at the bottom of each word
	I422P12 // as I422, likewise
	I444P12 // as I444, likewise
	I420P16 // as I420, with 16 bits
	I422P16 // as I422, likewise
	I444P16 // as I444, likewise

	NV16 // 4:2:2: Y; U and V in turn
	NV24 // 4:4:4: Y; U and V in turn
	P210 // as NV16, with 10 bits at the top of each word
	P410 // as NV24, likewise
	P012 // as NV12, with 12 bits at the top of each word
	P016 // as NV12, with 16 bits
	P216 // as NV16, likewise
	P416 // as NV24, likewise
	Y210 // as YUYV, with 10 bits at the top of each word

	Gray8  // Y alone
	Gray10 // Y alone, with 10 bits at the bottom of each word
	Gray12 // Y alone, with 12 bits at the bottom of each word
	Gray16 // Y alone, with 16 bits
)

// description is a layout's row in the table.
type description = yuvfmt.Layout

// The indexes of components.
const (
	luma    = yuvfmt.Y
	chromaU = yuvfmt.U
	chromaV = yuvfmt.V
)

// row returns nil if l is not a layout.
func (l Layout) row() *description { return yuvfmt.Of(l) }

// Layouts yields every named layout.
func Layouts() iter.Seq[Layout] {
	return func(yield func(Layout) bool) {
		for l := NV12; l.row() != nil; l++ {
			if !l.row().ReadOnly && !yield(l) {
				return
			}
		}
	}
}

// String returns the name that [ParseLayout] reads, such as "nv12".
func (l Layout) String() string {
	if l.row() == nil {
		return fmt.Sprintf("Layout(%d)", uint8(l))
	}
	return l.row().Name
}

// Bits returns the depth of l's samples, or 0 if l is not a layout.
func (l Layout) Bits() int {
	if l.row() == nil {
		return 0
	}
	return l.row().Bits
}

// Subsampling returns how many pixels across and down share a sample of chroma,
// such as 2 and 1 for 4:2:2. Both are 0 for gray, which has no chroma.
func (l Layout) Subsampling() (across, down int) {
	if d := l.row(); d != nil && !d.IsGray() {
		return 1 << d.ShiftX, 1 << d.ShiftY
	}
	return 0, 0
}

func (l Layout) describe() (*description, error) {
	switch {
	case l == 0:
		return nil, errors.New("no YUV layout is set")
	case l.row() == nil:
		return nil, fmt.Errorf("%s is not a YUV layout", l)
	}
	return l.row(), nil
}

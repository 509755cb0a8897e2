package yuv

import (
	"errors"

	"github.com/bufcast/bufcast/internal/words"
)

// Matrix says how much red, green and blue count in luma. The zero value is
// "not stated".
type Matrix uint8

// The matrices.
const (
	BT601  Matrix = iota + 1 // standard definition, JPEG and most webcams
	BT709                    // high definition
	BT2020                   // ultra-high definition, with non-constant luminance
)

var matrices = [...]struct{ red, blue float64 }{BT601: {0.299, 0.114}, BT709: {0.2126, 0.0722}, BT2020: {0.2627, 0.0593}}

const unstated = "not stated"

// String returns a name such as "bt709".
func (m Matrix) String() string { return words.Enum(m, "Matrix", unstated, "bt601", "bt709", "bt2020") }

// Range says which codes stand for black and white. The zero value is "not
// stated".
type Range uint8

// The ranges, at 8 bits.
const (
	Limited Range = iota + 1 // luma from 16 to 235 and chroma to 240, as in most video
	Full                     // from 0 to 255, as in JPEG
)

// String returns "limited" or "full".
func (r Range) String() string { return words.Enum(r, "Range", unstated, "limited", "full") }

// checkStated refuses a frame that lacks what reading it needs. Gray needs no matrix.
func (f *Frame) checkStated() error {
	if d := f.Layout.row(); f.Matrix == 0 && (d == nil || !d.IsGray()) {
		return errNoMatrix
	}
	if f.Range == 0 {
		return errors.New("the frame's Range is not stated: set Limited or Full, as its source or its reader says")
	}
	return nil
}

var errNoMatrix = errors.New("the frame's Matrix is not stated: set BT601, BT709 or BT2020, as its source or its reader says")

// levels place luma from 0 to 1, and chroma from −½ to ½, among the codes.
type levels struct {
	zero, span [3]float64 // for each component, the code of 0 and the codes in 1
	largest    float64
}

// levels returns the levels at a depth. A range that is not stated counts as Limited.
func (r Range) levels(bits int) levels {
	unit := float64(int(1) << (bits - 8))
	largest := 256*unit - 1
	if r == Full {
		return levels{[3]float64{0, 128 * unit, 128 * unit}, [3]float64{largest, largest, largest}, largest}
	}
	return levels{[3]float64{16 * unit, 128 * unit, 128 * unit}, [3]float64{219 * unit, 224 * unit, 224 * unit}, largest}
}

// colourOf says which of R, G and B a chroma measures against luma.
var colourOf = [...]int{chromaU: 2, chromaV: 0}

// toYUV returns the weights of R, G and B in each of Y, U and V.
func (m Matrix) toYUV() [3][3]float64 {
	r, b := matrices[m].red, matrices[m].blue
	g, u, v := 1-r-b, 2*(1-b), 2*(1-r)
	return [3][3]float64{{r, g, b}, {-r / u, -g / u, 0.5}, {0.5, -g / v, -b / v}}
}

// toRGB returns the weights of Y, U and V in each of R, G and B.
func (m Matrix) toRGB() [3][3]float64 {
	r, b := matrices[m].red, matrices[m].blue
	g, u, v := 1-r-b, 2*(1-b), 2*(1-r)
	return [3][3]float64{{1, 0, v}, {1, -b * u / g, -r * v / g}, {1, u, 0}}
}

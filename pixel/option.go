package pixel

import (
	"fmt"
	"strings"

	"github.com/bufcast/bufcast/internal/orient"
)

// Option changes how pixels are converted. Options can be listed or joined
// with |. Either way they are a set: to turn a picture twice, use [Option.Then].
type Option uint8

const (
	// ApplyCurve converts between sRGB's encoding and linear light. That is the
	// default except between sRGB and other normalized formats, where there is none.
	//
	// Where neither format is sRGB, one must hold colours in floats, which are
	// the linear light, and the other normalized ones, which count as sRGB. With
	// any other pair, the option is an error.
	ApplyCurve Option = 1 << iota
	// KeepEncoding treats sRGB's codes as plain unorm, which is right for
	// screenshots, photos and most model inputs. No curve is applied, whatever
	// the formats.
	KeepEncoding
	// FlipY reverses the order of the rows in each slice, in place too.
	FlipY
	// FlipX reverses the order of the pixels in each row, as a mirror does.
	FlipX
	// Transpose makes the rows of the source the columns of the destination, whose
	// width is thus the source's height. It comes before FlipX and FlipY, and with
	// them gives all eight orientations.
	Transpose
)

// The clockwise turns.
const (
	Rotate90  = Transpose | FlipX
	Rotate180 = FlipX | FlipY
	Rotate270 = Transpose | FlipY
)

// Upright returns the option that turns a photo upright, given its EXIF
// orientation from 1 to 8. Any other number means no turn, as it does to viewers.
func Upright(exifOrientation int) Option {
	turns := [...]Option{2: FlipX, 3: Rotate180, 4: FlipY, 5: Transpose, 6: Rotate90, 7: Transpose | Rotate180, 8: Rotate270}
	if exifOrientation < 0 || exifOrientation >= len(turns) {
		return 0
	}
	return turns[exifOrientation]
}

// Then returns the option that turns a picture as o does and then as next does,
// in one pass. It has the other options of both.
func (o Option) Then(next Option) Option {
	return (o|next)&^Option(orient.All) | Option(orient.Of(o).Then(orient.Of(next)))
}

// Size returns the size that a source of this width and height has after o.
func (o Option) Size(width, height int) (int, int) { return orient.Of(o).Size(width, height) }

// namedOptions are in the order in which they print.
var namedOptions = [...]struct {
	option Option
	name   string
}{
	{ApplyCurve, "ApplyCurve"}, {KeepEncoding, "KeepEncoding"},
	{Transpose | FlipX | FlipY, "Transpose|FlipX|FlipY"},
	{Rotate90, "Rotate90"}, {Rotate180, "Rotate180"}, {Rotate270, "Rotate270"},
	{Transpose, "Transpose"}, {FlipX, "FlipX"}, {FlipY, "FlipY"},
}

// String returns the names of the options in o, such as "KeepEncoding|Rotate90".
func (o Option) String() string {
	if o == 0 {
		return "default"
	}
	var names []string
	rest := o
	for _, named := range namedOptions {
		if rest&named.option == named.option {
			names = append(names, named.name)
			rest &^= named.option
		}
	}
	if rest != 0 {
		return fmt.Sprintf("Option(%d)", uint8(o))
	}
	return strings.Join(names, "|")
}

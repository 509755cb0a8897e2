package pixel

import (
	"fmt"
	"strings"
)

// Option changes how pixels are converted. Options can be listed or joined
// with |.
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
)

// String returns the names of the options in o, such as "KeepEncoding|FlipY".
func (o Option) String() string {
	if o == 0 {
		return "default"
	}
	if o >= FlipY<<1 {
		return fmt.Sprintf("Option(%d)", uint8(o))
	}
	var names []string
	for bit, name := range [...]string{"ApplyCurve", "KeepEncoding", "FlipY"} {
		if o>>bit&1 != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, "|")
}

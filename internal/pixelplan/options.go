package pixelplan

import (
	"errors"
	"fmt"
)

// JoinOptions checks a list of pixel.Option and returns what it asks for.
func JoinOptions[Option ~uint8](opts []Option) (curve Curve, flip bool, err error) {
	const curves, flipY = ApplyCurve | KeepEncoding, KeepEncoding << 1
	var all Curve
	for _, opt := range opts {
		all |= Curve(opt)
	}
	switch {
	case all&^(curves|flipY) != 0:
		err = fmt.Errorf("%#x is not a set of pixel options", uint8(all))
	case all&curves == curves:
		err = errors.New("ApplyCurve and KeepEncoding contradict each other: choose one")
	}
	return all & curves, all&flipY != 0, err
}

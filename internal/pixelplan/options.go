package pixelplan

import (
	"errors"
	"fmt"

	"github.com/bufcast/bufcast/internal/orient"
)

// JoinOptions checks a list of pixel.Option and returns what it asks for.
func JoinOptions[Option ~uint8](opts []Option) (curve Curve, o orient.Orientation, err error) {
	const curves = ApplyCurve | KeepEncoding
	var all Curve
	for _, opt := range opts {
		all |= Curve(opt)
	}
	switch {
	case all&^(curves|Curve(orient.All)) != 0:
		err = fmt.Errorf("%#x is not a set of pixel options", uint8(all))
	case all&curves == curves:
		err = errors.New("ApplyCurve and KeepEncoding contradict each other: choose one")
	}
	return all & curves, orient.Of(all), err
}

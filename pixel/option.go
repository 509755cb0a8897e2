package pixel

import "github.com/bufcast/bufcast/internal/pixelplan"

// Option changes how pixels are converted. Options can be listed or joined
// with |.
type Option uint8

const (
	// ApplyCurve converts between sRGB's encoding and linear light. That is the
	// default except between sRGB and other normalized formats, where there is none.
	ApplyCurve Option = 1 << iota
	// KeepEncoding treats sRGB's codes as plain unorm, which is right for
	// screenshots, photos and most model inputs.
	KeepEncoding
	// FlipY reverses the order of the rows in each slice, in place too.
	FlipY
)

// join returns the choice about sRGB, and whether to flip.
func join(opts []Option) (curve pixelplan.Curve, flip bool, err error) {
	return pixelplan.JoinOptions(opts)
}

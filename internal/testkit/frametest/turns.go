package frametest

import (
	"github.com/bufcast/bufcast/internal/testkit/pixelref"
	"github.com/bufcast/bufcast/pixel"
)

// Option returns the option that asks for a turn.
func Option(t pixelref.Turn) (o pixel.Option) {
	for part, wanted := range map[pixel.Option]bool{pixel.Transpose: t.Transpose, pixel.FlipX: t.FlipX, pixel.FlipY: t.FlipY} {
		if wanted {
			o |= part
		}
	}
	return o
}

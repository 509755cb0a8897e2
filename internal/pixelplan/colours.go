package pixelplan

import (
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/pixelfmt"
)

// These serve YUV and tensors, which take any format that holds colours.

// HoldsBytes reports whether every channel of f is an 8-bit unorm.
func HoldsBytes(f pixelfmt.Format) bool {
	for _, field := range f.Layout().Fields() {
		if field.Bits != 8 {
			return false
		}
	}
	return f.Layout().Kind == pixelfmt.Unorm
}

// ConvertColours is [Convert] for formats that hold no plain integers, with colour
// taken as it is stored.
func ConvertColours(p *engine.Plan, in engine.Buffer, to, from pixelfmt.Format) engine.Buffer {
	out, _ := Convert(p, in, to.Straight(), from.Straight(), KeepEncoding)
	return out
}

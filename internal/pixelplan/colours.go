package pixelplan

import (
	"fmt"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/pixelfmt"
)

// These serve YUV and tensors, which take any format that holds colours.

// CheckColours returns an error if the valid format f holds plain integers.
func CheckColours(f pixelfmt.Format) error {
	if f.Layout().IsInteger() {
		return fmt.Errorf("%s holds integers, which have no scale of colour: relabel the image with the normalized format meant", f.String())
	}
	return nil
}

// HoldsBytes reports whether every channel of f is an 8-bit unorm.
func HoldsBytes(f pixelfmt.Format) bool {
	for _, field := range f.Layout().Fields() {
		if field.Bits != 8 {
			return false
		}
	}
	return f.Layout().Kind == pixelfmt.Unorm
}

// ConvertColours is [Convert] for formats that pass [CheckColours], with colour
// taken as it is stored.
func ConvertColours(p *engine.Plan, in engine.Buffer, to, from pixelfmt.Format) engine.Buffer {
	out, _ := Convert(p, in, to.Straight(), from.Straight(), KeepEncoding)
	return out
}

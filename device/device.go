package device

import (
	"context"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/words"
	"github.com/bufcast/bufcast/pixel"
)

// Device runs converters on host memory. [CPU] and *opencl.Queue implement it.
// A call checks its arguments as the converter does, before it writes, and is
// done with the buffers when it returns.
type Device interface {
	// Convert is c.Convert. If it stops at a *codec.RangeError or because ctx
	// has ended, dst is valid up to the count returned. Later elements of dst
	// may have been converted too, but never in place.
	Convert(ctx context.Context, c *codec.Converter, dst, src []byte) (int, error)
	// ConvertImage is c.Convert. If ctx ends, dst may be partly written.
	ConvertImage(ctx context.Context, c *pixel.Converter, dst, src pixel.Image) error
}

// A Preference says what a device should spend.
type Preference int

// The preferences. The zero value is HighPerformance.
const (
	HighPerformance Preference = iota // all the cores, or a discrete GPU
	MinimumPower                      // the calling goroutine, or an integrated GPU
)

// String returns "HighPerformance" or "MinimumPower".
func (p Preference) String() string {
	return words.Enum(p, "Preference", "HighPerformance", "MinimumPower")
}

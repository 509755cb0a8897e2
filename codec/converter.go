package codec

import (
	"fmt"

	"github.com/bufcast/bufcast/codec/asm"
)

// Converter converts bytes of one format to another. It is immutable and safe
// for concurrent use.
type Converter struct {
	conversion conversion
	plan       *asm.Plan
}

// NewConverter prepares the conversion to one format from another.
func NewConverter(to, from Format, opts ...Option) (*Converter, error) {
	c, err := newConversion(to, from, opts)
	if err != nil {
		return nil, err
	}
	return &Converter{c, c.keptPlan()}, nil
}

// Convert converts all of src and returns the number of elements.
func (c *Converter) Convert(dst, src []byte) (int, error) {
	return c.conversion.convert(c.plan, dst, src)
}

// To returns the format that c writes.
func (c *Converter) To() Format { return c.conversion.to }

// From returns the format that c reads.
func (c *Converter) From() Format { return c.conversion.from }

// String describes the conversion, its kernels and their tier.
func (c *Converter) String() string { return fmt.Sprintf("%v to %v: %v", c.From(), c.To(), c.plan) }

// Plan returns the kernels of c, for a device to run. It must not be changed.
func (c *Converter) Plan() *asm.Plan { return c.plan }

// WithTier returns the same conversion on another of [asm.Tiers], to compare
// their speed. Its results are the same. A tier that is not available gives
// the portable one.
func (c *Converter) WithTier(tier asm.Tier) *Converter {
	other := c.conversion
	if other.tier = tier; !tier.Available() {
		other.tier = asm.Portable
	}
	return &Converter{other, other.keptPlan()}
}

// Tier names the instruction set in use: "avx512", "avx2", "neon" or
// "portable". The environment variable BUFCAST_TIER caps it.
func Tier() string { return asm.Best().String() }

package codec

import (
	"fmt"

	"github.com/bufcast/bufcast/codec/asm"
)

// Converter converts bytes of one format to another. It is immutable and safe
// for concurrent use.
type Converter struct{ planned *planned }

// NewConverter prepares the conversion to one format from another.
func NewConverter(to, from Format, opts ...Option) (*Converter, error) {
	c, err := newConversion(to, from, opts)
	if err != nil {
		return nil, err
	}
	return &Converter{c.planned()}, nil
}

func (c *Converter) isSetUp() bool { return c != nil && c.planned != nil }

// Convert converts all of src and returns the number of elements.
func (c *Converter) Convert(dst, src []byte) (int, error) {
	if !c.isSetUp() {
		return 0, errNoConverter
	}
	if n := c.planned.plan.RunShort(dst, src); n > 0 {
		return n, nil
	}
	return c.planned.convert(dst, src)
}

// To returns the format that c writes.
func (c *Converter) To() Format {
	if !c.isSetUp() {
		return 0
	}
	return c.planned.to
}

// From returns the format that c reads.
func (c *Converter) From() Format {
	if !c.isSetUp() {
		return 0
	}
	return c.planned.from
}

// String describes the conversion, its kernels and their tier.
func (c *Converter) String() string {
	if !c.isSetUp() {
		return "a converter that is not set up"
	}
	return fmt.Sprintf("%v to %v: %v", c.From(), c.To(), &c.planned.plan)
}

// Tier names the instruction set in use: "avx512", "avx2", "neon" or
// "portable". The environment variable BUFCAST_TIER caps it.
func Tier() string { return asm.Best().String() }

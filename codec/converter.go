package codec

import (
	"fmt"

	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/elementplan"
	"github.com/bufcast/bufcast/internal/engine"
)

// Converter converts bytes of one format to another. It is immutable and safe
// for concurrent use.
type Converter elementplan.Converter

// NewConverter prepares the conversion to one format from another.
func NewConverter(to, from Format, opts ...Option) (*Converter, error) {
	c, err := newConversion(to, from, opts)
	if err != nil {
		return nil, err
	}
	return (*Converter)(elementplan.NewConverter(uint8(to), uint8(from), uint8(c.option), c.keptPlan())), nil
}

func (c *Converter) plan() *engine.Plan { return (*elementplan.Converter)(c).Plan() }

// conversion is zero for a converter that is not set up.
func (c *Converter) conversion() conversion {
	if c.plan() == nil {
		return conversion{}
	}
	to, from, option := (*elementplan.Converter)(c).Request()
	return conversion{to: Format(to), from: Format(from), option: Option(option), manner: manner{tier: c.plan().Tier}}
}

// Convert converts all of src and returns the number of elements.
func (c *Converter) Convert(dst, src []byte) (int, error) {
	if c.plan() == nil {
		return 0, elementplan.ErrNoConverter
	}
	if n := c.plan().RunShort(dst, src); n > 0 {
		return n, nil
	}
	return c.conversion().convert(c.plan(), dst, src)
}

// To returns the format that c writes.
func (c *Converter) To() Format { return c.conversion().to }

// From returns the format that c reads.
func (c *Converter) From() Format { return c.conversion().from }

// String describes the conversion, its kernels and their tier.
func (c *Converter) String() string { return fmt.Sprintf("%v to %v: %v", c.From(), c.To(), c.plan()) }

// Tier names the instruction set in use: "avx512", "avx2", "neon" or
// "portable". The environment variable BUFCAST_TIER caps it.
func Tier() string { return asm.Best().String() }

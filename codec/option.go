package codec

import (
	"fmt"
	"strings"

	"github.com/bufcast/bufcast/internal/enum"
)

// Option chooses what happens to a value that the target cannot hold. Without
// one, or with the zero Option, a float overflows to ±Inf if the target has it
// and to its largest number if not, and an integer target cuts off the fraction.
// Options may be listed or joined with |. Saturate, NoSaturate and Strict
// contradict each other.
type Option uint8

const (
	// Saturate gives the largest number of the target, for Inf too.
	Saturate Option = 1 << iota
	// NoSaturate gives ±Inf if the target has it, and NaN if not.
	NoSaturate
	// Strict stops with a [*RangeError]. NaN and Inf that the target can hold
	// are no error.
	Strict
	// Round takes a float to the nearest integer, ties to even. It goes with any
	// other option, and Strict judges the rounded value. It is an error for any
	// conversion but from a float to an integer.
	Round
)

const (
	overflowOptions = Saturate | NoSaturate | Strict
	allOptions      = overflowOptions | Round
)

// optionNames is in the order of the bits.
var optionNames = []string{"Saturate", "NoSaturate", "Strict", "Round"}

// String returns the names of the constants in o, joined with |, or "default".
func (o Option) String() string {
	switch {
	case o == 0:
		return "default"
	case o > allOptions:
		return fmt.Sprintf("Option(%d)", uint8(o))
	}
	var names []string
	for i, name := range optionNames {
		if o&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, "|")
}

// ParseOption reads what [Option.String] writes, in any case.
func ParseOption(text string) (Option, error) {
	var all Option
	for name := range strings.SplitSeq(text, "|") {
		o, err := enum.Parse("option", strings.TrimSpace(name), Option(0), Saturate, NoSaturate, Strict, Round)
		if err != nil {
			return 0, err
		}
		all |= o
	}
	return combine([]Option{all})
}

// MarshalText returns the name of o.
func (o Option) MarshalText() ([]byte, error) { return enum.Marshal(o, ParseOption) }

// UnmarshalText reads a name in any case, or a number.
func (o *Option) UnmarshalText(text []byte) error { return enum.UnmarshalInteger(o, text, ParseOption) }

// UnmarshalJSON reads a name or a number.
func (o *Option) UnmarshalJSON(data []byte) error { return enum.UnmarshalJSON(o, data, ParseOption) }

func combine(opts []Option) (chosen Option, err error) {
	for _, o := range opts {
		if o > allOptions {
			return 0, fmt.Errorf("%v is not an option", o)
		}
		chosen |= o
	}
	overflow := chosen & overflowOptions
	if first := overflow & -overflow; first != overflow {
		return 0, fmt.Errorf("the options %v and %v contradict each other", first, overflow-first)
	}
	return chosen, nil
}

// check refuses an option that would do nothing for a pair of formats.
func (o Option) check(to, from Format) error {
	if o&Round != 0 && (!from.IsFloat() || !to.IsInteger()) {
		return fmt.Errorf("cannot convert %v to %v with Round: it applies only from a float to an integer", from, to)
	}
	return nil
}

// RangeError reports the first element that did not fit under [Strict]. The
// destination is valid up to Index, which is also the count returned.
type RangeError struct {
	Index int
	Value float64 // after scaling, if there was any
	To    Format
}

// Error names the element, its value and the format.
func (e *RangeError) Error() string {
	return fmt.Sprintf("element %d is %v, which %v cannot hold", e.Index, e.Value, e.To)
}

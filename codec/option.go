package codec

import (
	"fmt"
)

// Option chooses what happens to a value that the target cannot hold. Without
// one, or with the zero Option, a float overflows to ±Inf if the target has it
// and to its largest number if not. Two different options contradict each other,
// also when they are joined with |.
type Option uint8

const (
	// Saturate gives the largest number of the target, for Inf too.
	Saturate Option = 1 << iota
	// NoSaturate gives ±Inf if the target has it, and NaN if not.
	NoSaturate
	// Strict stops with a [*RangeError]. NaN and Inf that the target can hold
	// are no error.
	Strict
)

const allOptions = Saturate | NoSaturate | Strict

// String returns the names of the constants in o, or "default".
func (o Option) String() string {
	switch first := o & -o; {
	case o > allOptions:
		return fmt.Sprintf("Option(%d)", uint8(o))
	case first != o:
		return first.String() + "|" + (o - first).String()
	}
	return [...]string{"default", Saturate: "Saturate", NoSaturate: "NoSaturate", Strict: "Strict"}[o]
}

func combine(opts []Option) (chosen Option, err error) {
	for _, o := range opts {
		if o > allOptions {
			return 0, fmt.Errorf("%v is not an option", o)
		}
		chosen |= o
	}
	if first := chosen & -chosen; first != chosen {
		return 0, fmt.Errorf("the options %v and %v contradict each other", first, chosen-first)
	}
	return chosen, nil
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

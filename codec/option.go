package codec

import (
	"fmt"

	"github.com/bufcast/bufcast/internal/words"
)

// Option chooses what happens to a value that the target cannot hold. Without
// one, or with the zero Option, a float overflows to ±Inf if the target has it
// and to its largest number if not.
type Option uint8

const (
	// Saturate gives the largest number of the target, for Inf too.
	Saturate Option = iota + 1
	// NoSaturate gives ±Inf if the target has it, and NaN if not.
	NoSaturate
	// Strict stops with a [*RangeError]. NaN and Inf that the target can hold
	// are no error.
	Strict
)

// String returns the name of the constant, or "default".
func (o Option) String() string {
	return words.Enum(o, "Option", "default", "Saturate", "NoSaturate", "Strict")
}

func combine(opts []Option) (chosen Option, err error) {
	for _, o := range opts {
		switch {
		case o > Strict:
			return 0, fmt.Errorf("%v is not an option", o)
		case o != 0 && chosen != 0 && o != chosen:
			return 0, fmt.Errorf("the options %v and %v contradict each other", chosen, o)
		}
		chosen = max(chosen, o)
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

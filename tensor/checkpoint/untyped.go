package checkpoint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/advice"
	"github.com/bufcast/bufcast/tensor/internal/scheme"
	"github.com/bufcast/bufcast/tensor/npy"
)

// checkDistinctSizes refuses two types between which an array's size cannot decide.
func checkDistinctSizes(from []codec.Format) error {
	for i, f := range from {
		for _, earlier := range from[:i] {
			if f != earlier && f.Size() == earlier.Size() {
				return fmt.Errorf("%v and %v have one size, so an array without a type could be either: %w", earlier, f, advice.OneTypeASize)
			}
		}
	}
	return nil
}

// giveType reads an array of untyped bytes as the type in From that has their size.
func (c *Checkpoint) giveType(p *scheme.Part, h *npy.Header) {
	nameIt := map[int]error{1: advice.NameByteType, 2: advice.NameShortType}[h.ItemSize]
	switch i := slices.IndexFunc(c.options.From, func(f codec.Format) bool { return f.Size() == h.ItemSize }); {
	case len(c.options.From) == 0:
		p.Refusal = p.Errorf("the array has no type, only bytes (%s): %w", h.Descr, nameIt)
	case i < 0:
		p.Refusal = p.Errorf("the type %v does not fit its elements (%s): %w", c.options.From[0], h.Descr, nameIt)
	case strings.HasPrefix(h.Descr, ">"):
		p.Format = c.options.From[i].BigEndian()
	default:
		p.Format = c.options.From[i]
	}
	if p.Format == 0 {
		p.Opaque = h.Descr
	}
}

// checkFrom refuses a type in From that no tensor has taken, since the user then
// believes the bytes to be of another type than they are read as.
func checkFrom(inputs ...*Checkpoint) error {
	for _, c := range inputs {
		for _, f := range c.options.From {
			if !slices.ContainsFunc(inputs, func(input *Checkpoint) bool { return input.holdsType(f) }) {
				return fmt.Errorf("%s: the type %v is for npy arrays of its size without a type, and there is none here: %w", c.name(), f, advice.DropFrom)
			}
		}
	}
	return nil
}

func (c *Checkpoint) holdsType(f codec.Format) bool {
	return slices.ContainsFunc(c.sources, func(s *source) bool {
		return slices.ContainsFunc(s.parts, func(p *scheme.Part) bool { return p.Format.LittleEndian() == f.LittleEndian() })
	})
}

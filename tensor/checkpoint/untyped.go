package checkpoint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/tensor/internal/scheme"
	"github.com/bufcast/bufcast/tensor/npy"
)

// checkDistinctSizes refuses two types between which an array's size cannot decide.
func checkDistinctSizes(from []codec.Format) error {
	for i, f := range from {
		for _, earlier := range from[:i] {
			if f != earlier && f.Size() == earlier.Size() {
				return fmt.Errorf("--from names %v and %v, and an array without a type could be either: name one type of each size", earlier, f)
			}
		}
	}
	return nil
}

// giveType reads an array of untyped bytes as the type in From that has their size.
func (c *Checkpoint) giveType(p *scheme.Part, h *npy.Header) {
	p.Opaque = h.Descr
	example := map[int]string{1: "e4m3fn", 2: "bf16"}[h.ItemSize]
	switch i := slices.IndexFunc(c.from, func(f codec.Format) bool { return f.Size() == h.ItemSize }); {
	case len(c.from) == 0:
		p.Refusal = p.Errorf("the array has no type, only bytes (%s): to convert it, name one, as in --from %s", h.Descr, example)
	case i < 0:
		p.Refusal = p.Errorf("--from %v does not fit its elements (%s): name a type for each size of untyped array, here one such as --from %s",
			c.from[0], h.Descr, example)
	case strings.HasPrefix(h.Descr, ">"):
		p.Format = c.from[i].BigEndian()
	default:
		p.Format = c.from[i]
	}
}

// checkFrom refuses a type in From that no tensor has taken, since the user then
// believes the bytes to be of another type than they are read as.
func checkFrom(inputs ...*Checkpoint) error {
	for _, c := range inputs {
		for _, f := range c.from {
			if !slices.ContainsFunc(inputs, func(input *Checkpoint) bool { return input.holdsType(f) }) {
				return fmt.Errorf("%s: --from %v is for npy arrays of its size without a type, and there is none here: leave it out", c.name(), f)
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

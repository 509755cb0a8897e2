package block

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/words"
)

// Encode quantizes all of src, which must fill whole blocks, and returns the number of
// values. They are first converted to float32. See [Format.CanEncode] for the formats.
//
// The bytes of a block depend only on its own values. At a value that the format
// cannot hold, Encode returns a [*ValueError] and the number of values in the blocks
// before that one, which have been written.
func Encode[T codec.Element](dst []byte, src []T, to Format) (int, error) {
	type request struct {
		to   Format
		from codec.Format
	}
	type result struct {
		encoder *Encoder
		err     error
	}
	made := engine.Cached(request{to, codec.FormatOf[T]()}, func(r request) *result {
		e, err := NewEncoder(r.to, r.from)
		return &result{e, err}
	})
	if made.err != nil {
		return 0, made.err
	}
	return made.encoder.Encode(dst, codec.Bytes(src))
}

// ValueError reports a NaN, an Inf, or a value that is too large for a block's scale,
// which in most formats is a float16.
type ValueError struct {
	Index int
	Value float64
	To    Format
}

// Error names the element, its value and the format.
func (e *ValueError) Error() string {
	return fmt.Sprintf("element %d is %v, which %v cannot hold", e.Index, e.Value, e.To)
}

// Encoder quantizes the bytes of an element format to blocks. It is immutable and safe
// for concurrent use.
type Encoder struct {
	to        Format
	tier      asm.Tier
	converter *codec.Converter
	searcher  searcher
	packer    packer
}

// NewEncoder prepares the conversion to blocks from an element format of whole bytes.
// If the blocks can only be decoded, the error wraps [errors.ErrUnsupported].
func NewEncoder(to Format, from codec.Format) (*Encoder, error) {
	if err := to.check(); err != nil {
		return nil, err
	}
	if !to.CanEncode() {
		var names []string
		for _, f := range slices.Sorted(maps.Keys(searches)) {
			names = append(names, f.String())
		}
		return nil, fmt.Errorf("%w: %v is only decoded: encode to one of %s", errors.ErrUnsupported, to, strings.Join(names, ", "))
	}
	converter, err := codec.NewConverter(codec.F32, from)
	if err != nil {
		return nil, fmt.Errorf("encoding %v: %w", to, err)
	}
	if from.Bits()%8 != 0 {
		return nil, fmt.Errorf("cannot encode %v from %v: its elements are not whole bytes", to, from)
	}
	s := newSearcher(searches[to], to.layout())
	return &Encoder{to, asm.Best(), converter, s, newPacker(to.layout(), s.blockGroups)}, nil
}

var errNoEncoder = errors.New("the encoder is not set up: make it with NewEncoder")

// Encode is the function [Encode] for the bytes of elements.
func (e *Encoder) Encode(dst, src []byte) (int, error) {
	n, err := e.check(dst, src)
	if err != nil {
		return 0, err
	}
	b := batches.Get().(*batch)
	defer batches.Put(b)
	size, most := e.converter.From().Size(), batchGroups*e.searcher.grid.Group
	for done := 0; done < n; done += most {
		values := src[done*size : (done+min(n-done, most))*size]
		blocks, unreachable := e.encodeBatch(b, values)
		if unreachable < 0 {
			dst = dst[copy(dst, blocks):]
			continue
		}
		good := unreachable - unreachable%e.to.Elements()
		blocks, _ = e.encodeBatch(b, values[:good*size])
		copy(dst, blocks)
		var value [1]float64
		_, _ = codec.Decode(value[:], values[unreachable*size:][:size], e.converter.From()) // NewEncoder has checked the format
		return done + good, &ValueError{done + unreachable, value[0], e.to}
	}
	return n, nil
}

// check returns the number of values.
func (e *Encoder) check(dst, src []byte) (int, error) {
	if e == nil || e.converter == nil {
		return 0, errNoEncoder
	}
	from := e.converter.From()
	n := len(src) / from.Size()
	need := int64(n/e.to.Elements()) * int64(e.to.Size())
	switch {
	case len(src)%from.Size() != 0:
		return 0, fmt.Errorf("the source has %s, which is not a whole number of %d-byte %v elements", words.Count(len(src), "byte"), from.Size(), from)
	case n%e.to.Elements() != 0:
		return 0, fmt.Errorf("the source has %s, which is not a whole number of %v blocks of %d", words.Count(n, "value"), e.to, e.to.Elements())
	case need > int64(len(dst)):
		return 0, shortError(len(dst), need, int64(n), e.to)
	case engine.Overlap(dst[:need], src):
		return 0, errOverlap
	}
	return n, nil
}

// encodeBatch returns the blocks and −1, or the index of a value that they cannot hold.
func (e *Encoder) encodeBatch(b *batch, values []byte) (blocks []byte, unreachable int) {
	s, tier := &e.searcher, int(e.tier)
	n, _ := e.converter.Convert(b.floats[:], values) // there is room, and it rejects nothing
	clear(b.floats[4*n : 4*batchGroups*s.grid.Group])
	if largest := s.look(tier, b); largest > math.Float32bits(maxHalf) {
		if i := s.firstUnreachable(b); i >= 0 {
			return nil, i
		}
	}
	s.run(tier, b)
	return e.packer.pack(tier, b, n/e.to.Elements()), -1
}

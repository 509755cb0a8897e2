package block

import (
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
	"github.com/bufcast/bufcast/internal/words"
)

// Decode converts all the blocks in src, and returns the number of values. Each is
// the float32 that ggml gives, converted as [codec.Cast] would.
func Decode[T codec.Element](dst []T, src []byte, from Format) (int, error) {
	type request struct {
		to   codec.Format
		from Format
	}
	type result struct {
		decoder *Decoder
		err     error
	}
	made := engine.Cached(request{codec.FormatOf[T](), from}, func(r request) *result {
		d, err := NewDecoder(r.to, r.from)
		return &result{d, err}
	})
	if made.err != nil {
		return 0, made.err
	}
	return made.decoder.Decode(codec.Bytes(dst), src)
}

// Decoder converts blocks to the bytes of an element format. It is immutable and
// safe for concurrent use.
type Decoder struct {
	from     Format
	tier     asm.Tier
	unpacker *unpacker
	// Values go straight to the destination if the bits of all scales and biases of a
	// span are below directBelow. Otherwise they pass through float32 and the converter.
	direct, toFloats kernel.Op
	directBelow      uint32
	converter        *codec.Converter
	bits             int // of an element in the destination
}

// directTargets are the formats that kernels write, each with a bound on scales and
// biases below which nothing overflows, so that options make no difference. The rounding
// to bfloat16 needs room above the value.
var directTargets = map[codec.Format]struct {
	layout kernel.FloatLayout
	bound  float32
}{
	codec.F32:  {kernel.Float, 0x1p120},
	codec.BF16: {kernel.BFloat, 0x1p90},
	codec.F16:  {kernel.Half, 0x1p8},
}

// NewDecoder prepares the conversion to an element format from blocks. The options
// apply to the step from float32 to that format.
func NewDecoder(to codec.Format, from Format, opts ...codec.Option) (*Decoder, error) {
	if err := from.check(); err != nil {
		return nil, err
	}
	converter, err := codec.NewConverter(to, codec.F32, opts...)
	if err != nil {
		return nil, fmt.Errorf("decoding %v: %w", from, err)
	}
	u := unpackerOf(from)
	d := &Decoder{
		from: from, tier: asm.Best(), unpacker: u, converter: converter, bits: to.Bits(),
		toFloats: kernel.ScaleCodes(kernel.Float, u.codes.BlockCodes),
	}
	if target, ok := directTargets[to]; ok {
		d.direct, d.directBelow = kernel.ScaleCodes(target.layout, u.codes.BlockCodes), math.Float32bits(target.bound)
	}
	return d, nil
}

var (
	errNoDecoder = errors.New("the decoder is not set up: make it with NewDecoder")
	errOverlap   = fmt.Errorf("%w: blocks are not converted in place", codec.ErrOverlap)
)

// Decode converts all the blocks in src, and returns the number of values. Under
// [codec.Strict] it stops at a [*codec.RangeError], and returns that error's index.
func (d *Decoder) Decode(dst, src []byte) (int, error) {
	dst, n, err := d.check(dst, src)
	if err != nil {
		return 0, err
	}
	return d.run(dst, src, n, engine.WorthStreaming(dst))
}

// DecodePiece is for the other packages of this module, which know whether dst is
// part of an output that is worth streaming. Programs cannot call it.
func (d *Decoder) DecodePiece(_ engine.Internal, dst, src []byte, stream bool) (int, error) {
	dst, n, err := d.check(dst, src)
	if err != nil {
		return 0, err
	}
	return d.run(dst, src, n, stream)
}

// check returns the part of dst that is written, and the number of values.
func (d *Decoder) check(dst, src []byte) ([]byte, int, error) {
	if d == nil || d.unpacker == nil {
		return nil, 0, errNoDecoder
	}
	blocks, err := d.from.blocksIn(len(src))
	if err != nil {
		return nil, 0, err
	}
	n := int64(blocks) * int64(d.from.Elements())
	need := n / 8 * int64(d.converter.To().Bits())
	switch {
	case need > int64(len(dst)):
		return nil, 0, shortError(len(dst), need, n, d.converter.To())
	case n > math.MaxInt:
		return nil, 0, fmt.Errorf("the source has %d values, more than an int can count", n)
	case engine.Overlap(dst[:need], src):
		return nil, 0, errOverlap
	}
	return dst[:need], int(n), nil
}

func shortError(size int, need, n int64, to fmt.Stringer) error {
	return fmt.Errorf("%w: the destination has %s, but needs %d for %d values of %v", io.ErrShortBuffer, words.Count(size, "byte"), need, n, to)
}

func (d *Decoder) run(dst, src []byte, n int, stream bool) (int, error) {
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	stream = stream && d.tier.Streams() && len(dst) > engine.LineBytes
	if stream {
		defer asm.Fence()
	}
	state := kernel.Hide(&decoding{Decoder: *d, scratch: s, dst: dst, src: src})
	state.setUp(stream)
	return state.all(n)
}

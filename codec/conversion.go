package codec

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"math/bits"

	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/words"
)

// conversion is all that decides a plan.
type conversion struct {
	to, from Format
	option   Option
	tier     asm.Tier
}

func newConversion(to, from Format, opts []Option) (conversion, error) {
	option, err := combine(opts)
	if err == nil {
		err = cmp.Or(checkPair(to, from), option.check(to, from))
	}
	return conversion{to, from, option, asm.Best()}, err
}

func checkPair(to, from Format) error {
	switch {
	case !to.valid() || !from.valid():
		return fmt.Errorf("cannot convert %v to %v: not an element format", from, to)
	case to.IsComplex() != from.IsComplex():
		return fmt.Errorf("cannot convert %v to %v: complex numbers convert only to complex numbers", from, to)
	case to == E8M0 && from != E8M0:
		return fmt.Errorf("cannot convert %v to %v: it has no zero and no sign, so it is only read", from, to)
	}
	return nil
}

// planned is a conversion with its plan.
type planned struct {
	conversion
	plan engine.Plan
}

func (c conversion) planned() *planned {
	return engine.Cached(c, func(c conversion) *planned { return &planned{c, *c.build(plain)} })
}

func (p *planned) convert(dst, src []byte) (int, error) {
	var w engine.Work
	w.Dst[0].Bytes, w.Src[0].Bytes = dst, src
	if err := p.check(&w, len(dst), len(src), engine.Distance(dst, src)); err != nil {
		return 0, err
	}
	return w.Run()
}

var (
	errNoConverter = errors.New("the converter is not set up: make it with NewConverter")
	errOverlap     = fmt.Errorf("%w: they must be apart, or the same bytes in formats of one size", ErrOverlap)
)

// check makes w the work of converting all of a source, which starts distance
// bytes after the destination.
func (p *planned) check(w *engine.Work, dstSize, srcSize int, distance int64) error {
	n, err := p.from.count(srcSize)
	if err != nil {
		return err
	}
	need := p.to.bytesFor(n)
	if need > uint64(dstSize) {
		return fmt.Errorf("%w: the destination has %s, but needs %d for %s of %v", io.ErrShortBuffer, words.Count(dstSize, "byte"), need, words.Count(n, "element"), p.to)
	}
	w.InPlace = n > 0 && -int64(srcSize) < distance && distance < int64(need)
	if w.InPlace && (distance != 0 || p.to.Bits() != p.from.Bits()) {
		return errOverlap
	}
	w.Plan, w.Width, w.Height = &p.plan, n, 1
	if p.option&Strict != 0 {
		w.Explainer = p
	}
	return nil
}

// count returns the elements in a source of size bytes.
func (f Format) count(size int) (int, error) {
	switch each := f.Size(); {
	case each > 0 && (size|each)&(each-1) == 0: // a power of two, which needs no division
		return size >> bits.TrailingZeros(uint(each)), nil
	case each > 0 && size%each == 0:
		return size / each, nil
	case each > 0:
		return 0, fmt.Errorf("the source has %s, which is not a whole number of %d-byte %v elements", words.Count(size, "byte"), each, f)
	case size > math.MaxInt/f.perByte():
		return 0, fmt.Errorf("the source has %d bytes, more %v elements than an int can count", size, f)
	}
	return size * f.perByte(), nil
}

// Explain implements [engine.Explainer]. Of a complex number, it gives the part
// that overflows.
func (p *planned) Explain(_ *engine.Work, index int, source []byte) error {
	value := p.from.Part().valueOf(index, source)
	if p.from.IsComplex() && (!(math.Abs(value) <= math.MaxFloat64) || fits(F32, value)) {
		value = p.from.Part().valueOf(index, source[p.from.Size()/2:])
	}
	return &RangeError{index, value, p.to}
}

// valueOf returns a real element, given its index and the bytes from its own on.
func (f Format) valueOf(index int, source []byte) float64 {
	var values [8]float64
	perByte := f.perByte()
	conversion{to: F64.NativeEndian(), from: f}.planned().plan.RunRow(bytesOf(values[:]), source, perByte)
	return values[index%perByte]
}

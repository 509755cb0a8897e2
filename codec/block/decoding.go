package block

import (
	"errors"
	"math"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/kernel"
)

// decoding is the state of one call of a [Decoder].
type decoding struct {
	Decoder
	*scratch
	dst, src []byte
	far      bool // from the cache, so that it pays to prefetch

	scaleSteps, codeSteps []step
	scaleRoom             [6]step
	codeRoom              [3]step
	finish                kernel.Call // of kernel.ScaleCodes
}

// outputAhead is how many bytes ahead a large output is prefetched, if it is not streamed.
const outputAhead = 4 << 10

func (d *decoding) all(n int) (int, error) {
	u := d.unpacker
	d.scaleSteps = u.bias.appendSteps(u.scale.appendSteps(d.scaleRoom[:0], d.scratch, d.scales[:]), d.scratch, d.biases[:])
	d.codeSteps = u.appendCodeSteps(d.codeRoom[:0], d.scratch)
	d.finish.Operand = operands{1: u.codes.offsets, 2: d.levels[:], 5: u.codes.shifts}
	if d.far {
		d.finish.OutputAhead = outputAhead
	}
	for done, count := 0, 0; done < n; done += count {
		blocks := d.src[done/unitElements*u.unitBytes:]
		count = min((len(blocks)-u.overRead)/u.unitBytes*unitElements, spanElements)
		if count == 0 {
			clear(d.padded[copy(d.padded[:], blocks):u.unitBytes])
			count, blocks = n-done, d.padded[:]
		}
		if good, err := d.span(d.dst[done/8*d.bits:], blocks, count); err != nil {
			return locate(err, done+good)
		}
	}
	return n, nil
}

func unitsFor(values int) int { return (values + unitElements - 1) / unitElements }

// span decodes n values from whole units of blocks, which may go on past the span.
// After an error it returns where the tile that had it starts.
func (d *decoding) span(dst, blocks []byte, n int) (int, error) {
	tier, unitBytes, c := int(d.tier), d.unpacker.unitBytes, &d.finish
	spanBytes := unitsFor(n) * unitBytes
	largest := runSteps(tier, d.scaleSteps, blocks[:spanBytes], unitsFor(n))
	for done := 0; done < n; done += tileElements {
		first, count := done/unitElements, min(n-done, tileElements)
		start, end := first*unitBytes, unitsFor(done+count)*unitBytes
		// The next span's scales are all read at its start, so it must have arrived by then.
		if ahead := 2 * spanBytes; d.far && ahead+end <= len(blocks) {
			asm.Prefetch(blocks[ahead+start : ahead+end])
		}
		if len(d.codeSteps) > 0 {
			runSteps(tier, d.codeSteps, blocks[start:end], unitsFor(count))
		} else {
			c.Operand[2] = blocks[start:end]
		}
		c.Operand[0], c.Operand[3], c.Operand[4] = dst[done/8*d.bits:][:count/8*d.bits], d.scales[first*groupBytes:], d.biases[first*groupBytes:]
		if largest < d.directBelow && count%kernel.CodeBlock == 0 {
			d.direct.Run(tier, c)
		} else if err := d.throughFloats(count, largest); err != nil {
			return done, err
		}
	}
	return n, nil
}

// throughFloats finishes count values in two steps.
func (d *decoding) throughFloats(count int, largest uint32) error {
	c, tier := kernel.Call{Operand: d.finish.Operand}, d.tier
	if largest > math.Float32bits(math.MaxFloat32) {
		tier = asm.Portable // processors disagree on the NaNs that arise
	}
	c.Operand[0] = d.floats[:4*((count+kernel.CodeBlock-1)&^(kernel.CodeBlock-1))]
	d.toFloats.RunAlone(int(tier), &c)
	_, err := d.converter.Convert(d.finish.Operand[0], d.floats[:4*count])
	return err
}

// locate counts a tile's range error from the start of the source.
func locate(err error, first int) (int, error) {
	if overflow, ok := errors.AsType[*codec.RangeError](err); ok {
		overflow.Index += first
		return overflow.Index, err
	}
	return first, err
}

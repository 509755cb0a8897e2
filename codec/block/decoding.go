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

	scaleSteps, codeSteps []step
	scaleRoom             [6]step
	codeRoom              [3]step
	finish                kernel.Call // of kernel.ScaleCodes
	sourceAhead           int         // how many bytes ahead the blocks are prefetched, if at all
}

// outputAhead is how many bytes ahead a large output is prefetched.
const outputAhead = 8 << 10

// setUp prepares the calls of the kernels. A far output is not in the cache.
func (d *decoding) setUp(stream, far bool) {
	u := d.unpacker
	d.scaleSteps = u.scale.appendSteps(d.scaleRoom[:0], d.scratch, d.scales[:])
	d.scaleSteps = u.bias.appendSteps(d.scaleSteps, d.scratch, d.biases[:])
	d.codeSteps = u.appendCodeSteps(d.codeRoom[:0], d.scratch)
	d.finish = kernel.Call{Operand: operands{1: u.codes.offsets, 2: d.levels[:], 5: u.codes.shifts}, Stream: stream}
	if far {
		// A span's scales are all read at its start, so it must have arrived by then.
		d.sourceAhead, d.finish.OutputAhead = 2*unitsFor(spanElements)*u.unitBytes, outputAhead
	}
	if len(d.codeSteps) == 0 {
		d.finish.InputAhead = d.sourceAhead
	}
}

func (d *decoding) all(n int) (int, error) {
	u := d.unpacker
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
	largest := runSteps(tier, d.scaleSteps, blocks[:unitsFor(n)*unitBytes], unitsFor(n))
	direct, expands := largest < d.directBelow && n%kernel.CodeBlock == 0, len(d.codeSteps) > 0
	tile := tileElements
	if direct && !expands {
		tile = n // nothing passes through the scratch
	}
	for done := 0; done < n; done += tile {
		first, count := done/unitElements, min(n-done, tile)
		start, end := first*unitBytes, unitsFor(done+count)*unitBytes
		if expands {
			d.prefetch(blocks, start, end)
			runSteps(tier, d.codeSteps, blocks[start:end], unitsFor(count))
		} else {
			c.Operand[2] = blocks[start:end]
		}
		c.Operand[0], c.Operand[3], c.Operand[4] = dst[done/8*d.bits:][:count/8*d.bits], d.scales[first*groupBytes:], d.biases[first*groupBytes:]
		if direct {
			d.direct.Run(tier, c)
		} else if err := d.throughFloats(count, largest); err != nil {
			return done, err
		}
	}
	return n, nil
}

// prefetch is for codes that are expanded. [kernel.ScaleCodes] prefetches the others.
func (d *decoding) prefetch(blocks []byte, start, end int) {
	if ahead := d.sourceAhead; ahead > 0 && end+ahead <= len(blocks) {
		asm.Prefetch(blocks[start+ahead : end+ahead])
	}
}

// throughFloats finishes count values in two steps.
func (d *decoding) throughFloats(count int, largest uint32) error {
	c, tier := kernel.Call{Operand: d.finish.Operand, InputAhead: d.finish.InputAhead}, d.tier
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

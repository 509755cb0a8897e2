package block

import (
	"errors"
	"math"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
)

// decoding is the state of one call of a [Decoder].
type decoding struct {
	Decoder
	*scratch
	dst, src []byte

	scaleSteps, expandSteps []step
	scaleRoom               [6]step
	expandRoom              [3]step
	finish                  kernel.Call // of kernel.ScaleCodes
	sourceAhead             int         // how many bytes ahead the blocks are prefetched, if at all

	staged bool
	stream kernel.Call // of what is staged
}

// outputAhead is how many bytes ahead a large output is prefetched.
const outputAhead = 8 << 10

// setUp prepares the calls of the kernels.
func (d *decoding) setUp(stream bool) {
	u := d.unpacker
	d.scaleSteps = u.scale.appendSteps(d.scaleRoom[:0], d.scratch, d.scales[:])
	d.scaleSteps = u.bias.appendSteps(d.scaleSteps, d.scratch, d.biases[:])
	d.scaleSteps = u.codes.entries.appendStep(d.scaleSteps, d.words[0][:])
	d.expandSteps = u.expander.appendSteps(d.expandRoom[:0], d.scratch)
	d.finish.Operand = operands{1: u.codes.offsets, 2: d.expanded[:], 5: u.codes.shifts}
	if !stream && len(d.dst) < engine.FarBytes {
		return // in cache, prefetching only costs
	}

	// A span's scales are all read at its start, so it must have arrived by then. Much more
	// than that would crowd the first-level cache.
	d.sourceAhead = (unitsFor(spanElements) + 3) * u.unitBytes
	if u.readsBlocks() {
		d.finish.InputAhead = d.sourceAhead
	}
	writer := &d.finish
	d.staged = stream && len(engine.Aligned(d.dst)) < len(d.dst)
	if d.staged {
		writer = &d.stream
	}
	writer.Stream, writer.OutputAhead = stream, outputAhead
}

func (d *decoding) all(n int) (int, error) {
	u, longest := d.unpacker, spanElements
	if d.finish.Stream && d.bits > 16 && u.expander == nil {
		longest /= 2 // with little else to do, shorter pauses for the scales keep memory busier
		if u.codes.entries != nil {
			longest /= 2 // picking the entries lengthens each pause
		}
	}
	for done, count := 0, 0; done < n; done += count {
		blocks := d.src[done/unitElements*u.unitBytes:]
		count = min((len(blocks)-u.overRead)/u.unitBytes*unitElements, longest)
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

// span decodes n values from whole units of blocks, which may go on past the span.
// After an error it returns where the tile that had it starts.
func (d *decoding) span(dst, blocks []byte, n int) (int, error) {
	largest := runSteps(int(d.tier), d.scaleSteps, blocks[:unitsFor(n)*d.unpacker.unitBytes], unitsFor(n))
	direct := largest < d.directBelow && n%kernel.CodeBlock == 0
	tile := d.tileFor(direct)
	for done := 0; done < n; done += tile {
		count := min(n-done, tile)
		d.findCodes(blocks, done/unitElements, unitsFor(count))
		rest, size := dst[done/8*d.bits:], count/8*d.bits
		switch {
		case !direct:
			if err := d.throughFloats(rest[:size], count, largest); err != nil {
				return done, err
			}
		case d.staged:
			d.finishStaged(rest, size)
		default:
			d.finish.Operand[0] = rest[:size]
			d.direct.Run(int(d.tier), &d.finish)
		}
	}
	return n, nil
}

// burstBytes are streamed at a time where other passes come between. With more, memory
// would be idle for too long during those.
const burstBytes = 4 << 10

// tileFor returns how many values of a span are finished at a time.
func (d *decoding) tileFor(direct bool) int {
	switch expands := d.unpacker.expander != nil; {
	case !direct:
		return tileElements
	case d.staged || expands && d.finish.Stream:
		return 8 * burstBytes / d.bits
	case expands:
		return tileElements
	}
	return spanElements // nothing passes through the scratch
}

// findCodes gives the finishing kernel the codes, scales and biases of some units of a span.
func (d *decoding) findCodes(blocks []byte, first, units int) {
	start, end := first*d.unpacker.unitBytes, (first+units)*d.unpacker.unitBytes
	d.finish.Operand[3], d.finish.Operand[4] = d.scales[first*groupBytes:], d.biases[first*groupBytes:]
	if d.unpacker.readsBlocks() {
		d.finish.Operand[2] = blocks[start:end]
		return
	}
	// The finishing kernel never sees these blocks, so it cannot prefetch them.
	if ahead := d.sourceAhead; ahead > 0 && end+ahead <= len(blocks) {
		asm.Prefetch(blocks[start+ahead : end+ahead])
	}
	if codes := d.unpacker.codes; codes.entries != nil {
		d.finish.Operand[1], d.finish.Operand[2] = d.words[0][first*codes.entries.unitBytes:], codes.codebook
	}
	runSteps(int(d.tier), d.expandSteps, blocks[start:end], units)
}

// throughFloats finishes count values in two steps.
func (d *decoding) throughFloats(dst []byte, count int, largest uint32) error {
	c, tier := kernel.Call{Operand: d.finish.Operand, InputAhead: d.finish.InputAhead}, d.tier
	if largest > math.Float32bits(math.MaxFloat32) {
		tier = asm.Portable // processors disagree on the NaNs that arise
	}
	c.Operand[0] = d.floats[:4*((count+kernel.CodeBlock-1)&^(kernel.CodeBlock-1))]
	d.toFloats.RunAlone(int(tier), &c)
	_, err := d.converter.Convert(dst, d.floats[:4*count])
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

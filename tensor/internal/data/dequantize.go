package data

import (
	"context"
	"math"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
)

// strip is a rectangle of a packed tensor whose terms have been read.
// Its codes start at its first whole run.
type strip struct {
	*Reader
	memory *packedScratch
	rect
	dst, codes byteRows
	groups     groups
	terms      terms
}

// A tile of a strip is whole rows, whose terms stay in the cache once they are spread.
const nibbleTile, byteTile, floatTile = 1 << 20, 32 << 10, 8 << 10 // elements

// dequantize takes the fastest way that gives the bits of dequantizeThroughFloats.
func (t *strip) dequantize(ctx context.Context, s *scratch) (err error) {
	p, shared := t.Packing, t.groups.shared
	to, fuses := kernelLayouts[t.to]
	fuses = fuses && p.Factor == 0 && t.column%codeRun == 0 && t.width%2 == 0 && t.staysWithin(to)
	isUnordered := fuses && shared < kernel.NibbleGroupSize && t.suitsColumns()
	if isUnordered && (t.mappedWords(s.mapped).bytes != nil || !t.suitsTables()) {
		return t.dequantizeUnordered(ctx, s, to)
	}
	if t.codes, err = t.readCodes(ctx, s, t.inWholeRuns()); err != nil {
		return err
	}
	switch {
	case isUnordered:
		t.dequantizeListed(to)
	case fuses && p.Bits == 4 && shared == kernel.NibbleGroupSize:
		t.dequantizeNibbles(to)
	case fuses && p.Coding != LookedUp && shared >= kernel.GroupSize:
		t.dequantizeBytes(to)
	default:
		return t.dequantizeThroughFloats()
	}
	return nil
}

var kernelLayouts = map[codec.Format]kernel.FloatLayout{codec.F32: kernel.Float, codec.F16: kernel.Half, codec.BF16: kernel.BFloat}

// staysWithin reports whether the terms rule out NaN and overflow, for which the fused kernels do not look.
func (t *strip) staysWithin(to kernel.FloatLayout) bool {
	level := float64(int(1) << t.Packing.Bits)
	if t.Packing.Coding == LookedUp {
		level = largest(t.Packing.Levels[:])
	}
	difference := level + largest(t.terms.zeros)
	return max(difference, difference*largest(t.terms.scales)+largest(t.terms.biases)) < to.Value(to.Largest())/2
}

// largest returns the largest magnitude, or NaN.
func largest(values []float32) float64 {
	magnitude, _ := codec.MaxAbs(codec.Bytes(values), codec.FormatOf[float32]()) // it takes any floats
	return float64(magnitude)
}

func (t *strip) dequantizeNibbles(to kernel.FloatLayout) {
	by, groupSize, runs := t.spreadingFor(kernel.NibbleGroupSize), kernel.NibbleGroupSize, t.inWholeRuns().width
	if t.width%4 == 0 && by.isInPairs() { // half as many terms are spread, and mostly none need be
		by, groupSize = by.ofPairs(), kernel.LongNibbleGroupSize
	}
	plan, step, inElement := t.nibblePlan(to, groupSize), max(nibbleTile/runs, 1), groupSize/kernel.GroupSize
	isOneRow := t.width == runs && t.dst.pitch == t.width*int64(t.to.Size()) && t.codes.pitch == t.width/2
	for y := int64(0); y < t.height; y += step {
		height := min(step, t.height-y)
		piece := engine.Piece{Width: int(t.width) / inElement, Height: int(height)}
		if isOneRow {
			piece.Width, piece.Height = piece.Width*piece.Height, 1
		}
		work := engine.Work{Stream: t.stream && piece.Width*inElement/2 >= minStreamedRow}
		work.Dst[0], work.Src[0] = t.dst.from(y).plane(), t.codes.from(y).plane()
		t.spreadTerms(&work, y, height, by)
		plan.Run(&work, piece)
	}
}

// dequantizeBytes gives each code a byte first, unless it has one.
func (t *strip) dequantizeBytes(to kernel.FloatLayout) {
	p, runs := t.Packing, t.inWholeRuns().width
	// The kernel subtracts a zero point anyway, so that can take the offset off.
	offsetIsZero := p.Bits == 8 && p.Coding == Offset && t.terms.zeros == nil
	plan := engine.Cached(byteRequest{to, p.Coding != Unsigned && !offsetIsZero, asm.Best()}, byteRequest.plan)
	by, step := t.spreadingFor(kernel.GroupSize), max(byteTile/runs, 1)
	for y := int64(0); y < t.height; y += step {
		height := min(step, t.height-y)
		work := engine.Work{Stream: t.stream && t.width >= 2*minStreamedRow}
		work.Dst[0] = t.dst.from(y).plane()
		t.spreadTerms(&work, y, height, by)
		if offsetIsZero {
			work.Src[0], work.Src[2].Bytes = t.codes.from(y).plane(), offsetsOfBytes()
		} else {
			work.Src[0] = t.inBytes(y, height, runs).plane()
		}
		plan.Run(&work, engine.Piece{Width: int(t.width), Height: int(height)})
	}
}

// inBytes returns rows of whole runs in the Packing's byteFormat.
func (t *strip) inBytes(y, height, width int64) byteRows {
	p, codes := t.Packing, t.codes.from(y)
	if p.Bits == 8 && p.Coding != Offset {
		return codes
	}
	bytes := t.memory.bytes.sized(height * width)
	for row := range height {
		unpack(bytes[row*width:][:width], codes.from(row).bytes, p.Bits, p.offset())
	}
	return byteRows{bytes, width}
}

// minStreamedRow is the bytes of codes whose values fill a few cache lines.
const minStreamedRow = 128

// dequantizeThroughFloats takes any strip. It computes the whole runs in float32, and
// the Reader's converter rounds the columns that are asked for.
func (t *strip) dequantizeThroughFloats() error {
	runs, kind, shared := t.inWholeRuns(), kernel.FloatForGroup, int64(kernel.GroupSize)
	if t.groups.shared == 1 {
		kind, shared = kernel.FloatForEach, 1
	}
	plan := engine.Cached(floatRequest{kind, t.Packing.Factor != 0, asm.Best()}, floatRequest.plan)
	by, step, size := t.spreadingFor(shared), max(floatTile/runs.width, 1), int64(t.to.Size())
	for y := int64(0); y < t.height; y += step {
		height := min(step, t.height-y)
		floats, err := t.levelsOf(y, height, runs.width)
		if err != nil {
			return err
		}
		piece := engine.Piece{Width: int(height * runs.width), Height: 1}
		var work engine.Work
		work.Dst[0].Bytes, work.Src[0].Bytes = floats, floats
		t.spreadTerms(&work, y, height, by)
		plan.terms.Run(&work, piece)
		if plan.factor != nil {
			work.Src[1].Bytes = repeated(&t.memory.spread[0], t.Packing.Factor, height*runs.width/kernel.GroupSize)
			plan.factor.Run(&work, piece)
		}
		for row := range height {
			src := floats[(row*runs.width+t.column-runs.column)*floatBytes:][:t.width*floatBytes]
			work, err := checks.Convert(t.converter, engine.Host(t.dst.from(y + row).bytes[:t.width*size]), engine.Host(src))
			if err := t.run(&work, err); err != nil {
				return t.explain(err, (t.row+y+row)*t.Packing.Columns+t.column)
			}
		}
	}
	return nil
}

// levelsOf returns rows of codes as F32.
func (t *strip) levelsOf(y, height, width int64) ([]byte, error) {
	p, floats := t.Packing, t.memory.floats.sized(height*width*floatBytes)
	if p.Bits == 4 {
		var work engine.Work
		work.Dst[0], work.Src[0] = byteRows{floats, width * floatBytes}.plane(), t.codes.from(y).plane()
		for i, neutral := range neutralTerms() {
			work.Src[1+i].Bytes = neutral
		}
		t.nibblePlan(kernel.Float, kernel.NibbleGroupSize).Run(&work, engine.Piece{Width: int(width / 2), Height: int(height)})
		return floats, nil
	}
	converter, err := codec.NewConverter(codec.F32, p.byteFormat())
	bytes := t.inBytes(y, height, width)
	for row := int64(0); err == nil && row < height; row++ {
		_, err = converter.Convert(floats[row*width*floatBytes:], bytes.from(row).bytes[:width])
	}
	return floats, err
}

// nibbleRequest has the levels as bits, which tell −0 from 0.
type nibbleRequest struct {
	levels    [16]uint32
	to        kernel.FloatLayout
	highFirst bool
	groupSize int
	tier      asm.Tier
}

// nibblePlan returns a plan whose element is the kernel's lane.
func (t *strip) nibblePlan(to kernel.FloatLayout, groupSize int) *engine.Plan {
	request := nibbleRequest{to: to, highFirst: t.Packing.HighNibbleFirst, groupSize: groupSize, tier: asm.Best()}
	for code, level := range t.Packing.levels() {
		request.levels[code] = math.Float32bits(level)
	}
	return engine.Cached(request, func(r nibbleRequest) *engine.Plan {
		var levels [16]float32
		for code, bits := range r.levels {
			levels[code] = math.Float32frombits(bits)
		}
		op := kernel.DequantizeNibbles(r.to, levels, r.highFirst, r.groupSize)
		return planWithTerms(op, op.Kernel.LaneBits()[1], kernel.FloatForGroup, r.tier)
	})
}

func planWithTerms(op kernel.Op, bits int, kind kernel.Terms, tier asm.Tier) *engine.Plan {
	p := &engine.Plan{Tier: tier}
	p.Finish(p.Apply(op, p.Source(bits), p.Source(kind.Bits()), p.Source(kind.Bits()), p.Source(kind.Bits())))
	return p
}

type byteRequest struct {
	to     kernel.FloatLayout
	signed bool
	tier   asm.Tier
}

func (r byteRequest) plan() *engine.Plan {
	return planWithTerms(kernel.DequantizeSmallInt(r.to, kernel.Integer{Bits: 8, Signed: r.signed}, false), 8, kernel.FloatForGroup, r.tier)
}

type floatRequest struct {
	kind      kernel.Terms
	hasFactor bool
	tier      asm.Tier
}

// floatPlans run in place, on F32.
type floatPlans struct{ terms, factor *engine.Plan }

func (r floatRequest) plan() *floatPlans {
	plans := &floatPlans{terms: planWithTerms(kernel.Dequantize(r.kind), 32, r.kind, r.tier)}
	if r.hasFactor {
		p := &engine.Plan{Tier: r.tier}
		p.Finish(p.Apply(kernel.MultiplyGroups(), p.Source(32), p.Source(kernel.GroupBits)))
		plans.factor = p
	}
	return plans
}

package data

import (
	"encoding/binary"
	"math"
	"slices"
	"sync"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/codec/asm"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/kernel"
)

// strip is a rectangle of a packed tensor whose codes and terms have been read.
// The codes start at its first whole run.
type strip struct {
	*Reader
	memory *packedScratch
	rect
	dst, codes byteRows
	groups     groups
	terms      terms
}

// A tile of a strip is whole rows, whose terms stay in the cache once they are spread.
const nibbleTile, floatTile = 128 << 10, 8 << 10 // elements

func (t *strip) dequantize() error {
	if to, ok := nibbleTargets[t.to]; ok && t.fitsNibbleKernel(to) {
		t.dequantizeNibbles(to)
		return nil
	}
	return t.dequantizeThroughFloats()
}

var nibbleTargets = map[codec.Format]kernel.FloatLayout{codec.F32: kernel.Float, codec.F16: kernel.Half, codec.BF16: kernel.BFloat}

// fitsNibbleKernel holds for most published weights. The kernel looks for no NaN or
// overflow, so the terms must rule those out.
func (t *strip) fitsNibbleKernel(to kernel.FloatLayout) bool {
	p := t.Packing
	if p.Bits != 4 || p.Factor != 0 || t.groups.shared != kernel.NibbleGroupSize || t.column%codeRun != 0 || t.width%2 != 0 {
		return false
	}
	levels := p.levels()
	difference := largest(levels[:]) + largest(t.terms.zeros)
	return max(difference, difference*largest(t.terms.scales)+largest(t.terms.biases)) < to.Value(to.Largest())/2
}

// largest returns the largest magnitude, or NaN.
func largest(values []float32) float64 {
	magnitude, _ := codec.MaxAbs(codec.Bytes(values), codec.FormatOf[float32]()) // it takes any floats
	return float64(magnitude)
}

func (t *strip) dequantizeNibbles(to kernel.FloatLayout) {
	plan, runs := t.nibblePlan(to), t.inWholeRuns().width
	isOneRow := t.width == runs && t.dst.pitch == t.width*int64(t.to.Size()) && t.codes.pitch == t.width/2
	index, step := t.groupIndex(kernel.NibbleGroupSize), max(nibbleTile/runs, 1)
	for y := int64(0); y < t.height; y += step {
		height := min(step, t.height-y)
		piece := engine.Piece{Width: int(t.width / 2), Height: int(height)}
		if isOneRow {
			piece.Width, piece.Height = piece.Width*piece.Height, 1
		}
		work := engine.Work{Stream: t.stream && piece.Width >= minStreamedRow}
		work.Dst[0], work.Src[0] = t.dst.from(y).plane(), t.codes.from(y).plane()
		t.spreadTerms(&work, y, height, index)
		plan.Run(&work, piece)
	}
}

// minStreamedRow is the bytes of codes whose values fill a few cache lines.
const minStreamedRow = 128

func (r byteRows) from(row int64) byteRows { return byteRows{r.bytes[row*r.pitch:], r.pitch} }

// dequantizeThroughFloats takes any strip. It computes the whole runs in float32, and
// the Reader's converter rounds the columns that are asked for.
func (t *strip) dequantizeThroughFloats() error {
	runs, kind, shared := t.inWholeRuns(), kernel.FloatForGroup, int64(kernel.GroupSize)
	if t.groups.shared == 1 {
		kind, shared = kernel.FloatForEach, 1
	}
	plan := engine.Cached(floatRequest{kind, t.Packing.Factor != 0, asm.Best()}, floatRequest.plan)
	index, step, size := t.groupIndex(shared), max(floatTile/runs.width, 1), int64(t.to.Size())
	for y := int64(0); y < t.height; y += step {
		height := min(step, t.height-y)
		floats, err := t.levelsOf(t.codes.from(y), height, runs.width)
		if err != nil {
			return err
		}
		piece := engine.Piece{Width: int(height * runs.width), Height: 1}
		var work engine.Work
		work.Dst[0].Bytes, work.Src[0].Bytes = floats, floats
		t.spreadTerms(&work, y, height, index)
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
func (t *strip) levelsOf(codes byteRows, height, width int64) ([]byte, error) {
	p, floats := t.Packing, t.memory.floats.sized(height*width*floatBytes)
	if p.Bits == 4 {
		var work engine.Work
		work.Dst[0], work.Src[0] = byteRows{floats, width * floatBytes}.plane(), codes.plane()
		for i, neutral := range neutralTerms() {
			work.Src[1+i].Bytes = neutral
		}
		t.nibblePlan(kernel.Float).Run(&work, engine.Piece{Width: int(width / 2), Height: int(height)})
		return floats, nil
	}
	bytes := t.memory.bytes.sized(height * width)
	for y := range height {
		if row := bytes[y*width:][:width]; p.Bits == 8 && p.Coding != Offset {
			copy(row, codes.from(y).bytes)
		} else {
			unpack(row, codes.from(y).bytes, p.Bits, p.offset())
		}
	}
	converter, err := codec.NewConverter(codec.F32, p.byteFormat())
	if err == nil {
		_, err = converter.Convert(floats, bytes)
	}
	return floats, err
}

// groupIndex returns, for each so many columns of the whole runs, which of a row's terms they take.
func (t *strip) groupIndex(shared int64) []int32 {
	runs, g, p := t.inWholeRuns(), t.groups, t.Packing
	index := t.memory.index.sized(runs.width / shared)
	if g.listed != nil {
		for i := range index {
			index[i] = g.listed[min(int64(i)*shared, int64(len(g.listed)-1))] - int32(g.first)
		}
		return index
	}
	group, left := int64(0), p.BlockColumns-runs.column%p.BlockColumns
	for i := range index {
		index[i] = int32(min(group, g.count-1))
		if left -= shared; left <= 0 {
			group, left = group+1, p.BlockColumns
		}
	}
	return index
}

// spreadTerms gives a work its three planes of terms, with one for each entry of the index.
func (t *strip) spreadTerms(work *engine.Work, y, height int64, index []int32) {
	width, pitch := int64(len(index)), t.terms.pitch
	// Where each term just repeats a few times, a kernel does it.
	copies := int64(0)
	if t.groups.listed == nil && pitch > 0 && width%pitch == 0 && t.inWholeRuns().width == pitch*t.Packing.BlockColumns {
		copies = width / pitch
	}
	for i, grid := range [...][]float32{t.terms.scales, t.terms.zeros, t.terms.biases} {
		plane := byteRows{neutralTerms()[i], width * floatBytes}
		if grid != nil {
			spread := t.memory.spread[i].sized(height * width)
			plane.bytes = codec.Bytes(spread)
			switch grid = grid[y*pitch:]; copies {
			case 1, 2, 4:
				engine.Cached(repeating{int(copies), asm.Best()}, repeating.plan).RunRow(plane.bytes, codec.Bytes(grid), int(height*pitch))
			default:
				for row := range height {
					pick(spread[row*width:][:width], grid[row*pitch:], index)
				}
			}
			toLittleEndian(spread)
		}
		work.Src[1+i] = plane.plane()
	}
}

func pick(dst, from []float32, index []int32) {
	for i, at := range index[:len(dst)] {
		dst[i] = from[at]
	}
}

// toLittleEndian readies floats for a kernel.
func toLittleEndian(floats []float32) {
	if codec.FormatOf[float32]().IsBigEndian() {
		for i, bytes := 0, codec.Bytes(floats); i < len(floats); i++ {
			binary.LittleEndian.PutUint32(bytes[i*floatBytes:], math.Float32bits(floats[i]))
		}
	}
}

func repeated(memory *buffer[float32], value float32, n int64) []byte {
	floats := memory.sized(n)
	for i := range floats {
		floats[i] = value
	}
	toLittleEndian(floats)
	return codec.Bytes(floats)
}

// neutralTerms are a scale, a zero point and a bias that change nothing, for the widest tile.
var neutralTerms = sync.OnceValue(func() (planes [3][]byte) {
	for i, value := range []float32{1, 0, float32(math.Copysign(0, -1))} {
		planes[i] = repeated(new(buffer[float32]), value, stripTerms+2*codeRun)
	}
	return planes
})

// repeating makes a few of each float.
type repeating struct {
	copies int
	tier   asm.Tier
}

func (r repeating) plan() *engine.Plan {
	p := &engine.Plan{Tier: r.tier}
	floats := p.Source(32)
	if r.copies > 1 {
		floats = p.Merge(32, slices.Repeat([]engine.Buffer{floats}, r.copies)...)
	}
	p.Finish(floats)
	return p
}

// nibbleRequest has the levels as bits, which tell −0 from 0.
type nibbleRequest struct {
	levels    [16]uint32
	to        kernel.FloatLayout
	highFirst bool
	tier      asm.Tier
}

// nibblePlan returns a plan whose element is a byte of codes.
func (t *strip) nibblePlan(to kernel.FloatLayout) *engine.Plan {
	request := nibbleRequest{to: to, highFirst: t.Packing.HighNibbleFirst, tier: asm.Best()}
	for code, level := range t.Packing.levels() {
		request.levels[code] = math.Float32bits(level)
	}
	return engine.Cached(request, func(r nibbleRequest) *engine.Plan {
		var levels [16]float32
		for code, bits := range r.levels {
			levels[code] = math.Float32frombits(bits)
		}
		return planWithTerms(kernel.DequantizeNibbles(r.to, levels, r.highFirst), 8, kernel.FloatForGroup, r.tier)
	})
}

func planWithTerms(op kernel.Op, bits int, kind kernel.Terms, tier asm.Tier) *engine.Plan {
	p := &engine.Plan{Tier: tier}
	p.Finish(p.Apply(op, p.Source(bits), p.Source(kind.Bits()), p.Source(kind.Bits()), p.Source(kind.Bits())))
	return p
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

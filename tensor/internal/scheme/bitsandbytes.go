package scheme

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/ceil"
	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/internal/data"
	"github.com/bufcast/bufcast/tensor/internal/fault"
	"github.com/bufcast/bufcast/tensor/internal/jsonedit"
)

const bitsAndBytes = "bitsandbytes"

// bitsAndBytes4 recognises NF4 and FP4. The codes may be stored under any type, and a
// tensor of JSON beside them gives the shape. Blocks run over the flat tensor.
func bitsAndBytes4(ctx context.Context, m *Model, p *Part) (*Weight, error) {
	if len(m.under(p.Name+".")) == 0 {
		return nil, nil
	}
	scheme, stateName := bitsAndBytes+" NF4", p.Name+".quant_state.bitsandbytes__nf4"
	if fp4 := p.Name + ".quant_state.bitsandbytes__fp4"; m.Find(fp4) != nil {
		scheme, stateName = bitsAndBytes+" FP4", fp4
	}
	if m.Find(stateName) == nil && m.Find(p.Name+".absmax") == nil {
		return nil, nil
	}
	sides, err := m.need(scheme, stateName, p.Name+".absmax", p.Name+".quant_map")
	if err != nil {
		return nil, err
	}
	note, scales, levels := sides[0], sides[1], sides[2]
	state, err := parseQuantState(m.readSmall(ctx, note))
	if err != nil {
		return nil, fault.Damaged("its %s state %q is damaged, since %w: %w", bitsAndBytes, note.Name, err, errDownloadAgain)
	}
	elements, last := state.shape.Elements(), len(state.shape)-1
	if p.Size != ceil.Div(elements, 2) {
		return nil, fault.Damaged("it has %d bytes, but %q gives the shape %v: %w", p.Size, note.Name, state.shape, errDownloadAgain)
	}
	packing := &data.Packing{
		Bits: 4, Coding: data.LookedUp, HighNibbleFirst: true, Columns: elements, BlockRows: 1, BlockColumns: state.block,
		Scales: data.GridOf(&scales.Stored, data.ByRows), Notes: []*data.Stored{&note.Stored, &levels.Stored},
	}
	if state.shape[last]%state.block == 0 { // so a slice is a rectangle
		packing.Columns = state.shape[last]
	}
	packing.Rows, packing.RowBytes, packing.GridColumns = elements/packing.Columns, ceil.Div(packing.Columns, 2), ceil.Div(packing.Columns, state.block)
	if !isFloats(levels, 16) {
		return nil, errInconsistent(scheme, p, levels)
	}
	_, err = codec.Decode(packing.Levels[:], m.readSmall(ctx, levels), levels.Format)
	if err != nil || slices.ContainsFunc(packing.Levels[:], func(level float32) bool { return !(math.Abs(float64(level)) <= math.MaxFloat32) }) {
		return nil, fault.Damaged("its %s levels %q are not finite: %w", bitsAndBytes, levels.Name, errDownloadAgain)
	}
	if err := m.fitAbsMax(packing, scheme, p, scales, state); err != nil {
		return nil, err
	}
	module, _ := split(p.Name)
	return packed(p.Name, scheme, p, state.shape, packing), m.checkNotConv1D(module)
}

func (m *Model) fitAbsMax(packing *data.Packing, scheme string, p, scales *Part, state quantState) error {
	blocks := packing.Rows * packing.GridColumns
	if state.nestedBlock == 0 {
		if !isFloats(scales, blocks) {
			return errInconsistent(scheme, p, scales)
		}
		return nil
	}
	nested, err := m.need(scheme, p.Name+".nested_quant_map", p.Name+".nested_absmax")
	switch {
	case err != nil:
		return err
	case scales.Format != codec.U8 || scales.Size != blocks:
		return errInconsistent(scheme, p, scales)
	case !isFloats(nested[0], 256):
		return errInconsistent(scheme, p, nested[0])
	case !isFloats(nested[1], ceil.Div(blocks, state.nestedBlock)):
		return errInconsistent(scheme, p, nested[1])
	}
	packing.Nested = data.NestedScales{Levels: &nested[0].Stored, Scales: &nested[1].Stored, Run: state.nestedBlock, Offset: state.nestedOffset}
	return nil
}

func isFloats(p *Part, count int64) bool { return isWideFloat(p.Format) && p.Shape.Elements() == count }

type quantState struct {
	shape              tensor.Shape
	block, nestedBlock int64 // the second is 0 unless the scales are nested
	nestedOffset       float32
}

func parseQuantState(text []byte) (state quantState, err error) {
	d, err := jsonedit.Parse(text)
	if err != nil {
		return state, err
	}
	for _, extent := range d.Get("shape").Array() {
		state.shape = append(state.shape, extent.Int())
	}
	if len(state.shape) == 0 || state.shape.Validate() != nil || state.shape.Elements() == 0 {
		return state, fmt.Errorf("its shape is %.80q", d.Get("shape").Raw)
	}
	isBlock := func(size int64) bool { return size >= 32 && size <= maxBlock && size%2 == 0 }
	state.block = d.Get("blocksize").Int()
	if !isBlock(state.block) {
		return state, fmt.Errorf("its block size is %d", state.block)
	}
	if nested, offset := d.Get("nested_blocksize"), d.Get("nested_offset"); nested.Exists() || offset.Exists() {
		state.nestedBlock, state.nestedOffset = nested.Int(), float32(offset.Num)
		if !isBlock(state.nestedBlock) || offset.Type != gjson.Number || d.HasNonFinite() {
			return state, errors.New("its nested scales lack a block size or a finite offset")
		}
	}
	return state, nil
}

// bitsAndBytes8 recognises a weight of I8 with SCB, the largest magnitude of each row.
func bitsAndBytes8(ctx context.Context, m *Model, p *Part) (*Weight, error) {
	const scheme = bitsAndBytes + " int8"
	module, leaf := split(p.Name)
	if leaf != "weight" {
		return nil, nil
	}
	scales, format := m.Find(module+"SCB"), m.Find(module+"weight_format")
	switch {
	case scales == nil:
		return nil, nil
	case p.Format != codec.I8 || len(p.Shape) != 2 || p.Size == 0 || !isFloats(scales, p.Shape[0]):
		return nil, errMisfit(scheme, p, scales)
	case format == nil && m.Missing != "":
		return nil, m.errMissing(scheme, module+"weight_format")
	}
	packing := &data.Packing{
		Bits: 8, Coding: data.Signed, Rows: p.Shape[0], Columns: p.Shape[1], RowBytes: p.Shape[1],
		BlockRows: 1, BlockColumns: p.Shape[1], GridColumns: 1, Scales: data.GridOf(&scales.Stored, data.ByRows),
		Factor: 1.0 / 127, // the library multiplies too
	}
	if format != nil { // older files have none, and lie in rows
		if format.Format != codec.U8 || format.Size != 1 {
			return nil, errInconsistent(scheme, p, format)
		}
		if m.readSmall(ctx, format)[0] != 0 {
			return nil, fmt.Errorf("%q says that it is %s in tiles for one kind of GPU, which is not supported: %w", format.Name, scheme, errUseProducer)
		}
		packing.Notes = []*data.Stored{&format.Stored}
	}
	return packed(p.Name, scheme, p, p.Shape, packing), m.checkNotConv1D(module)
}

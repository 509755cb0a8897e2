package scheme

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/internal/data"
)

// CompressedFP8 is the Scheme of compressed-tensors' float8 weights.
const CompressedFP8 = "compressed-tensors FP8"

// The schemes differ in what they call the scale. All multiply by it.
var fp8Scales = []struct{ leaf, scheme string }{
	{"weight_scale_inv", "block FP8"},
	{"weight_scale", CompressedFP8},
	{"scale_weight", comfyFP8},
}

// mxBlock is how many elements share a scale in the microscaling formats.
const mxBlock = 32

// scaledFP8 recognises a float8 weight with a scale for the tensor, for each
// row or for each block.
func scaledFP8(m *Model, p *Part) (*Weight, error) {
	if !strings.HasSuffix(p.Name, "weight") {
		return nil, nil
	}
	format, marked := p.Format, m.comfy.float8Of(p.Name)
	if format == codec.U8 {
		format = marked
	}
	// ComfyUI applies its scales whatever type the weight was saved in.
	comfy := marked != 0 || m.comfy.older && m.Find(stem(p.Name)+"scale_weight") != nil
	if !IsFloat8(format) && (!comfy || !isWideFloat(format) || format.Bits() > 32) {
		return nil, nil
	}
	var scale *Part
	var name string
	for _, kind := range fp8Scales {
		if scale, name = m.Find(stem(p.Name)+kind.leaf), kind.scheme; scale != nil {
			break
		}
	}
	if scale == nil && (marked == 0 || !IsFloat8(format)) {
		return nil, nil
	}
	w := &Weight{p.Name, name, data.Values{Data: &p.Stored, Format: format, Shape: p.Shape}}
	if marked != 0 {
		w.Scheme = comfyFP8
	}
	if scale == nil {
		return w, nil
	}
	scales, err := m.fitScales(p.Shape, scale)
	if err != nil {
		return nil, err
	}
	if w.Values.Scales = scales; scales.Format == codec.E8M0 && scales.BlockRows == 1 && scales.BlockColumns == mxBlock {
		if w.Scheme = "MXFP8"; m.comfy.present {
			return nil, errComfyLayout("mxfp8")
		}
	}
	return w, nil
}

// stackedFP8 recognises the block FP8 of fused experts: [E,N,K] with a grid for each.
func stackedFP8(m *Model, p *Part) (*Weight, error) {
	if len(p.Shape) != 3 || p.Shape.Elements() == 0 || !IsFloat8(p.Format) {
		return nil, nil
	}
	scale := m.Find(p.Name + "_scale_inv")
	if scale == nil || len(scale.Shape) != 3 || scale.Shape[0] != p.Shape[0] || !isWideFloat(scale.Format) {
		return nil, nil
	}
	b, err := m.blockFor(p.Shape[1:], scale.Shape[1:])
	if scale.Shape[1:].Elements() == 1 { // one scale for each expert
		b, err = block{p.Shape[1], p.Shape[2]}, nil
	}
	if err == nil && p.Shape[1]%b.rows != 0 {
		err = fmt.Errorf("experts that end in part of a block are not supported: %w", errUseProducer)
	}
	if err != nil {
		return nil, fmt.Errorf("its scale %q has the shape %v for weights of %v: %w", scale.Name, scale.Shape, p.Shape, err)
	}
	return &Weight{p.Name, "block FP8", data.Values{
		Data: &p.Stored, Format: p.Format, Shape: p.Shape,
		Scales: &data.Scales{Grid: &scale.Stored, Format: scale.Format, Columns: p.Shape[2], BlockRows: b.rows, BlockColumns: b.columns},
	}}, nil
}

// fitScales works out which elements each scale is for.
func (m *Model) fitScales(weight tensor.Shape, scale *Part) (*data.Scales, error) {
	s := &data.Scales{Grid: &scale.Stored, Format: scale.Format, BlockRows: 1}
	elements, grid := max(weight.Elements(), 1), scale.Shape
	powerOfTwo := s.Format == codec.U8 || s.Format == codec.E8M0
	switch {
	case powerOfTwo && fits(weight, grid, block{1, mxBlock}):
		s.Format, s.Columns, s.BlockColumns = codec.E8M0, weight[1], mxBlock
	case s.Format != codec.E8M0 && !isWideFloat(s.Format):
		return nil, fmt.Errorf("its scale %q is %s %v, which no known scheme has: %w", scale.Name, scale.Type(), grid, errUseProducer)
	case grid.Elements() == 1:
		s.Columns, s.BlockColumns = elements, elements
	case len(weight) > 1 && len(grid) > 0 && grid[0] == weight[0] && grid.Elements() == weight[0]:
		s.Columns = weight[1:].Elements()
		s.BlockColumns = s.Columns
	default:
		b, err := m.blockFor(weight, grid)
		if err != nil {
			return nil, fmt.Errorf("its scale %q has the shape %v for weights of %v: %w", scale.Name, grid, weight, err)
		}
		s.Columns, s.BlockRows, s.BlockColumns = weight[1], b.rows, b.columns
	}
	return s, nil
}

type block struct{ rows, columns int64 }

func fits(weight, grid tensor.Shape, b block) bool {
	return len(weight) == 2 && grid.Equal(tensor.Shape{data.Blocks(weight[0], b.rows), data.Blocks(weight[1], b.columns)})
}

// blockFor never infers a size from the shapes, since edge blocks are cropped:
// 1,000 rows under 8 scales are blocks of 128, not of 125.
func (m *Model) blockFor(weight, grid tensor.Shape) (block, error) {
	if len(m.described.blocks) == 0 {
		if usual := (block{data.BlockSize, data.BlockSize}); fits(weight, grid, usual) {
			return usual, nil
		}
		return block{}, cmp.Or(m.described.refusal,
			errors.New("blocks of 128×128 do not fit, so put the model's config.json, which gives the block size, beside the file"))
	}
	var found block
	for _, b := range m.described.blocks {
		if !fits(weight, grid, b) {
			continue
		}
		if b = (block{min(b.rows, max(weight[0], 1)), min(b.columns, max(weight[1], 1))}); found.rows != 0 && found != b {
			return b, fmt.Errorf("two block sizes in %s fit, %d×%d and %d×%d: %w",
				m.described.source, found.rows, found.columns, b.rows, b.columns, errUseProducer)
		}
		found = b
	}
	if found.rows == 0 {
		return found, fmt.Errorf("the block size in %s does not fit: check that it belongs to these weights", m.described.source)
	}
	return found, nil
}

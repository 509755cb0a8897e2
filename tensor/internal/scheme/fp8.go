package scheme

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/ceil"
	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/internal/data"
)

const compressedFP8 = compressedTensors + " FP8"

// The schemes differ in what they call the scale. All multiply by it. A name that a
// model might also learn counts only under a config that names the method.
var fp8Scales = []struct{ leaf, scheme, method string }{
	{"weight_scale_inv", "block FP8", ""},
	{"weight_scale", compressedFP8, ""},
	{"scale_weight", comfyFP8, ""},
	{"qscale_weight", "Mistral FP8", ""},
	{"scale", "block FP8 (DeepSeek)", "fp8"},
	{"weight_quantizer.scale", quarkFP8, "quark"},
}

const quarkFP8 = "Quark FP8"

// findFP8Scale returns a weight's scale, if any, and the scheme that names it so.
func (m *Model) findFP8Scale(weight string) (scale *Part, scheme string) {
	for _, kind := range fp8Scales {
		scale = m.Find(stem(weight) + kind.leaf)
		switch {
		case scale == nil:
		case kind.scheme == compressedFP8 && m.described.names("quark"):
			return scale, quarkFP8
		case kind.method == "", scale.Format == codec.E8M0, m.described.names(kind.method):
			return scale, kind.scheme
		}
	}
	return nil, ""
}

// scaleFormat returns how to read a scale of float8 weights, or zero. Bytes are exponents.
func scaleFormat(scale *Part) codec.Format {
	switch {
	case isPowerOfTwo(scale):
		return codec.E8M0
	case isWideFloat(scale.Format):
		return scale.Format
	}
	return 0
}

// mxBlock is how many elements share a scale in the microscaling formats.
const mxBlock = 32

// scaledFP8 recognises a float8 weight with a scale for the tensor, for each
// row or for each block.
func scaledFP8(_ context.Context, m *Model, p *Part) (*Weight, error) {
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
	scale, name := m.findFP8Scale(p.Name)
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
	w.Values.Scales = scales
	if scales.Format == codec.E8M0 && scales.BlockRows == 1 && scales.BlockColumns == mxBlock {
		w.Scheme = "MXFP8"
		if m.comfy.present {
			return nil, errComfyLayout("mxfp8")
		}
	}
	return w, nil
}

// stackedFP8 recognises the block FP8 of fused experts: [E,N,K] with a grid for each.
func stackedFP8(_ context.Context, m *Model, p *Part) (*Weight, error) {
	if len(p.Shape) != 3 || p.Shape.Elements() == 0 || !IsFloat8(p.Format) {
		return nil, nil
	}
	scale := m.Find(p.Name + "_scale_inv")
	if scale == nil || len(scale.Shape) != 3 || scale.Shape[0] != p.Shape[0] || scaleFormat(scale) == 0 {
		return nil, nil
	}
	b, err := m.blockFor(p.Shape[1:], scale.Shape[1:])
	switch mx := (block{1, mxBlock}); {
	case scale.Shape[1:].Elements() == 1: // one scale for each expert
		b, err = block{p.Shape[1], p.Shape[2]}, nil
	case isPowerOfTwo(scale) && fits(p.Shape[1:], scale.Shape[1:], mx):
		b, err = mx, nil
	}
	if err != nil {
		return nil, fmt.Errorf("its scale %q has the shape %v for weights of %v: %w", scale.Name, scale.Shape, p.Shape, err)
	}
	return &Weight{p.Name, "block FP8", data.Values{
		Data: &p.Stored, Format: p.Format, Shape: p.Shape,
		Scales: &data.Scales{Grid: &scale.Stored, Format: scaleFormat(scale), Rows: p.Shape[1], Columns: p.Shape[2], BlockRows: b.rows, BlockColumns: b.columns},
	}}, nil
}

// fitScales works out which elements each scale is for.
func (m *Model) fitScales(weight tensor.Shape, scale *Part) (*data.Scales, error) {
	s := &data.Scales{Grid: &scale.Stored, Format: scaleFormat(scale), BlockRows: 1}
	elements, grid := max(weight.Elements(), 1), scale.Shape
	switch {
	case s.Format == codec.E8M0 && fits(weight, grid, block{1, mxBlock}):
		s.Columns, s.BlockColumns = weight[1], mxBlock
	case s.Format == 0:
		return nil, fmt.Errorf("its scale %q is %s %v, which no known scheme has: %w", scale.Name, scale.Type(), grid, errUseProducer)
	case grid.Elements() == 1:
		s.Columns, s.BlockColumns = elements, elements
	case len(weight) > 1 && len(grid) > 0 && grid[0] == weight[0] && grid.Elements() == weight[0]:
		s.Columns = weight[1:].Elements()
		s.BlockColumns = s.Columns
	case len(weight) == 2 && len(grid) == 3 && grid[0] == weight[0] && grid[2] == 1 && grid[1] > 0 && weight[1]%grid[1] == 0:
		s.Columns, s.BlockColumns = weight[1], weight[1]/grid[1] // ComfyUI's, made by cutting each row evenly
	case len(grid) == 4 && grid[1] == 1 && grid[3] == 1 && fits(weight, tensor.Shape{grid[0], grid[2]}, usualBlock):
		s.Columns, s.BlockRows, s.BlockColumns = weight[1], usualBlock.rows, usualBlock.columns // ModelOpt's, which has no other size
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

var usualBlock = block{data.BlockSize, data.BlockSize}

func (b block) grid(matrix tensor.Shape) tensor.Shape {
	return tensor.Shape{ceil.Div(matrix[0], b.rows), ceil.Div(matrix[1], b.columns)}
}

// within crops b, so that blocks which cut a matrix alike are equal.
func (b block) within(matrix tensor.Shape) block {
	return block{min(b.rows, max(matrix[0], 1)), min(b.columns, max(matrix[1], 1))}
}

func fits(weight, grid tensor.Shape, b block) bool {
	return len(weight) == 2 && grid.Equal(b.grid(weight))
}

// blockFor never infers a size from the shapes, since edge blocks are cropped:
// 1,000 rows under 8 scales are blocks of 128, not of 125.
func (m *Model) blockFor(weight, grid tensor.Shape) (block, error) {
	if len(m.described.blocks) == 0 {
		if fits(weight, grid, usualBlock) {
			return usualBlock.within(weight), nil
		}
		return block{}, cmp.Or(m.described.refusal,
			errors.New("blocks of 128×128 do not fit, so put the model's config.json, which gives the block size, beside the file"))
	}
	var found block
	for _, b := range m.described.blocks {
		if !fits(weight, grid, b) {
			continue
		}
		b = b.within(weight)
		if found.rows != 0 && found != b {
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

package scheme

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/advice"
	"github.com/bufcast/bufcast/internal/ceil"
	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/internal/data"
)

func isPowerOfTwo(scale *Part) bool { return scale.Format == codec.U8 || scale.Format == codec.E8M0 }

// gptOSS recognises its experts: X_blocks [E,N,K/32,16] and X_scales [E,N,K/32], which
// transformers wants as X [E,K,N]. The original release has X.blocks, and keeps [E,N,K].
func gptOSS(_ context.Context, m *Model, p *Part) (*Weight, error) {
	prefix, ok := strings.CutSuffix(p.Name, "blocks")
	isOriginal := strings.HasSuffix(prefix, ".")
	if !ok || p.Format != codec.U8 || !isOriginal && !strings.HasSuffix(prefix, "_") {
		return nil, nil
	}
	scale := m.Find(prefix + "scales")
	isPacked := len(p.Shape) == 4 && p.Shape[3] == mxBlock/2
	switch {
	case scale == nil && !isPacked:
		return nil, nil
	case scale == nil:
		return nil, m.errMissing("MXFP4", prefix+"scales")
	case !isPacked, !scale.Shape.Equal(p.Shape[:3]), !isPowerOfTwo(scale):
		return nil, errMisfit("MXFP4", p, scale)
	}
	experts, rows, columns := p.Shape[0], p.Shape[1], p.Shape[2]*mxBlock
	w := inRuns(prefix[:len(prefix)-1], "MXFP4", p, codec.E2M1, tensor.Shape{experts, rows, columns}, scale, codec.E8M0, mxBlock)
	if !isOriginal {
		w.Values.Shape, w.Values.Strides = tensor.Shape{experts, columns, rows}, []int64{rows * columns, 1, columns}
	}
	return w, nil
}

// shapeOfPairs returns the shape of e2m1 codes that lie two to a byte along the last
// axis, and whether the scale has one number for each run of them.
func shapeOfPairs(p, scale *Part, run int64) (shape tensor.Shape, fits bool) {
	last := len(p.Shape) - 1
	if last < 1 {
		return nil, false
	}
	shape = append(slices.Clone(p.Shape[:last]), p.Shape[last]*int64(p.Format.Bits()/4))
	return shape, shape[last]%2 == 0 && scale.Shape.Equal(append(slices.Clone(p.Shape[:last]), ceil.Div(shape[last], run)))
}

// compressedMXFP4 recognises weight_packed of U8 with exponents as its weight_scale.
func compressedMXFP4(_ context.Context, m *Model, p *Part) (*Weight, error) {
	const scheme = "MXFP4 (compressed-tensors)"
	module, leaf := split(p.Name)
	if leaf != "weight_packed" || p.Format != codec.U8 && p.Format != codec.E2M1 {
		return nil, nil
	}
	scale := m.Find(module + "weight_scale")
	switch {
	case scale == nil:
		return nil, m.errMissing("MXFP4 or NVFP4", module+"weight_scale")
	case scale.Format == codec.E4M3FN:
		return nil, m.errMissing("NVFP4", module+"weight_global_scale")
	}
	shape, fits := shapeOfPairs(p, scale, mxBlock)
	if !fits || !isPowerOfTwo(scale) {
		return nil, errMisfit(scheme, p, scale)
	}
	return inRuns(module+"weight", scheme, p, codec.E2M1, shape, scale, codec.E8M0, mxBlock), nil
}

// deepSeekFP4 recognises DeepSeek V4's experts, which are MXFP4 in I8. With a scale of
// F32 they could be integers in runs of 16, so a config must then name FP8.
func deepSeekFP4(_ context.Context, m *Model, p *Part) (*Weight, error) {
	const scheme = "MXFP4 (DeepSeek)"
	if p.Format != codec.I8 && p.Format != codec.E2M1 {
		return nil, nil
	}
	scale := m.Find(p.Name + "_scale_inv") // as transformers saves it
	if module, leaf := split(p.Name); scale == nil && leaf == "weight" {
		scale = m.Find(module + "scale")
	}
	if scale == nil {
		return nil, nil
	}
	format := scaleFormat(scale)
	if format == 0 || scale.Format != codec.E8M0 && !m.described.names("fp8") {
		return nil, nil
	}
	shape, fits := shapeOfPairs(p, scale, mxBlock)
	if !fits || shape[len(shape)-1]%mxBlock != 0 {
		return nil, errMisfit(scheme, p, scale)
	}
	return inRuns(p.Name, scheme, p, codec.E2M1, shape, scale, format, mxBlock), nil
}

var nvfp4Layouts = []struct {
	scheme, codes, global string
	divide                bool
	sharedNames           bool // other layouts have the same names
}{
	{"NVFP4 (ModelOpt)", "weight", "weight_scale_2", false, true},
	{"NVFP4 (compressed-tensors)", "weight_packed", "weight_global_scale", true, false},
}

const nvBlock = 16

// nvfp4 recognises e2m1 codes with an e4m3fn scale for every 16 and one more
// for the tensor.
func nvfp4(_ context.Context, m *Model, p *Part) (*Weight, error) {
	if p.Format != codec.U8 && p.Format != codec.E2M1 {
		return nil, nil
	}
	for _, layout := range nvfp4Layouts {
		module, ok := strings.CutSuffix(p.Name, layout.codes)
		scale, global := m.Find(module+"weight_scale"), m.Find(module+layout.global)
		switch {
		case !ok, global == nil:
			continue
		case layout.sharedNames && m.isDeclared(DeclaredComfy):
			return comfyNVFP4(m, p, nil)
		case scale == nil:
			return nil, m.errMissing(layout.scheme, module+"weight_scale")
		case !isFloats(global, 1):
			return nil, errMisfit(layout.scheme, p, global)
		}
		shape, fits := shapeOfPairs(p, scale, nvBlock)
		fits = fits && len(shape) == 2 && scale.Format == codec.E4M3FN
		if layout.sharedNames && (fits || fitsTiles(p, scale)) && !m.isDeclared(DeclaredModelOpt) {
			if err := m.checkModelOptLayout(); err != nil {
				return nil, err
			}
		}
		if !fits {
			return nil, errMisfit(layout.scheme, p, scale)
		}
		w := inRuns(module+"weight", layout.scheme, p, codec.E2M1, shape, scale, codec.E4M3FN, nvBlock)
		w.Values.Scales.Global, w.Values.Scales.DivideByGlobal = &global.Stored, layout.divide
		return w, nil
	}
	return nil, nil
}

// fitsTiles reports whether a scale is that of NVFP4, padded to whole tiles.
func fitsTiles(p, scale *Part) bool {
	shape, _ := shapeOfPairs(p, scale, nvBlock)
	if len(shape) != 2 || shape.Elements() == 0 || shape[1]%nvBlock != 0 || scale.Format != codec.E4M3FN && scale.Format != codec.U8 {
		return false
	}
	tiles := block{data.TileRows, data.TileColumns * nvBlock}.grid(shape)
	return scale.Shape.Equal(tensor.Shape{tiles[0] * data.TileRows, tiles[1] * data.TileColumns})
}

// comfyNVFP4 describes NVFP4 as ComfyUI and LTX store it: under ModelOpt's names, but with
// the high nibble first and tiled scales. ComfyUI pads both sides to a multiple of 16,
// and some markers give the shape before that.
func comfyNVFP4(m *Model, p *Part, unpadded tensor.Shape) (*Weight, error) {
	const scheme = "NVFP4 (ComfyUI)"
	sides, err := m.need(scheme, p.Name+"_scale", p.Name+"_scale_2")
	switch {
	case err != nil:
		return nil, err
	case p.Format != codec.U8 && p.Format != codec.E2M1, !fitsTiles(p, sides[0]):
		return nil, errMisfit(scheme, p, sides[0])
	case !isFloats(sides[1], 1):
		return nil, errMisfit(scheme, p, sides[1])
	}
	shape, _ := shapeOfPairs(p, sides[0], nvBlock)
	packing := &data.Packing{
		Bits: 4, Coding: data.LookedUp, HighNibbleFirst: true, Rows: shape[0], Columns: shape[1], RowBytes: shape[1] / 2,
		BlockRows: 1, BlockColumns: nvBlock, GridColumns: shape[1] / nvBlock,
		Scales: data.Grid{Data: &sides[0].Stored, Format: codec.E4M3FN, Order: data.Tiled}, Global: &sides[1].Stored,
	}
	if _, err := codec.Decode(packing.Levels[:], []byte("\x10\x32\x54\x76\x98\xba\xdc\xfe"), codec.E2M1); err != nil {
		return nil, err
	}
	w := packed(p.Name, scheme, p, shape, packing)
	w.Values.Format = codec.E2M1
	if unpadded == nil || unpadded.Equal(shape) {
		return w, nil
	}
	if len(unpadded) != 2 || unpadded[0] <= max(shape[0]-nvBlock, 0) || unpadded[0] > shape[0] || unpadded[1] <= shape[1]-nvBlock || unpadded[1] > shape[1] {
		return nil, fmt.Errorf("its marker gives the shape %v for codes of %v, which is not supported: %w", unpadded, shape, errUseProducer)
	}
	w.Values = w.Values.Slice(0, 0, unpadded[0]).Slice(1, 0, unpadded[1])
	return w, nil
}

// checkModelOptLayout asks for proof that NVFP4 is in ModelOpt's own layout.
// ComfyUI, LTX and ModelOpt's exports for them keep its names but reorder the
// scales. ModelOpt puts its config in the metadata in just those exports.
func (m *Model) checkModelOptLayout() error {
	const ambiguous = "it is ambiguous, since ModelOpt, ComfyUI and LTX store NVFP4 under the same names in different layouts"
	switch {
	case m.described.refusal != nil:
		return m.described.refusal
	case m.comfy.present:
		return fmt.Errorf("%s, and ComfyUI's markers leave this layer out: %w", ambiguous, advice.SayLayout)
	case m.describedWithin:
		return fmt.Errorf("%s, and a config in the metadata comes with either: %w", ambiguous, advice.SayLayout)
	case !m.described.byModelOpt:
		return fmt.Errorf("%s, and no config.json or hf_quant_config.json beside it names ModelOpt: %w", ambiguous, advice.SayLayout)
	}
	return nil
}

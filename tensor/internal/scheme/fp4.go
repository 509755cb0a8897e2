package scheme

import (
	"fmt"
	"strings"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/advice"
	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/internal/data"
)

// mxfp4 recognises gpt-oss's experts: X_blocks [E,N,K/32,16] and X_scales
// [E,N,K/32]. transformers wants X as [E,K,N].
func mxfp4(m *Model, p *Part) (*Weight, error) {
	name, ok := strings.CutSuffix(p.Name, "_blocks")
	if !ok || p.Format != codec.U8 {
		return nil, nil
	}
	scale := m.Find(name + "_scales")
	packed := len(p.Shape) == 4 && p.Shape[3] == mxBlock/2
	switch {
	case scale == nil && !packed:
		return nil, nil
	case scale == nil:
		return nil, m.errScaleMissing("MXFP4", name+"_scales")
	case !packed, !scale.Shape.Equal(p.Shape[:3]), scale.Format != codec.U8 && scale.Format != codec.E8M0:
		return nil, errMisfit("MXFP4", p, scale)
	}
	experts, rows, columns := p.Shape[0], p.Shape[1], p.Shape[2]*mxBlock
	return &Weight{name, "MXFP4", data.Values{
		Data: &p.Stored, Format: codec.E2M1, Shape: tensor.Shape{experts, columns, rows}, Strides: []int64{rows * columns, 1, columns},
		Scales: &data.Scales{Grid: &scale.Stored, Format: codec.E8M0, Columns: columns, BlockRows: 1, BlockColumns: mxBlock},
	}}, nil
}

var nvfp4Layouts = []struct {
	scheme, codes, global string
	divide                bool
	sharedNames           bool // other layouts have the same names
}{
	{"NVFP4 (ModelOpt)", "weight", "weight_scale_2", false, true},
	{"NVFP4 (compressed-tensors)", "weight_packed", "weight_global_scale", true, false},
}

// nvfp4 recognises e2m1 codes with an e4m3fn scale for every 16 and one more
// for the tensor.
func nvfp4(m *Model, p *Part) (*Weight, error) {
	const nvBlock = 16
	if p.Format != codec.U8 && p.Format != codec.E2M1 {
		return nil, nil
	}
	for _, layout := range nvfp4Layouts {
		module, ok := strings.CutSuffix(p.Name, layout.codes)
		scale, global := m.Find(module+"weight_scale"), m.Find(module+layout.global)
		switch {
		case !ok, global == nil:
			continue
		case m.comfy.present:
			return nil, errComfyLayout("nvfp4")
		case layout.sharedNames && m.isDeclared(DeclaredComfy):
			return nil, errComfyLayout("nvfp4")
		case scale == nil:
			return nil, m.errScaleMissing(layout.scheme, module+"weight_scale")
		case global.Shape.Elements() != 1, !isWideFloat(global.Format):
			return nil, errMisfit(layout.scheme, p, global)
		case len(p.Shape) != 2, scale.Format != codec.E4M3FN:
			return nil, errMisfit(layout.scheme, p, scale)
		}
		shape := tensor.Shape{p.Shape[0], p.Shape[1] * int64(p.Format.Bits()/4)}
		if shape[1]%2 != 0 || !fits(shape, scale.Shape, block{1, nvBlock}) {
			return nil, errMisfit(layout.scheme, p, scale)
		}
		if layout.sharedNames && !m.isDeclared(DeclaredModelOpt) {
			if err := m.checkModelOptLayout(); err != nil {
				return nil, err
			}
		}
		return &Weight{module + "weight", layout.scheme, data.Values{
			Data: &p.Stored, Format: codec.E2M1, Shape: shape,
			Scales: &data.Scales{
				Grid: &scale.Stored, Format: codec.E4M3FN, Columns: shape[1], BlockRows: 1, BlockColumns: nvBlock,
				Global: &global.Stored, DivideByGlobal: layout.divide,
			},
		}}, nil
	}
	return nil, nil
}

// checkModelOptLayout asks for proof that NVFP4 is in ModelOpt's own layout.
// ComfyUI, LTX and ModelOpt's exports for them keep its names but reorder the
// scales. ModelOpt puts its config in the metadata in just those exports.
func (m *Model) checkModelOptLayout() error {
	const ambiguous = "it is ambiguous, since ModelOpt, ComfyUI and LTX store NVFP4 under the same names in different layouts"
	switch {
	case m.described.refusal != nil:
		return m.described.refusal
	case m.describedWithin:
		return fmt.Errorf("%s, and a config in the metadata comes with either: %w", ambiguous, advice.SayLayout)
	case !m.described.byModelOpt:
		return fmt.Errorf("%s, and no config.json or hf_quant_config.json beside it names ModelOpt: %w", ambiguous, advice.SayLayout)
	}
	return nil
}

func errMisfit(scheme string, p, scale *Part) error {
	return fmt.Errorf("it is named like %s, but %s %v does not go with its scale %q of %s %v: %w",
		scheme, p.Type(), p.Shape, scale.Name, scale.Type(), scale.Shape, errUseProducer)
}

package scheme

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/bufcast/bufcast/codec"
)

var errUseProducer = errors.New("start from the unquantized model, or dequantize with the library that made it")

// foreignLeaves are the names that give away schemes we do not read.
var foreignLeaves = map[string]string{
	"qweight": "AWQ or GPTQ", "qzeros": "AWQ or GPTQ", "g_idx": "GPTQ",
	"absmax": "bitsandbytes", "quant_map": "bitsandbytes", "quant_state": "bitsandbytes", "SCB": "bitsandbytes",
	"bitsandbytes__nf4": "bitsandbytes", "bitsandbytes__fp4": "bitsandbytes",
	"weight_packed": "compressed-tensors pack-quantized", "bitmask": "compressed-tensors sparse",
	"q_weight": "EXL2", "trellis": "EXL3", "W_q": "HQQ", "_data": "quanto", "_weight_qdata": "torchao",
	"pre_quant_scale": "ModelOpt AWQ (pre_quant_scale)",
}

var (
	scaleLike = regexp.MustCompile(`(?i)(scale|scaling|zero_?p|absmax|amax|codebook|g_idx)[^.]*$|[._](zeros?|zp|offset)$`)
	// Models have these parameters whether they are quantized or not.
	ordinaryScale = regexp.MustCompile(`logit_scale|scale_shift|layer_?scale|per_expert_scale`)
	packedLike    = regexp.MustCompile(`weight|blocks|proj|codes`)
)

// isCodes reports whether p is of a type that quantizers store weights in.
func isCodes(p *Part) bool {
	if f := p.Format; f.IsFloat() || f == 0 {
		return f.Bits() <= 8 && f != codec.E8M0
	}
	_, leaf := split(p.Name)
	return p.Format != codec.Bool && packedLike.MatchString(leaf)
}

// refuseTheUnknown makes sure that no scale is ignored.
func (m *Model) refuseTheUnknown() {
	strays := m.strayScales()
	for _, p := range m.Parts {
		if p.Role != Plain && p.Role != Quantized {
			continue
		}
		if err := m.objection(p, strays); err != nil && p.Refusal == nil {
			p.Refusal = p.Errorf("%w", err)
		}
	}
}

// strayScales returns for each module an unclaimed tensor that looks like a scale.
func (m *Model) strayScales() map[string]*Part {
	strays := map[string]*Part{}
	for _, p := range m.Parts {
		module, _ := split(p.Name)
		if p.Role == Plain && strays[module] == nil && m.isScaleLike(p) {
			strays[module] = p
		}
	}
	return strays
}

func (m *Model) isScaleLike(p *Part) bool {
	module, leaf := split(p.Name)
	if leaf == "weight" || leaf == "bias" {
		return false
	}
	return foreignLeaves[leaf] != "" || scaleLike.MatchString(p.Name[max(len(module)-1, 0):]) && !ordinaryScale.MatchString(leaf) ||
		p.Format == codec.E8M0 && m.find(module+"weight") != nil
}

func (m *Model) objection(p *Part, strays map[string]*Part) error {
	module, leaf := split(p.Name)
	if name := foreignLeaves[leaf]; name != "" && p.Role == Plain {
		return errForeign(name)
	}
	if m.isOrphan(p, module, leaf) {
		return fmt.Errorf("it is the scale of a weight that is not there: %s", m.wayToComplete())
	}
	if p.Role == Plain && !isCodes(p) && !m.isScaledInteger(p) {
		return nil
	}
	if m.Config.refusal != nil {
		return m.Config.refusal
	}
	if p.Role == Quantized && m.Config.Unreadable != nil {
		return m.Config.Unreadable
	}
	if stray := cmp.Or(strays[p.Name+"."], strays[p.Name+"_quantizer."], strays[module]); stray != nil && (p.Role == Quantized || !m.isScaleLike(p)) {
		return errStray(p, stray)
	}
	unscaled := p.Role == Plain && leaf == "weight" && len(p.Shape) >= 2
	if unscaled && (m.Missing != "" || m.Config.IsQuantized()) {
		return fmt.Errorf("it is %s in a model that is quantized or incomplete, and has no scale: %s", p.Type(), m.wayToComplete())
	}
	return nil
}

// isScaledInteger finds codes under any name, by a scale that is named after them.
func (m *Model) isScaledInteger(p *Part) bool {
	return p.Format.Bits() == 8 && p.Format != codec.E8M0 &&
		cmp.Or(m.find(p.Name+"_scale"), m.find(p.Name+"_scales"), m.find(p.Name+"_scale_inv")) != nil
}

func (m *Model) isOrphan(p *Part, module, leaf string) bool {
	isWeightScale := leaf == "scale_weight" || strings.HasPrefix(leaf, "weight_scale") || leaf == "weight_global_scale"
	if p.Role != Plain || !isWeightScale && (m.Missing == "" || !strings.HasSuffix(leaf, "_scales")) {
		return false
	}
	for _, owner := range []string{"weight", "weight_packed", "qweight", "compressed", strings.TrimSuffix(leaf, "_scales") + "_blocks"} {
		if m.find(module+owner) != nil {
			return false
		}
	}
	return m.find(strings.TrimSuffix(module, ".")) == nil
}

func errForeign(name string) error {
	return fmt.Errorf("%s weights are not supported: %w", name, errUseProducer)
}

func errStray(p, stray *Part) error {
	_, leaf := split(stray.Name)
	layout := "in a layout that is not supported"
	switch {
	case foreignLeaves[leaf] != "":
		return errForeign(foreignLeaves[leaf])
	case leaf == "scale" && stray.Format == codec.E8M0:
		layout = "in DeepSeek's own layout, which is not supported"
	case len(p.Shape) == 3:
		layout = "as in fused experts, which are not supported"
	}
	return fmt.Errorf("it is %s beside %q, which looks like a scale or zero point %s: %w", p.Type(), stray.Name, layout, errUseProducer)
}

func (m *Model) errScaleMissing(scheme, name string) error {
	return fmt.Errorf("it is %s, but its scale %q is missing: %s", scheme, name, m.wayToComplete())
}

func (m *Model) wayToComplete() string {
	switch {
	case m.Missing != "":
		return "put the missing shard " + m.Missing + " beside it"
	case m.Config.IsQuantized():
		return "get all of the model's shards and its index, or move the file away from " + m.Config.Name
	}
	return "get all of the model's shards and name their folder"
}

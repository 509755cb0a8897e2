package scheme

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/advice"
	"github.com/bufcast/bufcast/tensor/internal/fault"
)

var errUseProducer = errors.New("start from the unquantized model, or dequantize with the library that made it")

// foreignLeaves are the names that give away schemes we do not read.
var foreignLeaves = map[string]string{
	"bitmask": "compressed-tensors sparse", "scale_packed": "compressed-tensors marlin-24",
	"q_weight": "EXL2", "trellis": "EXL3", "W_q": "HQQ", "_data": "quanto", "_weight_qdata": "torchao",
	"pre_quant_scale": "ModelOpt AWQ (pre_quant_scale)",
}

// claimedLeaves are the names that give away schemes we do read, and so must be claimed.
var claimedLeaves = map[string]string{
	"qzeros": "AWQ or GPTQ", "g_idx": "GPTQ",
	"absmax": bitsAndBytes, "quant_map": bitsAndBytes, "nested_absmax": bitsAndBytes, "nested_quant_map": bitsAndBytes, "SCB": bitsAndBytes,
	"quant_state": bitsAndBytes, "bitsandbytes__nf4": bitsAndBytes, "bitsandbytes__fp4": bitsAndBytes, "weight_format": bitsAndBytes,
	"weight_packed": compressedTensors, "weight_g_idx": compressedTensors,
}

func givesAway(leaf string) bool { return foreignLeaves[leaf] != "" || claimedLeaves[leaf] != "" }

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
		if _, leaf := split(p.Name); p.Role == Plain && claimedLeaves[leaf] != "" {
			p.Refusal = m.refusalOfLeftover(p, claimedLeaves[leaf])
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
	return givesAway(leaf) || scaleLike.MatchString(p.Name[max(len(module)-1, 0):]) && !ordinaryScale.MatchString(leaf) ||
		p.Format == codec.E8M0 && m.Find(module+"weight") != nil
}

func (m *Model) objection(p *Part, strays map[string]*Part) error {
	module, leaf := split(p.Name)
	if name := foreignLeaves[leaf]; name != "" && p.Role == Plain {
		return errForeign(name)
	}
	if m.isOrphan(p, module, leaf) {
		return fault.Incomplete("it is the scale of a weight that is not there: %s", m.wayToComplete())
	}
	if scale := m.scaleOfWideWeight(p); scale != nil && !m.isDeclared(DeclaredPlain) {
		return fmt.Errorf("it is ambiguous, since it is %s in a quantized model and has the scale %q, which may or may not have been applied: %w",
			p.Type(), scale.Name, advice.SayPlain)
	}
	if p.Role == Plain && !isCodes(p) && !m.isScaledInteger(p) {
		return nil
	}
	if m.described.refusal != nil && (p.Role == Quantized || m.described.source != "") {
		return m.described.refusal
	}
	if p.Role == Quantized && p.Weight.Values.Packing == nil && !p.Weight.IsMLX() && m.described.namesOnlyIntegers() {
		return m.errOtherMethod(p.Weight.Scheme)
	}
	mayBePlain := p.Role == Plain && IsFloat8(p.Format) && m.Missing == ""
	if stray := cmp.Or(strays[p.Name+"."], strays[p.Name+"_quantizer."], strays[module]); stray != nil && (p.Role == Quantized || !m.isScaleLike(p)) {
		switch err := errStray(p, stray); {
		case !mayBePlain || isSurelyAScale(stray):
			return fmt.Errorf("%w: %w", err, errUseProducer)
		case !m.isDeclared(DeclaredPlain):
			return fmt.Errorf("%w: %w", err, advice.SayPlain)
		}
	}
	unscaled := p.Role == Plain && leaf == "weight" && len(p.Shape) >= 2
	switch {
	case !unscaled || m.Missing == "" && m.described.source == "":
	case IsFloat8(p.Format) && m.isDeclared(DeclaredPlain):
	case IsFloat8(p.Format):
		return fault.Incomplete("it is %s in a model that is quantized or incomplete, and has no scale: %s; else %w", p.Type(), m.wayToComplete(), advice.SayPlain)
	default:
		return fault.Incomplete("it is %s in a model that is quantized or incomplete, and has no scale: %s", p.Type(), m.wayToComplete())
	}
	return nil
}

// refusalOfLeftover is for a tensor of a known scheme that no weight has claimed. The
// refusal of its weight says most.
func (m *Model) refusalOfLeftover(p *Part, scheme string) error {
	module, _ := split(p.Name)
	owner := cmp.Or(m.Find(module+"qweight"), m.Find(module+"weight_packed"), m.Find(module+"weight"),
		m.Find(strings.TrimSuffix(strings.TrimSuffix(module, "."), ".quant_state")))
	if owner == nil {
		return p.Errorf("%w", fault.Incomplete("it belongs to a weight of %s that is not there: %s", scheme, m.wayToComplete()))
	}
	return cmp.Or(p.Refusal, owner.Refusal, p.Errorf("it is named like %s, but is of a layout that is not supported: %w", scheme, errUseProducer))
}

func (q *quantization) namesOnlyIntegers() bool {
	return len(q.methods) > 0 && !slices.ContainsFunc(q.methods, func(method string) bool { return !slices.Contains(integerMethods, method) })
}

func isWeightScaleName(leaf string) bool {
	return leaf == "scale_weight" || leaf == "qscale_weight" || strings.HasPrefix(leaf, "weight_scale") || leaf == "weight_global_scale"
}

// isSurelyAScale holds for the names and the type that no model learns.
func isSurelyAScale(p *Part) bool {
	_, leaf := split(p.Name)
	return isWeightScaleName(leaf) || strings.HasSuffix(leaf, "_scale_inv") || givesAway(leaf) || p.Format == codec.E8M0
}

// scaleOfWideWeight returns the scale of a tensor that is too wide to be codes, in
// a model whose other scales will be applied and dropped.
func (m *Model) scaleOfWideWeight(p *Part) *Part {
	if !m.quantized || p.Role != Plain || !isWideFloat(p.Format) {
		return nil
	}
	if !strings.HasSuffix(p.Name, "weight") {
		return m.Find(p.Name + "_scale_inv") // of fused experts
	}
	var scale *Part
	for _, leaf := range []string{"weight_scale_inv", "weight_scale", "scale_weight", "weight_global_scale", "weight_scale_2", "qscale_weight"} {
		scale = cmp.Or(scale, m.Find(stem(p.Name)+leaf))
	}
	return scale
}

// isScaledInteger finds codes under any name, by a scale that is named after them.
func (m *Model) isScaledInteger(p *Part) bool {
	return p.Format.Bits() == 8 && p.Format != codec.E8M0 &&
		cmp.Or(m.Find(p.Name+"_scale"), m.Find(p.Name+"_scales"), m.Find(p.Name+"_scale_inv")) != nil
}

func (m *Model) isOrphan(p *Part, module, leaf string) bool {
	if p.Role != Plain || !isWeightScaleName(leaf) && (m.Missing == "" || !strings.HasSuffix(leaf, "scales") && leaf != "biases" && leaf != "weight_zero_point") {
		return false
	}
	for _, owner := range []string{"weight", "weight_packed", "qweight", "compressed", strings.TrimSuffix(leaf, "scales") + "blocks"} {
		if m.Find(module+owner) != nil {
			return false
		}
	}
	return m.Find(strings.TrimSuffix(module, ".")) == nil
}

func errForeign(name string) error {
	return fmt.Errorf("%s weights are not supported: %w", name, errUseProducer)
}

func errStray(p, stray *Part) error {
	_, leaf := split(stray.Name)
	layout := "in a layout that is not supported"
	switch {
	case foreignLeaves[leaf] != "":
		return fmt.Errorf("%s weights are not supported", foreignLeaves[leaf])
	case leaf == "weight_scale" && p.Format == codec.I8:
		layout = "of integers, which are read only beside a config.json that names " + compressedTensors
	case len(p.Shape) == 3:
		layout = "in a layout of fused experts that is not supported"
	}
	return fmt.Errorf("it is %s beside %q, which looks like a scale or zero point %s", p.Type(), stray.Name, layout)
}

func (m *Model) wayToComplete() string {
	switch {
	case m.Missing != "":
		return "put the missing shard " + m.Missing + " beside it"
	case m.described.source != "":
		return "get all of the shards and the index of the model that " + m.described.source + " describes"
	}
	return "get all of the model's shards and name their folder"
}

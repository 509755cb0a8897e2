package scheme

import (
	"cmp"
	"slices"
	"strings"
)

// Models also learn parameters under these names, so a name alone proves nothing.
var (
	layerScales     = []string{"input_scale", "scale_input", "activation_scale", "input_global_scale", "output_scale", "qscale_act"}
	attentionScales = []string{"q_scale", "k_scale", "v_scale", "kv_scale"}
)

// claimActivationScales finds the scales that only inference in float8 uses:
// those of a quantized layer, and those of an attention that has such layers.
func (m *Model) claimActivationScales() {
	hasQuantized, holdsQuantized := map[string]bool{}, map[string]bool{} // by module: itself; itself or below
	for _, p := range m.Parts {
		if p.Role != Quantized {
			continue
		}
		module, _ := split(p.Name)
		hasQuantized[module] = true
		for !holdsQuantized[module] {
			holdsQuantized[module] = true
			module, _ = split(strings.TrimSuffix(module, "."))
		}
	}
	for _, p := range m.Parts {
		module, leaf := split(p.Name)
		if stack, ok := strings.CutSuffix(p.Name, "_activation_scale"); ok && p.Role == Plain { // of fused experts
			if owner := m.Find(stack); owner != nil && owner.Role == Quantized {
				p.Role, p.Weight = ActivationScale, owner.Weight
			}
		}
		// Quark and Mistral keep some in a module of their own.
		parent, quantizer := split(strings.TrimSuffix(module, "."))
		switch {
		case leaf == "scale" && (quantizer == "input_quantizer" || quantizer == "output_quantizer") && m.described.names("quark"):
			module, leaf = parent, "input_scale"
		case leaf == "qscale_act" && strings.HasSuffix(quantizer, "_fake_quantizer"):
			module, leaf = parent, "kv_scale"
		}
		ofLayer, ofAttention := slices.Contains(layerScales, leaf), slices.Contains(attentionScales, leaf)
		if p.Role != Plain || !ofLayer && !ofAttention {
			continue
		}
		owner := cmp.Or(m.Find(module+"weight_packed"), m.Find(module+"weight"))
		switch {
		case owner != nil && owner.Role == Quantized:
			p.Role, p.Weight = ActivationScale, owner.Weight
		case owner != nil && isCodes(owner):
			// Its weight scale is missing, which refuseTheUnknown reports.
		case ofLayer && hasQuantized[module], ofAttention && holdsQuantized[module] && isOnePerHead(p):
			p.Role = ActivationScale
		}
	}
}

// isOnePerHead holds for one number, and for compressed-tensors' [heads,1,1].
func isOnePerHead(p *Part) bool {
	return p.Shape.Elements() == 1 || len(p.Shape) == 3 && p.Shape.Elements() == p.Shape[0]
}

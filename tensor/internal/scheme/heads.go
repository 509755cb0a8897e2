package scheme

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

var (
	// BERT and its kin save the bias of a tied head, on the head or on its parent.
	headBias   = regexp.MustCompile(`^(decoder|vocab_projector|generator_lm_head|pred_layer\.proj|lm_loss)\.bias$`)
	parentBias = regexp.MustCompile(`(^|\.)(\w*predictions|lm_head|mlm_score)\.bias$`)
	// These heads leave no trace in the tensors.
	headsByModelType = map[string]string{
		"whisper": "proj_out", "moonshine": "proj_out", "gpt_neox": "embed_out", "gpt_neox_japanese": "embed_out",
		"biogpt": "output_projection", "trocr": "output_projection",
	}
)

// TiedHeads returns the weights of heads that share the embedding and so are not
// saved. A loader that is not told of one expects a scale for it, and computes
// with uninitialised memory.
func (m *Model) TiedHeads() (weights []string) {
	config := m.Config.document
	if head := headsByModelType[config.Get("model_type").Str]; head != "" {
		weights = append(weights, head+".weight")
	}
	if kind := config.Get("decoder", "model_type").Str; kind != "" {
		weights = append(weights, "decoder."+cmp.Or(headsByModelType[kind], "lm_head")+".weight")
	}
	for _, p := range m.Parts {
		switch module, leaf := split(p.Name); {
		case leaf != "bias" || m.Find(module+"weight") != nil:
		case headBias.MatchString(p.Name):
			weights = append(weights, module+"weight")
		case parentBias.MatchString(p.Name):
			weights = append(weights, module+"decoder.weight")
		}
	}
	return slices.DeleteFunc(weights, func(name string) bool { return m.Find(name) != nil })
}

var numbered = regexp.MustCompile(`(^|\.)\d+\.`)

// headPatterns returns regular expressions for compressed-tensors that cover
// tied heads under any name, and none of the quantized weights. A head lies
// outside the numbered layers, so all that lies there is covered, except for
// the last names of quantized modules: loaders change only prefixes.
func headPatterns(quantized []string) []string {
	exceptions := []string{`\d+(\..*)?`}
	for _, name := range quantized {
		if _, last := split(strings.TrimSuffix(name, ".weight")); !numbered.MatchString(name) {
			exceptions = append(exceptions, regexp.QuoteMeta(last))
		}
	}
	slices.Sort(exceptions)
	return []string{`re:.*lm_head.*`, `re:(?!(.*\.)?(` + strings.Join(slices.Compact(exceptions), "|") + `)$).+`}
}

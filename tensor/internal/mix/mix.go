// Package mix chooses the type of each tensor in a quantized GGUF model. It follows
// llama-quantize, whose choices llama.cpp's kernels and its users count on.
package mix

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bufcast/bufcast/codec/block"
	"github.com/bufcast/bufcast/tensor/gguf"
)

// Mix is a target for a whole model.
type Mix struct {
	Name     string
	FileType uint32 // as general.file_type has it
	base     block.Format
	// sensitive is for the value and down projections of about half the layers, if set.
	sensitive block.Format
}

// All lists the mixes. Those named after a block format have little else.
var All = []Mix{
	{"q4_k_m", 15, block.Q4_K, block.Q6_K}, {"q5_k_m", 17, block.Q5_K, block.Q6_K},
	{"q8_0", 7, block.Q8_0, 0}, {"q4_0", 2, block.Q4_0, 0}, {"q4_1", 3, block.Q4_1, 0}, {"q5_0", 8, block.Q5_0, 0}, {"q5_1", 9, block.Q5_1, 0},
	{"q4_k", 14, block.Q4_K, 0}, {"q5_k", 16, block.Q5_K, 0}, {"q6_k", 18, block.Q6_K, 0}, {"mxfp4", 38, block.MXFP4, 0},
}

// fallbacks take the rows that do not fill blocks of 256, with no fewer bits.
var fallbacks = map[block.Format]block.Format{block.Q4_K: block.Q5_0, block.Q5_K: block.Q5_1, block.Q6_K: block.Q8_0}

// F16 is the type of rows that fill no block at all.
const F16 gguf.Type = 1

// untouched matches the matrices that are small, or that llama.cpp needs as floats.
var untouched = regexp.MustCompile(strings.Join([]string{
	`_norm\.weight`, `ffn_gate_inp\.`, `engram_gate\.`, `indexer\.[kq]_proj\.`, // norms and routers
	`^(position_embd|token_types)\.`, `attn_rel_b\.`, // BERT's and T5's positions
	`altup`, `laurel`, `per_layer_model_proj`, // Gemma 3n
	`ssm_conv1d`, `shortconv\.conv\.`, // short convolutions
	`time_mix_(first|[wva][012]|g[12]|decay_w[12]|lerp_fused)\.`,                       // RWKV
	`\.(position_embd|rel_pos|patch_embd|patch_merger)`, `sam\.(pos_embd|neck\.|net_)`, // vision
	`a\.rvq\.codebook`, `mm\.a\.code_embd`, // audio
}, "|"))

// Takes reports whether a tensor is one whose type a conversion changes.
func Takes(t gguf.Tensor) bool {
	isMatrix := len(t.Shape) >= 2 && t.Shape[:len(t.Shape)-1].Elements() > 1
	format, isPlain := t.Type.Format()
	return isMatrix && (!isPlain || format.IsFloat()) && strings.HasSuffix(t.Name, "weight") && !untouched.MatchString(t.Name)
}

// Model is what the choices depend on, besides the tensor itself.
type Model struct {
	layers, experts int
	head            *regexp.Regexp // matches the tensors that give the logits
	values          map[string]int // the place of each value projection among them
	hasExperts      bool
}

var (
	ownHead  = regexp.MustCompile(`^output\.weight$`)
	tiedHead = regexp.MustCompile(`^(per_layer_)?token_embd\.weight$`)
	// Some models keep the value projection with others.
	valueProjection = regexp.MustCompile(`attn_(v|qkv|kv_b)\.weight`)
	layerNumber     = regexp.MustCompile(`^blk\.(\d+)\.`)
)

func layerOf(name string) (layer int) {
	if match := layerNumber.FindStringSubmatch(name); match != nil {
		layer, _ = strconv.Atoi(match[1]) // a number too large is the last layer
	}
	return layer
}

func isExperts(name string) bool { return strings.Contains(name, "exps.") }

// Describe takes a header that lists all the model's tensors.
func Describe(h *gguf.Header) *Model {
	m := &Model{head: tiedHead, values: map[string]int{}}
	// What the metadata lacks counts as zero.
	architecture, _ := gguf.Get[string](h, "general.architecture")
	m.layers, _ = gguf.Get[int](h, architecture+".block_count")
	m.experts, _ = gguf.Get[int](h, architecture+".expert_count")
	var values []string
	for _, t := range h.Tensors {
		m.hasExperts = m.hasExperts || isExperts(t.Name)
		if ownHead.MatchString(t.Name) {
			m.head = ownHead
		} else if valueProjection.MatchString(t.Name) {
			values = append(values, t.Name)
		}
	}
	slices.SortFunc(values, func(a, b string) int { return cmp.Or(cmp.Compare(layerOf(a), layerOf(b)), cmp.Compare(a, b)) })
	for i, name := range values {
		m.values[name] = i
	}
	return m
}

// isSensitive holds for the first and the last eighth of the layers, and every third between.
func isSensitive(layer, layers int) bool {
	return layer < layers/8 || layer >= 7*layers/8 || (layer-layers/8)%3 == 2
}

// Choose returns the type of a tensor that [Takes] holds for, and whether that is a
// fallback for rows that do not divide.
func (x Mix) Choose(m *Model, t gguf.Tensor) (chosen gguf.Type, fellBack bool) {
	fits := func(f block.Format) bool { return f != 0 && t.Shape[len(t.Shape)-1]%int64(f.Elements()) == 0 }
	switch wanted := x.wanted(m, t.Name); {
	case fits(wanted):
		return gguf.Type(wanted), false
	case fits(fallbacks[wanted]):
		return gguf.Type(fallbacks[wanted]), true
	}
	return F16, true
}

func (x Mix) wanted(m *Model, name string) block.Format {
	const mixtralExperts, largeModelLayers = 8, 80
	valuePlace, isValue := m.values[name]
	isMixed := x.sensitive != 0
	switch {
	case x.base == block.Q8_0, x.base == block.MXFP4 && m.hasExperts && !isExperts(name):
		return block.Q8_0
	case m.head.MatchString(name):
		return block.Q6_K
	case m.experts == mixtralExperts && (isValue || strings.Contains(name, "attn_k.weight")):
		return block.Q8_0 // they are a tiny part of such a model
	case m.experts == mixtralExperts && x.base == block.Q4_K && strings.Contains(name, "attn_output.weight"):
		return block.Q5_K
	case isMixed && isValue && isSensitive(valuePlace, len(m.values)),
		isMixed && strings.Contains(name, "ffn_down") && isSensitive(layerOf(name), m.layers):
		return x.sensitive
	case isValue && x.base == block.Q4_K && m.layers == largeModelLayers:
		return block.Q5_K // eight heads share it, so it is small
	}
	return x.base
}

package scheme

import (
	"bytes"
	"cmp"
	"fmt"
	"index/suffixarray"
	"regexp"
	"strings"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/advice"
	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/internal/data"
	"github.com/bufcast/bufcast/tensor/internal/jsonedit"
)

// Layout is a way to write scaled float8: "tensor", "channel" or "block".
type Layout string

// Block returns how many rows and columns of a matrix share a scale.
func (l Layout) Block(matrix tensor.Shape) (rows, columns int64) {
	switch l {
	case "tensor":
		return matrix[0], matrix[1]
	case "channel":
		return 1, matrix[1]
	}
	return data.BlockSize, data.BlockSize
}

// Scale returns the name and shape of a weight's scale.
func (l Layout) Scale(weight string, matrix tensor.Shape) (string, tensor.Shape) {
	rows, columns := l.Block(matrix)
	grid := tensor.Shape{data.Blocks(matrix[0], rows), data.Blocks(matrix[1], columns)}
	switch l {
	case "tensor":
		return weight + "_scale", grid[:1]
	case "channel":
		return weight + "_scale", grid
	}
	return weight + "_scale_inv", grid
}

const towerNames = `visual|vision(?:_\w+)?|(?:image|video)_tower|vqmodel|audio_(?:tower|encoder|model)|\w*projector|mlp1|resampler|connector`

var (
	towers = regexp.MustCompile(`(?:^|\.)(` + towerNames + `)\.`)
	// What quantizers leave out, by the name of the module.
	leftOut = regexp.MustCompile(`(?i)(^|\.)(` +
		`[^.]*lm_head[^.]*|decoder\.output_projection|\w*classifier|score|pooler|` + // heads
		`\w*embed\w*|\w*_emb|emb|wte|wpe|relative_attention_bias|queries_features|` + // embeddings
		`\w*norm\w*|ln(_\w+)?|` +
		`router|gate|shared_expert_gate|` + // but not gate_proj
		`DenseReluDense\.wo|dt_proj|` + // T5 and Mamba use these weights outside their layers
		`lora_\w+)\.|(^|\.)(head|shared|\w+_tokens?|codebook)\.weight$|^output\.weight$`)
)

// IsMatrix reports whether p could be the weight of a linear layer.
func IsMatrix(p *Part) bool {
	_, leaf := split(p.Name)
	return leaf == "weight" && len(p.Shape) == 2 && p.Shape.Elements() > 0 && (isWideFloat(p.Format) || IsFloat8(p.Format))
}

// Quantizable returns the test for the matrices that quantizers take.
func (c *Config) Quantizable() func(*Part) bool {
	vocabulary := cmp.Or(c.document.Get("vocab_size").Int(), c.document.Get("text_config", "vocab_size").Int())
	return func(p *Part) bool {
		// An embedding under an unusual name still has a row for each token,
		// and lies outside the numbered layers.
		embedding := p.Shape[0] == vocabulary && !strings.ContainsAny(p.Name, "0123456789")
		return !embedding && !leftOut.MatchString(p.Name) && !towers.MatchString(p.Name)
	}
}

// IsTransformers reports whether the config is one that transformers loads.
func (c *Config) IsTransformers() bool {
	return !c.IsDiffusers() && (c.document.Get("model_type").Exists() || c.document.Get("architectures").Exists())
}

// IsDiffusers reports whether the config is of a Diffusers component, whose
// loader reads none of the layouts that we write.
func (c *Config) IsDiffusers() bool { return c.document.Get("_diffusers_version").Exists() }

const conv1D = "Conv1D layers"

// unscalable holds the types of model whose matrices pass for linear layers' but are not.
var unscalable = map[string]string{
	"gpt2": conv1D, "openai-gpt": conv1D, "imagegpt": conv1D, "decision_transformer": conv1D, "clvp": conv1D, "jukebox": conv1D,
	"ibert": "QuantLinear layers", "graphormer": "embeddings named like layers", "transfo-xl": "heads tied to adaptive embeddings",
}

// CheckQuantize refuses a model that loaders would misread once quantized.
func (c *Config) CheckQuantize(to codec.Format) error {
	kind := cmp.Or(c.document.Get("decoder", "model_type").String(), c.document.Get("model_type").String())
	switch {
	case c.refusal != nil:
		return c.refusal
	case unscalable[kind] != "":
		return fmt.Errorf("%s: a model of type %s has %s, for which loaders read no scales: convert it to f16 or bf16", c.Name, kind, unscalable[kind])
	case c.Exists() && to != codec.E4M3FN && to != codec.E4M3FNUZ:
		return fmt.Errorf("%s: cannot describe scaled %v, which loaders would read as e4m3fn: %w", c.Name, to, advice.ToE4M3FN)
	}
	return nil
}

// CheckLeftOut refuses a list of exceptions that would cover a quantized weight
// too. For the block layout, transformers looks for each anywhere in a name.
func (l Layout) CheckLeftOut(left, quantized []string) error {
	if l != "block" {
		return nil
	}
	if name, module := covered(quantized, moduleList(nil, withAliases(left, left))); name != "" {
		return fmt.Errorf("transformers would ignore the scale of %q, because %q is left out and is part of its name: %w", name, module, advice.KeepBoth)
	}
	return nil
}

// covered returns a weight that has one of the modules in its name, if any.
func covered(weights, modules []string) (weight, module string) {
	var names []byte
	for _, name := range weights {
		names = append(append(names, strings.TrimSuffix(name, ".weight")...), 0)
	}
	index := suffixarray.New(names)
	for _, module := range modules {
		if at := index.Lookup([]byte(module), 1); len(at) > 0 {
			return weights[min(bytes.Count(names[:at[0]], []byte{0}), len(weights)-1)], module
		}
	}
	return "", ""
}

const blockConfig = `{"quant_method":"fp8","fmt":"e4m3","activation_scheme":"dynamic","weight_block_size":[%[1]d,%[1]d],` +
	`"modules_to_not_convert":%[2]s,"ignored_layers":%[2]s}`

const compressedTensorsConfig = `{"quant_method":"compressed-tensors","format":"float-quantized","quantization_status":"compressed",` +
	`"config_groups":{"group_0":{"targets":["Linear"],` +
	`"weights":{"num_bits":8,"type":"float","strategy":%q,"symmetric":true,"dynamic":false},` +
	`"input_activations":{"num_bits":8,"type":"float","strategy":%q,"symmetric":true,"dynamic":true}}},"ignore":%s}`

// SetQuantization describes a model whose weights are quantized in the layout l,
// but for the matrices left. Activations are scaled at run time, since we have
// no data to calibrate with.
func (e *Edit) SetQuantization(l Layout, quantized, left []string) {
	e.RemoveQuantization()
	left = withAliases(left, left)
	if l == "block" {
		e.Set(quantizationKey, fmt.Appendf(nil, blockConfig, data.BlockSize, jsonedit.Marshal(moduleList(nil, left))))
		return
	}
	patterns := headPatterns(quantized)
	// Loaders move a tower to another prefix, where its exact names fail.
	for _, name := range left {
		if match := towers.FindStringSubmatch(name); match != nil {
			patterns = append(patterns, `re:(.*\.)?`+match[1]+`\..*`)
		}
	}
	activations := "token"
	if l == "tensor" {
		activations = "tensor"
	}
	e.Set(quantizationKey, fmt.Appendf(nil, compressedTensorsConfig, l, activations, jsonedit.Marshal(moduleList(patterns, left))))
}

package scheme

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/advice"
	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/internal/data"
	"github.com/bufcast/bufcast/tensor/internal/jsonedit"
	"github.com/bufcast/bufcast/tensor/internal/loader"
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

// AsMatrix lays the matrices of a stack one below the other. If each is a whole
// number of blocks high, their grids of scales then lie the same way.
func AsMatrix(shape tensor.Shape) tensor.Shape {
	last := len(shape) - 1
	return tensor.Shape{shape[:last].Elements(), shape[last]}
}

// Scale returns the name and shape of a weight's scale. A stack has a grid for each matrix.
func (l Layout) Scale(weight string, shape tensor.Shape) (string, tensor.Shape) {
	stack, matrix := shape[:len(shape)-2], shape[len(shape)-2:]
	rows, columns := l.Block(matrix)
	grid := append(slices.Clone(stack), data.Blocks(matrix[0], rows), data.Blocks(matrix[1], columns))
	switch l {
	case "tensor":
		return weight + "_scale", grid[:1]
	case "channel":
		return weight + "_scale", grid
	}
	return weight + "_scale_inv", grid
}

var (
	towers = regexp.MustCompile(`(^|\.)(visual|vision(_\w+)?|(image|video)_tower|vqmodel|audio_(tower|encoder|model)|` +
		`\w*projector|mlp1|resampler|connector)\.`)
	// What quantizers leave out, by the name of the module.
	leftOut = regexp.MustCompile(`(?i)(^|\.)(` +
		`[^.]*lm_head[^.]*|decoder\.output_projection|\w*classifier|score|pooler|` + // heads
		`\w*embed\w*|\w*_embd?|emb|wte|wpe|relative_attention_bias|queries_features|` + // embeddings
		`\w*norm\w*|ln(_\w+)?|` +
		`router|gate|shared_expert_gate|ffn_gate_inp|` + // but not gate_proj
		`DenseReluDense\.wo|dt_proj|` + // T5 and Mamba use these weights outside their layers
		`lora_\w+)\.|(^|\.)(head|shared|\w+_tokens?|codebook)\.weight$|^output\.weight$`)
)

// IsMatrix reports whether p could be the weight of a linear layer.
func IsMatrix(p *Part) bool {
	_, leaf := split(p.Name)
	return leaf == "weight" && len(p.Shape) == 2 && IsScalable(p)
}

// IsScalable reports whether p has values that a scale could be found for. A stack
// is scaled as one tall matrix, which a PyTorch view with strides is not.
func IsScalable(p *Part) bool {
	return p.Shape.Elements() > 0 && (p.Strides == nil || len(p.Shape) == 2) && (isWideFloat(p.Format) || IsFloat8(p.Format))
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

// ModelTypes returns the type of the model and that of its language model. Either may be empty.
func (c *Config) ModelTypes() (model, text string) {
	return c.document.Get("model_type").Str, c.document.Get("text_config", "model_type").Str
}

// CheckQuantize refuses a format that the config cannot describe.
func (c *Config) CheckQuantize(to codec.Format) error {
	switch {
	case c.refusal != nil:
		return c.refusal
	case to != codec.E4M3FN && to != codec.E4M3FNUZ:
		return fmt.Errorf("%s: cannot describe scaled %v, which loaders would read as e4m3fn: %w", c.Name, to, advice.ToE4M3FN)
	}
	return nil
}

const blockConfig = `{"quant_method":"fp8","fmt":"e4m3","activation_scheme":"dynamic","weight_block_size":[%[1]d,%[1]d],` +
	`"modules_to_not_convert":%[2]s,"ignored_layers":%[3]s}`

const compressedTensorsConfig = `{"quant_method":"compressed-tensors","format":"float-quantized","quantization_status":"compressed",` +
	`"config_groups":{"group_0":{"targets":["Linear"],` +
	`"weights":{"num_bits":8,"type":"float","strategy":%q,"symmetric":true,"dynamic":false},` +
	`"input_activations":{"num_bits":8,"type":"float","strategy":%q,"symmetric":true,"dynamic":true}}},"ignore":%s}`

// SetQuantization describes a model whose weights are quantized in the layout l,
// with exceptions. Activations are scaled at run time, since we have no data to
// calibrate with.
func (e *Edit) SetQuantization(l Layout, x *loader.Exceptions) {
	e.RemoveQuantization()
	if l == "block" {
		e.Set(quantizationKey, fmt.Appendf(nil, blockConfig, data.BlockSize, asJSON(x.NotToConvert), asJSON(x.IgnoredLayers)))
		return
	}
	activations := "token"
	if l == "tensor" {
		activations = "tensor"
	}
	e.Set(quantizationKey, fmt.Appendf(nil, compressedTensorsConfig, l, activations, asJSON(x.Ignore)))
}

// asJSON writes no null, for which a loader would use a list of its own.
func asJSON(list []string) []byte { return jsonedit.Marshal(append([]string{}, list...)) }

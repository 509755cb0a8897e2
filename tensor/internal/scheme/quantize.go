package scheme

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/advice"
)

var (
	towers = regexp.MustCompile(`(^|\.)(visual|vision(_\w+)?|(image|video)_tower|vqmodel|audio_(tower|encoder|model)|` +
		`\w*projector|mlp1|resampler|connector)\.`)
	// What quantizers leave out, by the name of the module.
	leftOut = regexp.MustCompile(`(?i)(^|\.)(` +
		`[^.]*lm_head[^.]*|decoder\.output_projection|\w*classifier|score|pooler|` + // heads
		`\w*embed\w*|\w*_embd?|emb|wte|wpe|relative_attention_bias|queries_features|` + // embeddings
		`\w*norm\w*|ln(_\w+)?|` +
		routers + `|` +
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
	case IsFloat8(to) && to != codec.E4M3FN && to != codec.E4M3FNUZ:
		return fmt.Errorf("%s: cannot describe scaled %v, which loaders would read as e4m3fn: %w", c.Name, to, advice.ToE4M3FN)
	}
	return nil
}

// routers are the layers that choose experts. gate_proj is none of them.
const routers = `router|gate|shared_expert_gate|ffn_gate_inp`

var routerName = regexp.MustCompile(`(^|\.)(` + routers + `)\.`)

// IsRouter reports whether a tensor's name is that of a router.
func IsRouter(name string) bool { return routerName.MatchString(name) }

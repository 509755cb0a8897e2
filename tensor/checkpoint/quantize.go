package checkpoint

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/advice"
	"github.com/bufcast/bufcast/tensor/internal/data"
	"github.com/bufcast/bufcast/tensor/internal/loader"
	"github.com/bufcast/bufcast/tensor/internal/scheme"
)

// The targets for safetensors, in compressed-tensors' layouts. Only weights are quantized.
const (
	NVFP4 Quantization = "nvfp4" // e2m1, with an e4m3fn scale for each 16 and one more for the matrix
	MXFP4 Quantization = "mxfp4" // e2m1, with a power of two for each 32; for a GGUF output, ggml's type
	MXFP8 Quantization = "mxfp8" // e4m3fn, with a power of two for each 32
	Int8  Quantization = "int8"  // with a scale for each row
)

var compressedQuantizations = []Quantization{NVFP4, MXFP4, MXFP8, Int8}

func (o *Options) keepsTypes() bool { return o.To == 0 && o.Quantization == "" }

func (o *Options) quantizes() bool { return o.scales() || o.Quantization != "" }

func (o *Options) checkQuantization() error {
	switch {
	case o.Quantization == "":
	case !slices.Contains(compressedQuantizations, o.Quantization):
		return fmt.Errorf("unknown quantization %q: choose from %v", o.Quantization, compressedQuantizations)
	case o.To != 0:
		return fmt.Errorf("there are two targets, %v and %s: choose one", o.To, o.Quantization)
	case o.Scale != "":
		return fmt.Errorf("%s has its own way to scale: %w", o.Quantization, advice.DropScale)
	}
	return nil
}

func (o *Options) target() *scheme.Target {
	return scheme.TargetNamed(cmp.Or(string(o.Quantization), string(o.Scale)), o.To)
}

// otherTarget is the advice where loaders do not take the target.
func (o *Options) otherTarget() error {
	switch {
	case o.Quantization != "":
		return advice.TryFloat8
	case o.Scale == ScaleBlock:
		return advice.TryChannel
	}
	return advice.TryBlock
}

// dequantizedFormat is the type of a dequantized weight where its model names none.
const dequantizedFormat = codec.BF16

// asPlain returns a tensor's name and shape as the model means them, or nil for a scale
// or a marker. A quantized weight is so judged as if it had been dequantized first.
func asPlain(p *scheme.Part) *scheme.Part {
	switch p.Role {
	case scheme.Plain:
		return p
	case scheme.Quantized:
		v := p.Weight.Values
		return &scheme.Part{Stored: data.Stored{Name: p.Weight.Name, Shape: v.Shape, Strides: v.Strides, Format: dequantizedFormat}}
	}
	return nil
}

func meantName(p *scheme.Part) string {
	if p.Role == scheme.Quantized {
		return p.Weight.Name
	}
	return p.Name
}

// decideToQuantize leaves nothing of an earlier quantization, since a config describes
// only one. A weight that is kept or left out is dequantized.
func (d *decider) decideToQuantize(s *source, p *scheme.Part) step {
	c, result := d.changes[s.model.folder], step{Part: p, action: Copy, choice: d.choices[p]}
	kept, format := d.keeps(p), p.Format.LittleEndian()
	if kept {
		result.choice = nil
	}
	switch {
	case c.loaderReadsNoScales:
		return result
	case result.choice.quantizes():
		result.action, c.quantized = Quantize, true
	case p.Role == scheme.Quantized:
		result.action, result.to = Dequantize, c.modelType
	case p.Role != scheme.Plain:
		result.action = Drop
	case !c.retyped || !format.IsFloat() || format.Bits() < 16 || format == c.modelType:
	case format.Bits() > 16 && d.narrow[s.network]:
		c.someStayWide = true
	default:
		result.action, result.to = Cast, c.modelType
	}
	if p.Role == scheme.Quantized {
		c.dequantized = append(c.dequantized, p.Weight)
	}
	if result.action == Copy {
		c.noteCopied(p, c.modelType)
	}
	d.rounds = d.rounds || result.to != 0
	return result
}

// concludeQuantizing returns notes on what happens besides quantizing.
func (d *decider) concludeQuantizing() (notes []string, err error) {
	for _, m := range d.input.models {
		c := d.changes[m.folder]
		if m != c.models[0] {
			continue
		}
		if len(c.dequantized) > 0 {
			notes = append(notes, fmt.Sprintf("the weights were quantized already (%s), so the errors of both schemes add up", c.dequantized[0].Scheme))
		}
		if c.quantized && !d.input.isFolder && c.config.IsTransformers() {
			notes = append(notes, fmt.Sprintf("%s does not tell of the new scales, so transformers would misread this file beside it: convert the whole folder for that", c.config.Name))
		}
		if c.retyped {
			notes = append(notes, fmt.Sprintf("the model's type becomes %v, since transformers dequantizes %s to that", c.modelType, d.Quantization))
		}
	}
	switch d.Loader {
	case LoaderFP8:
		notes = append(notes, "without a GPU that computes in FP8, transformers may misread this folder and raise no error")
	case LoaderCustom:
		notes = append(notes, "the config names the layers as they were saved, so transformers, which renames some, may misread this folder")
	default:
	}
	if d.Quantization != "" && d.Overflow != codec.Strict && !d.rounds {
		return nil, fmt.Errorf("%s: scales keep every value of %s in range: %w", d.input.name(), d.Quantization, advice.DropOverflow)
	}
	return notes, nil
}

// joint is the matrices that vLLM makes one layer of. It keeps one global scale for them.
type joint struct{ matrices []*scheme.Part }

func (c *Checkpoint) appendJointFiles(files []*inputFile, shared *joint) []*inputFile {
	for _, p := range shared.matrices {
		if file := c.fileOf[p.File]; !slices.Contains(files, file) {
			files = append(files, file)
		}
		if p.Role == scheme.Quantized {
			files = c.appendScaleFiles(files, p)
		}
	}
	return files
}

// shareGlobalScales joins the quantized matrices of a model, in whichever shards they lie.
func (d *decider) shareGlobalScales(m *model) error {
	joints := map[string]*joint{}
	for _, p := range m.Parts {
		chosen := d.choices[p]
		if !chosen.quantizes() || !chosen.target.HasGlobal || d.keeps(p) {
			continue
		}
		if m.Missing != "" {
			return fmt.Errorf("%s: layers share their global scale with others that may lie in the missing shard %s: put it beside this one", d.input.name(), m.Missing)
		}
		own := *chosen
		name := loader.JointOf(meantName(p))
		if joints[name] == nil {
			joints[name] = &joint{}
		}
		own.joint, d.choices[p] = joints[name], &own
		own.joint.matrices = append(own.joint.matrices, p)
	}
	return nil
}

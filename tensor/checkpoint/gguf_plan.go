package checkpoint

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/advice"
	"github.com/bufcast/bufcast/internal/output"
	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/gguf"
	"github.com/bufcast/bufcast/tensor/internal/mix"
	"github.com/bufcast/bufcast/tensor/internal/scheme"
)

// The mixes of llama.cpp, for a GGUF output. The name of a block format that package
// block encodes, such as "q8_0", is a Quantization too.
const (
	Q4KM Quantization = "q4_k_m"
	Q5KM Quantization = "q5_k_m"
)

// TypeOverride gives the matrices whose whole name matches Glob a type of their own, in a
// GGUF output. It is F32, F16, BF16 or a block format that package block encodes.
type TypeOverride struct {
	Glob string
	Type gguf.Type
}

func ggufQuantizations() (all []Quantization) {
	for _, x := range mix.All {
		all = append(all, Quantization(x.Name))
	}
	return all
}

// floatTargets holds the tensors' type and general.file_type for each float that llama.cpp computes with.
var floatTargets = map[codec.Format]struct {
	tensors gguf.Type
	file    uint32
}{codec.F32: {0, 0}, codec.F16: {1, 1}, codec.BF16: {30, 32}}

// ggufOutput is what a plan knows of a GGUF output.
type ggufOutput struct {
	header  *gguf.Header
	start   []byte
	tensors map[*scheme.Part]*gguf.Tensor // in header
}

// writesGGUF also holds for an output without such a name, such as a pipe, that can be nothing else.
func (c *Checkpoint) writesGGUF(out string, o *Options) bool {
	return strings.EqualFold(filepath.Ext(out), ".gguf") ||
		c.GGUF() != nil && !namesFile(out) && (len(o.Types) > 0 || slices.Contains(ggufQuantizations(), o.Quantization))
}

// checkNotForGGUF refuses the options that only a GGUF output takes.
func (c *Checkpoint) checkNotForGGUF(o *Options) error {
	const mxfp4 = "mxfp4" // which safetensors has too
	switch {
	case len(o.Types) > 0:
		return fmt.Errorf("only from GGUF to GGUF do tensors take types of their own: %w", advice.DropTypes)
	case o.Quantization == mxfp4 || !slices.Contains(ggufQuantizations(), o.Quantization):
		return nil
	case c.GGUF() != nil:
		return fmt.Errorf("%s is for an output that ends in .gguf", o.Quantization)
	}
	return fmt.Errorf("%s is for a GGUF input and an output that ends in .gguf; llama.cpp's convert_hf_to_gguf.py makes a GGUF of a transformers model", o.Quantization)
}

func (c *Checkpoint) checkForGGUF(o *Options) error {
	_, isFloat := floatTargets[o.To]
	switch {
	case c.GGUF() == nil:
		return fmt.Errorf("%s: cannot write GGUF from another format, since bufcast maps no architectures and no tokenizers: "+
			"make an F16 or BF16 GGUF with llama.cpp's convert_hf_to_gguf.py, and quantize that", c.name())
	case o.To != 0 && (!isFloat || o.Quantization != ""), o.Quantization != "" && !slices.Contains(ggufQuantizations(), o.Quantization):
		return advice.Misusef("a GGUF output takes one target: f32, f16, bf16 or one of %v", ggufQuantizations())
	case o.Scale != "" || o.Loader != "" || o.All || o.CopyTwins || len(o.Only) > 0 || o.MaxShardSize != 0:
		return fmt.Errorf("a GGUF output is the whole model in one file, with no tensors to select and no scale, loader, twins or shards to choose: %w", advice.OnlyGGUFOptions)
	case o.To == 0 && o.Quantization == "" && len(o.Types) == 0 && (len(c.sources) == 1 || len(o.Keep) > 0):
		return fmt.Errorf("%s: the output would only be a copy: %w", c.name(), advice.ChooseType)
	case !slices.Contains([]codec.Option{codec.Strict, codec.Saturate, codec.NoSaturate}, o.Overflow):
		return fmt.Errorf("the overflow option %v is not one of Strict, Saturate and NoSaturate", o.Overflow)
	}
	return cmp.Or(c.refusal(), checkFrom(c), checkScheme(c))
}

func (c *Checkpoint) planGGUF(out string, o Options) (*Plan, error) {
	if err := c.checkForGGUF(&o); err != nil {
		return nil, err
	}
	h := c.GGUF().Clone()
	for _, s := range c.sources[1:] {
		h.Tensors = append(h.Tensors, s.gguf.Tensors...)
	}
	sh := &shard{source: c.sources[0], name: c.sources[0].name}
	p := &Plan{input: c, out: out, options: o, container: tensor.GGUF, shards: []*shard{sh}, shardNamed: map[string]*shard{sh.name: sh}}
	p.losses.tensors = map[*scheme.Part]bool{}
	chooser, err := newTypeChooser(&p.options, h)
	if err != nil {
		return nil, err
	}
	if sh.steps, err = chooser.retype(h, sh.model); err != nil {
		return nil, err
	}
	if p.notes, err = chooser.conclude(sh.steps); err != nil {
		return nil, fmt.Errorf("%s: %w", c.name(), err)
	}
	chooser.reviseMetadata(h, sh.steps)
	p.gguf = &ggufOutput{header: h, tensors: map[*scheme.Part]*gguf.Tensor{}}
	if p.gguf.start, err = h.Layout(); err != nil {
		return nil, output.Blame(c.name(), err)
	}
	sh.size = int64(len(p.gguf.start))
	for i := range h.Tensors {
		t := &h.Tensors[i]
		p.gguf.tensors[sh.model.Find(t.Name)], sh.size = t, sh.size+t.Size+p.gguf.paddingAfter(t)
	}
	return p, nil
}

func (g *ggufOutput) paddingAfter(t *gguf.Tensor) int64 { return -t.Size & (g.header.Alignment - 1) }

package checkpoint

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/advice"
	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/internal/data"
	"github.com/bufcast/bufcast/tensor/internal/loader"
	"github.com/bufcast/bufcast/tensor/internal/scheme"
)

// choice is how a matrix is quantized, or why it is not.
type choice struct {
	verdict loader.Verdict
	scale   codec.Format   // the type of its scales
	pieces  []*scheme.Part // the views that take the place of a stack which is split
}

func (c *choice) quantizes() bool {
	return c != nil && (c.verdict == loader.Quantize || c.verdict == loader.Split)
}

// chooseMatrices decides what is quantized, but not in the parts of a folder whose
// loaders read no scales.
func (d *decider) chooseMatrices() error {
	someTransformers := slices.ContainsFunc(d.input.models, func(m *model) bool { return m.Config.IsTransformers() })
	for _, m := range d.input.models {
		c := d.changes[m.folder]
		var err error
		switch {
		case m != c.models[0]:
		case !d.input.isFolder:
			d.chooseByName(c)
		case m.Config.IsDiffusers() || someTransformers && !m.Config.IsTransformers():
			c.loaderReadsNoScales = true
		case !m.Config.Exists():
			d.chooseByName(c)
		default:
			err = d.chooseForLoader(c)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// chooseByName is for weights that get no config, and so no loader to go by.
func (d *decider) chooseByName(c *changes) {
	isWanted, quantized := c.config.Quantizable(), &choice{verdict: loader.Quantize, scale: codec.F32}
	for _, m := range c.models {
		for _, p := range m.Parts {
			if scheme.IsMatrix(p) && isWanted(p) {
				d.choices[p] = quantized
			}
		}
	}
}

func (d *decider) chooseForLoader(c *changes) error {
	if err := c.config.CheckQuantize(d.To); err != nil {
		return err
	}
	known, err := d.loaderOf(c.config)
	if err != nil {
		return err
	}
	parts := d.loadedMatrices(c)
	isWanted, tensors := c.config.Quantizable(), make([]loader.Tensor, len(parts))
	for i, p := range parts {
		// A stack is read as one tall matrix, so it must lie in C order.
		isReadable := scheme.IsScalable(p) && (len(p.Shape) == 2 || p.Strides == nil)
		tensors[i] = loader.Tensor{Name: p.Name, Shape: p.Shape, Wanted: isReadable && isWanted(p), Kept: d.keeps(p)}
	}
	modelType := typeOf(c.config, parts)
	request := loader.Request{Layout: loader.Block, BlockSize: data.BlockSize, ComputesInFP8: d.Loader == LoaderFP8, IsBF16: modelType == codec.BF16}
	scale := codec.F32
	if d.Scale != ScaleBlock {
		// compressed-tensors keeps scales in the model's type.
		request.Layout, scale = loader.Compressed, modelType
	}
	if c.exceptions, err = known.Choose(tensors, request); err != nil {
		return fmt.Errorf("%s: %w", c.config.Name, err)
	}
	shared := map[loader.Verdict]*choice{}
	for i, t := range tensors {
		if shared[t.Verdict] == nil {
			shared[t.Verdict] = &choice{verdict: t.Verdict, scale: scale}
		}
		d.choices[parts[i]] = shared[t.Verdict]
		if t.Verdict == loader.Split {
			d.choices[parts[i]] = &choice{t.Verdict, scale, views(parts[i], known.Pieces(t))}
		}
	}
	return nil
}

// loaderOf returns what is known of the loaders that read a folder's config.json.
func (d *decider) loaderOf(config *scheme.Config) (*loader.Model, error) {
	d.loaderApplies = true
	if d.Loader == LoaderCustom {
		return loader.Custom(), nil
	}
	known, err := loader.Find(config.ModelTypes())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", config.Name, err)
	}
	return known, nil
}

// loadedMatrices returns the matrices and stacks that a folder's loader reads, and
// notes the files that it does not.
func (d *decider) loadedMatrices(c *changes) (parts []*scheme.Part) {
	for _, m := range c.models {
		for _, s := range m.bystanders() {
			d.bystanders[s] = true
		}
		for _, s := range m.sources {
			for _, p := range s.parts {
				if rank := len(p.Shape); !d.bystanders[s] && p.Format.IsFloat() && (rank == 2 || rank == 3) {
					parts = append(parts, p)
				}
			}
		}
	}
	return parts
}

// typeOf returns the type that a loader computes in: the config's, or else that
// of the weights.
func typeOf(config *scheme.Config, matrices []*scheme.Part) codec.Format {
	stated := config.Type()
	if len(matrices) > 0 {
		stated = cmp.Or(stated, matrices[0].Format)
	}
	if stated == codec.BF16 || stated == codec.F16 {
		return stated
	}
	return codec.F32
}

// views cuts a stack's data into matrices of equal size.
func views(stack *scheme.Part, names []string) []*scheme.Part {
	count, columns := int64(len(names)), stack.Shape[2]
	shape := tensor.Shape{stack.Shape.Elements() / count / columns, columns}
	pieces := make([]*scheme.Part, count)
	for i, name := range names {
		view := stack.Stored
		view.Name, view.Shape, view.Size = name, shape, stack.Size/count
		view.Offset += int64(i) * view.Size
		pieces[i] = &scheme.Part{Stored: view}
	}
	return pieces
}

// exempt returns what a config must list of a model that is dequantized in part.
func (d *decider) exempt(config *scheme.Config, c *changes) (_ *loader.Exceptions, err error) {
	known := loader.Custom() // transformers reads no config but a folder's config.json
	if config == c.config {
		if known, err = d.loaderOf(config); err != nil {
			return nil, err
		}
	}
	for _, w := range c.keptQuantized {
		if stated := config.Type(); w.IsCompressedTensors() && stated != 0 && stated != d.To && known.Moves(w.Name) {
			return nil, fmt.Errorf("%s: transformers cannot run %q with its scale in a model of %v: convert to %v, or %w",
				config.Name, w.Name, d.To, stated, advice.KeepAllOrNone)
		}
	}
	exceptions, err := known.Exempt(asTensors(c.dequantized), asTensors(c.keptQuantized))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", config.Name, err)
	}
	return exceptions, nil
}

func asTensors(weights []*scheme.Weight) []loader.Tensor {
	tensors := make([]loader.Tensor, len(weights))
	for i, w := range weights {
		tensors[i] = loader.Tensor{Name: w.Name, Shape: w.Values.Shape}
	}
	return tensors
}

// checkLoaderApplies follows the writing of all configs.
func (d *decider) checkLoaderApplies() error {
	switch {
	case d.Loader == "" || d.Loader == LoaderAny:
	case !d.loaderApplies:
		return fmt.Errorf("%s: a loader matters only to a folder with a config.json that is quantized, or dequantized in part: %w",
			d.input.name(), advice.DropLoader)
	case d.Loader == LoaderFP8 && (d.goal != Quantize || d.Scale != ScaleBlock):
		return fmt.Errorf("%s: a loader that computes in FP8 reads more only where there is a scale for each block: %w", d.input.name(), advice.DropLoader)
	}
	return nil
}

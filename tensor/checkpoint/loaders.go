package checkpoint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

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
	target  *scheme.Target
	scale   codec.Format   // the type of its scales, unless the target says
	joint   *joint         // nil unless it has a global scale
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
		if err == nil {
			err = d.shareGlobalScales(m)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// chooseByName is for weights that get no config, and so no loader to go by.
func (d *decider) chooseByName(c *changes) {
	c.target = d.target()
	isWanted, ragged := c.config.Quantizable(), &choice{verdict: loader.Ragged, target: c.target}
	var all []*scheme.Part
	for _, m := range c.models {
		all = append(all, m.Parts...)
	}
	c.modelType = typeOf(c.config, all)
	quantized := &choice{verdict: loader.Quantize, target: c.target, scale: codec.F32}
	for _, p := range all {
		switch plain := asPlain(p); {
		case plain == nil || !scheme.IsMatrix(plain) || !isWanted(plain):
		case plain.Shape[1]%c.target.ColumnStep() != 0:
			d.choices[p] = ragged
		case c.target.Codes.IsInteger() && p.Role == scheme.Plain && p.Format.Bits() == 16:
			// compressed-tensors gives a scale the type of its weight.
			d.choices[p] = &choice{verdict: loader.Quantize, target: c.target, scale: p.Format.LittleEndian()}
		default:
			d.choices[p] = quantized
		}
	}
}

func (d *decider) chooseForLoader(c *changes) (err error) {
	c.target = d.target()
	if c.target.InFolder != "" {
		c.target = scheme.TargetNamed(c.target.InFolder, 0)
	}
	if err := c.config.CheckQuantize(c.target.Codes); err != nil {
		return err
	}
	if err := d.findLoader(c); err != nil {
		return err
	}
	known, parts := c.loader, d.loadedMatrices(c)
	isWanted, tensors := c.config.Quantizable(), make([]loader.Tensor, len(parts))
	for i, p := range parts {
		plain := asPlain(p)
		tensors[i] = loader.Tensor{Name: plain.Name, Shape: plain.Shape, Wanted: scheme.IsScalable(plain) && isWanted(plain), Kept: d.keeps(p)}
	}
	c.modelType = typeOf(c.config, parts)
	if c.target.NeedsBF16() && c.modelType != codec.BF16 && !known.IsCustom() {
		c.modelType, c.retyped = codec.BF16, true
	}
	if c.exceptions, err = known.Choose(tensors, d.request(c)); err != nil {
		return fmt.Errorf("%s: %w", c.config.Name, err)
	}
	scale := codec.F32
	if c.target.IsCompressed() {
		scale = c.modelType // compressed-tensors keeps scales in that
	}
	shared := map[loader.Verdict]*choice{}
	for i, t := range tensors {
		if shared[t.Verdict] == nil {
			shared[t.Verdict] = &choice{verdict: t.Verdict, target: c.target, scale: scale}
		}
		d.choices[parts[i]] = shared[t.Verdict]
		if t.Verdict == loader.Split {
			d.choices[parts[i]] = &choice{verdict: t.Verdict, target: c.target, scale: scale, pieces: views(parts[i], known.Pieces(t))}
		}
	}
	return nil
}

func (d *decider) request(c *changes) loader.Request {
	if !c.target.IsCompressed() {
		return loader.Request{Layout: loader.Block, BlockSize: data.BlockSize, ComputesInFP8: d.Loader == LoaderFP8, Otherwise: d.otherTarget()}
	}
	isPacked := c.target.Word != 0
	return loader.Request{
		Layout: loader.Compressed, ColumnStep: c.target.ColumnStep(), IsPacked: isPacked, Otherwise: d.otherTarget(),
		// transformers makes bfloat16 of experts in float8, whatever the model's type.
		ReadsExperts: !c.target.LosesExperts && (isPacked || c.modelType == codec.BF16),
	}
}

// findLoader looks up what is known of the loaders that read a folder's config.json.
func (d *decider) findLoader(c *changes) (err error) {
	d.loaderApplies = true
	if d.Loader == LoaderCustom {
		c.loader = loader.Custom()
	} else if c.loader, err = loader.Find(c.config.ModelTypes()); err != nil {
		return fmt.Errorf("%s: %w", c.config.Name, err)
	}
	return nil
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
				if plain := asPlain(p); !d.bystanders[s] && plain != nil && plain.Format.IsFloat() && (len(plain.Shape) == 2 || len(plain.Shape) == 3) {
					parts = append(parts, p)
				}
			}
		}
	}
	return parts
}

// typeOf returns the type that a loader computes in: the config's, or else that
// of the first matrix that is not quantized.
func typeOf(config *scheme.Config, parts []*scheme.Part) codec.Format {
	stated := config.Type()
	for _, p := range parts {
		if stated == 0 && p.Role == scheme.Plain && p.Format.IsFloat() && len(p.Shape) >= 2 {
			stated = p.Format.LittleEndian()
		}
	}
	stated = cmp.Or(stated, dequantizedFormat)
	if stated == codec.BF16 || stated == codec.F16 {
		return stated
	}
	return codec.F32
}

// views cuts a stack into matrices of equal size.
func views(stack *scheme.Part, names []string) []*scheme.Part {
	whole := valuesOf(stack)
	count, columns := int64(len(names)), whole.Shape[2]
	shape := tensor.Shape{whole.Shape.Elements() / count / columns, columns}
	pieces := make([]*scheme.Part, count)
	for i, name := range names {
		view := &scheme.Part{Stored: stack.Stored, Role: stack.Role}
		if stack.Role == scheme.Quantized {
			view.Weight = &scheme.Weight{Name: name, Scheme: stack.Weight.Scheme, Values: whole}
			view.Weight.Values.Shape, view.Weight.Values.First = shape, whole.First+int64(i)*shape.Elements()
		} else {
			view.Name, view.Shape, view.Size = name, shape, stack.Size/count
			view.Offset += int64(i) * view.Size
		}
		pieces[i] = view
	}
	return pieces
}

// exempt returns what a config must list of a model that is dequantized in part.
func (d *decider) exempt(config *scheme.Config, c *changes) (*loader.Exceptions, error) {
	known := loader.Custom() // transformers reads no config but a folder's config.json
	if config == c.config {
		if err := d.findLoader(c); err != nil {
			return nil, err
		}
		known = c.loader
	}
	for _, w := range c.keptQuantized {
		if w.NeedsBF16() && d.To != codec.BF16 && !known.IsCustom() {
			return nil, fmt.Errorf("%s: transformers makes bf16 of %q, and cannot run that in a model of %v: convert to bf16, or %w",
				config.Name, w.Name, d.To, advice.KeepAllOrNone)
		}
		if stated := config.Type(); w.IsCompressedTensors() && stated != 0 && stated != d.To && known.Moves(w.Name) {
			return nil, fmt.Errorf("%s: transformers cannot run %q with its scale in a model of %v: convert to %v, or %w",
				config.Name, w.Name, d.To, stated, advice.KeepAllOrNone)
		}
	}
	isPacked := slices.ContainsFunc(c.keptQuantized, func(w *scheme.Weight) bool { return w.Values.Data.Name == w.Name+"_packed" })
	exceptions, err := known.Exempt(asTensors(c.dequantized), asTensors(c.keptQuantized), isPacked)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", config.Name, err)
	}
	return exceptions, nil
}

// noteCopied remembers a weight that does not have the model's type. Routers do not
// count: a model that saves them wider also computes them so.
func (c *changes) noteCopied(p *scheme.Part, modelType codec.Format) {
	isWeight := p.Role == scheme.Plain && p.Format.IsFloat() && len(p.Shape) >= 2 && strings.HasSuffix(p.Name, ".weight")
	if isWeight && p.Format.LittleEndian() != modelType && !scheme.IsRouter(p.Name) {
		c.ofOtherTypes = append(c.ofOtherTypes, p)
	}
}

// checkTypesAgree refuses a quantized model in which transformers would multiply matrices of two types.
func (d *decider) checkTypesAgree(c *changes) error {
	for _, p := range c.ofOtherTypes {
		if c.loader.KeepsType(p.Name) {
			return p.Errorf("it is %v in a model of %v, and transformers cannot run that once the model is quantized: %w",
				p.Format, cmp.Or(c.modelType, d.To), advice.OneType)
		}
	}
	return nil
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

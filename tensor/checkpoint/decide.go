package checkpoint

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/advice"
	"github.com/bufcast/bufcast/tensor/internal/loader"
	"github.com/bufcast/bufcast/tensor/internal/scheme"
)

// decider chooses each tensor's action.
type decider struct {
	*Options
	input *Checkpoint
	goal  Action      // Copy, Cast, Dequantize, Quantize or Relabel
	globs []*nameGlob // of Keep

	kept       map[*model][]string      // quantized weights that stay so
	choices    map[*scheme.Part]*choice // of the matrices that might be quantized
	changes    map[string]*changes      // by folder
	bystanders map[*source]bool         // files that their model's loader does not read
	narrow     map[string]bool          // by network

	loaderApplies bool // some config is written for a loader
	rounds        bool // some tensor is cast or dequantized beside those that are quantized
}

// changes is what the files beside a model must be told.
type changes struct {
	config                         *scheme.Config
	models                         []*model
	loader                         *loader.Model // once config is to be written for it
	retyped, someStayWide          bool
	quantized, loaderReadsNoScales bool
	dequantized, keptQuantized     []*scheme.Weight
	ofOtherTypes                   []*scheme.Part // weights that are copied, and not of the model's type

	// These are set for quantizing.
	target     *scheme.Target
	exceptions *loader.Exceptions // to what is quantized
	modelType  codec.Format       // that a loader computes in
}

func newDecider(c *Checkpoint, o *Options) (*decider, error) {
	globs, err := o.keepGlobs()
	if err != nil {
		return nil, err
	}
	d := &decider{
		Options: o, input: c, globs: globs,
		kept: map[*model][]string{}, choices: map[*scheme.Part]*choice{}, changes: map[string]*changes{},
		bystanders: map[*source]bool{}, narrow: narrowNetworks(c),
	}
	var quantized *scheme.Part
	for _, m := range c.models {
		if d.changes[m.folder] == nil {
			d.changes[m.folder] = &changes{config: m.Config}
		}
		d.changes[m.folder].models = append(d.changes[m.folder].models, m)
		for _, p := range m.Parts {
			if !c.isFolder {
				d.matches(p.Name) // a glob may be meant for a fellow shard
			}
			if p.Role == scheme.Quantized || p.Role == scheme.Marker && quantized == nil {
				quantized = p
			}
			if p.Role == scheme.Quantized && d.keeps(p) && !o.quantizes() {
				changed := d.changes[m.folder]
				d.kept[m], changed.keptQuantized = append(d.kept[m], p.Name), append(changed.keptQuantized, p.Weight)
			}
		}
	}
	if err := cmp.Or(d.chooseGoal(quantized), d.checkOptionsApply()); err != nil {
		return nil, fmt.Errorf("%s: %w", c.name(), err)
	}
	if d.goal == Quantize {
		return d, d.chooseMatrices()
	}
	return d, nil
}

// chooseGoal takes one of the input's quantized tensors, or nil.
func (d *decider) chooseGoal(quantized *scheme.Part) error {
	switch to := d.To.LittleEndian(); {
	case d.quantizes():
		d.goal = Quantize
	case to == 0:
		d.goal = Copy
	case quantized == nil && scheme.IsFloat8(to) && d.Scale == "":
		return fmt.Errorf("a float8 target needs a way to scale: %w", advice.ChooseScale)
	case quantized == nil:
		d.goal = Cast
	case to == codec.F32, to == codec.F16, to == codec.BF16:
		d.goal = Dequantize
	case to == codec.E4M3FNUZ:
		d.goal = Relabel
	default:
		name, wayOut := "ComfyUI FP8", advice.DequantizeFirst
		if quantized.Weight != nil {
			name = quantized.Weight.Scheme
		}
		if quantized.Weight != nil && quantized.Format == codec.E4M3FN {
			wayOut = advice.DequantizeOrRelabel
		}
		return fmt.Errorf("the weights are already quantized (%s): %w", name, wayOut)
	}
	return nil
}

// checkOptionsApply refuses an option that could do nothing towards the goal.
func (d *decider) checkOptionsApply() error {
	switch {
	case d.All && (d.goal == Quantize || d.goal == Relabel):
		return fmt.Errorf("this conversion casts no tensors, wide or not: %w", advice.DropAll)
	case d.CopyTwins && !d.input.isFolder:
		return fmt.Errorf("only a folder has twins of its weights: %w", advice.DropTwins)
	}
	return nil
}

func (d *decider) matches(name string) bool { return firstMatch(d.globs, name) >= 0 }

// keeps holds for a quantized weight under either of its names, and then for its scales.
func (d *decider) keeps(p *scheme.Part) bool {
	if p.Weight == nil {
		return d.matches(p.Name)
	}
	return d.matches(p.Weight.Name) || d.matches(p.Weight.Values.Data.Name)
}

func (d *decider) decide(s *source, p *scheme.Part) (_ step, err error) {
	m, named, kept := s.model, d.matches(p.Name), d.keeps(p)
	var action Action
	keptWide := false
	switch {
	case d.bystanders[s], d.goal == Copy:
		return step{Part: p, action: Copy}, nil
	case named && !kept && p.Role == scheme.WeightScale:
		return step{}, p.Errorf("this scale would be kept, but not its weight %q: %w", p.Weight.Name, advice.KeepBoth)
	case d.goal == Quantize:
		return d.decideToQuantize(s, p), nil
	case named || kept:
		action = Copy
	case d.goal == Relabel:
		action, err = relabel(m, p)
	default:
		action = d.cast(m, p)
		if action == Cast && d.staysWide(s, p) {
			action, keptWide = Copy, true
		}
	}
	c := d.changes[m.folder]
	c.someStayWide = c.someStayWide || keptWide
	if action == Copy && d.goal == Dequantize {
		c.noteCopied(p, d.To)
	}
	switch {
	case action == Dequantize:
		c.retyped, c.dequantized = true, append(c.dequantized, p.Weight)
	case action == Cast, p.Format == d.To:
		c.retyped = true
	}
	return step{Part: p, action: action, keptWide: keptWide}, err
}

func (d *decider) cast(m *model, p *scheme.Part) Action {
	format := p.Format.LittleEndian()
	switch {
	case p.Role == scheme.Quantized:
		return Dequantize
	case p.Role != scheme.Plain && p.Weight == nil && len(d.kept[m]) > 0:
		return Copy
	case p.Role != scheme.Plain:
		return Drop
	case !format.IsFloat(), format == codec.E2M1, format == codec.E8M0, p.Format == d.To && format == d.To:
		return Copy
	}
	return Cast
}

func relabel(m *model, p *scheme.Part) (Action, error) {
	switch {
	case p.Weight != nil && p.Weight.Values.Format == codec.E4M3FNUZ:
		return "", p.Errorf("it is e4m3fnuz already: use the model as it is, or convert it to f32, f16 or bf16")
	case p.Role == scheme.Quantized && m.HasComfyLayers(), p.Weight != nil && p.Weight.Values.Data.Format != codec.E4M3FN:
		return "", p.Errorf("%s weights of %s have no lossless form in e4m3fnuz: convert to bf16 first", p.Weight.Scheme, p.Weight.Values.Data.Type())
	case p.Role == scheme.Quantized, p.Role == scheme.Marker && p.Format == codec.E4M3FN:
		return Relabel, nil
	case p.Role == scheme.WeightScale, p.Role == scheme.ActivationScale && p.Format.Size() > 0:
		return Double, nil
	}
	return Copy, nil
}

// conclude returns the notes on all decisions, or why they come to nothing.
func (d *decider) conclude() (notes []string, err error) {
	for _, g := range d.globs {
		switch {
		case g.used:
		case d.input.models[0].Missing != "": // the tensor may be there
			notes = append(notes, fmt.Sprintf("the glob %q matches no tensor's whole name in the shards that are here", g.text))
		default:
			return nil, fmt.Errorf("%s: the glob %q matches no tensor's whole name: %w", d.input.name(), g.text, advice.CorrectKeep)
		}
	}
	if slices.ContainsFunc(d.input.models, func(m *model) bool {
		return slices.ContainsFunc(d.changes[m.folder].dequantized, (*scheme.Weight).IsMLX)
	}) {
		notes = append(notes, "the tensors keep MLX's names and order of axes, which for fused experts and convolutions are not those of transformers")
	}
	if d.goal != Quantize {
		return notes, nil
	}
	// One shard may well hold only embeddings.
	useful := !d.input.isFolder && (len(d.input.models[0].sources) > 1 || d.input.models[0].Missing != "")
	const unquantized = "%s is not quantized, because its loader reads no scales"
	for _, m := range d.input.models {
		c := d.changes[m.folder]
		useful = useful || c.quantized
		if c.loaderReadsNoScales {
			name := m.folder
			if name == "." { // its sub-folders may well be
				name = m.sources[0].name
			}
			notes = append(notes, fmt.Sprintf(unquantized, d.input.display(name)))
		}
	}
	for _, s := range d.input.sources {
		if d.bystanders[s] {
			notes = append(notes, fmt.Sprintf(unquantized, s.display))
		}
	}
	if !useful {
		return nil, fmt.Errorf("%s: nothing to quantize, since %w", d.input.name(), d.whyNothing())
	}
	more, err := d.concludeQuantizing()
	return slices.Compact(append(notes, more...)), err
}

func (d *decider) whyNothing() error {
	for _, m := range d.input.models {
		for _, p := range m.Parts {
			switch chosen := d.choices[p]; {
			case chosen.reason() == "" || d.keeps(p):
			case chosen.verdict == loader.Unknown:
				return fmt.Errorf("each matrix is left out, %q because %s: %w", p.Name, chosen.reason(), advice.OwnLoader)
			default:
				return fmt.Errorf("each matrix is left out, %q because %s: %w", p.Name, chosen.reason(), d.otherTarget())
			}
		}
	}
	if slices.ContainsFunc(d.globs, func(g *nameGlob) bool { return g.used }) {
		return fmt.Errorf("each matrix is kept, or is of a kind that gets no scales: %w", advice.CorrectKeep)
	}
	const layers = "scales are for the 2-D tensors named *.weight of linear layers, outside Diffusers components"
	if d.Quantization != "" {
		return errors.New(layers)
	}
	return fmt.Errorf("%s: %w", layers, advice.PlainCast)
}

package checkpoint

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sync"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/advice"
	"github.com/bufcast/bufcast/internal/output"
	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/internal/fault"
	"github.com/bufcast/bufcast/tensor/internal/scheme"
)

// Action is what happens to a tensor.
type Action string

// The actions.
const (
	Copy       Action = "copy"       // its values stay
	Cast       Action = "cast"       // its elements are rounded to another type
	Dequantize Action = "dequantize" // its scales are applied
	Quantize   Action = "quantize"   // it becomes codes and their scales
	Relabel    Action = "relabel"    // e4m3fn becomes e4m3fnuz, of half the value
	Double     Action = "double"     // a scale makes up for Relabel
	Drop       Action = "drop"       // a scale or marker is no longer needed
)

// Plan is a conversion that [Checkpoint.Plan] decided. The same files and options
// give the same plan and the same bytes on every machine. It is safe for
// concurrent use while its Checkpoint is open.
type Plan struct {
	input     *Checkpoint
	out       string
	options   Options
	container tensor.Kind
	isFolder  bool // the output
	shards    []*shard
	indexes   []*index // of the output
	files     []companion
	skipped   []Skipped
	notes     []string
	gguf      *ggufOutput // nil for another output

	shardNamed map[string]*shard
	// losses holds the tensors that writing has rounded to zeros.
	losses struct {
		sync.Mutex
		tensors map[*scheme.Part]bool
	}
}

// shard is an output file of tensors.
type shard struct {
	*source  // the first of those that it is made from
	name     string
	steps    []step
	metadata map[string]string
	size     int64
	// isRegrouped marks one whose tensors are not just those of its source.
	isRegrouped bool
}

type step struct {
	*scheme.Part
	action   Action
	keptWide bool
	to       codec.Format // of a Cast or Dequantize, if not Options.To
	choice   *choice      // nil unless the tensor might have been quantized
}

// Plan decides how to convert c to the path out, and writes nothing. If out ends in
// .gguf, it is a GGUF file, which only a GGUF model becomes. If it ends in
// .safetensors, .npy or .npz, it is such a file, into which a folder is merged. Under
// any other name, a folder becomes a folder, and a file becomes safetensors, or a
// folder of shards if Options.MaxShardSize is set.
func (c *Checkpoint) Plan(out string, o Options) (*Plan, error) {
	o.Overflow = cmp.Or(o.Overflow, codec.Strict)
	if c.writesGGUF(out, &o) {
		return c.planGGUF(out, o)
	}
	container, err := containerFor(out)
	if err := cmp.Or(err, c.checkNotForGGUF(&o)); err != nil {
		return nil, advice.Misuse(err)
	}
	p := &Plan{input: c, out: out, options: o, container: container, skipped: slices.Clone(c.skipped), shardNamed: map[string]*shard{}}
	p.isFolder = !namesFile(out) && (c.isFolder || o.MaxShardSize != 0)
	selected, err := c.selectOnly(o.Only)
	if err := cmp.Or(advice.Misuse(p.checkOptions()), err, c.refusalAmong(p.needsMeaning(selected)), checkFrom(c), checkScheme(c)); err != nil {
		return nil, err
	}
	p.losses.tensors = map[*scheme.Part]bool{}
	d, err := newDecider(c, &o)
	if err != nil {
		return nil, err
	}
	for _, s := range c.sources {
		if err := p.addShard(s, d); err != nil {
			return nil, err
		}
	}
	if p.notes, err = d.conclude(); err != nil {
		return nil, err
	}
	if err := p.leaveOutUnselected(selected, d); err != nil {
		return nil, err
	}
	p.notes = slices.Concat(p.notes, p.notesOnLeftOut(), p.notesOnPickles(), p.notesOnGGUF())
	if err := p.arrange(d); err != nil {
		return nil, err
	}
	if err := p.layOutShards(); err != nil {
		return nil, err
	}
	if container != tensor.Safetensors && len(p.shards[0].metadata) > 0 {
		p.notes = append(p.notes, fmt.Sprintf("%s has no place for the metadata, which is left out", container))
	}
	if err := p.addCompanions(d); err != nil {
		return nil, err
	}
	if err := cmp.Or(d.checkLoaderApplies(), p.checkNames()); err != nil {
		return nil, err
	}
	return p, nil
}

// refusal returns the first reason why c's values cannot be known.
func (c *Checkpoint) refusal() error {
	return c.refusalAmong(func(*source, *scheme.Part) bool { return true })
}

// needsMeaning returns the test for the tensors that the plan must understand. A model
// that is copied whole, with its config, keeps its meaning whatever that is.
func (p *Plan) needsMeaning(selected selection) func(*source, *scheme.Part) bool {
	copiesAll := p.options.keepsTypes() && selected == nil && !p.merges()
	return func(s *source, part *scheme.Part) bool {
		hasType := part.Format != 0 || s.kind == tensor.Safetensors
		return selected.has(part) && (!copiesAll || !hasType)
	}
}

func (c *Checkpoint) refusalAmong(matters func(*source, *scheme.Part) bool) error {
	if c.incomplete != nil {
		return c.incomplete
	}
	for _, s := range c.sources {
		if c.isFolder && s.model.Config.Unreadable != nil {
			return s.model.Config.Unreadable
		}
		for _, p := range s.parts {
			if p.Refusal != nil && matters(s, p) {
				return refusalOf(p)
			}
		}
	}
	return nil
}

// refusalOf takes a tensor that is refused for no fault of its file to be unsupported.
func refusalOf(p *scheme.Part) error { return fault.Default(errors.ErrUnsupported, p.Refusal) }

func (p *Plan) addShard(s *source, d *decider) (err error) {
	sh := &shard{source: s, name: s.name, steps: make([]step, len(s.parts)), metadata: s.metadata}
	if s.kind == tensor.PyTorch && p.container == tensor.Safetensors {
		sh.metadata = map[string]string{"format": "pt"} // loaders ask for it
	}
	if s.gguf != nil {
		sh.metadata = s.portableMetadata()
	}
	for i, part := range s.parts {
		if sh.steps[i], err = d.decide(s, part); err != nil {
			return err
		}
	}
	p.shards = append(p.shards, sh)
	return nil
}

// reviseShard follows all decisions, since a shard's metadata may speak of the
// whole model.
func (p *Plan) reviseShard(sh *shard, d *decider) error {
	keys, err := p.reviseMetadata(sh, d)
	if c := d.changes[sh.model.folder]; c.quantized {
		sh.metadata = c.target.Describe(sh.metadata)
	}
	for _, key := range keys {
		if note := fmt.Sprintf("the metadata %q is left out, since it would no longer be true", key); sh.metadata[key] == "" && !slices.Contains(p.notes, note) {
			p.notes = append(p.notes, note)
		}
	}
	return output.Blame(sh.display, err)
}

func (p *Plan) layOutShards() error {
	for _, sh := range p.shards {
		l, err := p.layOut(sh)
		if err != nil {
			return output.Blame(sh.display, err)
		}
		sh.size, p.shardNamed[sh.name] = l.size, sh
	}
	return nil
}

// Step is what happens to one tensor of the input.
type Step struct {
	File   string   `json:"file"` // one of Plan.Shards
	Action Action   `json:"action"`
	Input  Tensor   `json:"input"`
	Output []Tensor `json:"output"` // none if dropped; weights and their scales if quantized
	// KeptWide marks a copy that Options.All would cast.
	KeptWide bool `json:"kept_wide,omitempty"`
	// Reason says why a matrix that is worth quantizing is copied instead.
	Reason string `json:"reason,omitempty"`
}

// Steps yields a step for each tensor that Options.Only does not leave out, by file.
func (p *Plan) Steps() iter.Seq[Step] {
	return func(yield func(Step) bool) {
		for _, sh := range p.shards {
			for _, s := range sh.steps {
				if !yield(Step{sh.name, s.action, describe(s.Part), p.outputOf(s), s.keptWide, s.choice.reason()}) {
					return
				}
			}
		}
	}
}

func (p *Plan) outputOf(s step) []Tensor {
	if p.gguf != nil {
		return p.gguf.outputOf(s)
	}
	output := []Tensor{}
	for _, r := range p.results(s) {
		output = append(output, Tensor{Name: r.name, Type: r.typeName(), Shape: slices.Clone(r.shape), Size: r.size()})
	}
	return output
}

// Shards returns the names of the files of tensors, for [Plan.WriteShard]. They
// are those in the output folder, and the input's unless it has PyTorch files or is cut anew.
func (p *Plan) Shards() []string {
	names := make([]string, len(p.shards))
	for i, sh := range p.shards {
		names[i] = sh.name
	}
	return names
}

// OtherFiles returns the names of the files that [Plan.Finish] writes.
func (p *Plan) OtherFiles() []string {
	names := make([]string, len(p.files))
	for i, file := range p.files {
		names[i] = file.name
	}
	return names
}

// Skipped returns what the output folder leaves out.
func (p *Plan) Skipped() []Skipped { return slices.Clone(p.skipped) }

// Notes returns what a user should be told, such as which metadata is removed. After
// writing, it also names each tensor whose values all became zeros.
func (p *Plan) Notes() []string {
	p.losses.Lock()
	defer p.losses.Unlock()
	var zeroed []string
	for part := range p.losses.tensors {
		zeroed = append(zeroed, fmt.Sprintf("%s: all values of tensor %q became zeros", part.File.Name, part.Name))
	}
	slices.Sort(zeroed)
	return slices.Concat(p.notes, zeroed)
}

// Size returns the bytes in the whole output. For an npz archive past 4 GiB it
// is a few dozen bytes short for each array.
func (p *Plan) Size() int64 {
	size := p.companionSize()
	for _, sh := range p.shards {
		size += sh.size
	}
	return size
}

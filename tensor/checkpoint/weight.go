package checkpoint

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/internal/fault"
	"github.com/bufcast/bufcast/tensor/internal/scheme"
)

// Weight is a tensor as the model means it, or a slice of one. It holds no values:
// [Load] and [Read] fetch them while the Checkpoint is open.
type Weight struct {
	input  *Checkpoint
	name   string
	part   *scheme.Part
	source *source
	cuts   []cut
	err    error // from a bad argument to Slice
}

// located is a tensor and the file that holds it.
type located struct {
	*scheme.Part
	source *source
}

type cut struct {
	axis     int
	from, to int64
}

// eachNamed visits all tensors but markers and the scales of weights, under their
// names once dequantized.
func (c *Checkpoint) eachNamed(visit func(name string, found located)) {
	isVariant := func(m *model) bool { return parseWeightsName(m.sources[0].name).variant != "" }
	mainModel := map[string]*model{}
	for _, m := range c.models {
		if main := mainModel[m.folder]; main == nil || isVariant(main) && !isVariant(m) {
			mainModel[m.folder] = m
		}
	}
	for _, s := range c.sources {
		prefix := s.model.folder
		if s.model != mainModel[prefix] { // it repeats the names
			prefix, _ = series(safetensorsName(s.model.sources[0].name))
		}
		prefix = strings.TrimPrefix(prefix+"/", "./")
		for _, p := range s.parts {
			switch p.Role {
			case scheme.Plain, scheme.ActivationScale:
				visit(prefix+p.Name, located{p, s})
			case scheme.Quantized:
				visit(prefix+p.Weight.Name, located{p, s})
			}
		}
	}
}

// named is built on first use, since a conversion does not need it.
func (c *Checkpoint) named() map[string]located {
	c.naming.Do(func() {
		c.byName = map[string]located{}
		c.eachNamed(func(name string, found located) { c.byName[name] = found })
	})
	return c.byName
}

// Weights yields the weights by name. Their scales are applied, and so are not
// listed. A name starts with the sub-folder, if the weight is in one, and with
// the file if that is a variant of another, such as model.fp16.safetensors.
func (c *Checkpoint) Weights() iter.Seq[Weight] {
	return func(yield func(Weight) bool) {
		all := c.named()
		for _, name := range slices.Sorted(maps.Keys(all)) {
			if all[name].Role != scheme.ActivationScale && !yield(Weight{input: c, name: name, part: all[name].Part, source: all[name].source}) {
				return
			}
		}
	}
}

// Weight returns one of [Checkpoint.Weights], or the scale of an activation. If there
// is none of that name, the error wraps [fs.ErrNotExist].
func (c *Checkpoint) Weight(name string) (Weight, error) {
	found, ok := c.named()[name]
	if !ok {
		return Weight{}, c.errNoWeight(name)
	}
	w := Weight{input: c, name: name, part: found.Part, source: found.source}
	return w, w.check()
}

type noWeightError struct{ message string }

func (e *noWeightError) Error() string { return e.message }
func (e *noWeightError) Unwrap() error { return fs.ErrNotExist }

func (c *Checkpoint) errNoWeight(name string) error {
	if c.incomplete != nil {
		return c.incomplete
	}
	hint := ""
	for _, m := range c.models {
		if refused := m.RefusedAs(strings.TrimPrefix(name, m.folder+"/")); refused != nil {
			return refusalOf(refused)
		}
		switch p := m.Find(name); {
		case p != nil && p.Weight != nil && p.Weight.Name != name:
			hint = fmt.Sprintf(": it is a part of the weight %q", p.Weight.Name)
		case p != nil && m.folder != ".":
			hint = fmt.Sprintf(": its name starts with its folder, as in %q", m.folder+"/"+name)
		case p != nil && !c.isFolder:
			hint = ": it is in another shard, so open the model's folder"
		}
	}
	return &noWeightError{fmt.Sprintf("%s: has no weight %q%s", c.name(), name, hint)}
}

// Name returns the weight's name.
func (w Weight) Name() string { return w.name }

// Shape returns the shape of the weight's values, or of the slice.
func (w Weight) Shape() tensor.Shape {
	if w.part == nil {
		return nil
	}
	shape := slices.Clone(w.part.Shape)
	if w.part.Role == scheme.Quantized {
		shape = slices.Clone(w.part.Weight.Values.Shape)
	}
	for _, c := range w.cuts {
		shape[c.axis] = c.to - c.from
	}
	return shape
}

// Stored describes the whole tensor that holds the weight, with its scheme if it is
// quantized and with the reason if it cannot be loaded.
func (w Weight) Stored() Tensor {
	if w.part == nil {
		return Tensor{}
	}
	return describe(w.part)
}

// Format returns the format of the stored elements, which for a quantized weight are
// its codes. It is zero if package codec has none.
func (w Weight) Format() codec.Format {
	switch {
	case w.part == nil, valuesOf(w.part).Blocks.Format != 0:
		return 0
	case w.part.Role == scheme.Quantized:
		return w.part.Weight.Values.Format
	}
	return w.part.Format
}

// Slice returns the indexes from to to-1 of an axis. Loading it reads only what it
// needs. A bad argument is an error on use.
func (w Weight) Slice(axis int, from, to int64) Weight {
	switch shape := w.Shape(); {
	case w.err != nil || w.part == nil:
	case axis < 0 || axis >= len(shape):
		w.err = w.misused(fmt.Errorf("cannot slice the shape %v: it has no axis %d", shape, axis))
	case from < 0 || to < from || to > shape[axis]:
		w.err = w.misused(fmt.Errorf("cannot slice axis %d of the shape %v from %d to %d", axis, shape, from, to))
	default:
		w.cuts = append(slices.Clip(w.cuts), cut{axis, from, to})
	}
	return w
}

// misused names the weight as the caller knows it. A packed one is stored under another name.
func (w Weight) misused(err error) error {
	return fmt.Errorf("%s: tensor %q: %w", w.part.File.Name, w.name, err)
}

// check returns the reason why the weight's values cannot be known, if any.
func (w Weight) check() error {
	switch {
	case w.part == nil:
		return errors.New("the Weight is of no checkpoint: get it from Checkpoint.Weight")
	case w.err != nil:
		return w.err
	}
	if doubtful := w.source.model.Doubt(w.part); doubtful != nil {
		return refusalOf(doubtful)
	}
	if isOpaque(w.part) {
		return w.part.Errorf("%w", fault.Unsupported("its type %s holds no numbers that bufcast reads", w.part.Type()))
	}
	return nil
}

package checkpoint

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/codec/block"
	"github.com/bufcast/bufcast/internal/advice"
	"github.com/bufcast/bufcast/internal/words"
	"github.com/bufcast/bufcast/tensor/gguf"
	"github.com/bufcast/bufcast/tensor/internal/mix"
	"github.com/bufcast/bufcast/tensor/internal/scheme"
)

// typeChooser chooses the type of each tensor of a GGUF output.
type typeChooser struct {
	*Options
	mix             *mix.Mix // nil unless the target is one
	model           *mix.Model
	keep, overrides []*nameGlob
	fellBack        []string
}

func newTypeChooser(o *Options, h *gguf.Header) (_ *typeChooser, err error) {
	c := &typeChooser{Options: o, model: mix.Describe(h)}
	if i := slices.Index(ggufQuantizations(), o.Quantization); i >= 0 {
		c.mix = &mix.All[i]
	}
	if c.keep, err = o.keepGlobs(); err != nil {
		return nil, err
	}
	for _, override := range o.Types {
		g, err := compileGlob(override.Glob, advice.CorrectTypes)
		if err != nil {
			return nil, err
		}
		format, _ := override.Type.Format()
		_, isFloat := floatTargets[format]
		if blocks, _ := override.Type.Blocks(); !isFloat && !blocks.CanEncode() {
			return nil, fmt.Errorf("bufcast converts to F32, F16, BF16 and %v, not to %v: %w", encodable(), override.Type, advice.CorrectTypes)
		}
		c.overrides = append(c.overrides, g)
	}
	return c, nil
}

func encodable() []block.Format {
	return slices.DeleteFunc(block.Formats(), func(f block.Format) bool { return !f.CanEncode() })
}

// retype changes the header's tensors to those of the output, and returns a step for each of the input's.
func (c *typeChooser) retype(h *gguf.Header, m *model) (steps []step, err error) {
	decoded := map[*scheme.Weight]bool{}
	for i := range h.Tensors {
		t, p := &h.Tensors[i], m.Find(h.Tensors[i].Name)
		chosen, err := c.choose(*t)
		if err != nil {
			return nil, p.Errorf("%w", err)
		}
		_, wasBlocks := t.Type.Blocks()
		_, isBlocks := chosen.Blocks()
		s := step{Part: p, action: Cast}
		switch {
		case chosen == t.Type:
			s.action = Copy
		case wasBlocks && isBlocks:
			return nil, p.Errorf("it is already quantized (%v), and %v would add its error to that: %w", t.Type, chosen, advice.StartFromFloats)
		case wasBlocks:
			s.action, decoded[p.Weight] = Dequantize, true
		case isBlocks:
			s.action = Quantize
		}
		t.Type, steps = chosen, append(steps, s)
	}
	// A weight that is decoded has its second scale applied.
	isApplied := func(p *scheme.Part) bool { return p.Role != scheme.Quantized && decoded[p.Weight] }
	for i := range steps {
		if isApplied(steps[i].Part) {
			steps[i].action = Drop
		}
	}
	h.Tensors = slices.DeleteFunc(h.Tensors, func(t gguf.Tensor) bool { return isApplied(m.Find(t.Name)) })
	return steps, nil
}

func (c *typeChooser) choose(t gguf.Tensor) (gguf.Type, error) {
	_, isBlocks := t.Type.Blocks()
	switch isKept := firstMatch(c.keep, t.Name) >= 0; {
	case !isKept && !mix.Takes(t) && isBlocks && c.To != 0:
		return floatTargets[codec.F32].tensors, nil // as llama.cpp has such tensors
	case isKept || !mix.Takes(t):
		return t.Type, nil
	}
	if i := firstMatch(c.overrides, t.Name); i >= 0 {
		chosen, row := c.Types[i].Type, t.Shape[len(t.Shape)-1]
		if blocks, ok := chosen.Blocks(); ok && row%int64(blocks.Elements()) != 0 {
			return 0, fmt.Errorf("its rows of %d do not fill %v blocks of %d: %w", row, chosen, blocks.Elements(), advice.CorrectTypes)
		}
		return chosen, nil
	}
	switch {
	case c.To != 0:
		return floatTargets[c.To].tensors, nil
	case c.mix == nil:
		return t.Type, nil
	}
	chosen, fellBack := c.mix.Choose(c.model, t)
	if fellBack {
		c.fellBack = append(c.fellBack, fmt.Sprintf("%s (%v)", t.Name, chosen))
	}
	return chosen, nil
}

func isQuantizing(s step) bool { return s.action == Quantize }

// conclude returns the notes on all choices, or why they come to nothing.
func (c *typeChooser) conclude(steps []step) (notes []string, err error) {
	isUnused := func(g *nameGlob) bool { return !g.used }
	if i := slices.IndexFunc(c.keep, isUnused); i >= 0 {
		return nil, fmt.Errorf("the glob %q matches no tensor's whole name: %w", c.keep[i].text, advice.CorrectKeep)
	}
	if i := slices.IndexFunc(c.overrides, isUnused); i >= 0 {
		return nil, fmt.Errorf("the glob %q matches no matrix's whole name, or only those that are kept or never quantized: %w", c.overrides[i].text, advice.CorrectTypes)
	}
	if c.mix != nil && !slices.ContainsFunc(steps, isQuantizing) {
		return nil, errors.New("nothing to quantize, since each matrix is already quantized, kept, or has rows that fill no block of 32")
	}
	if len(c.fellBack) > 0 {
		notes = append(notes, fmt.Sprintf("%s with rows that do not fill whole blocks took more bits: %s", words.Count(len(c.fellBack), "tensor"), someOf(c.fellBack)))
	}
	return notes, nil
}

func (c *typeChooser) reviseMetadata(h *gguf.Header, steps []step) {
	const fileType, quantizationVersion = "general.file_type", 2
	hasTarget := c.mix != nil || c.To != 0
	for _, pair := range slices.Clone(h.Metadata) {
		// llama-quantize notes its importance matrix under "quantize.".
		if strings.HasPrefix(pair.Key, "split.") || hasTarget && strings.HasPrefix(pair.Key, "quantize.") {
			h.Delete(pair.Key)
		}
	}
	if slices.ContainsFunc(steps, isQuantizing) {
		gguf.Set(h, "general.quantization_version", uint32(quantizationVersion))
	}
	if c.mix != nil {
		gguf.Set(h, fileType, c.mix.FileType)
	} else if c.To != 0 {
		gguf.Set(h, fileType, floatTargets[c.To].file)
	}
}

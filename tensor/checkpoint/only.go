package checkpoint

import (
	"fmt"
	"slices"

	"github.com/bufcast/bufcast/internal/advice"
	"github.com/bufcast/bufcast/tensor/internal/scheme"
)

// selection is the tensors that Options.Only picks, with all that they need. A nil
// selection has every tensor.
type selection map[*scheme.Part]bool

func (s selection) has(p *scheme.Part) bool { return s == nil || s[p] }

func (c *Checkpoint) selectOnly(patterns []string) (selection, error) {
	if len(patterns) == 0 {
		return nil, nil
	}
	selected, weights := selection{}, map[*scheme.Weight]bool{}
	for _, pattern := range patterns {
		matched, err := c.match(pattern)
		if err != nil {
			return nil, err
		}
		for _, p := range matched {
			selected[p] = true
			if p.Role == scheme.Quantized {
				weights[p.Weight] = true
			}
		}
	}
	for _, m := range c.models {
		someQuantized := slices.ContainsFunc(m.Parts, func(p *scheme.Part) bool { return weights[p.Weight] })
		for _, p := range m.Parts {
			switch {
			case weights[p.Weight], p.Role == scheme.Marker && p.Weight == nil && someQuantized:
				selected[p] = true
			case selected[p] && p.Role == scheme.WeightScale:
				return nil, p.Errorf("this scale would be written without its weight %q: %w", p.Weight.Name, advice.OnlyBoth)
			}
		}
	}
	return selected, nil
}

// match returns the tensors whose whole name, as stored or once dequantized, fits a
// glob. In a sub-folder, the name may start with that.
func (c *Checkpoint) match(pattern string) (matched []*scheme.Part, err error) {
	g, err := compileGlob(pattern, advice.CorrectOnly)
	if err != nil {
		return nil, err
	}
	for _, s := range c.sources {
		fits := func(name string) bool {
			return g.matches(name) || s.model.folder != "." && g.pattern.Match(s.model.folder+"/"+name)
		}
		for _, p := range s.parts {
			if fits(p.Name) || p.Role == scheme.Quantized && fits(p.Weight.Name) {
				matched = append(matched, p)
			}
		}
	}
	if len(matched) == 0 {
		return nil, fmt.Errorf("%s: the glob %q matches no tensor's whole name: %w", c.name(), pattern, advice.CorrectOnly)
	}
	return matched, nil
}

// leaveOutUnselected follows the decisions, so that each tensor and each config becomes
// what it would in a conversion of the whole.
func (p *Plan) leaveOutUnselected(selected selection, d *decider) error {
	if selected == nil {
		return nil
	}
	for _, sh := range p.shards {
		all := len(sh.steps)
		sh.steps = slices.DeleteFunc(sh.steps, func(s step) bool { return !selected[s.Part] })
		sh.isRegrouped = len(sh.steps) < all
	}
	if !p.input.isFolder {
		if err := p.takeScalesFromFellows(selected, d); err != nil {
			return err
		}
	}
	if !slices.ContainsFunc(p.shards, (*shard).hasTensors) {
		return fmt.Errorf("%s: the globs match only scales and markers, which this conversion drops: %w", p.input.name(), advice.CorrectOnly)
	}
	return nil
}

// takeScalesFromFellows is for one shard of a model, whose weights may have their scales in another.
func (p *Plan) takeScalesFromFellows(selected selection, d *decider) error {
	sh := p.shards[0]
	for _, fellow := range sh.model.sources[len(p.input.sources):] {
		for _, part := range fellow.parts {
			if !selected[part] {
				continue
			}
			s, err := d.decide(fellow, part)
			if err != nil {
				return err
			}
			sh.steps, sh.isRegrouped = append(sh.steps, s), true
		}
	}
	return nil
}

func (sh *shard) hasTensors() bool {
	return slices.ContainsFunc(sh.steps, func(s step) bool { return s.action != Drop })
}

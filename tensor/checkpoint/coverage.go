package checkpoint

import (
	"fmt"

	"github.com/bufcast/bufcast/internal/words"
	"github.com/bufcast/bufcast/tensor/internal/loader"
)

// Coverage says how much of a model a plan quantizes. It counts the elements of
// float tensors and of quantized weights.
type Coverage struct {
	Parameters int64 `json:"parameters"`
	Quantized  int64 `json:"quantized"`
	// NeedFP8 is how many more [LoaderFP8] would allow.
	NeedFP8 int64 `json:"need_fp8_loader"`
}

// Coverage returns how much of the input is quantized by the plan.
func (p *Plan) Coverage() (c Coverage) {
	for _, sh := range p.shards {
		for _, s := range sh.steps {
			if plain := asPlain(s.Part); plain == nil || !plain.Format.IsFloat() {
				continue
			}
			elements := valuesOf(s.Part).Shape.Elements()
			c.Parameters += elements
			if s.action == Quantize {
				c.Quantized += elements
			} else if s.choice != nil && s.choice.verdict == loader.NeedsFP8 {
				c.NeedFP8 += elements
			}
		}
	}
	return c
}

// reasons words the verdicts that leave out a matrix which is worth quantizing.
var reasons = map[loader.Verdict]string{
	loader.Unread:   "loaders read no such scales for its layer in a model of this kind and type",
	loader.Unknown:  "it is not known to be a layer of this type of model",
	loader.Misfit:   "loaders would cut a side that is no multiple of 128 into other blocks",
	loader.NeedsFP8: "transformers misreads fused experts, and sides that are no multiple of 128, without an FP8 GPU",
}

// reason returns "" for a tensor that is quantized, or that nobody expects to be.
func (c *choice) reason() string {
	switch {
	case c == nil:
		return ""
	case c.verdict == loader.Ragged:
		return fmt.Sprintf("its rows do not divide into runs of %d values", c.target.ColumnStep())
	}
	return reasons[c.verdict]
}

// notesOnLeftOut returns a note for each reason, in the order of the first tensor that has it.
func (p *Plan) notesOnLeftOut() (notes []string) {
	var firsts []step
	counts := map[string]int{}
	for _, sh := range p.shards {
		for _, s := range sh.steps {
			if reason := s.choice.reason(); reason != "" {
				counts[reason]++
				if counts[reason] == 1 {
					firsts = append(firsts, s)
				}
			}
		}
	}
	for _, s := range firsts {
		note := fmt.Sprintf("%q is not quantized, since %s", s.Name, s.choice.reason())
		if others := counts[s.choice.reason()] - 1; others > 0 {
			note += "; the same goes for " + words.Count(others, "other tensor")
		}
		switch verdict := s.choice.verdict; {
		case p.options.Quantization != "":
		case p.options.Scale == ScaleBlock && verdict == loader.Misfit:
			note += "; a scale for each channel may cover more"
		case p.options.Scale != ScaleBlock && verdict == loader.Unread:
			note += "; a scale for each block may cover more"
		}
		notes = append(notes, note)
	}
	return notes
}

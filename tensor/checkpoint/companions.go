package checkpoint

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"path"
	"slices"

	"github.com/bufcast/bufcast/tensor/internal/jsonedit"
	"github.com/bufcast/bufcast/tensor/internal/scheme"
)

// companion is an output file without tensors.
type companion struct {
	otherFile
	write func(io.Writer) (int64, error) // nil if the file is copied
}

// rewritten calls write once to learn the size. An index is too large to keep.
func rewritten(name string, write func(io.Writer) (int64, error)) companion {
	size, _ := write(io.Discard)
	return companion{otherFile{name, size}, write}
}

// modelOptConfig is where ModelOpt describes its quantization.
const modelOptConfig = "hf_quant_config.json"

func (p *Plan) addCompanions(d *decider) error {
	for _, file := range p.input.others {
		c, base := d.changes[path.Dir(file.name)], path.Base(file.name)
		switch {
		case c != nil && base == configName:
			content, err := p.editConfig(c)
			if err != nil {
				return err
			}
			p.files = append(p.files, rewritten(file.name, func(w io.Writer) (int64, error) { return bytes.NewReader(content).WriteTo(w) }))
		case c != nil && base == modelOptConfig && len(c.dequantized) > 0:
			if len(c.keptQuantized) > 0 {
				return fmt.Errorf("%s: %w", p.input.display(file.name), scheme.ErrPartlyQuantized)
			}
			p.skipped = append(p.skipped, Skipped{file.name, "the weights are no longer quantized"})
		default:
			p.files = append(p.files, companion{otherFile: file})
		}
	}
	// The index comes last, since loaders start from it.
	for _, x := range p.input.indexes {
		p.files = append(p.files, rewritten(x.name, func(w io.Writer) (int64, error) { return p.writeIndex(w, x) }))
	}
	return nil
}

func (p *Plan) editConfig(c *changes) ([]byte, error) {
	edit := c.config.Edit()
	if c.retyped {
		edit.SetType(p.options.To)
	}
	switch {
	case len(c.quantized) > 0:
		edit.SetQuantization(scheme.Layout(p.options.Scale), c.quantized, c.leftOut)
	case len(c.dequantized) == 0:
	case len(c.keptQuantized) == 0:
		edit.RemoveQuantization()
	default:
		if err := edit.Ignore(c.dequantized, c.keptQuantized, p.input.namesUnder(c.config)); err != nil {
			return nil, err
		}
	}
	return edit.Bytes(), nil
}

// namesUnder returns the names of the tensors that a config describes.
func (c *Checkpoint) namesUnder(config *scheme.Config) (names []string) {
	for _, m := range c.models {
		if m.Config == config {
			for _, part := range m.Parts {
				names = append(names, part.Name)
			}
		}
	}
	return names
}

func (p *Plan) writeIndex(w io.Writer, x *index) (int64, error) {
	var weights [][2]string
	var size, parameters int64
	recount := false
	for _, sh := range p.shards {
		spelling, listed := x.shards[sh.name]
		if !listed {
			continue
		}
		for _, s := range sh.steps {
			recount = recount || s.action == Dequantize
			for _, r := range p.results(s) {
				weights = append(weights, [2]string{r.name, spelling})
				size, parameters = size+r.size(), parameters+r.shape.Elements()
			}
		}
	}
	document := x.document
	document.Set("total_size", jsonedit.Marshal(size), "metadata")
	if recount && document.Get("metadata", "total_parameters").Exists() {
		document.Set("total_parameters", jsonedit.Marshal(parameters), "metadata")
	}
	slices.SortFunc(weights, func(a, b [2]string) int { return cmp.Compare(a[0], b[0]) })
	return jsonedit.WriteWith(w, document, weightMapKey, weights)
}

func (p *Plan) companionSize() (size int64) {
	for _, file := range p.files {
		size += file.size
	}
	return size
}

package checkpoint

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/internal/jsonedit"
	"github.com/bufcast/bufcast/tensor/internal/scheme"
)

// companion is an output file without tensors.
type companion struct {
	*inputFile // that it is made from
	name       string
	size       int64                          // in the output
	write      func(io.Writer) (int64, error) // nil if the file is copied
}

func copied(f *inputFile) companion { return companion{f, f.name, f.size, nil} }

// rewritten calls write once to learn the size. An index is too large to keep.
func rewritten(f *inputFile, name string, write func(io.Writer) (int64, error)) companion {
	size, _ := write(io.Discard)
	return companion{f, name, size, write}
}

func (p *Plan) addCompanions(d *decider) error {
	if !p.isFolder {
		return nil
	}
	hasMistralTwin := map[string]bool{} // by folder
	for _, twin := range p.input.twins {
		if strings.HasPrefix(path.Base(twin.name), "consolidated") {
			hasMistralTwin[path.Dir(twin.name)] = true
		}
		if p.options.CopyTwins {
			p.files = append(p.files, copied(twin))
		} else {
			p.skipped = append(p.skipped, Skipped{twin.name, "the same weights in another format"})
		}
	}
	for _, file := range p.input.others {
		folder, config := path.Dir(file.name), p.input.configs[file.name]
		describesTwin := path.Base(file.name) == mistralConfig && hasMistralTwin[folder]
		if config == nil || describesTwin && p.options.CopyTwins {
			p.files = append(p.files, copied(file))
		} else if err := p.addConfig(file, config, d, describesTwin); err != nil {
			return err
		}
	}
	// The index comes last, since loaders start from it.
	for _, x := range p.indexes {
		p.files = append(p.files, rewritten(x.file, x.name, func(w io.Writer) (int64, error) { return p.writeIndex(w, x) }))
	}
	p.dropStaleChecksums()
	return nil
}

// addConfig updates a config, or leaves it out if nothing true is left of it.
func (p *Plan) addConfig(file *inputFile, config *scheme.Config, d *decider, describesTwin bool) error {
	c := d.changes[path.Dir(file.name)]
	base, inPart := path.Base(file.name), len(c.dequantized) > 0 && len(c.keptQuantized) > 0
	ofQuantizer := slices.Contains(quantizerConfigs, base)
	goes := base == modelOptConfig || ofQuantizer && config.IsQuantized()
	switch {
	case goes && inPart:
		return fmt.Errorf("%s: %w", file.display, scheme.ErrPartlyQuantized)
	case goes && len(c.dequantized) > 0:
		p.skipped = append(p.skipped, Skipped{file.name, "the weights are no longer quantized"})
		return nil
	case describesTwin && inPart && config.IsQuantized():
		p.skipped = append(p.skipped, Skipped{file.name, "it describes weights that are left out"})
		return nil
	case ofQuantizer, base == mistralConfig && !config.IsQuantized():
		p.files = append(p.files, copied(file))
		return nil
	}
	edit, err := d.editConfig(config, c)
	if err != nil {
		return err
	}
	content := edit.Bytes()
	p.files = append(p.files, rewritten(file, file.name, func(w io.Writer) (int64, error) { return bytes.NewReader(content).WriteTo(w) }))
	return nil
}

// reviseMetadata updates what a shard's metadata says of the tensors, and returns
// the keys that it has removed.
func (p *Plan) reviseMetadata(sh *shard, d *decider) (removed []string, err error) {
	if len(sh.metadata) == 0 || p.container != tensor.Safetensors {
		return nil, nil
	}
	c := d.changes[sh.model.folder]
	if d.goal == Dequantize || d.goal == Quantize && !c.loaderReadsNoScales {
		sh.metadata = sh.model.Unmark(sh.metadata, d.kept[sh.model])
	}
	changed := slices.ContainsFunc(sh.steps, func(s step) bool { return s.action != Copy })
	if !changed && len(c.dequantized) == 0 && !sh.isRegrouped && p.options.MaxShardSize == 0 {
		return nil, nil
	}
	sh.metadata, removed, err = scheme.Revise(sh.metadata, func(config *scheme.Config) (*scheme.Edit, error) { return d.editConfig(config, c) })
	if err == nil && changed && (d.goal == Cast || d.goal == Dequantize || c.retyped && d.goal == Quantize) {
		scheme.Retype(sh.metadata, cmp.Or(c.modelType, p.options.To))
	}
	return removed, err
}

// editConfig takes the folder's config.json, or another that describes the same weights.
func (d *decider) editConfig(config *scheme.Config, c *changes) (*scheme.Edit, error) {
	edit := config.Edit()
	if c.retyped {
		edit.SetType(cmp.Or(c.modelType, d.To), c.someStayWide)
	}
	switch {
	case c.quantized && config == c.config:
		if d.Quantization != "" || len(c.dequantized) > 0 {
			edit.StateType(c.modelType)
		}
		edit.SetQuantization(c.target, c.exceptions)
		return edit, d.checkTypesAgree(c)
	case len(c.dequantized) == 0:
	case len(c.keptQuantized) == 0:
		edit.RemoveQuantization()
	case config.IsQuantized():
		if err := edit.CheckIgnore(); err != nil {
			return nil, err
		}
		exceptions, err := d.exempt(config, c)
		if err != nil {
			return nil, err
		}
		edit.Ignore(exceptions)
		if config == c.config {
			return edit, d.checkTypesAgree(c)
		}
	}
	return edit, nil
}

func (p *Plan) writeIndex(w io.Writer, x *index) (int64, error) {
	var weights [][2]string
	var size, parameters int64
	recount := len(p.options.Only) > 0
	for name, spelling := range x.shards {
		for _, s := range p.shardNamed[name].steps {
			recount = recount || s.action == Dequantize || s.action == Quantize && s.Role == scheme.Quantized
			if s.action == Quantize {
				parameters += valuesOf(s.Part).Shape.Elements()
			}
			for _, r := range p.results(s) {
				weights = append(weights, [2]string{r.name, spelling})
				size += r.size()
				if s.action != Quantize {
					parameters += r.shape.Elements()
				}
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

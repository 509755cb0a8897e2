package checkpoint

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/bufcast/bufcast/internal/input"
	"github.com/bufcast/bufcast/tensor/internal/scheme"
)

// loadedByTransformers matches the names under which it finds a folder's weights by default.
var loadedByTransformers = regexp.MustCompile(`^model(-\d+-of-\d+)?\.safetensors$`)

// checkNeighbours refuses to quantize one file into the place of a model's weights, if the
// config there says that they are not quantized. transformers would take the codes for values.
func (p *Plan) checkNeighbours() error {
	quantizes := func(sh *shard) bool {
		return slices.ContainsFunc(sh.steps, func(s step) bool { return s.action == Quantize })
	}
	if p.isFolder || !loadedByTransformers.MatchString(filepath.Base(p.out)) || !slices.ContainsFunc(p.shards, quantizes) {
		return nil
	}
	config := configBeside(p.out)
	if config.IsTransformers() && !config.IsQuantized() {
		return fmt.Errorf("%s: transformers would misread it, since %s does not tell of its scales: convert the whole folder, or choose another name or folder",
			p.out, config.Name)
	}
	return nil
}

// configBeside returns an empty config if there is none that a loader could read.
func configBeside(weights string) *scheme.Config {
	name := filepath.Join(filepath.Dir(weights), configName)
	if info, err := os.Stat(name); err != nil || !input.IsFile(info) || info.Size() > MaxJSONSize {
		return &scheme.Config{}
	}
	text, err := os.ReadFile(name)
	if err != nil {
		return &scheme.Config{}
	}
	return scheme.ParseConfig(name, text)
}

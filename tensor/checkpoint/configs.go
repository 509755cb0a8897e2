package checkpoint

import (
	"bytes"
	"errors"
	"io/fs"
	"path"
	"slices"

	"github.com/bufcast/bufcast/tensor/internal/fault"
	"github.com/bufcast/bufcast/tensor/internal/scheme"
)

// The files beside a model's weights that may describe them.
const (
	configName     = "config.json"
	mistralConfig  = "params.json"
	modelOptConfig = "hf_quant_config.json"
)

// quantizerConfigs say nothing but how the weights are quantized: for ModelOpt, GPTQ, AWQ and others.
var quantizerConfigs = []string{modelOptConfig, "quantize_config.json", "quant_config.json", "quantization_config.json"}

func (c *Checkpoint) attachConfigs(m *model) {
	m.Config = c.config(path.Join(m.folder, configName))
	for _, base := range append([]string{mistralConfig}, quantizerConfigs...) {
		m.SideConfigs = append(m.SideConfigs, c.config(path.Join(m.folder, base)))
	}
}

// config reads each file once, for all the models of its folder.
func (c *Checkpoint) config(name string) *scheme.Config {
	if c.configs[name] == nil {
		c.configs[name] = c.readConfig(name)
	}
	return c.configs[name]
}

func (c *Checkpoint) readConfig(name string) *scheme.Config {
	_, text, err := c.readJSON(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return &scheme.Config{}
	case err != nil:
		return &scheme.Config{Name: c.display(name), Unreadable: err}
	}
	// Other programs have files of these names, which need not even be JSON.
	matters := path.Base(name) == configName || bytes.Contains(text, []byte("quant"))
	parse := scheme.ParseConfig
	if base := path.Base(name); base != modelOptConfig && slices.Contains(quantizerConfigs, base) {
		parse, matters = scheme.ParseDescription, matters || bytes.Contains(text, []byte("bit"))
	}
	config := parse(c.display(name), text)
	if config.Unreadable != nil && !matters {
		return &scheme.Config{Name: config.Name}
	}
	return config
}

func (c *Checkpoint) readJSON(name string) (*inputFile, []byte, error) {
	f, err := c.statFile(name)
	if err != nil {
		return nil, nil, err
	}
	if f.size > MaxJSONSize {
		return nil, nil, fault.Unsupported("%s: is past the limit of %d MiB for JSON", f.display, MaxJSONSize>>20)
	}
	text, err := f.readAll()
	return f, text, err
}

func (f *inputFile) readAll() ([]byte, error) {
	text := bytes.NewBuffer(make([]byte, 0, f.size+bytes.MinRead))
	err := f.copyTo(text)
	return text.Bytes(), f.pool.note(f.display, err)
}

package scheme

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/advice"
	"github.com/bufcast/bufcast/tensor/internal/fault"
	"github.com/bufcast/bufcast/tensor/internal/jsonedit"
)

// Config is a model's config.json, or the like. The zero value stands for none.
type Config struct {
	Name string // for messages
	// Unreadable says what is wrong with the file.
	Unreadable error

	document jsonedit.Document
	places   [][]string // the paths of the members that describe the quantization
	quantization
}

// maxDescriptions limits the members of a config that describe a quantization.
const maxDescriptions = 256

// ParseConfig reads the file name from its text.
func ParseConfig(name string, text []byte) *Config {
	c := &Config{Name: name}
	if err := c.parse(text); err != nil {
		return &Config{Name: name, Unreadable: fault.Damaged("%s: %w: correct the file or download it again", name, err)}
	}
	for _, place := range c.places {
		c.read(name, c.document.Get(place...))
	}
	return c
}

func (c *Config) parse(text []byte) (err error) {
	if c.document, err = jsonedit.Parse(text); err != nil {
		return err
	}
	err = c.document.Walk(func(path []string, value gjson.Result) bool {
		describes := describesQuantization(path[len(path)-1], value)
		if describes && len(c.places) <= maxDescriptions {
			c.places = append(c.places, slices.Clone(path))
		}
		return !describes
	})
	if len(c.places) > maxDescriptions {
		return fmt.Errorf("it describes more than the limit of %d quantizations", maxDescriptions)
	}
	return err
}

// Exists reports whether the model has a config.json.
func (c *Config) Exists() bool { return c.Name != "" }

// IsQuantized reports whether the file describes a quantization.
func (c *Config) IsQuantized() bool { return c.source != "" }

// Edit is a copy of a config that is being changed.
type Edit struct {
	name   string
	places [][]string
	jsonedit.Document
}

// Edit starts from the file as it was read.
func (c *Config) Edit() *Edit { return &Edit{c.Name, c.places, c.document} }

var typeKeys = []string{"torch_dtype", "dtype"}

var torchNames = map[codec.Format]string{
	codec.F64: "float64", codec.F32: "float32", codec.F16: "float16", codec.BF16: "bfloat16",
}

// SetType updates the type wherever the model or one of its parts states one.
// Loaders compute in that type, so float8 leaves it alone. If some tensors stayed
// wide, so does a part that says it is, or its loader would narrow them after all.
func (e *Edit) SetType(f codec.Format, someStayWide bool) {
	if torchNames[f] == "" {
		return
	}
	var stale []gjson.Result
	// ParseConfig has checked the depth.
	_ = e.Walk(func(path []string, value gjson.Result) bool {
		key := path[len(path)-1]
		if value.Type == gjson.String && slices.Contains(typeKeys, key) {
			stated, err := codec.ParseFormat(value.Str)
			if err == nil && isWideFloat(stated) && (len(path) == 1 || !someStayWide || stated.Bits() < 32) {
				stale = append(stale, value)
			}
		}
		return !describesQuantization(key, value)
	})
	e.Replace(stale, jsonedit.Marshal(torchNames[f]))
}

// RemoveQuantization describes a model without quantized weights.
func (e *Edit) RemoveQuantization() {
	for _, place := range e.places {
		e.Delete(place[len(place)-1], place[:len(place)-1]...)
	}
}

// ErrPartlyQuantized is the fault of a config that has no list of exceptions.
var ErrPartlyQuantized = fmt.Errorf("cannot describe a model that is dequantized in part: %w", advice.KeepAllOrNone)

var ignoreLists = map[string][]string{
	"compressed-tensors": {"ignore"},
	"fp8":                {"modules_to_not_convert", "ignored_layers"}, // for transformers and for vLLM
	"mxfp4":              {"modules_to_not_convert"},
}

// Ignore notes that some weights are dequantized, while those kept are not.
// model names all tensors of the model.
func (e *Edit) Ignore(dequantized, kept, model []string) error {
	weights := withAliases(dequantized, model)
	if head, _ := covered(kept, []string{tiedHead}); head == "" {
		weights = append(weights, tiedHead+".weight")
	}
	for _, path := range e.places {
		if !e.Get(path...).IsObject() {
			continue
		}
		method := e.Get(path...).Get("quant_method").String()
		keys := ignoreLists[method]
		if keys == nil {
			return fmt.Errorf("%s: %w", e.name, ErrPartlyQuantized)
		}
		if method != "compressed-tensors" { // which alone matches whole names
			if name, module := covered(kept, addModules(nil, weights)); name != "" {
				return fmt.Errorf("%s: transformers would ignore the scale of %q, because %q is dequantized and is part of its name: %w",
					e.name, name, module, advice.KeepBoth)
			}
		}
		var modules []string
		for _, key := range keys {
			for _, module := range e.Get(path...).Get(key).Array() {
				modules = append(modules, module.String())
			}
		}
		for _, key := range keys {
			e.Set(key, jsonedit.Marshal(addModules(slices.Clone(modules), weights)), path...)
		}
	}
	return nil
}

// tiedHead is listed unasked, since a tied head has no tensor.
const tiedHead = "lm_head"

// moduleList is addModules for a list that always holds the head.
func moduleList(modules, weights []string) []string {
	return addModules(append([]string{tiedHead}, modules...), weights)
}

// addModules adds the modules of the weights to a list, sorted and each once.
func addModules(modules, weights []string) []string {
	for _, name := range weights {
		module, _ := split(name)
		modules = append(modules, strings.TrimSuffix(module, "."))
	}
	slices.Sort(modules)
	return slices.DeleteFunc(slices.Compact(modules), func(module string) bool { return module == "" })
}

package scheme

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/tensor/internal/jsonedit"
)

const quantizationKey = "quantization_config"

// Config is a model's config.json. The zero value stands for none.
type Config struct {
	Name string // for messages
	// Unreadable says what is wrong with the file.
	Unreadable error

	document jsonedit.Document
	blocks   []block
	refusal  error // of every quantized weight
}

// quantizationPlaces are the objects and keys that may describe the quantization.
var quantizationPlaces = []struct {
	parent []string
	key    string
}{{nil, quantizationKey}, {[]string{"text_config"}, quantizationKey}, {nil, "compression_config"}}

var knownMethods = []string{"", "fp8", "fbgemm_fp8", "mxfp8", "mxfp4", "compressed-tensors", "modelopt", "modelopt_fp4"}

// ParseConfig reads the file name from its text.
func ParseConfig(name string, text []byte) *Config {
	c := &Config{Name: name}
	var err error
	if c.document, err = jsonedit.Parse(text); err != nil {
		c.Unreadable = fmt.Errorf("%s: %w: correct the file or download it again", name, err)
	}
	for _, place := range quantizationPlaces {
		c.readQuantization(c.document.Get(append(place.parent, place.key)...))
	}
	return c
}

func (c *Config) readQuantization(q gjson.Result) {
	c.addBlock(q.Get("weight_block_size"))
	for _, group := range q.Get("config_groups").ForEach {
		c.addBlock(group.Get("weights.block_structure"))
		if size := group.Get("weights.group_size").Int(); size > 0 && size <= maxBlock {
			c.blocks = append(c.blocks, block{1, size})
		}
	}
	if method := q.Get("quant_method").String(); !slices.Contains(knownMethods, strings.ToLower(method)) {
		c.refusal = fmt.Errorf("%s names the method %q, and %w", c.Name, method, errForeign(strings.ToUpper(method)))
	}
	if transforms := q.Get("transform_config"); len(transforms.Map()) > 0 || transforms.Get("#").Int() > 0 {
		c.refusal = fmt.Errorf("the transform_config in %s changes what the weights mean, which is not supported: %w", c.Name, errUseProducer)
	}
}

const maxBlock = 1 << 30

// addBlock takes [128, 128], or "128x128" from older compressed-tensors.
func (c *Config) addBlock(size gjson.Result) {
	b := block{size.Get("0").Int(), size.Get("1").Int()}
	if size.Type == gjson.String {
		_, _ = fmt.Sscanf(size.Str, "%dx%d", &b.rows, &b.columns) // what stays zero is refused below
	}
	switch {
	case size.Type == gjson.Null:
	case min(b.rows, b.columns) > 0 && max(b.rows, b.columns) <= maxBlock && size.Get("#").Int() <= 2:
		c.blocks = append(c.blocks, b)
	default:
		c.refusal = fmt.Errorf("the block size in %s is %s, not two positive numbers: correct it", c.Name, size.Raw)
	}
}

// Exists reports whether the model has a config.json.
func (c *Config) Exists() bool { return c.Name != "" }

// IsQuantized reports whether the file describes a quantization.
func (c *Config) IsQuantized() bool {
	for _, place := range quantizationPlaces {
		if len(c.document.Get(append(place.parent, place.key)...).Map()) > 0 {
			return true
		}
	}
	return false
}

// Edit is a copy of a config that is being changed.
type Edit struct {
	name string
	jsonedit.Document
}

// Edit starts from the file as it was read.
func (c *Config) Edit() *Edit { return &Edit{c.Name, c.document} }

var torchNames = map[codec.Format]string{
	codec.F64: "float64", codec.F32: "float32", codec.F16: "float16", codec.BF16: "bfloat16",
}

// SetType updates the type wherever the model or one of its towers states one.
// Loaders compute in that type, so float8 leaves it alone.
func (e *Edit) SetType(f codec.Format) {
	if torchNames[f] == "" {
		return
	}
	parents := [][]string{nil}
	for key := range e.Get().ForEach {
		if strings.HasSuffix(key.Str, "_config") && key.Str != quantizationKey {
			parents = append(parents, []string{key.Str})
		}
	}
	for _, parent := range parents {
		for _, key := range []string{"torch_dtype", "dtype"} {
			if e.Get(append(parent, key)...).Type == gjson.String {
				e.Set(key, jsonedit.Marshal(torchNames[f]), parent...)
			}
		}
	}
}

// RemoveQuantization describes a model without quantized weights.
func (e *Edit) RemoveQuantization() {
	for _, place := range quantizationPlaces {
		e.Delete(place.key, place.parent...)
	}
}

// ErrPartlyQuantized is the fault of a config that has no list of exceptions.
var ErrPartlyQuantized = errors.New("cannot describe a model that is dequantized in part: let --keep match all of its quantized weights or none")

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
	for _, place := range quantizationPlaces {
		path := slices.Concat(place.parent, []string{place.key})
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
				return fmt.Errorf("%s: transformers would ignore the scale of %q, because %q is dequantized and is part of its name: "+
					"let --keep match both or neither", e.name, name, module)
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

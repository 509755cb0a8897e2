package scheme

import (
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/advice"
	"github.com/bufcast/bufcast/tensor/internal/fault"
	"github.com/bufcast/bufcast/tensor/internal/jsonedit"
	"github.com/bufcast/bufcast/tensor/internal/loader"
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
		return &Config{Name: name, Unreadable: fault.Default(fault.ErrDamaged, fmt.Errorf("%s: %w: correct the file or download it again", name, err))}
	}
	for _, place := range c.places {
		c.read(name, c.document.Get(place...))
	}
	return c
}

// ParseDescription reads a file that is all one quantization_config, such as
// quantize_config.json. Other programs' files of those names say nothing.
func ParseDescription(name string, text []byte) *Config {
	c := ParseConfig(name, text)
	if root := c.document.Get(); methodOf(root) != "" {
		c.read(name, root)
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

var typeKeys = []string{"dtype", "torch_dtype"}

// Type returns the type that the config gives the whole model, or zero.
func (c *Config) Type() codec.Format {
	for _, key := range typeKeys {
		if stated, err := codec.ParseFormat(c.document.Get(key).Str); err == nil {
			return stated
		}
	}
	return 0
}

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
	if len(e.places) > 0 { // DeepSeek V4 and MLX say more outside their descriptions
		e.Delete("quantize_activations")
		if stated := e.Get("expert_dtype").Str; stated == "fp4" || stated == "fp8" {
			e.Delete("expert_dtype")
		}
	}
}

// ErrPartlyQuantized is the fault of a config that has no list of exceptions.
var ErrPartlyQuantized = fmt.Errorf("cannot describe a model that is dequantized in part: %w", advice.KeepAllOrNone)

var ignoreLists = map[string][]string{
	"compressed-tensors": {"ignore"},
	"fp8":                {"modules_to_not_convert", "ignored_layers"}, // for transformers and for vLLM
	"mxfp4":              {"modules_to_not_convert"},
}

// CheckIgnore refuses a config whose method has no list of exceptions.
func (e *Edit) CheckIgnore() error {
	for _, path := range e.places {
		if description := e.Get(path...); description.IsObject() && ignoreLists[description.Get("quant_method").String()] == nil {
			return fmt.Errorf("%s: %w", e.name, ErrPartlyQuantized)
		}
	}
	return nil
}

// Ignore adds to the exceptions of each description.
func (e *Edit) Ignore(x *loader.Exceptions) {
	added := map[string][]string{"ignore": x.Ignore, "modules_to_not_convert": x.NotToConvert, "ignored_layers": x.IgnoredLayers}
	for _, path := range e.places {
		description := e.Get(path...)
		keys := ignoreLists[description.Get("quant_method").String()]
		for i, key := range keys {
			// Where one list is missing, its loader has been reading the other.
			old := description.Get(key)
			if !old.IsArray() {
				old = description.Get(keys[len(keys)-1-i])
			}
			modules := slices.Clone(added[key])
			for _, module := range old.Array() {
				modules = append(modules, module.String())
			}
			slices.Sort(modules)
			e.Set(key, asJSON(slices.Compact(modules)), path...)
		}
	}
}

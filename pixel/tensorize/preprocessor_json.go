package tensorize

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxConfigBytes = 1 << 20

// object is a JSON object. Unlike a struct, it matches keys in their exact case,
// as Python does.
type object map[string]json.RawMessage

// isSet reports whether key has a value other than null.
func (o object) isSet(key string) bool { return o[key] != nil && !isNull(o[key]) }

func isNull(value []byte) bool { return string(value) == "null" }

// readProcessor returns the defaults of the class that text names, with its keys applied.
func readProcessor(text []byte) (processor, error) {
	config, err := readConfig(text)
	if err != nil {
		return processor{}, err
	}
	p, err := defaultsFor(config)
	if err != nil {
		return p, err
	}
	for _, key := range slices.Sorted(maps.Keys(config)) {
		if err := p.set(key, config[key]); err != nil {
			return p, err
		}
	}
	if p.resizes && isNull(config["resample"]) || p.rescales && isNull(config["rescale_factor"]) {
		return p, errors.New(`"resample" or "rescale_factor" is null though its step is on, which transformers refuses too`)
	}
	return p, nil
}

// readConfig takes UTF-8, or UTF-16 with a byte order mark.
func readConfig(text []byte) (config object, err error) {
	if len(text) > maxConfigBytes {
		return nil, fmt.Errorf("it has %d bytes, over the limit of 1 MiB", len(text))
	}
	if text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text); err != nil {
		return nil, err
	}
	err = json.Unmarshal(text, &config)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("line %d is not valid JSON (%w)", 1+bytes.Count(text[:syntax.Offset], []byte("\n")), err)
	}
	if err == nil && config.isSet("image_processor") { // the keys beside it are about text
		var inner object
		err = json.Unmarshal(config["image_processor"], &inner)
		config = inner
	}
	if err != nil {
		return nil, errors.New("it is not a JSON object")
	}
	return config, nil
}

func defaultsFor(config object) (processor, error) {
	key := "image_processor_type"
	if !config.isSet(key) {
		key = "feature_extractor_type"
	}
	var name string
	if !config.isSet(key) || json.Unmarshal(config[key], &name) != nil {
		return processor{}, errors.New(`it names no processor, and the same keys mean different things to each: ` +
			`add the model's "image_processor_type", such as "ViTImageProcessor"`)
	}
	for _, ending := range classEndings {
		start, hasEnding := strings.CutSuffix(name, ending)
		if p, known := processors[start]; known && hasEnding {
			p.name, p.resizes, p.rescales, p.rescaleFactor, p.normalizes = name, true, true, 1.0/255, true
			return p, nil
		}
	}
	return processor{}, fmt.Errorf("the processor %.80q is not supported: the known ones are those of %s",
		name, strings.Join(slices.Sorted(maps.Keys(processors)), ", "))
}

// inertKeys change no value of the tensor.
var inertKeys = []string{
	"image_processor_type", "feature_extractor_type", "processor_class", "_processor_class", "_valid_processor_keys",
	"device", "disable_grouping", "image_seq_length", "input_data_format", "return_tensors",
	"do_convert_rgb", // without it transformers takes only RGB, with the same result
	"pad_size",       // counts only with do_pad
}

// set applies one key. A null leaves the default of anything but a flag.
func (p *processor) set(key string, value json.RawMessage) error {
	const flag, number = "true or false", "a number"
	const sides = `a whole number from 1 to 2^30, or {"height", "width"} or {"shortest_edge"} with such numbers`
	var wanted string
	var ok bool
	switch key {
	case "do_resize":
		wanted, ok = flag, readFlag(value, &p.resizes)
	case "size":
		wanted, ok = sides, read(value, &p.size)
	case "default_to_square":
		wanted, ok = flag, readFlag(value, &p.sizeIsSquare)
	case "use_square_size":
		ok = readFlag(value, &p.forcesSquare) && (!p.forcesSquare || strings.HasPrefix(p.name, "CLIP"))
		wanted = "false, or true for CLIP"
	case "resample":
		wanted, ok = "the number of one of Pillow's filters", read(value, &p.resample)
	case "crop_pct":
		hadFraction := p.cropFraction != 0
		ok = read(value, &p.cropFraction) && (p.cropFraction != 0) == hadFraction
		wanted = "a fraction for ConvNext, and null for other processors"
	case "do_center_crop":
		wanted, ok = flag, readFlag(value, &p.crops)
	case "crop_size":
		wanted, ok = sides, read(value, &p.cropSize)
	case "do_rescale":
		wanted, ok = flag, readFlag(value, &p.rescales)
	case "rescale_factor":
		wanted, ok = number, read(value, &p.rescaleFactor)
	case "do_normalize":
		wanted, ok = flag, readFlag(value, &p.normalizes)
	case "image_mean":
		wanted, ok = number+" or a list of three", read(value, &p.mean)
	case "image_std":
		wanted, ok = number+" or a list of three", read(value, &p.std)
	case "do_pad":
		wanted, ok = "false", isNullOr(value, false)
	case "data_format":
		wanted, ok = `"channels_first"`, isNullOr(value, "channels_first")
	case "auto_map":
		var classes object
		ok = read(value, &classes) && !classes.isSet("AutoImageProcessor") && !classes.isSet("AutoFeatureExtractor")
		wanted = "an object that names no image processor of the model's own"
	default:
		if !slices.Contains(inertKeys, key) {
			return fmt.Errorf("the key %.80q is unknown: remove it if it changes no pixel", key)
		}
		return nil
	}
	if !ok {
		return fmt.Errorf("%q is %s: it must be %s", key, excerpt(value), wanted)
	}
	return nil
}

func read[T any](value json.RawMessage, dst *T) bool { return json.Unmarshal(value, dst) == nil }

// readFlag takes null for false, as Python does.
func readFlag(value json.RawMessage, dst *bool) bool {
	*dst = false
	return read(value, dst)
}

func isNullOr[T comparable](value json.RawMessage, want T) bool {
	got := want
	return read(value, &got) && got == want
}

// excerpt returns the start of a value on one line, with nothing that a terminal would obey.
func excerpt(value json.RawMessage) string {
	quoted := fmt.Sprintf("%.80q", strings.Join(strings.Fields(string(value)), " "))
	return strings.ReplaceAll(quoted[1:len(quoted)-1], `\"`, `"`)
}

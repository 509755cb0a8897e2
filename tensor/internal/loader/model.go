package loader

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/bufcast/bufcast/internal/advice"
)

// Layout is a family of quantized folders that one part of a loader reads.
type Layout string

// The layouts.
const (
	Block      Layout = "block"      // block FP8
	Compressed Layout = "compressed" // compressed-tensors
	// packed is compressed-tensors where a layer has weight_packed in place of its weight.
	packed Layout = "packed"
	// blockOnGPU is block FP8 where the loader computes in FP8. Elsewhere
	// transformers dequantizes as it loads, and finds fewer scales.
	blockOnGPU Layout = "block-on-gpu"
)

// Model is what loaders do with the tensors of one type of model.
type Model struct {
	modelType     string // "" for Custom
	rows          map[string]*row
	saved, loaded []string // the root's prefixes; the longest saved one first
	inner, outer  matrices // below the root, and elsewhere
	rules         []rules  // the model's own, and then its language model's
	refusals      map[Layout]string
}

// matrices are the entries for what is never quantized.
type matrices struct{ listed, plain []string }

func (s section) matrices() matrices { return matrices{s.values("list"), s.values("plain")} }

func (m matrices) hold(pattern string) bool {
	return holds(m.listed, pattern) || holds(m.plain, pattern)
}

// rules say which names a loader changes or ignores. Either may be nil.
type rules struct{ renames, drops *regexp.Regexp }

func anyOf(expressions []string) *regexp.Regexp {
	if len(expressions) == 0 {
		return nil
	}
	return regexp.MustCompile(strings.Join(expressions, "|"))
}

// Custom describes a loader that the user vouches for: it loads each tensor under
// its saved name, and reads a scale for any.
func Custom() *Model { return &Model{outer: matrices{listed: []string{"lm_head"}}} }

// IsCustom reports whether m is from [Custom].
func (m *Model) IsCustom() bool { return m.modelType == "" }

// Find looks up a config's model_type and that of its text_config, which may be empty.
func Find(modelType, textType string) (*Model, error) {
	s := findSection("model", modelType)
	if s == nil {
		model := fmt.Sprintf("a model of type %q", modelType)
		if modelType == "" {
			model = "a model without a model_type"
		}
		return nil, errUnknown(model)
	}
	m := &Model{modelType: modelType, saved: prefixes(s, "saved"), loaded: prefixes(s, "loaded"), outer: s.matrices(), refusals: map[Layout]string{}}
	m.addRules(s)
	layers := s.values("layers")
	if usual := s.values("text"); usual != nil {
		textType = cmp.Or(textType, usual[0])
		if text := findSection("model", textType); layers == nil && fitsInside(text) {
			layers = text.values("layers")
			m.addRules(text)
		} else if textType != usual[0] {
			return nil, errUnknown(fmt.Sprintf("a model of type %q around one of type %q", modelType, textType))
		}
	}
	body := findSection("layers", layers[0])
	m.rows, m.inner = body.rows(), body.matrices()
	return m, nil
}

func errUnknown(model string) error {
	return fmt.Errorf("it is not known which layers of %s loaders read scales for (as of %s): %w", model, versions(), advice.OwnLoader)
}

// fitsInside reports whether a type's base model is its root, as it is inside another model.
func fitsInside(text section) bool {
	return text.values("text") == nil && slices.Contains(text.values("loaded"), "*")
}

func prefixes(s section, key string) (found []string) {
	for _, entry := range s.values(key) {
		found = append(found, strings.TrimSuffix(entry, "*"))
	}
	slices.SortStableFunc(found, func(a, b string) int { return len(b) - len(a) })
	return found
}

func (m *Model) addRules(s section) {
	m.rules = append(m.rules, rules{anyOf(s.values("renames")), anyOf(s.values("drops"))})
	for _, words := range s {
		if words[0] == "refuse" {
			m.refusals[Layout(words[1])] = strings.Join(words[2:], " ")
		}
	}
}

// layer is a saved tensor that the table has a row for.
type layer struct {
	*row
	prefix  string // the root's, as saved
	numbers []string
}

// name returns the layer's name from the root on, once it is loaded.
func (l layer) name() string { return fill(l.module, l.numbers) }

// layerOf reports false for a tensor that has no row.
func (m *Model) layerOf(name string) (layer, bool) {
	for _, prefix := range m.saved {
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			if pattern, numbers := toPattern(rest); m.rows[pattern] != nil {
				return layer{m.rows[pattern], prefix, numbers}, true
			}
		}
	}
	return layer{}, false
}

// Moves reports whether transformers loads a layer's tensor under another name.
// It then keeps the type that the tensor's scale was saved in, not the model's.
func (m *Model) Moves(name string) bool {
	l, known := m.layerOf(name)
	return known && (l.prefix+l.name() != parent(name) || !slices.Contains(m.loaded, l.prefix))
}

// KeepsType reports whether transformers leaves a tensor of a quantized model in
// the type that it was saved in. It does so for any that it loads under another name.
func (m *Model) KeepsType(name string) bool { return m.Moves(name) || m.mayBeRenamed(name) }

// belowRoot returns what a saved name is from the root on, if it may lie there.
func (m *Model) belowRoot(name string) (string, bool) {
	for _, prefix := range m.saved {
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			return rest, true
		}
	}
	return "", false
}

// loadedNames returns the names that a module below the root has in the type's classes.
func (m *Model) loadedNames(module string) []string {
	names := make([]string, len(m.loaded))
	for i, prefix := range m.loaded {
		names[i] = prefix + module
	}
	return names
}

// isPlain reports whether the table knows a tensor without a row. Such a tensor
// is no layer's weight, or that of one which is always listed.
func (m *Model) isPlain(name string) bool {
	pattern, _ := toPattern(name)
	rest, isBelow := m.belowRoot(pattern)
	return m.outer.hold(pattern) || isBelow && m.inner.hold(rest)
}

func (m *Model) errRenamed(name string) error {
	return fmt.Errorf("it is not known under which name transformers loads %q into a model of type %s: %w", name, m.modelType, advice.OwnLoader)
}

// mayBeRenamed reports whether the loader may put a tensor without a row anywhere
// but where moving the root takes it.
func (m *Model) mayBeRenamed(name string) bool {
	renamed := false
	for _, r := range m.rules {
		if r.drops != nil && r.drops.MatchString(name) {
			return false
		}
		renamed = renamed || r.renames != nil && r.renames.MatchString(name)
	}
	return renamed
}

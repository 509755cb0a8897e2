package loader

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/bufcast/bufcast/internal/advice"
)

// Exceptions name the layers that are not quantized, as each reader of a config
// matches them. The lists are sorted.
type Exceptions struct {
	// NotToConvert is for transformers' block FP8 and MXFP4. It takes an entry for a
	// regular expression that a name starts with, or else for a name's last letters.
	NotToConvert []string
	// IgnoredLayers is for vLLM's block FP8, which wants whole names as they are saved.
	IgnoredLayers []string
	// Ignore is for compressed-tensors, which takes a whole name, or "re:" and a
	// regular expression that a name starts with.
	Ignore []string
}

// entry is a module that a config lists.
type entry struct {
	name      string
	isTree    bool // it stands for all that lies below it too
	isPattern bool // a # in it stands for any number
}

// listing gathers exceptions. All quantized tensors are added first.
type listing struct {
	*Model
	quantized   map[string]bool // modules, under every name that they may have
	index       *moduleIndex    // of those
	entries     map[entry]bool
	savedLayers map[string]bool
	hasUsual    bool
}

func newListing(m *Model) *listing {
	return &listing{Model: m, quantized: map[string]bool{}, entries: map[entry]bool{}, savedLayers: map[string]bool{}}
}

// aliases returns a saved module's name, and those that moving the root gives it.
func (x *listing) aliases(module string) []string {
	if rest, ok := x.belowRoot(module); ok {
		return append(x.loadedNames(rest), module)
	}
	return []string{module}
}

func (x *listing) addQuantized(name string) {
	var modules []string
	if l, known := x.layerOf(name); known {
		modules = x.loadedNames(l.name())
	} else {
		modules = x.aliases(parent(name))
	}
	for _, module := range modules {
		x.quantized[module] = true
	}
}

func (x *listing) quantizedIndex() *moduleIndex {
	if x.index == nil {
		x.index = newModuleIndex(slices.Collect(maps.Keys(x.quantized)))
	}
	return x.index
}

// addUsual adds the layers that the table always lists, such as a tied head,
// which has no tensor.
func (x *listing) addUsual() {
	x.hasUsual = true
	listed := slices.Clone(x.outer.listed)
	for _, module := range x.inner.listed {
		listed = append(listed, x.loadedNames(module)...)
	}
	for _, text := range listed {
		name, isTree := strings.CutSuffix(text, ".*")
		x.entries[entry{name, isTree, strings.Contains(name, "#")}] = true
	}
}

// addHeads adds only the single layers outside the root that are not quantized.
func (x *listing) addHeads() {
	for _, name := range x.outer.listed {
		if !strings.ContainsAny(name, "*#") && !x.quantized[name] {
			x.entries[entry{name: name}] = true
		}
	}
}

// addException lists the layer of a tensor that is not quantized, if it may have one.
func (x *listing) addException(name string, rank int) error {
	l, known := x.layerOf(name)
	isPlain := !known && x.hasUsual && x.isPlain(name)
	if !known && !isPlain && x.mayBeRenamed(name) {
		return x.errRenamed(name)
	}
	if !known && !isLayerLike(name, rank) {
		return nil
	}
	// One entry for all experts keeps the list short, which loaders search for each layer.
	saved, isTree := parent(name), false
	if experts := expertsOf(name); experts != "" && (!known || l.kind != linear) && !x.quantizedIndex().hasPrefix(experts+".") {
		saved, isTree = experts, true
	}
	if x.savedLayers[saved] {
		return nil
	}
	x.savedLayers[saved] = true
	x.entries[entry{name: saved, isTree: isTree}] = true
	var modules []string
	switch {
	case known:
		modules = x.loadedNames(l.name())
	case !isPlain:
		modules = x.aliases(saved)
	}
	for _, module := range modules {
		x.entries[entry{name: module, isTree: strings.HasSuffix(module, expertsSuffix)}] = true
	}
	return nil
}

func (x *listing) exceptions() (*Exceptions, error) {
	lists := &Exceptions{IgnoredLayers: slices.Sorted(maps.Keys(x.savedLayers))}
	index, clash := x.quantizedIndex(), ""
	for e := range x.entries {
		if x.quantized[e.name] || e.isTree && index.hasPrefix(e.name+".") {
			clash = max(clash, e.name) // the same on every run
		}
		lists.Ignore = append(lists.Ignore, e.forCompressed())
		if !x.isInListedTree(e.name) {
			lists.NotToConvert = append(lists.NotToConvert, e.forBlock(index))
		}
	}
	if clash != "" {
		return nil, fmt.Errorf("the config cannot tell the layer %q, which is not quantized, from one that is: %w", clash, advice.KeepBoth)
	}
	slices.Sort(lists.Ignore)
	slices.Sort(lists.NotToConvert)
	lists.NotToConvert = slices.Compact(lists.NotToConvert)
	return lists, nil
}

func (x *listing) isInListedTree(name string) bool {
	for name = parent(name); name != ""; name = parent(name) {
		if x.entries[entry{name: name, isTree: true}] {
			return true
		}
	}
	return false
}

// expression returns a regular expression, in Python's syntax, for e and nothing else.
func (e entry) expression() string {
	text := regexp.QuoteMeta(e.name)
	if e.isPattern {
		text = strings.ReplaceAll(text, "#", `\d+`)
	}
	if e.isTree {
		return text + `(\..*)?$`
	}
	return text + "$"
}

func (e entry) forCompressed() string {
	if e.isTree || e.isPattern || strings.HasPrefix(e.name, "re:") {
		return "re:" + e.expression()
	}
	return e.name
}

// forBlock prefers the bare name, which older loaders understand too.
func (e entry) forBlock(quantized *moduleIndex) string {
	undotted := strings.ReplaceAll(e.name, ".", "")
	if e.isPattern || regexp.QuoteMeta(undotted) != undotted || quantized.hasPrefix(e.name) || quantized.hasSuffix(e.name) {
		return e.expression()
	}
	return e.name
}

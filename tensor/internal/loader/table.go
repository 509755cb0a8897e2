// Package loader knows what transformers and vLLM do with a quantized folder:
// which saved tensors they read scales for, and how its config must name the
// layers that have none.
//
// What it knows of transformers is table.txt, which `make loader-table` derives
// by building each type of model. The table has sections, which blank lines
// separate. In a name, # stands for a number and a final * for all that follows.
// The root is the module that holds a model's numbered layers.
//
// A section "model TYPE..." has these lines:
//
//	layers NAME         the section that describes what lies below the root
//	text TYPE           the config chooses the language model, by default of this type;
//	                    without a line "layers", that type's section describes it
//	saved PREFIX*...    the names that the root may have in a file
//	loaded PREFIX*...   the names that it has in the type's classes
//	list MODULE...      layers that we never quantize, and so always list
//	plain TENSOR...     other matrices that we never quantize
//	renames REGEXP...   finds every name that the loader changes, but for moving the root
//	drops REGEXP...     finds the names that it ignores
//	refuse LAYOUT WHY   a layout that it misreads; "packed" is "compressed" with weight_packed
//
// A section "layers NAME" names things from the root on. It has "list", "plain" and:
//
//	KIND LAYOUTS TENSOR [MODULE]  a tensor that becomes a quantized layer in those layouts,
//	                              and the layer's name if that is not the tensor's module;
//	                              braces hold alternatives
//	split STACK TENSOR...         the loader also takes a stack as these matrices of each expert
//
// KIND is "linear", "expert" for a matrix of one expert, or "stack" for that of all.
package loader

import (
	_ "embed"
	"slices"
	"strings"
)

//go:embed table.txt
var table string

// section holds the words of each line of a section, its heading apart.
type section [][]string

// findSection parses only the section whose heading has the kind and the name.
// It returns nil if there is none.
func findSection(kind, name string) (lines section) {
	for text := range strings.SplitSeq(table, "\n\n") {
		heading, body, _ := strings.Cut(text, "\n")
		if words := strings.Fields(heading); words[0] != kind || !slices.Contains(words[1:], name) {
			continue
		}
		for line := range strings.Lines(body) {
			lines = append(lines, strings.Fields(line))
		}
		break
	}
	return lines
}

// values returns the words that follow a key.
func (s section) values(key string) []string {
	for _, words := range s {
		if words[0] == key {
			return words[1:]
		}
	}
	return nil
}

// versions names the libraries that the table was derived from.
func versions() string {
	_, rest, _ := strings.Cut(table, "\nversions ")
	line, _, _ := strings.Cut(rest, "\n")
	return line
}

// kind is what a saved tensor is to its layer.
type kind string

const (
	linear kind = "linear"
	expert kind = "expert"
	stack  kind = "stack"
)

// row describes the saved tensors of one pattern.
type row struct {
	kind    kind
	layouts []Layout
	module  string   // the pattern of the layer's name once it is loaded
	pieces  []string // the patterns of the matrices that a stack may be split into
}

// rows returns a section's rows by their patterns.
func (s section) rows() map[string]*row {
	rows := map[string]*row{}
	for _, words := range s {
		switch k := kind(words[0]); k {
		case linear, expert, stack:
			for _, name := range expandBraces(words[2]) {
				r := &row{kind: k, module: parent(name)}
				for layout := range strings.SplitSeq(words[1], ",") {
					r.layouts = append(r.layouts, Layout(layout))
				}
				if len(words) > 3 {
					r.module = words[3]
				}
				rows[name] = r
			}
		case "split":
			rows[words[1]].pieces = words[2:]
		}
	}
	return rows
}

func expandBraces(text string) (names []string) {
	before, rest, _ := strings.Cut(text, "{")
	choices, after, _ := strings.Cut(rest, "}")
	for choice := range strings.SplitSeq(choices, ",") {
		names = append(names, before+choice+after)
	}
	return names
}

package loader

import (
	"slices"
	"strings"
)

// parent cuts a name before its last dot.
func parent(name string) string { return name[:max(strings.LastIndexByte(name, '.'), 0)] }

// leaf returns what follows a name's last dot.
func leaf(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

// toPattern replaces the numbers of layers and experts with #, and returns them.
func toPattern(name string) (pattern string, numbers []string) {
	words := strings.Split(name, ".")
	for i, word := range words {
		switch {
		case word == "#":
			words[i] = "" // so that it matches nothing
		case word != "" && strings.Trim(word, "0123456789") == "":
			words[i], numbers = "#", append(numbers, word)
		}
	}
	return strings.Join(words, "."), numbers
}

// fill puts the numbers into a pattern, as far as it has places.
func fill(pattern string, numbers []string) string {
	for _, number := range numbers {
		pattern = strings.Replace(pattern, "#", number, 1)
	}
	return pattern
}

// holds reports whether a tensor's pattern is one of the entries, is the weight
// of one, or lies below one that ends in *.
func holds(entries []string, pattern string) bool {
	return slices.ContainsFunc(entries, func(entry string) bool {
		tree, isTree := strings.CutSuffix(entry, "*")
		return entry == pattern || entry == strings.TrimSuffix(pattern, ".weight") || isTree && strings.HasPrefix(pattern, tree)
	})
}

const expertsSuffix = ".experts"

// expertsOf returns the module of experts that a tensor lies in, or "".
// Loaders know such a module by its name.
func expertsOf(name string) string {
	if before, _, found := strings.Cut(name, expertsSuffix+"."); found {
		return before + expertsSuffix
	}
	return ""
}

package checkpoint

import (
	"fmt"
	"slices"
	"strings"
)

// Quantization is a target that is more than a type of element. It takes the place of
// Options.To.
type Quantization string

// quantizations returns every target, for GGUF and for safetensors.
func quantizations() []Quantization {
	forGGUF := slices.DeleteFunc(ggufQuantizations(), func(q Quantization) bool { return slices.Contains(compressedQuantizations, q) })
	return slices.Concat(compressedQuantizations, forGGUF)
}

// ParseQuantization reads the name of a target in any case, such as "q4_k_m".
func ParseQuantization(name string) (Quantization, error) {
	var names []string
	for _, q := range quantizations() {
		names = append(names, string(q))
		if strings.EqualFold(name, string(q)) {
			return q, nil
		}
	}
	return "", fmt.Errorf("unknown quantization %q: choose from %s", name, strings.Join(names, ", "))
}

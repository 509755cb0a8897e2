package loader

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bufcast/bufcast/internal/advice"
)

// fusedByVLLM holds the sibling layers that vLLM joins into one matrix, in the
// order of their rows. It raises an error unless all or none are quantized.
// These were read from its source, where they are the packed_modules_mapping.
var fusedByVLLM = [][]string{
	{"q_proj", "k_proj", "v_proj"},
	{"query", "key", "value"},
	{"gate_proj", "up_proj"},
	{"w1", "w3"},
	{"q_a_proj", "kv_a_proj_with_mqa"},
	{"in_proj_qkv", "in_proj_z"},
	{"in_proj_b", "in_proj_a"},
}

// fusion is the one layer that a loader makes of several tensors.
type fusion struct {
	module string
	joint  string // vLLM's first sibling, or "" for a module of experts
}

// fusionOf returns the zero fusion for a tensor that stays alone. isFollowed
// reports whether the rows of another matrix come after this one's.
func fusionOf(saved string, l layer) (f fusion, isFollowed bool) {
	if l.kind != linear {
		return fusion{module: l.name()}, true
	}
	module := parent(saved)
	for _, siblings := range fusedByVLLM {
		if i := slices.Index(siblings, leaf(module)); i >= 0 {
			return fusion{parent(module), siblings[0]}, i < len(siblings)-1
		}
	}
	return fusion{}, false
}

// JointOf returns one name for the saved matrices that vLLM joins, be they layers or
// parts of an expert. Any other keeps its own.
func JointOf(saved string) string {
	if f, _ := fusionOf(saved, layer{row: &row{kind: linear}}); f != (fusion{}) {
		return f.module + "." + f.joint + ".weight"
	}
	return saved
}

func errSplit(kept, changed string) error {
	if expertsOf(kept) != "" {
		return fmt.Errorf("loaders join experts such as %q and %q into one layer, which cannot be quantized in part: %w", kept, changed, advice.KeepExperts)
	}
	for _, siblings := range fusedByVLLM {
		if len(siblings) > 2 && slices.Contains(siblings, leaf(parent(kept))) {
			return fmt.Errorf("%q is kept, but not %q, and loaders join %s into one layer, which cannot be quantized in part: %w",
				kept, changed, strings.Join(siblings, ", "), advice.KeepJoined)
		}
	}
	return fmt.Errorf("loaders join %q and %q into one layer, which cannot be quantized in part: %w", kept, changed, advice.KeepBoth)
}

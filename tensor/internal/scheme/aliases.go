package scheme

import (
	"slices"
	"strings"
)

// withAliases adds the names under which transformers loads weights that it
// saves under others. A config's list of exceptions is matched against those.
// model holds names of the model's tensors, among them its vision tower's.
func withAliases(weights, model []string) []string {
	const pooler = "pooler.dense.weight"
	languageModel := "language_model.model." // as LLaVA and its kin save it
	if slices.ContainsFunc(model, func(name string) bool { return strings.HasPrefix(name, "visual.") }) {
		languageModel = "model." // as Qwen2-VL does
	}
	all := slices.Clone(weights)
	for _, name := range weights {
		if rest, moved := strings.CutPrefix(name, languageModel); moved {
			all = append(all, "model.language_model."+rest, "language_model."+rest)
		}
		if strings.HasSuffix(name, "."+pooler) { // AutoModel drops BERT's prefix
			all = append(all, pooler)
		}
	}
	return all
}

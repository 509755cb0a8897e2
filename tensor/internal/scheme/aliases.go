package scheme

import (
	"regexp"
	"slices"
	"strings"
)

// A model may be the part "model" or "vlm" of another, as in ShieldGemma 2 and ColPali.
const outerModel = `^((?:model\.|vlm\.)?)`

// moves take the start of a saved name to where transformers loads it.
var moves = []struct {
	from *regexp.Regexp
	to   []string
}{
	{regexp.MustCompile(outerModel + `(language_model|text_model)\.model\.`), []string{"${1}model.$2.", "$1$2."}},
	{regexp.MustCompile(outerModel + `(?:language_model|text_model)\.lm_head\.`), []string{"${1}lm_head."}},
	{regexp.MustCompile(outerModel + `(` + towerNames + `)\.`), []string{"${1}model.$2."}},
	{regexp.MustCompile(`^.+\.(pooler\.dense\.)`), []string{"$1"}}, // AutoModel drops BERT's prefix
}

// withAliases adds the names under which transformers loads weights that it
// saves under others. A config's list of exceptions is matched against those.
// model holds names of the model's tensors, among them its vision tower's.
func withAliases(weights, model []string) []string {
	isQwenVL := slices.ContainsFunc(model, func(name string) bool { return strings.HasPrefix(name, "visual.") })
	all := slices.Clone(weights)
	for _, name := range weights {
		if isQwenVL && strings.HasPrefix(name, "model.") {
			name = "language_model." + name // as LLaVA saves it
		}
		for _, move := range moves {
			if !move.from.MatchString(name) {
				continue
			}
			for _, to := range move.to {
				all = append(all, move.from.ReplaceAllString(name, to))
			}
		}
	}
	return all
}

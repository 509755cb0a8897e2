package checkpoint

import (
	"fmt"
	"slices"

	"github.com/gobwas/glob"

	"github.com/bufcast/bufcast/internal/advice"
)

// nameGlob is a glob of whole tensor names. It remembers whether it has matched.
type nameGlob struct {
	text    string
	pattern *glob.Pattern
	used    bool
}

// compileGlob takes the advice for the option that the text came from.
func compileGlob(text string, correct *advice.Advice) (*nameGlob, error) {
	pattern, err := glob.Compile(text)
	if err != nil {
		return nil, fmt.Errorf("%q is not a glob (%w): %w", text, err, correct)
	}
	return &nameGlob{text: text, pattern: pattern}, nil
}

// keepGlobs compiles Options.Keep.
func (o *Options) keepGlobs() (globs []*nameGlob, err error) {
	for _, text := range o.Keep {
		g, err := compileGlob(text, advice.CorrectKeep)
		if err != nil {
			return nil, err
		}
		globs = append(globs, g)
	}
	return globs, nil
}

// matches also holds for the glob's own text, since a name may have brackets in it.
func (g *nameGlob) matches(name string) bool { return name == g.text || g.pattern.Match(name) }

// firstMatch returns the index of the first glob that matches, or -1. All that match count as used.
func firstMatch(globs []*nameGlob, name string) int {
	first := -1
	for i, g := range slices.Backward(globs) {
		if g.matches(name) {
			first, g.used = i, true
		}
	}
	return first
}

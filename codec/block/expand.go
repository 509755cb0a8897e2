package block

import (
	"strings"

	"github.com/bufcast/bufcast/internal/kernel"
)

// expander turns the signed entries of a codebook into a byte for each value, which
// the scratch then holds in place of the blocks' codes.
type expander struct {
	op kernel.Op

	entries, signs      *wordPicker // of offsets into the two tables
	codebook, signTable []byte
}

// expandedLayout describes such bytes.
func expandedLayout() *layout {
	const run = kernel.CodeRun
	return &layout{elements: run, size: run, codes: fields{{width: 8, axes: axes{{run, 8}}}}}
}

// signedValues is how many values a number of a layout's signs is for.
const signedValues = 8

func (l *layout) newCodebookExpander() *expander {
	entryBytes := l.elements / l.codes.count()
	return &expander{
		op:      kernel.LookUpCodebook(entryBytes),
		entries: l.newWordPicker(entryBytes, entryBytes, l.codes), codebook: l.codebook.table(),
		signs: l.newWordPicker(signedValues, signedValues, l.signs), signTable: l.codebook.signTable(l.signs[0].width),
	}
}

// table returns the levels of all entries, with room for a window at the last.
func (c *codebook) table() (table []byte) {
	digits := strings.Join(strings.Fields(c.entries), "")
	for _, levels := range c.levels {
		for _, digit := range digits {
			table = append(table, byte(levels[digit-'0']))
		}
	}
	return append(table, make([]byte, kernel.WindowBytes)...)
}

// signTable has 0xff for each value that a number of so many bits negates.
func (c *codebook) signTable(bits int) []byte {
	table := make([]byte, signedValues<<bits+kernel.WindowBytes)
	for i := range signedValues << bits {
		if c.sign(i/signedValues, i%signedValues) {
			table[i] = 0xff
		}
	}
	return table
}

// appendSteps adds what expands a tile's codes, unless e is nil.
func (e *expander) appendSteps(steps []step, s *scratch) []step {
	if e == nil {
		return steps
	}
	entries, signs := s.words[0][:], s.words[1][:]
	steps = e.entries.appendStep(steps, entries)
	steps = e.signs.appendStep(steps, signs)
	call := kernel.Call{Operand: operands{s.expanded[:], entries, signs, e.codebook, e.signTable}}
	return append(steps, step{op: &e.op, call: call, unitBytes: unitElements})
}

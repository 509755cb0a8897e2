package jsonedit

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// MaxDepth limits how deep [Document.Walk] goes.
const MaxDepth = 64

var errTooDeep = fmt.Errorf("it is nested past the limit of %d levels", MaxDepth)

// Visitor is shown a member's value and its path, in which an index stands for an
// item of an array. The path is valid only during the call. It reports whether
// to look inside the value.
type Visitor func(path []string, value gjson.Result) (enter bool)

// Walk visits the members at every depth, in the order of the text.
func (d *Document) Walk(visit Visitor) error { return walk(nil, d.Get(), visit) }

func walk(path []string, container gjson.Result, visit Visitor) error {
	if len(path) == MaxDepth {
		return errTooDeep
	}
	for key, value := range container.ForEach {
		path := append(path, keyName(key))
		if !visit(path, value) || value.Type != gjson.JSON {
			continue
		}
		if err := walk(path, value, visit); err != nil {
			return err
		}
	}
	return nil
}

func keyName(key gjson.Result) string {
	if key.Type == gjson.Number {
		return strconv.Itoa(int(key.Num))
	}
	return key.Str
}

// Replace puts value, which is JSON, in the place of the values that a Walk has
// just visited, in that order. It takes one pass, however many they are.
func (d *Document) Replace(old []gjson.Result, value []byte) {
	replace := func(text string) string {
		var replaced strings.Builder
		done := 0
		for _, o := range old {
			replaced.WriteString(text[done:o.Index])
			replaced.Write(value)
			done = end(o)
		}
		return replaced.String() + text[done:]
	}
	d.text, d.plain = replace(d.text), replace(d.plain)
}

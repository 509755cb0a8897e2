package pixel

import (
	"fmt"
	"strings"

	"github.com/bufcast/bufcast/internal/pixelfmt"
)

// Source is a stored channel, by its position in [Format.Channels], or a
// constant. The zero value is "not stated".
type Source uint8

// The sources of a [Swizzle].
const (
	X    = Source(pixelfmt.X) // the first stored channel
	Y    = Source(pixelfmt.Y) // the second
	Z    = Source(pixelfmt.Z) // the third
	W    = Source(pixelfmt.W) // the fourth
	Zero = Source(pixelfmt.Zero)
	One  = Source(pixelfmt.One) // the value 1, which is 255 in unorm8
)

// sourceLetters has a letter for each source, after one for the zero value.
const sourceLetters = "_XYZW01"

// String returns one of X, Y, Z, W, 0 and 1, or "_" for anything else.
func (s Source) String() string {
	if s > One {
		return "_"
	}
	return sourceLetters[s : s+1]
}

// Swizzle names the source of each of up to four channels.
type Swizzle [4]Source

// ParseSwizzle reads one to four of X, Y, Z, W, 0 and 1, in any case.
func ParseSwizzle(text string) (Swizzle, error) { return parseSwizzle(text, sourceLetters[X:]) }

// parseAnySwizzle is [ParseSwizzle], and reads "_" as a source that is not stated.
func parseAnySwizzle(text string) (Swizzle, error) { return parseSwizzle(text, sourceLetters) }

func parseSwizzle(text, allowed string) (Swizzle, error) {
	var s Swizzle
	letters := strings.ToUpper(text)
	if letters == "" || len(letters) > len(s) || strings.Trim(letters, allowed) != "" {
		return s, fmt.Errorf("%q is not a swizzle: give one to four of X, Y, Z, W, 0 and 1, such as ZYX1", text)
	}
	for i, letter := range letters {
		s[i] = Source(strings.IndexRune(sourceLetters, letter))
	}
	return s, nil
}

// String returns the text that [ParseSwizzle] reads, such as "ZYX1".
func (s Swizzle) String() string {
	return strings.TrimRight(s[0].String()+s[1].String()+s[2].String()+s[3].String(), "_")
}

func (s Swizzle) sources() [4]pixelfmt.Source {
	return [4]pixelfmt.Source{pixelfmt.Source(s[0]), pixelfmt.Source(s[1]), pixelfmt.Source(s[2]), pixelfmt.Source(s[3])}
}

// Package enum gives enums their text: it parses, marshals and unmarshals them
// by the names that they print.
package enum

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
)

// Parser returns the value that has a name.
type Parser[E any] = func(name string) (E, error)

// Integer is an enum whose values are numbers.
type Integer interface {
	~uint8 | ~uint16 | ~uint32 | ~int32 | ~int
}

// Parse returns the one of all that prints as name, in any case. The noun says
// what they are, for the error.
func Parse[E any](noun, name string, all ...E) (E, error) {
	names := make([]string, len(all))
	for i, value := range all {
		names[i] = fmt.Sprint(value)
		if strings.EqualFold(names[i], name) {
			return value, nil
		}
	}
	const mostListed = 40
	if len(names) > mostListed {
		names = append(names[:mostListed], "…")
	}
	var zero E
	return zero, fmt.Errorf("unknown %s %q: choose from %s", noun, name, strings.Join(names, ", "))
}

// ParseOpen is [Parse] for another system's enum, which has more values than we
// know. Those print with their number, as in "VkFormat(7)", and are read so too.
func ParseOpen[E Integer](noun, name string, known ...E) (E, error) {
	number := strings.TrimSuffix(name[strings.LastIndexAny(name, "( ")+1:], ")")
	if n, err := strconv.ParseInt(number, 0, 64); err == nil && fmt.Sprint(E(n)) == name {
		return E(n), nil
	}
	return Parse(noun, name, known...)
}

// Marshal returns the name of a value, or an error if parse would not read it
// back. A zero value without a name is the empty text.
func Marshal[E comparable](value E, parse Parser[E]) ([]byte, error) {
	var zero E
	name := fmt.Sprint(value)
	switch parsed, err := parse(name); {
	case err == nil && parsed == value:
		return []byte(name), nil
	case value == zero:
		return []byte{}, nil
	}
	return nil, fmt.Errorf("%s is not a valid %T", name, value)
}

// Unmarshal is the inverse of [Marshal]. After an error, dst is unchanged.
func Unmarshal[E any](dst *E, text []byte, parse Parser[E]) (err error) {
	var value E
	if len(text) > 0 {
		if value, err = parse(string(text)); err != nil {
			return err
		}
	}
	*dst = value
	return nil
}

// UnmarshalInteger is [Unmarshal] for an enum of integers, and reads its numbers
// too. Users have stored those, as gob still does, so they must never change.
func UnmarshalInteger[E Integer](dst *E, text []byte, parse Parser[E]) error {
	err := Unmarshal(dst, text, parse)
	if err != nil && setNumber(dst, text, parse) == nil {
		return nil
	}
	return err
}

// UnmarshalJSON is [UnmarshalInteger] for a JSON string or number. Null changes
// nothing.
func UnmarshalJSON[E Integer](dst *E, data []byte, parse Parser[E]) error {
	var text *string
	switch err := json.Unmarshal(data, &text); {
	case err != nil:
		return setNumber(dst, data, parse)
	case text == nil:
		return nil
	}
	return UnmarshalInteger(dst, []byte(*text), parse)
}

func setNumber[E Integer](dst *E, digits []byte, parse Parser[E]) error {
	n, err := strconv.ParseInt(string(digits), 10, 64)
	if err != nil || int64(E(n)) != n {
		return fmt.Errorf("%.40q is not a valid %T", digits, *dst)
	}
	if _, err := Marshal(E(n), parse); err != nil {
		return err
	}
	*dst = E(n)
	return nil
}

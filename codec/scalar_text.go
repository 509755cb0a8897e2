package codec

import (
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
)

// maxNumberText bounds the time that exact arithmetic takes. Any float64, written
// out in full, is shorter.
const maxNumberText = 4096

// parseScalar sets x to the nearest value to a decimal text.
func parseScalar[T Scalar](x *T, text string) error {
	if len(text) > maxNumberText {
		return fmt.Errorf("a number of %d characters is over the limit of %d", len(text), maxNumberText)
	}
	text = strings.TrimSpace(text) // as encoding/xml does for a float
	v, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return fmt.Errorf("cannot read a %T: %w", *x, err)
	}
	return setScalar(x, breakFalseTie(v, text))
}

// breakFalseTie keeps a second rounding from going the wrong way. The float64
// nearest to a text may lie halfway between two scalars although the text does
// not. Such a float64 is a float32 too, and is moved a step toward the text.
func breakFalseTie(v float64, text string) float64 {
	if v == 0 || math.IsInf(v, 0) || float64(float32(v)) != v {
		return v
	}
	if exact, ok := new(big.Rat).SetString(text); ok {
		if side := exact.Cmp(new(big.Rat).SetFloat64(v)); side != 0 {
			return math.Nextafter(v, math.Inf(side))
		}
	}
	return v
}

// setScalar leaves x as it is if v does not fit.
func setScalar[T Scalar, V float64 | int64 | uint64](x *T, v V) error {
	var rounded [1]T
	if _, err := Cast(rounded[:], []V{v}, Strict); err != nil {
		return fmt.Errorf("%v is out of the range of %T: %w", v, *x, strconv.ErrRange)
	}
	*x = rounded[0]
	return nil
}

// numberAsJSON spells what JSON has no number for as Protocol Buffers does.
func numberAsJSON(v float32) []byte {
	switch {
	case math.IsNaN(float64(v)):
		return []byte(`"NaN"`)
	case math.IsInf(float64(v), 1):
		return []byte(`"Infinity"`)
	case math.IsInf(float64(v), -1):
		return []byte(`"-Infinity"`)
	}
	return fmt.Append(nil, v)
}

// parseJSON takes strings too, which is how the keys of a map arrive.
func parseJSON[T Scalar](x *T, data []byte) error {
	text := string(data)
	if text == "null" {
		return nil
	}
	if len(data) > 0 && data[0] == '"' {
		if err := json.Unmarshal(data, &text); err != nil {
			return err
		}
	}
	return parseScalar(x, text)
}

func scanScalar[T Scalar](x *T, src any) error {
	switch v := src.(type) {
	case float64:
		return setScalar(x, v)
	case float32:
		return setScalar(x, float64(v))
	case int64:
		return setScalar(x, v)
	case uint64:
		return setScalar(x, v)
	case string:
		return parseScalar(x, v)
	case []byte:
		return parseScalar(x, string(v))
	case nil:
		return fmt.Errorf("a %T cannot hold NULL: scan into a sql.Null or a pointer", *x)
	}
	return fmt.Errorf("cannot scan a %T into a %T", src, *x)
}

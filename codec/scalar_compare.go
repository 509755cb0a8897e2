package codec

import "cmp"

// Scalar lists the types that hold the bits of one small float. Go's operators
// see those bits, so compare with [Compare] or [Equal], and calculate in float32.
//
// They are numbers in text, JSON and SQL, and bits in gob and encoding/binary.
type Scalar interface {
	Float16 | BFloat16 | Float8E4M3FN | Float8E4M3FNUZ | Float8E5M2 | Float8E5M2FNUZ
	Float32() float32
}

// Compare returns −1, 0 or +1 as x is less than, equal to or greater than y. It
// suits [slices.SortFunc]. As in [cmp.Compare], −0 equals 0, and NaN equals NaN
// and is less than any number.
func Compare[T Scalar](x, y T) int { return cmp.Compare(x.Float32(), y.Float32()) }

// Equal reports whether x and y are the same number, as == does for floats: −0
// equals 0, and NaN equals nothing.
func Equal[T Scalar](x, y T) bool { return x.Float32() == y.Float32() }

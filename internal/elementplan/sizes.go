package elementplan

import (
	"errors"
	"fmt"
	"math"
	"math/bits"

	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/words"
)

// ErrOverlap is the error for buffers that share only some of their bytes.
var ErrOverlap = errors.New("the destination overlaps the source: they must be apart, or the same bytes in formats of one size")

// Format stands for codec.Format, which this package cannot import.
type Format interface {
	~uint8
	fmt.Stringer
}

// Side is a buffer's size in bytes, and its format, whose bits are a power of two.
type Side[F Format] struct {
	Format     F
	Bits, Size int
}

// Bytes returns the size of n elements.
func Bytes(n, bits int) uint64 { return (uint64(n)*uint64(bits) + 7) / 8 }

// Count returns the elements in a source.
func Count[F Format](src Side[F]) (int, error) {
	size := src.Bits / 8
	switch {
	case size > 0 && src.Size&(size-1) == 0:
		return src.Size >> bits.TrailingZeros(uint(size)), nil
	case size > 0:
		return 0, fmt.Errorf("the source has %s, which is not a whole number of %d-byte %v elements", words.Count(src.Size, "byte"), size, src.Format)
	case src.Size > math.MaxInt/2:
		return 0, fmt.Errorf("the source has %d bytes, more %v elements than an int can count", src.Size, src.Format)
	}
	return 2 * src.Size, nil
}

// Fit returns the elements in a source, and the bytes that they take of the destination.
func Fit[F Format](dst, src Side[F]) (n, size int, err error) {
	if n, err = Count(src); err != nil {
		return 0, 0, err
	}
	need := Bytes(n, dst.Bits)
	if need > uint64(dst.Size) {
		return 0, 0, fmt.Errorf("the destination has %s, but needs %d for %s of %v", words.Count(dst.Size, "byte"), need, words.Count(n, "element"), dst.Format)
	}
	return n, int(need), nil
}

// InPlace reports whether dst, cut to what src needs, is src.
func InPlace(dst, src []byte, sameBits bool) (bool, error) {
	overlap := engine.Overlap(dst, src)
	if overlap && (&dst[0] != &src[0] || !sameBits) {
		return false, ErrOverlap
	}
	return overlap, nil
}

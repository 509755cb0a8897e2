package codec

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"sync/atomic"
)

// Element lists the Go types that slices may have. Types defined from them are
// left out, because one defined from [Float16] would pass for a uint16.
type Element interface {
	float64 | float32 | Float16 | BFloat16 | Float8E4M3FN | Float8E4M3FNUZ | Float8E5M2 | Float8E5M2FNUZ |
		int8 | int16 | int32 | int64 | int | uint8 | uint16 | uint32 | uint64 | uint | bool | complex64 | complex128
}

// FormatOf returns the format that a T has in memory.
func FormatOf[T Element]() Format {
	f := U8 + Format(bits.TrailingZeros(sizeOf[T]()))
	switch any((*T)(nil)).(type) {
	case *float32:
		f = F32
	case *float64:
		f = F64
	case *Float16:
		f = F16
	case *BFloat16:
		f = BF16
	case *Float8E4M3FN:
		f = E4M3FN
	case *Float8E4M3FNUZ:
		f = E4M3FNUZ
	case *Float8E5M2:
		f = E5M2
	case *Float8E5M2FNUZ:
		f = E5M2FNUZ
	case *int8, *int16, *int32, *int64, *int:
		f = I8 + (f - U8)
	case *bool:
		f = Bool
	case *complex64:
		f = C64
	case *complex128:
		f = C128
	}
	return f.NativeEndian()
}

// shortcuts holds the conversions without options, by their formats. Checking the
// formats and asking the engine's cache takes as long as converting 768 halves.
var shortcuts [2 * bigEndian][2 * bigEndian]atomic.Pointer[planned]

func convert(dst []byte, to Format, src []byte, from Format, opts []Option) (int, error) {
	var p *planned
	if len(opts) == 0 && to < 2*bigEndian && from < 2*bigEndian {
		p = shortcuts[to][from].Load()
	}
	if p == nil {
		c, err := newConversion(to, from, opts)
		if err != nil {
			return 0, err
		}
		p = c.planned()
		if len(opts) == 0 {
			shortcuts[to][from].Store(p)
		}
	}
	if n := p.plan.RunShort(dst, src); n > 0 {
		return n, nil
	}
	return p.convert(dst, src)
}

// Decode converts all of src to dst, by value, and returns the number of elements.
func Decode[T Element](dst []T, src []byte, from Format, opts ...Option) (int, error) {
	return convert(bytesOf(dst), FormatOf[T](), src, from, opts)
}

// Encode converts all of src to bytes in dst, and returns the number of elements.
func Encode[T Element](dst []byte, src []T, to Format, opts ...Option) (int, error) {
	return convert(dst, to, bytesOf(src), FormatOf[T](), opts)
}

// Cast converts all of src to dst, by value, and returns the number of elements.
func Cast[D, S Element](dst []D, src []S, opts ...Option) (int, error) {
	return convert(bytesOf(dst), FormatOf[D](), bytesOf(src), FormatOf[S](), opts)
}

// Append is [Encode] to the end of dst. After an error, the result holds the
// elements that were converted before it.
func Append[T Element](dst []byte, src []T, to Format, opts ...Option) ([]byte, error) {
	c, err := newConversion(to, FormatOf[T](), opts)
	if err != nil {
		return dst, err
	}
	need := to.bytesFor(len(src))
	if need > uint64(math.MaxInt-len(dst)) {
		return dst, fmt.Errorf("%d elements of %v are more than a slice can hold", len(src), to)
	}
	dst = slices.Grow(dst, int(need))
	n, err := c.planned().convert(dst[len(dst):cap(dst)], bytesOf(src))
	return dst[:len(dst)+int(to.bytesFor(n))], err
}

// Swap16 reverses every two bytes of src into dst, and returns the number of pairs.
func Swap16(dst, src []byte) (int, error) { return convert(dst, U16.BigEndian(), src, U16, nil) }

// Swap32 is [Swap16] for runs of four bytes.
func Swap32(dst, src []byte) (int, error) { return convert(dst, U32.BigEndian(), src, U32, nil) }

// Swap64 is [Swap16] for runs of eight bytes.
func Swap64(dst, src []byte) (int, error) { return convert(dst, U64.BigEndian(), src, U64, nil) }

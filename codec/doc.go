// Package codec converts buffers of numbers between element types and byte
// orders: integers of 4 to 64 bits, single bits, float64, float32, half, bfloat16,
// float8, float4 and complex, with the same bits on every processor. With [Scales],
// it quantizes and dequantizes on the way.
//
// The destination comes first, as in copy, and may be longer than needed.
// Counts are elements. A call checks lengths and overlap before it writes. The
// destination may be exactly the source when elements keep their size. Buffers
// need no alignment. A conversion allocates its plan when it is first used, and
// nothing after that, except in the constructors of converters and streams, and
// in an [Append] that grows.
//
// A float result is the exact source value rounded once, to nearest, ties to
// even. Subnormals are kept, and NaN stays NaN. An integer result is truncated
// toward zero and saturated, with NaN as 0. [Option] chooses what overflow gives.
package codec

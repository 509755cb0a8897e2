package samebits

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
)

// count is even, for 4-bit formats, and leaves a tail after the last block.
const count = 1002

var options = []codec.Option{0, codec.Saturate, codec.NoSaturate, codec.Strict}

// firstFormats are those of the first parts. Others have a part of their own, so
// that no sum changes.
func firstFormats() []codec.Format { return slices.Collect(codec.Formats())[:codec.E2M1] }

func inBothOrders() (all []codec.Format) {
	for _, f := range firstFormats() {
		all = append(all, f, f.BigEndian())
	}
	return slices.Compact(all)
}

func size(f codec.Format, n int) int { return n * f.Bits() / 8 }

// elements converts every pair of formats. Sources of up to 16 bits have every
// code, which once for each pair of little-endian formats is enough.
func elements(c *checksum) {
	var everyCode []byte
	for code := range 1 << 16 {
		everyCode = binary.LittleEndian.AppendUint16(everyCode, uint16(code))
	}
	mixed, dst := samples(16*count), make([]byte, 16<<16)
	for _, from := range inBothOrders() {
		for _, to := range inBothOrders() {
			for _, option := range options {
				src := mixed[:size(from, count)]
				switch {
				case from.Bits() <= 8:
					src = everyCode[:2*256] // each code, and a zero after it
				case from.Bits() == 16 && option == 0 && from == from.LittleEndian() && to == to.LittleEndian():
					src = everyCode
				}
				n := 0
				converter, err := codec.NewConverter(to, from, option)
				if err == nil {
					n, err = converter.Convert(dst, src)
				}
				c.add(fmt.Sprint(from, " to ", to, " ", option), dst[:size(to, n)], err)
			}
		}
	}
}

// oddWidths converts integers of 24, 4 and 1 bits to and from every format.
func oddWidths(c *checksum) {
	const n = count &^ 7
	src, dst := samples(16*n), make([]byte, 16*n)
	convert := func(to, from codec.Format) {
		for _, option := range append(options, codec.Round) {
			if converter, err := codec.NewConverter(to, from, option); err == nil {
				done, err := converter.Convert(dst, src[:from.BytesFor(n)])
				c.add(fmt.Sprint(from, " to ", to, " ", option), dst[:to.BytesFor(done)], err)
			}
		}
	}
	odd := []codec.Format{codec.I24, codec.U24, codec.I24.BigEndian(), codec.U24.BigEndian(), codec.I4, codec.U4, codec.Bit}
	for _, f := range odd {
		for _, other := range append(firstFormats(), odd...) {
			convert(f, other)
			convert(other, f)
		}
	}
}

// round converts every float to every integer, on quarters and on mixed values.
func round(c *checksum) {
	quarters, dst := make([]float64, count), make([]byte, 16*count)
	for i := range quarters {
		quarters[i] = float64(i*(1-i%3)) / 4
	}
	for _, from := range inBothOrders() {
		src, _ := codec.Append(nil, quarters, from) // empty for e8m0, which cannot be written
		src = append(src, samples(size(from, count))...)
		for _, to := range inBothOrders() {
			for _, option := range []codec.Option{codec.Round, codec.Round | codec.Strict} {
				if converter, err := codec.NewConverter(to, from, option); err == nil {
					n, err := converter.Convert(dst, src)
					c.add(fmt.Sprint(from, " to ", to, " ", option), dst[:size(to, n)], err)
				}
			}
		}
	}
}

// goSlices goes through Go's own types, whose byte order is the host's.
func goSlices(c *checksum) {
	for _, run := range []func(*checksum){
		through[float64], through[float32], through[codec.Float16], through[codec.BFloat16], through[codec.Float8E4M3FN],
		through[int16], through[int32], through[int64], through[uint16], through[uint32], through[uint64],
		through[bool], through[complex64], through[complex128],
	} {
		run(c)
	}
}

func through[T codec.Element](c *checksum) {
	src, values := samples(16*count), make([]T, count)
	for _, f := range inBothOrders() {
		n, err := codec.Decode(values, src[:size(f, count)], f)
		c.add(fmt.Sprintf("%v to %T", f, values), littleEndian(c, values[:n]), err)
		encoded, err := codec.Append(nil, values[:n], f)
		c.add(fmt.Sprintf("%T to %v", values, f), encoded, err)
	}
}

// littleEndian takes a complex64 apart first. Package binary would pass it
// through float64, which on RISC-V drops the payload of a NaN.
func littleEndian[T codec.Element](c *checksum, values []T) []byte {
	if pairs, ok := any(values).([]complex64); ok {
		var parts []float32
		for _, z := range pairs {
			parts = append(parts, real(z), imag(z))
		}
		return littleEndian(c, parts)
	}
	out, err := binary.Append(nil, binary.LittleEndian, values)
	require.NoError(c, err)
	return out
}

// scales has an ordinary grid, for the fused kernels, and one of any floats.
func scales(c *checksum) {
	const columns, rows = 200, 5
	src, dst := samples(16*columns*rows), make([]byte, 16*columns*rows)
	ordinary, special := make([]float32, 7*rows), make([]float32, 29*rows)
	for i := range ordinary {
		ordinary[i] = 3 / float32(1+i*i)
	}
	_, err := codec.Decode(special, src[:4*len(special)], codec.F32)
	require.NoError(c, err)
	grids := []codec.Scales{
		{Values: ordinary, Columns: columns, BlockRows: 1, BlockColumns: 32},
		{Values: special, Columns: columns, BlockRows: 1, BlockColumns: 7},
	}
	for _, from := range firstFormats() {
		in := src[:size(from, columns*rows)]
		largest, err := codec.MaxAbs(in, from)
		c.add(fmt.Sprint("largest ", from), fmt.Append(nil, largest), err)
		for _, to := range firstFormats() {
			if _, err := codec.NewConverter(to, from); err != nil {
				continue
			}
			for i, grid := range grids {
				n, err := scaleInFloat32((*codec.Converter).Dequantize, dst, to, in, from, grid)
				c.add(fmt.Sprint(from, " times grid ", i, " to ", to), dst[:size(to, n)], err)
				n, err = scaleInFloat32((*codec.Converter).Quantize, dst, to, in, from, grid)
				c.add(fmt.Sprint(from, " over grid ", i, " to ", to), dst[:size(to, n)], err)
			}
		}
	}
}

type scaleFunc func(c *codec.Converter, dst, src []byte, s codec.Scales) (int, error)

// scaleInFloat32 keeps the part "scales" to steps in float32 that give floats, by
// taking wider formats through f32. It leaves all else to the part "terms".
func scaleInFloat32(scale scaleFunc, dst []byte, to codec.Format, src []byte, from codec.Format, s codec.Scales) (int, error) {
	if from.Bits() > 32 || !to.IsFloat() || min(to.Bits(), from.Bits()) < 8 && s.BlockColumns%2 != 0 {
		return 0, errors.ErrUnsupported
	}
	floats := make([]float32, 8*len(src)/from.Bits())
	if from.IsInteger() && from.Bits() == 32 {
		if _, err := codec.Decode(floats, src, from); err != nil {
			return 0, err
		}
		src, from = codec.Bytes(floats), codec.FormatOf[float32]()
	}
	if to == codec.F64 {
		if _, err := scaleInFloat32(scale, codec.Bytes(floats), codec.FormatOf[float32](), src, from, s); err != nil {
			return 0, err
		}
		return codec.Encode(dst, floats, to)
	}
	converter, err := codec.NewConverter(to, from)
	if err != nil {
		return 0, err
	}
	return scale(converter, dst, src, s)
}

// terms scales every pair with zero points and biases: by groups, by columns, and with one scale.
func terms(c *checksum) {
	const columns, rows = 96, 3
	src, dst := samples(16*columns*rows), make([]byte, 16*columns*rows)
	values, zeros, biases := make([]float32, columns), make([]float32, columns), make([]float32, columns)
	for i := range values {
		values[i], zeros[i], biases[i] = 3/float32(1+i*i), float32(i%7), float32(i%3)/8
	}
	grids := []codec.Scales{
		{Values: values, Zeros: zeros, Biases: biases, BlockColumns: 32},
		{Values: values, Zeros: zeros, Columns: columns, BlockColumns: 1},
		{One: codec.Scale{Value: 0.001, Bias: 0.1}},
	}
	for from := range codec.Formats() {
		for to := range codec.Formats() {
			for i, grid := range grids {
				if converter, err := codec.NewConverter(to, from, options[(int(to)+i)%len(options)]); err == nil {
					for way, scale := range []scaleFunc{(*codec.Converter).Dequantize, (*codec.Converter).Quantize} {
						n, err := scale(converter, dst, src[:size(from, columns*rows)], grid)
						c.add(fmt.Sprint(from, " to ", to, " grid ", i, " way ", way), dst[:to.BytesFor(n)], err)
					}
				}
			}
		}
	}
}

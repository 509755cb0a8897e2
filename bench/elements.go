package bench

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/bufcast/bufcast/codec"
)

// Weights fills b with numbers that are spread as trained weights are. Those of
// float8 are scaled up, as a quantizer leaves them.
func Weights(b []byte, f codec.Format) {
	deviation := 0.02
	if f.Bits() <= 8 || !f.IsFloat() {
		deviation = 40
	}
	random := rand.New(rand.NewPCG(1, 1))
	values := make([]float32, 1<<16)
	for i := range values {
		values[i] = float32(random.NormFloat64() * deviation)
	}
	Repeat(b, must(codec.Append(nil, values, f)))
}

// must is for errors that only a mistake in a table of rows can cause.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// blockColumns is the width of a block of a scaled row, as in published models.
const blockColumns = 128

// Elements returns the row of an element conversion, without targets.
func Elements(to, from codec.Format, option codec.Option) Row {
	name := fmt.Sprintf("%v>%v", from, to)
	if option != 0 {
		name += "," + option.String()
	}
	c := must(codec.NewConverter(to, from, option))
	return Row{Name: name, Prepare: func(a *Arena, traffic int) Work {
		n := traffic / (to.Bits() + from.Bits()) * 8
		if n > 1<<10 {
			n &^= blockColumns - 1
		}
		dst, src := a.Buffers(n/8*to.Bits(), n/8*from.Bits())
		Weights(src, from)
		return Work{dst, src, func() error {
			_, err := c.Convert(dst, src)
			return err
		}}
	}}
}

// scaled returns the row that dequantizes with a scale for each 128×128 block.
func scaled(to, from codec.Format) Row {
	const columns = 32 * blockColumns
	plain, c := Elements(to, from, 0), must(codec.NewConverter(to, from))
	return Row{Name: plain.Name + ",scaled", Prepare: func(a *Arena, traffic int) Work {
		w := plain.Prepare(a, traffic)
		scales := codec.Scales{Columns: columns, BlockRows: blockColumns, BlockColumns: blockColumns}
		for i := range (len(w.Src)/columns/blockColumns + 1) * columns / blockColumns {
			scales.Values = append(scales.Values, float32(1+i%7)/3000)
		}
		w.Run = func() error {
			_, err := c.Dequantize(w.Dst, w.Src, scales)
			return err
		}
		return w
	}}
}

// Quantized returns the row that quantizes to an integer, or dequantizes from one,
// with a zero point. Runs of the given length have their own, or all share one.
func Quantized(to, from codec.Format, run int, biased bool) Row {
	plain, c := Elements(to, from, 0), must(codec.NewConverter(to, from))
	name, convert := plain.Name+",zero", c.Dequantize
	if to.IsInteger() {
		convert = c.Quantize
	}
	if biased {
		name += ",bias"
	}
	if run > 0 {
		name += fmt.Sprint(",per", run)
	}
	return Row{Name: name, Prepare: func(a *Arena, traffic int) Work {
		w, s := plain.Prepare(a, traffic), codec.Scales{BlockColumns: run}
		blocks := 1
		if run > 0 {
			blocks += len(w.Src) / from.Bits() * 8 / run
		}
		for i := range blocks {
			s.Values, s.Zeros = append(s.Values, float32(2+i%7)/3000), append(s.Zeros, float32(3+i%5))
		}
		if biased {
			s.Biases = slices.Clone(s.Values)
		}
		w.Run = func() error {
			_, err := convert(w.Dst, w.Src, s)
			return err
		}
		return w
	}}
}

func scaledIntegerRows() (rows []Row) {
	for _, float := range []codec.Format{codec.F32, codec.BF16} {
		for _, integer := range []codec.Format{codec.I8, codec.I16} {
			rows = append(rows, Quantized(integer, float, 0, false).aiming(0.35, 0.8), Quantized(float, integer, 0, false).aiming(0.35, 0.8))
		}
	}
	return rows
}

func elementRows() (rows []Row) {
	add := func(to, from codec.Format, cache, memory float64) {
		rows = append(rows, Elements(to, from, 0).aiming(cache, memory))
	}
	for _, f := range []codec.Format{codec.U16, codec.U32, codec.U64} {
		add(f.BigEndian(), f, 0.9, 0.9)
		rows[len(rows)-1].Name = fmt.Sprint("swap", f.Bits())
	}
	add(codec.F32, codec.F16, 0.9, 0.85)
	add(codec.F32, codec.BF16, 0.9, 0.85)
	add(codec.F16, codec.F32, 0.9, 0.75)
	add(codec.BF16, codec.F32, 0.55, 0.65)
	add(codec.F16, codec.BF16, 0.5, 0.7)
	add(codec.BF16, codec.F16, 0.5, 0.7)
	// The other float8 formats run the same kernels with other tables.
	wide := []codec.Format{codec.F32, codec.F16, codec.BF16}
	for _, f := range wide {
		add(f, codec.E4M3FN, 0.5, 0.7)
	}
	add(codec.F32, codec.E5M2, 0.5, 0.7)
	for _, f := range wide {
		rows = append(rows, scaled(f, codec.E4M3FN).aiming(0.5, 0.7))
	}
	for _, f := range wide {
		add(codec.E4M3FN, f, 0.25, 0.45)
	}
	add(codec.E5M2, codec.F32, 0.25, 0.45)
	// These may cost 30% of the plain row's target from memory.
	add(codec.F32, codec.F16.BigEndian(), 0, 0.7*0.85)
	add(codec.BF16.BigEndian(), codec.F32, 0, 0.7*0.65)
	rows = append(rows,
		Elements(codec.F16, codec.F32, codec.Strict).aiming(0, 0.7*0.75),
		Elements(codec.F16, codec.BF16, codec.Strict).aiming(0, 0.7*0.7))
	// These stand for the pairs outside the census: a common one, and the longest plans.
	for _, pair := range [][2]codec.Format{
		{codec.F32, codec.I16}, {codec.E5M2, codec.E4M3FN}, {codec.I8, codec.E4M3FN}, {codec.E4M3FN, codec.I32},
	} {
		add(pair[0], pair[1], 0.1, 0)
		rows[len(rows)-1].Floor = pair[0].Size() + pair[1].Size()
	}
	return rows
}

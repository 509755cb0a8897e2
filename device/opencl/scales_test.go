package opencl

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/device/internal/devicetest"
	"github.com/bufcast/bufcast/device/opencl/internal/cl"
	"github.com/bufcast/bufcast/internal/engine"
	"github.com/bufcast/bufcast/internal/testkit/elementref"
)

// scaling is the calls that multiply, or those that divide.
type scaling struct {
	name    string
	check   func(*codec.Converter, engine.Memory, engine.Memory, codec.Scales) (engine.Work, error)
	onCPU   func(*codec.Converter, []byte, []byte, codec.Scales) (int, error)
	onHost  func(*Queue, context.Context, *codec.Converter, []byte, []byte, codec.Scales) (int, error)
	enqueue func(*Queue, *codec.Converter, Buffer, Buffer, codec.Scales) (*Event, error)
}

var (
	dequantizing = scaling{"dequantize", codecChecks.Dequantize, (*codec.Converter).Dequantize, (*Queue).Dequantize, (*Queue).EnqueueDequantize}
	quantizing   = scaling{"quantize", codecChecks.Quantize, (*codec.Converter).Quantize, (*Queue).Quantize, (*Queue).EnqueueQuantize}
	scalings     = []scaling{dequantizing, quantizing}
)

// compare requires the CPU's bytes, count and error, from host memory and between
// buffers, and in place where the sizes allow it. It returns the count.
func (k scaling) compare(t *testing.T, q *Queue, c *codec.Converter, src []byte, s codec.Scales) int {
	t.Helper()
	size := (len(src)*8/c.From().Bits()*c.To().Bits()+7)/8 + 16
	run := func(convert func(dst, src []byte) (int, error), inPlace bool) (dst []byte, n int, message string) {
		dst, from := devicetest.Blank(size), src
		if inPlace {
			from = dst[:copy(dst, src)]
		}
		n, err := convert(dst, from)
		return dst, n, fmt.Sprint(err) // as text, because NaN equals nothing
	}
	count := 0
	for _, inPlace := range slices.Compact([]bool{false, c.To().Bits() == c.From().Bits()}) {
		want, wantCount, wantMessage := run(func(dst, src []byte) (int, error) { return k.onCPU(c, dst, src, s) }, inPlace)
		for _, convert := range []func(dst, src []byte) (int, error){
			func(dst, src []byte) (int, error) { return k.onHost(q, t.Context(), c, dst, src, s) },
			func(dst, src []byte) (int, error) {
				return onDevice{t, q}.run(dst, src, func(dst, src Buffer) (*Event, error) {
					mine := s
					mine.Values, mine.Zeros = slices.Clone(s.Values), slices.Clone(s.Zeros)
					defer clear(mine.Values) // the call is done with them
					defer clear(mine.Zeros)
					return k.enqueue(q, c, dst, src, mine)
				})
			},
		} {
			got, n, message := run(convert, inPlace)
			require.Equal(t, wantMessage, message)
			require.Equal(t, wantCount, n)
			devicetest.RequireSame(t, want, got)
		}
		count = wantCount
	}
	return count
}

// someScales returns seeded scales of ordinary sizes.
func someScales(n int) []float32 {
	random, values := rand.New(rand.NewPCG(uint64(n), 2)), make([]float32, n)
	for i := range values {
		values[i] = float32(random.NormFloat64())
	}
	return values
}

func TestEachElementFindsItsScale(t *testing.T) {
	q := open(t)
	q.pieceBytes = 3000
	const rows, columns = 37, 150
	for _, from := range sample([]codec.Format{codec.E4M3FN, codec.E2M1}, 1) {
		c := devicetest.Converter(t, codec.BF16, from)
		grids := []codec.Scales{
			{Values: someScales(1)},
			{Values: someScales(rows), Columns: columns, BlockRows: 1},
			{Values: someScales(5 * 5), Columns: columns, BlockRows: 8, BlockColumns: 32},
			{Values: someScales(rows * columns / 2), Columns: 2, BlockRows: 1},
			{Values: someScales(columns / 6), Columns: columns, BlockColumns: 6},
			{Values: someScales(rows*columns/32 + 1), BlockColumns: 32},
		}
		if from != codec.E2M1 {
			grids = append(grids,
				codec.Scales{Values: someScales(rows * columns), BlockColumns: 1},
				codec.Scales{Values: someScales(370 * 3), Columns: 5, BlockRows: 3, BlockColumns: 2})
		}
		for _, s := range grids {
			for _, s.Offset = range []int{0, 2, 1234, rows*columns - 2, rows * columns} {
				n := rows*columns - s.Offset
				require.Equal(t, n, dequantizing.compare(t, q, c, devicetest.Bytes(n*from.Bits()/8), s))
			}
		}
		far := codec.Scales{Values: someScales(4), Columns: math.MaxInt / 32 &^ 1, BlockRows: 1}
		far.Offset = 3*far.Columns - 6
		require.Equal(t, 100, dequantizing.compare(t, q, c, devicetest.Bytes(100*from.Bits()/8), far))
	}
}

// hardPairs returns floats and a scale for each: every pair of some special
// values, and then seeded pairs whose results are often ties, subnormal or too large.
func hardPairs(n int) (values, scales []float32) {
	var special []float32
	for _, bits := range []uint32{0, 1, 2, 3, 0x7fffff, 0x800000, 0x800001, 0x3f000000, 0x3f7fffff, 0x3f800000, 0x3f800001,
		0x3fc00000, 0x40000000, 0x7f7fffff, 0x7f800000, 0x7f800001, 0x7fc12345} {
		special = append(special, math.Float32frombits(bits), math.Float32frombits(bits|1<<31))
	}
	for _, x := range special {
		values, scales = append(values, slices.Repeat([]float32{x}, len(special))...), append(scales, special...)
	}
	random := rand.New(rand.NewPCG(8, 9))
	next := func() float32 { return math.Float32frombits(random.Uint32() &^ (1<<random.IntN(24) - 1)) }
	for len(values) < n {
		values, scales = append(values, next()), append(scales, next())
	}
	return values, scales
}

// One round builds the kernels as for a GPU that flushes subnormals.
func TestScalingNeedsNoOptionalArithmetic(t *testing.T) {
	n := 1 << 16
	if *everything {
		n = 1 << 21
	}
	values, scales := hardPairs(n)
	for _, extra := range sample([]string{"", " -cl-denorms-are-zero"}, 2) {
		q := open(t)
		q.info.Subnormals, q.info.ExactDivision = false, false
		build := cl.API.BuildProgram
		cl.API.BuildProgram = func(p cl.Program, count uint32, d *cl.Device, options string, notify, data uintptr) cl.Status {
			return build(p, count, d, options+extra, notify, data)
		}
		func() {
			defer func() { cl.API.BuildProgram = build }()
			for _, k := range scalings {
				k.compare(t, q, devicetest.Converter(t, codec.F32, codec.F32), codec.Bytes(values), codec.Scales{Values: scales, BlockColumns: 1})
				shifted := codec.Scales{Values: slices.Repeat([]float32{1, 0.75, -1}, n)[:n], Zeros: scales, Biases: slices.Concat(values[7:], scales[:7]), BlockColumns: 1}
				k.compare(t, q, devicetest.Converter(t, codec.F32, codec.F32), codec.Bytes(values), shifted)
			}
		}()
	}
}

func TestStrictScalingStopsAtAnOverflowButNotAtInf(t *testing.T) {
	q := open(t)
	q.pieceBytes = 3000
	values := slices.Repeat([]float32{1}, 4000)
	values[5], values[1777], values[2901], values[2903] = float32(math.Inf(-1)), float32(math.NaN()), math.MaxFloat32, math.MaxFloat32
	s := codec.Scales{Values: []float32{1, 2, 0.5}, Columns: 1400, BlockRows: 1, Offset: 100}
	stops := map[codec.Format]int{codec.BF16: 2901, codec.F32: 2901, codec.E5M2: 2901, codec.E4M3FN: 5}
	for _, to := range sample([]codec.Format{codec.BF16, codec.F32, codec.E5M2, codec.E4M3FN}, 1) {
		assert.Equal(t, stops[to], quantizing.compare(t, q, devicetest.Converter(t, to, codec.F32, codec.Strict), codec.Bytes(values), s), to)
	}
}

func TestBadScalesAreRefused(t *testing.T) {
	q, c := open(t), devicetest.Converter(t, codec.BF16, codec.E4M3FN)
	few := codec.Scales{Values: []float32{1}, BlockColumns: 32}
	_, err := q.EnqueueDequantize(c, upload(t, q, make([]byte, 128)), upload(t, q, make([]byte, 64)), few)
	assert.ErrorContains(t, err, "needs 2")
	_, err = q.Quantize(t.Context(), c, make([]byte, 128), make([]byte, 64), few)
	assert.ErrorContains(t, err, "needs 2")
}

// compareScaled takes every kind of value and of scale. Under Strict, it goes on
// from behind each rejected element.
func compareScaled(t *testing.T, q *Queue, k scaling, c *codec.Converter) {
	t.Run(fmt.Sprint(k.name, " ", c.From(), " to ", c.To()), func(t *testing.T) {
		src := devicetest.Bytes(c.From().BytesFor(1 << 16))
		_, hard := hardPairs(1 << 12)
		s := codec.Scales{Values: slices.Concat(someScales(1<<10), hard, someScales(1<<11)), BlockColumns: 10}
		if c.To().IsInteger() || c.From().IsInteger() {
			s.Values, s.Biases = someScales(1<<13), someScales(1<<13 + 1)[1:]
			s.Zeros = slices.Repeat([]float32{0, 3, -1, 8}, 1<<11)
		}
		for round := 0; len(src) > 0 && round < 12; round++ {
			skip := k.compare(t, q, c, src, s)&^7 + 8
			src, s.Offset = src[min(skip*c.From().Bits()/8, len(src)):], s.Offset+skip
			src = src[:min(len(src), c.From().BytesFor(1<<12))]
		}
	})
}

func TestFloat8IsScaledAsOnTheCPU(t *testing.T) {
	q := open(t)
	for _, pair := range sample([][2]codec.Format{{codec.BF16, codec.E4M3FN}, {codec.F16, codec.E5M2}, {codec.F32, codec.E2M1}}, 1) {
		for _, option := range sample([]codec.Option{codec.Saturate, codec.Strict}, 1) {
			compareScaled(t, q, dequantizing, devicetest.Converter(t, pair[0], pair[1], option))
			compareScaled(t, q, quantizing, devicetest.Converter(t, pair[1], pair[0], option))
		}
	}
}

func TestIntegersAreScaledAsOnTheCPU(t *testing.T) {
	q := open(t)
	pairs := [][2]codec.Format{{codec.BF16, codec.I4}, {codec.F32, codec.U8}, {codec.F64, codec.I32}, {codec.F16, codec.Bit}, {codec.F32, codec.I24}}
	for i, pair := range sample(pairs, 3) {
		if q.info.Doubles || pair[0] != codec.F64 {
			compareScaled(t, q, dequantizing, devicetest.Converter(t, pair[0], pair[1], elementref.Options[i%2*3]))
			compareScaled(t, q, quantizing, devicetest.Converter(t, pair[1], pair[0], elementref.Options[3-i%2*3]))
		}
	}
	// In place, the rejected element shares its byte with one that is written.
	c := devicetest.Converter(t, codec.I4, codec.U4, codec.Strict)
	assert.Equal(t, 3, quantizing.compare(t, q, c, []byte{0x21, 0xf3, 0x54}, codec.Scales{One: codec.Scale{Value: 1, Zero: 1}}))
}

func TestStepsInFloat64NeedDoubles(t *testing.T) {
	q := open(t)
	q.info.Doubles = false
	_, err := q.Dequantize(t.Context(), devicetest.Converter(t, codec.F32, codec.I32), make([]byte, 4), make([]byte, 4), codec.Scales{Values: []float32{2}})
	require.ErrorIs(t, err, ErrInexact)
	assert.ErrorContains(t, err, "lacks float64")
}

// Each pair runs one way, with a seeded option and byte orders.
func TestScaledPairsMatchTheCPU(t *testing.T) {
	q, random := open(t), rand.New(rand.NewPCG(3, 5))
	all := elementConverters(func(to, from codec.Format) []*codec.Converter {
		options := elementref.OptionsFor(to, from)
		c := devicetest.Converter(t, orders(to)[random.IntN(2)], orders(from)[random.IntN(2)], options[random.IntN(len(options))])
		if _, err := c.Dequantize(nil, nil, codec.Scales{}); err != nil {
			return nil
		}
		return []*codec.Converter{c}
	})
	require.NotEmpty(t, all)
	for _, c := range sample(all, 1) {
		compareScaled(t, q, scalings[random.IntN(2)], c)
	}
}

// BenchmarkScaling shows what scales cost between buffers, beside the plain conversion.
func BenchmarkScaling(b *testing.B) {
	const rows, columns = 2048, 4096
	q, s := open(b), codec.Scales{Values: someScales(rows / 128 * columns / 128), Columns: columns, BlockRows: 128, BlockColumns: 128}
	plain := scaling{name: "plain", enqueue: func(q *Queue, c *codec.Converter, dst, src Buffer, _ codec.Scales) (*Event, error) {
		return q.Enqueue(c, dst, src)
	}}
	for _, pair := range [][2]codec.Format{{codec.BF16, codec.E4M3FN}, {codec.E4M3FN, codec.BF16}} {
		weights, err := codec.Append(nil, someScales(rows*columns), pair[1])
		require.NoError(b, err)
		c, dst, src := devicetest.Converter(b, pair[0], pair[1]), upload(b, q, make([]byte, 2*rows*columns)), upload(b, q, weights)
		for _, k := range []scaling{plain, dequantizing, quantizing} {
			run := func() {
				event, err := k.enqueue(q, c, dst, src, s)
				require.NoError(b, err)
				_, err = event.Wait()
				require.NoError(b, err)
			}
			b.Run(fmt.Sprint(pair[1], ">", pair[0], "/", k.name), func(b *testing.B) {
				run() // compiles
				b.SetBytes(3 * rows * columns)
				for b.Loop() {
					run()
				}
			})
		}
	}
}

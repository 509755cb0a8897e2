package data

import (
	"bytes"
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/device"
	"github.com/bufcast/bufcast/internal/ceil"
	"github.com/bufcast/bufcast/tensor"
)

// memory is a file of a fixed size.
type memory []byte

func (m memory) WriteAt(p []byte, offset int64) (int, error) {
	return copy(m[offset:][:len(p)], p), nil
}

func encode(t *testing.T, f codec.Format, values []float32) []byte {
	encoded, err := codec.Append(nil, values, f)
	require.NoError(t, err)
	return encoded
}

// randomTensor returns a tensor and the values that it stores.
func randomTensor(t *testing.T, random *rand.Rand, f codec.Format, shape ...int64) (*Stored, []float32) {
	values := make([]float32, tensor.Shape(shape).Elements())
	for i := range values {
		values[i] = float32(random.NormFloat64() * 3)
	}
	encoded := encode(t, f, values)
	_, err := codec.Decode(values, encoded, f)
	require.NoError(t, err)
	return &Stored{Shape: shape, Format: f, File: NewFile("test", bytes.NewReader(encoded)), Size: int64(len(encoded))}, values
}

// runners cut even small tensors into pieces, in every way.
func runners() iter.Seq[*Runner] {
	return func(yield func(*Runner) bool) {
		for i, pieceBytes := range []int{512, 1536, 1536, 20_000, 1 << 20} {
			r := NewRunner(device.CPU{Limit: 3}, i == 1)
			if r.pieceBytes = pieceBytes; !yield(r) {
				return
			}
		}
	}
}

func assertConverts(t *testing.T, v Values, to codec.Format, want []float32) {
	t.Helper()
	reader, err := v.As(to, codec.Strict)
	require.NoError(t, err)
	for r := range runners() {
		got := make(memory, len(want)*to.Size())
		require.NoError(t, r.Run(t.Context(), r.Convert(got, reader, nil, func() error { return nil })))
		assert.True(t, bytes.Equal(encode(t, to, want), got), "%v in pieces of %d", v.Shape, r.pieceBytes)
	}
}

func TestFortranOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for i, shape := range []tensor.Shape{{2, 3}, {37, 41}, {3, 700}, {700, 3}, {5, 1, 7, 9, 11}, {2, 300, 2}} {
		stored, values := randomTensor(t, random, codec.F16.BigEndian(), shape...)
		stored.Strides = ColumnMajorStrides(shape)
		want := make([]float32, len(values))
		for at, value := range values {
			index, rest := int64(0), int64(at)
			for _, extent := range shape {
				index, rest = index*extent+rest%extent, rest/extent
			}
			want[index] = value
		}
		assertConverts(t, stored.Values(), []codec.Format{codec.F16, codec.F32, codec.F64, codec.E5M2}[i%4], want)
	}
}

func TestScalesAcrossPieces(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for _, c := range [][4]int64{{1, 999, 1, 999}, {50, 7, 1, 7}, {3, 1000, 1, 1000}, {131, 45, 128, 128}, {23, 530, 5, 100}, {9, 700, 1, 32}} {
		rows, columns, blockRows, blockColumns := c[0], c[1], c[2], c[3]
		width := ceil.Div(columns, blockColumns)
		stored, want := randomTensor(t, random, codec.E4M3FN, rows, columns)
		grid, scales := randomTensor(t, random, codec.BF16, ceil.Div(rows, blockRows), width)
		for i := range rows * columns {
			want[i] *= scales[i/columns/blockRows*width+i%columns/blockColumns]
		}
		v := stored.Values()
		v.Scales = &Scales{Grid: grid, Format: grid.Format, Columns: columns, BlockRows: blockRows, BlockColumns: blockColumns}
		assertConverts(t, v, codec.BF16, want)
	}
}

func TestTransposedNibbles(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for _, shape := range []tensor.Shape{{2, 37, 96}, {1, 401, 32}} {
		experts, rows, columns := shape[0], shape[1], shape[2]
		stored, values := randomTensor(t, random, codec.E2M1, shape...)
		grid, scales := randomTensor(t, random, codec.F32, experts*rows*columns/32)
		want := make([]float32, len(values))
		for i := range shape.Elements() {
			want[(i/columns/rows*columns+i%columns)*rows+i/columns%rows] = values[i] * scales[i/32]
		}
		assertConverts(t, Values{
			Data: stored, Format: codec.E2M1, Strides: []int64{rows * columns, 1, columns}, Shape: tensor.Shape{experts, columns, rows},
			Scales: &Scales{Grid: grid, Format: codec.F32, Columns: columns, BlockRows: 1, BlockColumns: 32},
		}, codec.F32, want)
	}
}

func TestQuantizeAcrossPieces(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	for _, c := range [][4]int64{{9, 500, 9, 500}, {40, 3, 1, 3}, {3, 900, 1, 900}, {300, 20, 128, 128}, {130, 400, 128, 128}} {
		rows, columns, blockRows, blockColumns := c[0], c[1], c[2], c[3]
		width := ceil.Div(columns, blockColumns)
		stored, values := randomTensor(t, random, codec.BF16, rows, columns)
		scales := make([]float32, ceil.Div(rows, blockRows)*width)
		scaleOf := func(i int) *float32 { return &scales[int64(i)/columns/blockRows*width+int64(i)%columns/blockColumns] }
		for i, value := range values {
			*scaleOf(i) = max(*scaleOf(i), max(value, -value)/448)
		}
		for i := range values {
			values[i] /= *scaleOf(i)
		}
		q, err := NewQuantizer(stored.Values(), codec.E4M3FN, codec.F32, blockRows, blockColumns)
		require.NoError(t, err)
		for r := range runners() {
			gotCodes, gotScales := make(memory, len(values)), make(memory, 4*len(scales))
			require.NoError(t, r.Run(t.Context(), r.Quantize(gotCodes, gotScales, q, nil)))
			assert.Equal(t, memory(encode(t, codec.F32, scales)), gotScales, "%v in pieces of %d", c, r.pieceBytes)
			assert.True(t, bytes.Equal(encode(t, codec.E4M3FN, values), gotCodes), "%v in pieces of %d", c, r.pieceBytes)
		}
	}
}

func TestFirstOverflowIsReported(t *testing.T) {
	values := make([]float32, 5000)
	values[3001], values[4999] = 99840, 1e9
	stored := &Stored{Name: "w", Shape: tensor.Shape{50, 100}, Format: codec.BF16, File: NewFile("in", bytes.NewReader(encode(t, codec.BF16, values)))}
	reader, err := stored.Values().As(codec.F16, codec.Strict)
	require.NoError(t, err)
	for r := range runners() {
		err := r.Run(t.Context(), r.Convert(make(memory, 10000), reader, nil, func() error { return nil }))
		assert.EqualError(t, err, `in: tensor "w": element 3001 is 99840, which f16 cannot hold`)
	}
}

func TestCompareAcrossPieces(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	a, x := randomTensor(t, random, codec.F32, 60, 70)
	b, y := randomTensor(t, random, codec.E5M2, 60, 70)
	b.Strides = ColumnMajorStrides(b.Shape)
	var largest, squares float64
	for i := range x {
		difference := float64(y[i%70*60+i/70]) - float64(x[i])
		largest, squares = max(largest, math.Abs(difference)), squares+difference*difference
	}
	for r := range runners() {
		var d Distance
		require.NoError(t, r.Run(t.Context(), r.Compare(&d, a.Values(), b.Values())))
		assert.Equal(t, largest, d.Largest)
		assert.InEpsilon(t, math.Sqrt(squares), d.Error, 1e-12)
	}
}

type zeros struct{}

func (zeros) ReadAt(p []byte, _ int64) (int, error) { clear(p); return len(p), nil }

// The last piece of each job lies past 2^32, and no buffer grows with the tensor.
func TestHugeTensorsNeedSmallBuffers(t *testing.T) {
	shape := tensor.Shape{1 << 17, 1 << 16}
	stored := &Stored{Shape: shape, Format: codec.E4M3FN, File: NewFile("huge", zeros{})}
	grid := &Stored{File: stored.File}
	for _, v := range []Values{
		{Strides: ColumnMajorStrides(shape)},
		{Scales: &Scales{Grid: grid, Format: codec.F32, Columns: 1 << 33, BlockRows: 1, BlockColumns: 1 << 33}},
		{Scales: &Scales{Grid: grid, Format: codec.E8M0, Columns: shape[1], BlockRows: 1, BlockColumns: 32}},
	} {
		v.Data, v.Format, v.Shape = stored, stored.Format, shape
		reader, err := v.As(codec.BF16, codec.Strict)
		require.NoError(t, err)
		r := NewRunner(device.CPU{Limit: 64}, false)
		var last []Task // the last piece, and the look at all pieces
		var end int64
		for task := range r.Convert(writerFunc(func(p []byte, offset int64) { end = offset + int64(len(p)) }), reader, nil, func() error { return nil }) {
			last = append(last[max(len(last)-1, 0):], task)
		}
		require.NoError(t, r.Run(t.Context(), slices.Values(last)))
		assert.Equal(t, 2*shape.Elements(), end)
		s := r.scratch[0]
		used := cap(s.raw.bytes) + cap(s.tile) + cap(s.first) + cap(s.sides.windows[0].bytes) + 4*cap(s.scales)
		assert.LessOrEqual(t, used*len(r.scratch), bufferBytes, fmt.Sprint(v.Strides, v.Scales))
	}
}

type writerFunc func(p []byte, offset int64)

func (f writerFunc) WriteAt(p []byte, offset int64) (int, error) { f(p, offset); return len(p), nil }

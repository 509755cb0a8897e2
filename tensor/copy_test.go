package tensor_test

import (
	"bytes"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/testkit/arrayref"
	"github.com/bufcast/bufcast/tensor"
)

func TestRandomLayouts(t *testing.T) {
	const elements = 40_000
	cases := 400
	if testing.Short() {
		cases = 100
	}
	h, random := arrayref.NewHarness(t, elements), rand.New(rand.NewPCG(1, 1))
	for range cases {
		h.Check(t, arrayref.RandomCase(random, elements), random)
	}
}

// Each method meets every size of element, and each is cut into several boxes.
func TestEverydayLayouts(t *testing.T) {
	layouts := []struct{ shape, dst, src []int64 }{ // strides in elements
		{[]int64{192, 320}, []int64{320, 1}, []int64{1, 192}},
		{[]int64{531, 333}, []int64{333, 1}, []int64{1, 531}},
		{[]int64{70, 300}, []int64{-320, 1}, []int64{1, -70}},
		{[]int64{3, 5, 70}, []int64{350, 70, 1}, []int64{1, 210, 3}},   // HWC to CHW
		{[]int64{3, 5, 70}, []int64{350, 70, 1}, []int64{-1, -300, 4}}, // upside-down BGRA to RGB planes
		{[]int64{3, 5, 70}, []int64{350, 70, 1}, []int64{1, 300, 4}},
		{[]int64{5, 70, 4}, []int64{280, 4, 1}, []int64{70, 1, 350}}, // CHW to HWC
		{[]int64{6, 1000}, []int64{1000, 1}, []int64{1, 6}},
		{[]int64{1000, 6}, []int64{6, 1}, []int64{1, 1000}},
		{[]int64{1000}, []int64{1}, []int64{6}},
		{[]int64{1000}, []int64{1}, []int64{2}},
		{[]int64{1000}, []int64{6}, []int64{1}},
		{[]int64{90, 100, 3}, []int64{300, 3, 1}, []int64{3, 270, 1}},      // a picture is transposed
		{[]int64{4, 40, 40}, []int64{1600, 40, 1}, []int64{40, 160, 1}},    // attention heads
		{[]int64{4, 9, 600}, []int64{5400, 600, 1}, []int64{600, 2400, 1}}, // long runs
		{[]int64{999, 3, 3}, []int64{9, 3, 1}, []int64{9, 1, 3}},
		{[]int64{1 << 20}, []int64{1}, []int64{-1}},
		{[]int64{2, 300_001}, []int64{300_001, 1}, []int64{1, 3}},
		{[]int64{17, 40_003}, []int64{40_003, 1}, []int64{1, 17}},
	}
	pairs := [][2]codec.Format{
		{codec.U8, codec.U8}, {codec.F16, codec.F16}, {codec.F32, codec.F32}, {codec.F64, codec.F64},
		{codec.F32, codec.U8}, {codec.BF16, codec.F32}, {codec.I16, codec.F64}, {codec.I24, codec.F32}, {codec.F32, codec.I24},
	}
	h, random := arrayref.NewHarness(t, 1<<15), rand.New(rand.NewPCG(2, 2))
	inBytes := func(strides []int64, f codec.Format) (scaled []int64) {
		for _, stride := range strides {
			scaled = append(scaled, stride*int64(f.Size()))
		}
		return scaled
	}
	for _, l := range layouts {
		for i, pair := range pairs {
			if n := tensor.Shape(l.shape).Elements(); n > 100_000 && testing.Short() || n > 500_000 && i != 3 && i != 4 {
				continue
			}
			h.Check(t, arrayref.Case{To: pair[0], From: pair[1], Shape: l.shape, DstStrides: inBytes(l.dst, pair[0]), SrcStrides: inBytes(l.src, pair[1])}, random)
		}
	}
}

func TestOverlapIsExact(t *testing.T) {
	random, memory := rand.New(rand.NewPCG(3, 3)), make([]byte, 1024)
	formats := []codec.Format{codec.U8, codec.U16, codec.F32}
	refused := 0
	const trials = 4000
	for range trials {
		shape := make(tensor.Shape, random.IntN(4))
		for axis := range shape {
			shape[axis] = 1 + random.Int64N(4)
		}
		var arrays [2]tensor.Array
		for i := range arrays {
			arrays[i] = tensor.Array{Data: memory[random.IntN(40):], Format: formats[random.IntN(3)], Shape: shape, Strides: []int64{}}
			for range shape {
				arrays[i].Strides = append(arrays[i].Strides, random.Int64N(81)-40)
			}
		}
		for i := range memory {
			memory[i] = byte(random.Uint32())
		}
		if !arrayref.CheckShared(t, memory, arrays[0], arrays[1]) {
			refused++
		}
	}
	assert.InDelta(t, trials/2, refused, trials/3)
}

func TestLargeViewsOfOneArrayMayInterleave(t *testing.T) {
	all := tensor.Of(make([]uint8, 1<<21), 1<<10, 1<<10, 2)
	assert.NoError(t, tensor.Copy(all.Slice(2, 0, 1), all.Slice(2, 1, 2).Permute(1, 0, 2)))
	assert.NoError(t, tensor.Copy(all.Slice(1, 0, 512), all.Slice(1, 512, 1024)))
	assert.ErrorIs(t, tensor.Copy(all.Slice(1, 0, 513), all.Slice(1, 511, 1024)), codec.ErrOverlap)
	assert.ErrorIs(t, tensor.Copy(all, all.Permute(1, 0, 2)), codec.ErrOverlap)
	assert.ErrorIs(t, tensor.Copy(all.Slice(0, 0, 2), all.Slice(0, 1, 3)), codec.ErrOverlap)
}

func TestBadArraysAreErrorsAndWriteNothing(t *testing.T) {
	good := tensor.Of([]int16{1, 2, 3, 4, 5, 6}, 2, 3)
	with := func(strides ...int64) tensor.Array {
		a := good
		a.Strides = strides
		return a
	}
	for want, bad := range map[string]tensor.Array{
		"no element format":                 {},
		"has 6 elements, but the slice has": tensor.Of(make([]int16, 7), 2, 3),
		"is negative":                       tensor.Of(make([]int16, 6), -2, -3),
		"by [0]":                            good.Permute(0),
		"by [1 1]":                          good.Permute(1, 1).Slice(0, 0, 1),
		"by [0 -1]":                         good.Permute(0, -1),
		"no axis 2":                         good.Slice(2, 0, 1).Permute(0, 1),
		"from 2 to 1":                       good.Slice(1, 2, 1),
		"from 0 to 4":                       good.Slice(1, 0, 4),
		"from -1 to 1":                      good.Slice(1, -1, 1),
		"the shape [3,2]|has [3,2]":         good.Permute(1, 0),
		"the strides [2] have 1":            with(2),
		"needs 13 bytes, but Data has 12":   with(-7, 2),
		"too large to address":              with(2, math.MinInt64),
		"too large":                         with(math.MaxInt64/2, math.MaxInt64/2),
		"needs 12 bytes, but Data has 11":   {Data: good.Data[:11], Format: codec.I16, Shape: good.Shape},
		"complex":                           tensor.Of(make([]complex64, 6), 2, 3),
	} {
		other := tensor.Of([]int16{9, 9, 9, 9, 9, 9}, 2, 3)
		before := slices.Concat(other.Data, bad.Data)
		for _, err := range []error{tensor.Copy(other, bad), tensor.Copy(bad, other)} {
			require.Error(t, err, want)
			assert.Regexp(t, strings.ReplaceAll(want, "[", `\[`), err.Error())
		}
		assert.Equal(t, before, slices.Concat(other.Data, bad.Data), want)
	}
	assert.ErrorIs(t, with(7, 2).Validate(), io.ErrShortBuffer)
	assert.ErrorContains(t, tensor.Copy(good, good, codec.Round), "Round")

	huge := tensor.Array{Data: make([]byte, 2), Format: codec.U8, Shape: tensor.Shape{1 << 50}, Strides: []int64{0}}
	assert.ErrorContains(t, tensor.Copy(huge, huge), "overlaps itself")
}

func TestEmptyArraysAndScalars(t *testing.T) {
	empty := tensor.Of([]float32{1, 2}, 2, 1).Slice(1, 1, 1)
	assert.NoError(t, tensor.Copy(tensor.Of([]int8(nil), 0, 2), empty.Permute(1, 0)))
	var one [1]int8
	assert.NoError(t, tensor.Copy(tensor.Of(one[:]), tensor.Of([]float64{7}).Permute()))
	assert.Equal(t, int8(7), one[0])
	assert.Equal(t, tensor.Shape{3}, tensor.Of(make([]bool, 3)).Shape)
}

func TestViewsPickTheRightElements(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	for range 300 {
		c := arrayref.RandomCase(random, 500)
		if len(c.Shape) == 0 {
			continue
		}
		if random.IntN(3) == 0 {
			c.SrcStrides = nil
		}
		_, a := c.Arrays(func(int) []byte { return nil }, func(size int) []byte { return make([]byte, size) })
		axis := random.IntN(len(a.Shape))
		from := random.Int64N(a.Shape[axis])
		to := from + 1 + random.Int64N(a.Shape[axis]-from)
		var want []int
		for i, at := range arrayref.Offsets(a) {
			if index := int64(i) / a.Shape[axis+1:].Elements() % a.Shape[axis]; from <= index && index < to {
				want = append(want, at)
			}
		}
		axes, inverse := random.Perm(len(a.Shape)), make([]int, len(a.Shape))
		for i, axis := range axes {
			inverse[axis] = i
		}
		for _, view := range []tensor.Array{a.Slice(axis, from, to), a.Permute(axes...).Slice(inverse[axis], from, to).Permute(inverse...)} {
			require.NoError(t, view.Validate())
			got := arrayref.Offsets(view)
			assert.Len(t, view.Data, slices.Max(got)+a.Format.Size())
			inOrder := true
			for i := range got {
				inOrder = inOrder && got[i] == i*a.Format.Size()
				got[i] += cap(a.Data) - cap(view.Data)
			}
			require.Equal(t, want, got)
			assert.Equal(t, inOrder, view.Contiguous())
		}
	}
}

func TestStrictNamesTheElement(t *testing.T) {
	values := make([]float32, 200*300)
	values[7*300+250], values[150*300+3] = 1e9, -1e9
	err := tensor.Copy(tensor.Of(make([]int16, len(values)), 300, 200), tensor.Of(values, 200, 300).Permute(1, 0), codec.Strict)
	assert.EqualError(t, err, "at [3,150]: element 750 is -1e+09, which "+codec.FormatOf[int16]().String()+" cannot hold")
	rejected, ok := errors.AsType[*codec.RangeError](err)
	require.True(t, ok)
	assert.Equal(t, 750, rejected.Index)
}

func TestElementsOfLessThanAByte(t *testing.T) {
	packed := tensor.Array{Data: []byte{0x21, 0x43, 0x65, 0x07, 0x02}, Format: codec.E2M1, Shape: tensor.Shape{3, 3}}
	values := make([]float32, 9)
	require.NoError(t, tensor.Copy(tensor.Of(values, 3, 3), packed))
	assert.Equal(t, []float32{0.5, 1, 1.5, 2, 3, 4, 6, 0, 1}, values)

	again := tensor.Array{Data: bytes.Repeat([]byte{0xee}, 6), Format: codec.E2M1, Shape: packed.Shape}
	require.NoError(t, tensor.Copy(again, tensor.Of(values, 3, 3)))
	assert.Equal(t, append(slices.Clone(packed.Data), 0xee), again.Data)

	require.NoError(t, tensor.Copy(tensor.Of(values[:3], 3, 1), packed.Slice(0, 2, 3).Permute(1, 0)))
	assert.Equal(t, []float32{6, 0, 1}, values[:3])

	strided := packed
	strided.Strides = []int64{2, 1}
	for _, view := range []tensor.Array{packed.Permute(1, 0), packed.Slice(0, 1, 3), packed.Slice(0, 0, 1), packed.Slice(1, 0, 2), strided} {
		assert.ErrorContains(t, view.Validate(), "share bytes")
	}
	assert.ErrorContains(t, tensor.Copy(tensor.Of(values, 3, 3).Permute(1, 0), packed), "contiguous")
}

package checkpoint_test

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/checkpoint"
)

func weightOf(t *testing.T, a arrays, name string) checkpoint.Weight {
	return must(must(open(t, files{"in": a.file()}.fs(), "in")).Weight(name))
}

// sliced is the plain definition of a slice of values in C order.
func sliced[T codec.Element](values []T, s shape, axis int, from, to int64) []T {
	inner, result := s[axis+1:].Elements(), []T{}
	for i, value := range values {
		if index := int64(i) / inner % s[axis]; from <= index && index < to {
			result = append(result, value)
		}
	}
	return result
}

// assertSlicesAgree cuts a weight at random, up to three times over.
func assertSlicesAgree[T codec.Element](t *testing.T, w checkpoint.Weight, whole []T) {
	t.Helper()
	random := rand.New(rand.NewPCG(1, 2))
	for range 12 {
		part, want := w, whole
		for range 3 * min(len(w.Shape()), 1) {
			s := part.Shape()
			axis := random.IntN(len(s))
			from := random.Int64N(s[axis] + 1)
			to := s[axis] - random.Int64N(s[axis]-from+1)/2
			part, want = part.Slice(axis, from, to), sliced(want, s, axis, from, to)
			require.Equal(t, want, must(checkpoint.Load[T](t.Context(), part)), "%s %v, axis %d from %d to %d", w.Name(), s, axis, from, to)
		}
	}
}

func TestEverySchemeLoadsWholeAndInSlices(t *testing.T) {
	c := must(openWith(t, os.DirFS("../../testdata/checkpoints"), "schemes.safetensors", checkpoint.OpenOptions{Scheme: "modelopt"}))
	want := parse(testdata("checkpoints/schemes.bf16.safetensors"))
	for w := range c.Weights() {
		expected := make([]codec.BFloat16, w.Shape().Elements())
		must(codec.Decode(expected, []byte(want[w.Name()].data), codec.BF16))
		assert.Equal(t, want[w.Name()].shape, w.Shape())
		assert.NotEmpty(t, w.Stored().Scheme)
		assert.Equal(t, expected, must(checkpoint.Load[codec.BFloat16](t.Context(), w)), w.Name())
		assertSlicesAgree(t, w, expected)
		delete(want, w.Name())
	}
	assert.Empty(t, want)
}

func TestArraysLoadInAnyOrder(t *testing.T) {
	want := make([]float32, 24)
	must(codec.Decode(want, []byte(counting(codec.F32).data), codec.F32))
	for file, name := range map[string]string{"fortran.npy": "fortran", "stored.npz": "floats", "deflated.npz": "ints"} {
		w := must(openOnDisk(t, "../../testdata/checkpoints/"+file).Weight(name))
		assert.Equal(t, want, must(checkpoint.Load[float32](t.Context(), w)), file)
		assertSlicesAgree(t, w, want)
	}
}

func TestALargeWeightLoadsInPieces(t *testing.T) {
	s := shape{3, 410, 401}
	values := make([]float64, s.Elements())
	want := make([]float32, len(values))
	for i := range values {
		values[i], want[i] = float64(i%251), float32(i%251)
	}
	w := must(openOnDisk(t, onDisk(t, files{"m.safetensors": arrays{"a": numbers(codec.F32, s, values...)}.file()})).Weight("a"))
	assert.True(t, slices.Equal(want, must(checkpoint.Load[float32](t.Context(), w))))
	for axis := range s {
		from, to := s[axis]/3, s[axis]-1
		assert.True(t, slices.Equal(sliced(want, s, axis, from, to), must(checkpoint.Load[float32](t.Context(), w.Slice(axis, from, to)))))
		assert.EqualValues(t, sliced(want, s, axis, from, to)[777], must(checkpoint.Load[uint8](t.Context(), w.Slice(axis, from, to)))[777])
	}
}

func TestASliceReadsOnlyWhatItNeeds(t *testing.T) {
	const side = 1024
	fsys, read := countReads(files{"in": arrays{
		"a.weight": numbers(codec.E4M3FN, shape{side, side}, 1), "a.weight_scale_inv": numbers(codec.F32, shape{side / 128, side / 128}, 2),
	}.file()}.fs())
	// A stall while the header is read makes the file count as distant, and gaps are then read through.
	least := [2]int64{side * side, side * side}
	for range 3 {
		w := must(must(open(t, fsys, "in")).Weight("a.weight"))
		for axis := range least {
			read.Store(0)
			assert.Equal(t, slices.Repeat([]float32{2}, side*side/8), must(checkpoint.Load[float32](t.Context(), w.Slice(axis, 200, 200+side/8))))
			least[axis] = min(least[axis], read.Load())
		}
	}
	assert.Less(t, max(least[0], least[1]), int64(side*side/8+1024))
}

func TestLoadLosesNothing(t *testing.T) {
	ctx := t.Context()
	in := arrays{"big": numbers(codec.F32, shape{2, 2}, 1, 2, 3, 1e6), "tiny": numbers(codec.F32, shape{2}, 1e-9), "half": numbers(codec.F16, shape{2}, 1, 0.5)}
	_, err := checkpoint.Load[codec.Float16](ctx, weightOf(t, in, "big"))
	overflow, ok := errors.AsType[*codec.RangeError](err)
	require.True(t, ok)
	assert.Equal(t, 3, overflow.Index)
	_, err = checkpoint.Load[int16](ctx, weightOf(t, in, "big"))
	assert.ErrorAs(t, err, &overflow)
	assert.Equal(t, []int32{1, 2, 3, 1e6}, must(checkpoint.Load[int32](ctx, weightOf(t, in, "big"))))
	_, err = checkpoint.Load[codec.Float16](ctx, weightOf(t, in, "tiny"))
	assert.ErrorContains(t, err, "would become zeros")
	_, err = checkpoint.Load[int](ctx, weightOf(t, in, "half"))
	assert.ErrorContains(t, err, "element 1 is 0.5, which is not whole")
}

func TestLoadRefusesWhatItCannotKnow(t *testing.T) {
	c := must(open(t, files{"in": arrays{
		"a.weight": twos, "a.weight.absmax": two, "b.weight": ones, "b.weight_scale": two, "b.input_scale": two, "norm.weight": twos,
	}.file()}.fs(), "in"))
	_, err := c.Weight("a.weight")
	assert.ErrorIs(t, err, checkpoint.ErrIncomplete)
	assert.ErrorContains(t, err, "bitsandbytes")
	_, err = c.Weight("b.weight_scale")
	assert.ErrorIs(t, err, fs.ErrNotExist)
	assert.ErrorContains(t, err, `part of the weight "b.weight"`)
	assert.Equal(t, []float32{2}, must(checkpoint.Load[float32](t.Context(), must(c.Weight("b.input_scale")))))

	var loaded []string
	for w := range c.Weights() {
		if _, err := checkpoint.Load[float32](t.Context(), w); err == nil {
			loaded = append(loaded, w.Name())
		}
	}
	assert.Equal(t, []string{"b.weight", "norm.weight"}, loaded)
}

func TestBadUseNamesTheWeightAndNotItsPackedPart(t *testing.T) {
	w := weightOf(t, nvfp4("weight_packed", "weight_global_scale"), "a.weight")
	for _, bad := range []checkpoint.Weight{w, w.Slice(2, 0, 0), w.Slice(0, -1, 1)} {
		assert.ErrorContains(t, checkpoint.Read(t.Context(), []float32{}, bad), `tensor "a.weight": `)
	}
}

func TestBadUseIsAnError(t *testing.T) {
	w, dst := weightOf(t, arrays{"a": twos}, "a"), make([]float32, 63)
	assert.ErrorIs(t, checkpoint.Read(t.Context(), dst, w), io.ErrShortBuffer)
	for _, bad := range []checkpoint.Weight{{}, w.Slice(2, 0, 0), w.Slice(0, 1, 3).Slice(0, 0, 0), w.Slice(1, 2, 1), w.Slice(0, -1, 1), checkpoint.Weight{}.Slice(0, 0, 0)} {
		assert.Error(t, checkpoint.Read(t.Context(), dst, bad))
		_, err := bad.Map()
		assert.Error(t, err)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	assert.ErrorIs(t, checkpoint.Read(cancelled, dst, w.Slice(0, 0, 1)), context.Canceled)
	assert.Equal(t, make([]float32, 63), dst)
}

func TestAVariantDoesNotTakeTheNames(t *testing.T) {
	c := must(open(t, files{"vae/m.fp16.safetensors": arrays{"a": twos}.file(), "vae/m.safetensors": arrays{"a": two}.file()}.fs(), "."))
	assert.Equal(t, codec.F32, must(c.Weight("vae/a")).Format())
	assert.Equal(t, codec.BF16, must(c.Weight("vae/m.fp16.safetensors/a")).Format())
}

func TestLoadNoticesAChangedScale(t *testing.T) {
	folder := onDisk(t, sharded())
	w := must(openOnDisk(t, folder).Weight("a.weight"))
	require.NoError(t, os.WriteFile(filepath.Join(folder, second), []byte(sharded()[second]+" "), 0o600))
	_, err := checkpoint.Load[float32](t.Context(), w)
	assert.ErrorIs(t, err, checkpoint.ErrIncomplete)
}

func TestMap(t *testing.T) {
	if runtime.GOARCH == "wasm" {
		t.Skip("this system maps no files")
	}
	want := counting(codec.F64)
	for file, name := range map[string]string{"fortran.npy": "fortran", "stored.npz": "floats"} {
		w := must(openOnDisk(t, "../../testdata/checkpoints/"+file).Weight(name)).Slice(1, 1, 3)
		got := make([]float64, 16)
		require.NoError(t, tensor.Copy(tensor.Of(got, 2, 2, 4), must(w.Map())))
		assert.Equal(t, must(checkpoint.Load[float64](t.Context(), w)), got)
	}
	in := files{"m.safetensors": arrays{"a": want, "b.weight": ones, "b.weight_scale": two}.file()}
	c := openOnDisk(t, onDisk(t, in))
	mapped := must(must(c.Weight("a")).Map())
	assert.Equal(t, want.data, string(mapped.Data))
	assert.Same(t, &mapped.Data[96], &must(must(c.Weight("a")).Slice(0, 1, 2).Map()).Data[0])

	for _, w := range []checkpoint.Weight{
		must(c.Weight("b.weight")), must(must(open(t, in.fs(), ".")).Weight("a")),
		must(openOnDisk(t, "../../testdata/checkpoints/deflated.npz").Weight("ints")),
	} {
		_, err := w.Map()
		assert.ErrorIs(t, err, errors.ErrUnsupported)
	}
	w := must(c.Weight("a"))
	require.NoError(t, c.Close())
	_, err := w.Map()
	assert.ErrorIs(t, err, fs.ErrClosed)
	_, err = checkpoint.Load[float64](t.Context(), w)
	assert.ErrorIs(t, err, fs.ErrClosed)
}

func TestALargeLoadFillsEveryPiece(t *testing.T) {
	// With two workers, each takes several pieces in a turn, and the last turn is short.
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	values := make([]uint32, 9<<20+5)
	for i := range values {
		values[i] = uint32(i)
	}
	name := filepath.Join(t.TempDir(), "m.safetensors")
	require.NoError(t, checkpoint.Save(t.Context(), name, inMemory{"a": tensor.Of(values)}, saveOptions{}))
	loaded := must(checkpoint.Load[uint32](t.Context(), must(openOnDisk(t, name).Weight("a"))))
	assert.True(t, slices.Equal(values, loaded))
}

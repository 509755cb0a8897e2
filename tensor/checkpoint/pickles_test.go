package checkpoint_test

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/device"
	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/checkpoint"
)

var formatPT = map[string]string{"format": "pt"}

// pickle returns float32 and bfloat16 arrays as torch.save would, but compressed.
func (a arrays) pickle() string {
	records, opcodes := files{}, "\x80\x02}("
	for _, name := range slices.Sorted(maps.Keys(a)) {
		extents, strides, stride := "", "", int64(1)
		for _, extent := range slices.Backward(a[name].shape) {
			extents, strides, stride = fmt.Sprintf("I%d\n%s", extent, extents), fmt.Sprintf("I%d\n%s", stride, strides), stride*extent
		}
		key, class := fmt.Sprintf("U%c%s", len(name), name), map[string]string{"F32": "Float", "BF16": "BFloat16"}[string(a[name].dtype)]
		opcodes += fmt.Sprintf("%sctorch._utils\n_rebuild_tensor\n((U\x07storagectorch\n%sStorage\n%sU\x06cuda:0I%d\ntQK\x00(%st(%sttR", key, class, key, stride, extents, strides)
		records["archive/data/"+name] = a[name].data
	}
	records["archive/data.pkl"] = opcodes + "u."
	return records.zip()
}

func TestPicklesGiveWhatSafetensorsWritesOfThem(t *testing.T) {
	for name, want := range map[string]string{"state.pt": "state", "state.legacy.pt": "state", "state.protocol5.pt": "state", "types.pt": "types"} {
		out, err := files{"in": testdata("pytorch/" + name)}.convert(t, "in", options{})
		require.NoError(t, err, name)
		assert.Equal(t, parse(testdata("pytorch/"+want+".safetensors")), parse(out["out"]), name)
		requireSameBytes(t, testdata("pytorch/"+want+".safetensors"), out["out"])
	}
	for _, name := range []string{"bare.pt", "bare.big.pt"} {
		out := must(files{"voice.pt": testdata("pytorch/" + name)}.convert(t, "voice.pt", toBF16))
		assert.Equal(t, arrays{"voice": numbers(codec.BF16, shape{3, 2}, 0, 3, 1, 4, 2, 5)}, parse(out["out"]), name)
	}
}

func TestPicklesLoadAndCompare(t *testing.T) {
	fsys := os.DirFS("../../testdata/pytorch")
	pickled, plain := must(open(t, fsys, "state.pt")), must(open(t, fsys, "state.safetensors"))
	for _, d := range must(checkpoint.Diff(t.Context(), pickled, plain, device.CPU{})) {
		assert.True(t, d.Same(), d.Name)
	}
	for _, name := range []string{"views.transposed", "views.rows", "views.expanded", "signs.negative"} {
		got, want := must(pickled.Weight(name)).Slice(0, 1, 2), must(plain.Weight(name)).Slice(0, 1, 2)
		assert.Equal(t, must(checkpoint.Load[float32](t.Context(), want)), must(checkpoint.Load[float32](t.Context(), got)), name)
	}
	same := must(checkpoint.Diff(t.Context(), must(open(t, fsys, "bare.pt")), must(open(t, fsys, "bare.big.pt")), device.CPU{}))
	assert.Equal(t, []checkpoint.Difference{{Name: "bare"}}, same)
}

func TestSamplePickles(t *testing.T) {
	samples := os.Getenv("BUFCAST_SAMPLES")
	if samples == "" {
		t.Skip("BUFCAST_SAMPLES is not set")
	}
	in := readFolder(t, filepath.Join(samples, "torch"))
	for name := range in {
		assert.NotEmpty(t, parse(must(in.convert(t, name, options{}))["out"]), name)
	}
}

func TestADamagedStorageIsNotConverted(t *testing.T) {
	file := strings.Replace(testdata("pytorch/bare.pt"), "\x00\x00\xa0\x40", "\x00\x00\xa1\x40", 1) // its 5
	_, err := files{"in": file}.convert(t, "in", toBF16)
	assert.ErrorIs(t, err, checkpoint.ErrDamaged)
}

func TestARefusedEntryStopsOnlyWhatNeedsIt(t *testing.T) {
	in := files{"in": testdata("pytorch/mixed.pt")}
	_, err := in.convert(t, "in", options{})
	assert.ErrorContains(t, err, `"half_complex"`)
	_, err = in.convert(t, "in", options{Only: []string{"object"}})
	assert.ErrorIs(t, err, tensor.ErrPickle)
	assert.ErrorContains(t, err, "argparse.Namespace")
	assert.Equal(t, arrays{"good": numbers(codec.F32, shape{2, 2}, 1)}, parse(must(in.convert(t, "in", options{Only: []string{"good"}}))["out"]))
}

func TestAFolderOfPicklesTakesTheNamesOfSafetensors(t *testing.T) {
	first, second := arrays{"a.weight": twos, "a.bias": numbers(codec.F32, shape{2}, 7.01)}, arrays{"b.weight": twos}
	side := files{"training_args.bin": testdata("pytorch/no_tensor.pt"), "optimizer.pt": testdata("pytorch/state.pt"), "voices/af.pt": testdata("pytorch/bare.pt")}
	in := files{
		"pytorch_model-00001-of-00002.bin": first.pickle(), "pytorch_model-00002-of-00002.bin": second.pickle(),
		"pytorch_model.bin.index.json":          `{"weight_map":{"a.weight":"pytorch_model-00001-of-00002.bin","b.weight":"pytorch_model-00002-of-00002.bin"}}`,
		"unet/diffusion_pytorch_model.fp16.bin": second.pickle(), "tf_model.h5": "a twin", "MD5SUMS": "0 pytorch_model.bin.index.json",
	}
	maps.Copy(in, side)
	half := numbers(codec.F16, twos.shape, 2)
	out := must(in.convert(t, ".", options{To: codec.F16}))
	assert.JSONEq(t, `{"metadata":{"total_size":264},"weight_map":{"a.bias":"model-00001-of-00002.safetensors",`+
		`"a.weight":"model-00001-of-00002.safetensors","b.weight":"model-00002-of-00002.safetensors"}}`, out[indexName])
	want := files{
		"model-00001-of-00002.safetensors":              first.with("a.weight", half).fileWith(formatPT), // the bias stays wide
		"model-00002-of-00002.safetensors":              arrays{"b.weight": half}.fileWith(formatPT),
		"unet/diffusion_pytorch_model.fp16.safetensors": arrays{"b.weight": half}.fileWith(formatPT),
		indexName: out[indexName],
	}
	maps.Copy(want, side)
	assert.Equal(t, want, out)

	delete(in, "pytorch_model-00002-of-00002.bin")
	_, err := in.convert(t, ".", options{})
	assert.ErrorIs(t, err, checkpoint.ErrIncomplete)
}

func TestWhichPicklesAreWeights(t *testing.T) {
	weights := arrays{"a": twos}
	pickled, converted, module := weights.pickle(), weights.fileWith(formatPT), testdata("pytorch/module.pt")
	const staleIndex = `{"weight_map":{"a":"pytorch_model-00001-of-00001.bin"}}`
	for _, c := range []struct{ in, want files }{
		{files{"kokoro.pth": pickled, "optimizer.pt": pickled}, files{"kokoro.safetensors": converted, "optimizer.pt": pickled}},
		{files{"m.safetensors": converted, "head.pt": pickled, "sub/pytorch_model.bin": module, "pytorch_model.bin.index.json": staleIndex}, nil},
	} {
		if c.want == nil {
			c.want = c.in
		}
		assert.Equal(t, c.want, must(c.in.convert(t, ".", toBF16)))
	}
	for want, in := range map[string]files{
		"2 PyTorch files (a.pt, b.pt): name one":                                {"a.pt": pickled, "b.pt": pickled},
		"1 ONNX file (onnx/m.onnx), 1 msgpack (Flax) file (flax_model.msgpack)": {"onnx/m.onnx": "x", "flax_model.msgpack": "x"},
		"torch.nn.modules.linear.Linear":                                        {"pytorch_model.bin": module},
	} {
		_, err := in.convert(t, ".", toBF16)
		assert.ErrorContains(t, err, want)
		assert.ErrorIs(t, err, errors.ErrUnsupported)
	}
	_, err := files{"m.bin": pickled, "m.bin.index.json": `{"weight_map":{"a":"m.bin"}}`, "m.safetensors": arrays{"b": twos}.file()}.convert(t, ".", toBF16)
	assert.ErrorContains(t, err, "two of its files would become m.safetensors")
}

func TestRenamedWeightsStayPrivate(t *testing.T) {
	if runtime.GOOS == "windows" || runtime.GOARCH == "wasm" {
		t.Skip("there are no modes")
	}
	folder := onDisk(t, files{"pytorch_model.bin": arrays{"a": twos, "b": twos}.pickle()})
	require.NoError(t, os.Chmod(folder, 0o755))
	require.NoError(t, os.Chmod(filepath.Join(folder, "pytorch_model.bin"), 0o600))
	for _, c := range []struct {
		in, out, file string
		o             options
	}{
		{"", "out", "model.safetensors", options{}}, {"", "out.safetensors", "", options{}},
		{"", "out", "model-00002-of-00002.safetensors", options{MaxShardSize: 1}}, {"pytorch_model.bin", "out", indexName, options{MaxShardSize: 1}},
	} {
		input, out := must(checkpoint.Open(t.Context(), filepath.Join(folder, c.in), checkpoint.OpenOptions{})), filepath.Join(t.TempDir(), c.out)
		require.NoError(t, errors.Join(must(input.Plan(out, c.o)).Write(t.Context()), input.Close()))
		assert.Equal(t, os.FileMode(0o600), must(os.Stat(filepath.Join(out, c.file))).Mode(), c)
	}
}

func TestMapAPickle(t *testing.T) {
	c := must(checkpoint.Open(t.Context(), "../../testdata/pytorch/state.pt", checkpoint.OpenOptions{}))
	defer c.Close()
	rows, err := must(c.Weight("views.rows")).Map()
	if errors.Is(err, errors.ErrUnsupported) && runtime.GOARCH == "wasm" {
		t.Skip(err)
	}
	require.NoError(t, err)
	assert.True(t, bytes.Equal([]byte(parse(testdata("pytorch/state.safetensors"))["views.rows"].data), rows.Data))
	_, err = must(c.Weight("signs.negative")).Map()
	assert.Error(t, err, "its stored bytes are not its values")
}

package checkpoint_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/codec/block"
	"github.com/bufcast/bufcast/device"
	"github.com/bufcast/bufcast/tensor/checkpoint"
	"github.com/bufcast/bufcast/tensor/gguf"
)

type ggufTensor struct {
	kind  uint32
	shape shape
	data  string
}

// ggufModel has metadata of 32-bit integers: one is a number, and several are an array.
type ggufModel struct {
	metadata map[string][]int32
	tensors  map[string]ggufTensor
}

func (m ggufModel) file() string {
	le := binary.LittleEndian
	text := func(b []byte, s string) []byte { return append(le.AppendUint64(b, uint64(len(s))), s...) }
	aligned := func(b []byte) []byte { return append(b, make([]byte, -len(b)&31)...) }
	header := must(binary.Append([]byte("GGUF\x03\x00\x00\x00"), le, []uint64{uint64(len(m.tensors)), uint64(len(m.metadata))}))
	for key, values := range m.metadata {
		if header = text(header, key); len(values) == 1 {
			header = le.AppendUint32(header, 5)
		} else {
			header = le.AppendUint64(le.AppendUint32(le.AppendUint32(header, 9), 5), uint64(len(values)))
		}
		header = must(binary.Append(header, le, values))
	}
	var data []byte
	for name, t := range m.tensors {
		header = le.AppendUint32(text(header, name), uint32(len(t.shape)))
		for _, extent := range slices.Backward(t.shape) {
			header = le.AppendUint64(header, uint64(extent))
		}
		header = le.AppendUint64(le.AppendUint32(header, t.kind), uint64(len(data)))
		data = aligned(append(data, t.data...))
	}
	return string(append(aligned(header), data...))
}

// randomBlocks returns a tensor and its values. Its bytes are low, so that no scale is NaN or huge.
func randomBlocks(f block.Format, s shape) (ggufTensor, []float32) {
	random := rand.New(rand.NewPCG(uint64(f), 1))
	values := make([]float32, s.Elements())
	data := make([]byte, len(values)/f.Elements()*f.Size())
	for i := range data {
		data[i] = byte(random.IntN(0x38))
	}
	must(block.Decode(values, data, f))
	return ggufTensor{f.Type(), s, string(data)}, values
}

func TestGGUFLoadsInEveryTypeAndOrder(t *testing.T) {
	model, want := ggufModel{tensors: map[string]ggufTensor{"norm": {0, shape{1}, two.data}}}, map[string][]float32{"norm": {2}}
	for _, f := range block.Formats() {
		model.tensors[f.String()], want[f.String()] = randomBlocks(f, shape{2, 3, 512})
	}
	little := model.file()
	var big bytes.Buffer
	require.NoError(t, gguf.Swap(t.Context(), &big, strings.NewReader(little), int64(len(little)), gguf.BigEndian))
	for _, file := range []string{little, big.String()} {
		c := must(open(t, files{"m.gguf": file}.fs(), "m.gguf"))
		converted := parse(must(write(t, c, "out", options{To: codec.F32}))["out"])
		for name, values := range want {
			w := must(c.Weight(name))
			assert.Equal(t, values, must(checkpoint.Load[float32](t.Context(), w)), name)
			assert.Equal(t, array{"F32", w.Shape(), string(must(codec.Append(nil, values, codec.F32)))}, converted[name], name)
			rounded := make([]codec.BFloat16, len(values))
			must(codec.Cast(rounded, values))
			assertSlicesAgree(t, w, rounded)
		}
	}
	decoded := must(files{"in": little}.convert(t, "in", options{To: codec.F32}))["out"]
	for _, d := range diff(t, big.String(), decoded) {
		assert.True(t, d.Same(), d.Name)
	}
}

func TestGGUFSample(t *testing.T) {
	samples := os.Getenv("BUFCAST_SAMPLES")
	if samples == "" {
		t.Skip("BUFCAST_SAMPLES is not set")
	}
	c := must(open(t, os.DirFS(samples), "gguf/blocks.gguf"))
	converted := must(open(t, must(write(t, c, "out", options{To: codec.F32})).fs(), "out"))
	differences := must(checkpoint.Diff(t.Context(), c, converted, device.CPU{}))
	assert.Len(t, differences, 22)
	assert.True(t, differences[0].Same())
}

func splitModel() (in files, values []float32) {
	quantized, values := randomBlocks(block.Q4_K, shape{2, 256})
	metadata := func(number int32) map[string][]int32 {
		return map[string][]int32{"split.count": {2}, "split.no": {number}, "split.tensors.count": {2}}
	}
	head := ggufModel{metadata(0), map[string]ggufTensor{"norm": {0, shape{1}, two.data}}}
	maps.Copy(head.metadata, map[string][]int32{"layers": {7}, "general.file_type": {15}, "token_types": {1, 2}, "comfy.gguf.orig_shape.w": {4, 128}})
	return files{
		"m-00001-of-00002.gguf": head.file(), "m-00002-of-00002.gguf": ggufModel{metadata(1), map[string]ggufTensor{"w": quantized}}.file(),
		"README.md": "text",
	}, values
}

func TestASplitGGUFIsOneModel(t *testing.T) {
	in, values := splitModel()
	want := arrays{"norm": two, "w": {"BF16", shape{4, 128}, string(must(codec.Append(nil, values, codec.BF16)))}}
	for _, name := range []string{"m-00001-of-00002.gguf", "m-00002-of-00002.gguf", "."} {
		c := must(open(t, in.fs(), name))
		assert.Equal(t, []int{1, 2}, must(gguf.GetArray[int](c.GGUF(), "token_types")))
		assert.Equal(t, want.fileWith(map[string]string{"layers": "7"}), must(write(t, c, "out", toBF16))["out"])
		assert.Regexp(t, `keep GGUF's names.*left out: .*token_types`, strings.Join(must(c.Plan("out", toBF16)).Notes(), " "))
		assert.Len(t, must(write(t, c, "out", options{To: codec.BF16, MaxShardSize: 4})), 3)
		assert.Equal(t, arrays{"norm": two}, parse(must(write(t, c, "out", options{Only: []string{"norm"}}))["out"]))
	}
}

func TestGGUFRefusals(t *testing.T) {
	const second = "m-00002-of-00002.gguf"
	convert := func(change func(files), o options) error {
		in, _ := splitModel()
		change(in)
		_, err := in.convert(t, "m-00001-of-00002.gguf", o)
		return err
	}
	other := func(number int32, name string, tensor ggufTensor) func(files) {
		return func(in files) {
			in[second] = ggufModel{map[string][]int32{"split.count": {2}, "split.no": {number}}, map[string]ggufTensor{name: tensor}}.file()
		}
	}
	assert.ErrorIs(t, convert(func(in files) { delete(in, second) }, toBF16), checkpoint.ErrIncomplete)
	assert.ErrorIs(t, convert(other(0, "x", ggufTensor{0, shape{1}, two.data}), toBF16), checkpoint.ErrDamaged)
	assert.ErrorContains(t, convert(other(1, "norm", ggufTensor{0, shape{1}, two.data}), toBF16), "is in both")
	assert.ErrorContains(t, convert(other(1, "w", ggufTensor{0, shape{1}, two.data}), toBF16), "gives it the shape [4,128]")
	assert.ErrorIs(t, convert(other(1, "x", ggufTensor{99, shape{1}, ""}), toBF16), errors.ErrUnsupported)
	for remedy, o := range map[string]options{
		"set To":                             {},
		"correct it, or take it out of Keep": {To: codec.BF16, Keep: []string{"w"}},
	} {
		assert.ErrorContains(t, convert(func(files) {}, o), "has no type for Q4_K, so it must be decoded: "+remedy)
	}
	large := ggufModel{tensors: map[string]ggufTensor{"w": {0, shape{1, 1}, numbers(codec.F32, shape{1}, 1e9).data}}}
	_, overflow := files{"in.gguf": large.file()}.convert(t, "in.gguf", options{To: codec.F16})
	assert.ErrorContains(t, overflow, "choose a wider type, or set Overflow")
	_, misnamed := must(open(t, files{"in.gguf": large.file()}.fs(), "in.gguf")).Plan("out.safetensors", options{Quantization: "q8_0"})
	assert.EqualError(t, misnamed, "q8_0 is for an output that ends in .gguf")
	in, _ := splitModel()
	_, err := files{"model.safetensors": in[second]}.convert(t, ".", toBF16)
	assert.ErrorIs(t, err, checkpoint.ErrGGUF)
}

func TestNVFP4InGGUFHasASecondScale(t *testing.T) {
	experts, values := randomBlocks(block.NVFP4, shape{2, 3, 64})
	for i := range values {
		values[i] *= []float32{2, 0.5}[i/(3*64)]
	}
	model := ggufModel{tensors: map[string]ggufTensor{
		"up.weight": experts, "up.scale": {0, shape{2}, numbers(codec.F32, shape{2}, 2, 0.5).data}, "up.input_scale": {0, shape{1}, two.data},
	}}
	c := must(open(t, files{"in": model.file()}.fs(), "in"))
	assert.Len(t, slices.Collect(c.Weights()), 1)
	assert.Equal(t, values, must(checkpoint.Load[float32](t.Context(), must(c.Weight("up.weight")))))
	assertSlicesAgree(t, must(c.Weight("up.weight")), values)

	model.tensors["up.scale"] = ggufTensor{0, shape{3}, numbers(codec.F32, shape{3}, 2).data}
	_, err := files{"in": model.file()}.convert(t, "in", toBF16)
	assert.ErrorContains(t, err, "fits neither")
}

func TestAPrivateSplitKeepsTheOutputPrivate(t *testing.T) {
	if runtime.GOOS == "windows" || runtime.GOOS == "js" {
		t.Skip("this system has no such modes")
	}
	in, _ := splitModel()
	folder, out := onDisk(t, in), filepath.Join(t.TempDir(), "out")
	require.NoError(t, os.Chmod(filepath.Join(folder, "m-00002-of-00002.gguf"), 0o600))
	require.NoError(t, must(openOnDisk(t, folder).Plan(out, toBF16)).Write(t.Context()))
	assert.EqualValues(t, 0o600, must(os.Stat(out)).Mode())
}

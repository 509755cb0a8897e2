package fuzz_test

import (
	"bytes"
	"io"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/device"
	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/checkpoint"
	"github.com/bufcast/bufcast/tensor/gguf"
	"github.com/bufcast/bufcast/tensor/npy"
	"github.com/bufcast/bufcast/tensor/safetensors"
)

func seedFiles(f *testing.F, names ...string) {
	for _, name := range names {
		file, err := os.ReadFile("../testdata/checkpoints/" + name)
		require.NoError(f, err)
		f.Add(file)
	}
}

// smallShard is one scaled weight, small enough for mutations to hit its header.
func smallShard(f *testing.F) []byte {
	h := safetensors.Header{Metadata: map[string]string{"_quantization_metadata": `{"layers":{}}`}, Tensors: []safetensors.Tensor{
		{Name: "a.weight", DType: "F8_E4M3", Shape: tensor.Shape{3, 4}}, {Name: "a.weight_scale", DType: "F16", Shape: tensor.Shape{2, 2}},
	}}
	header, err := h.Layout()
	require.NoError(f, err)
	return append(header, "88888888888888888888"...)
}

// A header that is accepted can be written and read again.
func FuzzSafetensors(f *testing.F) {
	f.Add(smallShard(f))
	f.Fuzz(func(t *testing.T, file []byte) {
		h, err := safetensors.ReadHeader(bytes.NewReader(file), int64(len(file)))
		if err != nil {
			return
		}
		again, err := h.Layout()
		require.NoError(t, err)
		for _, entry := range h.Tensors {
			require.LessOrEqual(t, entry.Size, int64(len(file)))
			again = append(again, make([]byte, entry.Size)...)
		}
		reread, err := safetensors.ReadHeader(bytes.NewReader(again), int64(len(again)))
		require.NoError(t, err)
		require.Equal(t, h.Metadata, reread.Metadata)
		require.ElementsMatch(t, h.Tensors, reread.Tensors)
	})
}

func FuzzNPY(f *testing.F) {
	seedFiles(f, "fortran.npy", "bfloat16.npy")
	f.Fuzz(func(t *testing.T, file []byte) {
		r := bytes.NewReader(file)
		if h, err := npy.ReadHeader(r, r.Size()); err == nil {
			require.NoError(t, h.Shape.Validate())
			require.EqualValues(t, r.Len(), h.DataSize())
		}
	})
}

func FuzzNPZ(f *testing.F) {
	seedFiles(f, "stored.npz", "deflated.npz")
	f.Fuzz(func(t *testing.T, file []byte) {
		arrays, _ := npy.ReadArchive(bytes.NewReader(file), int64(len(file)))
		for _, array := range arrays {
			r, err := array.Open()
			require.NoError(t, err)
			if n, err := io.Copy(io.Discard, r); err == nil {
				require.Equal(t, array.DataSize(), n)
			}
			_ = r.Close()
		}
	})
}

// Swapping there and back gives the same file.
func FuzzGGUF(f *testing.F) {
	seedFiles(f, "little.gguf", "big.gguf")
	f.Fuzz(func(t *testing.T, file []byte) {
		size := int64(len(file))
		h, err := gguf.ReadHeader(bytes.NewReader(file), size)
		var there, back bytes.Buffer
		if err != nil || gguf.Swap(t.Context(), &there, bytes.NewReader(file), size, !h.Order) != nil {
			return
		}
		require.NoError(t, gguf.Swap(t.Context(), &back, bytes.NewReader(there.Bytes()), size, h.Order))
		require.Equal(t, file, back.Bytes())
	})
}

// Whatever converts has the planned size, and keeps its names and shapes.
func FuzzCheckpoint(f *testing.F) {
	seedFiles(f, "schemes.safetensors", "fortran.npy", "stored.npz", "little.gguf", "big.gguf")
	seedPacked(f)
	f.Fuzz(func(t *testing.T, file []byte) {
		fsys := fstest.MapFS{"in": {Data: file}}
		var declared checkpoint.OpenOptions
		if bytes.Contains(file, []byte("weight_scale_2")) && !bytes.Contains(file, []byte("comfy_quant")) {
			declared.Scheme = checkpoint.SchemeModelOpt
		}
		in, err := checkpoint.OpenFS(t.Context(), fsys, "in", declared)
		if err != nil {
			return
		}
		defer in.Close()
		for _, o := range []checkpoint.Options{{To: codec.F32}, {To: codec.E4M3FNUZ}, {To: codec.E5M2, Scale: checkpoint.ScaleBlock}} {
			var written bytes.Buffer
			plan, err := in.Plan("out", o)
			if err != nil || plan.StreamShard(t.Context(), "in", &written) != nil {
				continue
			}
			require.EqualValues(t, written.Len(), plan.Size())
			fsys["out"] = &fstest.MapFile{Data: written.Bytes()}
			out, err := checkpoint.OpenFS(t.Context(), fsys, "out", checkpoint.OpenOptions{})
			require.NoError(t, err)
			differences, _ := checkpoint.Diff(t.Context(), in, out, device.CPU{})
			for _, d := range differences {
				if o.Scale != "" && d.Problem == "only in A" && strings.Contains(d.Name, "scale") {
					continue // a new scheme keeps none of the old one's scales for activations
				}
				require.Empty(t, d.Problem, d.Name)
			}
		}
	})
}

// A folder that converts can be converted again, so its JSON is still sound.
func FuzzConfigAndIndex(f *testing.F) {
	shard := smallShard(f)
	f.Add(`{"x": -Infinity, "dtype": "a", "quantization_config": {"weight_block_size": [2, 2]}, "text_config": {}}`,
		`{"metadata": {"total_size": 1}, "weight_map": {"a.weight": "m.safetensors"}}`)
	f.Fuzz(func(t *testing.T, config, index string) {
		fsys := fstest.MapFS{"m.safetensors": {Data: shard}, "config.json": {Data: []byte(config)}, "m.safetensors.index.json": {Data: []byte(index)}}
		in, err := checkpoint.OpenFS(t.Context(), fsys, ".", checkpoint.OpenOptions{})
		if err != nil {
			return
		}
		if _, err := in.Plan("out", checkpoint.Options{To: codec.F16}); err != nil {
			return
		}
		folder := t.TempDir()
		plan, err := in.Plan(folder, checkpoint.Options{To: codec.F16})
		require.NoError(t, err)
		require.NoError(t, plan.Write(t.Context()))
		out, err := checkpoint.Open(t.Context(), folder, checkpoint.OpenOptions{})
		require.NoError(t, err)
		defer out.Close()
		_, err = out.Plan("again", checkpoint.Options{To: codec.F32})
		require.NoError(t, err)
	})
}

package checkpoint_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/tensor/checkpoint"
)

func skippedBy(t *testing.T, in files, o options) (names []string) {
	for _, skipped := range must(must(open(t, in.fs(), ".")).Plan("out", o)).Skipped() {
		names = append(names, skipped.Name)
	}
	return names
}

func TestOnlyTwinsAreLeftOut(t *testing.T) {
	for weights, c := range map[string]struct{ twins, others string }{
		"model.safetensors": {
			"pytorch_model.bin pytorch_model-00001-of-00002.bin pytorch_model.bin.index.json tf_model.h5 flax_model.msgpack original/consolidated.01.pth",
			"speech_tokenizer.onnx mmproj-f16.gguf model.gguf model.ckpt model_head.pt pytorch_model.ema.bin adapter_model.bin onnx/vocoder.onnx original/voice.pt",
		},
		"model.safetensors-00001-of-00001.safetensors": {"pytorch_model.bin", "sub/pytorch_model.bin"},
		"adapter_model.safetensors":                    {"adapter_model.bin", "pytorch_model.bin consolidated.00.pth"},
		"unet/diffusion_pytorch_model.fp16.safetensors": {
			"unet/diffusion_pytorch_model.fp16.bin unet/diffusion_pytorch_model.bin.index.fp16.json", "unet/diffusion_pytorch_model.bin",
		},
	} {
		want := files{weights: arrays{"a.weight": twos}.file()}
		for name := range strings.FieldsSeq(c.others) {
			want[name] = name
		}
		in := maps.Clone(want)
		for name := range strings.FieldsSeq(c.twins) {
			in[name] = name
		}
		assert.Equal(t, want, must(in.convert(t, ".", toBF16)))
		assert.ElementsMatch(t, strings.Fields(c.twins), skippedBy(t, in, toBF16))
		assert.Equal(t, in, must(in.convert(t, ".", options{To: codec.BF16, CopyTwins: true})))
	}
}

// inBlocksOf100 is misread by whoever takes the blocks to be of 128 rows.
var (
	inBlocksOf100   = arrays{"a.weight": numbers(codec.E4M3FN, shape{200, 1}, 1), "a.weight_scale_inv": numbers(codec.F32, shape{2, 1}, 2, 3)}
	fromBlocksOf100 = arrays{"a.weight": numbers(codec.BF16, shape{200, 1}, slices.Concat(slices.Repeat([]float64{2}, 100), slices.Repeat([]float64{3}, 100))...)}
)

const blocksOf100 = `{"quant_method":"fp8","weight_block_size":[100,100]}`

func TestConfigsAreReadAndUpdatedAtAnyDepth(t *testing.T) {
	const described = `"quantization_config":` + blocksOf100
	for _, c := range []struct{ name, before, after string }{
		{"config.json", `{"llm_config":{"n":1,` + described + `}}`, `{"llm_config":{"n":1}}`},
		{"config.json", `{"vision_config":{` + described + `},"a":{"b":[1,{` + described + `}]}}`, `{"vision_config":{},"a":{"b":[1,{}]}}`},
		{"config.json", `{` + described + `,"thinker":{"text_config":{"dtype":"float16","torch_dtype":"float32"},"dtype":"int64"}}`,
			`{"thinker":{"text_config":{"dtype":"bfloat16","torch_dtype":"bfloat16"},"dtype":"int64"}}`},
		{"params.json", `{"dim":1,` + described + `}`, `{"dim":1}`},
		{"params.json", `{"dim":1,"quantization":{"qformat_weight":"fp8_e4m3","block_size_out":100,"block_size_in":100}}`, `{"dim":1}`},
	} {
		out := must(files{"consolidated.safetensors": inBlocksOf100.file(), c.name: c.before}.convert(t, ".", toBF16))
		assert.Equal(t, files{"consolidated.safetensors": fromBlocksOf100.file(), c.name: c.after}, out)
	}
	for config, want := range map[string]string{
		`{"llm_config":{"quantization_config":{"quant_method":"awq"}}}`: "AWQ",
		strings.Repeat(`{"a":`, 70) + "1" + strings.Repeat("}", 70):     "limit of 64 levels",
	} {
		_, err := files{"m.safetensors": inBlocksOf100.file(), "config.json": config}.convert(t, ".", toBF16)
		assert.ErrorContains(t, err, want)
	}
}

func TestAPartThatStaysWideKeepsItsType(t *testing.T) {
	in := files{"m.safetensors": routerModel(codec.BF16, codec.F32).file(), "config.json": `{"dtype":"bfloat16","router":{"dtype":"float32"}}`}
	assert.JSONEq(t, `{"dtype":"float16","router":{"dtype":"float32"}}`, must(in.convert(t, ".", options{To: codec.F16}))["config.json"])
}

func TestMetadataIsReadAndUpdated(t *testing.T) {
	in := files{"in": inBlocksOf100.fileWith(map[string]string{
		"quantization_config": blocksOf100, "modelspec.hash_sha256": "0xab", "sshs_model_hash": "cd", "modelspec.title": "t", "dtype": "fp16",
	})}
	assert.Equal(t, fromBlocksOf100.fileWith(map[string]string{"modelspec.title": "t", "dtype": "bfloat16"}), must(in.convert(t, "in", toBF16))["out"])
	notes := must(must(open(t, in.fs(), "in")).Plan("out", toBF16)).Notes()
	assert.Regexp(t, `"modelspec.hash_sha256" is left out.*"quantization_config" is left out.*"sshs_model_hash" is left out`, strings.Join(notes, " "))

	in = files{"in": inBlocksOf100.fileWith(map[string]string{"config": `{"n":1,"quantization_config":` + blocksOf100 + `}`})}
	assert.Equal(t, fromBlocksOf100.fileWith(map[string]string{"config": `{"n":1}`}), must(in.convert(t, "in", toBF16))["out"])

	unchanged := files{"in": arrays{"a": twos}.fileWith(map[string]string{"modelspec.hash_sha256": "0xab", "config": "not JSON"})}
	assert.Equal(t, unchanged["in"], must(unchanged.convert(t, "in", toBF16))["out"])
}

func TestStaleChecksumsAreLeftOut(t *testing.T) {
	stale := files{
		"SHA256SUMS": "ab *./sub/my model.safetensors\r\ncd  tokenizer.json\r\n", "SHA256SUMS.asc": "signature", "model.sig": "{}",
		"sub/my model.safetensors.md5": "ab", "sub/checksums.txt": "MD5 (config.json) = ab",
	}
	in := files{
		"sub/my model.safetensors": arrays{"a": two}.file(), "sub/config.json": "{}", "tokenizer.json": "{}",
		"tokenizer.json.sha256": "cd  tokenizer.json", "checksum.py": `open("config.json")`,
	}
	maps.Copy(in, stale)
	assert.ElementsMatch(t, slices.Collect(maps.Keys(stale)), skippedBy(t, in, toBF16))
	assert.Len(t, must(in.convert(t, ".", toBF16)), len(in)-len(stale))
}

func TestAnArchiveKeepsArraysThatAreNoNumbers(t *testing.T) {
	npyFile := func(descr, data string) string {
		header := "{'descr': " + descr + ", 'fortran_order': False, 'shape': (2,), }\n"
		return "\x93NUMPY\x01\x00" + string([]byte{byte(len(header)), 0}) + header + data
	}
	members := files{
		"names.npy": npyFile("'<U1'", "a\x00\x00\x00b\x00\x00\x00"), "records.npy": npyFile("[('shape', '|u1', (1,))]", "ab"),
		"x.npy": npyFile("'<f4'", two.data+two.data),
	}
	c, err := open(t, files{"in": members.zip()}.fs(), "in")
	if !assert.NoError(t, err) {
		return
	}
	assert.Equal(t, checkpoint.Tensor{Name: "names", Type: "<U1", Shape: shape{2}, Size: int64(len(members["names.npy"]))}, c.Files()[0].Tensors[0])
	out := unzip(t, must(write(t, c, "out.npz", options{To: codec.F16}))["out.npz"])
	assert.Equal(t, members["names.npy"], out["names.npy"])
	assert.Equal(t, members["records.npy"], out["records.npy"])
	assert.Contains(t, out["x.npy"], "<f2")
	_, err = write(t, c, "out.safetensors", toBF16)
	assert.ErrorContains(t, err, `array "names": string arrays are not supported`)
}

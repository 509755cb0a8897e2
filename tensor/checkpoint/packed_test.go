package checkpoint_test

import (
	"errors"
	"io/fs"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/device"
	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/checkpoint"
	"github.com/bufcast/bufcast/tensor/safetensors"
)

func drawn(name string, seed uint64, large int64) sample {
	return packers[name](packer{rand.New(rand.NewPCG(seed, 17)), large})
}

// firstDrawn returns the first sample of a packer that passes a test.
func firstDrawn(name string, large int64, wanted func(sample) bool) sample {
	for seed := uint64(0); ; seed++ {
		if s := drawn(name, seed, large); wanted(s) {
			return s
		}
	}
}

func (s sample) open(t *testing.T) *checkpoint.Checkpoint {
	return must(openWith(t, s.folder().fs(), ".", checkpoint.OpenOptions{Scheme: s.scheme}))
}

func (s sample) rounded(to codec.Format) arrays {
	return arrays{"a.weight": {numbers(to, shape{}, 0).dtype, s.shape, string(must(codec.Append(nil, s.values(), to)))}}
}

// check converts, loads, slices and compares a sample.
func (s sample) check(t *testing.T, scheme string, to codec.Format) {
	t.Helper()
	c, want := s.open(t), s.rounded(to).file()
	out, err := write(t, c, "out", options{To: to})
	require.NoError(t, err)
	requireSameBytes(t, want, out["model.safetensors"])
	if s.config != "" {
		assert.JSONEq(t, `{"n":1}`, out["config.json"])
	}
	w, values := must(c.Weight("a.weight")), s.values()
	assert.Contains(t, w.Stored().Scheme, scheme)
	requireSameBytes(t, string(codec.Bytes(values)), string(codec.Bytes(must(checkpoint.Load[float32](t.Context(), w)))))
	last := len(s.shape) - 1
	if columns := s.shape[last]; columns > 64 { // whole runs, as a tensor-parallel loader takes them
		assert.True(t, slices.Equal(sliced(values, s.shape, last, 32, columns), must(checkpoint.Load[float32](t.Context(), w.Slice(last, 32, columns)))))
	}
	if len(values) < 100_000 {
		assertSlicesAgree(t, w, values)
	}
	exact := must(open(t, files{"in": s.rounded(codec.F32).file()}.fs(), "in"))
	for _, d := range must(checkpoint.Diff(t.Context(), c, exact, device.CPU{})) {
		assert.True(t, d.Same(), d)
	}
}

var wideFloats = []codec.Format{codec.BF16, codec.F16, codec.F32}

func TestRandomLayoutsMatchTheReference(t *testing.T) {
	for name := range packers {
		t.Run(name, func(t *testing.T) {
			seeds := uint64(12)
			switch {
			case testing.Short():
				seeds = 3
			case name == "compressed-tensors" || name == "FP8":
				seeds = 30
			}
			for seed := range seeds {
				s := drawn(name, seed, 1)
				t.Log(seed, s.shape, s.config)
				s.check(t, name, wideFloats[seed%3])
			}
		})
	}
}

// Too few draws have bytes without zero points, whose offset a kernel takes off.
func TestPackedBytesMatchTheReference(t *testing.T) {
	const name = "compressed-tensors"
	s := firstDrawn(name, 1, func(s sample) bool {
		return has("a.weight_packed")(s) && !has("a.weight_zero_point")(s) && !has("a.weight_g_idx")(s) &&
			strings.Contains(s.config, `"num_bits":8,"strategy":"group","group_size":128`)
	})
	for _, to := range wideFloats {
		s.check(t, name, to)
	}
}

func TestLargePackedWeightsComeInPieces(t *testing.T) {
	if testing.Short() {
		t.Skip("the reference is slow")
	}
	for name, large := range map[string]int64{"AWQ": 7, "GPTQ": 6, "bitsandbytes NF4": 7, "NVFP4 (ComfyUI)": 4, "MLX affine": 7} {
		s := drawn(name, 1, large)
		t.Log(name, s.shape)
		s.check(t, name, codec.BF16)
		// Many workers have small buffers each.
		out := must(write(t, s.open(t), "out", options{To: codec.F32, CPU: device.CPU{Limit: 256}}))
		requireSameBytes(t, s.rounded(codec.F32).file(), out["model.safetensors"])
	}
}

// Transposed codes are read in bands of some 12 million. Slices of a few rows take one band
// each, as the weights that the reference checks do.
func TestBandsAgreeWithSlices(t *testing.T) {
	if testing.Short() {
		t.Skip("the weights are large")
	}
	const rows, columns, step = 2112, 8320, 264
	for _, name := range []string{"awq", "gptq", "gptq_order"} {
		c := packedLayers(rows, columns)[name]().open(t)
		w, want := must(c.Weight("a.weight")), make([]codec.BFloat16, rows*columns)
		for row := int64(0); row < rows; row += step {
			require.NoError(t, checkpoint.Read(t.Context(), want[row*columns:], w.Slice(0, row, row+step)))
		}
		got := slices.Repeat([]codec.BFloat16{1}, len(want)) // touched, and so streamed
		require.NoError(t, checkpoint.Read(t.Context(), got, w))
		assert.True(t, slices.Equal(want, got), name)

		var file strings.Builder
		require.NoError(t, must(c.Plan("out", toBF16)).StreamShard(t.Context(), "model.safetensors", &file))
		assert.True(t, strings.HasSuffix(file.String(), string(must(codec.Append(nil, want, codec.BF16)))), name)
	}
}

// A large weight is read through a mapping if its destination is touched. The shapes end
// inside a tile on both axes, and the odd start keeps rows off the cache lines.
func TestMappedWeightsAgreeWithReadOnes(t *testing.T) {
	if testing.Short() {
		t.Skip("the weights are large")
	}
	const rows, columns = 952, 8320
	room := slices.Repeat([]float32{1}, rows*columns+1)
	for name, layer := range packedLayers(rows, columns) {
		folder := layer().folder()
		read, mapped := must(must(open(t, folder.fs(), ".")).Weight("a.weight")), must(openOnDisk(t, onDisk(t, folder)).Weight("a.weight"))
		agrees := func(want, got []byte, err error) {
			assert.True(t, err == nil && slices.Equal(want, got), "%s: %v", name, err)
		}
		shorts := must(tensor.View[codec.BFloat16](tensor.Array{Data: codec.Bytes(room), Format: codec.FormatOf[codec.BFloat16](), Shape: shape{rows * columns}}))
		agrees(codec.Bytes(must(checkpoint.Load[codec.BFloat16](t.Context(), read))), codec.Bytes(shorts), checkpoint.Read(t.Context(), shorts, mapped))
		if strings.HasPrefix(name, "gptq") {
			agrees(codec.Bytes(must(checkpoint.Load[float32](t.Context(), read))), codec.Bytes(room[1:]), checkpoint.Read(t.Context(), room[1:], mapped))
		}
	}
}

// Scales of 32 bits take the kernel that writes many rows, on every tier. The slice ends inside a
// run of codes, and so keeps its streamed rows off the cache lines.
func TestARaggedSliceOfShuffledGroups(t *testing.T) {
	if testing.Short() {
		t.Skip("the weight is large")
	}
	const rows, columns, kept = 512, 8320, 8310
	w := must(packedLayers(rows, columns)["gptq_order_f32"]().open(t).Weight("a.weight"))
	want, got := sliced(must(checkpoint.Load[float32](t.Context(), w)), w.Shape(), 1, 0, kept), slices.Repeat([]float32{1}, rows*kept)
	require.NoError(t, checkpoint.Read(t.Context(), got, w.Slice(1, 0, kept)))
	assert.True(t, slices.Equal(want, got))
}

func TestQuantizedSamples(t *testing.T) {
	samples := os.Getenv("BUFCAST_SAMPLES")
	if samples == "" {
		t.Skip("BUFCAST_SAMPLES is not set")
	}
	const ending = ".expected_bf16.safetensors"
	expected := must(filepath.Glob(filepath.Join(samples, "quantized", "*"+ending)))
	require.NotEmpty(t, expected)
	for _, name := range expected {
		t.Run(filepath.Base(name), func(t *testing.T) {
			out, err := write(t, openOnDisk(t, strings.TrimSuffix(name, ending)), "out", toBF16)
			require.NoError(t, err)
			requireSameBytes(t, parse(string(must(os.ReadFile(name)))).file(), parse(out["model.safetensors"]).file())
			assert.JSONEq(t, `{"model_type":"llama"}`, out["config.json"])
		})
	}
}

func has(names ...string) func(sample) bool {
	return func(s sample) bool {
		return s.config != "" && s.shape[len(s.shape)-1] > 128 && !slices.ContainsFunc(names, func(name string) bool { return s.tensors[name].dtype == "" })
	}
}

func (s sample) without(names ...string) sample {
	s.tensors = maps.Clone(s.tensors)
	for _, name := range names {
		delete(s.tensors, name)
	}
	return s
}

func (s sample) with(name string, a array) sample {
	s.tensors = s.tensors.with(name, a)
	return s
}

// saying replaces a part of the config, or with "" all of it.
func (s sample) saying(before, after string) sample {
	if before == "" {
		before = s.config
	}
	s.config = strings.ReplaceAll(s.config, before, after)
	return s
}

func TestDoubtfulLayoutsAreRefused(t *testing.T) {
	const state = "a.weight.quant_state.bitsandbytes__nf4"
	awq, nf4, int8s := firstDrawn("AWQ", 1, has()), firstDrawn("bitsandbytes NF4", 1, has("a.weight.nested_absmax")), drawn("bitsandbytes int8", 0, 1)
	gptq := firstDrawn("GPTQ", 1, func(s sample) bool { return has()(s) && strings.Contains(s.config, `true,"checkpoint_format":"gptq"`) })
	packed, bytes := firstDrawn("compressed-tensors", 1, has("a.weight_packed", "a.weight_zero_point", "a.weight_g_idx")), firstDrawn("compressed-tensors", 1, has("a.weight"))
	mlx := firstDrawn("MLX affine", 1, func(s sample) bool { return strings.Contains(s.config, `"quantization":{"bits":4,"group_size":64}`) })
	comfy := firstDrawn("NVFP4 (ComfyUI)", 1, func(s sample) bool { return s.scheme == "" })
	threeBits := sample{
		tensors: arrays{"a.qweight": numbers(codec.I32, shape{3, 32}, 1), "a.qzeros": numbers(codec.I32, shape{1, 3}, 1), "a.scales": numbers(codec.F16, shape{1, 32}, 1)},
		config:  `"quantization_config":{"quant_method":"gptq","bits":3,"group_size":-1}`,
	}
	scaled := sample{tensors: arrays{"a.weight": ones, "a.weight_scale": two}}
	described := func(text string) sample { return scaled.withConfig(`"quantization_config":` + text) }

	for class, cases := range map[error]map[string]sample{
		errors.ErrUnsupported: {
			`version "gemv" of AWQ`:                awq.saying("GEMM", "gemv"),
			`version "llm-awq"`:                    awq.saying(`"version":"GEMM"`, `"backend":"llm-awq"`),
			"8-bit AWQ":                            awq.saying(`"bits":4`, `"bits":8`),
			`version "marlin" of GPTQ`:             gptq.saying(`"checkpoint_format":"gptq"`, `"is_marlin_format":true`),
			"3-bit GPTQ":                           threeBits,
			"AUTO-ROUND":                           gptq.saying(`"quant_method":"gptq"`, `"quant_method":"auto-round"`),
			"the rotation in":                      gptq.saying(`"bits"`, `"rotation":"hadamard","bits"`),
			"zero points in two ways":              gptq.saying("", ""),
			"a.channel_scales":                     awq.with("a.channel_scales", two),
			"Conv1D of gpt2":                       int8s.renamed("a.", "h.0.attn.c_proj.").withConfig(`"model_type":"gpt2"`),
			"tiles for one kind of GPU":            int8s.with("a.weight_format", octets("\x03")),
			"only beside a config.json":            bytes.saying("", ""),
			"marlin-24":                            packed.with("a.scale_packed", two),
			"MLX gives these shapes":               mlx.saying("", ""),
			`MLX's mode "int3"`:                    mlx.saying(`"bits"`, `"mode":"int3","bits"`),
			"its marker gives the shape":           comfy.with("a.comfy_quant", marker(`{"format":"nvfp4","orig_shape":[1,2,3]}`)),
			"markers leave this layer out":         comfy.without("a.comfy_quant").with("b.comfy_quant", marker(`{"format":"float8_e4m3fn"}`)),
			"the ch_axis in":                       described(`{"quant_method":"quark","global_quant_config":{"weight":{"qscheme":"per_channel","ch_axis":1}}}`),
			"the weight_scale_semantics in":        described(`{"quant_method":"fp8","weight_scale_semantics":"inverse"}`),
			`beside "a.scale"`:                     {tensors: arrays{"a.weight": numbers(codec.I8, shape{1, 16}, 1), "a.scale": two.reshaped(1, 1)}},
			"named like AWQ or GPTQ, but a layout": awq.with("a.qweight", numbers(codec.I16, shape{2, 2}, 1)),
		},
		checkpoint.ErrDamaged: {
			"the group size in":                awq.saying(`"group_size":`, `"group_size":1`),
			`does not go with "a.qzeros"`:      awq.with("a.qzeros", numbers(codec.I32, shape{1, 1}, 1)),
			`it is GPTQ, but`:                  awq.withConfig(gptq.config),
			"names the method BITSANDBYTES":    awq.withConfig(nf4.config),
			"names the method AWQ":             scaled.withConfig(awq.config),
			"the bits in":                      gptq.saying(`"bits":`, `"bits":1`),
			`both "gptq" and "gptq_v2"`:        gptq.saying(`"bits"`, `"format":"gptq_v2","bits"`),
			"in group 99":                      gptq.with("a.g_idx", numbers(codec.I32, gptq.shape[1:], 0, 99)),
			"in group -1":                      gptq.with("a.g_idx", numbers(codec.I32, gptq.shape[1:], -1)),
			"no group of":                      packed.saying(`"group_size":`, `"group_size":1`),
			"gives the shape [-5":              packed.with("a.weight_shape", numbers(codec.I64, packed.tensors["a.weight_shape"].shape, -5)),
			`with "a.weight_zero_point"`:       packed.with("a.weight_zero_point", two),
			"not valid JSON":                   nf4.with(state, marker("{")),
			"its block size is 0":              nf4.with(state, marker(`{"shape":[1]}`)),
			"a finite offset":                  nf4.with(state, marker(`{"shape":[1],"blocksize":64,"nested_blocksize":256,"nested_offset":NaN}`)),
			"bytes, but":                       nf4.with("a.weight", octets("a", 1, 1)),
			"are not finite":                   nf4.with("a.weight.quant_map", numbers(codec.F32, shape{16}, math.Inf(1))),
			`with "a.weight.nested_quant_map"`: nf4.with("a.weight.nested_quant_map", two),
			"MLX's bits and group size":        mlx.saying(`"bits":4`, `"bits":3`),
		},
		checkpoint.ErrIncomplete: {
			`"a.qzeros" is missing`:               awq.without("a.qzeros"),
			"AWQ or GPTQ that is not there":       awq.without("a.qweight"),
			`"a.g_idx" is missing`:                gptq.without("a.g_idx"),
			`"a.weight_zero_point" is missing`:    packed.without("a.weight_zero_point"),
			`"a.weight_g_idx" is missing`:         packed.without("a.weight_g_idx").saying(`"type"`, `"actorder":"group","type"`),
			`"a.weight.nested_absmax" is missing`: nf4.without("a.weight.nested_absmax"),
			state + `" is missing`:                nf4.without(state),
			`"a.biases" is missing`:               mlx.without("a.biases"),
			"has no scale":                        mlx.without("a.biases", "a.scales"),
		},
	} {
		for want, s := range cases {
			_, err := s.folder().convert(t, ".", toBF16)
			assert.ErrorContains(t, err, want)
			assert.ErrorIs(t, err, class, want)
		}
	}

	// A weight that is stored under another name is refused, not absent.
	_, refusal := gptq.saying("", "").open(t).Weight("a.weight")
	assert.ErrorContains(t, refusal, "zero points in two ways")
	// With a shard missing and no config, zero points may be in that shard.
	_, err := files{first: packed.without("a.weight_zero_point").tensors.file()}.convert(t, first, toBF16)
	assert.ErrorIs(t, err, checkpoint.ErrIncomplete)
	// Relabelling would change the bytes of words.
	_, err = firstDrawn("MLX", 1, func(s sample) bool { return strings.Contains(s.config, "mxfp8") }).folder().convert(t, ".", options{To: codec.E4M3FNUZ})
	assert.ErrorContains(t, err, "no lossless form")
}

func (s sample) withConfig(config string) sample {
	s.config = config
	return s
}

func (s sample) renamed(before, after string) sample {
	renamed := arrays{}
	for name, a := range s.tensors {
		renamed[strings.Replace(name, before, after, 1)] = a
	}
	s.tensors = renamed
	return s
}

func TestShuffledGroupsOfFourBits(t *testing.T) {
	for _, scales := range []safetensors.DType{"F16", "F32"} { // which may take different kernels
		s := firstDrawn("GPTQ", 1, func(s sample) bool {
			return has()(s) && s.tensors["a.scales"].dtype == scales && strings.Contains(s.config, `"bits":4,"group_size":128,"desc_act":true`)
		})
		for _, to := range wideFloats {
			s.check(t, "GPTQ", to)
		}
	}
	for _, hasZeros := range []bool{false, true} {
		firstDrawn("compressed-tensors", 1, func(s sample) bool {
			return has("a.weight_packed", "a.weight_g_idx")(s) && has("a.weight_zero_point")(s) == hasZeros &&
				s.tensors["a.weight_scale"].dtype == "BF16" && strings.Contains(s.config, `"num_bits":4`)
		}).check(t, "compressed-tensors", codec.BF16)
	}
}

func TestLayoutsThatNeedNoConfig(t *testing.T) {
	packed := firstDrawn("compressed-tensors", 1, has("a.weight_packed", "a.weight_zero_point", "a.weight_g_idx"))
	packed.saying("", "").check(t, "pack-quantized", codec.BF16)
	firstDrawn("MLX affine", 1, func(s sample) bool { return strings.Contains(s.config, `"bits":5`) }).saying("", "").check(t, "MLX", codec.BF16)

	// compressed-tensors starts g_idx as all −1, which means no order.
	inOrder := firstDrawn("compressed-tensors", 1, func(s sample) bool {
		return has()(s) && !has("a.weight_g_idx")(s) && strings.Contains(s.config, `"group"`)
	})
	inOrder.with("a.weight_g_idx", numbers(codec.I32, inOrder.shape[len(inOrder.shape)-1:], -1)).check(t, "compressed-tensors", codec.F16)
}

func TestAQuantizersOwnConfigIsReadAndLeftOut(t *testing.T) {
	gptq := firstDrawn("GPTQ", 1, func(s sample) bool { return strings.Contains(s.config, "gptq_v2") })
	in := files{
		"model.safetensors": gptq.tensors.file(), "quant_config.json": `{"other":1}`,
		"quantize_config.json": strings.Replace(gptq.config, `"quantization_config":{"quant_method":"gptq",`, "{", 1),
	}
	assert.Equal(t, files{"model.safetensors": gptq.rounded(codec.BF16).file(), "quant_config.json": `{"other":1}`}, must(in.convert(t, ".", toBF16)))
	kept := must(in.convert(t, ".", options{To: codec.BF16, Keep: []string{"a.weight"}}))
	assert.Equal(t, in, kept)

	in["model.safetensors"] = gptq.tensors.and(gptq.renamed("a.", "b.").tensors).file()
	_, err := in.convert(t, ".", options{To: codec.BF16, Keep: []string{"a.weight"}})
	assert.ErrorContains(t, err, "dequantized in part")
}

func TestPackedWeightsKeepTheirPartsTogether(t *testing.T) {
	for name := range packers {
		s := drawn(name, 2, 1)
		both := s
		both.tensors = s.tensors.with("c", twos)
		c := both.open(t)
		only := parse(must(write(t, c, "out", options{Only: []string{"a.weight"}}))["model.safetensors"])
		maps.DeleteFunc(s.tensors, func(name string, _ array) bool { return !strings.HasPrefix(name, "a.") })
		assert.Equal(t, s.tensors.file(), only.file(), name)

		shards := must(write(t, c, "out", options{MaxShardSize: 1}))
		again := must(openWith(t, shards.fs(), ".", checkpoint.OpenOptions{Scheme: s.scheme}))
		assert.True(t, slices.Equal(s.values(), must(checkpoint.Load[float32](t.Context(), must(again.Weight("a.weight"))))), name)
	}
	awq := firstDrawn("AWQ", 1, has())
	assert.Equal(t, awq.tensors, parse(must(write(t, awq.open(t), "out.safetensors", options{}))["out.safetensors"]))
	_, err := write(t, drawn("GPTQ", 0, 1).open(t), "out.safetensors", options{})
	assert.ErrorContains(t, err, "without the folder's config")
}

func TestMLXIsNoted(t *testing.T) {
	plan := must(drawn("MLX affine", 0, 1).open(t).Plan(filepath.Join(t.TempDir(), "out"), toBF16))
	assert.Contains(t, strings.Join(plan.Notes(), "\n"), "MLX's names")
}

func TestPackedWeightsLoseNothing(t *testing.T) {
	awq := firstDrawn("AWQ", 1, has())
	withScales := func(values ...float64) checkpoint.Weight {
		return must(awq.with("a.scales", numbers(codec.F32, awq.tensors["a.scales"].shape, values...)).open(t).Weight("a.weight"))
	}
	_, err := checkpoint.Load[codec.Float16](t.Context(), withScales(1, 1, 1e6))
	overflow, ok := errors.AsType[*codec.RangeError](err)
	require.True(t, ok)
	assert.EqualValues(t, must(checkpoint.Load[float32](t.Context(), withScales(1, 1, 1e6)))[overflow.Index], overflow.Value)
	_, err = checkpoint.Load[codec.Float16](t.Context(), withScales(1e-12))
	assert.ErrorContains(t, err, "would become zeros")
	for _, value := range must(checkpoint.Load[codec.BFloat16](t.Context(), withScales(math.NaN()))) {
		require.True(t, math.IsNaN(float64(value.Float32())))
	}
	assert.Len(t, must(checkpoint.Load[int8](t.Context(), withScales(2))), int(awq.shape.Elements()))
}

func TestASliceOfAPackedWeightReadsLittle(t *testing.T) {
	const side, groups = 2048, 16
	zeros := func(rows, columns int64) array {
		return array{"I32", shape{rows, columns}, strings.Repeat("\x00", int(4*rows*columns))}
	}
	scales := numbers(codec.F16, shape{groups, side}, 1)
	for _, s := range []sample{
		{tensors: arrays{"a.qweight": zeros(side, side/8), "a.qzeros": zeros(groups, side/8), "a.scales": scales}},
		{
			tensors: arrays{"a.qweight": zeros(side/8, side), "a.qzeros": zeros(groups, side/8), "a.scales": scales},
			config:  `"quantization_config":{"quant_method":"gptq","bits":4,"group_size":128}`,
		},
		{tensors: arrays{"a.weight_packed": zeros(side, side/8), "a.weight_scale": scales.reshaped(side, groups), "a.weight_shape": numbers(codec.I64, shape{2}, side)}},
	} {
		fsys, read := countReads(s.folder().fs())
		least := [2]int64{side * side, side * side} // of three tries, as in TestASliceReadsOnlyWhatItNeeds
		for range 3 {
			w := must(must(open(t, fsys, ".")).Weight("a.weight"))
			for axis := range least {
				read.Store(0)
				must(checkpoint.Load[float32](t.Context(), w.Slice(axis, 256, 256+side/8)))
				least[axis] = min(least[axis], read.Load())
			}
		}
		assert.Less(t, max(least[0], least[1]), int64(side*side/2/8)+int64(len(scales.data))+1024)
	}
}

// A fuzzer seldom changes a shape and its data together, so this does.
func TestAMisshapenPartIsReadOrRefusedWithAClass(t *testing.T) {
	random, rounds := packer{Rand: rand.New(rand.NewPCG(3, 3))}, 150
	if testing.Short() {
		rounds = 10
	}
	for _, scheme := range slices.Sorted(maps.Keys(packers)) {
		var s sample
		for round := range rounds {
			if round%15 == 0 {
				s = drawn(scheme, uint64(round), 1)
			}
			names := slices.Sorted(maps.Keys(s.tensors))
			name := oneOf(random, names...)
			a := s.tensors[name]
			format, sides := oneOf(random, codec.U8, codec.I8, codec.I32, codec.U32, codec.F16, codec.E4M3FN), slices.Clone(a.shape)
			switch change := random.IntN(4); {
			case change == 0 || len(sides) == 0:
				sides = oneOf(random, shape{}, shape{1}, shape{0}, append(shape{1}, sides...), append(sides, 1))
			case change > 1:
				side := &sides[random.IntN(len(sides))]
				*side = oneOf(random, 0, 1, *side+1, *side/2, *side*2)
			}
			changed := numbers(format, sides, 1)
			if random.IntN(4) > 0 { // the type stays
				changed = array{a.dtype, sides, strings.Repeat("\x01", len(a.data)/int(a.shape.Elements())*int(sides.Elements()))}
			}
			w, err := s.with(name, changed).open(t).Weight("a.weight")
			if err == nil {
				_, err = checkpoint.Load[float32](t.Context(), w)
			}
			classes := []error{nil, fs.ErrNotExist, errors.ErrUnsupported, checkpoint.ErrDamaged, checkpoint.ErrIncomplete}
			_, overflows := errors.AsType[*codec.RangeError](err)
			assert.True(t, overflows || slices.ContainsFunc(classes, func(class error) bool { return errors.Is(err, class) }), "%s, %s %v: %v", scheme, name, sides, err)
			if err != nil {
				assert.NotContains(t, err.Error(), "became shorter", "a read left its tensor")
			}
		}
	}
}

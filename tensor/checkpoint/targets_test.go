package checkpoint_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/tensor/checkpoint"
)

var (
	weightTargets = []checkpoint.Quantization{checkpoint.NVFP4, checkpoint.MXFP4, checkpoint.MXFP8, checkpoint.Int8}
	toNVFP4       = options{Quantization: checkpoint.NVFP4}
	toMXFP4       = options{Quantization: checkpoint.MXFP4}
	toMXFP8       = options{Quantization: checkpoint.MXFP8}
	toInt8        = options{Quantization: checkpoint.Int8}
)

// spread returns weights with a heavy tail. They come from integers, so that every
// processor gets the same, and have few enough digits for any float type.
func spread(f codec.Format, s ...int64) array {
	random, values := rand.New(rand.NewPCG(uint64(s[0]), 1)), make([]float64, shape(s).Elements())
	for i := range values {
		values[i] = math.Ldexp(float64(random.IntN(129)+random.IntN(129)-128), max(random.IntN(40)-36, 0)-11)
	}
	return numbers(f, s, values...)
}

func (a array) values() []float64 {
	f, _ := a.dtype.Format()
	values := make([]float64, len(a.data)*8/f.Bits())
	must(codec.Decode(values, []byte(a.data), f))
	return values
}

// plainly decodes a weight from the definitions of the layouts. It returns each code's scale too.
func (a arrays) plainly(name string) (values, scales []float64) {
	switch packed := a[name+"_packed"]; packed.dtype {
	case "U8":
		for _, pair := range []byte(packed.data) {
			for _, code := range []byte{pair & 15, pair >> 4} {
				values = append(values, [8]float64{0, 0.5, 1, 1.5, 2, 3, 4, 6}[code&7]*float64(1-2*int(code>>3)))
			}
		}
	case "I32":
		for _, code := range []byte(packed.data) {
			values = append(values, float64(code)-128)
		}
	default:
		values = a[name].values()
	}
	grid := a[name+"_scale"].values()
	for i := range values {
		scale := grid[i/(len(values)/len(grid))]
		if a[name+"_scale"].dtype == "U8" {
			scale = math.Ldexp(1, int(scale)-127)
		} else if global, ok := a[name+"_global_scale"]; ok {
			scale /= global.values()[0]
		}
		values[i], scales = values[i]*scale, append(scales, scale)
	}
	return values, scales
}

func (a arrays) outline() map[string]string {
	outline := map[string]string{}
	for name, t := range a {
		outline[name] = fmt.Sprint(t.dtype, " ", t.shape)
	}
	return outline
}

func squaredError(want, got []float64) (sum float64) {
	for i := range want {
		sum += (want[i] - got[i]) * (want[i] - got[i])
	}
	return sum
}

// nearestCodes rounds values to the codes of a format, under a scale for each.
func nearestCodes(values, scales []float64, f codec.Format) []float64 {
	quotients := make([]float64, len(values))
	for i := range values {
		if quotients[i] = values[i] / scales[i]; f == codec.I8 {
			quotients[i] = math.RoundToEven(quotients[i])
		}
	}
	must(codec.Decode(quotients, must(codec.Append(nil, quotients, f, codec.Saturate)), f))
	for i := range quotients {
		quotients[i] *= scales[i]
	}
	return quotients
}

func roundTrip(t *testing.T, a array, target checkpoint.Quantization) []float64 {
	t.Helper()
	quantized := must(files{"in": arrays{"a.weight": a}.file()}.convert(t, "in", options{Quantization: target}))
	return parse(must(quantized.convert(t, "out", options{To: codec.F32}))["out"])["a.weight"].values()
}

func largestOf(values []float64) float64 { return max(slices.Max(values), -slices.Min(values)) }

func TestTargetsWriteTheirTensors(t *testing.T) {
	in := arrays{"a.weight": spread(codec.BF16, 3, 64)}
	for target, want := range map[checkpoint.Quantization]map[string]string{
		"nvfp4": {"a.weight_packed": "U8 [3,32]", "a.weight_scale": "F8_E4M3 [3,4]", "a.weight_global_scale": "F32 [1]"},
		"mxfp4": {"a.weight_packed": "U8 [3,32]", "a.weight_scale": "U8 [3,2]"},
		"mxfp8": {"a.weight": "F8_E4M3 [3,64]", "a.weight_scale": "U8 [3,2]"},
		"int8":  {"a.weight": "I8 [3,64]", "a.weight_scale": "BF16 [3,1]"},
	} {
		assert.Equal(t, want, must(in.convert(t, options{Quantization: target})).outline())
	}

	const name = "layers.0.mlp.down_proj.weight"
	out := parse(must(folderOf("llama", arrays{name: in["a.weight"]}).convert(t, ".", toInt8))["model.safetensors"])
	assert.Equal(t, map[string]string{name + "_packed": "I32 [3,16]", name + "_scale": "BF16 [3,1]", name + "_shape": "I64 [2]"}, out.outline())
	assert.Equal(t, []float64{3, 64}, out[name+"_shape"].values())
	packed, _ := out.plainly(name)
	unpacked, _ := must(in.convert(t, toInt8)).plainly("a.weight")
	assert.Equal(t, unpacked, packed)
}

// The usual scales are those of compressed-tensors, from a group's largest magnitude.
func TestTargetsRoundToNearestAndMatchTheUsualScales(t *testing.T) {
	powerOfTwo := func(offset int) func(_, group float64) float64 {
		return func(_, group float64) float64 { return math.Ldexp(1, math.Ilogb(group/0.875)-offset) }
	}
	for target, c := range map[checkpoint.Quantization]struct {
		codes    codec.Format
		group    int
		usual    func(whole, group float64) float64
		atMost   float64 // of the usual squared error
		checksum uint32
	}{
		"nvfp4": {codec.E2M1, 16, func(whole, group float64) float64 {
			return nearestCodes([]float64{group / 6}, []float64{whole / 2688}, codec.E4M3FN)[0]
		}, 0.92, 0x6facaab1},
		"mxfp4": {codec.E2M1, 32, powerOfTwo(2), 1, 0xe52fab60},
		"mxfp8": {codec.E4M3FN, 32, powerOfTwo(8), 1, 0xfa03636f},
		"int8":  {codec.I8, 352, func(_, group float64) float64 { return float64(float32(group) / 127.5) }, 1, 0xc1350db8},
	} {
		in := spread(codec.F32, 37, 352)
		want, out := in.values(), must(arrays{"a.weight": in}.convert(t, options{Quantization: target}))
		got, scales := out.plainly("a.weight")
		assert.InEpsilon(t, squaredError(want, nearestCodes(want, scales, c.codes)), squaredError(want, got), 1e-5, target)

		var usual []float64
		whole := largestOf(want)
		for group := range slices.Chunk(want, c.group) {
			usual = append(usual, slices.Repeat([]float64{c.usual(whole, largestOf(group))}, c.group)...)
		}
		assert.LessOrEqual(t, squaredError(want, got), (c.atMost+1e-5)*squaredError(want, nearestCodes(want, usual, c.codes)), target)
		assert.Equal(t, c.checksum, crc32.ChecksumIEEE([]byte(out.file())), "the bytes of %s are the same on every processor", target)

		back := roundTrip(t, in, target)
		assert.Less(t, squaredError(got, back), 1e-9*squaredError(got, want), target)
		for _, f := range []codec.Format{codec.BF16, codec.F16, codec.F64} {
			if target != checkpoint.Int8 { // whose scales have the weight's type
				assert.Equal(t, out, must(arrays{"a.weight": spread(f, 37, 352)}.convert(t, options{Quantization: target})), "%s from %v", target, f)
			}
		}
	}
}

func TestTargetsTakeRowsLongerThanAPiece(t *testing.T) {
	const repeats = 700
	short := spread(codec.F32, 1, 224)
	constant := numbers(codec.F32, shape{1, 224 * repeats}, 0.75)
	long := array{"F32", shape{2, 224 * repeats}, strings.Repeat(short.data, repeats) + constant.data}
	for _, target := range weightTargets {
		o := options{Quantization: target}
		want, _ := must(arrays{"a.weight": {"F32", shape{2, 224}, short.data + constant.data[:4*224]}}.convert(t, o)).plainly("a.weight")
		got, _ := must(arrays{"a.weight": long}.convert(t, o)).plainly("a.weight")
		assert.True(t, slices.Equal(append(slices.Repeat(want[:224], repeats), slices.Repeat(want[224:], repeats)...), got), target)
	}
}

func TestTargetsTakeEdgeValues(t *testing.T) {
	for _, target := range weightTargets {
		o := options{Quantization: target}
		for _, value := range []float64{0, 3, -0x3p-100, 0x3p-127, 0x3p126} {
			for _, f := range []codec.Format{codec.F32, codec.BF16} {
				got := roundTrip(t, numbers(f, shape{1, 32}, value), target)
				assert.InDeltaSlice(t, slices.Repeat([]float64{value}, 32), got, 1e-6*math.Abs(value), "%s: %g", target, value)
			}
		}
		// Rows of zeros, small values and the least float lie beside a large one.
		rows := []float64{1, 0, 0x1p-14, math.SmallestNonzeroFloat32}
		var mixed []float64
		for _, value := range rows {
			mixed = append(mixed, slices.Repeat([]float64{value, -value / 2}, 16)...)
		}
		for i, got := range roundTrip(t, numbers(codec.F32, shape{4, 32}, mixed...), target) {
			assert.InDelta(t, mixed[i], got, max(0.05*math.Abs(mixed[i]), math.SmallestNonzeroFloat32), "%s: element %d", target, i)
		}
		assert.InEpsilon(t, math.MaxFloat32, roundTrip(t, numbers(codec.F32, shape{1, 32}, math.MaxFloat32), target)[0], 0.26, target)

		for _, value := range []float64{math.NaN(), math.Inf(-1)} {
			for _, f := range []codec.Format{codec.F32, codec.F16, codec.BF16} {
				values := make([]float64, 3*64)
				values[64+37] = value
				_, err := arrays{"a.weight": numbers(f, shape{3, 64}, values...)}.convert(t, o)
				assertAdvises(t, err, "Keep", `"a.weight": row 1 holds NaN or Inf`)
			}
		}
	}
}

func TestSubnormalScalesOfInt8DoNotClip(t *testing.T) {
	in := numbers(codec.F16, shape{1, 2}, 180*0x1p-24, 0x1p-23)
	got, _ := must(arrays{"a.weight": in}.convert(t, toInt8)).plainly("a.weight")
	assert.Equal(t, in.values(), got)
}

func TestTargetsRefuseOptionsThatDoNothing(t *testing.T) {
	in := arrays{"a.weight": matrix(1, 32)}
	for text, o := range map[string]options{
		"two targets":          {Quantization: "int8", To: codec.BF16},
		"own way to scale":     {Quantization: "int8", Scale: "channel"},
		"unknown quantization": {Quantization: "int3"},
		"casts no tensors":     {Quantization: "int8", All: true},
		"in range":             {Quantization: "int8", Overflow: codec.Saturate},
	} {
		_, err := in.convert(t, o)
		assert.ErrorContains(t, err, text)
	}
	_, err := in.with("a.weight_global_scale", two).convert(t, toNVFP4)
	assert.ErrorContains(t, err, "needs the name of the tensor")
}

func TestRefusalsOfferOnlyWhatWorks(t *testing.T) {
	in := folderOf("llama", llamaLayers("model.", 1, 32, 64))
	_, err := in.convert(t, ".", keeping(toMXFP4, "*.k_proj.weight"))
	assert.ErrorContains(t, err, "loaders join q_proj, k_proj, v_proj into one layer")
	_, err = must(in.convert(t, ".", toNVFP4)).convert(t, ".", options{To: codec.E4M3FN})
	require.ErrorContains(t, err, "already quantized")
	assert.NotContains(t, err.Error(), "e4m3fnuz")
}

func TestRaggedMatricesAreLeftOutAndListed(t *testing.T) {
	in := folderOf("llama", llamaLayers("model.", 1, 32, 50))
	const ragged = "model.layers.0.mlp.down_proj"
	for _, target := range weightTargets {
		o := options{Quantization: target}
		out := must(in.convert(t, ".", o))
		assert.Equal(t, matrix(32, 50), parse(out["model.safetensors"])[ragged+".weight"])
		assert.Contains(t, out.list("ignore"), ragged)
		assert.Contains(t, out.list("ignore"), "lm_head")
		plan := in.plan(t, o)
		run := map[checkpoint.Quantization]string{checkpoint.NVFP4: "16", checkpoint.MXFP4: "32", checkpoint.MXFP8: "32", checkpoint.Int8: "4"}[target]
		assert.Equal(t, []string{`"` + ragged + `.weight" is not quantized, since its rows do not divide into runs of ` + run + " values"}, plan.Notes())
		assert.EqualValues(t, 4*32*32+2*50*32, plan.Coverage().Quantized)
		assert.Equal(t, in, must(out.convert(t, ".", toBF16)).withWeightsOf(in), target)
	}
	single := must(arrays{"a.weight": matrix(2, 48), "b.weight": matrix(2, 32)}.convert(t, toMXFP4))
	assert.Equal(t, []string{"a.weight", "b.weight_packed", "b.weight_scale"}, slices.Sorted(maps.Keys(single)))
}

// withWeightsOf takes the other's weights if they differ only in their values.
func (f files) withWeightsOf(other files) files {
	const name = "model.safetensors"
	if f = maps.Clone(f); maps.Equal(parse(f[name]).outline(), parse(other[name]).outline()) {
		f[name] = other[name]
	}
	return f
}

func TestTargetsAreDescribedAsCompressedTensorsDoes(t *testing.T) {
	for target, want := range map[checkpoint.Quantization][2]string{
		"nvfp4": {"nvfp4-pack-quantized", `"num_bits":4,"type":"float","strategy":"tensor_group","group_size":16,"scale_dtype":"torch.float8_e4m3fn"`},
		"mxfp4": {"mxfp4-pack-quantized", `"num_bits":4,"type":"float","strategy":"group","group_size":32,"scale_dtype":"torch.uint8"`},
		"mxfp8": {"mxfp8-quantized", `"num_bits":8,"type":"float","strategy":"group","group_size":32,"scale_dtype":"torch.uint8"`},
		"int8":  {"pack-quantized", `"num_bits":8,"type":"int","strategy":"channel"`},
	} {
		out := must(folderOf("llama", llamaLayers("model.", 1, 32, 32)).convert(t, ".", options{Quantization: target}))
		config := gjson.Get(out["config.json"], "quantization_config")
		assert.Equal(t, want[0], config.Get("format").Str)
		assert.JSONEq(t, fmt.Sprintf(`{"group_0":{"targets":["Linear"],"format":%q,"weights":{"symmetric":true,"dynamic":false,%s}}}`, want[0], want[1]),
			config.Get("config_groups").Raw)
	}
}

func TestJoinedLayersShareTheirGlobalScale(t *testing.T) {
	upTo := func(largest float64) array { return numbers(codec.BF16, shape{2, 16}, largest, 1) }
	const first, second = "model-00001-of-00002.safetensors", "model-00002-of-00002.safetensors"
	in := files{
		first: arrays{"l.0.q_proj.weight": upTo(2), "l.0.o_proj.weight": upTo(2), "l.0.experts.0.w1.weight": upTo(4), "l.0.experts.1.w1.weight": upTo(2)}.file(),
		second: arrays{
			"l.0.k_proj.weight": upTo(-8), "l.0.v_proj.weight": upTo(1), "l.1.k_proj.weight": upTo(16), "l.0.experts.0.w3.weight": upTo(1),
		}.file(),
	}
	out := must(in.convert(t, ".", toNVFP4))
	all := parse(out[first]).and(parse(out[second]))
	for module, largest := range map[string]float32{
		"l.0.q_proj": 8, "l.0.k_proj": 8, "l.0.v_proj": 8, "l.0.o_proj": 2, "l.1.k_proj": 16, "l.0.experts.0.w1": 4, "l.0.experts.0.w3": 4, "l.0.experts.1.w1": 2,
	} {
		assert.Equal(t, string(binary.LittleEndian.AppendUint32(nil, math.Float32bits(2688/largest))), all[module+".weight_global_scale"].data, module)
	}

	var alone bytes.Buffer
	require.NoError(t, in.plan(t, toNVFP4).StreamShard(t.Context(), second, &alone))
	assert.Equal(t, out[second], alone.String())
	assert.Equal(t, out[first], must(in.convert(t, first, toNVFP4))["out"])
	delete(in, second)
	_, err := in.convert(t, first, toNVFP4)
	assert.ErrorContains(t, err, "missing shard")
}

func TestTargetsAndExperts(t *testing.T) {
	layers := func(inner int64) arrays {
		return mixtralLayers("model.", inner).with("model.layers.0.self_attn.q_proj.weight", matrix(2, 32))
	}
	const expert = "model.layers.0.block_sparse_moe.experts.1.w2.weight"
	in := folderOf("mixtral", layers(32))
	tensors := func(o options) arrays { return parse(must(in.convert(t, ".", o))["model.safetensors"]) }
	assert.Contains(t, tensors(toMXFP4), expert+"_packed")
	assert.Contains(t, tensors(toInt8), expert+"_packed")
	assert.Contains(t, tensors(withLoader(toNVFP4, checkpoint.LoaderCustom)), expert+"_global_scale")
	assert.Equal(t, matrix(128, 32), tensors(toMXFP8)[expert])

	_, err := in.convert(t, ".", toNVFP4)
	assertAdvises(t, err, "Quantization", "ignores the global scale of experts")
	_, err = in.convert(t, ".", keeping(toInt8, "model.layers.1.*"))
	assertAdvises(t, err, "Keep", "finds no expert that is not quantized")
	_, err = folderOf("mixtral", layers(48)).convert(t, ".", toMXFP4)
	assertAdvises(t, err, "Quantization", "finds no expert that is not quantized")
	_, err = must(in.convert(t, ".", toMXFP4)).convert(t, ".", keeping(toBF16, "model.layers.1.*"))
	assertAdvises(t, err, "Keep", "finds no expert that is not quantized")
}

func TestPackedTargetsAreRefusedWhereAModelNeedsItsWeights(t *testing.T) {
	in := folderOf("t5", arrays{"encoder.block.0.layer.0.SelfAttention.q.weight": matrix(2, 32)})
	_, err := in.convert(t, ".", toMXFP4)
	assertAdvises(t, err, "Quantization", "misreads this layout for a model of type t5")
	assert.Len(t, must(in.convert(t, ".", toMXFP8)).inFloat8(), 1)
}

func TestGroupTargetsMakeAModelBF16(t *testing.T) {
	half := numbers(codec.F16, shape{2, 32}, 1, 2)
	layers := arrays{"model.embed_tokens.weight": half, "model.layers.0.mlp.down_proj.weight": half, "model.norm.weight": two}
	for _, config := range []string{`{"model_type":"llama","torch_dtype":"float16"}`, `{"model_type":"llama"}`} {
		in := files{"model.safetensors": layers.file(), "config.json": config}
		for target, want := range map[checkpoint.Quantization]codec.Format{"mxfp8": codec.BF16, "int8": codec.F16} {
			out := must(in.convert(t, ".", options{Quantization: target}))
			assert.Equal(t, numbers(want, half.shape, 1, 2), parse(out["model.safetensors"])["model.embed_tokens.weight"])
			assert.Equal(t, two, parse(out["model.safetensors"])["model.norm.weight"])
			assert.Equal(t, want, must(codec.ParseFormat(gjson.Get(out["config.json"], "[torch_dtype,dtype].0").Str)))
		}
		assert.Contains(t, in.plan(t, toNVFP4).Notes()[0], "type becomes bf16")
	}
}

func TestQuantizingAllValuesToZeroIsAnError(t *testing.T) {
	const q, k, v = "l.self_attn.q_proj.weight", "l.self_attn.k_proj.weight", "l.self_attn.v_proj.weight"
	matrix := func(value float64) array { return numbers(codec.F32, shape{2, 32}, value, -value/2) }
	for _, c := range []struct {
		target checkpoint.Quantization
		tiny   float64
	}{{"nvfp4", 1e-9}, {"mxfp4", 1e-40}, {"mxfp8", 1e-44}} {
		o, in := options{Quantization: c.target}, arrays{q: matrix(1), k: matrix(c.tiny), v: matrix(0)}
		_, err := in.convert(t, o)
		require.ErrorContains(t, err, `k_proj.weight": all its values are too small`, c.target)

		_, err = in.with(k, matrix(1e-3)).convert(t, o)
		require.NoError(t, err, "zeros that were zeros are no loss")
	}
}

// A folder's scales have the model's type, here f16, whose smallest is too large.
func TestBytesOfTinyValuesAreAnError(t *testing.T) {
	in := folderOf("llama", arrays{"layers.0.mlp.down_proj.weight": numbers(codec.F32, shape{2, 32}, 1e-12, -2e-12)})
	in["config.json"] = strings.ReplaceAll(in["config.json"], "bfloat16", "float16")
	for _, o := range []options{toInt8, {To: codec.E4M3FN, Scale: checkpoint.ScaleChannel}} {
		_, err := in.convert(t, ".", o)
		require.ErrorContains(t, err, "would become zeros")
	}
}

package checkpoint_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/tensor/safetensors"
)

// packedLayers returns, by name, a function that makes a layer with random codes.
func packedLayers(rows, columns int64) map[string]func() sample {
	random := packer{Rand: rand.New(rand.NewPCG(1, 1))}
	noise := func(dtype safetensors.DType, size int64, s ...int64) array {
		data := make([]byte, shape(s).Elements()*size)
		must(rand.NewChaCha8([32]byte{}).Read(data))
		return array{dtype, s, string(data)}
	}
	words := func(s ...int64) array { return noise("I32", 4, s...) }
	scales := func(f codec.Format, s ...int64) array { return numbers(f, s, 0.011, 0.007, 0.023) }
	compressed := func(bits, size int64) sample {
		return sample{tensors: arrays{
			"a.weight_packed": words(rows, columns*bits/32), "a.weight_scale": scales(codec.BF16, rows, columns/size),
			"a.weight_shape": numbers(codec.I64, shape{2}, float64(rows), float64(columns)),
		}}
	}
	awq := func() sample {
		return sample{tensors: arrays{"a.qweight": words(columns, rows/8), "a.qzeros": words(columns/128, rows/8), "a.scales": scales(codec.F16, columns/128, rows)}}
	}
	gptq := func(shuffled bool) sample {
		return awq().with("a.qweight", words(columns/8, rows)).with("a.g_idx", random.order(columns, 128, shuffled).as(codec.I32, columns)).
			withConfig(`"quantization_config":{"quant_method":"gptq","bits":4,"group_size":128}`)
	}
	return map[string]func() sample{
		"int4_g128":      func() sample { return compressed(4, 128) },
		"int4_g32":       func() sample { return compressed(4, 32) },
		"int4_zeros":     func() sample { return compressed(4, 128).with("a.weight_zero_point", words(rows/8, columns/128)) },
		"int3":           func() sample { return compressed(3, 128) },
		"int8":           func() sample { return compressed(8, columns) },
		"awq":            awq,
		"gptq":           func() sample { return gptq(false) },
		"gptq_order":     func() sample { return gptq(true) },
		"gptq_order_f32": func() sample { return gptq(true).with("a.scales", scales(codec.F32, columns/128, rows)) },
		"mlx4": func() sample {
			terms := scales(codec.BF16, rows, columns/64)
			return sample{
				tensors: arrays{"a.weight": words(rows, columns/8).typed("U32"), "a.scales": terms, "a.biases": terms}, config: `"quantization":{"bits":4,"group_size":64}`,
			}
		},
		"nf4": func() sample {
			blocks := rows * columns / 64
			return sample{tensors: arrays{
				"a.weight": noise("U8", 1, rows*columns/2, 1), "a.weight.absmax": noise("U8", 1, blocks), "a.weight.quant_map": random.floats(1, 16).as(codec.F32),
				"a.weight.nested_absmax": scales(codec.F32, (blocks+255)/256), "a.weight.nested_quant_map": random.floats(1, 256).as(codec.F32),
				"a.weight.quant_state.bitsandbytes__nf4": marker(fmt.Sprintf(`{"blocksize":64,"shape":[%d,%d],"nested_blocksize":256,"nested_offset":0.08}`, rows, columns)),
			}}
		},
	}
}

// BenchmarkPackedFolder converts four layers to 448 MiB of bf16, in turn with copying and
// syncing that output. The target is 1.25 times the copy's time.
func BenchmarkPackedFolder(b *testing.B) {
	wide := packedLayers(4096, 14336)
	for name, tall := range packedLayers(14336, 4096) {
		b.Run(name, func(b *testing.B) {
			up, down := tall(), wide[name]()
			up.tensors = up.tensors.and(up.renamed("a.", "b.").tensors).and(down.renamed("a.", "c.").tensors).and(down.renamed("a.", "d.").tensors)
			in, out := onDisk(b, up.folder()), filepath.Join(b.TempDir(), "out")
			var converting, copying best
			for b.Loop() {
				converting.time(func() { require.NoError(b, must(openOnDisk(b, in).Plan(out, toBF16)).Write(b.Context())) })
				copying.time(func() {
					from, to := must(os.Open(filepath.Join(out, "model.safetensors"))), must(os.Create(filepath.Join(out, "copy")))
					defer from.Close()
					defer to.Close()
					must(io.Copy(to, from))
					require.NoError(b, to.Sync())
				})
				require.NoError(b, os.RemoveAll(out))
			}
			b.ReportMetric(converting.seconds, "s/convert")
			b.ReportMetric(converting.seconds/copying.seconds, "x-copy")
		})
	}
}

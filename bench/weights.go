package bench

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/checkpoint"
)

// layer is the tensors of a file that holds one weight, "a.weight".
type layer struct {
	tensors map[string]tensor.Array
	config  string // the quantization_config, if the tensors alone are ambiguous
}

// layerMaker makes the tensors of a weight in each scheme.
type layerMaker struct{ rows, columns int64 }

func (layerMaker) array(f codec.Format, fill func([]byte), shape ...int64) tensor.Array {
	a := tensor.Array{Data: make([]byte, tensor.Shape(shape).Elements()*int64(f.Size())), Format: f, Shape: shape}
	fill(a.Data)
	return a
}

func (m layerMaker) noise(f codec.Format, shape ...int64) tensor.Array {
	return m.array(f, func(b []byte) { must(rand.NewChaCha8([32]byte{}).Read(b)) }, shape...)
}

func (m layerMaker) floats(f codec.Format, shape ...int64) tensor.Array {
	return m.array(f, func(b []byte) { Weights(b, f) }, shape...)
}

func (m layerMaker) plain() layer {
	return layer{tensors: map[string]tensor.Array{"a.weight": m.floats(codec.BF16, m.rows, m.columns)}}
}

// compressed is the packed layout of compressed-tensors.
func (m layerMaker) compressed(bits, groupSize int64) layer {
	return layer{tensors: map[string]tensor.Array{
		"a.weight_packed": m.noise(codec.I32, m.rows, m.columns*bits/32),
		"a.weight_scale":  m.floats(codec.BF16, m.rows, m.columns/groupSize),
		"a.weight_shape":  tensor.Of([]int64{m.rows, m.columns}, 2),
	}}
}

func (m layerMaker) mlx() layer {
	terms := m.floats(codec.BF16, m.rows, m.columns/64)
	return layer{
		tensors: map[string]tensor.Array{"a.weight": m.noise(codec.U32, m.rows, m.columns/8), "a.scales": terms, "a.biases": terms},
		config:  `{"bits":4,"group_size":64}`,
	}
}

// nf4 has nested scales, as bitsandbytes saves by default.
func (m layerMaker) nf4() layer {
	blocks := m.rows * m.columns / 64
	state := fmt.Appendf(nil, `{"blocksize":64,"shape":[%d,%d],"nested_blocksize":256,"nested_offset":0.08}`, m.rows, m.columns)
	return layer{tensors: map[string]tensor.Array{
		"a.weight":                               m.noise(codec.U8, m.rows*m.columns/2, 1),
		"a.weight.absmax":                        m.noise(codec.U8, blocks),
		"a.weight.quant_map":                     m.floats(codec.F32, 16),
		"a.weight.nested_absmax":                 m.floats(codec.F32, (blocks+255)/256),
		"a.weight.nested_quant_map":              m.floats(codec.F32, 256),
		"a.weight.quant_state.bitsandbytes__nf4": tensor.Of(state, int64(len(state))),
	}}
}

// transposedGroupSize is the usual one of AWQ and GPTQ.
const transposedGroupSize = 128

func (m layerMaker) awq() layer {
	groups := m.columns / transposedGroupSize
	return layer{tensors: map[string]tensor.Array{
		"a.qweight": m.noise(codec.I32, m.columns, m.rows/8),
		"a.qzeros":  m.noise(codec.I32, groups, m.rows/8),
		"a.scales":  m.floats(codec.F16, groups, m.rows),
	}}
}

func (m layerMaker) gptq(shuffled bool) layer {
	groups := make([]int32, m.columns)
	for column := range groups {
		groups[column] = int32(column / transposedGroupSize)
	}
	if shuffled {
		rand.New(rand.NewPCG(1, 1)).Shuffle(len(groups), func(i, j int) { groups[i], groups[j] = groups[j], groups[i] })
	}
	l := m.awq()
	l.tensors["a.qweight"], l.tensors["a.g_idx"] = m.noise(codec.I32, m.columns/8, m.rows), tensor.Of(groups, m.columns)
	l.config = fmt.Sprintf(`{"quant_method":"gptq","bits":4,"group_size":%d}`, transposedGroupSize)
	return l
}

// size returns the bytes of all tensors.
func (l layer) size() (bytes int) {
	for _, a := range l.tensors {
		bytes += len(a.Data)
	}
	return bytes
}

// open saves the layer and opens it. The file loses its name at once, so that not
// even a kill leaves it behind. It goes when the weight is garbage.
func (l layer) open(ctx context.Context) (weight checkpoint.Weight, err error) {
	const name = "model.safetensors"
	folder, err := os.MkdirTemp("", "bufcast-bench-")
	if err != nil {
		return weight, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	var options checkpoint.SaveOptions
	if l.config != "" {
		options.Metadata = map[string]string{"quantization_config": l.config}
	}
	if err := checkpoint.Save(ctx, filepath.Join(folder, name), l.tensors, options); err != nil {
		return weight, err
	}
	model, err := checkpoint.OpenFS(ctx, removable(folder), name, checkpoint.OpenOptions{})
	if err != nil {
		return weight, err
	}
	return model.Weight("a.weight")
}

// removable is a folder whose files can be removed while they are open, even on Windows.
type removable string

func (folder removable) Open(name string) (fs.File, error) {
	return os.OpenInRoot(string(folder), name)
}

// reading returns the row that takes a weight from the page cache through [checkpoint.Read].
// A stored value has about the given bits, its share of the scales included.
func reading[T codec.Element](from string, bits, target float64, newLayer func(layerMaker) layer) Row {
	to := codec.FormatOf[T]()
	return Row{Name: fmt.Sprintf("%s>%v,read", from, to), Memory: target, Prepare: func(a *Arena, traffic int) Work {
		m, rowUnit := layerMaker{columns: 8192}, int64(128)
		if traffic <= CacheTraffic {
			m.columns, rowUnit = 256, 8
		}
		m.rows = max(int64(float64(traffic)*8/(float64(to.Bits())+bits))/m.columns/rowUnit, 1) * rowUnit
		l, ctx := newLayer(m), context.Background()
		dst, src := a.Buffers(int(m.rows*m.columns)*to.Size(), l.size()) // src only counts the traffic
		values := must(tensor.View[T](tensor.Array{Data: dst, Format: to, Shape: tensor.Shape{m.rows, m.columns}}))
		weight, err := l.open(ctx)
		return Work{dst, src, func() error {
			if err != nil {
				return err
			}
			defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // Read takes all cores
			return checkpoint.Read(ctx, values, weight)
		}}
	}}
}

func weightRows() []Row {
	const plain, transposed = 0.7, 0.4
	packed := reading[codec.BFloat16]
	return []Row{
		reading[float32]("bf16", 16, 0.5, layerMaker.plain),
		packed("int4_g128", 4.125, plain, func(m layerMaker) layer { return m.compressed(4, 128) }),
		packed("int4_g32", 4.5, plain, func(m layerMaker) layer { return m.compressed(4, 32) }),
		packed("mlx4", 4.5, plain, layerMaker.mlx),
		packed("nf4", 4.125, plain, layerMaker.nf4),
		packed("awq", 4.15, transposed, layerMaker.awq),
		packed("gptq", 4.15, transposed, func(m layerMaker) layer { return m.gptq(false) }),
		packed("gptq_shuffled", 4.15, transposed, func(m layerMaker) layer { return m.gptq(true) }),
		packed("int8_g128", 8.125, 0, func(m layerMaker) layer { return m.compressed(8, 128) }),
	}
}

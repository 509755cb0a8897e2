package scheme

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/ceil"
	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/internal/data"
	"github.com/bufcast/bufcast/tensor/internal/jsonedit"
	"github.com/bufcast/bufcast/tensor/internal/loader"
)

// Target is a way to write quantized weights.
type Target struct {
	Codes codec.Format // zero for any float8
	// Word is the type of weight_packed, in whose elements the codes lie from the low bits
	// on. It is zero if they stay under the weight's name.
	Word codec.Format
	// Scale is the format of scales of one byte. Otherwise it is zero, and they have a wide float type.
	Scale codec.Format
	// Rows and Columns say how many share a scale. Zero means all.
	Rows, Columns int64
	// HasGlobal adds a scale for the whole matrix, and HasShape a tensor of its shape.
	HasGlobal, HasShape bool
	// InFolder names the target that takes this one's place where a config is written.
	InFolder string

	// LosesExperts says that transformers misreads the scales of experts.
	LosesExperts bool

	// The words of compressed-tensors' config. Block FP8 has none.
	format, strategy, activations, scaleType string
}

var targets = map[string]Target{
	"tensor":  {format: "float-quantized", strategy: "tensor", activations: "tensor"},
	"channel": {Rows: 1, format: "float-quantized", strategy: "channel", activations: "token"},
	"block":   {Rows: data.BlockSize, Columns: data.BlockSize},
	"nvfp4": {
		Codes: codec.E2M1, Word: codec.U8, Scale: codec.E4M3FN, Rows: 1, Columns: 16, HasGlobal: true, LosesExperts: true,
		format: "nvfp4-pack-quantized", strategy: "tensor_group", scaleType: "torch.float8_e4m3fn",
	},
	"mxfp4": {
		Codes: codec.E2M1, Word: codec.U8, Scale: codec.E8M0, Rows: 1, Columns: 32,
		format: "mxfp4-pack-quantized", strategy: "group", scaleType: "torch.uint8",
	},
	"mxfp8": {
		Codes: codec.E4M3FN, Scale: codec.E8M0, Rows: 1, Columns: 32, LosesExperts: true,
		format: "mxfp8-quantized", strategy: "group", scaleType: "torch.uint8",
	},
	// vLLM takes integers under the weight's name only if the activations are quantized too,
	// and transformers does not take them for experts.
	"int8":        {Codes: codec.I8, Rows: 1, InFolder: "packed int8", format: "int-quantized", strategy: "channel"},
	"packed int8": {Codes: codec.U8, Word: codec.I32, Rows: 1, HasShape: true, format: "pack-quantized", strategy: "channel"},
}

// TargetNamed returns one of the targets, with the given codes if it takes any float8.
func TargetNamed(name string, float8 codec.Format) *Target {
	t := targets[name]
	t.Codes = cmp.Or(t.Codes, float8)
	return &t
}

// IsCompressed tells compressed-tensors' layouts from block FP8.
func (t *Target) IsCompressed() bool { return t.Rows != data.BlockSize }

// NeedsBF16 reports whether transformers dequantizes to bfloat16, whatever the model's type.
func (t *Target) NeedsBF16() bool { return t.Codes == codec.E2M1 || t.Scale == codec.E8M0 }

// ColumnStep returns the number that a row's length must be a multiple of.
func (t *Target) ColumnStep() int64 {
	switch {
	case t.Scale != 0:
		return t.Columns
	case t.Word != 0:
		return t.codesPerWord()
	}
	return 1
}

func (t *Target) codesPerWord() int64 { return int64(t.Word.Bits() / t.Codes.Bits()) }

// Block returns how many rows and columns of a matrix share a scale.
func (t *Target) Block(matrix tensor.Shape) (rows, columns int64) {
	return cmp.Or(t.Rows, matrix[0]), cmp.Or(t.Columns, matrix[1])
}

// AsMatrix lays the matrices of a stack one below the other. If each is a whole
// number of blocks high, their grids of scales then lie the same way.
func AsMatrix(shape tensor.Shape) tensor.Shape {
	last := len(shape) - 1
	return tensor.Shape{shape[:last].Elements(), shape[last]}
}

// Content is what one of a written weight's tensors holds.
type Content uint8

// The contents.
const (
	WrittenCodes Content = iota
	WrittenScales
	WrittenGlobalScale
	WrittenShape
)

// Written is one of the tensors that a weight becomes.
type Written struct {
	Content Content
	Name    string
	Format  codec.Format
	Shape   tensor.Shape
}

// Tensors returns what a weight becomes. A stack has a grid of scales for each matrix.
// wideScale is their type, unless they have one byte.
func (t *Target) Tensors(weight string, shape tensor.Shape, wideScale codec.Format) []Written {
	stack, matrix := shape[:len(shape)-2], shape[len(shape)-2:]
	codes := Written{WrittenCodes, weight, t.Codes, shape}
	if t.Word != 0 {
		codes = Written{WrittenCodes, weight + "_packed", t.Word, tensor.Shape{matrix[0], matrix[1] / t.codesPerWord()}}
	}
	rows, columns := t.Block(matrix)
	grid := append(slices.Clone(stack), ceil.Div(matrix[0], rows), ceil.Div(matrix[1], columns))
	scales := Written{WrittenScales, weight + "_scale", cmp.Or(t.Scale, wideScale), grid}
	switch {
	case !t.IsCompressed():
		scales.Name += "_inv"
	case t.Rows == 0:
		scales.Shape = grid[:1]
	case t.Scale == codec.E8M0:
		scales.Format = codec.U8
	}
	written := []Written{codes, scales}
	if t.HasGlobal {
		written = append(written, Written{WrittenGlobalScale, weight + "_global_scale", codec.F32, tensor.Shape{1}})
	}
	if t.HasShape {
		written = append(written, Written{WrittenShape, weight + "_shape", codec.I64, tensor.Shape{2}})
	}
	return written
}

const blockConfig = `{"quant_method":"fp8","fmt":"e4m3","activation_scheme":"dynamic","weight_block_size":[%[1]d,%[1]d],` +
	`"modules_to_not_convert":%[2]s,"ignored_layers":%[3]s}`

const compressedTensorsConfig = `{"quant_method":"compressed-tensors","format":%q,"quantization_status":"compressed",` +
	`"config_groups":{"group_0":{"targets":["Linear"],%s}},"ignore":%s}`

// SetQuantization describes a model whose weights are written as t, with exceptions.
func (e *Edit) SetQuantization(t *Target, x *loader.Exceptions) {
	e.RemoveQuantization()
	if t.IsCompressed() {
		e.Set(quantizationKey, fmt.Appendf(nil, compressedTensorsConfig, t.format, t.configGroup(), asJSON(x.Ignore)))
	} else {
		e.Set(quantizationKey, fmt.Appendf(nil, blockConfig, data.BlockSize, asJSON(x.NotToConvert), asJSON(x.IgnoredLayers)))
	}
}

// Describe returns the metadata of a file that gets no config.json. Other schemes store two
// codes in a byte of I8 under the same names, so such a file says which it holds.
func (t *Target) Describe(metadata map[string]string) map[string]string {
	const description = `{"quant_method":"compressed-tensors","format":%q,"config_groups":{"group_0":{%s}}}`
	if t.Codes != codec.I8 {
		return metadata
	}
	described := map[string]string{}
	maps.Copy(described, metadata)
	described[quantizationKey] = fmt.Sprintf(description, t.format, t.configGroup())
	return described
}

// configGroup returns the members of compressed-tensors' group of layers. Activations
// stay as they are or are scaled at run time, since we have no data to calibrate with.
func (t *Target) configGroup() string {
	const arguments = `{"num_bits":%d,"type":%q,"strategy":%q,"symmetric":true,"dynamic":%t%s}`
	kind, groups := "int", ""
	if t.Codes.IsFloat() {
		kind = "float"
	}
	if t.Scale != 0 {
		groups = fmt.Sprintf(`,"group_size":%d,"scale_dtype":%q`, t.Columns, t.scaleType)
	}
	weights := fmt.Sprintf(`"weights":`+arguments, t.Codes.Bits(), kind, t.strategy, false, groups)
	if t.activations == "" {
		return weights + fmt.Sprintf(`,"format":%q`, t.format)
	}
	return weights + fmt.Sprintf(`,"input_activations":`+arguments, t.Codes.Bits(), kind, t.activations, true, "")
}

// asJSON writes no null, for which a loader would use a list of its own.
func asJSON(list []string) []byte { return jsonedit.Marshal(append([]string{}, list...)) }

// StateType gives the model a type, if the config has none. A loader would otherwise take
// that of some tensor, which may be a scale.
func (e *Edit) StateType(f codec.Format) {
	if !slices.ContainsFunc(typeKeys, func(key string) bool { return e.Get(key).Str != "" }) {
		e.Set(typeKeys[0], jsonedit.Marshal(torchNames[f]))
	}
}

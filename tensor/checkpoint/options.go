package checkpoint

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/device"
	"github.com/bufcast/bufcast/internal/advice"
	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/internal/scheme"
)

// OpenOptions is what a file may not say of itself.
type OpenOptions struct {
	// From names the types of npy arrays that have none, as ml_dtypes saves them:
	// at most one for elements of one byte, and one for those of two.
	From []codec.Format
	// Scheme says what an ambiguous file holds. Without it, such a file is refused.
	Scheme Scheme
}

// Scheme settles what tensors alone leave open.
type Scheme string

// What an ambiguous file may hold.
const (
	SchemePlain    Scheme = "plain"    // weights that mean what they hold, although they look scaled
	SchemeModelOpt Scheme = "modelopt" // NVFP4 as ModelOpt stores it by default
	SchemeComfy    Scheme = "comfy"    // NVFP4 as ComfyUI and LTX store it
)

func (o *OpenOptions) check() error {
	if !slices.Contains([]Scheme{"", SchemePlain, SchemeModelOpt, SchemeComfy}, o.Scheme) {
		return fmt.Errorf("unknown scheme %q: choose plain, modelopt or comfy", o.Scheme)
	}
	return checkDistinctSizes(o.From)
}

// checkScheme refuses a Scheme that no tensor has taken, since the user then believes
// the files to hold something else than they do.
func checkScheme(inputs ...*Checkpoint) error {
	applies := slices.ContainsFunc(inputs, func(c *Checkpoint) bool {
		return slices.ContainsFunc(c.models, func(m *model) bool {
			// The weights in question may be in a shard that is not here.
			return m.DeclaredApplies || m.Missing != ""
		})
	})
	for _, c := range inputs {
		if c.options.Scheme != "" && !applies {
			return fmt.Errorf("%s: no tensor here is one that the scheme %s speaks of: %w", c.name(), c.options.Scheme, advice.DropScheme)
		}
	}
	return nil
}

// Scale says how weights are scaled on their way to float8.
type Scale string

// The ways to scale.
const (
	ScaleNone    Scale = "none"    // a plain cast, which flushes small weights to zero
	ScaleTensor  Scale = "tensor"  // one scale for a tensor, in the compressed-tensors layout
	ScaleChannel Scale = "channel" // one for each row, in the compressed-tensors layout
	ScaleBlock   Scale = "block"   // one for each 128×128 block, in the block FP8 layout
)

// Loader says what will load a quantized folder.
type Loader string

// The loaders.
const (
	// LoaderAny is transformers on any device, or vLLM. It is the default.
	LoaderAny Loader = "any"
	// LoaderFP8 is vLLM, or transformers on a GPU that computes in FP8. With ScaleBlock,
	// these also read stacks of experts, and matrices that end in part of a block.
	LoaderFP8 Loader = "fp8"
	// LoaderCustom is one that the caller vouches for. The model's type is not looked
	// up: matrices are chosen by their names, and the others are listed as they are saved.
	LoaderCustom Loader = "custom"
)

// Options describes a conversion.
type Options struct {
	// To is the type that float tensors take. Zero keeps all types, where there is other
	// work to do: to select, reshard or merge, or to change the file format.
	To codec.Format
	// Quantization is set in place of To.
	Quantization Quantization
	// Types overrides the target for some matrices of a GGUF output. The first that matches
	// counts, and each must match some matrix.
	Types []TypeOverride
	// Scale must be set if To is a float8 format, except from scaled e4m3fn to e4m3fnuz.
	Scale Scale
	// Loader is for a folder with a config.json that is quantized, or dequantized in part.
	Loader Loader
	// Overflow is codec.Saturate, codec.NoSaturate or, if zero, codec.Strict, under
	// which it is an error too if all values of a tensor would be rounded to zero.
	Overflow codec.Option
	// Keep holds globs of the whole names of tensors to copy as they are.
	// Each must match some tensor. From one quantization to another, a weight that is
	// kept is dequantized.
	Keep []string
	// Only holds globs of the whole names of the tensors to write, each of which must match
	// some tensor. A quantized weight takes its scales along. Empty means all.
	Only []string
	// MaxShardSize cuts the output anew, into shards of at most this many bytes of
	// tensors, with their index. A larger tensor gets a shard of its own.
	MaxShardSize int64
	// All casts the F32 and F64 tensors too of a model that is mostly narrower.
	// Without it they stay, since a model keeps them wide on purpose.
	All bool
	// CopyTwins copies the files of a folder that repeat its weights in another
	// format, such as pytorch_model.bin, unconverted. Without it they are left out.
	CopyTwins bool

	// Force allows an existing output to be replaced.
	Force bool
	// CPU runs the work. The zero value uses all cores.
	CPU device.CPU
	// Progress, if set, is told the bytes written and the bytes to write, by
	// one goroutine at a time for each call that writes.
	Progress func(done, total int64)
}

func (o *Options) scales() bool { return o.Scale != "" && o.Scale != ScaleNone }

func (o *Options) check(container tensor.Kind) error {
	switch {
	case o.keepsTypes() && (o.Scale != "" || o.All || len(o.Keep) > 0 || o.Overflow != codec.Strict):
		return fmt.Errorf("without a target type no value changes, so there is nothing to scale, keep, narrow or saturate: %w", advice.ChooseType)
	case o.keepsTypes():
	case o.Quantization == "" && (!o.To.IsFloat() || o.To.Bits() < 16 && !scheme.IsFloat8(o.To)):
		return fmt.Errorf("cannot convert tensors to %v: choose f64, f32, f16, bf16 or a float8 type, or quantize to nvfp4, mxfp4, mxfp8 or int8", o.To)
	case o.Quantization != "" && container != tensor.Safetensors:
		return fmt.Errorf("%s has no place to say that it holds %s: write .safetensors", container, o.Quantization)
	case o.To.IsBigEndian() && container == tensor.Safetensors:
		return fmt.Errorf("safetensors is always little-endian: %w", advice.LittleEndian)
	case !slices.Contains([]Scale{"", ScaleNone, ScaleTensor, ScaleChannel, ScaleBlock}, o.Scale):
		return fmt.Errorf("unknown scale %q: choose none, tensor, channel or block", o.Scale)
	case !slices.Contains([]Loader{"", LoaderAny, LoaderFP8, LoaderCustom}, o.Loader):
		return fmt.Errorf("unknown loader %q: choose any, fp8 or custom", o.Loader)
	case o.scales() && !scheme.IsFloat8(o.To):
		return fmt.Errorf("the scale %s is for float8 targets, not %v: %w", o.Scale, o.To, advice.DropScale)
	case !slices.Contains([]codec.Option{codec.Strict, codec.Saturate, codec.NoSaturate}, o.Overflow):
		return fmt.Errorf("the overflow option %v is not one of Strict, Saturate and NoSaturate", o.Overflow)
	}
	return nil
}

// checkOptions refuses options that contradict the output, and a plan with nothing to do.
func (p *Plan) checkOptions() error {
	o := &p.options
	changesFormat := slices.ContainsFunc(p.input.sources, func(s *source) bool { return s.kind != p.container })
	switch {
	case o.MaxShardSize < 0:
		return fmt.Errorf("a shard cannot have %d bytes: %w", o.MaxShardSize, advice.DropShardSize)
	case o.MaxShardSize > 0 && !p.isFolder:
		return fmt.Errorf("%s: names a file, but shards lie in a folder: name one, or %w", p.out, advice.DropShardSize)
	case o.CopyTwins && p.merges():
		return fmt.Errorf("%s: a single file has no place for twins of the weights: %w", p.out, advice.DropTwins)
	case o.keepsTypes() && len(o.Only) == 0 && o.MaxShardSize == 0 && !p.merges() && !changesFormat:
		return fmt.Errorf("%s: the output would only be a copy: %w", p.input.name(), advice.ChooseType)
	}
	return cmp.Or(o.checkQuantization(), o.check(p.container))
}

var (
	writtenKinds = map[string]tensor.Kind{safetensorsEnding: tensor.Safetensors, ".npy": tensor.NPY, ".npz": tensor.NPZ}
	// unwrittenEndings promise another format than the file would have.
	unwrittenEndings = []string{".gguf", ".pt", ".pth", ".ckpt", ".bin", ".pkl", ".onnx", ".h5", ".keras", ".msgpack", ".tflite"}
)

func namesFile(out string) bool { return writtenKinds[strings.ToLower(filepath.Ext(out))] != "" }

// containerFor tells the format of an output by its extension.
func containerFor(out string) (tensor.Kind, error) {
	extension := strings.ToLower(filepath.Ext(out))
	if slices.Contains(unwrittenEndings, extension) {
		return "", fmt.Errorf("%s: cannot write %s files, and a loader would misread safetensors under that name: end it in .safetensors, .npy or .npz", out, extension)
	}
	return cmp.Or(writtenKinds[extension], tensor.Safetensors), nil
}

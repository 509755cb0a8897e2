package checkpoint

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/device"
	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/internal/scheme"
)

// Scale says how weights are scaled on their way to float8.
type Scale string

// The ways to scale.
const (
	ScaleNone    Scale = "none"    // a plain cast, which flushes small weights to zero
	ScaleTensor  Scale = "tensor"  // one scale for a tensor, in the compressed-tensors layout
	ScaleChannel Scale = "channel" // one for each row, in the compressed-tensors layout
	ScaleBlock   Scale = "block"   // one for each 128×128 block, in the block FP8 layout
)

// Options describes a conversion.
type Options struct {
	// To is the type that float tensors take.
	To codec.Format
	// Scale must be set if To is a float8 format, except from scaled e4m3fn to e4m3fnuz.
	Scale Scale
	// Overflow is codec.Saturate, codec.NoSaturate or, if zero, codec.Strict.
	Overflow codec.Option
	// Keep holds globs of the whole names of tensors to copy as they are.
	Keep []string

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
	case !o.To.IsFloat() || o.To.Bits() < 16 && !scheme.IsFloat8(o.To):
		return fmt.Errorf("cannot convert tensors to %v: choose f64, f32, f16, bf16 or a float8 type", o.To)
	case o.To != o.To.LittleEndian() && container == tensor.Safetensors:
		return fmt.Errorf("safetensors is always little-endian: use --to %v, or write npy", o.To.LittleEndian())
	case !slices.Contains([]Scale{"", ScaleNone, ScaleTensor, ScaleChannel, ScaleBlock}, o.Scale):
		return fmt.Errorf("unknown scale %q: choose none, tensor, channel or block", o.Scale)
	case o.scales() && !scheme.IsFloat8(o.To):
		return fmt.Errorf("--scale %s is for float8 targets, not %v: leave it out", o.Scale, o.To)
	case !slices.Contains([]codec.Option{codec.Strict, codec.Saturate, codec.NoSaturate}, o.Overflow):
		return fmt.Errorf("the overflow option %v is not one of Strict, Saturate and NoSaturate", o.Overflow)
	}
	return nil
}

// containerFor tells the format of an output by its extension.
func containerFor(out string, isFolder bool) (tensor.Kind, error) {
	extension := strings.ToLower(filepath.Ext(out))
	kind, isFile := map[string]tensor.Kind{".safetensors": tensor.Safetensors, ".npy": tensor.NPY, ".npz": tensor.NPZ}[extension]
	switch {
	case isFile && isFolder:
		return "", fmt.Errorf("%s: a folder converts to a folder: name one as the output, or a single file as the input", out)
	case isFile:
		return kind, nil
	case slices.Contains([]string{".gguf", ".pt", ".pth", ".ckpt", ".onnx", ".h5"}, extension):
		return "", fmt.Errorf("%s: cannot write %s files: end the name in .safetensors, .npy or .npz", out, extension)
	}
	return tensor.Safetensors, nil
}

package checkpoint

import (
	"context"
	"fmt"
	"io"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/internal/words"
	"github.com/bufcast/bufcast/tensor"
)

// SaveOptions describes a file or folder to save.
type SaveOptions struct {
	// To is the type that all float arrays take; zero keeps theirs. It is an error
	// if it cannot hold a value, or would make zeros of all values of an array. A
	// float8 type is a plain cast, without scales.
	To codec.Format
	// Metadata goes into each safetensors file. npy and npz have no place for it.
	Metadata map[string]string
	// MaxShardSize, if set, makes a folder of safetensors shards with their index.
	// It is the most bytes of tensors in a shard; a larger tensor has one to itself.
	MaxShardSize int64
	// Force allows an existing output to be replaced. A folder may hold nothing but shards
	// and their index, since all else in it would be lost.
	Force bool
}

// Save writes the arrays to the file name, which is npy or npz if it ends so and
// safetensors otherwise. The file appears whole or not at all. Arrays may have any
// strides; they are converted on all cores, in a few buffers.
func Save(ctx context.Context, name string, arrays map[string]tensor.Array, o SaveOptions) error {
	specs, err := specsOf(arrays)
	if err != nil {
		return err
	}
	w, err := Create(ctx, name, specs, o)
	if err != nil {
		return err
	}
	return w.writeAll(ctx, arrays)
}

// SaveTo is [Save] to a stream, in the format [tensor.Safetensors], [tensor.NPY] or
// [tensor.NPZ]. After an error, the stream may have received a part.
func SaveTo(ctx context.Context, to io.Writer, kind tensor.Kind, arrays map[string]tensor.Array, o SaveOptions) error {
	specs, err := specsOf(arrays)
	if err != nil {
		return err
	}
	w, err := NewWriter(to, kind, specs, o)
	if err != nil {
		return err
	}
	return w.writeAll(ctx, arrays)
}

func specsOf(arrays map[string]tensor.Array) (map[string]Spec, error) {
	specs := make(map[string]Spec, len(arrays))
	for name, a := range arrays {
		if err := checkLength(a); err != nil {
			return nil, fmt.Errorf("tensor %q: %w", name, err)
		}
		specs[name] = Spec{a.Format, a.Shape}
	}
	return specs, nil
}

// checkLength also refuses bytes to spare in an array without strides, since its
// shape or its format is then not what its maker thinks.
func checkLength(a tensor.Array) error {
	if err := a.Validate(); err != nil {
		return err
	}
	if need := (a.Shape.Elements()*int64(a.Format.Bits()) + 7) / 8; a.Strides == nil && int64(len(a.Data)) != need {
		return fmt.Errorf("the shape %v of %v needs %s, but Data has %d", a.Shape, a.Format, words.Count(need, "byte"), len(a.Data))
	}
	return nil
}

func (w *Writer) writeAll(ctx context.Context, arrays map[string]tensor.Array) error {
	defer w.Discard()
	for _, name := range w.Names() {
		if err := w.Write(ctx, name, arrays[name]); err != nil {
			return err
		}
	}
	return w.Commit(ctx)
}

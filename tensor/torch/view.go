package torch

import (
	"slices"

	"github.com/bufcast/bufcast/codec"
	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/internal/fault"
	"github.com/bufcast/bufcast/tensor/torch/internal/pickle"
)

// view returns the tensor for arguments that start with a storage, an offset, a shape and strides.
func (f *file) view(b builder, arguments []pickle.Value) (t Tensor, err error) {
	reference, _ := arguments[0].(*pickle.Reference)
	storage, ok := f.storages[reference]
	if !ok {
		return t, errDepends(arguments[0].Type())
	}
	t.Storage, t.Format = storage.Storage, storage.format
	if b.dtype != 0 {
		if t.Format, ok = parseDType(arguments[b.dtype]); !ok {
			return t, fault.Unsupported("the type %s is not supported: save the tensor in another", arguments[b.dtype].Type())
		}
	}
	if t.Format == 0 {
		return t, needsPython("the tensor %s", unreadable["torch._utils._rebuild_qtensor"])
	}
	if err := t.setLayout(storage, arguments[1], arguments[2], arguments[3]); err != nil {
		return t, err
	}
	if b.flags != 0 && b.flags < len(arguments) {
		err = t.setFlags(arguments[b.flags])
	}
	if f.bigEndian {
		t.Format = t.Format.BigEndian()
	}
	return t, err
}

func (t *Tensor) setLayout(storage typedStorage, offset, shape, strides pickle.Value) error {
	first, hasOffset := count(offset)
	extents, hasShape := counts(shape)
	steps, hasStrides := counts(strides)
	if !hasOffset || !hasShape || !hasStrides || len(extents) != len(steps) {
		return fault.Damaged("the tensor's offset, shape or strides are negative, past the limits or no numbers: save the file again")
	}
	t.Shape = extents
	if err := t.Shape.Validate(); err != nil {
		return fault.Unsupported("%w", err)
	}
	if t.Shape.Elements() > 0 { // PyTorch does not check where an empty tensor lies
		size := int64(max(t.Format.Size(), 1))
		if !fits(t.Shape, steps, (storage.end-storage.start)/size-first) {
			return fault.Damaged("the tensor reaches past the end of its storage: save the file again")
		}
		t.Offset = storage.start + first*size
		if !isCOrder(t.Shape, steps) {
			t.Strides = steps
		}
	}
	if t.Format != codec.E2M1 {
		return nil
	}
	// PyTorch counts pairs of float4 elements, and we count elements, as safetensors does.
	if len(t.Shape) == 0 || t.Strides != nil {
		return fault.Unsupported("a tensor of %s needs a dimension and C order: save it after contiguous()", float4Pairs)
	}
	t.Shape[len(t.Shape)-1] *= 2
	return fault.Default(fault.ErrDamaged, t.Shape.Validate())
}

func counts(v pickle.Value) ([]int64, bool) {
	if _, ok := v.(*pickle.Sequence); !ok || len(items(v)) > tensor.MaxDimensions {
		return nil, false
	}
	numbers := make([]int64, len(items(v)))
	for i, item := range items(v) {
		var ok bool
		if numbers[i], ok = count(item); !ok {
			return nil, false
		}
	}
	return numbers, true
}

// fits reports whether a tensor that is not empty stays within room elements.
func fits(shape tensor.Shape, strides []int64, room int64) bool {
	room-- // for the first element
	for axis, extent := range shape {
		if room < 0 || extent > 1 && strides[axis] > room/(extent-1) {
			return false
		}
		room -= strides[axis] * (extent - 1)
	}
	return room >= 0
}

func isCOrder(shape tensor.Shape, strides []int64) bool {
	want := int64(1)
	for axis, extent := range slices.Backward(shape) {
		if extent > 1 && strides[axis] != want {
			return false
		}
		want *= extent
	}
	return true
}

// setFlags takes the likes of {"conj": True}. PyTorch sets a flag whose key is there,
// whatever its value.
func (t *Tensor) setFlags(metadata pickle.Value) error {
	if metadata == (pickle.None{}) {
		return nil
	}
	flags, ok := metadata.(*pickle.Dict)
	if !ok || len(flags.Pairs) > 4 {
		return errDepends("metadata of the type " + metadata.Type())
	}
	isComplex := t.Format == codec.C64 || t.Format == codec.C128
	for pair := range slices.Chunk(flags.Pairs, 2) {
		switch key, _ := pair[0].(pickle.String); {
		case key == "conj":
			t.Conjugate = isComplex
		case key == "neg" && (isComplex || t.Format.IsFloat() && t.Format.Bits() >= 16):
			t.Negative = true
		default:
			return fault.Unsupported("the flag %q is not supported on a tensor of %v: save it after clone()", key, t.Format)
		}
	}
	return nil
}

package gguf

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
)

// Limits of ggml on a tensor, past which it loads no file.
const (
	maxTensorName       = 63
	maxTensorDimensions = 4
)

// maxAlignment is far above a page, and bounds the padding that is held in memory.
const maxAlignment = 1 << 24

// Layout returns the bytes that start a little-endian file of version 3, and sets the
// header's other fields to match. It takes the metadata that was read or given to [Set],
// and each tensor's Name, Type and Shape. The tensors' data follows in their order, each
// padded with zeros to a multiple of Alignment, which "general.alignment" may set.
func (h *Header) Layout() ([]byte, error) {
	alignment, err := Get[uint32](h, alignmentKey)
	if errors.Is(err, ErrNoKey) {
		alignment, err = defaultAlignment, nil
	}
	if err != nil || alignment == 0 || alignment&(alignment-1) != 0 || alignment > maxAlignment {
		return nil, fmt.Errorf("%s is not a power of two up to %d", alignmentKey, maxAlignment)
	}
	h.Version, h.Order, h.Alignment = 3, LittleEndian, int64(alignment)

	b := appendValue(appendValue([]byte("GGUF"), uint32(h.Version)), uint64(len(h.Tensors)))
	if b, err = h.appendMetadata(b); err != nil {
		return nil, err
	}
	var offset int64
	seen := map[string]bool{}
	for i := range h.Tensors {
		t := &h.Tensors[i]
		if err := t.measure(); err != nil {
			return nil, fmt.Errorf("tensor %q: %w", t.Name, err)
		}
		if seen[t.Name] {
			return nil, fmt.Errorf("two tensors are named %q", t.Name)
		}
		seen[t.Name], t.Offset = true, offset
		offset += h.padded(t.Size)
		if offset > math.MaxInt64/4 {
			return nil, errors.New("the tensors are too large for one file")
		}
		b = appendValue(appendValue(b, t.Name), uint32(len(t.Shape)))
		for _, extent := range slices.Backward(t.Shape) {
			b = appendValue(b, extent)
		}
		b = appendValue(appendValue(b, uint32(t.Type)), t.Offset)
	}
	// What the reader refuses, such as a value past the limits, is not written.
	reader := newScanner(bytes.NewReader(b), int64(len(b)), io.Discard)
	if reader.header(); reader.err != nil {
		return nil, reader.err
	}
	b = append(b, make([]byte, h.padded(int64(len(b)))-int64(len(b)))...)
	for i := range h.Tensors {
		h.Tensors[i].Offset += int64(len(b))
	}
	return b, nil
}

func (h *Header) appendMetadata(b []byte) ([]byte, error) {
	countAt := len(b)
	b = appendValue(b, uint64(0))
	written := map[string]bool{}
	for _, pair := range h.Metadata {
		value, ok := h.values[pair.Key]
		if !ok {
			return nil, fmt.Errorf("the metadata %q has only its text: give it a value with Set", pair.Key)
		}
		if !written[pair.Key] {
			written[pair.Key], b = true, append(appendValue(appendValue(b, pair.Key), uint32(value.kind)), value.bytes...)
		}
	}
	binary.LittleEndian.PutUint64(b[countAt:], uint64(len(written)))
	return b, nil
}

// measure sets the Size of a tensor that ggml can load.
func (t *Tensor) measure() error {
	switch {
	case !t.Type.Known():
		return fmt.Errorf("its %v is not known", t.Type)
	case len(t.Name) > maxTensorName:
		return fmt.Errorf("ggml takes names of up to %d bytes", maxTensorName)
	case len(t.Shape) > maxTensorDimensions:
		return fmt.Errorf("ggml takes up to %d dimensions", maxTensorDimensions)
	}
	return cmp.Or(t.Shape.Validate(), t.setSize())
}

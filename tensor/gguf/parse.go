package gguf

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/internal/fault"
)

func (s *scanner) placedHeader(size int64) (*Header, error) {
	h := s.header()
	if s.err != nil {
		return nil, s.err
	}
	dataStart := h.padded(size - s.left)
	if err := h.place(dataStart, size); err != nil {
		return nil, err
	}
	return h, nil
}

func (s *scanner) header() *Header {
	s.bytes(int64(len("GGUF")), io.Discard)
	// Only the version shows the byte order.
	version := s.number(4)
	if version&0xffffff == 0 {
		s.bigEndian, version = true, version>>24
	}
	if version != 2 && version != 3 {
		s.fail(fault.Unsupported("GGUF version %d is not supported, only 2 and 3", version))
	}
	h := &Header{Version: int(version), Order: ByteOrder(s.bigEndian), Alignment: defaultAlignment, values: map[string]encoded{}}
	tensors := s.count("tensors", 24, MaxEntries)
	pairs := s.count("pairs of metadata", 13, MaxEntries)
	for ; pairs > 0 && s.err == nil; pairs-- {
		pair := Pair{Key: s.string(MaxNameSize)}
		kind := s.valueType()
		s.kept = []byte{}
		pair.Type, pair.Value = s.value(kind)
		if earlier, ok := h.values[pair.Key]; ok && (earlier.kind != kind || !slices.Equal(earlier.bytes, s.kept)) {
			s.fail(fmt.Errorf("the metadata %q is repeated with another value: the file is damaged", pair.Key))
		}
		h.values[pair.Key], s.kept = encoded{kind, s.kept}, nil
		if pair.Key == alignmentKey {
			h.Alignment, _ = strconv.ParseInt(pair.Value, 10, 64)
			if pair.Type != valueTypes[uint32Value].name || h.Alignment == 0 {
				s.fail(errors.New(alignmentKey + " is not a positive u32: the file is damaged"))
			}
		}
		h.Metadata = append(h.Metadata, pair)
	}
	for ; tensors > 0 && s.err == nil; tensors-- {
		h.Tensors = append(h.Tensors, s.tensor())
	}
	return h
}

func (s *scanner) valueType() int {
	t := s.number(4)
	if t >= uint64(len(valueTypes)) {
		s.fail(fmt.Errorf("unknown metadata type %d: the file is damaged", t))
		return 0
	}
	return int(t)
}

func (s *scanner) value(t int) (typeName, text string) {
	name, size := valueTypes[t].name, valueTypes[t].size
	switch t {
	case stringValue:
		return name, s.string(MaxStringSize)
	case arrayValue:
		itemType, n := s.array(1)
		return fmt.Sprintf("[%d]%s", n, valueTypes[itemType].name), ""
	}
	bits := s.number(size)
	switch {
	case name == "f32":
		return name, fmt.Sprint(math.Float32frombits(uint32(bits)))
	case name == "f64":
		return name, fmt.Sprint(math.Float64frombits(bits))
	case name == "bool":
		return name, fmt.Sprint(bits != 0)
	case name[0] == 'i':
		return name, fmt.Sprint(signExtended(bits, size))
	}
	return name, fmt.Sprint(bits)
}

func (s *scanner) array(depth int) (itemType int, length int64) {
	if depth > MaxNesting {
		s.fail(fault.Unsupported("arrays are nested past the limit of %d levels", MaxNesting))
	}
	itemType = s.valueType()
	size := valueTypes[itemType].size
	length = s.count("items", size, MaxMetadataSize/size)
	for i := int64(0); i < length && s.err == nil; i++ {
		switch itemType {
		case stringValue:
			s.bytes(s.count("bytes in a string", 1, MaxStringSize), io.Discard)
		case arrayValue:
			s.array(depth + 1)
		default:
			s.number(size)
		}
	}
	return itemType, length
}

func (s *scanner) tensor() Tensor {
	t := Tensor{Name: s.string(MaxNameSize)}
	t.Shape = make(tensor.Shape, min(s.number(4), tensor.MaxDimensions+1))
	for i := range slices.Backward(t.Shape) {
		t.Shape[i] = int64(s.number(8))
	}
	t.Type = Type(s.number(4))
	t.Offset = int64(min(s.number(8), math.MaxInt64/2))
	if err := t.Shape.Validate(); err != nil {
		s.fail(fmt.Errorf("tensor %q: %w", t.Name, err))
	}
	if err := t.setSize(); err != nil {
		s.fail(fmt.Errorf("tensor %q: %w", t.Name, err))
	}
	return t
}

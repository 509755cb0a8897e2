// Package safetensors reads and writes the headers of safetensors files. The
// header says where each tensor lies, so data can be streamed in any order.
package safetensors

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/bufcast/bufcast/internal/words"
	"github.com/bufcast/bufcast/tensor"
	"github.com/bufcast/bufcast/tensor/internal/fault"
)

// MaxHeaderSize is the format's limit on the JSON header, in bytes.
const MaxHeaderSize = 100_000_000

const (
	lengthSize  = 8
	metadataKey = "__metadata__"
)

// Header describes a file.
type Header struct {
	Metadata map[string]string // nil if the file has none
	Tensors  []Tensor          // in the order of their data
}

// Tensor describes one tensor, whose data is little-endian and row-major.
type Tensor struct {
	Name   string
	DType  DType
	Shape  tensor.Shape
	Offset int64 // of the data, from the start of the file
	Size   int64 // of the data, in bytes
}

// ReadHeader reads the header of a file of the given size and checks that the
// tensors cover the rest of the file exactly.
func ReadHeader(r io.ReaderAt, size int64) (*Header, error) {
	text, err := readJSON(r, size)
	if err != nil {
		return nil, err
	}
	dataStart := lengthSize + int64(len(text))
	h := &Header{}
	for key, value := range gjson.Parse(text).ForEach {
		if key.Str == metadataKey {
			err = h.parseMetadata(value)
		} else {
			err = h.parseTensor(strings.Clone(key.Str), value, dataStart)
		}
		if err != nil {
			return nil, err
		}
	}
	if err := h.mergeRepeats(); err != nil {
		return nil, err
	}
	if err := h.checkCover(dataStart, size); err != nil {
		return nil, err
	}
	return h, nil
}

func readJSON(r io.ReaderAt, size int64) (string, error) {
	kind, err := tensor.Identify(r, size)
	if err != nil {
		return "", err
	}
	if kind != tensor.Safetensors {
		return "", fault.Unsupported("the file's format is %s, not safetensors", kind)
	}
	file := io.NewSectionReader(r, 0, size)
	var length uint64
	if err := binary.Read(file, binary.LittleEndian, &length); err != nil {
		return "", err
	}
	if length > MaxHeaderSize {
		return "", fmt.Errorf("the header claims %d bytes, past the limit of %d: the file is damaged", length, MaxHeaderSize)
	}
	if int64(length) > size-lengthSize {
		return "", errTruncated(size, lengthSize+int64(length))
	}
	text := make([]byte, length)
	if _, err := io.ReadFull(file, text); err != nil {
		return "", err
	}
	if !utf8.Valid(text) {
		return "", errors.New("the header is not valid UTF-8: the file is damaged")
	}
	if !json.Valid(text) {
		return "", fmt.Errorf("the header is not valid JSON (%w): the file is damaged", json.Unmarshal(text, &struct{}{}))
	}
	header := string(text)
	if !gjson.Parse(header).IsObject() {
		return "", errors.New("the header is not a JSON object: the file is damaged")
	}
	return header, nil
}

func errTruncated(size, needed int64) error {
	return fault.Incomplete("the file is truncated, with %d bytes where it needs %d: download it again", size, needed)
}

func (h *Header) parseMetadata(object gjson.Result) error {
	if object.Type == gjson.Null {
		return nil
	}
	if !object.IsObject() {
		return errors.New("the metadata is not an object of strings")
	}
	metadata := map[string]string{}
	for key, value := range object.ForEach {
		if value.Type != gjson.String {
			return fmt.Errorf("metadata %q is not a string", key.Str)
		}
		if earlier, ok := metadata[key.Str]; ok && earlier != value.Str {
			return fmt.Errorf("metadata %q is repeated with another value", key.Str)
		}
		metadata[strings.Clone(key.Str)] = strings.Clone(value.Str)
	}
	if h.Metadata != nil && !maps.Equal(h.Metadata, metadata) {
		return errors.New(metadataKey + " is repeated with another value")
	}
	h.Metadata = metadata
	return nil
}

func (h *Header) parseTensor(name string, object gjson.Result, dataStart int64) error {
	t, err := parseEntry(object)
	if err != nil {
		return fmt.Errorf("tensor %q: %w", name, err)
	}
	t.Name, t.Offset = name, t.Offset+dataStart
	h.Tensors = append(h.Tensors, t)
	return nil
}

func parseEntry(object gjson.Result) (t Tensor, err error) {
	var fields [3]gjson.Result
	for key, value := range object.ForEach {
		if i := slices.Index([]string{"dtype", "shape", "data_offsets"}, key.Str); i >= 0 {
			if fields[i].Exists() && fields[i].Raw != value.Raw {
				return t, fmt.Errorf("%s is repeated with another value", key.Str)
			}
			fields[i] = value
		}
	}
	rank := DType(fields[0].Str).rank()
	if rank < 0 {
		return t, fault.Unsupported("unknown dtype %q", fields[0].String())
	}
	t.DType = dtypes[rank].name
	var ok bool
	if t.Shape, ok = parseCounts(fields[1]); !ok {
		return t, fmt.Errorf("the shape is not a list of up to %d counts", tensor.MaxDimensions)
	}
	if t.Size, err = dataSize(t.DType, t.Shape); err != nil {
		return t, err
	}
	span, ok := parseCounts(fields[2])
	if !ok || len(span) != 2 {
		return t, errors.New("data_offsets is not a pair of offsets")
	}
	if span[1]-span[0] != t.Size {
		return t, fmt.Errorf("%s %v takes %s, but data_offsets gives it %d", t.DType, t.Shape, words.Count(t.Size, "byte"), span[1]-span[0])
	}
	t.Offset = span[0]
	return t, nil
}

func parseCounts(list gjson.Result) (counts []int64, ok bool) {
	if !list.IsArray() {
		return nil, false
	}
	counts = []int64{}
	for _, item := range list.ForEach {
		count, err := strconv.ParseUint(item.Raw, 10, 62)
		if err != nil || len(counts) == tensor.MaxDimensions {
			return nil, false
		}
		counts = append(counts, int64(count))
	}
	return counts, true
}

func dataSize(d DType, shape tensor.Shape) (int64, error) {
	if d.Bits() == 0 {
		return 0, fault.Unsupported("unknown dtype %q", d)
	}
	if err := shape.Validate(); err != nil {
		return 0, err
	}
	bits := shape.Elements() * int64(d.Bits())
	if bits%8 != 0 {
		return 0, fmt.Errorf("%s %v does not fill whole bytes", d, shape)
	}
	return bits / 8, nil
}

// mergeRepeats accepts a name twice only if both entries say the same.
func (h *Header) mergeRepeats() (err error) {
	slices.SortFunc(h.Tensors, func(a, b Tensor) int { return cmp.Compare(a.Name, b.Name) })
	h.Tensors = slices.CompactFunc(h.Tensors, func(a, b Tensor) bool {
		if a.Name == b.Name && (a.DType != b.DType || a.Offset != b.Offset || !a.Shape.Equal(b.Shape)) {
			err = fmt.Errorf("tensor %q is repeated with another value", a.Name)
		}
		return a.Name == b.Name
	})
	return err
}

func (h *Header) checkCover(dataStart, size int64) error {
	slices.SortFunc(h.Tensors, func(a, b Tensor) int {
		return cmp.Or(cmp.Compare(a.Offset, b.Offset), cmp.Compare(a.Size, b.Size), cmp.Compare(a.Name, b.Name))
	})
	end := dataStart
	for i, t := range h.Tensors {
		switch {
		case t.Offset > end:
			return fmt.Errorf("there is a hole of %s before tensor %q: the file is damaged", words.Count(t.Offset-end, "byte"), t.Name)
		case t.Offset < end:
			return fmt.Errorf("tensor %q overlaps %q: the file is damaged", t.Name, h.Tensors[i-1].Name)
		}
		end += t.Size
	}
	switch {
	case end > size:
		return errTruncated(size, end)
	case end < size:
		return fmt.Errorf("the last tensor is followed by %s: download the file again, or keep only its first %d bytes",
			words.Count(size-end, "trailing byte"), end)
	}
	return nil
}
